"""Decoding. msgspec reads the usual value in one pass. If it refuses one, the readers decide and name the path."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, TypeAlias, TypeVar, get_args, get_origin, overload

import msgspec
from msgspec import Struct, UnsetType

from . import objects, readers
from .classes import Frame, OpenEnum, Record
from .errors import DecodeError, Refusal
from .integers import Maximum
from .readers import Reader, Reading
from .unions import Choice, UnionMeta, Variants, alternatives

Text: TypeAlias = bytes | bytearray | memoryview | str | msgspec.Raw

T = TypeVar("T")

if [int(part) for part in msgspec.__version__.split(".")[:2]] < [0, 23]:
    raise ImportError(f"this package needs msgspec 0.23 or later, not {msgspec.__version__}: pip install -U msgspec")

_TOO_DEEP = "the value is nested too deeply"


@overload
def decode(text: Text, type: builtins.type[T]) -> T: ...
@overload
def decode(text: Text, type: object) -> Any: ...
def decode(text: Text, type: object) -> Any:
    """Reads JSON text as a type of this package, or as one made of them, such as `list[Thread]`.

    Raises `DecodeError`.
    """
    try:
        return _one_pass(type)(text)
    except (ValueError, msgspec.DecodeError, RecursionError):
        pass
    try:
        parsed = msgspec.json.decode(text)
    except (ValueError, msgspec.DecodeError) as error:
        raise DecodeError(str(error)) from None
    except RecursionError:
        raise DecodeError(_TOO_DEEP) from None
    return convert(parsed, type)


@overload
def convert(value: object, type: builtins.type[T]) -> T: ...
@overload
def convert(value: object, type: object) -> Any: ...
def convert(value: object, type: object) -> Any:
    """Like `decode`, for JSON that is already parsed into dicts and lists."""
    try:
        return _reader_for(type).read(value, Reading())
    except Refusal as refusal:
        raise refusal.for_user() from None
    except RecursionError:
        raise DecodeError(_TOO_DEEP) from None


@cache
def _one_pass(annotation: Any) -> Callable[[Any], Any]:
    annotation = reduce(or_, map(_as_native_union, alternatives(annotation)))
    if isinstance(annotation, UnionMeta):
        variants = annotation.describe()
        cases = set(variants.cases.values())
        if len(cases) > 1 and not variants.overlapping and all(_tag_of(case) == variants.tag for case in cases):
            annotation = reduce(or_, cases)
    elif _has_tagged_struct(annotation):
        # Outside a union, msgspec lets the tag be absent. The emitter makes no field of such a type.
        return lambda text: _reader_for(annotation).read_quickly(msgspec.json.decode(text))
    return msgspec.json.Decoder(annotation, dec_hook=_hook).decode


def _as_native_union(annotation: Any) -> Any:
    """A union of one struct and one list as `A | list[B]`, which msgspec reads without building dicts first."""
    if isinstance(annotation, UnionMeta):
        variants = annotation.describe()
        structs = [part for part in variants.untagged if _is_class(part, Struct)]
        lists = [part for part in variants.untagged if get_origin(part) is list]
        has_others = variants.tag is not None or variants.members or len(variants.untagged) != 2
        if len(structs) == len(lists) == 1 and not has_others and not any(map(_has_tagged_struct, variants.untagged)):
            return structs[0] | lists[0]
    return annotation


def _hook(annotation: Any, value: Any) -> Any:
    return _reader_for(annotation).read_quickly(value)


def _tag_of(annotation: Any) -> str | None:
    return annotation.__struct_config__.tag_field if _is_class(annotation, Struct) else None


def _has_tagged_struct(annotation: Any) -> bool:
    return _tag_of(annotation) is not None or any(map(_has_tagged_struct, get_args(annotation)))


def _is_class(annotation: Any, base: type) -> bool:
    return isinstance(annotation, type) and get_origin(annotation) is None and issubclass(annotation, base)


@cache
def _reader_for(annotation: Any) -> Reader:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if len(parts := alternatives(annotation)) > 1:
        return _reader_for_any_of([part for part in parts if part is not UnsetType])
    if annotation is Any:
        return Reader()
    if annotation in (None, type(None), bool, str):
        return readers.Scalar(annotation or type(None))
    if annotation is int:
        return readers.Integer()
    if annotation is float:
        return readers.Number(keeps_integers=False)
    if origin is Annotated and arguments[0] is int:
        bounds, last = arguments[1], arguments[-1]
        return readers.Integer(bounds.ge, last.value if isinstance(last, Maximum) else bounds.le)
    if origin is list:
        return readers.List(_reader_for(arguments[0]))
    if origin is dict:
        return readers.Map(_reader_for(arguments[1]))
    if isinstance(annotation, UnionMeta):
        return Choice(annotation.describe(), _reader_for)
    if _is_class(annotation, OpenEnum):
        return readers.Listed(annotation)
    if _is_class(annotation, Frame):
        return objects.WholeFrame(annotation, _reader_for)
    if _is_class(annotation, Struct):
        return objects.NativeClass(annotation, _reader_for)
    if _is_class(annotation, Record):
        return objects.Class(annotation, _reader_for)
    raise TypeError(f"cannot decode {annotation!r}: it is not made of the types of this package")


def _reader_for_any_of(parts: list[Any]) -> Reader:
    if len(parts) == 1:
        return _reader_for(parts[0])
    if type(None) in parts:
        return readers.Nullable(_reader_for_any_of([part for part in parts if part is not type(None)]))
    if set(parts) == {int, float}:
        return readers.Number(keeps_integers=True)
    if {int, float} < set(parts):
        parts = [int | float, *(part for part in parts if part not in (int, float))]
    return Choice(Variants(untagged=parts, unknown=None), _reader_for)
