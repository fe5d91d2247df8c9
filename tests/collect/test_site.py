import random

import pytest
from fastapi.testclient import TestClient

from causal_tagger.collect import limits
from causal_tagger.collect.results import collected_articles, set_records


def span(start, end, confidence=1):
    return {"start": start, "end": end, "confidence": confidence}


@pytest.fixture
def frozen_clock(monkeypatch):
    clock = type("Clock", (), {"now": 0.0, "monotonic": lambda self: self.now})()
    monkeypatch.setattr(limits, "time", clock)
    return clock


@pytest.mark.parametrize(
    ("marks", "code"),
    [([span(0, 4)], "PAY"), ([span(1, 16)], "PAY"), ([span(1, 17)], "NO"), ([span(0, 36)], "NO"), ([], "NO")],
)
def test_a_set_passes_only_above_the_threshold(make_site, marks, code):
    """1-17 shares 3 characters with the answer's 4, for F = 6 / 20: exactly the threshold."""
    worker = make_site(pass_code="PAY", fail_code="NO").worker()
    assert worker.submit(worker.start(), marks).json()["code"] == code


def test_a_set_is_scored_once(make_site):
    site = make_site()
    worker = site.worker()
    assigned = worker.start()
    failed = worker.submit(assigned, []).json()
    assert worker.submit(assigned).json() == failed | {"edit_dropped": True}
    assert worker.get("/api/sets/current").json() == failed
    assert [record["status"] for record in set_records(site.project)] == ["rejected"]
    assert not list(collected_articles(site.project))


def test_the_browser_learns_only_titles_texts_and_its_own_code(make_site):
    worker = make_site(pass_code="PAYING", fail_code="UNPAID", redirect="prolific").worker()
    pages = [worker.get(path).text for path in ("/", "/crowd.js", "/api/offer")]
    assigned = worker.start()
    assert set(assigned) == {"token", "relation", "instructions", "articles", "minutes", "seconds_left"}
    assert {tuple(article) for article in assigned["articles"]} == {("title", "text")}
    assert not any(secret in str([pages, assigned]) for secret in ("PAYING", "UNPAID", "private"))
    assert worker.submit(assigned, []).json() == {
        "token": assigned["token"],
        "code": "UNPAID",
        "redirect": "https://app.prolific.com/submissions/complete?cc=UNPAID",
    }


def test_a_set_belongs_to_its_browser_whatever_name_is_claimed(make_site):
    site = make_site()
    owner, other = site.worker(PROLIFIC_PID="5f3a"), site.worker(PROLIFIC_PID="5f3a")
    assigned = owner.start()
    assert other.get("/api/sets/current").json() is None
    assert other.submit(assigned).status_code == 404
    assert owner.submit(assigned).json()["code"]
    assert other.submit(assigned).status_code == 404
    assert other.get("/api/sets/current").json() is None
    assert TestClient(site.app).post("/api/sets").json() == {"reason": "cookies"}


@pytest.mark.parametrize("query", [{"worker": "=1+1"}, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, {"relation": "SUP"}])
def test_a_broken_link_is_refused(make_site, query):
    assert make_site().worker(**query).start() == {"reason": "link"}


def test_only_the_page_is_served(make_site):
    site = make_site()
    client = TestClient(site.app, base_url="https://testserver")
    headers = client.get("/").headers
    assert "default-src 'self'" in headers["content-security-policy"]
    assert all(flag in headers["set-cookie"] for flag in ("HttpOnly", "SameSite=lax", "Secure"))
    for path in ("/docs", "/openapi.json", "/collect.db", "/%2e%2e/site.py", "/api/export"):
        assert client.get(path).status_code == 404


def test_bad_answers_are_refused_and_leave_the_set_open(make_site):
    worker = make_site(pass_code="PAY", fail_code="NO").worker()
    assigned = worker.start()
    bad = [span(-1, 2), span(3, 3), span(0, 99), span(0, 10**30), span(0.5, 2), span("0", 2), span(0, 2, 7), None]
    for marks in [[mark] for mark in bad] + [[span(0, 4), span(3, 5)]]:
        assert worker.submit(assigned, marks).json() == {"reason": "invalid"}
    for body in (b"", b"\xff", b"[" * 100_000, b'{"answers": [[]]}', b'{"answers": NaN}'):
        assert worker.client.post(f"/api/sets/{assigned['token']}", content=body).status_code == 422
    assert worker.submit(assigned).json()["code"] == "PAY"


def test_damaged_submissions_never_crash(make_site):
    site, chance = make_site(articles=30, annotations=10), random.Random(0)
    clean = b'{"answers": [[{"start": 0, "end": 4, "confidence": 1}], [], [], []]}'
    statuses = set()
    for _ in range(3):
        worker = site.worker()
        path = f"/api/sets/{worker.start()['token']}"
        for _ in range(60):
            body = bytearray(clean)
            body[chance.randrange(len(body))] = chance.choice(b'09-e."[]{}\x00\xff')
            statuses.add(worker.client.post(path, content=bytes(body)).status_code)
    assert 422 in statuses and statuses <= {200, 422}


def test_large_bodies_are_refused(make_site):
    client = make_site().worker().client
    assert client.post("/api/sets/x", content=b" " * (limits.MAX_BODY_BYTES + 1)).status_code == 413
    assert client.post("/api/sets/x", content=iter([b"{}"])).status_code == 411


def test_a_runaway_browser_does_not_use_up_its_neighbours_share(make_site, frozen_clock):
    site = make_site(per_address=5)  # 150 requests a minute
    runaway = site.worker()
    statuses = [runaway.get("/style.css").status_code for _ in range(160)]
    assert statuses == [200] * 120 + [429] * 40
    assert site.worker().work()
    frozen_clock.now += 1
    assert runaway.get("/style.css").status_code == 200


def test_dropping_the_cookie_meets_the_limit_of_the_address(make_site, frozen_clock):
    site = make_site(per_address=1)
    clients = [TestClient(site.app, client=(f"2001:db8::{n}", 1)) for n in range(31)]  # one subscriber
    assert [client.get("/").status_code for client in clients] == [200] * 30 + [429]
    assert site.worker(address="2001:db8:1::1").work()


def test_one_address_cannot_hoard_sets_but_may_pass_any_number(make_site, frozen_clock):
    site = make_site(articles=15, per_address=2)
    assert len(site.worker().work()) == 5
    assert ["articles" in site.worker().start() for _ in range(3)] == [True, True, False]
