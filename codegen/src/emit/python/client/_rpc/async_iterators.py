"""The iterators of `AsyncClient`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from .async_host import AsyncHost
from .deadline import NEVER, Deadline
from .errors import ClosedError
from .readers import ENDED, NOTHING, Reader
from .subscriptions import ItemReader

if TYPE_CHECKING:
    from typing_extensions import Self

T_co = TypeVar("T_co", covariant=True)


class AsyncNotifications(Generic[T_co]):
    """Notifications in the order of the wire. It stops when it or the client is closed, or when it is dropped.

    After its last item, it raises `ClosedError` if the connection was lost, or `BacklogError` if it fell behind.
    """

    def __init__(self, host: AsyncHost, reader: Reader) -> None:
        self._host, self._reader = host, reader

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T_co:
        item = self._reader.poll(self._host.report)
        if item is NOTHING:
            item = await self._wait_for_item(NEVER)
        if item is ENDED:
            raise StopAsyncIteration
        self._host.advance(self._reader.position)
        return item  # type: ignore[no-any-return]

    async def get(self, *, timeout: float | None = None) -> T_co:
        """The next item. It raises `CallTimeoutError` if none comes in time, and `ClosedError` after the last."""
        item = await self._wait_for_item(Deadline(timeout))
        if item is ENDED:
            raise ClosedError("the iterator is closed")
        self._host.advance(self._reader.position)
        return cast("T_co", item)

    def close(self) -> None:
        """Stops it, and drops the items that wait."""
        self._reader.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not self._reader.is_done:
            self._host.post(self._reader.close)

    async def _first(self, awaited: str, where: Callable[[T_co], object] | None, deadline: Deadline) -> T_co:
        """The client's `wait_for`. It is here so that the reader is closed even if this coroutine never runs."""
        host, reader = self._host, self._reader
        try:
            while (item := reader.poll(None)) is not ENDED:
                if item is NOTHING:
                    if not deadline.remaining():
                        raise deadline.error(awaited)
                    await host.wait(reader, deadline)
                elif where is None or where(item):
                    if host.cursor() is not None:
                        host.advance(reader.position)
                    return cast("T_co", item)
            raise (host.connection.ended or ClosedError()).copy()
        finally:
            reader.close()

    async def _wait_for_item(self, deadline: Deadline) -> Any:
        while (item := self._reader.poll(self._host.report)) is NOTHING:
            is_ready = await self._host.wait(self._reader, deadline, holds_inbox=False)
            if not is_ready and not deadline.remaining():
                raise deadline.error("notification")
        return item


class AsyncSubscription(AsyncNotifications[T_co]):
    """The items of a subscription. Closing it unsubscribes. It raises `SubscriptionError` if the server ends it."""

    id: str | int
    """The server's id for it."""

    def __init__(self, host: AsyncHost, reader: ItemReader) -> None:
        super().__init__(host, reader)
        self._items = reader
        self.id = cast("str | int", reader.id)

    async def unsubscribe(self, *, timeout: float | None = None) -> None:
        """Closes it, and waits until the server has answered or the time is up. A failure goes to `on_error`."""
        self.close()
        if self._items.unsubscribing:
            await self._host.wait(self._items.unsubscribing, Deadline(timeout))
