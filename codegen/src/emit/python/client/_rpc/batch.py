"""Several messages in one frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

from msgspec import UNSET

from .calls import Call
from .connection import Connection
from .declared_errors import DeclaredError

T_co = TypeVar("T_co", covariant=True)


class Reply(Generic[T_co]):
    """The outcome of one call in a batch."""

    call: Call | None = None

    def result(self) -> T_co:
        """The call's result, once the batch was sent. It raises what the call alone would have raised."""
        if self.call is None or not self.call.is_done:
            raise RuntimeError("this call has no reply yet: pass its batch to the client's `send_batch` first")
        return cast("T_co", self.call.outcome())


class BatchBase:
    """Gathers requests and notifications, for a client's `send_batch`."""

    def __init__(self) -> None:
        self._entries: list[tuple[str, object, Any, Sequence[type[DeclaredError]], Reply[Any] | None]] = []

    def request_untyped(self, method: str, params: object = UNSET) -> Reply[Any]:
        """Adds a call of a method that the protocol does not have."""
        return self._call(method, params, Any)

    def notify_untyped(self, method: str, params: object = UNSET) -> None:
        """Adds a notification that the protocol does not have."""
        self._entries.append((method, params, None, (), None))

    def _call(
        self, method: str, params: object, result_type: Any, errors: Sequence[type[DeclaredError]] = ()
    ) -> Reply[Any]:
        reply: Reply[Any] = Reply()
        self._entries.append((method, params, result_type, errors, reply))
        return reply

    def prepare_for(self, connection: Connection) -> tuple[bytes | None, list[Call]]:
        """The frame, if there is anything to send, and its calls."""
        frames: list[bytes] = []
        calls: list[Call] = []
        for method, params, result_type, errors, reply in self._entries:
            if reply is None:
                frames.append(connection.encode(method, params))
            else:
                reply.call = connection.prepare(method, params, result_type, errors)
                frames.append(reply.call.frame)
                calls.append(reply.call)
        return (connection.within_limit(b"[%b]" % b",".join(frames), "the batch") if frames else None), calls
