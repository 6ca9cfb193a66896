"""Makes the params of a call from the arguments of a generated method."""

from __future__ import annotations

from typing import Any

from msgspec import UNSET

from .._wire import to_json
from .messages import value_at


def in_either_form(by_name: dict[str, object]) -> object:
    """By position, which more servers take, unless one that is absent comes before one that is not."""
    given = {name: value for name, value in by_name.items() if value is not UNSET}
    return list(given.values()) if list(given) == list(by_name)[: len(given)] else given


def as_task(params: object, member: str) -> Any:
    """Params that ask to run as a task."""
    members: Any = {} if params is UNSET else to_json(params)
    return members if value_at(members, member) is not None else {**members, member: {}}


def without_task(params: object, attribute: str, task_method: str) -> object:
    """Refuses params that ask for a task, whose reply would not be the method's result."""
    if getattr(params, attribute, None) not in (None, UNSET):
        raise ValueError(f"these params have `{attribute}`, so the reply is a task's handle: call `{task_method}`")
    return params
