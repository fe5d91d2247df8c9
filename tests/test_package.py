import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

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


def test_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = {package_name(line) for line in chain(project["dependencies"], extras["collect"], extras["transformer"])}
    imported = set()
    for path in (ROOT / "causal_tagger").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).partition(".")[0])
    packages = {"pyyaml" if module == "yaml" else package_name(module) for module in imported - sys.stdlib_module_names}
    assert packages ^ declared == {"causal-tagger", "sentencepiece"}  # which tokenizers load by themselves


def package_name(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_the_install_for_tagging_alone(tmp_path):
    """Only its packages, and those that they require, can be imported."""
    waiting = [line for line in (ROOT / "requirements-tagging.txt").read_text().splitlines() if line[0] != "#"]
    installed = {}
    while waiting:
        if (name := package_name(waiting.pop())) not in installed:
            installed[name] = found = metadata.distribution(name)
            needs = map(Requirement, found.requires or ())
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    assert sum(file.size or 0 for found in installed.values() for file in found.files) < 280e6
    (site := tmp_path / "site").mkdir()
    for found in installed.values():
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            (site / top).symlink_to(found.locate_file(top))

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": f"{site}{os.pathsep}{ROOT}"}
        return subprocess.run(
            [sys.executable, "-S", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    table = str(ROOT / "tests/inputs/tables/workbook.xlsx")
    for command in (
        ["tag", table, "-o", "a.html"],
        ["graph", "build", table],
        ["graph", "export", "graph.db", "-o", "a.ttl"],
    ):
        assert (result := run("-m", "causal_tagger", *command)).returncode == 0, result.stderr
    assert run("-c", "import causal_tagger.serve.app").returncode == 0
    for command in (
        ["train"],
        ["evaluate", "--model", "default"],
        ["vectors", table, "-o", "a.bin"],
        ["collect", "init"],
    ):
        result = run("-m", "causal_tagger", *command)
        assert result.returncode == 2 and "is not installed" in result.stderr.splitlines()[-1], result.stderr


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
    assert (site / "causal_tagger/resources/checkpoints/accurate/weights.safetensors").exists()
