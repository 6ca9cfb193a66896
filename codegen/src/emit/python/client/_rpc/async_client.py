"""The client for asyncio. A generated subclass adds the protocol's methods."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, overload

from msgspec import UNSET

from .async_host import AsyncHost
from .async_iterators import AsyncNotifications, AsyncSubscription
from .batch import BatchBase
from .calls import Call
from .common_client import A, B, C, CommonClient
from .deadline import NEVER, Deadline
from .declared_errors import DeclaredError
from .errors import ClosedError
from .handlers import Handler
from .limits import Limits, Report
from .listeners import Listener
from .subscriptions import ItemReader, Items
from .transport import Transport

if TYPE_CHECKING:
    from typing_extensions import Self

    from .. import ServerNotification


class AsyncClientBase(CommonClient):
    def _set_up(self, transport: Transport, limits: Limits, on_error: Report) -> None:
        self._transport = transport
        self._host = AsyncHost(self._protocol, limits, on_error)
        self._connection = self._host.connection
        self._running: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return await self.open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def open(self) -> Self:
        """Connects, or raises `ClosedError`. Listeners and handlers set before the next `await` miss nothing."""
        connection = self._connection
        if connection.ended:
            raise connection.ended.copy()
        self._host.loop = asyncio.get_running_loop()
        self._running = self._running or asyncio.create_task(connection.run(self._transport))
        try:
            await self._host.wait(connection.opened, NEVER)
        except BaseException:
            await self.close()
            raise
        if connection.ended and not connection.link:
            raise connection.ended.copy()
        return self

    async def close(self) -> None:
        """Ends the connection and frees its transport. Pending calls raise `ClosedError`; handlers are cancelled."""
        self._connection.close()
        if not self._running:
            return
        if not self._connection.link:
            self._running.cancel()
        try:
            await asyncio.wait([self._running])
        except asyncio.CancelledError:
            self._running.cancel()
            await asyncio.wait([self._running])
            raise
        finally:
            await self._host.stop()

    async def wait_closed(self, *, timeout: float | None = None) -> ClosedError:
        """Waits until the connection has ended and its transport is freed, and says why it ended."""
        deadline = Deadline(timeout)
        if self._running and not self._running.done() and not await self._host.wait(self._connection.freed, deadline):
            raise deadline.error("end of the connection")
        return self._connection.ended or ClosedError("the client was never opened")

    async def request_untyped(self, method: str, params: object = UNSET, *, timeout: float | None = None) -> Any:
        """Calls a method that the protocol does not have, such as an extension. The result is plain JSON."""
        return await self._call(method, params, Any, timeout)

    async def notify_untyped(self, method: str, params: object = UNSET) -> None:
        """Sends a notification that the protocol does not have."""
        connection = self._connection
        connection.send(connection.encode(method, params))
        if connection.link and connection.link.is_congested():
            try:
                await asyncio.wait_for(connection.drain(), self._timeout)
            except asyncio.TimeoutError:
                raise self._deadline(None).error(f"room to send `{method}`") from None

    def wait_for(
        self, kind: type[A], *, where: Callable[[A], object] | None = None, timeout: float | None = None
    ) -> Coroutine[Any, Any, A]:
        """Waits for one notification, from this call on, even if it is awaited later.

        It raises if an invalid one comes, or the connection ends.
        """
        return self.notifications(kind)._first(f"`{kind.__name__}`", where, Deadline(timeout))

    @overload
    def notifications(self) -> AsyncNotifications[ServerNotification]: ...
    @overload
    def notifications(self, a: type[A], /) -> AsyncNotifications[A]: ...
    @overload
    def notifications(self, a: type[A], b: type[B], /) -> AsyncNotifications[A | B]: ...
    @overload
    def notifications(self, a: type[A], b: type[B], c: type[C], /) -> AsyncNotifications[A | B | C]: ...
    @overload
    def notifications(self, *kinds: type[ServerNotification]) -> AsyncNotifications[ServerNotification]: ...
    def notifications(self, *kinds: type[Any]) -> AsyncNotifications[Any]:
        """An iterator of the notifications of these classes, or of all, from this call on."""
        listeners = self._connection.listeners
        listeners.check(*kinds)
        return AsyncNotifications(self._host, listeners.open_reader(kinds, self._host.cursor()))

    def _set_handler(self, method: str, kind: type[Any] | None, handler: Handler) -> Callable[[], None]:
        self._connection.handlers.set(method, kind, handler)
        return lambda: self._connection.handlers.remove(method, handler)

    def _listen(self, listener: Listener) -> Callable[[], None]:
        listeners, cursor = self._connection.listeners, self._host.cursor()
        listeners.add(listener)
        for notice in listeners.missed_by(listener, cursor) if cursor is not None else ():
            self._host.run_listener(listener, notice)
        return lambda: listeners.remove(listener)

    async def _call(
        self,
        method: str,
        params: object,
        result_type: Any,
        timeout: float | None,
        errors: Sequence[type[DeclaredError]] = (),
    ) -> Any:
        call = self._connection.prepare(method, params, result_type, errors)
        self._connection.start(call)
        await self._finish(call, timeout)
        return call.outcome()

    async def _finish(self, call: Call, timeout: float | None) -> None:
        deadline = self._deadline(timeout)
        try:
            if not await self._host.wait(call, deadline):
                raise deadline.error(f"reply to `{call.method}`")
        finally:
            if not call.is_done:
                self._connection.abandon(call)

    async def _subscribe(
        self,
        method: str,
        params: object,
        items: Items,
        timeout: float | None,
        errors: Sequence[type[DeclaredError]] = (),
    ) -> AsyncSubscription[Any]:
        call, reader = self._connection.prepare(method, params, Any, errors), ItemReader(self._connection, items)
        self._connection.subscriptions.start(call, reader)
        try:
            await self._finish(call, timeout)
            call.outcome()
        except BaseException:
            reader.close()
            raise
        return AsyncSubscription(self._host, reader)

    async def _send_batch(self, batch: BatchBase, timeout: float | None) -> None:
        frame, calls = batch.prepare_for(self._connection)
        deadline = self._deadline(timeout)
        self._connection.start_all(frame, calls)
        try:
            for call in calls:
                await self._host.wait(call, deadline)
        finally:
            self._connection.time_out(calls, deadline)
