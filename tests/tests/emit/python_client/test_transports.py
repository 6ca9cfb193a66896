"""Child processes, streams and WebSockets."""

import asyncio
import contextlib
import functools
import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import threading
import unittest
from pathlib import Path
from unittest import mock

from support import HERE, PACKAGES, PATIENCE, Case, Server, desk, desk_with, got, items, tick, until, with_both_clients

headed = desk_with("desk_headed", framing="content-length")
errors, Text, Tick = desk.errors, desk.Text, desk.server_notifications.Tick
child_process, streams, websocket = desk.client.child_process, desk.client.streams, desk.client.websocket


def child(*faults, **options):
    return child_process(sys.executable, HERE / "child.py", *faults, **options)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False).stdout
    return state.strip()[:1] not in (b"", b"Z")


@with_both_clients
class ChildProcess(Case):
    async def test_small_and_large_frames_do_not_mix(self):
        client = await self.connect(child())
        texts = [Text(text=str(n) * size) for n in range(5) for size in (1, 4000, 1_000_000)]
        calls = [self.in_background(lambda text=text: client.echo(text)) for text in texts]
        self.assertEqual(await asyncio.gather(*calls), texts)

    async def test_a_missing_program_is_named(self):
        with self.assertRaisesRegex(errors.ClosedError, "could not run `no-such-server`: No such file"):
            await self.connect(child_process("no-such-server"))

    async def test_all_output_is_delivered_before_the_exit_status(self):
        for faults in ([], ["parent"]):
            client = await self.connect(child(*faults))
            pids = await got(client.request_untyped("pids"))
            iterator = client.notifications(Tick)
            await got(client.notify_untyped("exit", [3000]))
            await asyncio.sleep(0.6)
            self.assertEqual(len(await items(iterator, 3000)), 3000)
            with self.assertRaisesRegex(errors.ClosedError, "exited with status 3"):
                await items(iterator)
            await got(client.wait_closed())
            await until(lambda pids=pids: not any(map(is_running, pids)))

    async def test_closing_ends_a_stubborn_server_and_its_children(self):
        client = await self.connect(child("stubborn", "parent", grace=0.05))
        pids = await got(client.request_untyped("pids"))
        self.assertTrue(all(map(is_running, pids)))
        await got(client.close())
        self.assertFalse(is_running(pids[0]))
        await until(lambda: not is_running(pids[1]))


class Interrupts(Case):
    async def assert_ends_its_server(self, program, interrupts):
        head = f"""
            import asyncio, signal, sys
            from desk.client import AsyncClient, Client, child_process
            signal.signal(signal.SIGINT, signal.default_int_handler)
            grace = {100 if interrupts == 2 else 0.05}
            transport = child_process(sys.executable, {str(HERE / "child.py")!r}, "stubborn", "parent", grace=grace)
        """
        script = textwrap.dedent(head) + textwrap.dedent(program)
        pipe = subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", script, cwd=PACKAGES, stdout=pipe, stderr=pipe
        )
        pids = json.loads(await process.stdout.readline())
        for _ in range(interrupts):
            await asyncio.sleep(0.3)
            process.send_signal(signal.SIGINT)
        _, complaints = await asyncio.wait_for(process.communicate(), PATIENCE)
        self.assertEqual(
            complaints.splitlines()[-1:], [b"KeyboardInterrupt"] if interrupts else [], complaints.decode()
        )
        await until(lambda: not any(map(is_running, pids)))

    async def test_ctrl_c_in_a_blocking_call(self):
        program = """
            with Client(transport) as client:
                print(client.request_untyped("pids"), flush=True)
                client.start()
        """
        for interrupts in (1, 2):
            await self.assert_ends_its_server(program, interrupts)

    async def test_ctrl_c_in_asyncio(self):
        program = """
            async def main():
                async with AsyncClient(transport) as client:
                    print(await client.request_untyped("pids"), flush=True)
                    await client.start()
            asyncio.run(main())
        """
        await self.assert_ends_its_server(program, 1)

    async def test_ctrl_c_while_the_threads_start(self):
        start = threading.Thread.start
        for interrupted in ("wiredrift-listeners", "wiredrift-io"):

            def start_late(thread, interrupted=interrupted):
                if thread.name != interrupted:
                    return start(thread)
                start(threading.Timer(0.02, start, [thread]))
                raise KeyboardInterrupt

            with mock.patch.object(threading.Thread, "start", start_late), self.assertRaises(KeyboardInterrupt):
                desk.client.Client(child())
            await asyncio.sleep(0.1)
            await until(lambda: not any(each.name.startswith("wiredrift") for each in threading.enumerate()))

    async def test_a_client_that_is_never_closed(self):
        await self.assert_ends_its_server('print(Client(transport).request_untyped("pids"))', 0)
        program = """
            async def main():
                print(await (await AsyncClient(transport).open()).request_untyped("pids"))
            asyncio.run(main())
        """
        await self.assert_ends_its_server(program, 0)


