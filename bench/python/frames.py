"""Times the decoding and encoding of recorded notifications. The sides take turns, and the best round counts."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROUNDS = 15
CALLS_IN_A_ROUND = 20_000

codex = importlib.import_module("codex")
MODELS = importlib.import_module("openai_codex.generated.notification_registry").NOTIFICATION_MODELS


def peer_decode(text: bytes) -> Any:
    """As the SDK's client does it: it parses the frame, and looks up the model of its params by method."""
    frame = json.loads(text)
    return MODELS[frame["method"]].model_validate(frame["params"])


def peer_encode(params: Any) -> Any:
    """pydantic's fastest way. It writes only the params, and ours the whole frame."""
    return params.model_dump_json(by_alias=True, exclude_unset=True, warnings=False)


def peer_decodes(text: bytes) -> bool:
    try:
        peer_decode(text)
    except (KeyError, ValueError):
        return False
    return True


def microseconds(function: Callable[[Any], object], inputs: list[Any]) -> float:
    inputs = inputs * -(-CALLS_IN_A_ROUND // len(inputs))
    start = time.process_time()
    for each in inputs:
        function(each)
    return (time.process_time() - start) / len(inputs) * 1e6


def compare(what: str, sides: list[tuple[Callable[[Any], object], list[Any]]], goal: str = "") -> None:
    rounds = [[microseconds(*side) for side in sides] for _ in range(ROUNDS)]
    ours, peer = map(min, zip(*rounds, strict=True))
    print(f"{what} | {ours:.2f} µs | openai-codex {peer:.2f} µs | {peer / ours:.1f}x | {goal}", flush=True)


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("*.jsonl"))
    entries = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    frames = [entry["message"] for entry in entries if entry["from"] == "server"]
    recorded = [json.dumps(f, separators=(",", ":")).encode() for f in frames if "method" in f and "id" not in f]
    shared = [text for text in recorded if peer_decodes(text)]
    completed = [text for text in shared if json.loads(text)["method"] == "item/completed"]
    groups = [
        (f"a notification, of the {len(shared)} of {len(recorded)} that both decode", shared),
        (f"a completed item, of {len(completed)}", completed),
    ]
    for what, texts in groups:
        ours, theirs = list(map(codex.decode_server_notification, texts)), list(map(peer_decode, texts))
        assert not any(isinstance(frame, codex.Unknown) for frame in ours)
        compare(f"decode {what}", [(codex.decode_server_notification, texts), (peer_decode, texts)], "3x")
        compare(f"encode {what}", [(codex.encode, ours), (peer_encode, theirs)])


if __name__ == "__main__":
    main()
