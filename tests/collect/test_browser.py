import pytest
from playwright.sync_api import expect

from causal_tagger.formats import write_articles
from causal_tagger.records import Article, Span

HARD = Article("hard", "𠮷野熱", "𠮷野熱は𠮷野地方の発熱を起こし、\r\n激しい頭痛と\nか\u3099んこな咳を招く。")
MARKUP = Article("markup", "<b>$&題</b>", "<img src=x onerror=\"document.title='run'\"><script>alert(1)</script>&amp;")
CHECK = Article(
    "check", "霜", "霜は晴れて風の弱い夜に降り、農作物の被害を招く。", spans=[Span("PRO", 14, 17, "農作物")]
)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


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


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def turn_to(page, article):
    expect(page.locator("#steps button")).to_have_count(3)
    for step in "123":
        press(page, step)
        if page.locator("#text").text_content() == article.text:
            return
    pytest.fail(f"{article.id} is not shown exactly as written")


def finish(page, *with_nothing):
    for article in with_nothing:
        turn_to(page, article)
        press(page, "該当なし")
    press(page, "3")
    press(page, "提出する")


def marks_of(record):
    return [(span["start"], span["end"], span["confidence"]) for span in record["annotations"][0]["spans"]]


def test_dragging_earns_each_code_and_exact_offsets(make_project, serve, visit, export, drag, centres):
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


def test_a_phone_marks_by_tapping_and_swiping_and_outlasts_a_lost_connection(
    make_project, serve, visit, export, drag, centres
):
    project = make_project()
    page = visit(serve(project), **PHONE)
    press(page, "作業を始める")
    turn_to(page, HARD)
    for point in centres(page, "激しい頭痛"):
        page.touchscreen.tap(*point)
    (left, y), (right, _) = centres(page, "地方の発熱")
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


@pytest.fixture
def started(make_project, serve, visit):
    def start(**device):
        page = visit(serve(make_project()), **device)
        press(page, "作業を始める")
        return page

    return start


def test_two_tabs_share_one_draft_and_a_drag_takes_what_selection_would(started, visit, drag):
    first = started()
    turn_to(first, MARKUP)
    press(first, "該当なし")
    second = visit(first.url, beside=first)
    turn_to(second, CHECK)
    drag(second, "農作物", beyond=13)  # a little into each neighbour
    second.close()
    press(first, "次へ")
    expect(first.locator("#text")).to_be_focused()
    first.reload()
    turn_to(first, CHECK)
    expect(first.locator("#marks q")).to_have_text("農作物")
    expect(first.locator("#deadline")).to_contain_text("提出期限")


def test_a_double_tap_does_one_thing(started, drag):
    page = started(**PHONE)
    turn_to(page, CHECK)
    for phrase in ("晴れて", "農作物"):
        drag(page, phrase)
    page.get_by_role("button", name="削除").first.dblclick()
    expect(page.locator("#marks li")).to_have_count(1)
    assert min(button.bounding_box()["height"] for button in page.locator("#work button:visible").all()) >= 44
    press(page, "1")
    press(page, "該当なし")
    page.evaluate("document.getElementById('next').addEventListener('click', () => text.style.paddingBottom = '300px')")
    page.locator("#next").dblclick()
    expect(page.locator(".ct-picked")).to_have_count(0)
    expect(page.locator("#steps [aria-current]")).to_have_text("2")


def test_a_lost_reply_a_later_edit_and_earlier_codes(started, drag):
    page = started()
    turn_to(page, CHECK)
    drag(page, "農作物")
    page.route("**/api/sets/*", lambda route: (route.fetch(), route.abort()), times=1)
    finish(page, HARD, MARKUP)
    expect(page.locator("#notice")).to_contain_text("接続できません")
    turn_to(page, HARD)
    drag(page, "発熱を")
    press(page, "1")
    press(page, "提出する")
    expect(page.locator("#notice")).to_contain_text("反映されていません")
    expect(page.locator("#code")).to_have_text("PAY")


def test_a_stalled_server_shows_and_times_out(started):
    page = started()
    page.evaluate(
        "() => { const real = AbortSignal.timeout; AbortSignal.timeout = () => real.call(AbortSignal, 1500); }"
    )
    stalled = []
    page.route("**/api/sets/*", lambda route: stalled.append(route))
    finish(page, HARD, MARKUP, CHECK)
    expect(page.locator("#notice")).to_contain_text("送信中")
    expect(page.locator("#retry")).to_be_visible()
    stalled[0].abort()


def test_an_offer_that_others_finish_gives_way_and_codes_stay_in_sight(make_site, serve, visit):
    site = make_site(articles=1, annotations=1, relations=("PRO", "SUP"), pass_code="PAY", fail_code="NO")
    page = visit(serve(site.path))
    expect(page.locator("#limit")).to_contain_text("60 分")
    offered = "PRO" if "引き起こす" in page.text_content("#task") else "SUP"
    site.worker(relation=offered, worker="yahoo:123").work()
    press(page, "作業を始める")
    expect(page.locator("#notice")).to_contain_text("別の作業があります")
    page.mouse.click(1, 1)
    press(page, "作業を始める")
    for step in "12":
        press(page, step)
        press(page, "該当なし")
    press(page, "提出する")
    press(page, "次のセットへ")
    expect(page.locator("#codes b")).to_have_text("NO")


def test_an_owners_instructions_stand_alone_and_a_failed_start_can_be_retried(make_project, serve, visit, tmp_path):
    (tmp_path / "own.yaml").write_text(
        'PRO: {question: 結果は？, explanation: {ja: "{title}の\\n結果"}}', encoding="utf-8"
    )
    page = visit(serve(make_project("--instructions", "own.yaml")))
    page.route("**/api/sets/current*", lambda route: route.abort(), times=1)
    page.reload()
    press(page, "もう一度")
    expect(page.locator("#explanation")).to_be_visible()
    assert page.inner_text("#explanation") == "見出し語の\n結果"
    expect(page.locator(".bundled:visible")).to_have_count(0)
    press(page, "作業を始める")
    turn_to(page, CHECK)
    expect(page.locator("#title")).to_have_text("霜")
