"""review: the page in Chromium, and its server."""

import os
import re
import shutil
import signal
import time

import pytest
from playwright.sync_api import expect, sync_playwright
from support import Server, answers, fashion, is_right, read, write_album, write_scenes

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)  # Enough under ThreadSanitizer too.


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-sandbox"])


@pytest.fixture
def serve(cli):
    servers = []
    yield lambda *arguments: servers.append(Server(cli, *arguments)) or servers[-1]
    for server in servers:
        server.stop(signal.SIGKILL)


@pytest.fixture
def visit(browser, request):
    context, errors = browser.new_context(viewport={"width": 1360, "height": 860}), []

    def open_page(server):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda sent: sent.url.startswith(server.address) or errors.append(sent.url))
        page.goto(server.address)
        expect(page.locator(".card.cursor")).to_be_visible()
        return page

    yield open_page
    if folder := os.environ.get("FEWSIGHT_SCREENSHOTS"):
        context.pages[-1].screenshot(path=f"{folder}/{request.node.name}.png")
    context.close()
    assert not errors


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key) if re.fullmatch(r".|[A-Z][A-Za-z+]+", key) else page.keyboard.type(key)
    expect(page.locator("#status")).to_have_text(re.compile("^Saved(?!,)"))


def current(page):
    expect(page.locator(".card.cursor")).to_have_attribute("title", re.compile("."))
    return page.locator(".card.cursor").get_attribute("title")


def given(out):
    return {row["id"]: row["label"] for row in read(out / "labels.csv") if row["guess"] != "(taken back)"}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_from_an_unlabelled_folder_to_an_export(cli, serve, visit, album, tmp_path):
    out, keys = tmp_path / "out", {}
    page = visit(server := serve(album, "-o", out, "--features=builtin"))
    for _ in range(8):
        kind = current(page).rstrip("0123456789.jpg")
        press(page, *([keys[kind]] if kind in keys else ["l", kind, "Enter"]))
        keys.setdefault(kind, str(len(keys) + 1))
    assert len(given(out)) == 8 and is_right(given(out))
    expect(page.locator(".card .caption", has_text="%")).to_have_count(12)

    before, wrong = given(out), current(page)
    press(page, keys["down" if wrong.startswith("across") else "across"])
    assert not is_right(given(out))
    press(page, "u")
    assert given(out) == before and current(page) == wrong

    other = visit(server)  # A second tab, which the first does not know of.
    press(other, "Enter")
    press(page, "End", "Shift+ArrowLeft", "Enter")
    kept = given(out)
    assert len(kept) >= 10 and is_right(kept)
    assert "another review" in cli.attempt("review", out).stderr
    server.stop(signal.SIGKILL)
    page.keyboard.press("Home"), page.keyboard.press("2")
    expect(page.locator("#status")).to_contain_text("Not saved")

    page = visit(server := serve(out))
    expect(page.locator("#figures")).to_contain_text(f"{len(kept)}of 20")
    page.get_by_role("button", name="down").click()
    press(page, "r", "=<img src=x>", "Enter")
    expect(page.get_by_role("button", name="=<img src=x>")).to_contain_text("10")
    page.get_by_role("button", name="Audit").click()
    press(page), press(page, "Enter", "Enter", "Enter")
    expect(page.locator("#figures")).to_contain_text("100%right in 3 audited")
    assert server.stop() == 130
    cli.run("export", out, "--to", "folders", "-o", tmp_path / "sorted")
    assert sorted(len(list(path.iterdir())) for path in (tmp_path / "sorted").iterdir()) == [10, 10]
    written = (out / "labels.csv").read_bytes()
    cli.run("classify", album, "--labels", out / "labels.csv", "--features=builtin", "-o", out)
    assert (out / "labels.csv").read_bytes() == written and b"'=<img" in written


def test_topics_are_named_and_kept(cli, serve, visit, tmp_path):
    out = cli.job("topics", write_album(tmp_path / "album"), "--topics", 2, "--features=builtin")
    page = visit(server := serve(out))
    for _ in range(2):
        press(page, "t", current(page).rstrip("0123456789.jpg"), "Enter")
    server.stop()
    assert is_right(answers(out)) and set(answers(out / "topics").values()) == {"topic-1", "topic-2"}
    expect(visit(serve(out)).get_by_role("button", name="topic-2")).to_be_visible()


