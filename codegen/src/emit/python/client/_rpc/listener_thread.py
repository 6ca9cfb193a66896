"""The thread in which `Client` runs its listeners, one at a time and in the order of the wire."""

# ruff: noqa: BLE001 (what the user's code raises is reported)

from __future__ import annotations

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from .calls import Waitable
from .deadline import Deadline
from .errors import ClosedError
from .limits import Limits, Report

Job = tuple[int, int, Callable[[Any], object], Any]
"""A message's position and size, a function and its argument."""


class Cursor:
    """The position of the last message that a thread was given. What it waits for next starts there."""

    def __init__(self, position: int) -> None:
        self.position = position


class ListenerThread:
    def __init__(self, limits: Limits, report: Report, on_idle: Callable[[], object]) -> None:
        self.thread = threading.Thread(target=self._run, name="wiredrift-listeners", daemon=True)
        # Each listener starts at its own notification.
        self.cursor = Cursor(0)
        # What a listener waits for in the client. Meanwhile it holds nobody up, as if it were an async one.
        self.awaited: Waitable | None = None
        # The first is the one that runs.
        self.jobs: deque[Job] = deque()
        self._wakeups: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._added_bytes = self._done_bytes = 0
        self._added_replays = self._done_replays = 0
        # How to wake each thread in `catch_up`, and the position that it waits for.
        self._waiters: dict[queue.SimpleQueue[None], int] = {}
        self._is_discarding = False
        self._limits, self._report, self._on_idle = limits, report, on_idle

    def add(self, job: Job) -> None:
        self._added_bytes += job[1]
        self.jobs.append(job)
        self._wakeups.put(True)

    def add_replays(self, jobs: list[Job]) -> None:
        """Adds jobs for earlier messages, which may stand behind those for later ones."""
        self._added_replays += 1
        for job in (*jobs, (jobs[-1][0], 0, self._count_replay, None)):
            self.add(job)

    def stop(self) -> None:
        """Lets the thread end after the jobs that it has."""
        self._wakeups.put(False)

    def discard(self) -> None:
        """Runs no further listener. Faults are still reported."""
        self._is_discarding = True
        self._announce()

    def is_current(self) -> bool:
        return threading.get_ident() == self.thread.ident and self.thread.is_alive()

    def is_behind(self) -> bool:
        return self._limits.is_behind(len(self.jobs), self._added_bytes - self._done_bytes)

    def is_over_limit(self) -> bool:
        return self._limits.is_exceeded(len(self.jobs), self._added_bytes - self._done_bytes)

    def set_awaited(self, awaited: Waitable | None) -> None:
        self.awaited = awaited
        self._announce()

    def catch_up(self, position: int, deadline: Deadline) -> None:
        """Waits until the listeners have handled everything up to `position`."""
        if not self.jobs or self.is_current():
            return
        passed: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._waiters[passed] = position
        try:
            if not self._has_passed(position):
                with contextlib.suppress(queue.Empty):
                    passed.get(timeout=deadline.finite_remaining())
        finally:
            self._waiters.pop(passed, None)

    def first_position(self) -> int | None:
        try:
            return self.jobs[0][0]
        except IndexError:
            return None

    def _has_passed(self, position: int) -> bool:
        first = self.first_position()
        if first is None or self.awaited or self._is_discarding:
            return True
        return first > position and self._added_replays == self._done_replays

    def _count_replay(self, _: None) -> None:
        self._done_replays += 1

    def _announce(self) -> None:
        for passed, position in self._waiters.copy().items():
            if self._has_passed(position) and self._waiters.pop(passed, None) is not None:
                passed.put(None)

    def _run(self) -> None:
        while self._wakeups.get():
            self.cursor.position, size, function, argument = self.jobs[0]
            try:
                if not self._is_discarding or function == self._report:
                    function(argument)
            except Exception as error:
                if not (self._is_discarding and isinstance(error, ClosedError)):
                    self._report(error)
            except BaseException as error:
                self._report(RuntimeError(f"a listener raised {error!r}, which ends nothing outside the main thread"))
            self.jobs.popleft()
            self._done_bytes += size
            if self._waiters:
                self._announce()
            if not self.jobs:
                self._on_idle()
