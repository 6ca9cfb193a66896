"""One frame in each WebSocket message, through the package `websockets`."""

# ruff: noqa: BLE001 (any failure ends the connection)

from __future__ import annotations

import asyncio
import os
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .errors import ClosedError
from .transport import Link, Receiver, Transport, require

if TYPE_CHECKING:
    from ssl import SSLContext

MAX_QUEUED_BYTES = 1 << 18
CLOSING_SECONDS = 2.0
MESSAGE_TOO_BIG = 1009


def websocket(
    url: str = "ws://localhost/",
    *,
    unix_socket: str | os.PathLike[str] | None = None,
    headers: Mapping[str, str] | None = None,
    ssl: SSLContext | None = None,
    proxy: str | None = None,
) -> Transport:
    """Carries one frame in each WebSocket message. It needs the package `websockets`, 15 or later.

    With `unix_socket`, it connects to that path, and `url` only names the host and path of the handshake. A redirect
    is not followed, so `headers` never go to another origin.
    """
    library = require("websockets", "a WebSocket", "websockets.asyncio.client")
    options: dict[str, Any] = {"ssl": ssl} if ssl else {}
    if unix_socket is not None:
        options.update(unix=True, path=os.fspath(unix_socket))

    async def connect(receiver: Receiver) -> Link:
        try:
            connecting = library.connect(
                url,
                additional_headers=headers,
                proxy=proxy,
                compression=None,
                max_size=receiver.max_frame_bytes,
                # A link that waits for a slow reader reads no pongs either.
                ping_timeout=None,
                close_timeout=CLOSING_SECONDS,
                **options,
            )
            connecting.process_redirect = _refuse_redirect
            return _WebSocketLink(receiver, await connecting)
        except Exception as error:
            # No message names the address, since that may contain a token.
            reason = str(error).replace(url, "the address")
            raise ClosedError(f"the WebSocket could not connect: {reason}") from error

    return connect


def _refuse_redirect(error: Exception) -> Exception:
    return error


class _WebSocketLink(Link):
    def __init__(self, receiver: Receiver, socket: Any) -> None:
        self._receiver = receiver
        self._socket = socket
        self._queue: deque[bytes] = deque()
        self._queued_bytes = 0
        self._writing: asyncio.Task[None] | None = None
        self._may_read = asyncio.Event()
        self._may_read.set()
        self._reading = asyncio.create_task(self._read())

    def send(self, frame: bytes) -> None:
        self._queue.append(frame)
        self._queued_bytes += len(frame)
        if not self._writing:
            self._writing = asyncio.create_task(self._write())

    def is_congested(self) -> bool:
        return self._queued_bytes > MAX_QUEUED_BYTES

    async def drain(self) -> None:
        if self._writing:
            await asyncio.wait([self._writing])

    def set_paused(self, is_paused: bool) -> None:
        (self._may_read.clear if is_paused else self._may_read.set)()

    async def close(self) -> None:
        try:
            if self._writing:
                await asyncio.wait([self._writing], timeout=CLOSING_SECONDS)
            if not self._writing:
                await self._socket.close()
        finally:
            self._socket.transport.abort()
            await asyncio.wait([self._reading, *([self._writing] if self._writing else [])])

    async def _write(self) -> None:
        try:
            while self._queue:
                await self._socket.send(self._queue[0], text=True)
                self._queued_bytes -= len(self._queue.popleft())
        except Exception:
            # `_read` says why, after the frames that came before.
            self._queue.clear()
            self._queued_bytes = 0
        finally:
            self._writing = None

    async def _read(self) -> None:
        try:
            while True:
                self._receiver.receive(await self._socket.recv(decode=False))
                if not self._may_read.is_set():
                    await self._may_read.wait()
        except Exception as error:
            sent, received = getattr(error, "sent", None), getattr(error, "rcvd", None)
            if sent and sent.code == MESSAGE_TOO_BIG and not getattr(error, "rcvd_then_sent", False):
                self._receiver.oversized()
            elif received:
                reason = f": {received.reason}" if received.reason else ""
                self._receiver.closed(f"the WebSocket closed with code {received.code}{reason}")
            else:
                self._receiver.closed(f"the WebSocket failed: {error}", error)
