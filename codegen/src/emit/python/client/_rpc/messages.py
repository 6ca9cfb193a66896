"""Reads and writes the envelopes of JSON-RPC. A payload stays JSON until somebody wants it."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from typing import Any

import msgspec
from msgspec import UNSET, Raw, Struct

from .._wire import DecodeError, decode, encode
from .errors import InvalidPayloadError, ProtocolError, RpcError
from .limits import Report

RequestId = str | int | float | None

NULL = Raw(b"null")


class Message(Struct, gc=False):
    """Any JSON object. A payload that is absent is empty."""

    id: Any = UNSET
    method: Any = UNSET
    params: Raw = Raw()
    result: Raw = Raw()
    error: Raw = Raw()

    def is_error(self) -> bool:
        return bool(self.error) and self.error != NULL

    def is_call(self) -> bool:
        return self.id is not UNSET and self.method is not UNSET

    def is_reply(self) -> bool:
        """An error may have no id, if it is about a frame that could not be read."""
        return self.method is UNSET and (self.id is not UNSET or self.is_error())


class _Outgoing(Struct, tag_field="jsonrpc", tag="2.0", gc=False):
    id: Any = UNSET
    method: Any = UNSET
    params: Any = UNSET
    result: Any = UNSET
    error: Any = UNSET


class _Error(Struct):
    code: int
    message: str
    data: Raw = NULL


_decode_frame = msgspec.json.Decoder(Message | list[Raw]).decode
_ESCAPE = re.compile(rb"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w)|.)")

Parsed = list[tuple[Message, bytes]]
"""The messages of a frame, each with its own JSON."""


def parse(frame: bytes, report: Report | None = None) -> tuple[Parsed, bool]:
    """The messages of a frame, and whether it is a batch. What is JSON but no object gives an empty message.

    Raises `ProtocolError` if it is not JSON, and `RecursionError` if it is nested too deeply.
    """
    try:
        value: Message | list[Raw] = _decode_frame(frame)
    except msgspec.ValidationError:
        return [(Message(), frame)], False
    except ValueError as error:
        if frame.startswith(BOM_UTF8):
            return parse(frame.lstrip(BOM_UTF8), report)
        mended = _without_lone_surrogates(frame)
        if mended == frame:
            raise ProtocolError(f"the server sent a frame that is not JSON: {excerpt(frame)}") from error
        parsed = parse(mended)
        if report:
            report(ProtocolError(f"the server sent half a surrogate pair, which is read as U+FFFD: {excerpt(frame)}"))
        return parsed
    if isinstance(value, Message):
        return [(value, frame)], False
    items = [bytes(item) for item in value] or [frame]
    return [parse(item)[0][0] if item.startswith(b"{") else (Message(), item) for item in items], True


def _without_lone_surrogates(frame: bytes) -> bytes:
    """Puts U+FFFD for half a surrogate pair, which JavaScript writes when it cuts a string, and msgspec refuses."""
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], frame)


def reply_to(request_id: int, frame: bytes) -> Message | None:
    """The frame's message, if that is a well-formed reply to this request."""
    try:
        message = _decode_frame(frame)
    except (ValueError, RecursionError):
        return None
    if isinstance(message, Message) and message.method is UNSET and type(message.id) is int:
        return message if message.id == request_id else None
    return None


def excerpt(text: bytes | bytearray) -> str:
    return repr(text[:200].decode(errors="replace"))


def is_id(value: object) -> bool:
    return value is None or type(value) in (int, str, float)


def value_at(value: Any, *path: str) -> Any:
    """A member of a JSON value, or `None` if there is none."""
    for name in path:
        try:
            value = value[name]
        except (KeyError, TypeError):
            return None
    return value


def plain(payload: Raw) -> Any:
    """A payload as dicts and lists, or `None` if it is absent or unreadable."""
    try:
        return decode(payload, Any) if payload else None
    except DecodeError:
        return None


def request_frame(request_id: object, method: str, params: object) -> bytes:
    """A request, or a notification if the id is `UNSET`."""
    return encode(_Outgoing(request_id, method, params))


def result_frame(request_id: RequestId, result: object) -> bytes:
    return encode(_Outgoing(request_id, result=result))


def error_frame(request_id: RequestId, error: RpcError) -> bytes:
    data = {} if error.data is None or error.data is UNSET else {"data": error.data}
    return encode(_Outgoing(request_id, error={"code": int(error.code), "message": error.message, **data}))


def error_of(reply: Message) -> RpcError | ProtocolError:
    """The `error` of a reply as an exception."""
    try:
        error = msgspec.json.decode(reply.error, type=_Error)
    except ValueError:
        return ProtocolError(f"an error reply has no code or no message: {excerpt(bytes(reply.error))}")
    return RpcError(error.code, error.message, plain(error.data))


def read_result(method: str, result: Raw, result_type: Any) -> Any:
    try:
        return decode(result, result_type)
    except DecodeError as error:
        # Some servers send `null` for a result with no required member.
        if result == NULL:
            try:
                return decode(b"{}", result_type)
            except DecodeError:
                pass
        raise InvalidPayloadError(method, "result", error.path, error.reason, bytes(result)) from None


def read_frame(message: Message, frame: bytes, kind: Any) -> Any:
    """A request or a notification as an instance of `kind`. If that is `None`, only its params, as plain JSON."""
    try:
        if kind is None:
            return decode(message.params or NULL, Any)
        return decode(frame, kind)
    except DecodeError as error:
        raise invalid_params(message, error) from None


def invalid_params(message: Message, error: DecodeError) -> InvalidPayloadError:
    """From the error of a whole frame."""
    path = error.path.removeprefix("/params")
    return InvalidPayloadError(message.method, "params", path, error.reason, bytes(message.params))
