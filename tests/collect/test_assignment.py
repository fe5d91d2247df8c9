import time
from collections import Counter
from dataclasses import replace

import pytest

from causal_tagger.collect.results import collected_articles, progress
from causal_tagger.records import Span


def titles(assigned, prefix=""):
    return [article["title"] for article in assigned["articles"] if article["title"].startswith(prefix)]


def votes(site):
    return {article.title: len(article.annotations) for article in collected_articles(site.project)}


@pytest.fixture
def wait(monkeypatch):
    def advance(hours):
        later = time.time() + 3600 * hours
        monkeypatch.setattr(time, "time", lambda: later)

    return advance


def test_the_neediest_articles_come_first(make_site):
    site = make_site(articles=9, annotations=3)
    for round_number in (1, 2, 3):
        handed_out = [title for _ in range(3) for title in titles(site.worker().start(), "記事")]
        assert len(set(handed_out)) == 9, round_number


def test_collection_stops_at_the_target(make_site):
    site = make_site(articles=7)
    first = site.worker()
    assert [len(titles) for titles in first.work()] == [4, 4, 2]
    assert first.start() == {"reason": "exhausted"}
    site.worker().work()
    assert votes(site) == {f"記事{n}": 2 for n in range(7)}
    assert site.worker().get("/api/offer").json() == {"reason": "finished"}


def test_nobody_sees_an_article_or_a_check_twice_for_one_relation(make_site):
    site = make_site(articles=18, annotations=5, checks=6)
    worker, seen = site.worker(worker="mika"), []
    for _ in range(2):
        seen += titles(assigned := worker.start())
        worker.submit(assigned)
    seen += titles(site.worker(worker="mika").start())  # another device
    worker.query = {"worker": "another-name"}
    renamed = titles(worker.start())
    assert len(set(seen)) == len(seen) == 12
    assert len(renamed) == 4 and not set(renamed) & set(seen[:8])


@pytest.mark.parametrize(("repeat_checks", "sets"), [(False, 2), (True, 4)])
def test_work_ends_when_the_checks_run_out(make_site, repeat_checks, sets):
    assert len(make_site(articles=12, checks=2, repeat_checks=repeat_checks).worker().work()) == sets


def test_the_check_takes_every_position_and_all_checks_take_turns(make_site):
    site = make_site(articles=30, annotations=10, checks=20)
    sets = [titles(site.worker().start()) for _ in range(100)]
    checks = [[(at, title) for at, title in enumerate(shown) if "確認" in title] for shown in sets]
    assert {len(found) for found in checks} == {1}
    assert {found[0][0] for found in checks} == {0, 1, 2, 3}
    assert len({found[0][1] for found in checks[:20]}) == 20
    assert max(Counter(frozenset(t for t in shown if "記事" in t) for shown in sets).values()) < 5


@pytest.mark.parametrize(("articles", "familiar"), [(3, True), (6, False)])
def test_knowing_an_article_from_another_relation_does_not_single_out_the_check(make_site, articles, familiar):
    site = make_site(articles=articles, annotations=1, relations=("PRO", "SUP"), checks=50)
    worker = site.worker(relation="PRO")
    first = worker.start()
    worker.submit(first)
    if not familiar:  # others have done those three for SUP
        numbers = [(int(title[2:]),) for title in titles(first, "記事")]
        site.project.db.executemany("UPDATE needs SET room = 0 WHERE relation = 'SUP' AND article = ?", numbers)
    worker.query = {"relation": "SUP"}
    assert [title in titles(first) for title in titles(worker.start())] == [familiar] * 4


def test_a_worker_stays_with_one_relation(make_site):
    worker, relations = make_site(relations=("PRO", "SUP")).worker(), []
    while "articles" in (assigned := worker.start()):
        relations.append(assigned["relation"])
        worker.submit(assigned)
    assert relations in (["PRO", "PRO", "SUP", "SUP"], ["SUP", "SUP", "PRO", "PRO"])


def test_rejected_sets_are_kept_but_free_their_articles(make_site):
    site = make_site(articles=12, annotations=1, max_failures=2)
    assert len(site.worker().work(marks=[])) == 2
    assert votes(site) == {}
    rejected = list(collected_articles(site.project, rejected=True))
    assert [vote.extra for article in rejected for vote in article.annotations] == [{"status": "rejected"}] * 6
    site.worker().work()
    assert len(votes(site)) == 12


def test_reading_the_instructions_reserves_nothing_and_starting_twice_gives_one_set(make_site):
    site = make_site(articles=3, annotations=1)
    assert site.worker().get("/api/offer").json()["relation"] == "PRO"
    worker = site.worker()
    assert worker.get("/api/sets/current").json() is None
    assert worker.start() == worker.start() == worker.get("/api/sets/current").json()
    assert site.worker().start() == {"reason": "busy"}


@pytest.mark.parametrize("overtaken", [False, True])
def test_an_expired_set_still_pays_and_its_answers_are_kept(make_site, wait, overtaken):
    site = make_site(articles=3, annotations=1, pass_code="PAY", fail_code="NO")
    slow = site.worker()
    assigned = slow.start()
    wait(hours=2)
    assert progress(site.project)["relations"]["PRO"]["sets"]["expired"] == 1
    assert site.worker().get("/api/offer").status_code == 200
    if overtaken:
        assert len(site.worker().work()) == 1
    assert slow.submit(assigned).json()["code"] == "PAY"
    assert list(votes(site).values()) == [1 + overtaken] * 3
    assert site.worker().start() == {"reason": "finished"}


def test_late_answers_fill_the_places_of_one_who_walks_away(make_site, wait):
    site = make_site(articles=3, annotations=1)
    slow = site.worker()
    assigned = slow.start()
    wait(hours=2)
    site.worker().start()
    slow.submit(assigned)
    assert list(votes(site).values()) == [1, 1, 1]
    wait(hours=4)
    assert site.worker().start() == {"reason": "finished"}


def test_a_set_is_closed_a_day_after_it_expires(make_site, wait):
    worker = make_site().worker()
    assigned = worker.start()
    wait(hours=26)
    assert worker.submit(assigned).json() == {"reason": "expired"}
    assert worker.start()["token"] != assigned["token"]


def test_the_least_certain_articles_are_finished_first(make_site):
    class Tagger:
        labels = ("PRO",)

        def tag_many(self, articles, min_score):
            for number, article in enumerate(articles):  # the later, the nearer to an even chance
                yield replace(article, spans=[Span("PRO", 0, 1, score=1 - number / 200)])

    site = make_site(articles=60, tagger=Tagger())
    handed_out = [int(title[2:]) for _ in range(20) for title in titles(site.worker().start(), "記事")]
    assert set(handed_out[:3]) == {57, 58, 59}
    assert Counter(handed_out) == dict.fromkeys(range(30, 60), 2)
