import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from causal_tagger.collect.preparation import create_project
from causal_tagger.collect.project import open_project
from causal_tagger.collect.settings import make_settings
from causal_tagger.collect.site import create_app
from causal_tagger.records import RELATIONS, Article, Span

FILLER = "これは試験のために書かれた文章であり、特に意味のない言葉が続いている。"
RIGHT = [{"start": 0, "end": 4, "confidence": 1}]


class Worker:
    """A browser without the page. Every made-up check question has its first four characters as its answer."""

    def __init__(self, app, address="127.0.0.1", **query):
        self.client = TestClient(app, client=(address, 1))
        self.query = query
        self.client.get("/")

    def get(self, path):
        return self.client.get(path, params=self.query)

    def start(self):
        return self.client.post("/api/sets", params=self.query).json()

    def submit(self, assigned, marks=RIGHT):
        answers = [marks] * len(assigned["articles"])
        return self.client.post(f"/api/sets/{assigned['token']}", json={"answers": answers})

    def work(self, marks=RIGHT):
        """Do sets until refused, and return the titles in each."""
        sets = []
        while "articles" in (assigned := self.start()):
            assert self.submit(assigned, marks).status_code == 200
            sets.append([article["title"] for article in assigned["articles"]])
        return sets


@pytest.fixture
def make_site(tmp_path):
    with ExitStack() as stack:

        def make(articles=6, checks=20, relations=("PRO",), per_address=300, tagger=None, **options):
            path = tmp_path / "collect.db"
            answer = [Span(relation, 0, 4) for relation in RELATIONS]
            create_project(
                path,
                [Article(f"a{n}", f"記事{n}", f"{FILLER}{n}", extra={"source": "private"}) for n in range(articles)],
                [Article(f"c{n}", f"確認{n}", f"{n}{FILLER}", spans=answer) for n in range(checks)],
                make_settings(list(relations), **{"annotations": 2, "set_size": 4} | options),
                tagger,
            )
            project = stack.enter_context(open_project(path))
            app = create_app(project, per_address)
            return SimpleNamespace(path=path, project=project, app=app, worker=lambda **query: Worker(app, **query))

        yield make


@pytest.fixture
def serve(server):
    return lambda path: server("collect", "serve", path).address


@pytest.fixture
def drag(centres):
    def across(page, text, backwards=False, beyond=0):
        (left, top), (right, bottom) = centres(page, text)
        first, last = [(left - beyond, top), (right + beyond, bottom)][:: -1 if backwards else 1]
        page.mouse.move(*first)
        page.mouse.down()
        page.mouse.move(*last, steps=4)
        page.mouse.up()

    return across


@pytest.fixture
def export(cli):
    return lambda *arguments: [json.loads(line) for line in cli("collect", "export", *arguments).stdout.splitlines()]