@with_both_clients
class Streams(Case):
    async def test_the_pipes_of_a_process(self):
        with subprocess.Popen([sys.executable, HERE / "child.py"], stdin=-1, stdout=-1) as process:  # noqa: ASYNC220
            client = await self.connect(streams(process.stdout, process.stdin))
            self.assertEqual((await got(client.echo(Text(text="a" * 300_000)))).text, "a" * 300_000)
            await got(client.close())
        self.assertEqual(process.returncode, 0)

    async def test_the_files_or_asyncio_streams_of_a_socket(self):
        server = Server()
        self.addCleanup(server.close)
        if self.is_async:
            ends = await asyncio.open_connection(sock=server.other_end)
        else:
            ends = server.other_end.makefile("rb"), server.other_end.makefile("wb")
        client = await self.connect(streams(*ends))
        await got(client.echo(Text(text="")))

    async def test_a_sender_waits_for_a_server_that_does_not_read(self):
        ours, theirs = socket.socketpair()
        client = await self.connect(streams(ours))
        sending = self.in_background(lambda: client.say(Text(text="x" * 5_000_000)))
        await asyncio.sleep(0.2)
        self.assertFalse(sending.done())
        with theirs, theirs.makefile("rb") as incoming:
            self.assertGreater(len(await asyncio.to_thread(incoming.readline)), 5_000_000)
            await sending

    async def test_a_sender_waits_no_longer_than_the_timeout(self):
        ours, theirs = socket.socketpair()
        with theirs:
            client = await self.connect(streams(ours), timeout=0.05)
            with self.assertRaisesRegex(errors.CallTimeoutError, "no room to send `say`"):
                await got(client.say(Text(text="x" * 5_000_000)))

    async def test_content_length_counts_bytes(self):
        ours, theirs = socket.socketpair()
        client = await self.connect(streams(ours), headed)
        await got(client.say(headed.Text(text="é")))
        frame = '{"jsonrpc":"2.0","method":"say","params":{"text":"é"}}'.encode()
        with theirs:
            self.assertEqual(await asyncio.to_thread(theirs.recv, 999), b"Content-Length: 55\r\n\r\n" + frame)

    async def test_a_wrong_framing_ends_the_connection_and_says_why(self):
        for package, data, reason in [
            (desk, b"Content-Length: 2\r\n\r\n{}", "this protocol has one frame a line"),
            (headed, b'{"id":1}', "probably writes one frame a line"),
            (headed, b"Starting up\n", "not a header"),
            (headed, b"Content-Type: x\r\n\r\n", "headers with no `Content-Length`"),
            (headed, b"Content-Length: -1\r\n", "not one whole number"),
            (headed, b"Content-Length: 1\r\ncontent-length: 2\r\n", "not one whole number"),
            (headed, b"Content-Length: 999999999999\r\n\r\n", "max_frame_bytes"),
            (headed, b"A: b\r\n" * 2000, "too many headers"),
            (headed, b"Content-Length: 9\r\n\r\n{}", "only part of a frame"),
        ]:
            client, server = await self.scripted(package)
            server.send_bytes(data)
            server.hang_up()
            self.assertIn(reason, str(await got(client.wait_closed())))


