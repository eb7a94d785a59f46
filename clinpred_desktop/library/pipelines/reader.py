"""A .joblib file to inert records. No name in it is looked up, so none can be called."""

import bz2
import lzma
import struct
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.pipelines.saved import (
    Name,
    Saved,
    dtype_of,
    expect,
    laid_out,
    size_of,
)
from clinpred_desktop.wording import quoted

LARGEST_FILE = 256 * 2**20  # Packed or unpacked.
_MOST_OPCODES, _COST_OF_AN_ARRAY = 1_500_000, 30  # Enough for about 5,000 trees.
_UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b"\x78": zlib.decompressobj,
    b"\x1f\x8b": partial(zlib.decompressobj, 16 + zlib.MAX_WBITS),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": partial(lzma.LZMADecompressor, memlimit=LARGEST_FILE),
    b"\x5d\x00": partial(lzma.LZMADecompressor, memlimit=LARGEST_FILE),
}
_LZ4 = b"\x04\x22\x4d\x18"
# What a fitted pipeline refers to, in its steps or in settings that no prediction depends on.
_PACKAGES = {"sklearn", "numpy", "joblib", "pandas", "pyarrow", "scipy", "collections"}
_BUILT_IN = {"bool", "int", "float", "str", "object", "slice", "range", "set", "bytearray", "list"}

# Pickle's binary opcodes. Those with an argument give its layout.
_CONSTANTS = {b"N": None, b"\x88": True, b"\x89": False, b")": ()}
_NUMBERS = {b"K": "<B", b"M": "<H", b"J": "<i", b"G": ">d"}
_TEXTS = {b"\x8c": "<B", b"X": "<I", b"\x8d": "<Q"}
_BYTES = {b"C": "<B", b"B": "<I", b"\x8e": "<Q", b"\x96": "<Q"}
_PUTS, _GETS = {b"q": "<B", b"r": "<I"}, {b"h": "<B", b"j": "<I"}
_IGNORED = {b"\x80": "<B", b"\x95": "<Q"}  # The protocol, and a frame's length.
_SHORT_TUPLES = {b"\x85": 1, b"\x86": 2, b"\x87": 3}
_MARK, _STOP, _MEMOIZE, _LONG, _BUILD = b"(", b".", b"\x94", b"\x8a", b"b"
_GLOBAL, _STACK_GLOBAL, _REDUCE, _NEW_OBJECT = b"c", b"\x93", b"R", b"\x81"
_TUPLE, _FROZEN_SET, _EMPTY_LIST, _EMPTY_SET, _EMPTY_DICT = b"t", b"\x91", b"]", b"\x8f", b"}"
_APPEND, _APPENDS, _ADD_ITEMS, _SET_ITEM, _SET_ITEMS = b"a", b"e", b"\x90", b"s", b"u"


def records(data: bytes) -> object:
    data = _unpacked(data)
    if not data.startswith(b"\x80"):
        raise UserError(
            "It is not a file that joblib saved.", "Ask for one made with joblib.dump(pipeline, …)."
        )
    return _Pickle(_Stream(data)).read()


def _unpacked(data: bytes) -> bytes:
    if data.startswith(_LZ4):
        raise UserError("It is compressed with LZ4.", "Ask for it to be saved with compress=3.")
    unpacker = next((make() for start, make in _UNPACKERS.items() if data.startswith(start)), None)
    if unpacker is None:
        return data
    try:
        data = unpacker.decompress(data, LARGEST_FILE + 1)
    except (zlib.error, lzma.LZMAError, OSError) as error:
        raise ValueError("it cannot be unpacked") from error
    if len(data) > LARGEST_FILE:
        raise too_large()
    if not unpacker.eof:  # Its checksum comes last.
        raise ValueError("it is cut short")
    return data


def too_large() -> UserError:
    return UserError(
        "It is too large.", "Ask for a model with fewer columns or trees, or with larger leaves."
    )


def _named(module: str, name: str) -> Name:
    found = Name(module[:100], name[:100])
    built_in = module in ("builtins", "__builtin__") and name in _BUILT_IN
    if built_in or found.module.partition(".")[0] in _PACKAGES or str(found) == "_codecs.encode":
        return found
    raise UserError(
        f"It asks for {quoted(str(found))}, which is not part of scikit-learn. Nothing was run.",
        "Ask for a pipeline of scikit-learn's own steps, with no custom code.",
    )


