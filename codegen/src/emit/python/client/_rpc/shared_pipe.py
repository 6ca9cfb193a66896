"""A server's output that a calling thread can read too, which spares a quick reply the switch between two threads.

It holds no lock while Python code runs. Ctrl-C or a signal handler can therefore interrupt a caller at any point, and
no bytes are lost or reordered.
"""

from __future__ import annotations

import asyncio
import contextlib
import io
import itertools
import select
import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .framing import Framer

CHUNK_BYTES = 1 << 16
BORROW_SECONDS = 0.001
"""How long a caller reads by itself. Beside a slower reply, the switch between threads is cheap."""

# Only Linux has epoll, and the package must pass type checks on any system.
_linux: Any = select


class SharedPipe:
    """The reading end of a pipe. The event loop reads it, except while a thread has borrowed it."""

    def __init__(self, file: io.FileIO, framer: Framer, feed: Callable[[bytes], object]) -> None:
        """`file` must be non-blocking. `feed` gets each chunk on the event loop, and an empty one at the end."""
        self._loop = asyncio.get_running_loop()
        self._framer, self._feed = framer, feed
        self._fd = file.fileno()
        # A buffered file lets one thread read at a time. A read gives `None` if there is nothing yet.
        self._file = io.BufferedReader(file)
        self._reads = map(self._file.read, itertools.repeat(CHUNK_BYTES))
        self._chunks: deque[bytes | None] = deque()
        self._is_feeding = False
        # The id of the thread.
        self.borrower: int | None = None
        # The event loop watches the pipe through an epoll object of its own, which any thread can mute.
        self._for_loop, self._for_borrower = _linux.epoll(), _linux.epoll()
        for watcher in (self._for_loop, self._for_borrower):
            watcher.register(self._fd, _linux.EPOLLIN)
        self.resume_reading()

    # On the event loop

    def pause_reading(self) -> None:
        if not self._file.closed:
            self._loop.remove_reader(self._for_loop.fileno())

    def resume_reading(self) -> None:
        if not self._file.closed:
            self._loop.add_reader(self._for_loop.fileno(), self._on_readable)

    def close(self) -> None:
        self.pause_reading()
        for each in (self._file, self._for_loop, self._for_borrower):
            each.close()

    def _on_readable(self) -> None:
        if self.borrower is None:
            self._read()
            self._feed_chunks()

    def _feed_chunks(self) -> None:
        self._is_feeding = True
        try:
            while not self._file.closed and (chunk := self._next_chunk()) is not None:
                if not chunk:
                    self.close()
                self._feed(chunk)
        finally:
            self._is_feeding = False

    def _next_chunk(self) -> bytes | None:
        try:
            while self._chunks:
                if (chunk := self._chunks.popleft()) is not None:
                    return chunk
        except IndexError:
            # The borrower has just taken the last one.
            pass
        return None

    def _read(self) -> None:
        # One call into C both reads and queues, so neither Ctrl-C nor another thread can come in between.
        self._chunks.extend(itertools.islice(self._reads, 1))

    # In any thread. A `ValueError` or an `OSError` means that the event loop has closed the pipe meanwhile.

    def borrow(self) -> None:
        """Keeps the event loop from reading until this thread calls `give_back`."""
        self.borrower = threading.get_ident()
        self._watch(0)

    def give_back(self) -> None:
        """Leaves to the event loop all that was read and not taken. Does nothing if another thread has the pipe."""
        if self.borrower not in (threading.get_ident(), None):
            return
        self._watch(_linux.EPOLLIN)
        if self._chunks:
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._feed_chunks)
        self.borrower = None

    def peek(self) -> tuple[bytes, bytes] | None:
        """Waits briefly for a chunk. Gives it and its frame, if it is exactly one frame and all before it were fed."""
        try:
            if not self._for_borrower.poll(BORROW_SECONDS, 1):
                return None
            self._read()
            chunk = self._chunks[0]
        except (ValueError, OSError, IndexError):
            return None
        frame = self._framer.only_frame(chunk) if chunk and not self._is_feeding else None
        return (chunk, frame) if chunk and frame else None

    def take(self, chunk: bytes) -> bool:
        """Removes what `peek` gave. False if the event loop got it first."""
        try:
            self._chunks.remove(chunk)
        except ValueError:
            return False
        return True

    def _watch(self, events: int) -> None:
        try:
            self._for_loop.modify(self._fd, events)
        except (ValueError, OSError):
            return