class Chunks(unittest.TestCase):
    def test_frames_do_not_depend_on_where_chunks_end(self):
        for seed, package in enumerate([desk, headed] * 100):
            choose = random.Random(seed)
            receiver = mock.Mock(protocol=package.client.Client._protocol, max_frame_bytes=1000)
            framer = sys.modules[f"{package.__name__}._rpc.framing"].framer(receiver)
            frames = [json.dumps(["é😀" * choose.randrange(20)], ensure_ascii=False).encode() for _ in range(10)]
            data = b"".join(framer.wrap(frame) + choose.choice([b"", b"\r\n"]) for frame in frames)
            cuts = sorted(choose.sample(range(len(data)), choose.randrange(len(data))))
            for start, end in itertools.pairwise([0, *cuts, len(data)]):
                framer.feed(data[start:end])
            framer.end()
            self.assertEqual(receiver.mock_calls, [mock.call.receive(frame) for frame in frames], seed)

    def test_only_a_chunk_that_is_one_whole_frame_can_skip_the_framer(self):
        for package in (desk, headed):
            receiver = mock.Mock(protocol=package.client.Client._protocol, max_frame_bytes=1000)
            framer = sys.modules[f"{package.__name__}._rpc.framing"].framer(receiver)
            whole = framer.wrap(b"{}")
            self.assertEqual([framer.only_frame(each) for each in (whole, whole * 2, whole[:-1])], [b"{}", None, None])
            for byte in whole[:-1]:
                framer.feed(bytes([byte]))
                self.assertIsNone(framer.only_frame(whole))


@with_both_clients
class WebSockets(Case):
    def serve(self, path=None, process_request=None):
        """Starts a server that answers with the handshake's `x-token`, and gives its address."""
        from websockets import ConnectionClosed
        from websockets.sync.server import serve, unix_serve

        def answer(connection):
            for text in connection:
                request = json.loads(text)
                self.assertIsInstance(text, str)
                if request["method"] == "start":
                    return connection.close(4000, "enough")
                for n in range(request["params"][0]):
                    connection.send(json.dumps(tick(n)))
                connection.send(json.dumps({"id": request["id"], "result": connection.request.headers.get("x-token")}))
            return None

        def until_closed(connection):
            with contextlib.suppress(ConnectionClosed):
                answer(connection)

        listen = (
            functools.partial(unix_serve, path=path) if path else functools.partial(serve, host="127.0.0.1", port=0)
        )
        server = listen(until_closed, process_request=process_request)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return None if path else f"ws://127.0.0.1:{server.socket.getsockname()[1]}/?token=secret"

    async def test_over_tcp_and_a_unix_socket(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "a é.sock")
            self.serve(os.fspath(path))
            headers = {"x-token": "t"}
            for transport in (websocket(self.serve(), headers=headers), websocket(unix_socket=path, headers=headers)):
                client = await self.connect(transport)
                iterator = client.notifications(Tick)
                self.assertEqual(await got(client.request_untyped("ticks", [3000])), "t")
                self.assertEqual((await items(iterator, 3000))[-1].params.n, 2999)
                with self.assertRaisesRegex(errors.ClosedError, "closed with code 4000: enough"):
                    await got(client.start())

    async def test_a_message_over_the_limit_ends_the_connection(self):
        transport = websocket(self.serve(), headers={"x-token": "t" * 200})
        client = await self.connect(transport, limits=desk.client.Limits(max_frame_bytes=100))
        with self.assertRaisesRegex(errors.ClosedError, "over 100 bytes"):
            await got(client.request_untyped("ticks", [0]))

    async def test_a_redirect_is_not_followed_and_no_error_has_the_address(self):
        visits = []
        elsewhere = self.serve(process_request=lambda *_: visits.append(1))

        def redirect(connection, _):
            response = connection.respond(307, "")
            response.headers["location"] = elsewhere
            return response

        for url in (self.serve(process_request=redirect), "wrong://127.0.0.1/?token=secret"):
            with self.assertRaisesRegex(errors.ClosedError, "could not connect") as raised:
                await self.connect(websocket(url, headers={"x-token": "t"}))
            self.assertNotIn("secret", str(raised.exception))
        self.assertEqual(visits, [])


class Libraries(unittest.TestCase):
    def test_they_are_imported_only_when_used_and_a_missing_one_is_named(self):
        script = """
            import sys
            sys.modules["aiohttp"] = sys.modules["websockets"] = None
            from desk.client import http, websocket
            for transport, url in ((http, "http://127.0.0.1"), (websocket, "ws://127.0.0.1")):
                try:
                    transport(url)
                except ImportError as error:
                    print(str(error).split(": ")[-1])
        """
        printed = subprocess.check_output([sys.executable, "-c", textwrap.dedent(script)], cwd=PACKAGES, text=True)
        self.assertEqual(printed, "pip install --upgrade aiohttp\npip install --upgrade websockets\n")
