import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from causal_tagger import Article, Span, build_graph

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]

# Tiny models gain nothing from threads, and on a busy machine torch's spend minutes waiting for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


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


@pytest.fixture
def server():
    """Run a serving command on a free port. The process has an `address`."""
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "causal_tagger", *map(str, arguments), "--port", "0"]
        processes.append(process := subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8"))
        process.address = re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]
        return process

    yield start
    for process in processes:
        process.kill()
        assert "Traceback" not in process.communicate()[1]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=quiet) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open a page, which must raise no error and fetch nothing from elsewhere."""
    problems, contexts = [], []

    def open_page(address, *, beside=None, **device):
        contexts.append(beside.context if beside else browser.new_context(**device))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or problems.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="session")
def centres():
    """Finds a phrase's first and last characters as a reader does, by where they are drawn in #text."""
    script = """(wanted) => {
      const box = document.getElementById("text"), from = box.textContent.indexOf(wanted), centres = [];
      const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), range = new Range();
      for (let at = 0, node; (node = walker.nextNode()); at += node.length) {
        range.selectNode(node);
        const { x, y, width, height } = range.getBoundingClientRect();
        if (from <= at && at < from + wanted.length) centres.push([x + width / 2, y + height / 2]);
      }
      return [centres[0], centres.at(-1)];
    }"""
    return lambda page, phrase: page.evaluate(script, phrase)


def tagged(title, marked, **extra):
    """From text in which each span is given after it: "…。|PRO 悪化 0.9"."""
    text, *entries = marked.split("|")
    places = [(label, text.index(phrase), phrase, float(score)) for label, phrase, score in map(str.split, entries)]
    return Article(
        title, title, text, spans=[Span(label, at, at + len(p), p, s) for label, at, p, s in places], extra=extra
    )


ARTICLES = [
    tagged(
        "脚気",
        "ビタミンB1の欠乏で起こり、急性の心不全を招く。"
        "|PRO_BY ビタミンB1の欠乏 0.8|SUP_BY ビタミンB1 0.6|PRO 急性の心不全 0.7",
        url="https://example.org/1",
    ),
    tagged("ビタミンB1", "脚気を防ぐ。低血圧を招く。|SUP 脚気 0.5|PRO 低血圧 0.4", aliases=["チアミン"]),
    tagged("心不全", "心不全（しんふぜん、CHF）は<b>浮腫\x01と摩擦を生じる。|PRO <b>浮腫\x01 0.9|PRO 摩擦 0.5"),
    tagged("白米", "ﾁｱﾐﾝの不足と摩擦を招く。|PRO ﾁｱﾐﾝの不足 0.9|PRO 摩擦 0.5"),
    tagged("運動", "chfを防ぐが、心不全を招くこともある。|SUP chf 0.9|PRO 心不全 0.4"),
    tagged("関税", "経済学でいう摩擦を生む。|PRO 摩擦 0.9"),
    tagged("摩擦", "熱を生む。|PRO 熱 0.9"),
    tagged("摩擦 (経済学)", "費用のこと。"),
    tagged("血圧", "圧力のこと。"),
]


@pytest.fixture(scope="session")
def graph_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "graph.db"
    build_graph(*ARTICLES, output=path, progress=False)
    return path
