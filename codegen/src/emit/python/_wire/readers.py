"""Readers, which make typed values from parsed JSON. They decide what is delivered, and say where it is wrong."""

from __future__ import annotations

from typing import Any

from .classes import OpenEnum
from .errors import Refusal

_FIRST_INEXACT_FLOAT = 2**53


class Reading:
    """The state of one decoding. An untagged union compares its variants by the counts."""

    __slots__ = ("choices", "kept_whole", "lost", "typed", "unknown", "unknown_scalars")

    def __init__(self) -> None:
        self.lost = 0
        """How many undeclared members were dropped, with all values inside them."""
        self.typed = 0
        """How closely the types describe the values that were kept."""
        self.unknown_scalars = 0
        self.unknown: object = self
        """The last result that stands for a value which its type does not allow."""
        self.choices: dict[tuple[int, int], Any] = {}
        """What each union made of each array or object, without which nested unions take exponential time."""
        self.kept_whole: set[int] = set()
        """The values that a union delivered as unknown, since each variant would lose a part."""


class Reader:
    """Takes any value, and is the base of the others."""

    json_type: str | None = None
    """The one JSON type that it takes, if there is one."""

    def read(self, value: Any, reading: Reading) -> Any:
        return value

    def read_quickly(self, value: Any) -> Any:
        """Like `read`, but it may leave work to msgspec, and then refuse a value that `read` takes."""
        return self.read(value, Reading())

    def may_take(self, value: Any) -> bool:
        """False if a glance shows that `read` would refuse the value."""
        return self.json_type is None or self.json_type == json_type(value)


_JSON_TYPES: dict[type, str] = {
    type(None): "null",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}


def json_type(value: object) -> str | None:
    return _JSON_TYPES.get(type(value))


def whole(value: object) -> object:
    """`1.0` as `1`, since JSON Schema counts it as an integer. A float that may have lost digits stays one."""
    if type(value) is float and value.is_integer() and abs(value) < _FIRST_INEXACT_FLOAT:
        return int(value)
    return value


def constant_key(value: object) -> tuple[type, object]:
    """Compares as JSON does: `true` is not `1`."""
    value = whole(value)
    return type(value), value


def size(value: Any) -> int:
    """How many values it has in all, itself included."""
    inner = value.values() if type(value) is dict else value if type(value) is list else ()
    return 1 + sum(map(size, inner))


class Scalar(Reader):
    """Null, a boolean or a string."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.json_type = self.expected = _JSON_TYPES[cls]

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is not self.cls:
            raise Refusal("mismatch", self.expected, value)
        reading.typed += 1 if self.cls is str else 2
        return value


class Integer(Reader):
    json_type = "a number"

    def __init__(self, least: Any = None, most: Any = None) -> None:
        self.least, self.most = least, most
        bounds = f" from {least} to {most}" if most is not None else f" of at least {least}"
        self.expected = "an integer" + ("" if least is None else bounds)

    def read(self, value: Any, reading: Reading) -> Any:
        number = value if type(value) is int else whole(value)
        if (
            type(number) is not int
            or (self.least is not None and number < self.least)
            or (self.most is not None and number > self.most)
        ):
            raise Refusal("mismatch", self.expected, value)
        reading.typed += 2
        return number


class Number(Reader):
    json_type = "a number"

    def __init__(self, *, keeps_integers: bool) -> None:
        self.keeps_integers = keeps_integers

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is not int and type(value) is not float:
            raise Refusal("mismatch", "a number", value)
        reading.typed += 1
        try:
            return value if self.keeps_integers else float(value)
        except OverflowError:
            raise Refusal("mismatch", "a number that fits a float", value) from None


class Listed(Reader):
    """An enum of strings or integers."""

    def __init__(self, cls: type[OpenEnum]) -> None:
        self.cls = cls
        self.base = Scalar(str) if issubclass(cls, str) else Integer()
        self.allows_others = getattr(cls, "__allows_others__", False)

    def read(self, value: Any, reading: Reading) -> Any:
        typed = reading.typed
        member = self.cls(self.base.read(value, reading))
        if member.is_known:
            reading.typed = typed + 2
        elif not self.allows_others:
            reading.typed, reading.unknown = typed, member
            reading.unknown_scalars += 1
        return member


class Nullable(Reader):
    def __init__(self, inner: Reader) -> None:
        self.inner = inner

    def read(self, value: Any, reading: Reading) -> Any:
        if value is not None:
            return self.inner.read(value, reading)
        reading.typed += 2
        return None

    def read_quickly(self, value: Any) -> Any:
        return None if value is None else self.inner.read_quickly(value)


class List(Reader):
    json_type = "an array"

    def __init__(self, items: Reader) -> None:
        self.items = items

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is not list:
            raise Refusal("mismatch", "an array", value)
        reading.typed += 1
        return self.read_from(0, value, reading)

    def read_quickly(self, value: Any) -> Any:
        if type(value) is not list:
            raise Refusal("mismatch", "an array", value)
        return [self.items.read_quickly(item) for item in value]

    def may_take(self, value: Any) -> bool:
        return type(value) is list and (not value or self.items.may_take(value[0]))

    def read_from(self, start: int, value: list[Any], reading: Reading) -> list[Any]:
        items: list[Any] = []
        try:
            for index in range(start, len(value)):
                items.append(self.items.read(value[index], reading))
        except Refusal as refusal:
            raise refusal.inside(start + len(items)) from None
        return items


class Map(Reader):
    json_type = "an object"

    def __init__(self, values: Reader) -> None:
        self.values = values

    def read(self, value: Any, reading: Reading) -> Any:
        if type(value) is not dict:
            raise Refusal("mismatch", "an object", value)
        reading.typed += 1
        entries = {}
        for name, member in value.items():
            try:
                entries[name] = self.values.read(member, reading)
            except Refusal as refusal:
                raise refusal.inside(name) from None
        return entries
