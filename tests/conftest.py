import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def inputs():
    return ROOT / "tests" / "inputs"


@pytest.fixture(scope="session")
def shared():
    """Outside data, which is not part of the repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is not there")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Run the command as a user would, and check its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "causal_tagger", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def tiny_settings():
    """For `train --set`: a run that takes seconds."""
    return ["model.hidden_size=16", "training.epochs=2", "split.train=40", "vectors.limit=500"]


@pytest.fixture(scope="session")
def tiny_model():
    """A small checkpoint of format version 1, trained on the starter corpus."""
    return ROOT / "tests" / "fixtures" / "checkpoint-v1"
