"""Create .venv in the checkout, then train and tag (demo), run the tests (test), or stop there (install).

"tagging" installs only what tag, graph and serve need, without torch.
"""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: str) -> None:
    if status := subprocess.call([str(PYTHON), *arguments], cwd=ROOT):
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["demo", "test", "install", "tagging"])
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="passed on to scripts/train_once.py or pytest")
    arguments = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before pip can check
        sys.exit(f"causal-tagger needs Python 3.11 or newer, and this is {sys.version.split()[0]}")
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    print("Installing into .venv; the first time takes a minute or more.", file=sys.stderr)
    install = ("-m", "pip", "install", "--quiet", "--constraint", "constraints.txt")
    if arguments.action == "tagging":
        run(*install, "--no-compile", "--requirement", "requirements-tagging.txt")  # most modules are never used
        run(*install, "--no-deps", "--editable", ".")
        run("-m", "pip", "uninstall", "--quiet", "--yes", "pip", "setuptools")  # 30 MB, and "install" brings them back
    else:
        run(*install, "--editable", ".[dev]" if arguments.action == "test" else ".[collect]")
    if arguments.action == "demo":
        run("scripts/train_once.py", *arguments.rest)
    elif arguments.action == "test":
        run("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *arguments.rest)


if __name__ == "__main__":
    main()