def test_only_the_cards_in_sight_load(cli, serve, visit):
    images, truth = fashion(10000)
    out = cli.job("classify", cli.array(images), "--labels", cli.table("id,label", enumerate(truth[:60])))
    page, loaded = visit(serve(out)), []
    page.on("request", lambda sent: "/tile/" in sent.url and loaded.append(sent.url))
    page.get_by_role("button", name="All").click()
    press(page), press(page, "End", "l", "new", "Enter")
    assert len(loaded) < 250 and page.locator(".card").count() < 100 and len(given(out)) == 1
    assert int(page.get_by_role("button", name="new").locator("small").inner_text().replace(",", "")) > 1


def test_tags_are_corrected_and_learnt_from(cli, serve, visit, album):
    tags = cli.table("id,tags", [(path.name, path.name.rstrip("0123456789.jpg")) for path in album.iterdir()])
    out = cli.job("tag", album, "--tags", tags, "--regions=grid", "--features=builtin")
    page = visit(serve(out))
    press(page, "x", "l", "other", "Enter", "Enter", "Space")
    assert sorted(row["label"] or row["guess"] for row in read(out / "labels.csv"))[::2] == ["(rejected)", "other"]
    wait_for(lambda: {"(rejected)", "other"} <= {row["label"] or row["guess"] for row in read(out / "results.csv")})


def test_boxes_are_judged_drawn_and_trained_on(cli, serve, visit, tmp_path):
    boxes = write_scenes(tmp_path / "scenes", range(12))
    out = cli.job(
        "detect", tmp_path / "scenes", "--features=hog", "--boxes", cli.table("id,label,x,y,width,height", boxes[:16])
    )
    page = visit(serve(out))
    press(page, "End", "Space")
    expect(page.locator("#stage rect.guessed")).to_have_count(2)
    press(page, "Enter", "x", "b", "Shift+ArrowRight", "Control+ArrowDown")
    frame = page.locator("#stage svg").bounding_box()
    page.mouse.move(x := frame["x"] + frame["width"] / 2, y := frame["y"] + frame["height"] / 2)
    page.mouse.down(), page.mouse.move(x + frame["height"] / 4, y + frame["height"] / 8), page.mouse.up()
    expect(page.locator("#stage rect")).to_have_count(4)
    rows = read(out / "labels.csv")
    assert [(bool(row["label"]), bool(row["guess"])) for row in rows] == [
        (True, False),
        (False, True),
        (True, False),
        (True, False),
    ]
    assert [[float(row[k]) for k in ("x", "y", "width", "height")] for row in rows[2:]] == [
        pytest.approx(box, abs=0.5) for box in ([96, 66.4, 50.4, 32], [120, 80, 40, 20])
    ]
    press(page, "g")
    wait_for(lambda: cli.json("info", out)["labels"] == 19)


def test_the_server_answers_only_its_own_page(serve, album, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "labels.csv").write_text(theirs := "file;class;note\nDOWN1;down;mine\n")
    server = serve(album, "-o", out, "--features=builtin")
    answer = {"changes": [{"cards": [0], "rows": [{"label": "x"}]}]}
    assert [server.request(path) for path in ("", "tile/19", "tile/20", "/", "/state", "../../etc/passwd")] == [
        200,
        200,
        400,
        403,
        403,
        404,
    ]
    assert (
        server.request("state", Host="example.com")
        == server.request("answers", answer, Origin="http://example.com")
        == 403
    )
    for bad in (
        {"cards": [-1], "rows": None},
        {"cards": [0], "rows": [{"label": "a\nb"}]},
        {"cards": [0], "rows": []},
        7,
    ):
        assert server.request("answers", {"changes": [bad]}) == 400
    assert (out / "labels.csv").read_text() == theirs
    assert server.request("answers", answer) == 200
    assert given(out) == {"across0.jpg": "x", "down1.jpg": "down"} and (out / "labels.kept-1.csv").read_text() == theirs