class _Stream:
    def __init__(self, data: bytes) -> None:
        self._data, self._at, self._opcodes = memoryview(data), 0, 0

    def take(self, size: int) -> memoryview:
        start, self._at = self._at, self._at + size
        if size < 0 or self._at > len(self._data):
            raise ValueError("it is cut short")
        return self._data[start : self._at]

    def charge(self, opcodes: int) -> None:
        self._opcodes += opcodes
        if self._opcodes > _MOST_OPCODES:
            raise too_large()

    def opcode(self) -> bytes:
        self.charge(1)
        return bytes(self.take(1))

    def number(self, layout: str) -> Any:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))[0]

    def counted(self, layout: str) -> bytes:
        return bytes(self.take(self.number(layout)))

    def line(self) -> str:
        length = bytes(self._data[self._at : self._at + 200]).index(b"\n")
        return bytes(self.take(length + 1)).decode().strip()


class _Pickle:
    """A part that is used twice is shared and never copied, so memory grows only with the file."""

    def __init__(self, stream: _Stream, *, nested: bool = False) -> None:
        self._stream, self._nested = stream, nested
        self._stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: list[Any] = []

    def read(self) -> object:
        while (code := self._stream.opcode()) != _STOP:
            if code in _IGNORED:
                self._stream.number(_IGNORED[code])
            elif code == _MARK:
                self._marks.append(len(self._stack))
            elif code == _MEMOIZE or code in _PUTS:
                if code in _PUTS and self._stream.number(_PUTS[code]) != len(self._memo):
                    raise ValueError("the memo is out of order")
                self._memo.append(self._stack[-1])
            elif code == _BUILD:
                self._build(self._stack.pop())
            elif code in (_APPEND, _APPENDS, _ADD_ITEMS):
                added = self._popped(1) if code == _APPEND else self._marked()
                expect(self._stack[-1], list).extend(added)
            elif code in (_SET_ITEM, _SET_ITEMS):
                self._set(self._popped(2) if code == _SET_ITEM else self._marked())
            else:
                self._stack.append(self._value(code))
        return self._stack.pop()

    def _value(self, code: bytes) -> object:
        stream = self._stream
        if code in _GETS:
            return self._memo[stream.number(_GETS[code])]
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code in _NUMBERS:
            return stream.number(_NUMBERS[code])
        if code in _TEXTS:
            return stream.counted(_TEXTS[code]).decode()
        if code in _BYTES:
            return stream.counted(_BYTES[code])
        if code == _LONG:
            return int.from_bytes(stream.counted("<B"), "little", signed=True)
        return self._composite(code)

    def _composite(self, code: bytes) -> object:
        if code in _SHORT_TUPLES:
            return tuple(self._popped(_SHORT_TUPLES[code]))
        if code in (_TUPLE, _FROZEN_SET):
            return tuple(self._marked())
        if code in (_EMPTY_LIST, _EMPTY_SET):
            return []
        if code == _EMPTY_DICT:
            return {}
        if code == _GLOBAL:
            return _named(self._stream.line(), self._stream.line())
        if code == _STACK_GLOBAL:
            return _named(*(expect(part, str) for part in self._popped(2)))
        if code in (_REDUCE, _NEW_OBJECT):
            maker, arguments = self._popped(2)
            return Saved(expect(maker, Name), expect(arguments, tuple))
        raise ValueError("not an opcode that joblib writes")

    def _popped(self, count: int) -> list[Any]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _marked(self) -> list[Any]:
        return self._popped(len(self._stack) - self._marks.pop())

    def _set(self, pairs: list[Any]) -> None:
        target = self._stack[-1]
        if isinstance(target, Saved):  # Some kind of dictionary, on which no prediction depends.
            return
        for key, value in zip(pairs[::2], pairs[1::2], strict=True):
            # Only names are ever looked up, and hashing a nested tuple could take for ever.
            if isinstance(key, str) and len(key) <= 1000:
                expect(target, dict)[key] = value

    def _build(self, state: object) -> None:
        saved = expect(self._stack[-1], Saved)
        saved.state = state
        if saved.maker.name == "NumpyArrayWrapper":
            expect(state, dict)["content"] = self._array_after(saved)

    def _array_after(self, wrapper: Saved) -> object:
        """joblib breaks off the pickle to write an array's bytes, or its objects as a pickle."""
        if self._nested:
            raise ValueError("arrays within arrays")
        self._stream.charge(_COST_OF_AN_ARRAY)
        dtype, shape = dtype_of(wrapper["dtype"]), wrapper["shape"]
        if dtype.hasobject:
            return _Pickle(self._stream, nested=True).read()
        if wrapper.get("numpy_array_alignment_bytes") is not None:
            self._stream.counted("<B")
        data = self._stream.take(size_of(shape) * dtype.itemsize)
        return laid_out(data, wrapper["dtype"], shape, wrapper["order"] == "F")
