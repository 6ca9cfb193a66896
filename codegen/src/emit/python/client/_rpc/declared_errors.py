"""Error replies that a method declares."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar, cast

from msgspec import UNSET

from .._wire import DecodeError, Unknown, convert
from .errors import RpcError

T = TypeVar("T")


class DeclaredError(RpcError):
    """An error that the protocol declares. Each subclass has its own `code`, and its own type of `data`."""

    declared_message: ClassVar[str]
    _data_type: ClassVar[Any] = UNSET

    def __init__(self, data: Any = None, message: str | None = None) -> None:
        super().__init__(self.code, self.declared_message if message is None else message, data)

    @classmethod
    def _fit(cls, data: Any, is_alone: bool) -> tuple[int, Any]:
        """How well `data` suits this error, where 0 is not at all, and the value to deliver."""
        if cls._data_type is UNSET:
            return (4 if data is None else int(is_alone)), data
        if cls._data_type is Any:
            return 1, data
        try:
            value = convert(data, cls._data_type)
        except DecodeError:
            return 0, data
        # An exact fit comes first, since a lenient reader also takes the tag of another error's data.
        return (2 if _has_unknown_value(value) else 3), value

    @staticmethod
    def recognize(reply: RpcError, declared: Sequence[type[DeclaredError]]) -> RpcError:
        """Picks the declaration by code, then by message, then by `data`. It never guesses between equals."""
        with_code = [kind for kind in declared if kind.code == reply.code]
        named = _best(with_code, lambda kind: _matching_length(kind.declared_message, reply.message))
        fits = _best([(kind, *kind._fit(reply.data, len(named) == 1)) for kind in named], lambda fit: fit[1])
        if len(fits) != 1 or fits[0][1] == 0:
            return reply
        kind, _, data = fits[0]
        error = kind(data, reply.message)
        error.status = reply.status
        return error


def _best(items: list[T], score: Callable[[T], int]) -> list[T]:
    highest = max(map(score, items), default=0)
    return [item for item in items if score(item) == highest]


def _matching_length(declared: str, message: str) -> int:
    """The length of a declared message up to a placeholder such as `${id}`, if `message` starts with that, or 0."""
    start = re.split(r"\$?\{", declared, maxsplit=1)[0]
    return len(start) if message.startswith(start) else 0


def _has_unknown_value(value: object) -> bool:
    if isinstance(value, Unknown):
        return True
    if isinstance(value, str | int):
        return not getattr(value, "is_known", True)
    if isinstance(value, dict):
        return any(map(_has_unknown_value, cast("Any", value).values()))
    if isinstance(value, list | tuple):
        return any(map(_has_unknown_value, cast("Any", value)))
    fields = getattr(value, "__struct_fields__", None) or getattr(value, "__dict__", ())
    return any(_has_unknown_value(getattr(value, name)) for name in fields)
