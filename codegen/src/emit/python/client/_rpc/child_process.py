"""Frames on the standard streams of a new process."""

from __future__ import annotations

import asyncio
import contextlib
import io
import os
import select
import signal
import stat
import subprocess
import sys
import threading
from collections.abc import Generator, Mapping
from typing import IO, Any, cast

from .errors import ClosedError
from .framing import framer
from .shared_pipe import SharedPipe
from .transport import Link, Receiver, Transport

SETTLE_SECONDS = 0.25
"""After a server exits or closes a pipe, how long to wait for the other event."""


def child_process(
    command: str | os.PathLike[str],
    *args: str | os.PathLike[str],
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stderr: int | IO[Any] | None = None,
    grace: float = 2.0,
) -> Transport:
    """Starts a server, with no shell, and carries frames over its standard input and output.

    `cwd`, `env` and `stderr` are as in `subprocess.Popen`. On closing, the server has `grace` seconds to exit after
    its input ends, and again after `SIGTERM`. It leads a process group of its own, which ends with it.
    """
    if stderr in (subprocess.PIPE, subprocess.STDOUT):
        raise ValueError("`stderr` must be None, subprocess.DEVNULL or an open file")

    async def start(receiver: Receiver) -> Link:
        link = _ChildLink(receiver, os.fspath(command), grace)
        try:
            with link.open_output() as stdout:
                await asyncio.get_running_loop().subprocess_exec(
                    lambda: link, command, *args, cwd=cwd, env=env, stdout=stdout, stderr=stderr, start_new_session=True
                )
        except OSError as error:
            link.release()
            place = "" if cwd is None else f" in {os.fspath(cwd)}"
            raise ClosedError(f"could not run `{os.fspath(command)}`{place}: {error.strerror}") from error
        except BaseException:
            link.release()
            raise
        return link

    return start


class _ChildLink(Link, asyncio.SubprocessProtocol):
    def __init__(self, receiver: Receiver, command: str, grace: float) -> None:
        self._receiver = receiver
        self._framer = framer(receiver)
        self._command = command
        self._grace = grace
        self._loop = asyncio.get_running_loop()
        self._process: asyncio.SubprocessTransport | None = None
        self._stdout: SharedPipe | asyncio.ReadTransport | None = None
        self._exited: asyncio.Future[None] = self._loop.create_future()
        self._has_output_ended = False
        self._has_new_output = False
        self._is_paused = False
        self._settling: asyncio.TimerHandle | None = None
        self._may_write = asyncio.Event()
        self._may_write.set()
        # Reentrant, since a signal handler may make a call.
        self._write_lock = threading.RLock()
        # A copy of the server's input for other threads, which the event loop cannot close under them.
        self._direct_fd: int | None = None

    @contextlib.contextmanager
    def open_output(self) -> Generator[int, None, None]:
        """The `stdout` to start the server with."""
        if sys.platform == "linux":
            ours, theirs = os.pipe()
            try:
                os.set_blocking(ours, False)
                self._stdout = self._shared_pipe = SharedPipe(io.FileIO(ours), self._framer, self._on_output)
                yield theirs
            finally:
                os.close(theirs)
        else:
            yield subprocess.PIPE

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast("asyncio.SubprocessTransport", transport)
        self._stdin = cast("asyncio.WriteTransport", self._process.get_pipe_transport(0))
        self._stdout = self._stdout or cast("asyncio.ReadTransport", self._process.get_pipe_transport(1))
        # uvloop does not give the pipe.
        if sys.platform != "win32" and not self._stdin.is_closing() and (pipe := self._stdin.get_extra_info("pipe")):
            self._direct_fd = os.dup(pipe.fileno()) if stat.S_ISFIFO(os.fstat(pipe.fileno()).st_mode) else None

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._on_output(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._on_output(b"")
        else:
            self._may_write.set()
            self._settle()

    def _on_output(self, chunk: bytes) -> None:
        """An empty chunk is the end."""
        if chunk:
            self._has_new_output = True
            self._framer.feed(chunk)
        else:
            self._has_output_ended = True
            self._framer.end()
            self._settle()

    def process_exited(self) -> None:
        self._exited.set_result(None)
        self._settle()

    def pause_writing(self) -> None:
        self._may_write.clear()

    def resume_writing(self) -> None:
        self._may_write.set()

    def send(self, frame: bytes) -> None:
        if not self._stdin.is_closing():
            with self._write_lock:
                self._stdin.write(self._framer.wrap(frame))

    if sys.platform != "win32":

        def try_send(self, frame: bytes) -> bool:
            data = self._framer.wrap(frame)
            with self._write_lock:
                # A pipe takes this much whole or not at all, so that Ctrl-C cannot leave half a frame.
                if self._direct_fd is None or len(data) > select.PIPE_BUF or self._stdin.get_write_buffer_size():
                    return False
                try:
                    os.write(self._direct_fd, data)
                except OSError:
                    return False
                return True

    def is_congested(self) -> bool:
        return not self._may_write.is_set()

    async def drain(self) -> None:
        await self._may_write.wait()

    def set_paused(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        if self._stdout:
            (self._stdout.pause_reading if is_paused else self._stdout.resume_reading)()

    async def close(self) -> None:
        try:
            self._close_direct_fd()
            self._stdin.close()
            await asyncio.wait([self._exited], timeout=self._grace)
            self._signal_group(signal.SIGTERM)
            await asyncio.wait([self._exited], timeout=self._grace)
        finally:
            self.release()
            await asyncio.wait([self._exited], timeout=SETTLE_SECONDS * 20)
            if self._process:
                self._process.close()
            if self._settling:
                self._settling.cancel()

    def release(self) -> None:
        """Kills whatever is left of the process group, and drops what it has not read."""
        self._close_direct_fd()
        self._may_write.set()
        if self._process:
            self._signal_group(getattr(signal, "SIGKILL", signal.SIGTERM))
            if self._stdin.get_write_buffer_size():
                self._stdin.abort()
        if self._stdout:
            self._stdout.close()

    def _close_direct_fd(self) -> None:
        with self._write_lock:
            if self._direct_fd is not None:
                os.close(self._direct_fd)
                self._direct_fd = None

    def _signal_group(self, number: int) -> None:
        assert self._process
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.terminate()
            else:
                os.killpg(self._process.get_pid(), number)

    def _settle(self) -> None:
        # Either can come alone: a server may close its output and live on, or leave it open in a child of its own.
        if self._exited.done() and self._has_output_ended:
            self._report_end()
        elif not self._settling:
            self._has_new_output = False
            self._settling = self._loop.call_later(SETTLE_SECONDS, self._after_settling)

    def _after_settling(self) -> None:
        self._settling = None
        if not self._has_output_ended and (self._is_paused or self._has_new_output):
            self._settle()
        else:
            self._report_end()

    def _report_end(self) -> None:
        status = self._process.get_returncode() if self._process else None
        if status is None:
            outcome = "closed its input or output"
        else:
            outcome = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        self._receiver.closed(f"`{self._command}` {outcome}")
