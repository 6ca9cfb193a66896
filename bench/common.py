"""Paths, the command, and small crates around generated code. `bench/run` lets every benchmark import this."""

import functools
import json
import os
import resource
import subprocess
from collections.abc import Iterable
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
CORPUS = ROOT.parent / "shared/corpus"
TARGET = ROOT / "target/bench"
CODEX = CORPUS / "codex/0.177.4.json"
CODEX_FLAT = CORPUS / "codex/0.177.4-flat.json"
CODEX_RECORDINGS = CORPUS / "recordings/0.177.4"
LSP = CORPUS / "lsp/3.17.5.json"

MANIFEST = """\
[package]
name = "{name}"
edition = "2024"

[workspace]

[[bin]]
name = "{name}"
path = {program}

[dependencies]
serde = {{ version = "1", features = ["derive"] }}
serde_json = "1"
"""
GENERATED_LIBRARY = """
[lib]
name = "bindings"
path = "generated/mod.rs"
"""


def run(*command: object, cwd: Path = ROOT) -> None:
    subprocess.run([str(part) for part in command], check=True, cwd=cwd)


def cpu_seconds(*command: object) -> float:
    """Runs a command, without its output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@functools.cache
def wiredrift() -> Path:
    """The command: a release build of this tree, or the program that `WIREDRIFT` names."""
    if "WIREDRIFT" in os.environ:
        return Path(os.environ["WIREDRIFT"]).resolve()
    run("cargo", "build", "--quiet", "--release", "--package", "wiredrift", "--target-dir", TARGET)
    return TARGET / "release/wiredrift"


def generate(source: Path, output: str, folder: Path) -> Path:
    cpu_seconds(wiredrift(), "generate", source, f"--{output}", folder)
    return folder


@functools.cache
def npm_install(folder: Path) -> None:
    run("npm", "install", "--no-save", "--silent", "--no-audit", "--no-fund", cwd=folder)


def bundled_typescript(source: Path, folder: Path, modules: Iterable[str]) -> Path:
    """Generates TypeScript, and bundles each of the `modules` as `folder/MODULE.mjs`."""
    npm_install(ROOT / "typescript")
    generated = generate(source, "typescript", folder / "source")
    entries = [generated / f"{module}.ts" for module in modules]
    options = ["--bundle", "--format=esm", "--target=es2022", "--out-extension:.js=.mjs", "--log-level=error"]
    run(ROOT / "typescript/node_modules/.bin/esbuild", *entries, *options, f"--outdir={folder}")
    return folder


def report(what: str, times: Iterable[float], unit: str, peer: str, goal: float) -> None:
    """Prints our time, the peer's, and how many times as fast ours is."""
    ours, theirs = times
    print(f"{what} | {ours:.2f} {unit} | {peer} {theirs:.2f} {unit} | {theirs / ours:.2f}x | {goal}x", flush=True)


def rpc_dependency(*features: str) -> str:
    return f"wiredrift-rpc = {{ path = {json.dumps(str(ROOT / 'rpc'))}, features = {json.dumps(features)} }}\n"


class Crate:
    """A crate that builds `program`. `manifest` continues its list of dependencies."""

    def __init__(self, name: str, program: Path, manifest: str, target: Path = TARGET) -> None:
        self.name, self.target, self.folder = name, target, TARGET / "crates" / name
        self.generated = self.folder / "generated"
        self.generated.mkdir(parents=True, exist_ok=True)
        (self.folder / "Cargo.toml").write_text(MANIFEST.format(name=name, program=json.dumps(str(program))) + manifest)

    def cargo(self, *arguments: str) -> float:
        """The CPU seconds of a cargo command."""
        environment = ["env", f"CARGO_TARGET_DIR={self.target}", "CARGO_INCREMENTAL=0"]
        return cpu_seconds(*environment, "cargo", *arguments, "--quiet", "--manifest-path", self.folder / "Cargo.toml")

    def run(self, mode: str, lines: Iterable[str]) -> list[str]:
        """Gives `lines` to the release build, and returns the lines that it prints."""
        command = [str(self.target / "release" / self.name), mode]
        done = subprocess.run(command, input="\n".join(lines), text=True, check=True, stdout=subprocess.PIPE)
        return done.stdout.split("\n")[:-1]
