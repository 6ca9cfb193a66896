"""MCP's Streamable HTTP from 2026-07-28, which has no sessions, and in which headers mirror the body."""

from __future__ import annotations

import base64
import re
from typing import Any, cast

from .._wire import encode
from .errors import ProtocolError
from .http_events import ACCEPT, Cursor, StreamableLink
from .http_plain import Endpoint, Exchange
from .messages import Message, plain, result_frame, value_at
from .transport import Receiver

Mirrors = dict[str, tuple[str, ...]]
"""By the name of a header, the path of the tool's argument that it mirrors."""

ANNOTATION = "x-mcp-header"
TOKEN = re.compile(r"[!#$%&'*+.^_`|~\w-]+", re.ASCII)
MIRRORED_TYPES = ("string", "integer", "boolean", "null")
# The keywords whose values are not schemas, and those whose values are schemas by name.
DATA_KEYWORDS = ("const", "default", "enum", "examples")
MAP_KEYWORDS = ("$defs", "definitions", "dependentSchemas", "patternProperties", "properties")


class StatelessLink(StreamableLink):
    def __init__(self, receiver: Receiver, endpoint: Endpoint) -> None:
        super().__init__(receiver, endpoint)
        # For each tool that `tools/list` has shown.
        self._tools: dict[str, Mirrors] = {}
        # The version of the last request, for the messages that name none.
        self._version: object = None

    def abandon(self, request_id: int) -> bool:
        """Closing a request's stream cancels it."""
        super().abandon(request_id)
        return True

    async def _carry(self, exchange: Exchange) -> None:
        async with await self._post(exchange, {"accept": ACCEPT, **self._mirror(exchange.messages[0])}) as response:
            await self._read_response(exchange, response, Cursor())

    def _deliver(self, frame: bytes, messages: list[Message]) -> None:
        if len(messages) == 1 and self._method_answered_by(messages[0]) == "tools/list":
            result = plain(messages[0].result)
            if isinstance(value_at(result, "tools"), list):
                result["tools"] = [tool for tool in result["tools"] if self._learn(tool)]
                frame = result_frame(messages[0].id, result)
        super()._deliver(frame, messages)

    def _mirror(self, message: Message) -> dict[str, str]:
        params = plain(message.params)
        self._version = value_at(params, "_meta", "io.modelcontextprotocol/protocolVersion") or self._version
        values = {"mcp-protocol-version": self._version, "mcp-method": message.method}
        if member := self._receiver.protocol.mirrored_names.get(message.method):
            values["mcp-name"] = value_at(params, member)
        if message.method == "tools/call":
            for header, path in self._tools.get(str(value_at(params, "name")), {}).items():
                values[header] = value_at(params, "arguments", *path)
        return {header: _as_header(value) for header, value in values.items() if isinstance(value, str | int | float)}

    def _learn(self, tool: Any) -> bool:
        """Notes which arguments of a tool go into headers, and says whether it may be used."""
        name = str(value_at(tool, "name"))
        mirrors: Mirrors = {}
        if _find_mirrors(value_at(tool, "inputSchema"), (), mirrors):
            self._tools[name] = mirrors
            return True
        self._tools.pop(name, None)
        self._receiver.failed(ProtocolError(f"the tool {name!r} is left out, since it has an invalid `{ANNOTATION}`"))
        return False


def _find_mirrors(schema: object, path: tuple[str, ...] | None, found: Mirrors) -> bool:
    """Gathers a schema's annotations, and says whether all are valid. `path` is set if only `properties` lead here."""
    if isinstance(schema, list):
        return all(_find_mirrors(item, None, found) for item in cast("list[object]", schema))
    if not isinstance(schema, dict):
        return True
    keywords = cast("dict[str, Any]", schema)
    for keyword, value in keywords.items():
        if keyword == ANNOTATION:
            header, types = f"mcp-param-{value}".lower(), keywords.get("type")
            is_simple = all(each in MIRRORED_TYPES for each in (types if type(types) is list else [types]))
            if not (isinstance(value, str) and TOKEN.fullmatch(value) and is_simple and path) or header in found:
                return False
            found[header] = path
        elif keyword in MAP_KEYWORDS and isinstance(value, dict):
            for name, inner in cast("dict[str, object]", value).items():
                inner_path = (*path, name) if keyword == "properties" and path is not None else None
                if not _find_mirrors(inner, inner_path, found):
                    return False
        elif keyword not in DATA_KEYWORDS and not _find_mirrors(value, None, found):
            return False
    return True


def _as_header(value: str | float) -> str:
    """The value as text, in Base64 unless a header can carry it as it is."""
    if not isinstance(value, str):
        return encode(value).decode().removesuffix(".0")
    is_plain = value.isascii() and value.isprintable() and value == value.strip()
    if is_plain and not (value.startswith("=?base64?") and value.endswith("?=")):
        return value
    return f"=?base64?{base64.b64encode(value.encode()).decode()}?="
