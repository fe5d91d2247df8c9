import csv
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import networkx
import pyarrow.parquet as pq
import pytest
import rdflib

from causal_tagger import Article, Graph, InputError, Span, build_graph, export_graph, write_articles
from causal_tagger.graph.linking import Linker
from causal_tagger.graph.statements import REDIRECT, TITLE, Statement


@pytest.fixture(scope="module")
def graph(graph_file):
    with Graph(graph_file) as opened:
        yield opened


def brief(edges):
    return [(edge.cause, edge.polarity, edge.effect) for edge in edges]


def test_a_reversal_is_one_statement_and_both_ends_rank_higher(graph):
    (edge,) = graph.causes("脚気")
    assert brief([edge]) == [("ビタミンB1", "suppress", "脚気")]
    assert (edge.score, edge.both_ends) == (0.9, True)
    assert [(e.title, e.phrase, e.url, e.start) for e in edge.evidence] == [
        ("脚気", "ビタミンB1の欠乏", "https://example.org/1", 0),
        ("ビタミンB1", "脚気", None, 0),
    ]


def test_aliases_and_heads_link_and_a_contradiction_shows(graph):
    assert brief(graph.causes("チアミン")) == [("白米", "suppress", "ビタミンB1")]
    causes = graph.causes("心不全")
    assert brief(causes) == [
        ("運動", "suppress", "心不全"),
        ("脚気", "promote", "心不全"),
        ("運動", "promote", "心不全"),
    ]
    assert [edge.disputed for edge in causes] == [True, False, True]


def test_a_compound_is_not_its_last_word_and_an_ambiguous_title_needs_settling(graph):
    assert graph.causes("血圧") == []
    assert [edge.effect_linked for edge in graph.causes("低血圧")] == [False]
    assert brief(graph.causes("摩擦 (経済学)")) == [("関税", "promote", "摩擦 (経済学)")]
    assert [edge.effect_linked for edge in graph.causes("摩擦")] == [False, False]
    assert graph.path("白米", "熱") == []


@pytest.mark.parametrize(
    ("phrase", "inner", "links", "expected"),
    [
        ("鉄の欠乏", None, [(0, 4, "鉄")], ("鉄", -1)),
        ("鉄不足", None, [], ("鉄", -1)),
        ("鉄の崩壊", (0, 1), [], ("鉄", -1)),
        ("重い意識障害", (2, 4), [], ("意識障害", 1)),
        ("鉄の不足の解消", None, [], ("鉄", 1)),
        ("鉄の過剰摂取", None, [], ("鉄", 1)),
    ],
)
def test_less_of_a_thing_is_never_the_thing(phrase, inner, links, expected):
    linker = Linker(
        [*((title, TITLE, title) for title in ("鉄", "崩壊", "欠乏", "意識障害")), ("鉄不足", REDIRECT, "鉄")]
    )
    (argument,) = linker.arguments(
        Statement(0, "PRO", 0, 0, 1, phrase, [(*inner, 1)] if inner else [], links), "題", ""
    )
    assert (argument.name, argument.sign) == expected


def test_a_paths_polarity_is_the_product_and_its_hops_are_limited(graph):
    (path,) = graph.path("白米", "心不全")
    assert (path.polarity, [edge.effect for edge in path.edges]) == ("promote", ["ビタミンB1", "脚気", "心不全"])
    assert graph.path("白米", "心不全", hops=2) == []


@pytest.mark.parametrize("seed", range(3))
def test_paths_match_networkx(tmp_path, seed):
    chance, peer, articles = random.Random(seed), networkx.DiGraph(), []
    for cause in range(12):
        effects = chance.sample([n for n in range(12) if n != cause], 8 if cause < 2 else 2)
        scores = [round(chance.uniform(0.2, 1), 3) for _ in effects]
        peer.add_weighted_edges_from(
            (f"n{cause:02}", f"n{n:02}", score) for n, score in zip(effects, scores, strict=True)
        )
        spans = [Span("PRO", 3 * i, 3 * i + 3, score=score) for i, score in enumerate(scores)]
        articles.append(Article("", f"n{cause:02}", "".join(f"n{n:02}" for n in effects), spans=spans))
    build_graph(*articles, output=tmp_path / "g.db", progress=False)
    with Graph(tmp_path / "g.db") as graph:
        for a, b in (chance.sample(sorted(peer), 2) for _ in range(20)):
            found = [[a, *(edge.effect for edge in path.edges)] for path in graph.path(a, b, hops=4, limit=1000)]
            assert sorted(found) == sorted(networkx.all_simple_paths(peer, a, b, 4))


