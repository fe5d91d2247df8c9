import shutil

import lxml.html
import pytest

from causal_tagger import Article, Span, evaluate
from causal_tagger.reports.evaluation import write_report

TEXT = "喫煙は肺癌と血小板の減少を招く。"
HOSTILE = '</script><img src=x onerror="document.title=1">$\\x{$'


def corpus(*spans_of_each):
    titles = ["甲", "乙", HOSTILE]
    return [Article(str(i), titles[i], TEXT + HOSTILE, spans=spans) for i, spans in enumerate(spans_of_each)]


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    right, odd = Span("PRO", 3, 5, score=0.9), Span(HOSTILE, 0, 2, score=0.4)
    gold = corpus([right], [Span("SUP", 6, 9)], [])
    result = evaluate(gold, predictions=corpus([right], [], [odd]), against=corpus([right], [], []))
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(result, path)
    return path


def test_the_page_is_self_contained_and_markup_stays_text(comparison):
    page = lxml.html.parse(comparison)
    assert {link[:5] for link in page.xpath("//@src | //@href")} == {"data:"}
    assert len(page.xpath("//script")) == 1
    assert page.xpath("//article/h3/bdi")[2].text == HOSTILE
    assert page.xpath("//li/@data-kind") == ["missed", "missed", "spurious"]


def test_a_model_gets_every_plot(tiny_model, cli, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    (model / "metrics.csv").write_text("epoch,step,train_loss,dev_f1\n0,9,1.5,\n0,9,,0.2\n1,19,,0.3\n")
    table = cli("evaluate", "--model", model, "--against", tiny_model, "--report", tmp_path / "r.html").stdout
    assert "+0.000 [+0.000, +0.000]" in table
    assert lxml.html.parse(tmp_path / "r.html").xpath("//img/@alt")[:4] == [
        "Precision against recall",
        "Calibration",
        "Learning curve: training loss",
        "Learning curve: dev F1",
    ]


def test_the_filters_in_a_browser(comparison, visit):
    page = visit(comparison.as_uri(), viewport={"width": 360, "height": 740})

    def shown():
        return page.locator("article:not([hidden]) h3 small").all_text_contents()

    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator(".headline").bounding_box()["y"] < 400
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert shown() == ["0", "1", "2"]
    for kind, expected in {"missed": ["1"], "differ": ["2"], "right1": ["2"], "right0": [], "any": ["1", "2"]}.items():
        page.select_option("#kind", kind)
        assert shown() == expected
    page.select_option("#system", "s1")
    assert shown() == ["1"]
    page.select_option("#label", label="SUP")
    assert shown() == ["1"]
    page.fill("#search", "甲")
    assert page.text_content("#shown") == "0 of 3 articles"
    assert page.title().startswith("Evaluation")
