import json
from itertools import islice

import httpx

from causal_tagger.corpus.gold import with_gold
from causal_tagger.formats import read_articles, write_articles


def test_collect_export_aggregate_train_tag(cli, serve, tiny_settings, tmp_path):
    def run(command, *more):
        return cli(*command.split(), *more, cwd=tmp_path).stdout

    corpus = [with_gold(article) for article in islice(read_articles("starter"), 90)]
    abstracts, gold = corpus[:60], {article.text: article.spans for article in corpus}
    write_articles(abstracts, tmp_path / "abstracts.jsonl")
    write_articles(corpus[60:], tmp_path / "checks.jsonl")
    run("collect init abstracts.jsonl --checks checks.jsonl --annotations 2 --set-size 31")

    def answer(text, relation):
        return [{"start": s.start, "end": s.end, "confidence": 1} for s in gold[text] if s.label == relation]

    address = serve(tmp_path / "collect.db")
    for _ in range(2):
        with httpx.Client(base_url=address, trust_env=False, timeout=60) as worker:
            worker.get("/")
            while "articles" in (assigned := worker.post("/api/sets").json()):
                answers = [answer(shown["text"], assigned["relation"]) for shown in assigned["articles"]]
                worker.post(f"/api/sets/{assigned['token']}", json={"answers": answers}).raise_for_status()
    assert assigned == {"reason": "finished"}

    def places(articles):
        return {a.text: {(span.label, span.start, span.end) for span in a.spans} for a in articles}

    run("collect export -o votes.jsonl")
    run("collect export --format brat -o votes")
    for source in ("votes", "votes.jsonl"):
        run(f"aggregate {source} --method agreement -o agreed.jsonl")
        assert places(read_articles(tmp_path / "agreed.jsonl")) == places(abstracts)
    assert "PRO_BY" in run("analyze votes.jsonl --json")

    run("train --corpus agreed.jsonl -o model", *(f"--set={setting}" for setting in tiny_settings))
    tagged = [json.loads(line) for line in run("tag checks.jsonl --model model --min-score 0.001").splitlines()]
    assert [record["title"] for record in tagged] == [article.title for article in corpus[60:]]
    assert any(record["spans"] for record in tagged)

    run("collect init abstracts.jsonl --checks checks.jsonl --model model -o next-round.db")
    assert json.loads(run("collect status next-round.db --json"))["articles"] == 60
