"""The manual's commands and code, run in order for each page, with training cut to a tiny size."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from causal_tagger.resources import SHIPPED_MODELS

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    [
        *ROOT.glob("*.md"),
        *ROOT.glob("docs/*.md"),
        *(card for name in SHIPPED_MODELS for card in ROOT.glob(f"checkpoints/{name}/*.md")),
    ]
)
# CI itself runs the set-up commands.
SET_UP = re.compile(r"^.*(bootstrap\.py|pip install|/activate).*\n", re.MULTILINE)

SHELL_PRELUDE = """set -e
causal-tagger() {
  case $1 in
    train) [[ $* == *--from* ]] && { command causal-tagger "$@" --set training.epochs=1 --set parent.replay=4; return; }
      command causal-tagger "$@" $(printf -- '--set %s ' $TINY) ;;
    vectors) command causal-tagger "$@" --epochs 1 --dimensions 8 ;;
    *) command causal-tagger "$@" ;;
  esac
}
"""
PYTHON_PRELUDE = """import causal_tagger, os
from causal_tagger.config_files import parse_setting
def _tiny_train(*arguments, settings={}, **options):
    from causal_tagger.training.run import train
    return train(*arguments, settings=settings | dict(map(parse_setting, os.environ["TINY"].split())), **options)
causal_tagger.train = _tiny_train
"""


def blocks(page):
    found = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, block in found if (code := SET_UP.sub("", block)).strip()]


@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are written for bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, tiny_settings):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TINY": " ".join(tiny_settings)}
    for language, code in blocks(page):
        command = (
            ["bash", "-c", SHELL_PRELUDE + code] if language == "sh" else [sys.executable, "-c", PYTHON_PRELUDE + code]
        )
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, f"{code}\n{result.stderr}"


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (page, anchor)


def test_every_setting_is_described():
    from causal_tagger.config import Config
    from causal_tagger.config_files import flatten

    page = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    assert [key for key in flatten(asdict(Config())) if f"`{key}`" not in page] == []


@pytest.mark.parametrize("script", ["train_once.py", "paper_table.py --seeds 2"])
def test_training_scripts(script, tmp_path, tiny_settings):
    name, *options = script.split()
    options += [f"--set={setting}" for setting in tiny_settings]
    result = subprocess.run([sys.executable, ROOT / "scripts" / name, *options], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    assert re.search(rb"\nSUP_BY .* 0\.\d+", result.stdout)
