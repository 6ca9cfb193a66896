"""Encoding. msgspec writes structs and enums itself, and asks here about the other classes."""

from __future__ import annotations

import math
import re
from typing import Any

import msgspec
from msgspec import UNSET

from .classes import Record, Unknown
from .errors import pointer


def _write(value: object) -> Any:
    if isinstance(value, Unknown):
        return value.value
    if not isinstance(value, Record):
        raise TypeError(f"cannot encode a {type(value).__name__} as JSON")
    slots, constants, key, rest, is_array = value.__layout__
    fields = [(member, getattr(value, attribute)) for attribute, member, _ in slots if attribute != rest]
    if is_array:
        items = [item for _, item in fields] + (list(getattr(value, rest)) if rest else [])
        while items and items[-1] is UNSET:
            items.pop()
        written: Any = [None if item is UNSET else item for item in items]
    else:
        written = constants | {member: item for member, item in fields if item is not UNSET}
        if rest:
            others, declared = getattr(value, rest), constants.keys() | {member for member, _ in fields}
            others = others if isinstance(others, dict) else to_json(others)
            written.update((member, item) for member, item in others.items() if member not in declared)
    return written if key is None else {key: written}


_encode = msgspec.json.Encoder(enc_hook=_write).encode
_pack = msgspec.msgpack.Encoder(enc_hook=_write).encode
_PACKED_NON_FINITE = re.compile(rb"\xcb[\x7f\xff][\xf0-\xff]")


def encode(value: object) -> bytes:
    """The JSON text of a value of this package, or of dicts and lists that hold such values.

    Raises `ValueError` for NaN or an infinity, which JSON does not have.
    """
    text = _encode(value)
    # msgspec writes those as `null`. On bytes, `find` is quicker than `in`.
    if text.find(b"null") >= 0 and _may_have_non_finite(value):
        _refuse_non_finite(to_json(value), ())
    return text


def _may_have_non_finite(value: object) -> bool:
    """MessagePack keeps the bits of a float, and searching it is many times quicker than a walk in Python."""
    try:
        return _PACKED_NON_FINITE.search(_pack(value)) is not None
    except OverflowError:
        return True


def _refuse_non_finite(value: Any, path: tuple[str | int, ...]) -> None:
    if isinstance(value, dict | list | tuple):
        for step, part in value.items() if isinstance(value, dict) else enumerate(value):
            _refuse_non_finite(part, (*path, step))
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"cannot encode {value} as JSON" + (f", at {pointer(path)}" if path else ""))


def to_json(value: object) -> Any:
    """The same JSON as `encode` gives, as plain dicts and lists."""
    return msgspec.to_builtins(value, enc_hook=_write)
