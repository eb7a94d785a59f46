"""What a pickle describes, as inert records; and the numbers and texts that they hold.

Anything that is not as scikit-learn writes it raises ValueError, TypeError or LookupError.
"""

import math
import re
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from clinpred_desktop.scoring.arrays import Floats

Plain = str | float | None
Kind = TypeVar("Kind")
_LONGEST_LIST, _LONGEST_TEXT = 6000, 200


@dataclass(frozen=True, slots=True)
class Name:
    """Of a class or function, which is never looked up."""

    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


# With no comparison or text of its own: a record can hold itself, or one part many times over.
@dataclass(eq=False, repr=False, slots=True)
class Saved:
    """An object that the file asks for, and that is never made."""

    maker: Name
    arguments: tuple[Any, ...]
    state: Any = None

    @property
    def kind(self) -> str:
        """Its class, if that is one of scikit-learn's own."""
        return self.maker.name if self.maker.module.startswith("sklearn.") else ""

    def __getitem__(self, name: str) -> Any:
        return expect(self.state, dict)[name]

    def get(self, name: str) -> Any:
        return expect(self.state, dict).get(name)


def expect(value: object, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise TypeError(f"not a {kind.__name__}")
    return value


def dtype_of(saved: object, *, within: bool = False) -> np.dtype[Any]:
    """Of numbers, text, objects, or records of numbers."""
    record = expect(saved, Saved)
    code, (_, order, _, names, fields, size) = record.arguments[0], record.state[:6]
    if code == "O8" and not within:
        return np.dtype(object)
    if re.fullmatch(r"b1|[iu][1248]|f[248]|U[1-9]\d{0,2}", code) and order in ("<", ">", "|"):
        return np.dtype(order + code)
    if within or not code.startswith("V") or len(names) > 20 or not 0 < size <= 200:
        raise ValueError("not a known type of array")
    return np.dtype(
        {
            "names": [expect(name, str) for name in names],
            "formats": [dtype_of(fields[name][0], within=True) for name in names],
            "offsets": [expect(fields[name][1], int) for name in names],
            "itemsize": expect(size, int),
        }
    )


def size_of(shape: object) -> int:
    lengths = expect(shape, tuple)
    if len(lengths) > 8 or any(expect(length, int) < 0 for length in lengths):
        raise ValueError("not a shape")
    return math.prod(lengths)


def laid_out(data: bytes | memoryview, dtype: object, shape: Any, fortran: bool) -> NDArray[Any]:
    flat = np.frombuffer(data, dtype_of(dtype))
    if len(flat) != size_of(shape):
        raise ValueError("an array is not of the size that it states")
    return flat.reshape(shape, order="F" if fortran else "C")


def array(value: object) -> NDArray[Any]:
    """As joblib stores one, or in either of the ways that NumPy pickles one."""
    if isinstance(value, np.ndarray):
        return value
    saved = expect(value, Saved)
    if saved.maker.name == "NumpyArrayWrapper":
        return expect(saved["content"], np.ndarray)
    if saved.maker.name == "_frombuffer":
        data, dtype, shape, order = saved.arguments[:4]
        return laid_out(_raw(data), dtype, shape, order == "F")
    if saved.maker.name == "scalar":
        return laid_out(_raw(saved.arguments[1]), saved.arguments[0], (), False)
    _, shape, dtype, fortran, data = saved.state
    return laid_out(_raw(data), dtype, shape, fortran is True)


def _raw(value: object) -> bytes:
    if isinstance(value, Saved):  # Older pickles spell bytes as text.
        return expect(value.arguments[0], str).encode("latin-1")
    return expect(value, bytes)


def numbers(value: object) -> Floats:
    found = np.array(value) if isinstance(value, int | float) else array(value)
    if found.dtype.kind not in "biuf" or not np.isfinite(found).all():
        raise ValueError("not finite numbers")
    return found.astype(float)


def items(value: object) -> list[Any]:
    """Of a list, a tuple or an array."""
    if isinstance(value, Saved) and value.maker.name == "NumpyArrayWrapper":
        value = value["content"]
    if isinstance(value, Saved) and value.maker.name == "_reconstruct":
        objects = value.state[-1]
        value = objects if isinstance(objects, list) else value
    found = value if isinstance(value, list | tuple) else array(value).ravel()
    if len(found) > _LONGEST_LIST:
        raise ValueError("too long a list")
    return _unboxed(found) if isinstance(found, np.ndarray) else list(found)


def _unboxed(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "U":  # NumPy does not check that its codes are letters.
        values.astype(values.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
    return values.ravel().tolist()


def plain(value: object) -> Plain:
    """A single text or number. Every kind of blank is None."""
    if isinstance(value, Saved):
        [value] = items(value)
    if value is None or (isinstance(value, Name) and value.name == "NA"):
        return None
    if isinstance(value, int | float):
        return None if math.isnan(value) else value
    if len(text := expect(value, str)) > _LONGEST_TEXT:
        raise ValueError("too long a text")
    return text


def plains(value: object) -> list[Plain]:
    return [plain(item) for item in items(value)]
