"""The real server under a simulated crowd. The script itself checks every stored answer against those sent."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "benchmark_collect.py"


@pytest.mark.parametrize("kills", [0, 2])
def test_a_hundred_workers_fill_a_project_and_kill_9_loses_nothing(kills):
    options = ["--workers=100", "--articles=90", "--pause=0.05", f"--kills={kills}", "--time-limit=90"]
    result = subprocess.run([sys.executable, SCRIPT, *options], capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout)
    assert figures["sets"]["accepted"] >= 400 and figures["sets"]["rejected"] > 0
    assert [0 < done < figures["sets"]["accepted"] for done in figures["killed_after_sets"]] == [True] * kills
