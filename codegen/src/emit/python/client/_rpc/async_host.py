"""Runs listeners and handlers for `AsyncClient`, and lets its tasks wait."""

# ruff: noqa: BLE001 (what the user's code raises is reported)

from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from .calls import Waitable
from .connection import Connection
from .deadline import NEVER, Deadline
from .errors import BacklogError, ClosedError
from .handlers import OpenRequest
from .limits import Limits, Report, report_to
from .listeners import Listener
from .protocol import Protocol
from .readers import Notice

STOPPING_SECONDS = 2.0
"""How long closing waits for the listeners and handlers that it has cancelled."""


class AsyncHost:
    def __init__(self, protocol: Protocol, limits: Limits, on_error: Report) -> None:
        # Set when the client is opened.
        self.loop: asyncio.AbstractEventLoop | None = None
        self._on_error = on_error
        self._listening: dict[asyncio.Future[Any], int] = {}
        self._listening_bytes = 0
        self._handling: set[asyncio.Future[Any]] = set()
        # The task that has just got an item from an iterator, and that item's position. It holds until the task waits.
        self._cursor: tuple[object, int] | None = None
        self.connection = Connection(protocol, limits, self)
        self.connection.listeners.backlog.oldest_wanted = self._oldest_cursor

    def post(self, function: Callable[[], object]) -> None:
        """Runs a function on the event loop, unless that is closed. Any thread."""
        if self.loop is None:
            function()
            return
        with contextlib.suppress(RuntimeError):
            self.loop.call_soon_threadsafe(function)

    async def wait(self, waitable: Waitable, deadline: Deadline, holds_inbox: bool = True) -> bool:
        """Says whether it became ready in time. With `holds_inbox`, the caller runs before the next delivery."""
        if waitable.is_ready():
            return True
        loop, task, connection = asyncio.get_running_loop(), asyncio.current_task(), self.connection
        woken = loop.create_future()

        def wake() -> None:
            if not woken.done():
                woken.set_result(None)
                if holds_inbox:
                    connection.inbox.resumed(task)

        timer = None if deadline is NEVER else loop.call_later(deadline.finite_remaining(), wake)
        waitable.wakers.append(wake)
        try:
            if connection.is_paused:
                connection.regulate()
            await woken
        finally:
            waitable.forget(wake)
            if timer:
                timer.cancel()
        return waitable.is_ready()

    def advance(self, position: int) -> None:
        """Notes the last item that the running task took from an iterator, so that its next wait starts after it."""
        if self._cursor is None:
            asyncio.get_running_loop().call_soon(self._forget_cursor)
        self._cursor = (asyncio.current_task(), position)

    def cursor(self) -> int | None:
        """Where the running task is among the server's messages, unless it has seen all that were delivered."""
        return self._cursor[1] if self._cursor and self._cursor[0] is asyncio.current_task() else None

    def _forget_cursor(self) -> None:
        self._cursor = None

    def _oldest_cursor(self) -> int:
        unread = [reader.first_position() for reader in self.connection.listeners.readers]
        return min(filter(None, unread), default=self.connection.position)

    def run_listener(self, listener: Listener, notice: Notice) -> None:
        try:
            outcome = listener.notify(notice)
        except Exception as error:
            self.report(error)
            return
        except asyncio.CancelledError:
            # As from a cancelled future's `result`. Let through, it would end the task that reads from the server.
            self.report(RuntimeError("a listener raised `CancelledError`"))
            return
        if outcome is not None and inspect.isawaitable(outcome):
            self._watch_listener(outcome, len(notice.frame))

    def _watch_listener(self, outcome: Awaitable[Any], size: int) -> None:
        task = asyncio.ensure_future(outcome)
        task.add_done_callback(self._listener_ended)
        self._listening[task] = size
        self._listening_bytes += size
        if self.connection.limits.is_exceeded(len(self._listening), self._listening_bytes):
            self.connection.end(ClosedError(f"the listeners are too slow: {BacklogError()}"))
        elif self.is_behind(False):
            self.connection.regulate()

    def _listener_ended(self, task: asyncio.Future[Any]) -> None:
        self._listening_bytes -= self._listening.pop(task, 0)
        if self.connection.is_paused and not self.is_behind(False):
            self.connection.regulate()
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Exception):
            self.report(error)

    def run_handler(self, request: OpenRequest, handle: Callable[[], object]) -> None:
        answer = self.connection.handlers.answer
        try:
            outcome = handle()
        except (Exception, asyncio.CancelledError) as error:
            answer(request, error=error)
            return
        if not inspect.isawaitable(outcome):
            answer(request, outcome)
            return

        def finish(done: asyncio.Future[Any]) -> None:
            self._handling.discard(done)
            error = asyncio.CancelledError() if done.cancelled() else done.exception()
            answer(request, None if error else done.result(), error)

        task = asyncio.ensure_future(outcome)
        task.add_done_callback(finish)
        self._handling.add(task)
        # A handler that closes the client goes on.
        request.on_withdrawn = lambda: task is asyncio.current_task() or task.cancel()
        self.connection.inbox.resumed(task)

    def postpones(self, request: OpenRequest) -> bool:
        return False

    def is_behind(self, is_awaited: bool) -> bool:
        return not is_awaited and self.connection.limits.is_behind(len(self._listening), self._listening_bytes)

    def report(self, error: Exception) -> None:
        report_to(self._on_error, error)

    async def stop(self) -> None:
        """Cancels the listeners that still run, and waits for them and for the handlers."""
        current = asyncio.current_task()
        for task in self._listening:
            if task is not current:
                task.cancel()
        if others := {task for task in (*self._listening, *self._handling) if task is not current}:
            await asyncio.wait(others, timeout=STOPPING_SECONDS)
