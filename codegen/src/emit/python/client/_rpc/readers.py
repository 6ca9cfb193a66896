"""Notifications that wait to be read."""

from __future__ import annotations

import bisect
from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import Any

from msgspec import Struct

from .. import decode_server_notification
from .._wire import DecodeError
from .calls import Waitable
from .errors import BacklogError, ClosedError, InvalidPayloadError
from .limits import Limits, Report
from .messages import Message, invalid_params, read_frame

NOTHING: Any = object()
"""What `poll` gives when no item is waiting."""
ENDED: Any = object()
"""What `poll` gives after the last item, if the reader ended without an error."""


class Notice(Struct, gc=False):
    """A notification as it came. Each reader decodes it for itself."""

    position: int
    kind: type[Any]
    message: Message
    frame: bytes

    def read(self) -> Any:
        try:
            return decode_server_notification(self.frame)
        except DecodeError as error:
            raise invalid_params(self.message, error) from None

    def read_untyped(self) -> Any:
        return read_frame(self.message, self.frame, None)


class Reader(Waitable):
    """The queue behind an iterator or a wait. The event loop puts, and any thread polls."""

    def __init__(self, kinds: Collection[type[Any]], limits: Limits, on_behind: Callable[[], object]) -> None:
        super().__init__()
        # The classes that it takes, or none for all.
        self.kinds = frozenset(kinds)
        self.read: Callable[[Notice], Any] = Notice.read
        self.on_end: Callable[[], object] | None = None
        self._limits = limits
        self._on_behind = on_behind
        self._queue: deque[Notice] = deque()
        self._put_bytes = self._taken_bytes = 0
        self._error: Exception | None = None
        self._end_position = 0

    def is_ready(self) -> bool:
        return bool(self._queue) or self.is_done

    def first_position(self) -> int | None:
        return self._queue[0].position if self._queue else None

    def is_behind(self) -> bool:
        return self._limits.is_behind(len(self._queue), self._put_bytes - self._taken_bytes)

    def put(self, notice: Notice) -> None:
        count, size = len(self._queue) + 1, self._put_bytes + len(notice.frame) - self._taken_bytes
        is_behind = self._limits.is_behind(count, size)
        if is_behind and self._limits.is_exceeded(count, size):
            self.end(BacklogError(), notice.position)
            return
        self._put_bytes += len(notice.frame)
        self._queue.append(notice)
        if self.wakers:
            self.wake()
        if is_behind:
            self._on_behind()

    def end(self, error: Exception | None = None, position: int = 0) -> None:
        """Takes no more. What it has can still be read, and then `error` is raised."""
        if not self.is_done:
            self._error, self._end_position = error, position
            self.finish()
            if self.on_end:
                self.on_end()

    def close(self) -> None:
        """Ends it, and drops what it has."""
        self._queue.clear()
        self._error = None
        self.end()

    def poll(self, report: Report | None) -> Any:
        """The next item. An invalid one goes to `report` and is skipped; with no `report`, it is raised."""
        while True:
            # Read first: once it is true, nothing more is put.
            is_done = self.is_done
            try:
                notice = self._queue.popleft()
            except IndexError:
                break
            self._taken_bytes += len(notice.frame)
            self.position = notice.position
            try:
                return self.read(notice)
            except InvalidPayloadError as error:
                if report is None:
                    raise
                report(error)
        if not is_done:
            return NOTHING
        self.position = max(self.position, self._end_position)
        if self._error is None:
            return ENDED
        raise self._error.copy() if isinstance(self._error, ClosedError) else self._error


class Backlog:
    """The latest notifications, for a caller that has yet to say which of them it wants."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._notices: list[Notice] = []
        self._bytes = 0
        # For each class, the position of the last one that did not fit.
        self._lost: dict[type[Any], int] = {}
        self._next_count = self._next_bytes = 0
        self.oldest_wanted: Callable[[], int] = lambda: 0

    def add(self, notice: Notice) -> None:
        self._notices.append(notice)
        self._bytes += len(notice.frame)
        if len(self._notices) > self._next_count or self._bytes > self._next_bytes:
            self._trim()

    def has_lost(self, kinds: Collection[type[Any]], position: int) -> bool:
        """Whether one of these classes came after `position`, and is no longer here."""
        return any(lost > position for kind, lost in self._lost.items() if not kinds or kind in kinds)

    def newest_loss(self) -> int:
        return max(self._lost.values(), default=0)

    def after(self, kinds: Collection[type[Any]], position: int) -> Iterator[Notice]:
        notices = map(self._notices.__getitem__, range(self._index_after(position), len(self._notices)))
        return (notice for notice in notices if not kinds or notice.kind in kinds)

    def _index_after(self, position: int) -> int:
        return bisect.bisect_right(self._notices, position, key=lambda notice: notice.position)

    def _trim(self) -> None:
        notices, limits = self._notices, self._limits
        start = self._index_after(self.oldest_wanted())
        self._bytes -= sum([len(notice.frame) for notice in notices[:start]])
        while limits.is_exceeded(len(notices) - start, self._bytes):
            self._lost[notices[start].kind] = notices[start].position
            self._bytes -= len(notices[start].frame)
            start += 1
        del notices[:start]
        self._next_count = len(notices) + limits.max_backlog // 64
        self._next_bytes = self._bytes + limits.max_frame_bytes // 64
