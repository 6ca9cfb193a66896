"""measure.py PACKAGE: times a generated package on the messages in PACKAGE.json, beside code that has no types.

Start, decode and encode are CPU time, the best of five. Calls are wall time, the median of five. The sides take turns.
"""

# mypy: ignore-errors
# The generated package and the peer exist only once `run` has made them.

import asyncio
import functools
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import time
import typing
from pathlib import Path

from lsprotocol import converters, types

ROUNDS = 5
# The least time of a round. A short list of messages is repeated to fill it.
ROUND_SECONDS = 0.1

NAME = sys.argv[1]
package, clients = importlib.import_module(NAME), importlib.import_module(f"{NAME}.client")
FRAMING = clients.Client._protocol.framing
# The name of the client's method for each request.
CALLS = {
    found[1]: name
    for name, method in vars(clients.Client).items()
    if (found := re.search(r"Calls `(.+?)`\.", method.__doc__ or ""))
}


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


@functools.cache
def hints(method):
    return typing.get_type_hints(getattr(clients.Client, CALLS[method]), include_extras=True)


class Entry:
    """A notification, or a call with its result. Raises if the package does not have it, or refuses it."""

    def __init__(self, recorded):
        self.method, self.plain_params, self.is_call = recorded["method"], recorded["params"], "result" in recorded
        if self.is_call:
            self.text, self.type = compact(recorded["result"]), hints(self.method)["return"]
            self.params = package.convert(self.plain_params, hints(self.method)["params"])
        else:
            self.text, self.type = compact(recorded), package.ServerNotification
        self.plain, self.value = json.loads(self.text), package.decode(self.text, self.type)


def usable(recorded):
    """The recordings also have calls that are wrong on purpose, and methods that the package lacks."""
    for each in recorded:
        try:
            entry = Entry(each)
        except (KeyError, package.DecodeError):
            continue
        if not isinstance(entry.value, package.UnknownMethod):
            yield entry


def seconds_each(work, count, clock=time.process_time):
    start, done = clock(), 0
    while clock() - start < ROUND_SECONDS:
        work()
        done += count
    return (clock() - start) / done


def compare(what, sides, pick=min, unit=("µs", 1e6)):
    """`sides` has, by name, a function that times one round. Ours is first."""
    ours, *others = map(pick, zip(*[[side() for side in sides.values()] for _ in range(ROUNDS)]))
    peers = [f"{name} {time * unit[1]:,.2f} | {time / ours:.2f}x" for name, time in zip(list(sides)[1:], others)]
    print(" | ".join([f"{NAME}: {what}", f"{ours * unit[1]:,.2f} {unit[0]}", *peers]), flush=True)


def over(entries, function):
    return lambda: seconds_each(lambda: [None for entry in entries if function(entry) is entry], len(entries))


def in_new_process(statements):
    program = f"import time; start = time.process_time()\n{statements}\nprint(time.process_time() - start)"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return lambda: float(subprocess.check_output([sys.executable, "-c", program], env=environment))


def time_start(entries):
    first = next(entry for entry in entries if not entry.is_call)
    sides = {"ours": in_new_process(f"import {NAME}.client; {NAME}.decode_server_notification({first.text!r})")}
    if NAME == "lsp":
        sides["lsprotocol"] = in_new_process(
            "import json; from lsprotocol import converters, types\n"
            f"frame = {{'jsonrpc': '2.0', **json.loads({first.text!r})}}\n"
            "converters.get_converter().structure(frame, types.METHOD_TO_TYPES[frame['method']][0])"
        )
    compare("import the client and decode a first frame", sides, unit=("ms", 1e3))


def time_codec(entries):
    decoders = {
        "ours": lambda entry: package.decode(entry.text, entry.type),
        "json": lambda entry: json.loads(entry.text),
    }
    encoders = {"ours": lambda entry: package.encode(entry.value), "json": lambda entry: compact(entry.plain)}
    if NAME in ("lsp", "lsp_10x_payload"):
        converter = converters.get_converter()

        def peer_decode(entry):
            frame = {"id": 1, "result": json.loads(entry.text)} if entry.is_call else json.loads(entry.text)
            return converter.structure(frame, types.METHOD_TO_TYPES[entry.method][entry.is_call])

        for entry in entries:
            entry.theirs = peer_decode(entry)
        decoders["lsprotocol"] = peer_decode
        encoders["lsprotocol"] = lambda entry: compact(converter.unstructure(entry.theirs))
    size = f"{len(entries)} messages, {sum(len(entry.text) for entry in entries) // len(entries):,} bytes on average"
    for what, sides in ((f"decode ({size})", decoders), ("encode", encoders)):
        compare(what, {name: over(entries, function) for name, function in sides.items()})


def time_calls(calls):
    results = Path(f"{NAME}.results")
    results.write_bytes(b"\n".join(call.text for call in calls))
    server = ["node", Path(__file__).with_name("server.mjs"), results, FRAMING]

    def timed(send):
        return lambda: seconds_each(lambda: send(calls), len(calls), time.perf_counter)

    def blocking(calls):
        for call in calls:
            getattr(client, CALLS[call.method])(call.params)

    async def in_task(calls):
        for call in calls:
            await getattr(async_client, CALLS[call.method])(call.params)

    def bare(calls):
        for call in calls:
            frame = compact({"jsonrpc": "2.0", "id": 1, "method": call.method, "params": call.plain_params})
            is_lines = FRAMING == "lines"
            process.stdin.write(frame + b"\n" if is_lines else b"Content-Length: %d\r\n\r\n%b" % (len(frame), frame))
            process.stdin.flush()
            line = process.stdout.readline()
            json.loads(line if is_lines else process.stdout.read(2 + int(line.split()[1])))

    with (
        clients.Client(clients.child_process(*server)) as client,
        subprocess.Popen(server, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        asyncio.Runner() as runner,
    ):
        async_client = runner.run(clients.AsyncClient(clients.child_process(*server)).open())
        # Each round has all the calls, and enough of them to hide the start of a task.
        calls = calls * -(-100 // len(calls))
        for what, send in (("blocking", blocking), ("asyncio", lambda calls: runner.run(in_task(calls)))):
            compare(f"a call, {what}", {"ours": timed(send), "bare loop": timed(bare)}, statistics.median)
        runner.run(async_client.close())


entries = list(usable(json.loads(Path(f"{NAME}.json").read_bytes())))
time_start(entries)
time_codec(entries)
time_calls([entry for entry in entries if entry.is_call])
