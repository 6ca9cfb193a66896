"""MCP's Streamable HTTP up to 2025-11-25, with the session that `initialize` starts."""

# ruff: noqa: BLE001 (any failure is reported)

from __future__ import annotations

import asyncio
import contextlib

from msgspec import UNSET

from .errors import HttpError
from .http_events import ACCEPT, Cursor, StreamableLink, is_event_stream
from .http_plain import CLOSING_SECONDS, Endpoint, Exchange, failure
from .messages import Message, plain, value_at
from .transport import Receiver

SESSION = "mcp-session-id"
VERSION = "mcp-protocol-version"
SHORTEST_RETRY_SECONDS = 0.01
MAX_FAILURES = 4


class SessionLink(StreamableLink):
    def __init__(self, receiver: Receiver, endpoint: Endpoint) -> None:
        super().__init__(receiver, endpoint)
        # The headers that name the session and its version.
        self._session: dict[str, str] = {}
        # Set when the steps of the handshake so far have ended. POSTs could overtake them otherwise.
        self._handshake = asyncio.Event()
        self._handshake.set()
        self._initializing = self._handshake
        self._listening: set[asyncio.Task[None]] = set()

    async def close(self) -> None:
        self._stop_listening()
        try:
            await super().close()
        finally:
            self._stop_listening()
            await asyncio.gather(*self._listening, return_exceptions=True)

    async def _leave(self) -> None:
        self._stop_listening()
        if SESSION in self._session:
            # A server need not allow this, and ends the session by itself then.
            with contextlib.suppress(HttpError, asyncio.TimeoutError):
                response = await asyncio.wait_for(self._request("DELETE", self._session), CLOSING_SECONDS)
                response.close()

    async def _carry(self, exchange: Exchange) -> None:
        method = exchange.messages[0].method
        earlier, step = self._handshake, asyncio.Event()
        if method in ("initialize", "notifications/initialized"):
            self._handshake = step
        try:
            # The server may need a reply before it answers `initialize`.
            if method is not UNSET:
                await earlier.wait()
            if method == "initialize":
                self._stop_listening()
                self._session, self._initializing = {}, step
            await self._carry_in_session(exchange, self._session, method == "initialize")
            if method == "notifications/initialized":
                self._stop_listening()
                task = asyncio.create_task(self._listen())
                self._listening.add(task)
                task.add_done_callback(self._listening.discard)
        finally:
            step.set()

    def _deliver(self, frame: bytes, messages: list[Message]) -> None:
        for message in messages:
            if self._method_answered_by(message) == "initialize":
                version = value_at(plain(message.result), "protocolVersion")
                if isinstance(version, str):
                    self._session[VERSION] = version
                self._initializing.set()
        super()._deliver(frame, messages)

    async def _carry_in_session(self, exchange: Exchange, session: dict[str, str], starts_it: bool) -> None:
        cursor = Cursor()
        async with await self._post(exchange, {"accept": ACCEPT, **session}) as response:
            if response.status == 404 and SESSION in session:
                raise failure("the session has ended; call `initialize` again", response)
            if starts_it and response.status < 300 and SESSION in response.headers:
                session[SESSION] = response.headers[SESSION]
            try:
                await self._read_response(exchange, response, cursor)
            except HttpError:
                if not cursor.last_event_id or cursor.cannot_resume or not exchange.waiting:
                    raise
        if exchange.waiting:
            await _pause(cursor, 0)
            await self._follow(session, cursor, exchange)

    def _stop_listening(self) -> None:
        for task in self._listening:
            task.cancel()

    async def _listen(self) -> None:
        """Reads the stream of the messages that belong to no request."""
        try:
            await self._follow(self._session, Cursor(), None)
        except Exception as error:
            is_not_offered = isinstance(error, HttpError) and error.status == 405
            if not is_not_offered:
                self._receiver.failed(error)

    async def _follow(self, session: dict[str, str], cursor: Cursor, exchange: Exchange | None) -> None:
        """Reads a stream by GET, and resumes it each time that it ends, until `exchange` has its reply."""
        failures = 0
        while True:
            headers = {"accept": "text/event-stream", **session}
            if cursor.last_event_id:
                headers["last-event-id"] = cursor.last_event_id
            try:
                async with await self._request("GET", headers) as response:
                    if not is_event_stream(response):
                        # With 409, the server has yet to notice that the stream broke off.
                        cursor.cannot_resume = response.status < 500 and response.status != 409
                        raise failure("the server refused to open a stream of events", response)
                    failures = 0
                    await self._read_events(response, cursor, exchange)
            except HttpError:
                failures += 1
                if cursor.cannot_resume or failures == MAX_FAILURES:
                    raise
            if exchange and not exchange.waiting:
                return
            await _pause(cursor, failures)


async def _pause(cursor: Cursor, failures: int) -> None:
    """The wait before a stream is opened again, which doubles with each failure in a row."""
    await asyncio.sleep(max(cursor.retry_seconds, SHORTEST_RETRY_SECONDS) * 2**failures)
