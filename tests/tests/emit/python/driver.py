"""Decodes each text of questions.json as its type, and prints the answers."""

import enum
import json
import pkgutil
from functools import cache
from pathlib import Path

import msgspec

resolve = cache(pkgutil.resolve_name)


def has_unknown(package, value):
    if isinstance(value, package.Unknown) or (isinstance(value, enum.Enum) and not value.is_known):
        return True
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    elif isinstance(value, package._wire.Record):
        value = vars(value)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else ()
    return any(has_unknown(package, part) for part in parts)


def answer(path, text):
    package, annotation = resolve(path.split(".")[0]), resolve(path)
    try:
        value = package.decode(text, annotation)
    except package.DecodeError as error:
        return {"Err": str(error)}
    # `decode` leaves what it can to msgspec, and `convert` nothing.
    assert package.convert(json.loads(text), annotation) == value, (path, text)
    written = package.encode(value).decode()
    assert package.to_json(value) == json.loads(written), (path, text)
    return {"Ok": {"shown": repr(value), "text": written, "has_unknown": has_unknown(package, value)}}


print(json.dumps([answer(path, text) for path, text in json.loads(Path("questions.json").read_bytes())]))
