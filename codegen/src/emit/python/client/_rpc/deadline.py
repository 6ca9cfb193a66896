"""The time that a wait has left."""

from __future__ import annotations

import math
import threading
import time

from .errors import CallTimeoutError


class Deadline:
    def __init__(self, timeout: float | None) -> None:
        self._timeout = math.inf if timeout is None else timeout
        self._end = time.monotonic() + self._timeout

    def remaining(self) -> float:
        """In seconds, or infinite."""
        return max(self._end - time.monotonic(), 0.0)

    def finite_remaining(self) -> float:
        """The same, but no more than a lock or a timer takes."""
        return min(self.remaining(), threading.TIMEOUT_MAX / 2)

    def error(self, awaited: str) -> CallTimeoutError:
        return CallTimeoutError(awaited, self._timeout)


NEVER = Deadline(None)
