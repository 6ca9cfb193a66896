"""The Python that the benchmarks of generated packages run on."""

import sys
from pathlib import Path

from common import ROOT, TARGET, run

PEERS = ["datamodel-code-generator==0.118.0", "lsprotocol==2025.0.0", "packaging", "pydantic==2.14.4"]
# Installed without its dependencies, one of which is the whole Codex program.
SDK = "openai-codex==0.173.0"


def python_with_peers() -> Path:
    """The interpreter of an environment that has the peers, and the release of msgspec that the tests use."""
    folder = TARGET / "python-peers"
    requirements = (ROOT / "tests/python-requirements.txt").read_text().splitlines()
    run(sys.executable, "-m", "venv", folder)
    install = [folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
    run(*install, *PEERS, *(line for line in requirements if line.startswith("msgspec")))
    run(*install, "--no-deps", SDK)
    return folder / "bin/python"
