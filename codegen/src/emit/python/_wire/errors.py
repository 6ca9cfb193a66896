"""Why a value was refused, and where."""

from __future__ import annotations

from typing import Literal

import msgspec

_LONGEST_QUOTE = 40


class DecodeError(ValueError):
    """The text is not JSON, or not a value of the type."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(reason, path)
        self.reason = reason
        self.path = path
        """A JSON pointer to the wrong value, such as `/params/item/id`. It is empty for the whole value."""

    def __str__(self) -> str:
        return f"at {self.path}: {self.reason}" if self.path else self.reason


class Refusal(ValueError):
    """A reader's error. It is cheap to make, since an untagged union tries each variant."""

    def __init__(
        self,
        cause: Literal["mismatch", "missing", "constant"],
        subject: str,
        value: object = None,
        path: tuple[str | int, ...] = (),
    ) -> None:
        self.cause: Literal["mismatch", "missing", "constant"] = cause
        self.subject = subject
        """What was expected in place of `value`, or the member that is missing or must be `value`."""
        self.value = value
        self.path = path

    def inside(self, *steps: str | int) -> Refusal:
        return Refusal(self.cause, self.subject, self.value, (*steps, *self.path))

    def is_about_a_part(self) -> bool:
        """Whether the value looks like the type but has an invalid part. A list looks like what its first item does."""
        return bool(self.path) and (self.path != (0,) or self.cause == "mismatch")

    def for_user(self) -> DecodeError:
        path = self.path
        if self.cause == "mismatch":
            reason = f"expected {self.subject}, found {_describe(self.value)}"
        elif self.cause == "missing":
            reason = f"missing member `{self.subject}`"
        else:
            reason, path = f"expected {_describe(self.value)}", (*path, self.subject)
        return DecodeError(reason, pointer(path))


def pointer(path: tuple[str | int, ...]) -> str:
    """A path as a JSON pointer."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def _describe(value: object) -> str:
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return "an array"
    if not (value is None or type(value) in (bool, int, float, str)):
        return f"a Python {type(value).__name__}"
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
