"""What a transport is. All of this runs on the client's event loop."""

from __future__ import annotations

import abc
import importlib
import typing
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from .protocol import Protocol

if TYPE_CHECKING:
    from .shared_pipe import SharedPipe


class Receiver(typing.Protocol):
    """The client's end of a transport."""

    @property
    def protocol(self) -> Protocol:
        """The conventions to follow, such as the framing."""
        ...

    @property
    def max_frame_bytes(self) -> int:
        """The size of the largest frame, so that a transport need not gather a larger one."""
        ...

    def receive(self, frame: bytes) -> None:
        """Takes one whole frame."""

    def failed(self, error: Exception, request_id: int | None = None) -> None:
        """Fails the call with this id and no other. With no id, reports the error."""

    def oversized(self) -> None:
        """Ends the connection, because a frame has grown past `max_frame_bytes`."""

    def closed(self, reason: str, cause: BaseException | None = None) -> None:
        """Ends the connection, once the frames so far are delivered. Only the first call counts."""


class Link(abc.ABC):
    """An opened transport. Only `send` and `close` must be written."""

    _shared_pipe: SharedPipe | None = None

    @abc.abstractmethod
    def send(self, frame: bytes) -> None:
        """Sends a frame, or queues it."""

    @abc.abstractmethod
    async def close(self) -> None:
        """Frees the connection. It is called once, whoever ended it."""

    def try_send(self, frame: bytes) -> bool:
        """Sends a frame from any thread if that can be done at once, and says whether it was."""
        return False

    def is_congested(self) -> bool:
        """Whether so much is queued that a sender should wait in `drain`."""
        return False

    async def drain(self) -> None:
        """Waits until the link is no longer congested, or is closed."""
        return

    def set_paused(self, is_paused: bool) -> None:
        """Stops or resumes reading. Frames that are already read may still be delivered."""
        return

    def abandon(self, request_id: int) -> bool:
        """Learns that a call no longer waits. Gives true if the server will know that without a notification."""
        return False


Transport = Callable[[Receiver], Awaitable[Link]]
"""Opens a connection. `child_process`, `streams`, `websocket` and `http` each give one."""


def require(package: str, purpose: str, module: str | None = None) -> Any:
    """Imports a library that only one transport needs."""
    try:
        return importlib.import_module(module or package)
    except ImportError as error:
        message = f"{purpose} needs a current version of the package `{package}`: pip install --upgrade {package}"
        raise ImportError(message, name=package) from error
