"""Runs the examples of the manual. They stay beside their packages, for the type checkers."""

import re
import shlex
import shutil
import subprocess
import sys
import unittest

from support import HERE, PACKAGES, PATIENCE, REPOSITORY, generate, save_program


class Manual(unittest.TestCase):
    def test_each_example_prints_what_the_page_shows(self):
        page = (REPOSITORY / "docs/python-client.md").read_text(encoding="utf-8")
        for command in re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[0].splitlines():
            match shlex.split(command):
                case ["wiredrift", "generate", source, "--python", name]:
                    generate(name, REPOSITORY / source)
                case _:
                    self.fail(command)
        shutil.copy(REPOSITORY / "typescript/test/support/bank-server.js", PACKAGES)
        (PACKAGES / "package.json").write_text('{"type": "module"}')
        save_program("typed_use.py", (HERE / "typed_use.py").read_text())

        examples = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
        self.assertEqual(len(examples), page.count("```python"))
        for number, (code, shown) in enumerate(examples):
            command = [sys.executable, "-W", "error", save_program(f"example_{number}.py", code)]
            ran = subprocess.run(command, cwd=PACKAGES, capture_output=True, text=True, timeout=PATIENCE, check=False)
            self.assertEqual((ran.stdout, ran.stderr, ran.returncode), (shown, "", 0), code)
