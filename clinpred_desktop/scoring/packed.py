"""Bytes of plain numbers. A model file keeps them beside its JSON, under their digests."""

import base64
import hashlib
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo


def _stow(data: bytes, info: SerializationInfo) -> str:
    if info.context is None:
        return base64.b64encode(data).decode()
    name = hashlib.sha256(data).hexdigest()
    info.context[name] = data
    return name


def _fetch(value: object, info: ValidationInfo) -> bytes:
    if isinstance(value, bytes):
        return value
    if not isinstance(value, str):
        raise ValueError("not an array")
    return base64.b64decode(value) if info.context is None else info.context[value]


# With a dictionary as pydantic's context, the bytes go there. Without one, they go in the JSON.
Packed = Annotated[bytes, PlainValidator(_fetch), PlainSerializer(_stow, when_used="json")]
