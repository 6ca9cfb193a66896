"""The client's requests, and what else a caller can wait for."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from .declared_errors import DeclaredError
from .errors import ProtocolError, RpcError
from .messages import Message, error_of, read_result


class Waitable:
    """Something that a task or a thread can wait for. A waiter adds a waker, and then checks `is_ready`."""

    def __init__(self) -> None:
        self.wakers: list[Callable[[], object]] = []
        self.is_done = False
        # Its place among the server's messages.
        self.position = 0

    def is_ready(self) -> bool:
        return self.is_done

    def finish(self) -> None:
        self.is_done = True
        self.wake()

    def wake(self) -> None:
        while self.wakers:
            try:
                waker = self.wakers.pop()
            except IndexError:
                # Another thread has just stopped waiting.
                return
            waker()

    def forget(self, waker: Callable[[], object]) -> None:
        if self.wakers:
            with contextlib.suppress(ValueError):
                self.wakers.remove(waker)


class Call(Waitable):
    """A request, and then its reply, which the caller decodes."""

    reply: Message | None = None
    error: Exception | None = None
    on_done: Callable[[Call], object] | None = None
    """Runs before the next message is delivered. A call that has it waits on after its caller has given up."""
    is_task = False

    def __init__(
        self, request_id: int, method: str, frame: bytes, result_type: Any, errors: Sequence[type[DeclaredError]]
    ) -> None:
        super().__init__()
        self.id, self.method, self.frame = request_id, method, frame
        self._result_type, self._errors = result_type, errors

    def outcome(self) -> Any:
        """The result of a call that is done. It raises the call's error."""
        reply, error = self.reply, self.error
        if reply is not None:
            if reply.is_error():
                error = error_of(reply)
            elif reply.result:
                return read_result(self.method, reply.result, self._result_type)
        if isinstance(error, RpcError):
            raise DeclaredError.recognize(error, self._errors)
        raise error or ProtocolError(f"the reply to `{self.method}` has no result or error")
