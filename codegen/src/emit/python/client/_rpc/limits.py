"""A client's limits, and where it reports its faults."""

from __future__ import annotations

import logging
from collections.abc import Callable

from msgspec import Struct

Report = Callable[[Exception], object]

_logger = logging.getLogger("wiredrift")


def log_error(error: Exception) -> None:
    _logger.error("%s", error, exc_info=error if error.__traceback__ else None)


def report_to(on_error: Report, error: Exception) -> None:
    """Calls the user's `on_error`, and logs what that raises."""
    try:
        on_error(error)
    except Exception as fault:  # noqa: BLE001
        log_error(fault)


class Limits(Struct, frozen=True, kw_only=True):
    """How much a client takes on."""

    max_frame_bytes: int = 128 * 1024 * 1024
    """The size of the largest frame, either way. Also that of all the notifications that wait for one reader."""
    max_open_requests: int = 4096
    """How many server requests may wait for their handlers. More get an error reply."""
    max_backlog: int = 65_536
    """How many notifications may wait for one reader."""

    def is_behind(self, count: int, size: int) -> bool:
        """Whether so many notifications wait that the client should stop reading, if it can."""
        return count >= 1024 or count * 4 > self.max_backlog or size * 16 > self.max_frame_bytes

    def is_exceeded(self, count: int, size: int) -> bool:
        return count > self.max_backlog or size > self.max_frame_bytes
