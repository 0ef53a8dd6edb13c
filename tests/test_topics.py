"""topics, and what its results lead to."""

import shutil

import numpy as np
import pytest
from PIL import Image
from support import SAMPLES, answers, blobs, read, rendered

SCENES = ["baboon.jpg", "building.jpg", "graf1.png", "messi5.jpg", "starry_night.jpg", "board.jpg"]
STRAYS = ["apple.jpg", "butterfly.jpg", "sudoku.png", "home.jpg", "rubberwhale1.png", "smarties.png", "aero1.jpg"]
WORDS = ("--features", "words")


def write_views(folder, scenes, seeds=range(6)):
    folder.mkdir(exist_ok=True)
    for name in scenes:
        whole = Image.open(SAMPLES / name).convert("RGB").resize((400, 300))
        for seed in seeds:
            rng = np.random.default_rng(seed)
            left, top, right, bottom = rng.integers(25, 80, 4)
            view = whole.rotate(rng.uniform(-12, 12), Image.BILINEAR).crop((left, top, 400 - right, 300 - bottom))
            view.save(folder / f"{name[:-4]}-{seed}.jpg")
    return folder


def groups(out):
    """The scenes in each topic."""
    found = {}
    for name, topic in answers(out).items():
        found.setdefault(topic, set()).add(name.split("-")[0])
    return found


def documents(count=150, seed=0):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(0.03, (count, 400))
    for i in range(count):
        counts[i, i % 3 * 20 : i % 3 * 20 + 20] += rng.poisson(0.8, 20)
    return counts


def write_market(path, counts):
    lines = [f"{i + 1} {j + 1} {counts[i, j]}" for i, j in zip(*counts.nonzero(), strict=True)]
    size = f"{len(counts)} {counts.shape[1]} {len(lines)}"
    path.write_text("\n".join(["%%MatrixMarket matrix coordinate integer general", size, *lines]))
    return path


@pytest.fixture
def photos(tmp_path):
    return write_views(write_views(tmp_path / "photos", SCENES), STRAYS, [0])


@pytest.mark.parametrize("options", [WORDS, (), ("--features", "dinov2-small,words")])
@pytest.mark.slow
def test_it_finds_the_scenes_and_places_new_views(cli, photos, tmp_path, options):
    out = cli.job("topics", photos, *options)
    found = groups(out)
    assert len(found.pop("")) >= len(STRAYS) - 2
    assert sorted(sum(f"{scene}.jpg" in SCENES or scene == "graf1" for scene in s) for s in found.values()) == [1] * 6
    placed = groups(cli.job("apply", out, write_views(tmp_path / "new", [*SCENES, "stuff.jpg"], [11])))
    assert placed.pop("") == {"stuff"}
    assert len(placed) == 6 and all(scenes <= found[topic] for topic, scenes in placed.items())
    page = rendered(out)
    assert page.count("Interference with topic-") == 6 and "Show where each topic's words are" in page
    assert "In no topic" in page


@pytest.mark.slow
def test_threads_and_the_cache_change_no_byte(cli, photos):
    outs = [cli.job("topics", photos, *WORDS, *more) for more in (("--threads", 1), (), ("--no-cache",))]
    for name in ("results.csv", "model.fewsight"):
        assert len({(out / name).read_bytes() for out in outs}) == 1


@pytest.mark.slow
def test_it_leaves_classify_the_very_vectors_that_it_would_compute(cli, photos):
    cli.job("topics", photos)
    entries = cli.run("cache").stdout
    assert np.array_equal(cli.matrix(photos), cli.matrix(photos, "--no-cache"))
    assert cli.run("cache").stdout.split(",")[0] == entries.split(",")[0]


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.slow
def test_renamed_topics_are_labels(cli, photos, columns):
    out = cli.job("topics", photos, *WORDS)
    topics = answers(out)
    lines = (out / "results.csv").read_text().splitlines()
    lines.append(f"baboon-0.jpg,{topics['board-0.jpg']},0.2,{topics['board-0.jpg']}")
    for scene in ("baboon", "board"):
        lines = [line.replace(topics[f"{scene}-0.jpg"], scene, columns) for line in lines]
    (out / "results.csv").write_text("\n".join(lines))
    named = answers(cli.job("classify", photos, "--labels", out / "results.csv", *WORDS))
    assert set(named.values()) == {"baboon", "board"}
    assert all(named[f"{scene}-{i}.jpg"] == scene for scene in ("baboon", "board") for i in range(6))


