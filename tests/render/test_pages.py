from playwright.sync_api import expect

from causal_tagger import Annotation, Article, Mark, Span, analyze, write_articles
from causal_tagger.reports.analysis import write_report

NESTED = [Span("PRO", 3, 7, score=0.9), Span("SUP", 3, 5, score=0.98)]


def test_the_tag_page_is_searched_and_filtered(tmp_path, visit):
    bare = [Article(f"b{n}", "雪", "雪は白い。", spans=[]) for n in range(30)]
    tagged = [
        Article(f"t{n}", "脳炎", f"脳炎は意識障害を招く。\u202e{n}", spans=NESTED, extra={"title_guessed": True})
        for n in range(60)
    ]
    write_articles(bare + tagged, tmp_path / "a.html")
    page = visit((tmp_path / "a.html").as_uri(), color_scheme="dark")
    expect(page.locator("#shown")).to_have_text("60 of 90 articles")
    expect(page.locator("article:visible").first).to_contain_text("subject taken from the text")
    assert page.evaluate("window.find('意識障害を')")
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(20, 24, 31)"
    page.evaluate("scrollTo(0, 99999)")
    page.fill("#search", "意識障害　t1")
    expect(page.locator("#shown")).to_have_text("11 of 90 articles")
    expect(page.locator("article:visible").first).to_be_in_viewport()
    page.select_option("#kind", "bare")
    page.goto("data:text/html,")
    page.go_back()
    expect(page.locator("#shown")).to_have_text("0 of 90 articles")
    expect(page.locator("#kind")).to_have_value("bare")


def test_the_heat_map_says_who_voted(tmp_path, visit):
    def voted(name, *workers):
        return Article(
            name, "雪", "雪は事故を招く。", [Annotation(w, "PRO", [Mark(2, 4)] * (w in workers)) for w in "abc"]
        )

    write_report(analyze([voted("all", *"abc"), voted("two", *"ab"), voted("one", "c")]), tmp_path / "a.html")
    page = visit((tmp_path / "a.html").as_uri(), has_touch=True)
    page.select_option("#kind", "disputed")
    page.select_option("#worker", label="a")
    expect(page.locator("article:visible h3 small")).to_have_text("two")
    page.locator("article:visible .ct-votes").tap()
    expect(page.locator("#detail")).to_have_text("PRO 2/3: a, b")
