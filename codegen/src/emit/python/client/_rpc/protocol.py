"""What a client knows of its protocol at run time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

Framing = Literal["lines", "content-length"]


class Cancellation(Struct, frozen=True):
    """A notification that cancels a request."""

    method: str
    member: str
    """The member of its params that has the request's id."""
    needs_reply: bool = False
    """Whether the request must still get a reply."""
    is_manual: bool = False
    """Whether its params need more than the id, so that only the caller can send it."""
    never: tuple[str, ...] = ()
    """The requests that are never cancelled."""
    revokes: str | None = None
    """If set, the id is that of the other side's request of this method, which then gets no reply."""


class Protocol(Struct, frozen=True, kw_only=True):
    """The messages that the server sends, and the protocol's conventions."""

    server_requests: Mapping[str, type[Any]]
    """The class of each method's frames."""
    server_notifications: Mapping[str, type[Any]]
    """The class of each method's frames."""
    framing: Framing = "lines"
    client_cancellation: Cancellation | None = None
    server_cancellation: Cancellation | None = None
    ping: str | None = None
    """The request that is answered with `{}` unless it has a handler."""
    task_member: str | None = None
    """The member of the params that makes a request a task."""
    subscription_notifications: tuple[str, ...] = ()
    """The notifications that carry the items of subscriptions."""
    http: Literal["plain", "sessions", "stateless"] = "plain"
    """Plain JSON-RPC, or one of the two kinds of MCP's Streamable HTTP."""
    mirrored_names: Mapping[str, str] = {}
    """By method, the member of the params that the header `Mcp-Name` mirrors."""
