"""What a client raises."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from typing import Any


class ErrorCode(IntEnum):
    """The error codes that JSON-RPC defines, and the usual one for a cancelled request."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    CANCELLED = -32800


class ClientError(Exception):
    """The base of every error that the client raises about a connection or a message."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls `__init__` with `args`, which are not the arguments of the subclasses.
        return (type(self).__new__, (type(self),), {**vars(self), "args": self.args})


class RpcError(ClientError):
    """An error reply. A call raises the server's, and a handler raises one to send its own."""

    code: int
    """One of `ErrorCode`, or a code of the protocol's own."""
    message: str
    data: Any
    """Whatever else the reply says, or `None`."""
    status: int | None = None
    """The HTTP status of the reply, if that was an error too."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(f"{message} (code {code:d})")
        self.code, self.message, self.data = code, message, data


class CallTimeoutError(ClientError, TimeoutError):
    """No reply or notification came in time. The server may still have acted on a call."""

    def __init__(self, awaited: str, timeout: float) -> None:
        super().__init__(f"no {awaited} within {timeout:g} s")


class ClosedError(ClientError):
    """The connection has ended, or never began. The message says why."""

    @staticmethod
    def caused_by(cause: BaseException | None, reason: str) -> ClosedError:
        error = ClosedError(reason)
        error.__cause__ = cause
        return error

    def copy(self) -> ClosedError:
        """The same error for one more caller, since each `raise` adds to an exception's traceback."""
        return self.caused_by(self.__cause__, str(self))


class ProtocolError(ClientError):
    """A message broke JSON-RPC or a limit, or a request found no handler."""


class BacklogError(ClientError):
    """More notifications were waiting for a reader than the client keeps."""

    def __init__(self) -> None:
        super().__init__(
            "more notifications were waiting than `max_backlog` or `max_frame_bytes` allows; "
            "read them sooner, or raise the limit"
        )


class InvalidPayloadError(ClientError):
    """The server sent a known message with a missing or wrongly typed member."""

    method: str
    path: str
    """The JSON pointer of the invalid value, from the params or the result."""
    payload: bytes
    """The params or the result, as JSON."""

    def __init__(self, method: str, part: str, path: str, reason: str, payload: bytes) -> None:
        place = f"at {path}: " if path else ""
        super().__init__(f"invalid {part} of `{method}`: {place}{reason}")
        self.method, self.path, self.payload = method, path, payload


class SubscriptionError(ClientError):
    """The server ended a subscription with an error."""

    error: Any
    """The value that the server gave."""

    def __init__(self, error: Any) -> None:
        super().__init__(f"the server ended the subscription: {error!r}")
        self.error = error


class HttpError(ClientError):
    """An HTTP request brought no reply. The connection goes on."""

    status: int | None
    """The status of the response, or `None` if none came."""
    headers: Mapping[str, str]
    """The headers of the response, with names in lower case."""
    body: bytes | None
    """The body of the response, if it was read."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> None:
        super().__init__(message if status is None else f"{message} (HTTP status {status})")
        self.status, self.body = status, body
        self.headers = {name.lower(): value for name, value in (headers or {}).items()}
