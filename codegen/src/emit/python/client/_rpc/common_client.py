"""What the async client and the blocking one have in common."""

from __future__ import annotations

import abc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from .connection import Connection
from .deadline import NEVER, Deadline
from .handlers import Handler
from .limits import Limits, Report, log_error
from .listeners import Listener
from .protocol import Protocol
from .transport import Transport

if TYPE_CHECKING:
    from .. import ServerNotification

A = TypeVar("A", bound="ServerNotification")
B = TypeVar("B", bound="ServerNotification")
C = TypeVar("C", bound="ServerNotification")


class CommonClient(abc.ABC):
    _protocol: ClassVar[Protocol]
    _connection: Connection

    def __init__(
        self,
        transport: Transport,
        *,
        timeout: float | None = None,
        limits: Limits | None = None,
        on_error: Report = log_error,
    ) -> None:
        """`Client` connects at once, and `AsyncClient` in `async with`. Either raises `ClosedError` if it cannot.

        `timeout` is how many seconds a call waits for its reply; by default, as long as the connection lasts.
        `on_error` gets each error that no call can raise; by default, it goes to the logger `wiredrift`.
        """
        self._timeout = timeout
        self._set_up(transport, limits or Limits(), on_error)

    def on(self, kind: type[A], listener: Callable[[A], object]) -> Callable[[], None]:
        """Listens to a notification, from the last message that the caller got. Gives the function that stops it.

        `AsyncClient` runs an async listener as a task. `Client` runs listeners one at a time, in a thread of its own.
        """
        self._connection.listeners.check(kind)
        return self._listen(Listener(kind, listener))

    def on_untyped(self, method: str, listener: Callable[[Any], object]) -> Callable[[], None]:
        """Listens to a notification that the protocol does not have. The listener gets its params as plain JSON."""
        return self._listen(Listener(method, listener))

    def handle_untyped(self, method: str, handler: Handler) -> Callable[[], None]:
        """Sets the handler of a server request that the protocol does not have. It gets the params as plain JSON."""
        return self._set_handler(method, None, handler)

    def _handle(self, kind: type[Any], handler: Handler) -> Callable[[], None]:
        return self._set_handler(self._connection.handlers.method_of(kind), kind, handler)

    def _deadline(self, timeout: float | None) -> Deadline:
        """The deadline of a call with this `timeout`, or else with the client's."""
        timeout = self._timeout if timeout is None else timeout
        return NEVER if timeout is None else Deadline(timeout)

    @abc.abstractmethod
    def _set_up(self, transport: Transport, limits: Limits, on_error: Report) -> None:
        """Makes the host, and sets `_connection`."""

    @abc.abstractmethod
    def _listen(self, listener: Listener) -> Callable[[], None]: ...

    @abc.abstractmethod
    def _set_handler(self, method: str, kind: type[Any] | None, handler: Handler) -> Callable[[], None]: ...
