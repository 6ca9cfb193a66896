"""The client for blocking code. A generated subclass adds the protocol's methods."""

from __future__ import annotations

import atexit
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast, overload

from msgspec import UNSET

from .batch import BatchBase
from .blocking_host import BlockingHost, refuse_async
from .blocking_iterators import Notifications, Subscription
from .calls import Call
from .common_client import A, B, C, CommonClient
from .deadline import NEVER, Deadline
from .declared_errors import DeclaredError
from .errors import ClosedError
from .handlers import Handler
from .limits import Limits, Report
from .listeners import Listener
from .readers import ENDED, NOTHING
from .subscriptions import ItemReader, Items
from .transport import Transport

if TYPE_CHECKING:
    from typing_extensions import Self

    from .. import ServerNotification

LOOKAHEAD = 64
"""How many notifications of the backlog a wait tries before it takes all. It mostly needs only the first."""


class ClientBase(CommonClient):
    def _set_up(self, transport: Transport, limits: Limits, on_error: Report) -> None:
        self._host = host = BlockingHost(self._protocol, transport, limits, on_error)
        self._connection = connection = host.connection
        atexit.register(self.close)
        try:
            host.cursor()
            host.start()
            host.wait_until_ready(connection.opened, NEVER)
            if connection.ended and not connection.link:
                raise connection.ended.copy()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the connection and frees its transport. Pending calls raise `ClosedError`; handlers are cancelled."""
        self._host.stop()
        atexit.unregister(self.close)

    def wait_closed(self, *, timeout: float | None = None) -> ClosedError:
        """Waits until the connection has ended and its transport is freed, and says why it ended."""
        deadline, connection = Deadline(timeout), self._connection
        if not self._host.wait_until_ready(connection.freed, deadline) or not connection.ended:
            raise deadline.error("end of the connection")
        self._host.advance(connection.freed.position, deadline)
        return connection.ended

    def request_untyped(self, method: str, params: object = UNSET, *, timeout: float | None = None) -> Any:
        """Calls a method that the protocol does not have, such as an extension. The result is plain JSON."""
        return self._call(method, params, Any, timeout)

    def notify_untyped(self, method: str, params: object = UNSET) -> None:
        """Sends a notification that the protocol does not have."""
        connection = self._connection
        frame = connection.encode(method, params)

        def send() -> bool:
            connection.send(frame)
            return connection.link is not None and not connection.ended and connection.link.is_congested()

        self._host.cursor()
        if not connection.try_send(frame) and self._host.io.run(send):
            deadline = self._deadline(None)
            if not self._host.drain(deadline):
                raise deadline.error(f"room to send `{method}`")

    def wait_for(self, kind: type[A], *, where: Callable[[A], object] | None = None, timeout: float | None = None) -> A:
        """Waits for one notification that came after the last reply or notification that this thread got.

        It raises if an invalid one comes, or the connection ends.
        """
        host, listeners, deadline = self._host, self._connection.listeners, Deadline(timeout)
        listeners.check(kind)
        position = host.cursor().position
        for at_most in (LOOKAHEAD, None):
            reader = host.io.run(listeners.open_reader, (kind,), position, at_most)
            try:
                while (item := reader.poll(None)) is not ENDED:
                    if item is NOTHING:
                        if not host.wait_until_ready(reader, deadline):
                            break
                    elif where is None or where(item):
                        host.advance(reader.position, deadline)
                        return cast("A", item)
            except Exception:
                host.advance(reader.position, deadline)
                raise
            finally:
                if not reader.is_done:
                    host.io.post(reader.close)
            if item is NOTHING:
                raise deadline.error(f"`{kind.__name__}`")
            position = reader.position
        raise (self._connection.ended or ClosedError()).copy()

    @overload
    def notifications(self) -> Notifications[ServerNotification]: ...
    @overload
    def notifications(self, a: type[A], /) -> Notifications[A]: ...
    @overload
    def notifications(self, a: type[A], b: type[B], /) -> Notifications[A | B]: ...
    @overload
    def notifications(self, a: type[A], b: type[B], c: type[C], /) -> Notifications[A | B | C]: ...
    @overload
    def notifications(self, *kinds: type[ServerNotification]) -> Notifications[ServerNotification]: ...
    def notifications(self, *kinds: type[Any]) -> Notifications[Any]:
        """An iterator of the notifications of these classes, or of all, from the last message that this thread got."""
        host, listeners = self._host, self._connection.listeners
        listeners.check(*kinds)
        return Notifications(host, host.io.run(listeners.open_reader, kinds, host.cursor().position))

    def _set_handler(self, method: str, kind: type[Any] | None, handler: Handler) -> Callable[[], None]:
        refuse_async(handler)
        io, handlers = self._host.io, self._connection.handlers
        io.run(handlers.set, method, kind, handler)
        return lambda: io.run(handlers.remove, method, handler)

    def _listen(self, listener: Listener) -> Callable[[], None]:
        refuse_async(listener.callback)
        host, listeners, position = self._host, self._connection.listeners, self._host.cursor().position

        def add() -> None:
            listeners.add(listener)
            if missed := listeners.missed_by(listener, position):
                host.listening.add_replays([(notice.position, 0, listener.notify, notice) for notice in missed])

        host.io.run(add)
        return lambda: host.io.run(listeners.remove, listener)

    def _call(
        self,
        method: str,
        params: object,
        result_type: Any,
        timeout: float | None,
        errors: Sequence[type[DeclaredError]] = (),
    ) -> Any:
        call = self._connection.prepare(method, params, result_type, errors)
        self._host.cursor()
        try:
            self._host.start_call(call)
            return self._outcome(call, timeout)
        finally:
            if not call.is_done:
                self._host.io.run(self._connection.abandon, call)

    def _outcome(self, call: Call, timeout: float | None) -> Any:
        deadline = self._deadline(timeout)
        if not call.is_done and not self._host.wait_until_ready(call, deadline):
            raise deadline.error(f"reply to `{call.method}`")
        self._host.advance(call.position, deadline)
        return call.outcome()

    def _subscribe(
        self,
        method: str,
        params: object,
        items: Items,
        timeout: float | None,
        errors: Sequence[type[DeclaredError]] = (),
    ) -> Subscription[Any]:
        call, reader = self._connection.prepare(method, params, Any, errors), ItemReader(self._connection, items)
        try:
            self._host.io.run(self._connection.subscriptions.start, call, reader)
            self._outcome(call, timeout)
        except BaseException:
            self._host.io.post(reader.close)
            raise
        return Subscription(self._host, reader)

    def _send_batch(self, batch: BatchBase, timeout: float | None) -> None:
        (frame, calls), deadline = batch.prepare_for(self._connection), self._deadline(timeout)
        try:
            self._host.io.run(self._connection.start_all, frame, calls)
            for call in calls:
                if self._host.wait_until_ready(call, deadline):
                    self._host.advance(call.position, deadline)
        finally:
            self._host.io.run(self._connection.time_out, calls, deadline)
