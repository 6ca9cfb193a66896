"""JSON-RPC over HTTP, through the package `aiohttp`."""

# ruff: noqa: BLE001 (any failure fails only its own calls)

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from msgspec import UNSET, Struct

from .errors import HttpError, ProtocolError, RpcError
from .messages import Message, error_of, is_id, parse
from .transport import Link, Receiver

if TYPE_CHECKING:
    from ssl import SSLContext

MAX_REDIRECTS = 5
MAX_UNANSWERED_POSTS = 32
"""How many notifications and replies may be on their way before a sender waits."""
CLOSING_SECONDS = 5.0
"""How long closing waits for what is still being sent."""

Headers = Mapping[str, str] | Callable[[], Mapping[str, str] | Awaitable[Mapping[str, str]]]


class Endpoint(Struct, frozen=True):
    """Where and how to make requests."""

    aiohttp: Any
    url: str
    headers: Headers | None
    ssl: SSLContext | None
    proxy: str | None


class Exchange:
    """One POST, and the calls that wait for its response."""

    task: asyncio.Task[None]

    def __init__(self, frame: bytes) -> None:
        self.frame = frame
        self.messages = messages_of(frame)
        self.waiting: set[int] = {message.id for message in self.messages if message.is_call()}
        self.has_calls = bool(self.waiting)
        self.has_only_calls = len(self.waiting) == len(self.messages)


