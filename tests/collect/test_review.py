import json
import shutil

import httpx
import openpyxl
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from causal_tagger import Article, Span, write_articles
from causal_tagger.collect.review import open_review
from causal_tagger.collect.review_site import create_app

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
ARTICLES = [
    Article(
        "dust",
        "黄砂",
        "𠮷野の黄砂は視界の悪化と咳を招き、植林で減る。",
        spans=[Span("PRO", 6, 10, score=0.6), Span("SUP", 12, 13, score=0.5)],
    ),
    Article("snow", "<b>雪</b>", "<img src=x onerror=alert(1)>は白い。", extra={"url": "u"}),
]


@pytest.fixture
def project(cli, tmp_path):
    write_articles(ARTICLES, tmp_path / "a.jsonl")
    cli("collect", "init", "--review", "a.jsonl", cwd=tmp_path)
    return tmp_path / "collect.db"


def gold(export, project):
    return {record["id"]: [(span["label"], span["text"]) for span in record["spans"]] for record in export(project)}


def test_correcting_by_keys_and_mouse_and_reopening(project, serve, visit, drag, export, cli):
    page = visit(serve(project))
    expect(page.locator("#title")).to_have_text("黄砂")
    for key in ("j", "}", "j", "1", "Escape", "2"):  # lengthen the first span, relabel the second, and take up SUP
        page.keyboard.press(key)
    drag(page, "視界")
    drag(page, "招き")
    page.keyboard.press("z")
    expect(page.locator("#saved")).to_have_text("保存済み")
    assert "confirmed yet" in cli("collect", "export", project, status=2).stderr
    page.keyboard.press("a")
    expect(page.locator("#title")).to_have_text("<b>雪</b>")
    assert page.locator("main img, main b").count() == 0
    assert gold(export, project) == {"dust": [("PRO", "視界の悪化"), ("SUP", "視界"), ("PRO", "咳")]}
    page.keyboard.press("s")
    expect(page.locator("#finished")).to_be_visible()

    page.fill("#search", "植林 dust")
    expect(page.locator("#found li")).to_have_count(1)
    page.get_by_role("link", name="黄砂").click()
    page.get_by_role("button", name="削除").last.click()
    expect(page.locator("#spans li")).to_have_count(2)
    expect(page.locator("#saved")).to_have_text("保存済み")
    assert gold(export, project) == {"dust": [("PRO", "視界の悪化"), ("SUP", "視界")]}


def test_a_phone_and_a_lost_connection(project, serve, visit, centres, export):
    page = visit(serve(project), **PHONE)
    page.get_by_role("button", name="SUP_BY", exact=True).tap()
    page.context.set_offline(True)
    for point in centres(page, "植林"):
        page.touchscreen.tap(*point)
    page.locator("#confirm").tap()
    expect(page.locator("#saved")).to_have_text("未保存")
    expect(page.locator("#title")).to_have_text("黄砂")
    page.context.set_offline(False)
    page.locator("#retry").tap()
    expect(page.locator("#saved")).to_have_text("保存済み")
    assert ("SUP_BY", "植林") in gold(export, project)["dust"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_kill_loses_no_saved_change(project, server, export, cli):
    process = server("collect", "serve", project)
    for version in range(20):
        saved = {"spans": [{"label": "PRO", "start": 0, "end": version + 1}], "status": "confirmed", "version": version}
        httpx.put(process.address + "api/articles/2", json=saved).raise_for_status()
    process.kill()
    (record,) = export(project)
    assert (record["spans"][0]["end"], record["url"]) == (20, "u")
    assert json.loads(cli("collect", "status", project, "--json").stdout)["confirmed"] == 1


def test_two_people_get_different_articles_and_overwrite_nothing_unseen(project):
    with open_review(project) as review:
        client = TestClient(create_app(review, key="secret"), "http://localhost")
        assert client.get("/api/next").status_code == 403
        client.params = {"key": "secret"}
        assert client.get("/api/next", headers={"host": "example.org"}).status_code == 403
        assert [client.get("/api/next", params={"tab": tab}).json()["article"]["id"] for tab in "ab"] == [
            "dust",
            "snow",
        ]
        saved = {"spans": [], "status": "edited", "version": 0}
        beyond = {"spans": [{"label": "PRO", "start": 0, "end": 99}], "version": 1}
        changes = ({}, {}, {"status": "confirmed"}, beyond)
        assert [client.put("/api/articles/1", json=saved | each).status_code for each in changes] == [
            200,
            200,
            409,
            422,
        ]


def test_a_crowds_option_is_refused(cli, tmp_path):
    assert (
        "--set-size is for a crowd"
        in cli("collect", "init", "--review", "--set-size", 5, cwd=tmp_path, status=2).stderr
    )


def test_format_2_opens_whole(tiny_model, tmp_path, export):
    assert gold(export, shutil.copy(tiny_model.with_name("collect-v2.db"), tmp_path)) == {"1": [("PRO", "事故")]}


def test_a_crowds_sets_as_a_workbook(tiny_model, tmp_path, cli):
    project = shutil.copy(tiny_model.with_name("collect-v1.db"), tmp_path)
    cli("collect", "export", project, "--format", "sets", "-o", tmp_path / "sets.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "sets.xlsx").active.values
    assert (
        [row[1] for row in rows]
        == [
            line.split(",")[1] for line in cli("collect", "export", project, "--format", "sets").stdout.splitlines()[1:]
        ]
        != []
    )
