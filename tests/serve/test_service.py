from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import httpx
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from causal_tagger import Graph, Tagger, read_articles
from causal_tagger.serve.app import MAX_BODY_BYTES, create_app


@pytest.fixture(scope="module")
def client(graph_file):
    return TestClient(create_app(Tagger.load(), Graph(graph_file)), "http://localhost")


def test_many_clients_get_what_tag_gives(server):
    records = [{"id": a.id, "title": a.title, "text": a.text, "note": 1} for a in islice(read_articles("starter"), 64)]
    expected = [article.to_record() for article in Tagger.load().tag_many(records)]
    with httpx.Client(base_url=server("serve").address, timeout=60) as client, ThreadPoolExecutor(32) as pool:
        assert list(pool.map(lambda record: client.post("tag", json=record).json(), records)) == expected
        assert client.post("tag", json=records).json() == expected
        assert "--graph" in client.get("graph/causes?term=x").json()["error"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"{", 422, "broken JSON"),
        (b"\xff", 422, "not UTF-8"),
        (b"[" * 100_000, 422, "too deep"),
        (b'{"text": "\\ud800"}', 422, "surrogate"),
        (b'[{"text": "a"}, {"title": "a"}]', 422, 'record 2: "text" is missing'),
        (b'"text"', 422, "send a record"),
        (b"[" + b"{}," * 2000 + b"{}]", 413, "records"),
        (b" " * (MAX_BODY_BYTES + 1), 413, "bytes"),
    ],
    ids=range(8),
)
def test_bad_requests(client, body, status, message):
    reply = client.post("/tag", content=body)
    assert reply.status_code == status and message in reply.json()["error"]


def test_the_graphs_questions(client):
    assert client.get("/graph/causes?term=脚気").json()[0]["cause"] == "ビタミンB1"
    assert client.get("/graph/path?cause=白米&effect=心不全").json()[0]["polarity"] == "promote"
    unknown = client.get("/graph/effects?term=心不善")
    assert (unknown.status_code, unknown.json()["suggestions"][0]) == (404, "心不全")
    assert client.get("/graph/path?cause=白米&effect=熱&hops=99").status_code == 422
    assert {"/tag", "/health", "/graph/causes"} <= client.get("/openapi.json").json()["paths"].keys()


def test_another_sites_page_is_refused(client):
    assert client.get("/health").json()["status"] == "ok"
    for headers in ({"host": "example.org"}, {"origin": "https://example.org"}):
        assert client.get("/health", headers=headers).status_code == 403


def test_the_page_on_a_phone(server, visit, graph_file):
    page = visit(server("serve", "--graph", graph_file).address, viewport={"width": 360, "height": 740})
    page.fill("#abstract", "黄砂は視界の悪化を招く。<img src=x onerror=alert(1)>")
    page.get_by_role("button", name="タグ付け").click()
    expect(page.locator("#subject")).to_have_text("黄砂")
    expect(page.locator("#text mark").first).to_have_text("視界")

    page.fill("#search", "脚気")
    page.keyboard.press("Enter")
    expect(page.locator("#evidence")).to_contain_text("ビタミンB1の欠乏で起こり")
    page.locator("#effects").get_by_role("button", name="心不全", exact=True).click()
    expect(page.locator("#term")).to_have_text("心不全")
    page.locator("#effects .promote").first.click()
    expect(page.locator("#evidence mark")).to_contain_text("<b>浮腫")
    assert page.locator("main img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.go_back()
    expect(page.locator("#term")).to_have_text("脚気")
    page.get_by_role("button", name="English").click()
    expect(page.get_by_role("button", name="Search")).to_be_visible()
