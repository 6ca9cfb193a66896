"""Passes the server's requests to their handlers, and makes the replies."""

# ruff: noqa: BLE001 (what the user's code raises is reported)

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .errors import ClientError, ErrorCode, InvalidPayloadError, ProtocolError, RpcError
from .messages import Message, RequestId, error_frame, is_id, plain, read_frame, result_frame

if TYPE_CHECKING:
    from .connection import Connection

SendReply = Callable[[bytes | None], object]
"""Takes a request's reply as a frame, or `None` if it gets none."""

Handler = Callable[[Any, "RequestContext"], object]


class RequestContext:
    """What a handler learns of a request besides its params."""

    id: RequestId
    cancelled: threading.Event
    """Set when the server cancels the request or says that it is resolved, or the connection ends. What the handler
    then returns is dropped. In `AsyncClient`, the handler's task is cancelled too."""
    reason: ClientError | None = None
    """Why `cancelled` is set: an `RpcError` with the code `ErrorCode.CANCELLED`, or a `ClosedError`."""

    def __init__(self, request_id: RequestId) -> None:
        self.id = request_id
        self.cancelled = threading.Event()


class OpenRequest:
    """A request of the server that has no reply yet."""

    on_withdrawn: Callable[[], object] | None = None

    def __init__(self, message: Message, frame: bytes, reply: SendReply, position: int) -> None:
        self.message, self.frame, self.reply, self.position = message, frame, reply, position
        self.context = RequestContext(message.id)


def gather_replies(unanswered: int, send: SendReply) -> SendReply:
    """Collects the replies to the requests of a batch, and sends them as one array."""
    replies: list[bytes] = []

    def gather(frame: bytes | None) -> None:
        nonlocal unanswered
        unanswered -= 1
        replies.extend([frame] if frame else [])
        if unanswered == 0 and replies:
            send(b"[%b]" % b",".join(replies))

    return gather


class Handlers:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # By method: the class of its frames, or `None` if it is untyped, and its handler.
        self._handlers: dict[str, tuple[type[Any] | None, Handler]] = {}
        self._open: dict[object, OpenRequest] = {}
        self._unclaimed: dict[object, OpenRequest] = {}

    def method_of(self, kind: type[Any]) -> str:
        for method, known in self._connection.protocol.server_requests.items():
            if known is kind:
                return method
        raise TypeError(f"{kind!r} is not a class of `server_requests`")

    def set(self, method: str, kind: type[Any] | None, handler: Handler) -> None:
        self._handlers[method] = (kind, handler)
        for request in list(self._unclaimed.values()):
            if request.message.method == method:
                self.dispatch_unclaimed(request)

    def remove(self, method: str, handler: Handler) -> None:
        if method in self._handlers and self._handlers[method][1] is handler:
            del self._handlers[method]

    def serve(self, message: Message, frame: bytes, reply: SendReply) -> None:
        """Serves a request. `reply` is called exactly once."""
        if not is_id(message.id):
            return self._refuse(None, ErrorCode.INVALID_REQUEST, "a request's id must be a string or a number", reply)
        if not isinstance(message.method, str):
            return self._refuse(message.id, ErrorCode.INVALID_REQUEST, "a request's method must be a string", reply)
        if earlier := self._open.get(message.id):
            if earlier.message.method == message.method and plain(earlier.message.params) == plain(message.params):
                reply(None)
                return None
            # The reply to the earlier request must not be mistaken for the reply to this one.
            self.withdraw(message.id, needs_reply=False)
        if message.method == self._connection.protocol.ping and message.method not in self._handlers:
            reply(result_frame(message.id, {}))
            return None
        if len(self._open) >= self._connection.limits.max_open_requests:
            reason = f"the client already works on {len(self._open)} requests (max_open_requests)"
            return self._refuse(message.id, ErrorCode.INTERNAL_ERROR, reason, reply)
        request = self._open[message.id] = OpenRequest(message, frame, reply, self._connection.position)
        if message.method in self._handlers or not self._connection.host.postpones(request):
            return self._dispatch(request)
        self._unclaimed[message.id] = request
        return None

    def dispatch_unclaimed(self, request: OpenRequest) -> None:
        """Serves or refuses a request that was waiting for its handler to be set, if it still is."""
        if self._unclaimed.get(request.message.id) is request:
            del self._unclaimed[request.message.id]
            self._dispatch(request)

    def answer(self, request: OpenRequest, result: object = None, error: BaseException | None = None) -> None:
        """Sends what a handler returned or raised, unless the request was withdrawn."""
        request_id, method = request.message.id, request.message.method
        if self._open.get(request_id) is not request:
            return
        try:
            if error is not None and not isinstance(error, RpcError):
                raise error if isinstance(error, Exception) else ProtocolError(f"the handler of `{method}` was stopped")
            frame = result_frame(request_id, result) if error is None else error_frame(request_id, error)
            if len(frame) > self._connection.limits.max_frame_bytes:
                raise ProtocolError(f"the reply to `{method}` is larger than max_frame_bytes")
        except Exception as fault:
            # The error's own message may contain what the server should not see.
            frame = error_frame(request_id, RpcError(ErrorCode.INTERNAL_ERROR, "the client's handler failed"))
            self._connection.report(fault)
        if self._open.pop(request_id, None):
            request.reply(frame)

    def withdraw(self, request_id: object, needs_reply: bool, reason: ClientError | None = None) -> None:
        """Cancels the handler of a request that the server no longer waits for."""
        request = self._open.pop(request_id, None)
        if request is None:
            return
        self._unclaimed.pop(request_id, None)
        cancelled = RpcError(ErrorCode.CANCELLED, "the request was cancelled")
        request.reply(error_frame(request.message.id, cancelled) if needs_reply else None)
        request.context.reason = reason or cancelled
        request.context.cancelled.set()
        if request.on_withdrawn:
            request.on_withdrawn()

    def withdraw_all(self, reason: ClientError) -> None:
        for request_id in list(self._open):
            self.withdraw(request_id, False, reason)

    def _dispatch(self, request: OpenRequest) -> None:
        method = request.message.method
        if method not in self._handlers:
            reason = f"the client has no handler for `{method}`"
            self.answer(request, error=RpcError(ErrorCode.METHOD_NOT_FOUND, reason))
            # LSP and ACP let a receiver leave these unimplemented, so there is nothing to report.
            if not method.startswith("$/"):
                self._connection.report(ProtocolError(reason))
            return
        kind, handler = self._handlers[method]
        try:
            argument = read_frame(request.message, request.frame, kind)
        except InvalidPayloadError as error:
            self.answer(request, error=RpcError(ErrorCode.INVALID_PARAMS, str(error)))
            self._connection.report(error)
        else:
            self._connection.host.run_handler(request, lambda: handler(argument, request.context))

    def _refuse(self, request_id: RequestId, code: int, reason: str, reply: SendReply) -> None:
        reply(error_frame(request_id, RpcError(code, reason)))
        self._connection.report(ProtocolError(reason))
