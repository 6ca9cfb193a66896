"""Clients generated from the published schemas, against servers that others wrote."""

import json
import subprocess
import tempfile
from pathlib import Path

from support import CORPUS, PATIENCE, PEERS, REPOSITORY, Case, generate, got, until, with_both_clients

EVERYTHING = PEERS / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
mcp = generate("mcp_sessions", CORPUS / "mcp/2025-11-25/schema.json")
stateless = generate("mcp_stateless", CORPUS / "mcp/2026-07-28/schema.json")
lsp = generate("lsp", CORPUS / "lsp/3.17.5.json")
ethereum = generate("ethereum", CORPUS / "metamask/0.15.0.json")


@with_both_clients
class Servers(Case):
    def serve(self, name):
        pipe = subprocess.PIPE
        server = subprocess.Popen(["node", PEERS / "serve-http.mjs", name], stdin=pipe, stdout=pipe, text=True)
        self.addCleanup(server.communicate)
        return server.stdout.readline().strip()

    async def test_server_everything_over_stdio(self):
        stdio = mcp.client.child_process("node", EVERYTHING, "stdio", stderr=subprocess.DEVNULL, grace=0.1)
        await self.use_everything(stdio)

    async def test_server_everything_over_http(self):
        await self.use_everything(mcp.client.http(self.serve("everything")))

    async def use_everything(self, transport):
        client, asked, steps = await self.connect(transport, mcp), [], []
        client.handle(mcp.server_requests.RootsList, lambda *_: asked.append(1) or mcp.ListRootsResult(roots=[]))
        client.on(mcp.server_notifications.NotificationsProgress, lambda each: steps.append(each.params))
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": {"roots": {}},
            "clientInfo": {"name": "t", "version": "1"},
        }
        await got(client.initialize(mcp.convert(hello, mcp.InitializeRequestParams)))
        await got(client.notifications_initialized())
        # Over HTTP, this comes on the server's own stream.
        await until(lambda: asked)
        self.assertIn("echo", [tool.name for tool in (await got(client.tools_list())).tools])

        def slow(token, **options):
            call = {"name": "trigger-long-running-operation", "arguments": {"duration": 0.6, "steps": 3}}
            params = mcp.convert({**call, "_meta": {"progressToken": token}}, mcp.CallToolRequestParams)
            return got(client.tools_call(params, **options))

        with self.assertRaises(mcp.errors.CallTimeoutError):
            await slow("cancelled", timeout=0.3)
        self.assertIn("completed", (await slow("whole")).content[0].text)
        self.assertEqual([step.progress for step in steps if step.progress_token == "whole"], [1, 2, 3])

        research = mcp.CallToolRequestParams(name="simulate-research-query", arguments={"topic": "tides"})
        task = (await got(client.tools_call_as_task(research))).task
        self.assertEqual(task.status, mcp.TaskStatus.WORKING)
        cancelled = await got(client.tasks_cancel(mcp.convert({"taskId": task.task_id}, mcp.CancelTaskRequestParams)))
        self.assertEqual(cancelled.status, mcp.TaskStatus.CANCELLED)

    async def test_the_official_sdk_takes_the_mirrored_headers_and_sees_a_closed_stream(self):
        client = await self.connect(stateless.client.http(self.serve("stateless")), stateless)
        prefix = "io.modelcontextprotocol"
        meta = {f"{prefix}/protocolVersion": "2026-07-28", f"{prefix}/clientCapabilities": {}, "progressToken": "p"}

        async def call(name, timeout=None, **arguments):
            params = stateless.convert(
                {"_meta": meta, "name": name, "arguments": arguments}, stateless.CallToolRequestParams
            )
            return (await got(client.tools_call(params, timeout=timeout))).content[0].text

        with self.assertRaises(stateless.errors.RpcError) as raised:
            await call("where", region="unlisted")
        self.assertEqual((raised.exception.code, raised.exception.status), (-32020, 400))
        await got(client.tools_list(stateless.convert({"_meta": meta}, stateless.PaginatedRequestParams)))
        for region in ("us-west1", "世界", " padded ", "a\r\nb: c", "=?base64?literal?="):
            self.assertEqual(await call("where", region=region, deep={"rows": -7}), region)
        with self.assertRaises(stateless.errors.CallTimeoutError):
            await call("wait", timeout=3)
        self.assertEqual(await call("cancelled"), "yes")

    async def test_language_servers_find_an_error_and_answer_a_hover(self):
        for case in json.loads((REPOSITORY / "tests/cases/language-servers.json").read_text(encoding="utf-8")):
            folder = tempfile.TemporaryDirectory()
            self.addCleanup(folder.cleanup)
            file, (name, *arguments) = Path(folder.name, case["file"]), case["server"]
            file.write_text(case["text"], encoding="utf-8")
            installed = PEERS / "node_modules/.bin" / name
            client = await self.connect(
                lsp.client.child_process(installed if installed.exists() else name, *arguments), lsp
            )
            hello = {"processId": None, "rootUri": None, "capabilities": {"textDocument": {"publishDiagnostics": {}}}}
            await got(client.initialize(lsp.convert(hello, lsp.InitializeParams)))
            await got(client.initialized())
            document = lsp.TextDocumentItem(
                uri=file.as_uri(), language_id=case["language"], version=1, text=case["text"]
            )
            await got(client.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=document)))

            kind = lsp.server_notifications.TextDocumentPublishDiagnostics
            published = await got(client.wait_for(kind, where=lambda each: each.params.diagnostics, timeout=PATIENCE))
            (error,) = [each for each in published.params.diagnostics if each.severity == lsp.DiagnosticSeverity.ERROR]
            self.assertEqual(f"error in line {error.range.start.line}: {error.message}", case["error"])
            identifier, position = lsp.TextDocumentIdentifier(uri=document.uri), lsp.Position(line=1, character=5)
            hover = await got(client.text_document_hover(lsp.HoverParams(text_document=identifier, position=position)))
            self.assertIn(case["hover"], hover.contents.value)
            await got(client.shutdown())
            await got(client.exit())
            self.assertIn("exited with status 0", str(await got(client.wait_closed())))

    async def test_ether_is_sent_on_anvil(self):
        client = await self.connect(ethereum.client.http(self.serve("anvil")), ethereum)
        batch = ethereum.client.Batch()
        chain, accounts = batch.eth_chain_id(), batch.eth_accounts()
        await got(client.send_batch(batch))
        self.assertEqual(chain.result(), "0x7a69")
        to = "0x" + "12" * 20
        await got(client.eth_send_transaction({"from": accounts.result()[0], "to": to, "value": "0x2a"}))
        await got(client.request_untyped("evm_mine"))
        self.assertEqual(await got(client.eth_get_balance(to, "latest")), "0x2a")
        with self.assertRaisesRegex(ethereum.errors.RpcError, "-32602"):
            await got(client.eth_get_balance("nobody", "latest"))
