"""The thread in which `Client` runs its event loop."""

# ruff: noqa: BLE001 (the caller's thread raises it)

from __future__ import annotations

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
Main = Callable[[], Coroutine[Any, Any, None]]


class LoopThread:
    """Runs one coroutine, and ends with it. No listener or handler runs here, so it is always ready to read."""

    def __init__(self, main: Main, on_failure: Callable[[OSError], object]) -> None:
        """`on_failure` is called if there can be no event loop, as when too many files are open."""
        self.thread = threading.Thread(target=self._run, args=(main, on_failure), name="wiredrift-io", daemon=True)
        self.stopped = threading.Event()
        # The thread makes the loop, so that Ctrl-C cannot leave half of one. Until then, what is posted waits here.
        self._loop: asyncio.AbstractEventLoop | None = None
        self._early: list[Callable[[], object]] = []
        self._main: asyncio.Task[None] | None = None
        # Reentrant, since the garbage collector may close an iterator in any thread at any time.
        self._gate = threading.RLock()
        self._is_accepting = True

    def post(self, function: Callable[..., object], *args: object) -> None:
        """Runs a function on the loop. Once that has ended, it runs here, for one thread at a time."""
        with self._gate:
            if not self._is_accepting:
                function(*args)
            elif self._loop:
                self._loop.call_soon_threadsafe(function, *args)
            else:
                self._early.append(lambda: function(*args))

    def run(self, function: Callable[..., T], *args: object) -> T:
        """Like `post`, but waits for the outcome."""
        if threading.current_thread() is self.thread:
            raise RuntimeError("the client cannot be used from its own event loop, as in a function for `headers`")
        # Unlike a future's condition, this stays sound whenever Ctrl-C comes.
        outcomes: queue.SimpleQueue[tuple[T] | Exception] = queue.SimpleQueue()

        def settle() -> None:
            try:
                outcomes.put((function(*args),))
            except Exception as error:
                outcomes.put(error)

        self.post(settle)
        outcome = outcomes.get()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome[0]

    def cancel(self) -> None:
        self.post(lambda: self._main and self._main.cancel())

    def disown(self) -> None:
        """Acts as if the loop had ended. After a fork its thread is gone, and may have left a lock held."""
        self._gate, self.stopped, self._is_accepting = threading.RLock(), threading.Event(), False
        self.stopped.set()

    def _run(self, main: Main, on_failure: Callable[[OSError], object]) -> None:
        try:
            with self._gate:
                self._loop = loop = asyncio.new_event_loop()
                for function in self._early:
                    loop.call_soon(function)
            # It resolves host names. `asyncio.run` would start a thread to stop it, which fails while Python exits.
            with ThreadPoolExecutor(thread_name_prefix="wiredrift-resolver") as executor:
                loop.set_default_executor(executor)
                self._main = loop.create_task(main())
                loop.run_until_complete(asyncio.wait([self._main]))
                loop.run_until_complete(_cancel_other_tasks())
            with self._gate:
                self._is_accepting = False
                loop.run_until_complete(asyncio.sleep(0))
            loop.close()
        except OSError as error:
            self._is_accepting = False
            on_failure(error)
        finally:
            self.stopped.set()


async def _cancel_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
