"""Unions at run time. msgspec has no untagged unions of classes and no unknown tags, so it asks here."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from .classes import Unknown
from .errors import Refusal
from .readers import Reader, Reading, constant_key, json_type, whole
from .untagged import Attempts
from .writing import to_json


class Variants(NamedTuple):
    """How the variants of a union look on the wire. Each type reads the whole value."""

    tag: str | None = None
    cases: Mapping[str, Any] = {}
    """By the value of the tag."""
    members: Mapping[str, Any] = {}
    """Objects of one member, by its name."""
    values: Sequence[object] = ()
    untagged: Sequence[Any] = ()
    overlapping: bool = False
    """Whether a value that names a variant can also be valid as an untagged one."""
    unknown: type[Unknown] | None = Unknown
    allows_others: bool = False
    """Whether the source allows the values that are `unknown`."""


class UnionMeta(type):
    """A union is a class with this metaclass. It has no instances of its own, but `isinstance` works."""

    describe: Callable[[], Variants]
    classes: tuple[type, ...] | None = None

    def __instancecheck__(cls, value: object) -> bool:
        if cls.classes is None:
            cls.classes = tuple(_classes(cls))
        return isinstance(value, cls.classes)


def union(name: str, describe: Callable[[], Variants]) -> Any:
    """`describe` is called at first use, so the variants may be defined later."""
    return UnionMeta(name, (), {"describe": staticmethod(describe)})


def alternatives(annotation: Any) -> tuple[Any, ...]:
    """The parts of `A | B`, or else the annotation itself."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _classes(annotation: Any) -> set[type]:
    if isinstance(annotation, UnionMeta):
        variants = annotation.describe()
        parts = [*variants.cases.values(), *variants.members.values(), *variants.untagged]
        parts += [*map(type, variants.values), *filter(None, [variants.unknown])]
    elif get_origin(annotation) is Annotated:
        parts = [get_args(annotation)[0]]
    elif len(parts := list(alternatives(annotation))) == 1:
        cls = type(None) if annotation is None else get_origin(annotation) or annotation
        return {object if cls is Any else cls}
    return {cls for part in parts for cls in _classes(part)}


class Choice(Reader):
    """Reads a union. A value that names its variant is handled here, and any other by `Attempts`."""

    def __init__(self, variants: Variants, reader_for: Callable[[Any], Reader]) -> None:
        self.variants, self.reader_for = variants, reader_for
        self.values = set(map(constant_key, variants.values))

    @cached_property
    def untagged(self) -> list[Reader]:
        return [self.reader_for(variant) for variant in self.variants.untagged]

    @cached_property
    def by_json_type(self) -> dict[str | None, Reader]:
        """The variant for each JSON type that alone decides."""
        variants, types = self.variants, [reader.json_type for reader in self.untagged]
        if variants.tag is not None or variants.members or None in types:
            return {}
        return {reader.json_type: reader for reader in self.untagged if types.count(reader.json_type) == 1}

    def named_by(self, value: dict[str, Any]) -> Any:
        """The type of the one variant that an object names by its tag or by a member, or else `None`."""
        variants = self.variants
        if variants.tag is not None:
            tag = value.get(variants.tag)
            return variants.cases.get(tag) if type(tag) is str else None
        named = [variants.members[name] for name in value if name in variants.members]
        return named[0] if len(named) == 1 else None

    def read_quickly(self, value: Any) -> Any:
        variants = self.variants
        if type(value) is dict and not variants.overlapping and (named := self.named_by(value)):
            return self.reader_for(named).read_quickly(value)
        if type(value) in (dict, list) and variants.tag is None and not variants.members:
            if only := self.by_json_type.get(json_type(value)):
                return only.read_quickly(value)
            if len(readers := [reader for reader in self.untagged if reader.may_take(value)]) == 1:
                # `Attempts` would choose this one too, provided that it knows the value and drops no part of it.
                with contextlib.suppress(ValueError):
                    result = readers[0].read_quickly(value)
                    if not isinstance(result, Unknown) and to_json(result) == value:
                        return result
        return self.read(value, Reading())

    def read(self, value: Any, reading: Reading) -> Any:
        is_scalar = not isinstance(value, (dict, list))
        if is_scalar and json_type(value) and constant_key(value) in self.values:
            reading.typed += 2
            return whole(value)
        if only := self.by_json_type.get(json_type(value)):
            try:
                return only.read(value, reading)
            except Refusal:
                # A number that is out of range may still be a new listed value.
                if only.json_type != "a number":
                    raise
        named = self.named_by(value) if type(value) is dict else None
        if named and not self.variants.overlapping:
            return self.reader_for(named).read(value, reading)
        key = (id(self), id(value))
        if (outcome := reading.choices.get(key)) is None:
            attempts = Attempts(self.variants, named and self.reader_for(named), value, reading)
            # The outcome holds the value, so that no other gets its id.
            outcome = reading.choices[key] = attempts.choose(self.untagged)
        return outcome.deliver(reading)