class HttpLink(Link):
    """Each frame is a POST, and the response is its reply. MCP's transports extend this."""

    def __init__(self, receiver: Receiver, endpoint: Endpoint) -> None:
        aiohttp = endpoint.aiohttp
        self._receiver = receiver
        self._endpoint = endpoint
        self._client = aiohttp.ClientSession(
            # With a limit, streams that stay open would keep other requests waiting.
            connector=aiohttp.TCPConnector(limit=0, ssl=endpoint.ssl or True),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self._running: dict[asyncio.Task[None], Exchange] = {}
        self._unanswered: set[asyncio.Task[None]] = set()
        self._by_call: dict[int, Exchange] = {}
        self._may_read = asyncio.Event()
        self._may_read.set()

    def send(self, frame: bytes) -> None:
        exchange = Exchange(frame)
        self._by_call.update(dict.fromkeys(exchange.waiting, exchange))
        exchange.task = task = asyncio.create_task(self._run(exchange))
        self._running[task] = exchange
        task.add_done_callback(self._forget)
        if not exchange.has_calls:
            self._unanswered.add(task)

    def is_congested(self) -> bool:
        return len(self._unanswered) >= MAX_UNANSWERED_POSTS

    async def drain(self) -> None:
        while self.is_congested():
            await asyncio.wait(self._unanswered, return_when=asyncio.FIRST_COMPLETED)

    def set_paused(self, is_paused: bool) -> None:
        (self._may_read.clear if is_paused else self._may_read.set)()

    def abandon(self, request_id: int) -> bool:
        exchange = self._release(request_id)
        if exchange and not exchange.waiting and exchange.has_only_calls:
            exchange.task.cancel()
        return False

    async def close(self) -> None:
        """Drops the calls, and lets the other messages arrive."""
        try:
            for exchange in self._running.values():
                if exchange.has_only_calls:
                    exchange.task.cancel()
            if self._running:
                await asyncio.wait(list(self._running), timeout=CLOSING_SECONDS)
            await self._leave()
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
            await self._client.close()

    async def _leave(self) -> None:
        """The last step before the connections are closed."""

    async def _carry(self, exchange: Exchange) -> None:
        """Sends the frame, and delivers what comes back. It raises for the calls that are left with no reply."""
        async with await self._post(exchange, {"accept": "application/json"}) as response:
            await self._read_reply(exchange, response)

    async def _post(self, exchange: Exchange, headers: Mapping[str, str]) -> Any:
        return await self._request("POST", {"content-type": "application/json", **headers}, exchange.frame)

    async def _request(self, method: str, own_headers: Mapping[str, str], body: bytes | None = None) -> Any:
        """Makes one request. It follows only the redirects that keep its origin, method and body."""
        given = self._endpoint.headers or {}
        current = given() if callable(given) else given
        if not isinstance(current, Mapping):
            current = await current
        headers = {**own_headers, **{name.lower(): value for name, value in current.items()}}
        url, redirects = self._endpoint.url, 0
        while True:
            try:
                response = await self._client.request(
                    method, url, headers=headers, data=body, allow_redirects=False, proxy=self._endpoint.proxy
                )
            except (self._endpoint.aiohttp.ClientError, OSError, ValueError) as error:
                # The message leaves out the address and the headers, which may contain a token.
                raise HttpError(f"the HTTP request failed: {type(error).__name__}") from error
            if not 300 <= response.status < 400:
                return response
            response.close()
            target = _same_origin_target(url, response)
            if target is None or redirects == MAX_REDIRECTS:
                raise failure("the server redirects the request; use the address that it leads to", response)
            url, redirects = target, redirects + 1

    async def _read_piece(self, response: Any) -> bytes:
        """The next piece of a body, which is empty at its end."""
        try:
            piece: bytes = await response.content.readany()
        except Exception as error:
            raise failure("the response broke off", response) from error
        return piece

    async def _read_reply(self, exchange: Exchange, response: Any) -> None:
        """Reads a response whose body is one frame."""
        buffer = bytearray()
        while piece := await self._read_piece(response):
            if len(buffer) + len(piece) > self._receiver.max_frame_bytes:
                raise self._too_large(response)
            buffer += piece
        body, is_ok = bytes(buffer), response.status < 300
        if is_ok and not exchange.has_calls:
            return
        messages = messages_of(body)
        replies = [message for message in messages if message.method is UNSET and is_id(message.id)]
        for reply in replies if not is_ok else ():
            # Some servers give an error reply a status to match.
            if reply.is_error() and reply.id in exchange.waiting:
                error = error_of(reply)
                if isinstance(error, RpcError):
                    error.status = response.status
                self._fail(reply.id, error)
        if any(reply.id in exchange.waiting for reply in replies):
            self._deliver(body, messages)
        if exchange.has_calls and not exchange.waiting:
            return

        cause = next((error_of(message) for message in messages if is_refusal(message)), None)
        if is_ok and isinstance(cause, RpcError):
            raise cause
        fault = "the response has no reply to the call" if is_ok else "the server refused the request"
        raise failure(f"{fault}: {cause}" if cause else fault, response, body) from cause

    def _too_large(self, response: Any) -> HttpError:
        limit = self._receiver.max_frame_bytes
        return failure(f"the server sent a frame of over {limit} bytes (max_frame_bytes)", response)

    def _deliver(self, frame: bytes, messages: list[Message]) -> None:
        """Hands a frame of the server to the client."""
        for message in messages:
            if self._method_answered_by(message):
                self._release(message.id)
        self._receiver.receive(frame)

    def _method_answered_by(self, message: Message) -> str | None:
        """The method of the call that a message is the reply to, if that still waits."""
        exchange = self._by_call.get(message.id) if message.method is UNSET and is_id(message.id) else None
        return next((call.method for call in exchange.messages if call.id == message.id), None) if exchange else None

    async def _run(self, exchange: Exchange) -> None:
        try:
            await self._carry(exchange)
        except Exception as error:
            if not exchange.has_calls:
                self._receiver.failed(error)
            for request_id in list(exchange.waiting):
                self._fail(request_id, error)

    def _forget(self, task: asyncio.Task[None]) -> None:
        del self._running[task]
        self._unanswered.discard(task)

    def _fail(self, request_id: int, error: Exception) -> None:
        self._release(request_id)
        self._receiver.failed(error, request_id)

    def _release(self, request_id: int) -> Exchange | None:
        exchange = self._by_call.pop(request_id, None)
        if exchange:
            exchange.waiting.discard(request_id)
        return exchange


def failure(message: str, response: Any, body: bytes | None = None) -> HttpError:
    return HttpError(message, response.status, response.headers, body)


def messages_of(frame: bytes) -> list[Message]:
    """The messages of a frame, or none if it cannot be read."""
    try:
        return [message for message, _ in parse(frame)[0]]
    except (ProtocolError, RecursionError):
        return []


def is_refusal(message: Message) -> bool:
    """Whether it is an error that names no call."""
    return message.method is UNSET and message.id in (None, UNSET) and message.is_error()


def _same_origin_target(url: str, response: Any) -> str | None:
    location: str | None = response.headers.get("location")
    if location is None or response.status not in (307, 308):
        return None
    try:
        target = urljoin(url, location)
        # aiohttp's own parser decides, since that is the one that chooses where to connect.
        parsed = type(response.url)(target)
    except ValueError:
        return None
    origins = [(each.scheme, each.raw_host, each.port) for each in (parsed, response.url)]
    return target if origins[0] == origins[1] else None
