"""Passes the server's notifications to their listeners and readers."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection
from typing import Any

from msgspec import Struct

from .._wire import UnknownMethod
from .errors import BacklogError, ClosedError
from .limits import Limits
from .protocol import Protocol
from .readers import Backlog, Notice, Reader

Key = type[Any] | str
"""What a listener listens to: a class of notifications, or a method that it takes untyped."""


class Listener(Struct, eq=False):
    key: Key
    callback: Callable[[Any], object]
    is_removed: bool = False

    def notify(self, notice: Notice) -> object:
        if self.is_removed:
            return None
        return self.callback(notice.read_untyped() if isinstance(self.key, str) else notice.read())


class Listeners:
    def __init__(
        self,
        protocol: Protocol,
        limits: Limits,
        run: Callable[[Listener, Notice], object],
        regulate: Callable[[], object],
    ) -> None:
        self.backlog = Backlog(limits)
        # Whether to keep a backlog even while there is no reader.
        self.always_keeps = False
        # These tuples are replaced, never changed, so a listener or reader can come or go during a delivery.
        self.readers: tuple[Reader, ...] = ()
        self._listeners: dict[Key, tuple[Listener, ...]] = {}
        self._kinds = {*protocol.server_notifications.values(), UnknownMethod}
        self._limits = limits
        self._run = run
        self._regulate = regulate
        self._end: tuple[ClosedError | None, int] | None = None

    def check(self, *kinds: object) -> None:
        for kind in kinds:
            if kind not in self._kinds:
                raise TypeError(f"{kind!r} is not a class of `server_notifications`")

    def add(self, listener: Listener) -> None:
        self._listeners[listener.key] = (*self._listeners.get(listener.key, ()), listener)

    def remove(self, listener: Listener) -> None:
        listener.is_removed = True
        self._listeners[listener.key] = tuple(each for each in self._listeners[listener.key] if each is not listener)

    def missed_by(self, listener: Listener, position: int) -> list[Notice]:
        """What the listener would have got after `position`."""
        notices = self.backlog.after((), position)
        return [notice for notice in notices if listener.key in (notice.kind, notice.message.method)]

    def open_reader(self, kinds: Collection[type[Any]], position: int | None, at_most: int | None = None) -> Reader:
        """A reader of what comes after `position`, or from now on. It ends after `at_most` from the backlog."""
        reader = Reader(kinds, self._limits, self._regulate)
        if position is not None:
            earlier = list(itertools.islice(self.backlog.after(kinds, position), at_most))
            if self.backlog.has_lost(kinds, position):
                reader.end(BacklogError(), self.backlog.newest_loss())
                return reader
            for notice in earlier:
                if not reader.is_done:
                    reader.put(notice)
            if len(earlier) == at_most:
                reader.end()
        if self._end:
            reader.end(*self._end)
        if not reader.is_done:
            self.readers += (reader,)
            reader.on_end = lambda: self._remove_reader(reader)
        return reader

    def deliver(self, notice: Notice) -> None:
        if self._listeners:
            untyped = self._listeners.get(notice.message.method, ())
            is_claimed = untyped and notice.kind is UnknownMethod
            for listener in untyped if is_claimed else self._listeners.get(notice.kind, ()) + untyped:
                self._run(listener, notice)
        for reader in self.readers:
            if not reader.kinds or notice.kind in reader.kinds:
                reader.put(notice)
        if self.always_keeps or self.readers:
            self.backlog.add(notice)

    def end(self, error: ClosedError | None, position: int) -> None:
        """Ends every reader, now and later."""
        self._end = (error, position)
        for reader in self.readers:
            reader.end(error, position)

    def _remove_reader(self, reader: Reader) -> None:
        self.readers = tuple(each for each in self.readers if each is not reader)
        self._regulate()
