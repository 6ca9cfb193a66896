"""What all versions of MCP's Streamable HTTP share: a response may be a stream of server-sent events."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from .errors import ProtocolError
from .http_plain import Exchange, HttpLink, failure, is_refusal, messages_of
from .messages import error_of, excerpt

ACCEPT = "application/json, text/event-stream"
LINGER_SECONDS = 1.0
"""How long a stream may stay open after its reply. If the server ends it in time, its socket is used again."""


class Cursor(Struct):
    """Where a stream of events has got to. It outlives a response, so that the stream can be resumed."""

    last_event_id: str = ""
    retry_seconds: float = 1.0
    cannot_resume: bool = False
    """Set when the stream has failed in a way that resuming would not fix."""


class EventParser:
    """Takes a stream piece by piece, and gives the data of each message."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._unfinished = bytearray()
        self._follows_return = False
        self._data = bytearray()
        self._type = b""
        self._id = cursor.last_event_id

    def buffered_bytes(self) -> int:
        return len(self._data) + len(self._unfinished) - len("data: ")

    def feed(self, piece: bytes) -> Iterator[bytes]:
        lines = (piece.removeprefix(b"\n") if self._follows_return else piece).splitlines(keepends=True)
        self._follows_return = piece.endswith(b"\r")
        for part in lines:
            self._unfinished += part
            if not part.endswith((b"\n", b"\r")):
                return
            line = bytes(self._unfinished).rstrip(b"\r\n").removeprefix(b"\xef\xbb\xbf")
            self._unfinished.clear()
            if line:
                self._read_field(line)
                continue
            data, is_message = bytes(self._data[:-1]), self._type in (b"", b"message")
            self._data, self._type, self._cursor.last_event_id = bytearray(), b"", self._id
            if is_message and data.strip():
                yield data

    def _read_field(self, line: bytes) -> None:
        field, _, value = line.partition(b":")
        value = value.removeprefix(b" ")
        if field == b"data":
            self._data += value + b"\n"
        elif field == b"event":
            self._type = value
        elif field == b"id" and b"\0" not in value:
            self._id = value.decode(errors="replace")
        elif field == b"retry" and value.isdigit():
            self._cursor.retry_seconds = float(value) / 1000


def is_event_stream(response: Any) -> bool:
    return bool(response.status < 300 and response.content_type == "text/event-stream")


class StreamableLink(HttpLink):
    async def _read_response(self, exchange: Exchange, response: Any, cursor: Cursor) -> None:
        """Reads the response to a POST, of either kind."""
        if not is_event_stream(response):
            await self._read_reply(exchange, response)
            return
        await self._read_events(response, cursor, exchange)
        if exchange.waiting:
            raise failure("the stream ended before the reply", response)

    async def _read_events(self, response: Any, cursor: Cursor, exchange: Exchange | None) -> None:
        """Delivers the frames of a stream until it ends."""
        parser, limit = EventParser(cursor), self._receiver.max_frame_bytes
        linger: asyncio.TimerHandle | None = None
        try:
            while True:
                if exchange and not exchange.waiting and not linger:
                    linger = asyncio.get_running_loop().call_later(LINGER_SECONDS, exchange.task.cancel)
                await self._may_read.wait()
                piece = await self._read_piece(response)
                if not piece:
                    return
                frames = list(parser.feed(piece))
                for frame in frames:
                    if len(frame) > limit:
                        break
                    self._take_event(frame, cursor, exchange)
                if max([parser.buffered_bytes(), *map(len, frames)]) > limit:
                    cursor.cannot_resume = True
                    raise self._too_large(response)
        finally:
            if linger:
                linger.cancel()

    def _take_event(self, frame: bytes, cursor: Cursor, exchange: Exchange | None) -> None:
        messages = messages_of(frame)
        if not messages:
            self._receiver.failed(ProtocolError(f"the server sent an event that is not JSON: {excerpt(frame)}"))
        elif exchange and exchange.waiting and is_refusal(messages[0]):
            cursor.cannot_resume = True
            raise error_of(messages[0])
        else:
            self._deliver(frame, messages)
