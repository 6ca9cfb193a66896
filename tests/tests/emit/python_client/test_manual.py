"""Checks the manual's signatures, and runs its examples. Those stay beside their packages, for the type checkers."""

import ast
import re
import shlex
import shutil
import subprocess
import sys
import unittest

from support import HERE, PACKAGES, PATIENCE, REPOSITORY, generate, save_program

PAGE = (REPOSITORY / "docs/python-client.md").read_text(encoding="utf-8")


def signature(node):
    """A definition's name, and its text without bodies. A class gives the texts of its public members, by name."""
    match node:
        case ast.ClassDef(name=name, body=body):
            members = dict(filter(None, map(signature, body)))
            return name, {name: text for name, text in members.items() if name == "__init__" or name[0] != "_"}
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            returns = node.returns and ast.unparse(node.returns)
            return node.name, f"{type(node).__name__}({ast.unparse(node.args)}) -> {returns}"
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name, ast.unparse(node)
    return None


def signatures(code):
    return list(filter(None, map(signature, ast.parse(code).body)))


class Manual(unittest.TestCase):
    def test_each_signature_is_that_of_the_generated_code(self):
        package = generate("bank", REPOSITORY / "tests/cases/bank.json")
        files = (PACKAGES / package.__name__).glob("_rpc/*.py")
        real = [pair for file in files for pair in signatures(file.read_text(encoding="utf-8"))]
        shown = signatures("".join(re.findall(r"```python signatures\n(.*?)```", PAGE, re.DOTALL)))
        self.assertIn("Transport", dict(shown))
        # The page describes the clients' other methods in a table, and these members are not for users.
        left_out = {"Limits": {"is_behind", "is_exceeded"}, "RequestContext": {"__init__"}}
        for name, text in shown:
            if name == "Client":
                self.assertEqual(text["__init__"], dict(real)["CommonClient"]["__init__"])
                continue
            (actual,) = (actual for known, actual in real if known == name)
            if name in left_out:
                actual = {member: actual[member] for member in actual.keys() - left_out[name]}
            self.assertEqual(text, actual, name)

    def test_each_example_prints_what_the_page_shows(self):
        for command in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)[0].splitlines():
            match shlex.split(command):
                case ["wiredrift", "generate", source, "--python", name]:
                    generate(name, REPOSITORY / source)
                case _:
                    self.fail(command)
        shutil.copy(REPOSITORY / "typescript/test/support/bank-server.js", PACKAGES)
        (PACKAGES / "package.json").write_text('{"type": "module"}')
        save_program("typed_use.py", (HERE / "typed_use.py").read_text())

        examples = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGE, re.DOTALL)
        self.assertEqual(len(examples), PAGE.count("```python\n"))
        for number, (code, shown) in enumerate(examples):
            command = [sys.executable, "-W", "error", save_program(f"example_{number}.py", code)]
            ran = subprocess.run(command, cwd=PACKAGES, capture_output=True, text=True, timeout=PATIENCE, check=False)
            self.assertEqual((ran.stdout, ran.stderr, ran.returncode), (shown, "", 0), code)
