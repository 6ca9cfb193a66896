"""The readers of generated classes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, get_type_hints

import msgspec

from .classes import layout_of
from .errors import Refusal
from .readers import List, Reader, Reading, constant_key, size


class Class(Reader):
    """A struct or a record. Its fields get their readers at first use, since they may lead back to it."""

    def __init__(self, cls: type[Any], reader_for: Callable[[Any], Reader]) -> None:
        self.cls, self.reader_for = cls, reader_for
        self.layout = layout = layout_of(cls)
        self.json_type = "an array" if layout.is_array and layout.key is None else "an object"
        self.slots = [slot for slot in layout.slots if slot.attribute != layout.rest]
        self.required = [slot.member for slot in self.slots if slot.default is None]

    @cached_property
    def readers(self) -> dict[str, Reader]:
        hints = get_type_hints(self.cls, include_extras=True)
        return {slot.attribute: self.reader_for(hints[slot.attribute]) for slot in self.layout.slots}

    @cached_property
    def fields(self) -> dict[str, tuple[str, Reader]]:
        return {slot.member: (slot.attribute, self.readers[slot.attribute]) for slot in self.slots}

    def read(self, value: Any, reading: Reading) -> Any:
        read_fields, key = self.read_items if self.layout.is_array else self.read_members, self.layout.key
        if key is None:
            return self.cls(**read_fields(value, reading))
        self.check_identity(value, {}, [key])
        reading.typed += 1
        reading.lost += sum(size(member) for name, member in value.items() if name != key)
        try:
            return self.cls(**read_fields(value[key], reading))
        except Refusal as refusal:
            raise refusal.inside(key) from None

    def may_take(self, value: Any) -> bool:
        if self.layout.is_array or self.layout.key is not None:
            return super().may_take(value)
        return type(value) is dict and all(map(value.__contains__, self.required))

    @staticmethod
    def check_identity(value: Any, constants: dict[str, Any], required: list[str]) -> None:
        """Comes first, so that a union can tell an object of another variant from one with an invalid member."""
        if type(value) is not dict:
            raise Refusal("mismatch", "an object", value)
        for name, constant in constants.items():
            if name in value and constant_key(value[name]) != constant_key(constant):
                raise Refusal("constant", name, constant)
        for name in (*required, *constants):
            if name not in value:
                raise Refusal("missing", name)

    def read_members(self, value: Any, reading: Reading) -> dict[str, Any]:
        fields, constants, rest = self.fields, self.layout.constants, self.layout.rest
        self.check_identity(value, constants, self.required)
        arguments, others = {}, {}
        for name, member in value.items():
            if field := fields.get(name):
                try:
                    arguments[field[0]] = field[1].read(member, reading)
                except Refusal as refusal:
                    raise refusal.inside(name) from None
            elif name not in constants:
                others[name] = member
        reading.typed += 2 * len(constants)
        if rest:
            arguments[rest] = self.readers[rest].read(others, reading)
        else:
            reading.typed += 1
            reading.lost += sum(map(size, others.values()))
        return arguments

    def read_items(self, value: Any, reading: Reading) -> dict[str, Any]:
        if type(value) is not list:
            raise Refusal("mismatch", "an array", value)
        arguments, rest, count = {}, self.layout.rest, len(self.slots)
        for index, (slot, item) in enumerate(zip(self.slots, value, strict=False)):
            try:
                arguments[slot.attribute] = self.readers[slot.attribute].read(item, reading)
            except Refusal as refusal:
                raise refusal.inside(index) from None
        if len(value) < len(self.required):
            raise Refusal("mismatch", f"at least {len(self.required)} items", len(value))
        if rest and isinstance(others := self.readers[rest], List):
            arguments[rest] = others.read_from(count, value, reading)
        elif len(value) > count:
            raise Refusal("mismatch", "the end of the array", value[count], (count,))
        reading.typed += 1
        return arguments


class NativeClass(Class):
    """A struct, which msgspec can read too."""

    def read_quickly(self, value: Any) -> Any:
        for tag in self.layout.constants:
            if type(value) is dict and tag not in value:
                raise Refusal("missing", tag)
        return msgspec.convert(value, self.cls, dec_hook=self.hook)

    def hook(self, annotation: Any, value: Any) -> Any:
        return self.reader_for(annotation).read_quickly(value)


class WholeFrame(NativeClass):
    """Takes absent or null params as empty ones, since peers differ in how they write none."""

    def read(self, value: Any, reading: Reading) -> Any:
        try:
            return super().read(value, reading)
        except Refusal:
            if type(value) is dict and value.get("params") is None:
                empties: tuple[object, ...] = (None, {}, [])
                for empty in empties:
                    try:
                        return super().read(value | {"params": empty}, reading)
                    except Refusal:
                        continue
            raise
