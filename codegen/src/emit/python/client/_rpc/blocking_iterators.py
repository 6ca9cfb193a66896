"""The iterators of `Client`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from .blocking_host import BlockingHost
from .deadline import NEVER, Deadline
from .errors import ClosedError
from .readers import ENDED, NOTHING, Reader
from .subscriptions import ItemReader

if TYPE_CHECKING:
    from typing_extensions import Self

T_co = TypeVar("T_co", covariant=True)


class Notifications(Generic[T_co]):
    """Notifications in the order of the wire. It stops when it or the client is closed, or when it is dropped.

    After its last item, it raises `ClosedError` if the connection was lost, or `BacklogError` if it fell behind.
    """

    def __init__(self, host: BlockingHost, reader: Reader) -> None:
        self._host, self._reader = host, reader

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T_co:
        item = self._next(NEVER)
        if item is ENDED:
            raise StopIteration
        return item  # type: ignore[no-any-return]

    def get(self, *, timeout: float | None = None) -> T_co:
        """The next item. It raises `CallTimeoutError` if none comes in time, and `ClosedError` after the last."""
        item = self._next(Deadline(timeout))
        if item is ENDED:
            raise ClosedError("the iterator is closed")
        return cast("T_co", item)

    def close(self) -> None:
        """Stops it, and drops the items that wait."""
        self._host.io.run(self._reader.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not self._reader.is_done:
            self._host.io.post(self._reader.close)

    def _next(self, deadline: Deadline) -> Any:
        host, reader = self._host, self._reader
        try:
            while (item := reader.poll(host.report)) is NOTHING:
                if not host.wait_until_ready(reader, deadline):
                    raise deadline.error("notification")
        except Exception:
            host.advance(reader.position, deadline)
            raise
        host.advance(reader.position, deadline)
        return item


class Subscription(Notifications[T_co]):
    """The items of a subscription. Closing it unsubscribes. It raises `SubscriptionError` if the server ends it."""

    id: str | int
    """The server's id for it."""

    def __init__(self, host: BlockingHost, reader: ItemReader) -> None:
        super().__init__(host, reader)
        self._items = reader
        self.id = cast("str | int", reader.id)

    def unsubscribe(self, *, timeout: float | None = None) -> None:
        """Closes it, and waits until the server has answered or the time is up. A failure goes to `on_error`."""
        self.close()
        if self._items.unsubscribing:
            self._host.wait_until_ready(self._items.unsubscribing, Deadline(timeout))
