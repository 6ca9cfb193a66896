"""Generated packages, a server that a test scripts, and a way to run one test with both clients."""

import asyncio
import importlib
import inspect
import json
import os
import queue
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[3]
CORPUS = REPOSITORY.parent / "shared/corpus"
PEERS = REPOSITORY / "tests/peers"
PATIENCE = 30
"""How many seconds to wait for what must happen."""

PACKAGES = Path(os.environ["PACKAGES"])
sys.path.insert(0, str(PACKAGES))


def generate(name, source):
    """The package for a source, which is a path or a JSON value, with its modules `client` and `errors` loaded."""
    if not (PACKAGES / name).exists():
        with tempfile.TemporaryDirectory() as folder:
            if not isinstance(source, Path):
                Path(folder, "source.json").write_text(json.dumps(source))
                source = Path(folder, "source.json")
            command = [os.environ["WIREDRIFT"], "generate", source, "--python", PACKAGES / name]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        importlib.invalidate_caches()
    for module in ("client", "errors"):
        importlib.import_module(f"{name}.{module}")
    return sys.modules[name]


def save_program(name, code):
    """Puts a program beside the packages. Their linter wraps imports sooner than this repository does."""
    (PACKAGES / name).write_text(f"# isort: skip_file\n{code}", encoding="utf-8")
    return PACKAGES / name


def desk_with(name, **conventions):
    source = json.loads((HERE / "desk.json").read_text())
    source["conventions"].update(conventions)
    return generate(name, source)


desk = desk_with("desk")


def tick(n, method="tick"):
    return {"method": method, "params": {"n": n}}


def done(n=0):
    return tick(n, "done")


def ask(request_id, text="?"):
    return {"id": request_id, "method": "ask", "params": {"text": text}}


def lines(*frames):
    return b"".join((frame if isinstance(frame, bytes) else json.dumps(frame).encode()) + b"\n" for frame in frames)


class Server:
    """The other end of a socket. `answers` has, by method, a function from a request to the frames that follow it."""

    def __init__(self):
        self.socket, self.other_end = socket.socketpair()
        self.answers = {"echo": lambda request: [{"id": request["id"], "result": request["params"]}]}
        self.sent = 0
        self._received = queue.SimpleQueue()
        self._outbox = queue.SimpleQueue()
        self._threads = [threading.Thread(target=run, daemon=True) for run in (self._read, self._write)]
        for thread in self._threads:
            thread.start()

    def replies(self, method, *later, before=(), **reply):
        """Answers each call of `method` with one write."""
        reply = reply or {"result": None}
        self.answers[method] = lambda request: [*before, {"id": request["id"], **reply}, *later]

    def send(self, *frames):
        self._outbox.put(lines(*frames))

    def send_bytes(self, data):
        self._outbox.put(data)

    def hang_up(self):
        self._outbox.put(None)

    async def next(self):
        """The next frame of the client that `answers` does not cover."""
        return await asyncio.to_thread(self._received.get, timeout=PATIENCE)

    async def stalled(self):
        """Waits until the client takes no more bytes, and gives how many it took."""
        while True:
            before = self.sent
            await asyncio.sleep(0.2)
            if self.sent == before:
                return before

    def close(self):
        self.hang_up()
        for thread in self._threads:
            thread.join(PATIENCE)
        self.socket.close()
        self.other_end.close()

    def _read(self):
        try:
            with self.socket.makefile("rb") as incoming:
                for line in incoming:
                    frame = json.loads(line)
                    answer = self.answers.get(frame.get("method")) if isinstance(frame, dict) else None
                    self.send(*answer(frame)) if answer else self._received.put(frame)
        except ConnectionError:
            pass

    def _write(self):
        try:
            while (data := self._outbox.get()) is not None:
                for start in range(0, len(data), 1 << 16):
                    self.socket.sendall(data[start : start + (1 << 16)])
                    self.sent += min(1 << 16, len(data) - start)
            self.socket.shutdown(socket.SHUT_WR)
        except OSError:
            pass


async def got(value):
    """The outcome of a method of either client."""
    return await value if inspect.isawaitable(value) else value


async def items(iterator, count=None):
    """Takes `count` items of either kind of iterator, or all."""
    taken = []
    while len(taken) != count:
        item = await anext(iterator, taken) if hasattr(iterator, "__anext__") else next(iterator, taken)
        if item is taken:
            break
        taken.append(item)
    return taken


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.005)


class Case(unittest.IsolatedAsyncioTestCase):
    """A test fails if the client reports a fault that it does not take, or leaves a thread or a task."""

    is_async = True

    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.faults = []
        self.addAsyncCleanup(self._check_nothing_is_left)

    async def connect(self, transport, package=desk, **options):
        options = {"timeout": PATIENCE, "on_error": self.faults.append, **options}
        if self.is_async:
            client = await package.client.AsyncClient(transport, **options).open()
        else:
            client = package.client.Client(transport, **options)
        self.addAsyncCleanup(lambda: got(client.close()))
        return client

    async def scripted(self, package=desk, **options):
        server = Server()
        self.addCleanup(server.close)
        return await self.connect(package.client.streams(server.other_end), package, **options), server

    def addAsyncCleanup(self, function):
        async def run():
            await function()

        super().addAsyncCleanup(run)

    def in_background(self, call):
        """Starts `call()` as a task, or in a thread."""
        return asyncio.ensure_future(call() if self.is_async else asyncio.to_thread(call))

    async def fault(self):
        await until(lambda: self.faults)
        return self.faults.pop(0)

    async def _check_nothing_is_left(self):
        self.assertEqual(self.faults, [])
        self.assertEqual([each.name for each in threading.enumerate() if each.name.startswith("wiredrift")], [])
        ours = [task for task in asyncio.all_tasks() if "_rpc" in task.get_coro().cr_code.co_filename]
        self.assertEqual(ours, [])


def with_both_clients(case):
    """Adds to the module of `case` a copy that uses the blocking client."""
    name = f"{case.__name__}Blocking"
    setattr(sys.modules[case.__module__], name, type(name, (case,), {"is_async": False, "__module__": case.__module__}))
    return case
