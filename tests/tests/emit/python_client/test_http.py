"""Plain JSON-RPC over HTTP, and both kinds of MCP's Streamable HTTP."""

import asyncio
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import PATIENCE, Case, ask, desk, desk_with, got, tick, until, with_both_clients

sessions = desk_with("desk_sessions", streamableHttp="sessions", noBatches=True)
stateless = desk_with("desk_stateless", streamableHttp={"stateless": {"names": {"tools/call": "name"}}})
errors, Text, http = desk.errors, desk.Text, desk.client.http


class Request(BaseHTTPRequestHandler):
    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.frame = json.loads(body) if body else {}
        self.server.requests.append(self)
        self.server.respond(self)

    do_GET = do_POST = do_DELETE = handle_any

    def log_message(self, *_):
        pass

    def reply(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def result(self, result):
        return {"id": self.frame["id"], "result": result}

    def events(self, *events, **headers):
        text = "".join(event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n" for event in events)
        self.reply(text.encode(), content_type="text/event-stream; charset=utf-8", **headers)

    def wait_until_dropped(self):
        self.connection.settimeout(PATIENCE)
        self.was_dropped = self.connection.recv(1) == b""


class HttpCase(Case):
    def serve(self, respond):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Request)
        server.respond, server.requests = respond, []
        server.url = f"http://127.0.0.1:{server.server_port}/rpc?token=secret"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server


def echo(request):
    request.reply(request.result(request.frame["params"]))


@with_both_clients
class Plain(HttpCase):
    async def test_headers_are_made_for_each_request(self):
        server, tokens = self.serve(echo), iter("ab")

        async def headers():
            return {"Authorization": next(tokens)}

        client = await self.connect(http(server.url, headers=headers))
        for _ in range(2):
            self.assertEqual(await got(client.echo(Text(text="é"))), Text(text="é"))
        self.assertEqual([request.headers["authorization"] for request in server.requests], ["a", "b"])

    async def test_a_failed_request_fails_only_its_call_and_is_not_repeated(self):
        server = self.serve(echo)
        client = await self.connect(http(server.url), limits=desk.client.Limits(max_frame_bytes=1000))
        error = {"code": 5, "message": "no"}
        cases = [
            (lambda r: r.reply(b"slow", 429, Retry_After="3"), errors.HttpError, "refused the request", 429),
            (lambda r: r.reply({"id": r.frame["id"], "error": error}, 500), errors.RpcError, "no", 500),
            (lambda r: r.reply({"id": None, "error": error}), errors.RpcError, "no", None),
            (lambda r: r.reply({"id": None, "error": error}, 400), errors.HttpError, "request: no", 400),
            (lambda r: r.reply({"id": 0, "result": None}), errors.HttpError, "no reply to the call", 200),
            (lambda r: r.reply(b"<html>"), errors.HttpError, "no reply to the call", 200),
            (lambda r: r.reply(r.result("x" * 1000)), errors.HttpError, "over 1000 bytes", 200),
            (lambda r: r.reply(b"{", content_length="9"), errors.HttpError, "broke off", 200),
            (lambda r: None, errors.HttpError, "request failed", None),
        ]
        raised = []
        for server.respond, kind, text, status in cases:
            with self.assertRaisesRegex(kind, text) as caught:
                await got(client.start())
            self.assertEqual(caught.exception.status, status, text)
            self.assertNotIn("secret", str(caught.exception))
            raised.append(caught.exception)
        self.assertEqual((raised[0].headers["retry-after"], raised[0].body), ("3", b"slow"))
        self.assertEqual(len(server.requests), len(cases))
        server.respond = echo
        await got(client.echo(Text(text="")))

    async def test_a_server_that_is_down_fails_the_call_and_a_notification_is_reported(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            client = await self.connect(http(f"http://127.0.0.1:{unused.getsockname()[1]}"))
            with self.assertRaises(errors.HttpError):
                await got(client.start())
            await got(client.say(Text(text="")))
            self.assertIsInstance(await self.fault(), errors.HttpError)

    async def test_a_header_never_goes_to_another_origin(self):
        elsewhere, server = self.serve(echo), self.serve(None)
        client = await self.connect(http(server.url, headers={"x-key": "k"}))
        server.respond = lambda request: (
            echo(request) if request.path == "/b" else request.reply(b"", 308, location="/b")
        )
        await got(client.echo(Text(text="")))
        self.assertEqual(server.requests[-1].headers["x-key"], "k")
        disguised = f"http://127.0.0.1:{server.server_port}@127.0.0.1:{elsewhere.server_port}/"
        for status, location in [
            (307, elsewhere.url),
            (307, elsewhere.url[5:]),
            (307, disguised),
            (302, "/b"),
            (307, "/"),
        ]:
            server.respond = lambda request, status=status, to=location: request.reply(b"", status, location=to)
            with self.assertRaisesRegex(errors.HttpError, "redirects"):
                await got(client.start())
        self.assertEqual(elsewhere.requests, [])

    async def test_giving_up_aborts_the_request_and_closing_lets_notifications_arrive(self):
        server = self.serve(lambda request: request.wait_until_dropped() if "id" in request.frame else request.reply())
        client = await self.connect(http(server.url))
        with self.assertRaises(errors.CallTimeoutError):
            await got(client.initialize(timeout=1.5))
        await until(lambda: server.requests and getattr(server.requests[0], "was_dropped", False))
        await got(client.say(Text(text="last")))
        await got(client.close())
        self.assertEqual(server.requests[-1].frame["params"], {"text": "last"})


@with_both_clients
class Sessions(HttpCase):
    async def start_session(self, respond, on_get=lambda request: request.reply(b"", 405)):
        def with_handshake(request):
            if request.frame.get("method") == "initialize":
                request.events(request.result({"protocolVersion": "v"}), mcp_session_id="s")
            elif request.command == "GET":
                on_get(request)
            elif "id" in request.frame and "method" in request.frame:
                respond(request)
            else:
                request.reply(b"", 202)

        server = self.serve(with_handshake)
        client = await self.connect(sessions.client.http(server.url), sessions)
        await got(client.initialize())
        await got(client.notify_untyped("notifications/initialized"))
        return client, server

    async def test_every_later_request_names_the_session_and_closing_ends_it(self):
        client, server = await self.start_session(echo)
        await got(client.echo(sessions.Text(text="")))
        await until(lambda: len(server.requests) == 4)
        await got(client.close())
        first, *later = server.requests
        self.assertIsNone(first.headers["mcp-session-id"])
        self.assertEqual(later[0].frame["method"], "notifications/initialized")
        self.assertEqual(sorted(request.command for request in later), ["DELETE", "GET", "POST", "POST"])
        self.assertEqual(
            {(r.headers["mcp-session-id"], r.headers["mcp-protocol-version"]) for r in later}, {("s", "v")}
        )

    async def test_a_stream_has_any_line_ends_and_is_resumed_from_its_last_event(self):
        def respond(request):
            split = 'data: {"method": "tick",\rdata: "params": {"n": 2}}\r\n\r\n'
            request.events(
                "\ufeffretry: 1\n: note\n\n", tick(1), "event: other\ndata: x\n\nid: 7\n", split, "id: 8\ndata: {"
            )

        def on_get(request):
            if request.headers["last-event-id"] == "7":
                request.events(tick(3), {"id": 2, "result": None})
            else:
                request.reply(b"", 405)

        client, _ = await self.start_session(respond, on_get)
        heard = []
        client.on(sessions.server_notifications.Tick, lambda each: heard.append(each.params.n))
        await got(client.start())
        self.assertEqual(heard, [1, 2, 3])

    async def test_the_server_asks_on_its_own_stream(self):
        may_ask = threading.Event()

        def on_get(request):
            may_ask.wait(PATIENCE)
            request.events(ask("a"))
            request.wait_until_dropped()

        client, server = await self.start_session(echo, on_get)
        client.handle(sessions.server_requests.Ask, lambda request, _: request.params)
        may_ask.set()
        await until(lambda: any(request.frame.get("id") == "a" for request in server.requests))

    async def test_a_call_fails_if_its_stream_cannot_be_resumed_or_the_session_has_ended(self):
        responses = [
            (lambda request: request.events(tick(1)), "ended before the reply"),
            (lambda request: request.events("retry: 1\nid: 1\n\n"), "refused to open a stream"),
            (
                lambda request: request.events("id: 1\n\n", {"error": {"code": 1, "message": "unreadable"}}),
                "unreadable",
            ),
            (lambda request: request.reply(b"", 404), "call `initialize` again"),
        ]
        client, server = await self.start_session(lambda request: responses[0][0](request))
        while responses:
            with self.assertRaisesRegex(sessions.errors.ClientError, responses[0][1]):
                await got(client.start())
            responses.pop(0)
        await got(client.initialize())
        self.assertIsNone(server.requests[-1].headers["mcp-session-id"])


@with_both_clients
class Stateless(HttpCase):
    async def test_headers_mirror_the_body_and_a_tool_with_an_invalid_mark_is_left_out(self):
        def tool(name, **properties):
            return {"name": name, "inputSchema": {"properties": properties}}

        marks = {name: {"type": kind, "x-mcp-header": name} for name, kind in (("a", "string"), ("b", "boolean"))}
        tools = [tool("é", deep={"properties": marks}), tool("wrong", list={"items": marks["a"]})]
        server = self.serve(lambda request: request.reply(request.result({"tools": tools})))
        client = await self.connect(stateless.client.http(server.url), stateless)
        self.assertEqual(await got(client.request_untyped("tools/list")), {"tools": tools[:1]})
        self.assertIn("'wrong' is left out", str(await self.fault()))
        meta = {"io.modelcontextprotocol/protocolVersion": "v"}
        call = {"_meta": meta, "name": "é", "arguments": {"deep": {"a": "x\r\ny", "b": False}}}
        await got(client.request_untyped("tools/call", call))
        self.assertEqual(
            {name: value for name, value in server.requests[-1].headers.items() if name.startswith("mcp-")},
            {
                "mcp-protocol-version": "v",
                "mcp-method": "tools/call",
                "mcp-name": "=?base64?w6k=?=",
                "mcp-param-a": "=?base64?eA0KeQ==?=",
                "mcp-param-b": "false",
            },
        )

    async def test_closing_the_stream_cancels_the_call(self):
        server = self.serve(lambda request: (request.events(), request.wait_until_dropped()))
        client = await self.connect(stateless.client.http(server.url), stateless)
        with self.assertRaises(stateless.errors.CallTimeoutError):
            await got(client.start(timeout=1.5))
        await until(lambda: server.requests and getattr(server.requests[0], "was_dropped", False))
        await asyncio.wait_for(got(client.close()), PATIENCE)
        self.assertEqual(len(server.requests), 1)

    async def test_an_event_over_the_limit_fails_its_call_before_it_is_whole(self):
        server = self.serve(lambda request: (request.events("data: " + "x" * 2000), request.wait_until_dropped()))
        limits = stateless.client.Limits(max_frame_bytes=1000)
        client = await self.connect(stateless.client.http(server.url), stateless, limits=limits)
        with self.assertRaisesRegex(stateless.errors.HttpError, "over 1000 bytes"):
            await got(client.start())