@pytest.mark.parametrize("options", [WORDS, ()])
@pytest.mark.slow
def test_unrelated_photos_give_none_and_one_subject_gives_one(cli, tmp_path, options):
    unrelated, out = write_views(tmp_path / "unrelated", SCENES + STRAYS, [0]), cli.fresh()
    assert "No topics" in cli.run("topics", unrelated, *options, "-o", out).stderr
    assert set(answers(out).values()) == {""} and "No topics" in rendered(out)
    assert set(answers(cli.job("apply", out, unrelated)).values()) == {""}
    out = cli.job("topics", write_views(tmp_path / "one", ["building.jpg"], range(20)), *options)
    assert set(answers(out).values()) == {"topic-1"}
    if options:
        cli.refuses("apply", out, unrelated, naming="one subject only")
    else:
        assert groups(cli.job("apply", out, unrelated))["topic-1"] == {"building"}


@pytest.mark.parametrize("options", [WORDS, (), ("--method", "paper")])
@pytest.mark.slow
def test_blanks_two_photos_and_copies(cli, tmp_path, options):
    for name in ("blank", "copies"):
        (tmp_path / name).mkdir()
    for i in range(5):
        Image.new("RGB", (90, 70), "white").save(tmp_path / f"blank/{i}.png")
        shutil.copy(SAMPLES / "home.jpg", tmp_path / f"copies/{i}.jpg")
    for name in ("blank", "copies"):
        out = cli.job("topics", tmp_path / name, *options)
        assert len(set(answers(out).values())) == 1
        assert "paper" in options or {row["group"] for row in read(out / "duplicates.csv")} == {"1"}
    two = write_views(tmp_path / "two", SCENES[:2], [0])
    assert len(answers(cli.job("topics", two, *options))) == 2
    assert len(set(answers(cli.job("topics", two, *options, "--topics", 2)).values())) == 2


def test_a_shrunk_copy_is_a_near_duplicate(cli, photos):
    Image.open(photos / "home-0.jpg").reduce(2).save(photos / "small.jpg", quality=70)
    sets = {row["id"]: row["group"] for row in read(cli.job("topics", photos, *WORDS) / "duplicates.csv")}
    assert sets["small.jpg"] == sets["home-0.jpg"]


def test_text_in_any_format_gives_the_same_topics_and_their_words(cli, tmp_path):
    counts, vocabulary = documents(), tmp_path / "words.txt"
    vocabulary.write_text("word\r\n" + "".join(f"<w{j}>\r\n" for j in range(400)))
    market = write_market(tmp_path / "counts.mtx", counts)
    out = cli.job("topics", market, "--vocabulary", vocabulary, "--sparse", 20)
    topics = answers(out)
    assert topics == answers(cli.job("topics", cli.array(counts), "--sparse", 20))
    assert {row["word"] for row in read(out / "words.csv") if row["topic"] == topics["0"]} == {
        f"<w{j}>" for j in range(20)
    }
    assert "&lt;w3&gt;" in rendered(out)
    scores = cli.json("score", out, "--truth", cli.table("id,label", [(i, i % 3) for i in range(150)]))
    assert [scores[name] for name in ("f1", "ari", "nmi")] == pytest.approx([1, 1, 1])
    assert answers(cli.job("apply", out, cli.array(documents(3, seed=1)))) == {i: topics[i] for i in "012"}
    vocabulary.write_text("a\nb\n")
    cli.refuses("topics", market, "--vocabulary", vocabulary, naming="has 2 words")


def test_the_published_method_equals_a_plain_one_in_numpy(cli):
    counts = documents()
    out = cli.job("topics", cli.array(counts), "--method", "paper", "--topics", 3, "--sparse", 20)
    weighted = counts / counts.sum(1, keepdims=True) * np.log(150 / np.maximum((counts > 0).sum(0), 1))
    deflated, rows = weighted.copy(), read(out / "results.csv")
    for topic in ("topic-1", "topic-2", "topic-3"):
        x = np.zeros(400)
        for row in read(out / "words.csv"):
            x[int(row["word"])] += float(row["weight"]) * (row["topic"] == topic)
        step = deflated.T @ (deflated @ x)
        step[np.argsort(-abs(step))[20:]] = 0
        assert np.allclose(step / np.linalg.norm(step), x, atol=2e-3)
        deflated -= np.outer(deflated @ x, x)
        values = abs(weighted @ x)
        cut = min(np.sort(values)[:-1], key=lambda c, v=values: sum(len(p) * p.var() for p in (v[v <= c], v[v > c])))
        assert [int(row["id"]) for row in rows if row["label"] == topic] == np.flatnonzero(values > cut).tolist()


def test_what_cannot_be_done_is_refused(cli, photos):
    matrix = cli.array(blobs(30)[0])
    cli.refuses("topics", matrix, "--method", "paper", naming="needs counts")
    cli.refuses("topics", matrix, "--topics", 31, naming="more than the 30 items")
    cli.refuses("topics", photos, "--method", "paper", "--features", "hog", naming="own visual words")
    cli.refuses("apply", cli.job("topics", photos, *WORDS), matrix, naming="Give it images")
