"""The thread in which `Client` runs its event loop."""

# ruff: noqa: BLE001 (the caller's thread raises it)

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class LoopThread:
    """Runs one coroutine, and ends with it. No listener or handler runs here, so it is always ready to read."""

    def __init__(self, main: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self.thread = threading.Thread(target=self._run, args=(main,), name="wiredrift-io", daemon=True)
        self.loop = asyncio.new_event_loop()
        self.stopped = threading.Event()
        self._main: asyncio.Task[None] | None = None
        # Reentrant, since the garbage collector may close an iterator in any thread at any time.
        self._gate = threading.RLock()
        self._is_accepting = True

    def post(self, function: Callable[..., object], *args: object) -> None:
        """Runs a function on the loop. Once that has ended, it runs here, for one thread at a time."""
        with self._gate:
            if self._is_accepting:
                self.loop.call_soon_threadsafe(function, *args)
            else:
                function(*args)

    def run(self, function: Callable[..., T], *args: object) -> T:
        """Like `post`, but waits for the outcome."""
        if threading.current_thread() is self.thread:
            raise RuntimeError("the client cannot be used from its own event loop, as in a function for `headers`")
        outcome: Future[T] = Future()

        def settle() -> None:
            try:
                outcome.set_result(function(*args))
            except Exception as error:
                outcome.set_exception(error)

        self.post(settle)
        return outcome.result()

    def cancel(self) -> None:
        self.post(lambda: self._main and self._main.cancel())

    def _run(self, main: Callable[[], Coroutine[Any, Any, None]]) -> None:
        loop = self.loop
        try:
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
        finally:
            self.stopped.set()


async def _cancel_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
