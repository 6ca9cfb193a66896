"""Chooses the kind of HTTP that the protocol has."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from .http_plain import Endpoint, Headers, HttpLink
from .http_sessions import SessionLink
from .http_stateless import StatelessLink
from .transport import Link, Receiver, Transport, require

if TYPE_CHECKING:
    from ssl import SSLContext

_LINKS = {"plain": HttpLink, "sessions": SessionLink, "stateless": StatelessLink}


def http(
    url: str, *, headers: Headers | None = None, ssl: SSLContext | None = None, proxy: str | None = None
) -> Transport:
    """One frame a POST, or Streamable HTTP if the protocol is MCP. It needs the package `aiohttp`.

    `headers` go with every request, and never to another origin. A function that gives them is called for each
    request, on the client's event loop, and may be async.
    """
    if urlsplit(url).scheme not in ("http", "https"):
        raise ValueError("the address must start with http:// or https://")
    endpoint = Endpoint(require("aiohttp", "HTTP"), url, headers, ssl, proxy)

    async def connect(receiver: Receiver) -> Link:
        return _LINKS[receiver.protocol.http](receiver, endpoint)

    return connect
