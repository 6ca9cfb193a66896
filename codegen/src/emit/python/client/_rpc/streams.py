"""Frames on a socket, on two pipes, or on asyncio's streams."""

# ruff: noqa: BLE001 (any failure ends the connection)

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
import stat
from typing import IO, Any, overload

from .framing import framer
from .transport import Link, Receiver, Transport

CHUNK_BYTES = 1 << 18
FLUSH_SECONDS = 2.0
"""How long closing waits for what is still being sent."""


@overload
def streams(connected: socket.socket, /) -> Transport: ...
@overload
def streams(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, /) -> Transport: ...
@overload
def streams(reader: IO[bytes], writer: IO[bytes], /) -> Transport: ...
def streams(reader: Any, writer: Any = None, /) -> Transport:
    """Carries frames in the protocol's framing. The client takes the streams over, and closes them when it ends.

    They are a connected socket, two pipes, or for `AsyncClient` what `asyncio.open_connection` gives.
    """

    async def connect(receiver: Receiver) -> Link:
        if isinstance(reader, asyncio.StreamReader):
            return _StreamLink(receiver, reader, writer)
        if isinstance(reader, socket.socket):
            return _StreamLink(receiver, *await asyncio.open_connection(sock=reader))
        return await _open_files(receiver, reader, writer)

    return connect


async def _open_files(receiver: Receiver, source: IO[bytes], sink: IO[bytes]) -> Link:
    if stat.S_ISSOCK(os.fstat(sink.fileno()).st_mode) and os.path.sameopenfile(source.fileno(), sink.fileno()):
        # As from `socket.makefile`. asyncio would take incoming data for the end of a pipe.
        with source, sink:
            connected = socket.socket(fileno=os.dup(sink.fileno()))
        return _StreamLink(receiver, *await asyncio.open_connection(sock=connected))
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    reading, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), source)
    writing, flow = await loop.connect_write_pipe(lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), sink)
    return _StreamLink(receiver, reader, asyncio.StreamWriter(writing, flow, None, loop), reading)


class _StreamLink(Link):
    def __init__(
        self,
        receiver: Receiver,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        input_pipe: asyncio.BaseTransport | None = None,
    ) -> None:
        self._framer = framer(receiver)
        self._writer = writer
        self._input_pipe = input_pipe
        self._draining = asyncio.Lock()
        self._may_read = asyncio.Event()
        self._may_read.set()
        self._reading = asyncio.create_task(self._read(reader, receiver))

    def send(self, frame: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(self._framer.wrap(frame))

    def is_congested(self) -> bool:
        return self._writer.transport.get_write_buffer_size() > CHUNK_BYTES

    async def drain(self) -> None:
        # Early releases of Python 3.10 let only one task wait there.
        async with self._draining:
            with contextlib.suppress(OSError):
                await self._writer.drain()

    def set_paused(self, is_paused: bool) -> None:
        (self._may_read.clear if is_paused else self._may_read.set)()

    async def close(self) -> None:
        self._reading.cancel()
        if self._input_pipe:
            self._input_pipe.close()
        with contextlib.suppress(OSError):
            if self._writer.can_write_eof():
                self._writer.write_eof()
        self._writer.close()
        try:
            await asyncio.wait_for(self._writer.wait_closed(), FLUSH_SECONDS)
        except asyncio.TimeoutError:
            self._writer.transport.abort()
        except OSError:
            pass
        await asyncio.wait([self._reading])

    async def _read(self, reader: asyncio.StreamReader, receiver: Receiver) -> None:
        try:
            while chunk := await reader.read(CHUNK_BYTES):
                self._framer.feed(chunk)
                await self._may_read.wait()
        except Exception as error:
            receiver.closed(f"reading from the server failed: {error}", error)
        else:
            self._framer.end()
            receiver.closed("the server closed the stream")
