"""Makes code that uses `await` see messages in the order in which they arrived."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

TURNS_FOR_A_TASK = 4
"""How many turns of the event loop a woken task, and the tasks that it starts, get before the next delivery."""
TURNS_FOR_ITS_PARENTS = 24
"""If the task has ended, its result passes through `gather`, `wait_for` and the like, which take two turns each."""


class Inbox:
    """A reply and the notification after it often arrive in one read. Were both delivered at once, the listener would
    run before the code that awaits the reply. So what follows a reply is held until that code has run.
    """

    def __init__(self, on_change: Callable[[], object]) -> None:
        self.held: deque[tuple[bool, Callable[[], object]]] = deque()
        # While this is false, a message may be delivered without `push`.
        self.is_active = True
        self._is_open = False
        self._must_yield = False
        self._woken: asyncio.Future[Any] | None = None
        self._on_change = on_change

    def open(self) -> None:
        """Starts to deliver, once the code that opened the connection has run."""
        self._is_open = self._must_yield = True
        if self.held:
            self._wait(0)

    def resumed(self, task: asyncio.Future[Any] | None) -> None:
        """Notes that a delivery has woken a task."""
        self._woken = task if not self._must_yield or task is self._woken else None
        self._must_yield = self.is_active = True

    def push(self, deliver: Callable[[], object], is_reply: bool) -> None:
        """Delivers a message, now or in its turn."""
        if self._is_open and not self.held and (is_reply or not self._must_yield):
            deliver()
            return
        self.held.append((is_reply, deliver))
        if len(self.held) == 1 and self._is_open:
            self._wait(0)
        elif len(self.held) % 64 == 0:
            self._on_change()

    def _wait(self, turns: int) -> None:
        is_running = self._woken is not None and not self._woken.done()
        if turns < (TURNS_FOR_A_TASK if is_running else TURNS_FOR_ITS_PARENTS):
            asyncio.get_running_loop().call_soon(self._wait, turns + 1)
        else:
            self._must_yield, self._woken = False, None
            self._drain()

    def _drain(self) -> None:
        while self.held:
            is_reply, deliver = self.held[0]
            if self._must_yield and not is_reply:
                self._wait(0)
                return
            deliver()
            self.held.popleft()
        self.is_active = self._must_yield
        self._on_change()