def test_a_dump_brings_redirects_wikilinks_and_urls(tmp_path):
    pages = {"喫煙": "'''喫煙'''は[[悪性腫瘍|癌]]や心筋こうそくを引き起こす。", "心筋こうそく": "#転送 [[心筋梗塞]]"}
    body = "".join(
        f"<page><title>{k}</title><ns>0</ns><revision><text>{v}</text></revision></page>" for k, v in pages.items()
    )
    site = "<siteinfo><base>https://example.org/wiki/Main</base></siteinfo>"
    (tmp_path / "a.xml").write_text(f"<mediawiki>{site}{body}</mediawiki>", encoding="utf-8")
    assert build_graph(tmp_path / "a.xml", output=tmp_path / "g.db", progress=False).articles == 1
    edges = Graph(tmp_path / "g.db").effects("喫煙")
    assert {edge.effect for edge in edges} == {"悪性腫瘍", "心筋梗塞"}
    assert edges[0].evidence[0].url == "https://example.org/wiki/%E5%96%AB%E7%85%99"


def test_the_commands(cli, graph_file):
    assert "脚気: [ビタミンB1の欠乏]で起こり" in cli("graph", "causes", graph_file, "脚気").stdout
    assert "\x01" not in cli("graph", "effects", graph_file, "心不全").stdout
    (path,) = json.loads(cli("graph", "path", graph_file, "ビタミンB1", "心不全", "--json").stdout)
    assert path["polarity"] == "suppress" and path["edges"][0]["evidence"][0]["id"] == "脚気"
    assert "Did you mean 心不全" in cli("graph", "causes", graph_file, "心不善", status=2).stderr


def test_every_export_has_the_same_edges(graph, graph_file, tmp_path):
    for name in ("a.graphml", "a.ttl", "a.parquet", "neo4j"):
        export_graph(graph_file, tmp_path / name)
    turtle = rdflib.Graph().parse(tmp_path / "a.ttl")
    with (tmp_path / "neo4j/relationships.csv").open(encoding="utf-8", newline="") as rows:
        counts = [
            networkx.read_graphml(tmp_path / "a.graphml").number_of_edges(),
            len(list(turtle.subjects(rdflib.RDF.type, rdflib.RDF.Statement))),
            sum(str(predicate).endswith(("promotes", "suppresses")) for predicate in turtle.predicates()),
            pq.read_table(tmp_path / "a.parquet").num_rows,
            len(list(csv.DictReader(rows))),
        ]
    assert counts == [len(list(graph.edges()))] * 5 == [11] * 5


def test_a_graph_is_replaced_only_by_a_graph(graph_file, tmp_path):
    copy = shutil.copy(graph_file, tmp_path / "g.db")
    with pytest.raises(InputError, match="no relation was found"):
        build_graph(Article("1", "雪", "白い。", spans=[]), output=copy, progress=False)
    with pytest.raises(InputError, match="is a graph"):
        write_articles([Article("1", "", "雪")], copy, "jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["g.db"] and Graph(copy).causes("脚気")


def test_format_1_opens(tiny_model):
    assert brief(Graph(tiny_model.with_name("graph-v1.db")).causes("脚気")) == [("ビタミンB1", "suppress", "脚気")]


def test_a_killed_build_goes_on(cli, tmp_path):
    count = 40_000
    write_articles(
        (Article("", f"題{n}", f"題{n + 1}", spans=[Span("PRO", 0, len(f"題{n + 1}"))]) for n in range(count)),
        tmp_path / "a.jsonl",
    )
    arguments = ["graph", "build", "a.jsonl", "--workers", "1"]
    saving_often = "import causal_tagger.job.resume as r; r.SAVE_SECONDS = 0; import causal_tagger.cli as c; c.main()"
    with subprocess.Popen([sys.executable, "-c", saving_often, *arguments], cwd=tmp_path) as process:
        saved = None
        while not saved and process.poll() is None:
            time.sleep(0.02)
            staging = f"file:{tmp_path}/graph.db.partial/staging.db?mode=ro"
            with suppress(sqlite3.Error), closing(sqlite3.connect(staging, uri=True)) as db:
                saved = db.execute("SELECT * FROM progress").fetchone()
        process.kill()
    messages = cli(*arguments, cwd=tmp_path).stderr
    assert "Going on after" in messages and f"{count:,} articles gave {count:,} statements" in messages
