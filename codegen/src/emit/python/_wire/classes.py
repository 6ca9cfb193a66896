"""The bases of generated classes and enums, and the classes of unknown values."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import msgspec
from msgspec import NODEFAULT, UNSET

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


class Unknown:
    """A variant that this package does not know. It is written back as it was read."""

    __slots__ = ("value",)
    __match_args__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value
        """The whole JSON value, as dicts and lists."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unknown) and type(other) is type(self) and bool(other.value == self.value)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value!r})"


class UnknownMethod(Unknown):
    """A frame of a method that this package does not know. `value` is the whole frame."""

    __slots__ = ()

    @property
    def method(self) -> str:
        return str(self.value["method"])

    @property
    def params(self) -> Any:
        return self.value.get("params", UNSET)

    @property
    def id(self) -> Any:
        return self.value.get("id", UNSET)


class Frame(msgspec.Struct):
    """A whole request or notification."""


class OpenEnum(enum.Enum):
    """An enum that also has a member for each value that it does not list."""

    @property
    def is_known(self) -> bool:
        """Whether the source lists this value."""
        return self._name_ != ""

    @classmethod
    def _missing_(cls, value: object) -> Any:
        base: Any = str if issubclass(cls, str) else int
        if not isinstance(value, base) or isinstance(value, bool):
            return None
        # It is not added to the enum, or a peer could fill the memory.
        member = base.__new__(cls, value)
        member._name_, member._value_ = "", value
        return member

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"{name}.{self._name_}" if self.is_known else f"{name}({self._value_!r})"

    def __str__(self) -> str:
        return str(self._value_)

    def __reduce_ex__(self, protocol: object) -> Any:
        return type(self), (self._value_,)


class StringEnum(str, OpenEnum):
    """Listed strings. Each member is a `str`."""

    __repr__ = OpenEnum.__repr__
    __str__ = OpenEnum.__str__


class IntegerEnum(int, OpenEnum):
    """Listed integers. Each member is an `int`."""

    __repr__ = OpenEnum.__repr__
    __str__ = OpenEnum.__str__

    def __format__(self, format_spec: str) -> str:
        return format(self._value_, format_spec)


class Slot(NamedTuple):
    """A field of a class."""

    attribute: str
    member: str
    default: Callable[[], Any] | None


class Layout(NamedTuple):
    """How a class looks on the wire."""

    slots: list[Slot]
    constants: dict[str, Any]
    """The members with a fixed value, which get no field."""
    key: str | None = None
    """If set, the object is the value of this one member of an outer object."""
    rest: str | None = None
    """The field that holds all other members or items."""
    is_array: bool = False


@dataclass_transform(kw_only_default=True, field_specifiers=(msgspec.field,))
class Record:
    """A class whose JSON a `msgspec.Struct` cannot describe, such as one that keeps its undeclared members."""

    __layout__: ClassVar[Layout]

    def __init_subclass__(
        cls,
        *,
        constants: dict[str, Any] | None = None,
        key: str | None = None,
        rest: str | None = None,
        array: bool = False,
    ) -> None:
        if Record in cls.__bases__:
            annotations = inspect.get_annotations(cls).items()
            slots = [_take_slot(cls, name) for name, text in annotations if not text.startswith("ClassVar[")]
            cls.__layout__ = Layout(slots, constants or {}, key, rest, array)

    def __init__(self, /, **values: Any) -> None:
        for attribute, _, default in self.__layout__.slots:
            if attribute in values:
                setattr(self, attribute, values.pop(attribute))
            elif default is None:
                raise TypeError(f"Missing required argument {attribute!r}")
            else:
                setattr(self, attribute, default())
        if values:
            raise TypeError(f"Unexpected keyword argument {next(iter(values))!r}")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{attribute}={value!r}" for attribute, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


def _take_slot(cls: type, attribute: str) -> Slot:
    """Removes a field's declaration from its class."""
    declared = vars(cls).get(attribute, NODEFAULT)
    if declared is not NODEFAULT:
        delattr(cls, attribute)
    spec: Any = declared if type(declared) is type(msgspec.field()) else msgspec.field(default=declared)
    member = attribute if spec.name is None else spec.name
    if spec.default_factory is not NODEFAULT:
        return Slot(attribute, member, spec.default_factory)
    return Slot(attribute, member, None if spec.default is NODEFAULT else lambda: spec.default)


def layout_of(cls: type[msgspec.Struct | Record]) -> Layout:
    if issubclass(cls, Record):
        return cls.__layout__
    fields, config = msgspec.structs.fields(cls), cls.__struct_config__
    slots = [Slot(field.name, field.encode_name, None if field.required else lambda: UNSET) for field in fields]
    return Layout(slots, {} if config.tag_field is None else {config.tag_field: config.tag})
