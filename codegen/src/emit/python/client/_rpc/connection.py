"""JSON-RPC over one transport, for both clients. It runs on the event loop, unless a method says "any thread"."""

# ruff: noqa: BLE001 (a transport can raise anything)

from __future__ import annotations

import asyncio
import itertools
import typing
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec import UNSET

from .._wire import UnknownMethod
from .calls import Call, Waitable
from .deadline import Deadline
from .declared_errors import DeclaredError
from .errors import ClosedError, ErrorCode, ProtocolError, RpcError
from .handlers import Handlers, OpenRequest, SendReply, gather_replies
from .inbox import Inbox
from .limits import Limits
from .listeners import Listener, Listeners
from .messages import Message, error_of, excerpt, is_id, parse, plain, reply_to, request_frame, value_at
from .protocol import Cancellation, Protocol
from .readers import Notice
from .subscriptions import Subscriptions
from .transport import Link, Transport


class Host(typing.Protocol):
    """Runs the user's code: in tasks, or in threads."""

    def run_listener(self, listener: Listener, notice: Notice) -> None: ...

    def run_handler(self, request: OpenRequest, handle: Callable[[], object]) -> None:
        """Calls `handle`, and passes its outcome to `Handlers.answer`."""

    def postpones(self, request: OpenRequest) -> bool:
        """Whether a request with no handler waits for one. The host then calls `Handlers.dispatch_unclaimed`."""
        ...

    def is_behind(self, is_awaited: bool) -> bool:
        """Whether reading should stop for the listeners' sake."""
        ...

    def report(self, error: Exception) -> None: ...


