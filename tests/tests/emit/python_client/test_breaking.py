"""What `breaking` finds only because of a `python` output, held against what the client really does."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from support import Case, generate

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def struct(required=(), writes=None, **members):
    """The schema of what a Rust struct reads and, if that differs, of what it `writes`."""
    schema = {"type": "object", "properties": members, "required": list(required)}
    return {**schema, "x-writes": writes} if writes else schema


def contract(params=None, result=None):
    method = {"name": "ask", "sender": "client", "kind": "request"}
    method.update(params={"$ref": "#/definitions/Query"}, result={"$ref": "#/definitions/Plan"})
    return {
        "wiredrift": 2,
        "methods": [method],
        "definitions": {"Query": params or struct(), "Plan": result or struct()},
    }


def breaks(old, new, output):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "wiredrift.toml").write_text(f'[protocols.p]\nsource = "p.json"\n{output}\n')
        Path(folder, "p.json").write_text(json.dumps(old))
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "old"]):
            subprocess.run([*git, *command], cwd=folder, check=True)
        Path(folder, "p.json").write_text(json.dumps(new))
        command = [os.environ["WIREDRIFT"], "breaking", "--against", "HEAD", "--protect", "clients", "--format", "json"]
        report = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)
    return [finding for finding in report["findings"] if finding["level"] == "break"]


class Breaking(Case):
    def only_break(self, old, new):
        self.assertEqual(breaks(old, new, 'markdown = "p.md"'), [])
        (finding,) = breaks(old, new, 'python = "p"')
        return finding

    async def assert_is_sent(self, name, old, new):
        finding, package = self.only_break(old, new), generate(name, old)
        self.assertIn("its generated Python allows it", finding["help"])
        client, server = await self.scripted(package)
        server.answers["ask"] = lambda request: [{"id": 1, "error": {"code": 1, "message": "", "data": request}}]
        with self.assertRaises(package.errors.RpcError) as raised:
            await client.ask(package.convert(finding["example"]["params"], package.Query))
        self.assertEqual(raised.exception.data["params"], finding["example"]["params"])

    async def assert_is_refused(self, name, old, new):
        finding, package = self.only_break(old, new), generate(name, old)
        client, server = await self.scripted(package)
        server.replies("ask", result=finding["example"]["result"])
        with self.assertRaises(package.errors.InvalidPayloadError):
            await client.ask()

    async def test_it_may_leave_out_a_member_that_rust_always_writes(self):
        required = struct("a", a=TEXT)
        old, new = contract(struct(a=TEXT, writes=required)), contract(required)
        await self.assert_is_sent("defaulted", old, new)
        (finding,) = breaks(old, new, 'python = "p"\ntypescript = "t"')
        self.assertIn("its generated TypeScript and Python allow it", finding["help"])

    async def test_it_may_send_a_member_that_rust_only_reads(self):
        old, new = (contract(struct(a=kind, writes=struct())) for kind in (TEXT, NUMBER))
        await self.assert_is_sent("only_read", old, new)

    async def test_it_checks_a_member_that_rust_only_writes(self):
        old, new = (contract(result=struct(writes=struct("a", a=kind))) for kind in (TEXT, NUMBER))
        await self.assert_is_refused("only_written", old, new)

    async def test_it_refuses_what_a_rust_reader_drops(self):
        old, new = (contract(result=struct("a", a={**kind, "x-on-error": "default"})) for kind in (TEXT, NUMBER))
        await self.assert_is_refused("dropped", old, new)
