"""Encoding. msgspec writes structs and enums itself, and asks here about the other classes."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import UNSET

from .classes import Record, Unknown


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


def encode(value: object) -> bytes:
    """The JSON text of a value of this package, or of dicts and lists that hold such values."""
    return _encode(value)


def to_json(value: object) -> Any:
    """The same JSON as `encode` gives, as plain dicts and lists."""
    return msgspec.to_builtins(value, enc_hook=_write)
