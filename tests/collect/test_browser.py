import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from causal_tagger.formats import write_articles
from causal_tagger.records import Article, Span

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")

HARD = Article("hard", "𠮷野熱", "𠮷野熱は𠮷野地方の発熱を起こし、\r\n激しい頭痛と\nか\u3099んこな咳を招く。")
MARKUP = Article("markup", "<b>$&題</b>", "<img src=x onerror=\"document.title='run'\"><script>alert(1)</script>&amp;")
CHECK = Article(
    "check", "霜", "霜は晴れて風の弱い夜に降り、農作物の被害を招く。", spans=[Span("PRO", 14, 17, "農作物")]
)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

# Finds characters as a reader does, by where they are drawn, knowing nothing of the page's own offsets.
CENTRES = """(wanted) => {
  const box = document.getElementById("text"), from = box.textContent.indexOf(wanted), centres = [];
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), range = new Range();
  for (let at = 0, node; (node = walker.nextNode()); at += node.length) {
    range.selectNode(node);
    const { x, y, width, height } = range.getBoundingClientRect();
    if (from <= at && at < from + wanted.length) centres.push([x + width / 2, y + height / 2]);
  }
  return [centres[0], centres.at(-1)];
}"""


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=quiet) as browser:
        yield browser


@pytest.fixture
def make_project(cli, tmp_path):
    def make(*options):
        write_articles([HARD, MARKUP], tmp_path / "abstracts.jsonl")
        write_articles([CHECK], tmp_path / "checks.jsonl")
        arguments = (
            "abstracts.jsonl --checks checks.jsonl --relation PRO --annotations 1 --pass-code PAY --fail-code NO"
        )
        cli("collect", "init", *arguments.split(), *options, cwd=tmp_path)
        return tmp_path / "collect.db"

    return make


@pytest.fixture
def visit(browser):
    problems, pages = [], []

    def open_page(address, **device):
        pages.append(page := browser.new_page(**device))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not problems


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def turn_to(page, article):
    expect(page.locator("#steps button")).to_have_count(3)
    for step in "123":
        press(page, step)
        if page.locator("#text").text_content() == article.text:
            return
    pytest.fail(f"{article.id} is not shown exactly as written")


def drag(page, text, backwards=False):
    first, last = page.evaluate(CENTRES, text)[:: -1 if backwards else 1]
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last, steps=4)
    page.mouse.up()


def finish(page, *with_nothing):
    for article in with_nothing:
        turn_to(page, article)
        press(page, "該当なし")
    press(page, "3")
    press(page, "提出する")


def marks_of(record):
    return [(span["start"], span["end"], span["confidence"]) for span in record["annotations"][0]["spans"]]


def test_dragging_earns_each_code_and_exact_offsets(make_project, serve, visit, export):
    project = make_project()
    address = serve(project)
    careless = visit(address)
    press(careless, "作業を始める")
    finish(careless, HARD, MARKUP, CHECK)
    expect(careless.locator("#code")).to_have_text("NO")

    page = visit(address)
    expect(page.locator("#examples mark").first).to_have_text("頭痛")
    press(page, "作業を始める")
    turn_to(page, HARD)
    drag(page, "発熱を")
    drag(page, "𠮷野地方の発熱")  # replaces the span that it overlaps
    drag(page, "頭痛と\nか\u3099", backwards=True)
    drag(page, "咳を")
    press(page, "自信なし")
    drag(page, "招く")
    page.reload()
    expect(page.locator("#marks li")).to_have_count(4)
    press(page, "元に戻す")
    expect(page.locator("#marks li")).to_have_count(3)
    turn_to(page, MARKUP)
    expect(page.locator("#question")).to_contain_text(MARKUP.title)
    assert page.locator("#work img, #work script, #work b").count() == 0
    turn_to(page, CHECK)
    drag(page, "農作物")
    finish(page, MARKUP)
    expect(page.locator("#code")).to_have_text("PAY")
    page.reload()
    expect(page.locator("#code")).to_have_text("PAY")

    hard, markup = export(project)
    assert marks_of(hard) == [(4, 11, 1), (21, 27, 1), (30, 32, 0)]
    assert [HARD.text[start:end] for start, end, _ in marks_of(hard)] == ["𠮷野地方の発熱", "頭痛と\nか\u3099", "咳を"]
    assert marks_of(markup) == []

    late = visit(address)
    expect(late.locator("#notice")).to_contain_text("すべて集まりました")
    press(late, "English")
    late.reload()
    expect(late.locator("#notice")).to_contain_text("We have all the answers")


def test_a_phone_marks_by_tapping_and_swiping_and_outlasts_a_lost_connection(make_project, serve, visit, export):
    project = make_project()
    page = visit(serve(project), **PHONE)
    press(page, "作業を始める")
    turn_to(page, HARD)
    for point in page.evaluate(CENTRES, "激しい頭痛"):
        page.touchscreen.tap(*point)
    (left, y), (right, _) = page.evaluate(CENTRES, "地方の発熱")
    touch = page.context.new_cdp_session(page)
    for kind, x in (("touchStart", left), ("touchMove", (left + right) / 2), ("touchMove", right)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#marks li")).to_have_count(2)
    turn_to(page, MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    turn_to(page, CHECK)
    drag(page, "農作物")
    page.context.set_offline(True)
    finish(page, MARKUP)
    expect(page.locator("#notice")).to_contain_text("接続できません")
    page.context.set_offline(False)
    press(page, "提出する")
    expect(page.locator("#code")).to_have_text("PAY")
    assert marks_of(export(project)[0]) == [(6, 11, 1), (18, 23, 1)]


def test_the_keyboard_marks_and_the_worker_is_sent_back_with_the_code(make_project, serve, browser, tmp_path, cli):
    cli("collect", "init", "-o", tmp_path / "platform.db")
    platform = serve(tmp_path / "platform.db")  # any local server can stand in for the platform
    with browser.new_page() as page:
        page.goto(serve(make_project("--redirect", platform + "?cc={code}")))
        press(page, "作業を始める")
        turn_to(page, CHECK)
        page.locator("#text").focus()
        for key in ["ArrowDown", *["ArrowRight"] * 4, "Enter", "ArrowRight", "ArrowRight", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator("#marks q")).to_have_text("農作物")
        finish(page, HARD, MARKUP)
        expect(page).to_have_url(platform + "?cc=PAY")
