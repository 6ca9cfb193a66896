"""Real messages for the benchmarks, and the same protocols and messages at ten times the size."""

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from common import BENCH, CODEX_RECORDINGS, LSP, ROOT, TARGET, bundled_typescript, cpu_seconds, generate, wiredrift

# Each server's file, its language, and its command.
LANGUAGE_SERVERS: dict[str, tuple[Path, str, list[object]]] = {
    "typescript-language-server": (
        ROOT / "typescript/src/app-server/rpc/connection.ts",
        "typescript",
        [ROOT / "tests/peers/node_modules/.bin/typescript-language-server", "--stdio"],
    ),
    "clangd": (BENCH / "lsp/sample.c", "c", ["clangd"]),
}

# The members that may hold any string.
FREE_TEXT = {"aggregatedOutput", "chunkBase64", "delta", "diff", "message", "text", "value"}


class Message(NamedTuple):
    sender: str
    # For a reply, the method of its request.
    method: str
    frame: dict[str, Any]

    @property
    def is_notification(self) -> bool:
        return "id" not in self.frame

    @property
    def part(self) -> str:
        """The member that holds the payload."""
        return "params" if "method" in self.frame else "result"


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def read_recording(path: Path) -> list[Message]:
    """The messages that have params, or the result of a recorded request."""
    messages, asked = [], {}
    for entry in map(json.loads, path.read_bytes().splitlines()):
        frame, is_client = entry.get("message"), entry["from"] == "client"
        if not isinstance(frame, dict):
            continue
        if "method" in frame:
            asked[is_client, frame.get("id")] = frame["method"]
        method = frame.get("method") or asked.get((not is_client, frame.get("id")))
        if method and ("params" in frame or "result" in frame):
            messages.append(Message(entry["from"], method, frame))
    return messages


def codex_notifications() -> list[Message]:
    messages = [message for path in sorted(CODEX_RECORDINGS.glob("*.jsonl")) for message in read_recording(path)]
    return [message for message in messages if message.sender == "server" and message.is_notification]


def lsp_session(server: str) -> list[Message]:
    """Records `lsp/session.mjs` with a real server. It needs clangd, and `npm ci` in tests/peers/."""
    work = bundled_typescript(LSP, TARGET / "lsp-session", ["client", "node"])
    file, language, command = LANGUAGE_SERVERS[server]
    # Outside the repository's own projects, whose compiler the server cannot use.
    copy, recording = shutil.copytree(file.parent, work / language, dirs_exist_ok=True), work / f"{server}.jsonl"
    record = [wiredrift(), "record", "--force", recording, "--", *command]
    cpu_seconds("node", BENCH / "lsp/session.mjs", work, copy / file.name, language, *record)
    return read_recording(recording)


def contract_of(source: Path, folder: Path) -> dict[str, Any]:
    contract: dict[str, Any] = json.loads((generate(source, "schema", folder) / "contract.json").read_bytes())
    return contract


def payload_type(contract: dict[str, Any], message: Message) -> str | None:
    """The name of the payload's type, if it has one."""
    method: Any = next((method for method in contract["methods"] if method["name"] == message.method), {})
    return method.get(message.part, {}).get("$ref", "").rpartition("/")[2] or None


def copied_method(method: str, copy: int) -> str:
    return f"{method}/c{copy}" if copy else method


def ten_times_the_types(contract: dict[str, Any]) -> dict[str, Any]:
    """Adds nine copies of each method, and of each type in namespaces such as `c1` and `v2c1`."""
    definitions = contract["definitions"]
    text = json.dumps({"methods": contract["methods"], "definitions": definitions})
    # A reference goes through a namespace, and only ends at a type.
    namespaces = [name for name in definitions if f'"#/definitions/{name}/' in text]
    large: dict[str, Any] = contract | {"methods": list(contract["methods"]), "definitions": dict(definitions)}
    for copy in range(1, 10):
        renamed = text.replace('"#/definitions/', f'"#/definitions/c{copy}/')
        for name in namespaces:
            renamed = renamed.replace(f'"#/definitions/c{copy}/{name}/', f'"#/definitions/{name}c{copy}/')
        methods, types = json.loads(renamed).values()
        large["methods"] += [method | {"name": copied_method(method["name"], copy)} for method in methods]
        large["definitions"] |= {f"{name}c{copy}": types.pop(name) for name in namespaces} | {f"c{copy}": types}
    return large


def ten_times_the_payload(value: Any, is_text: bool = False) -> Any:
    """Repeats the items of each outermost list, and outside lists each free text."""
    if isinstance(value, dict):
        return {name: ten_times_the_payload(member, name in FREE_TEXT) for name, member in value.items()}
    return value * 10 if isinstance(value, list) or (is_text and isinstance(value, str)) else value