class Connection:
    """Routes incoming frames, and fails all pending work when it ends."""

    def __init__(self, protocol: Protocol, limits: Limits, host: Host) -> None:
        self.protocol, self.limits, self.host, self.report = protocol, limits, host, host.report
        self.max_frame_bytes = limits.max_frame_bytes
        self.inbox = Inbox(self.regulate)
        self.handlers = Handlers(self)
        self.listeners = Listeners(protocol, limits, host.run_listener, self.regulate)
        self.subscriptions = Subscriptions(self)
        self.opened, self.freed = Waitable(), Waitable()
        self.link: Link | None = None
        self.ended: ClosedError | None = None
        # How many messages have been delivered.
        self.position = 0
        self.is_paused = False
        self._ids = itertools.count(1)
        self._last_id = 0
        self._pending: dict[object, Call] = {}
        self._draining = 0
        self._has_ended = asyncio.Event()

    async def run(self, transport: Transport) -> None:
        """The life of the connection. Cancelling it closes the link; cancelling it during that cuts it short."""
        try:
            if self.ended:
                return
            self.link = await transport(self)
            self.inbox.open()
            self.opened.finish()
            await self._has_ended.wait()
        except ClosedError as error:
            self.end(error)
        except Exception as error:
            self.end(ClosedError.caused_by(error, f"could not connect: {error}"))
        finally:
            self.close()
            try:
                if self.link:
                    await self.link.close()
            except Exception as error:
                self.report(error)
            finally:
                self.freed.finish()

    def close(self) -> None:
        self.end(ClosedError("the client closed the connection"), is_wanted=True)

    def end(self, error: ClosedError, is_wanted: bool = False) -> None:
        """Fails everything that is pending. Only the first call counts."""
        if self.ended:
            return
        self.ended = error
        self.position = self.freed.position = self.position + 1
        for request_id in list(self._pending):
            self._settle(request_id, None, error.copy())
        self.listeners.end(None if is_wanted else error, self.position)
        self.subscriptions.end(None if is_wanted else error, self.position)
        self.handlers.withdraw_all(error)
        self.regulate()
        self._has_ended.set()
        self.opened.finish()

    # Sending

    def encode(self, method: str, params: object, request_id: object = UNSET) -> bytes:
        """A notification, or with an id a request. Any thread."""
        if self.ended:
            raise self.ended.copy()
        if not self.link:
            raise ClosedError("the client is not open: use `async with`, or await `open()`")
        return self.within_limit(request_frame(request_id, method, params), f"`{method}`")

    def within_limit(self, frame: bytes, name: str) -> bytes:
        if len(frame) > self.max_frame_bytes:
            raise ProtocolError(f"{name} is larger than {self.max_frame_bytes} bytes (max_frame_bytes)")
        return frame

    def prepare(
        self, method: str, params: object, result_type: Any, errors: Sequence[type[DeclaredError]] = ()
    ) -> Call:
        """A call that is ready to start. Any thread."""
        request_id = next(self._ids)
        self._last_id = max(self._last_id, request_id)
        call = Call(request_id, method, self.encode(method, params, request_id), result_type, errors)
        if self.protocol.task_member and isinstance(params, dict):
            call.is_task = value_at(params, self.protocol.task_member) is not None
        return call

    def start(self, call: Call) -> None:
        self.start_all(call.frame, (call,))

    def start_all(self, frame: bytes | None, calls: Sequence[Call]) -> None:
        """Sends a frame that has these calls."""
        for call in calls:
            self._pending[call.id] = call
            if self.ended:
                self._settle(call.id, None, self.ended.copy())
        self.send(frame)
        if self.is_paused:
            self.regulate()

    def expect(self, call: Call) -> int:
        """Awaits the reply to a call that `try_send` will send, and gives the number of pending calls. Any thread."""
        self._pending[call.id] = call
        return len(self._pending)

    def try_send(self, frame: bytes) -> bool:
        """Sends a frame without the event loop's help, if the link can do that. Any thread."""
        return self.link is not None and not self.ended and self.link.try_send(frame)

    def send(self, frame: bytes | None) -> None:
        if frame is not None and self.link and not self.ended:
            self.link.send(frame)

    async def drain(self) -> None:
        """Waits for a congested link. The server may be waiting for the client to read."""
        if self.link:
            self._draining += 1
            try:
                self.regulate()
                await self.link.drain()
            finally:
                self._draining -= 1

    def abandon(self, call: Call) -> None:
        """Stops waiting for a reply, and tells the server if the protocol has a way."""
        if call.on_done or self._pending.pop(call.id, None) is None or not self.link or self.link.abandon(call.id):
            return
        rule = self.protocol.client_cancellation
        # A task is cancelled by a request of its own.
        if rule and not (rule.is_manual or call.method in rule.never or call.is_task):
            self.send(request_frame(UNSET, rule.method, {rule.member: call.id}))

    def time_out(self, calls: Sequence[Call], deadline: Deadline) -> None:
        """Fails those of a batch's calls that have no reply yet."""
        for call in calls:
            if not call.is_done:
                self.abandon(call)
                call.error = deadline.error(f"reply to `{call.method}`")
                call.finish()

    # Flow control

    def is_awaited(self) -> bool:
        """Whether somebody waits for something that only further reading can bring."""
        readers = (*self.listeners.readers, *self.subscriptions.open.values())
        return bool(self._pending or self._draining or self.freed.wakers or any(reader.wakers for reader in readers))

    def regulate(self) -> None:
        """Stops reading while a reader is behind, unless somebody else would then wait for ever."""
        # Set before looking: a thread that starts to wait meanwhile is either seen, or sees this and asks again.
        was_paused, self.is_paused = self.is_paused, True
        is_awaited = self.is_awaited()
        readers = (*self.listeners.readers, *self.subscriptions.open.values())
        self.is_paused = not self.ended and (
            len(self.inbox.held) >= 64
            or self.host.is_behind(is_awaited)
            or (not is_awaited and any(reader.is_behind() for reader in readers))
        )
        if self.link and self.is_paused != was_paused:
            self.link.set_paused(self.is_paused)

    # Receiving

    def receive(self, frame: bytes) -> None:
        if self.ended:
            return
        if len(frame) > self.max_frame_bytes:
            self.oversized()
            return
        try:
            messages, is_batch = parse(frame, self.report)
        except ProtocolError as error:
            self.report(error)
            return
        except RecursionError:
            self.closed("the server sent a frame that is nested too deeply to read")
            return
        reply = gather_replies(sum(each.is_call() for each, _ in messages), self.send) if is_batch else self.send
        for message, text in messages:
            if self.inbox.is_active:
                self.inbox.push(partial(self._route, message, text, reply), message.is_reply())
            else:
                self._route(message, text, reply)

    def take_reply(self, call: Call, frame: bytes, claim: Callable[[], bool]) -> None:
        """Ends `call` if the next frame is its reply, and `claim` keeps that from being received. Any thread."""
        reply = reply_to(call.id, frame) if len(frame) <= self.max_frame_bytes and not self.inbox.held else None
        # Once the frame is claimed, the event loop may deliver those that follow it.
        position = self.position
        if reply and claim() and self._pending.pop(call.id, None):
            call.reply, call.position, call.is_done = reply, position, True

    def failed(self, error: Exception, request_id: int | None = None) -> None:
        if request_id is None:
            self.report(error)
        else:
            self.inbox.push(partial(self._settle, request_id, None, error), is_reply=True)

    def oversized(self) -> None:
        # Skipping the frame instead could leave a call waiting for ever.
        self.closed(f"the server sent a frame of over {self.max_frame_bytes} bytes (max_frame_bytes)")

    def closed(self, reason: str, cause: BaseException | None = None) -> None:
        if not self.ended:
            self.inbox.push(partial(self.end, ClosedError.caused_by(cause, reason)), is_reply=False)

    def _route(self, message: Message, frame: bytes, reply: SendReply) -> None:
        if self.ended:
            return
        self.position += 1
        if message.id is UNSET and type(message.method) is str:
            self._on_notification(message, frame)
        elif message.is_reply():
            self._on_reply(message)
        elif message.is_call():
            self.handlers.serve(message, frame, reply)
        else:
            self.report(ProtocolError(f"the server sent a frame that is not JSON-RPC: {excerpt(frame)}"))

    def _on_reply(self, reply: Message) -> None:
        if is_id(reply.id) and self._settle(reply.id, reply, None):
            return
        if reply.id in (None, UNSET) and reply.is_error():
            self.report(error_of(reply))
        # A late reply to an abandoned call is not an error.
        elif not (type(reply.id) is int and 1 <= reply.id <= self._last_id):
            self.report(ProtocolError(f"the server replied to request {reply.id!r}, which the client never sent"))

    def _settle(self, request_id: object, reply: Message | None, error: Exception | None) -> bool:
        """Ends a call, and says whether it was still waiting."""
        call = self._pending.pop(request_id, None)
        if call is None:
            return False
        call.reply, call.error, call.position = reply, error, self.position
        if call.on_done:
            call.on_done(call)
        call.finish()
        return True

    def _on_notification(self, message: Message, frame: bytes) -> None:
        protocol, method = self.protocol, message.method
        notice = Notice(self.position, protocol.server_notifications.get(method, UnknownMethod), message, frame)
        if protocol.server_cancellation and method == protocol.server_cancellation.method:
            self._on_cancellation(protocol.server_cancellation, plain(message.params))
        if method in protocol.subscription_notifications:
            self.subscriptions.take(notice)
        self.listeners.deliver(notice)

    def _on_cancellation(self, rule: Cancellation, params: Any) -> None:
        request_id = value_at(params, rule.member)
        if request_id is None or not is_id(request_id):
            return
        call = self._pending.get(request_id)
        if rule.revokes is None:
            self.handlers.withdraw(request_id, rule.needs_reply)
        elif call and call.method == rule.revokes and self.link:
            self._settle(request_id, None, RpcError(ErrorCode.CANCELLED, "the server cancelled the request", params))
            self.link.abandon(call.id)
