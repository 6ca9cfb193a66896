"""A client generated from Codex's schema, against the real `codex app-server`. `Outside` starts the others."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import CORPUS, PACKAGES, PEERS, REPOSITORY, Case, generate, save_program, until, with_both_clients
from turns import Turns

codex = generate("codex", CORPUS / "codex/0.177.4.json")


@with_both_clients
class Inside(Turns, Case):
    package = codex
    prompt = "run touch hello.txt"

    def stdio(self):
        return codex.client.child_process("codex", "app-server", stderr=subprocess.DEVNULL)

    async def listen(self):
        path = Path(tempfile.mkdtemp(dir=os.environ["CODEX_HOME"]), "socket", "app-server")
        command = ["codex", "app-server", "--listen", f"unix://{path}"]
        server = await asyncio.create_subprocess_exec(*command, stderr=subprocess.DEVNULL)
        self.addAsyncCleanup(server.wait)
        self.addCleanup(server.kill)
        await until(path.exists)
        return codex.client.websocket(unix_socket=path)


class Outside(unittest.TestCase):
    def with_codex(self, *command, **options):
        ran = subprocess.run([PEERS / "with-codex", *command], capture_output=True, text=True, check=False, **options)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        return ran

    def test_turns(self):
        python = ["env", f"PACKAGES={PACKAGES}", sys.executable, "-B", "-W", "error"]
        ran = self.with_codex(*python, "-m", "unittest", f"{__name__}.Inside", f"{__name__}.InsideBlocking")
        self.assertIn("Ran 6 tests", ran.stderr)

    def test_the_example_streams_a_turn_and_asks(self):
        example = save_program("main.py", (REPOSITORY / "examples/codex-python/main.py").read_text())
        for key, status in (("y", "completed"), ("n", "declined")):
            with tempfile.TemporaryDirectory() as folder:
                ran = self.with_codex(sys.executable, example, "run touch hello.txt", cwd=folder, input=f"{key}\n")
                self.assertRegex(ran.stdout, rf"^Run .*touch hello.txt.*\? \[y/N\] command: {status}\n\S.*\n$")
                self.assertEqual(Path(folder, "hello.txt").exists(), key == "y")

    def test_the_start_in_the_manual_runs_a_turn(self):
        page = (REPOSITORY / "docs/start-python.md").read_text(encoding="utf-8")
        (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        _install, generation, turn, upgrade = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
        commit = "git init -qb main; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm a\n"
        path = os.pathsep.join(str(Path(program).parent) for program in (os.environ["WIREDRIFT"], sys.executable))
        save_program("start.py", code)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "main.py").write_text(code)
            steps = f"PATH=$0:$PATH\n{generation}{commit}{turn}{upgrade}"
            ran = self.with_codex("sh", "-ec", steps, path, cwd=folder, input="y\n")
            self.assertRegex(ran.stdout, r"(?s)\nRun .*touch hello.txt.*\nturn completed\n.*\ncompatible with")
            self.assertTrue(Path(folder, "hello.txt").exists())
