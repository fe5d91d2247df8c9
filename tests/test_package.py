import ast
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from causal_tagger.errors import InputError, require_extra

ROOT = Path(__file__).parents[1]
LAYERS = [
    "errors", "resources", "arrays", "quotes", "records", "config", "config_files", "text", "spans", "render",
    "formats", "crowd", "corpus", "vectors", "model", "checkpoint", "inference", "job", "evaluation", "training",
    "analysis", "reports", "graph", "web", "collect", "serve", "cli",
]  # fmt: skip


def test_imports_point_one_way():
    upward = []
    for path in (ROOT / "causal_tagger").rglob("*.py"):
        layer = path.relative_to(ROOT).with_suffix("").parts[1]
        for node in ast.walk(ast.parse(path.read_bytes())) if not layer.startswith("__") else ():
            if isinstance(node, ast.ImportFrom) and node.module.startswith("causal_tagger"):
                used = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                upward += [(path.name, name) for name in used if LAYERS.index(name) > LAYERS.index(layer)]
    assert upward == []


def test_help_imports_nothing_heavy():
    code = "import sys, causal_tagger.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "numpy", "pandas", "onnxruntime", "gensim", "fastapi"}.isdisjoint(modules)


def test_a_missing_extra_names_its_command():
    with pytest.raises(InputError, match=r'pip install "\.\[ray\]"'):
        require_extra("ray", "no_such_module")


def test_the_wheel_works_outside_the_checkout(tmp_path, cli, tiny_settings):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    tagged = cli("tag", "--text", "黄砂は視界の悪化を招く。", **options)
    assert str(site) in tagged.stderr and "視界の悪化" in tagged.stdout.split('"spans"')[1]
    assert "exact F1" in cli("train", *(f"--set={setting}" for setting in tiny_settings), **options).stdout
    assert (site / "causal_tagger" / "py.typed").exists()
