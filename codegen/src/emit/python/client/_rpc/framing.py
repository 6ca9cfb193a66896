"""Cuts a stream of bytes into frames."""

from __future__ import annotations

import re

from .messages import excerpt
from .transport import Receiver

MAX_HEADER_BYTES = 8192
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+):(.*)")
_CONTENT_HEADER = re.compile(rb"content-(length|type):", re.IGNORECASE)


class Lines:
    """One frame a line."""

    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._unfinished = bytearray()
        self._has_frames = False
        self._has_failed = False

    @staticmethod
    def wrap(frame: bytes) -> bytes:
        return frame + b"\n"

    def feed(self, chunk: bytes) -> None:
        if self._has_failed:
            return
        lines = chunk.split(b"\n")
        rest = lines.pop()
        if lines and self._unfinished:
            lines[0] = b"".join((self._unfinished, lines[0]))
            self._unfinished.clear()
        self._unfinished += rest
        receive = self._receiver.receive if self._has_frames else self._receive_early
        for line in lines:
            if line and not line.isspace():
                receive(line)
        if len(self._unfinished) > self._receiver.max_frame_bytes:
            self._has_failed = True
            self._unfinished.clear()
            self._receiver.oversized()

    def end(self) -> None:
        self.feed(b"\n")

    def only_frame(self, chunk: bytes) -> bytes | None:
        """The frame that feeding `chunk` would give, if it would give exactly one and leave nothing over."""
        is_one_line = chunk.find(b"\n") == len(chunk) - 1
        return chunk[:-1] if is_one_line and not self._unfinished and not self._has_failed else None

    def _receive_early(self, line: bytes) -> None:
        if not self._has_frames and _CONTENT_HEADER.match(line):
            self._receiver.closed("the server sent a `Content-Length` header, but this protocol has one frame a line")
            return
        self._has_frames = self._has_frames or line.startswith(b"{")
        self._receiver.receive(line)


class _BadHeader(Exception):
    def __init__(self, what: str, line: bytes = b"") -> None:
        super().__init__(f"the server sent {what}: {excerpt(line[:60])}" if line else f"the server sent {what}")


class ContentLength:
    """Each frame after a `Content-Length` header. After a wrong header, no frame can be found again."""

    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver
        self._buffer = bytearray()
        self._header_bytes = 0
        self._length: int | None = None
        self._is_in_content = False
        self._has_failed = False

    @staticmethod
    def wrap(frame: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%b" % (len(frame), frame)

    def feed(self, chunk: bytes) -> None:
        if self._has_failed:
            return
        self._buffer += chunk
        try:
            while self._read_content() if self._is_in_content else self._read_header():
                pass
        except _BadHeader as error:
            self._has_failed = True
            self._receiver.closed(str(error))

    def end(self) -> None:
        if not self._has_failed and (self._header_bytes or self._buffer.strip()):
            self._receiver.closed("the server sent only part of a frame before its output ended")

    def only_frame(self, chunk: bytes) -> bytes | None:
        """As for `Lines`, but only after the usual single header."""
        frame = chunk.partition(b"\r\n\r\n")[2]
        is_between_frames = not (self._buffer or self._header_bytes or self._has_failed)
        return frame if is_between_frames and self.wrap(frame) == chunk else None

    def _read_header(self) -> bool:
        """Reads one line of the headers, and says whether it was whole."""
        end = self._buffer.find(b"\n", 0, MAX_HEADER_BYTES) + 1
        line = bytes(self._buffer[: end or MAX_HEADER_BYTES]).strip()
        if not self._header_bytes and line.startswith((b"{", b"[")):
            raise _BadHeader("JSON with no `Content-Length` header, so it probably writes one frame a line", line)
        if self._header_bytes + (end or len(self._buffer)) > MAX_HEADER_BYTES:
            raise _BadHeader("too many headers", line)
        if not end:
            return False
        del self._buffer[:end]
        if line:
            self._header_bytes += end
            self._take_header(line)
        elif self._header_bytes:
            if self._length is None:
                raise _BadHeader("headers with no `Content-Length`")
            self._is_in_content = True
            if self._length > self._receiver.max_frame_bytes:
                self._has_failed = True
                self._receiver.oversized()
        return not self._has_failed

    def _take_header(self, line: bytes) -> None:
        header = _HEADER.fullmatch(line)
        if not header:
            raise _BadHeader("text that is not a header", line)
        if header[1].lower() == b"content-length":
            digits = header[2].strip()
            if not digits.isdigit() or len(digits) > 20 or self._length not in (None, int(digits)):
                raise _BadHeader("a `Content-Length` that is not one whole number", line)
            self._length = int(digits)

    def _read_content(self) -> bool:
        length = self._length or 0
        if len(self._buffer) < length:
            return False
        frame = bytes(self._buffer[:length])
        del self._buffer[:length]
        self._header_bytes, self._length, self._is_in_content = 0, None, False
        if frame:
            self._receiver.receive(frame)
        return True


Framer = Lines | ContentLength


def framer(receiver: Receiver) -> Framer:
    """The framing of the receiver's protocol."""
    return Lines(receiver) if receiver.protocol.framing == "lines" else ContentLength(receiver)
