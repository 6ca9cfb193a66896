"""Runs listeners and handlers for `Client`, and lets its threads wait."""

# ruff: noqa: BLE001 (what the user's code raises is reported)

from __future__ import annotations

import asyncio
import inspect
import os
import sys
import threading
import weakref
from collections.abc import Callable

from .calls import Call, Waitable
from .connection import Connection
from .deadline import NEVER, Deadline
from .errors import BacklogError, ClosedError
from .handlers import OpenRequest
from .limits import Limits, Report, report_to
from .listener_thread import Cursor, ListenerThread
from .listeners import Listener
from .loop_thread import LoopThread
from .protocol import Protocol
from .readers import Notice
from .shared_pipe import SharedPipe
from .transport import Transport

STOPPING_SECONDS = 2.0
"""How long closing waits for the listeners and handlers that still run."""
UNCLAIMED_SECONDS = 1.0
"""How long a request waits for its handler to be set, if no thread waits for the server."""

_hosts: weakref.WeakSet[BlockingHost] = weakref.WeakSet()


class BlockingHost:
    def __init__(self, protocol: Protocol, transport: Transport, limits: Limits, on_error: Report) -> None:
        self._on_error = on_error
        self._local = threading.local()
        self._cursors: set[weakref.ref[Cursor]] = set()
        # The position for a thread that has not used the client yet.
        self._latest = 0
        self._handling: set[threading.Thread] = set()
        self.listening = ListenerThread(limits, self.report, self._resume)
        self.connection = Connection(protocol, limits, self)
        self.connection.listeners.always_keeps = True
        self.connection.listeners.backlog.oldest_wanted = self._oldest_cursor
        self.io = LoopThread(
            lambda: self.connection.run(transport),
            lambda error: self.connection.end(ClosedError(f"could not start an event loop: {error}")),
        )

    def start(self) -> None:
        _hosts.add(self)
        self.listening.thread.start()
        self.io.thread.start()

    def stop(self) -> None:
        """Ends the connection and the threads. Ctrl-C meanwhile kills a server at once."""
        self.listening.discard()
        self.io.post(self._close)
        try:
            # After Ctrl-C in `start`, the thread may never run. If it does, it finds the connection closed.
            self.io.stopped.wait(None if self.io.thread.ident else 0.1)
        except BaseException:
            self.io.cancel()
            self.io.stopped.wait(STOPPING_SECONDS)
            raise
        finally:
            self.listening.stop()
        deadline = Deadline(STOPPING_SECONDS)
        for thread in (self.io.thread, self.listening.thread, *self._handling):
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join(deadline.remaining())

    def _close(self) -> None:
        if not self.connection.ended and not self.connection.link:
            self.io.cancel()
        self.connection.close()

    def disown(self) -> None:
        """Closes the copy in a forked process, which has none of the threads. The server is still the parent's."""
        self.io.disown()
        self.listening.discard()
        self.connection.link = None
        self.connection.end(ClosedError("the client belongs to the process that forked this one; open a new one here"))
        self.connection.freed.finish()

    # Calling and waiting

    def start_call(self, call: Call) -> None:
        """Sends a request. If it is the only one and its reply comes at once, the calling thread reads that itself."""
        connection, pipe = self.connection, self._shared_pipe()
        if connection.expect(call) > 1 or connection.is_paused or not pipe:
            if not connection.try_send(call.frame):
                self.io.post(connection.start, call)
            return
        try:
            pipe.borrow()
            if not connection.try_send(call.frame):
                self.io.post(connection.start, call)
            elif found := pipe.peek():
                chunk, frame = found
                connection.take_reply(call, frame, lambda: pipe.take(chunk))
            pipe.give_back()
        except BaseException:
            # Unlike `finally`, this also covers Ctrl-C in `give_back`.
            pipe.give_back()
            raise

    def _shared_pipe(self) -> SharedPipe | None:
        return self.connection.link._shared_pipe if self.connection.link else None

    def wait(self, waitable: Waitable, deadline: Deadline) -> bool:
        """Waits until it is woken or the time is up, and says whether it is ready."""
        is_listener = self.listening.is_current()
        woken = threading.Lock()
        woken.acquire()
        waitable.wakers.append(woken.release)
        try:
            if is_listener:
                self.listening.set_awaited(waitable)
            if not waitable.is_ready():
                if is_listener and self.listening.is_over_limit():
                    raise BacklogError
                self._resume()
                # A signal handler may have interrupted `start_call` in this thread.
                if (pipe := self._shared_pipe()) and pipe.borrower == threading.get_ident():
                    pipe.give_back()
                woken.acquire(timeout=deadline.finite_remaining())
        finally:
            waitable.forget(woken.release)
            if is_listener:
                self.listening.set_awaited(None)
        return waitable.is_ready()

    def wait_until_ready(self, waitable: Waitable, deadline: Deadline) -> bool:
        while not self.wait(waitable, deadline):
            if not deadline.remaining():
                return False
        return True

    def drain(self, deadline: Deadline) -> bool:
        """Waits for a congested link, and says whether that ended in time."""
        drained = Waitable()

        def start() -> None:
            if self.connection.ended:
                drained.finish()
            else:
                asyncio.create_task(self.connection.drain()).add_done_callback(lambda _: drained.finish())

        self.io.post(start)
        return self.wait_until_ready(drained, deadline)

    def _resume(self) -> None:
        if self.connection.is_paused:
            self.io.post(self.connection.regulate)

    # The order of the wire

    def cursor(self) -> Cursor:
        """Where the calling thread is among the server's messages."""
        try:
            cursor: Cursor = self._local.cursor
        except AttributeError:
            cursor = self.listening.cursor if self.listening.is_current() else self._new_cursor(self._latest)
            self._local.cursor = cursor
        return cursor

    def _new_cursor(self, position: int) -> Cursor:
        """The backlog keeps what follows it, for as long as its thread lives."""
        cursor = Cursor(position)
        self._cursors.add(weakref.ref(cursor, self._cursors.discard))
        return cursor

    def advance(self, position: int, deadline: Deadline) -> None:
        """Moves the calling thread on to a message, once the listeners have handled what came before it."""
        cursor = self.cursor()
        cursor.position = max(cursor.position, position)
        self._latest = max(self._latest, position)
        if self.listening.jobs:
            self.listening.catch_up(position, deadline)

    def _oldest_cursor(self) -> int:
        cursors = [reference() for reference in self._cursors.copy()]
        first = self.listening.first_position()
        return min(self._latest, *(cursor.position for cursor in cursors if cursor), first or self._latest)

    # The user's code

    def run_listener(self, listener: Listener, notice: Notice) -> None:
        self._queue(notice.position, len(notice.frame), listener.notify, notice)

    def _queue(self, position: int, size: int, function: Callable[..., object], argument: object) -> None:
        listening = self.listening
        listening.add((position, size, function, argument))
        if listening.is_behind():
            awaited = listening.awaited
            if awaited and listening.is_over_limit():
                awaited.wake()
            elif not awaited and not self.connection.is_paused:
                self.connection.regulate()

    def run_handler(self, request: OpenRequest, handle: Callable[[], object]) -> None:
        answer, cursor = self.connection.handlers.answer, self._new_cursor(request.position)

        def run() -> None:
            self._local.cursor = cursor
            self.listening.catch_up(request.position, NEVER)
            try:
                self.io.post(answer, request, handle())
            except BaseException as error:
                self.io.post(answer, request, None, error)
            finally:
                self._handling.discard(threading.current_thread())

        thread = threading.Thread(target=run, name="wiredrift-handler", daemon=True)
        self._handling.add(thread)
        try:
            thread.start()
        except RuntimeError as error:
            self._handling.discard(thread)
            answer(request, error=error)

    def postpones(self, request: OpenRequest) -> bool:
        # A thread that has just got a reply, or opened the client, may be about to set the handler.
        if self.connection.is_awaited():
            return False
        asyncio.get_running_loop().call_later(UNCLAIMED_SECONDS, self.connection.handlers.dispatch_unclaimed, request)
        return True

    def is_behind(self, is_awaited: bool) -> bool:
        return self.listening.is_behind() and not self.listening.awaited

    def report(self, error: Exception) -> None:
        if threading.current_thread() is self.io.thread:
            self._queue(self.connection.position, 0, self.report, error)
        else:
            report_to(self._on_error, error)


def _disown_all() -> None:
    for host in list(_hosts):
        host.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)


def refuse_async(function: object) -> None:
    if inspect.iscoroutinefunction(function):
        raise TypeError("`Client` cannot run an async function: pass a plain one, or use `AsyncClient`")
