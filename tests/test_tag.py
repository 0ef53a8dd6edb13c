"""tag: faces, tiles and rows of a matrix."""

import itertools
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageEnhance
from support import SAMPLES, blobs, column, read, rendered, stripes, write_table

FACES = SAMPLES.parent.parent / "opencv4/html/2.jpg"  # Eight across and three down.
PEOPLE = {"Ann Lee": 1, "Jos\u00e9 Ruiz": 6, "Cy <b>Young": 7, "Dee O'Hara": 15, "": 22}


def write_group(path, people, seed):
    rng, photo = np.random.default_rng(seed), Image.new("RGB", (150 * len(people), 150), "grey")
    for place, person in enumerate(people):
        down, across = divmod(PEOPLE[person], 8)
        face = Image.open(FACES).convert("RGB").crop((91 * across + 2, 92 * down + 2, 91 * across + 90, 92 * down + 90))
        face = face.resize([int(rng.integers(95, 125))] * 2).rotate(rng.uniform(-8, 8), fillcolor="grey")
        photo.paste(ImageEnhance.Brightness(face).enhance(rng.uniform(0.7, 1.2)), (150 * place + 15, 15))
    photo.save(path)


@pytest.fixture
def archive(tmp_path):
    """The folder, and who is in each photo from left to right."""
    folder, present = tmp_path / "archive", {}
    folder.mkdir()
    for seed, people in enumerate(itertools.permutations(PEOPLE, 2)):
        write_group(folder / f"{seed}.jpg", people, seed)
        present[f"{seed}.jpg"] = list(people)
    return folder, present


def names(out):
    found = {}
    for row in read(out / "results.csv"):
        found.setdefault(row["id"], []).append(row["label"])
    return found


def tag_table(cli, present):
    return cli.table("id,tags", [(photo, ";".join(sorted(people))) for photo, people in present.items()])


@pytest.mark.slow
def test_faces_get_their_names_and_strangers_none(cli, archive, tmp_path):
    folder, present = archive
    Image.new("RGB", (200, 100)).save(folder / "empty.jpg")
    said = present | {"3.jpg": [*present["3.jpg"], "Dee O'Hara"], "empty.jpg": ["Once Only"], "lost.jpg": ["Ann Lee"]}
    del said["0.jpg"]
    before, out = {path: path.read_bytes() for path in folder.iterdir()}, cli.fresh()
    assert "lost.jpg" in cli.run("tag", folder, "--tags", tag_table(cli, said), "-o", out).stderr
    assert names(out) == present | {"empty.jpg": [""]}
    assert before == {path: path.read_bytes() for path in folder.iterdir()}
    page = rendered(out)
    assert all(text in page for text in ("People", "Frequent strangers", "Once Only", "Cy &lt;b&gt;Young"))

    write_group(tmp_path / "new.jpg", ["", "Dee O'Hara", "Ann Lee"], 99)
    assert names(cli.job("apply", out, tmp_path / "new.jpg")) == {"new.jpg": ["", "Dee O'Hara", "Ann Lee"]}
    forced = names(cli.job("apply", out, tmp_path / "new.jpg", "--min-confidence", 0))["new.jpg"]
    assert len(set(forced) - {""}) == 3
    assert names(cli.job("apply", out, folder / "empty.jpg")) == {"empty.jpg": [""]}


@pytest.mark.slow
def test_every_form_of_tags_gives_the_same_names(cli, archive, tmp_path):
    folder, present = archive
    people = tmp_path / "people.txt"
    people.write_text("Name\r\n" + "\r\n".join(PEOPLE))
    rows = cli.table("file,label", [(photo, person) for photo, both in present.items() for person in both])
    spoken = {"Ann Lee": "ANN LEE's dog", "Jos\u00e9 Ruiz": "Jose Ruiz", "Dee O'Hara": "Dr O\u2019Hara", "": "a guest"}
    captions = [(photo, "With " + ", and ".join(spoken.get(p, p) for p in both)) for photo, both in present.items()]
    unquoted = tmp_path / "unquoted.csv"
    unquoted.write_text("id;tags\n" + "".join(f"{photo};{';'.join(both)}\n" for photo, both in present.items()))
    commas = cli.table("id,keywords", [(photo, ", ".join(filter(None, both))) for photo, both in present.items()])
    register = cli.table("born,name", [(1900, person) for person in PEOPLE])
    spoken_of = [[cli.table("id,caption", captions), "--names", known] for known in (people, register)]
    for tags in ([rows], [unquoted], [commas], *spoken_of):
        assert names(cli.job("tag", folder, "--tags", *tags)) == present
    cli.refuses("tag", folder, "--tags", cli.table("id,caption", captions), naming="--names")
    cli.refuses("tag", folder, "--tags", "embedded", naming="has no tags")

    fields = ["XMP-dc:Subject", "IPTC:Keywords", "XMP-iptcExt:PersonInImage", "XMP-mwg-rs:RegionName", "XMP-dc:Subject"]
    commands = []
    for i, (photo, both) in enumerate(present.items()):
        target = folder / (photo if i % 5 < 4 else f"{photo}.xmp" if i % 2 else f"{photo[:-4]}.xmp")
        commands += [*(f"-{fields[i % 5]}={person}" for person in both if person), target, "-execute"]
    subprocess.run(["exiftool", *commands[:-1], "-common_args", "-overwrite_original", "-q"], check=True)
    done = cli.run("tag", folder, "--tags", "embedded", "-o", tmp_path / "embedded")
    assert names(tmp_path / "embedded") == present and "exempi" not in done.stderr.lower()


def test_corrections_are_kept_and_learnt_from(cli, archive):
    folder, present = archive
    tags = tag_table(cli, present)
    out = cli.job("tag", folder, "--tags", tags)
    rows = read(out / "results.csv")
    strangers = [row for row in rows if not row["label"]]
    strangers[0]["label"], rows[0]["label"] = "Eve", ""
    write_table(out / "results.csv", ",".join(rows[0]), [row.values() for row in rows])
    for _ in range(2):
        cli.run("tag", folder, "--tags", tags, "--labels", out / "results.csv", "-o", out)
        assert np.sum(column(out) == "Eve") >= 3
        assert [label.replace("Eve", "") for label in column(out)] == [row["label"].replace("Eve", "") for row in rows]
    assert names(cli.job("apply", out, folder / "18.jpg", "--min-confidence", 0))["18.jpg"][0] == "Eve"
    cli.refuses("tag", folder, "--tags", tags, "--labels", cli.table("id,label", [("0.jpg", "Eve")]), naming="several")


def test_a_grid_says_where_each_thing_is(cli, tmp_path):
    rng, folder, wanted, tags = np.random.default_rng(0), tmp_path / "scenes", [], []
    folder.mkdir()
    for i in range(30):
        photo, tiles = Image.fromarray(rng.integers(90, 160, (192, 288, 3), np.uint8)), [""] * 9
        for kind, tile in zip(("across", "down"), rng.permutation(9), strict=False):
            if rng.random() < 0.6:
                photo.paste(stripes(kind, i), (96 * (tile % 3), 64 * (tile // 3)))
                tiles[tile] = kind
        photo.save(folder / f"{i:02}.png")
        wanted += tiles
        tags.append((f"{i:02}.png", ";".join(set(tiles))))
    tags = cli.table("id,tags", tags)
    out = cli.job("tag", folder, "--tags", tags, "--regions", "grid", "--features", "builtin")
    assert np.mean(column(out) == wanted) > 0.97
    applied = cli.job("apply", out, folder)
    assert np.mean(column(applied) == wanted) > 0.97
    assert cli.json("score", applied / "ranked-tags.csv", "--truth", tags)["average_precision"] == 1
    cli.refuses("tag", folder, "--tags", tags, naming="no face")


def bagged(cli, seed=0):
    x, y = blobs(240, 8, 6, spread=0.9, seed=seed)
    rng = np.random.default_rng(seed)
    bags = rng.permutation(240).reshape(80, 3)
    tags = [sorted({*y[bag][:2], rng.integers(6)}) for bag in bags]
    bag_table = cli.table("id,bag", [(row, f"b{b}") for b, bag in enumerate(bags) for row in bag])
    tag_table = cli.table("bag,tags", [(f"b{b}", ";".join(map(str, own))) for b, own in enumerate(tags)])
    return np.abs(x + 1).astype(float), bags, tags, ("--bags", bag_table, "--tags", tag_table)


def published(x, bags, tags):
    """The labels, L and the mapped centres, with every assignment in a bag tried."""
    u, members = np.linalg.svd(x, full_matrices=False)[0], np.zeros((len(x), 6))
    for bag, own in zip(bags, tags, strict=True):
        members[np.ix_(bag, own)] = 1
    for _ in range(50):
        costs = np.square(u[:, None] - members.T @ u / members.sum(0)[:, None]).sum(2)
        members[:] = 0
        for bag, own in zip(bags, tags, strict=True):
            members[min(map(list, itertools.permutations(bag, len(own))), key=lambda r: costs[r, own].sum()), own] = 1  # noqa: B023
    kept, sizes = members.any(1), members.sum(0)
    metric = np.linalg.pinv(x[kept]) @ (members[kept] / np.sqrt(sizes))
    return np.where(kept, members.argmax(1).astype(str), ""), metric, members.T @ x / sizes[:, None] @ metric


def test_the_published_method_equals_a_plain_one_in_numpy(cli):
    x, bags, tags, options = bagged(cli)
    labels, metric, centres = published(x, bags, tags)
    matrix, mapped = cli.array(x), x @ metric
    out = cli.job("tag", matrix, *options, "--method", "paper")
    assert column(out).tolist() == labels.tolist()
    nearest = np.square(mapped[:, None] - centres).sum(2).argmin(1)
    assert column(cli.job("apply", out, matrix)).astype(int).tolist() == nearest.tolist()
    scored = cli.job("apply", cli.job("tag", matrix, *options, "--method", "paper", "--alpha", 0.25), matrix)
    assert column(scored).astype(int).tolist() == (mapped - 0.25 * np.square(centres).sum(1)).argmax(1).tolist()

    def apart(rows):
        return np.square(rows[:, None, None] - mapped[bags]).sum(3).min((0, 2))

    new = x[:3] * 1.1
    distances, reach = apart(new @ metric), np.array([np.sort(apart(mapped[bag]))[20] for bag in bags])
    voters = [*np.argsort(distances)[:20], *np.flatnonzero(distances <= reach)]
    applied = cli.job("apply", out, cli.array(new), "--bags", cli.table("id,bag", [(i, "new") for i in range(3)]))
    shares = {int(row["tag"]): float(row["score"]) for row in read(applied / "ranked-tags.csv")}
    assert shares == pytest.approx({t: np.mean([t in tags[v] for v in voters]) for t in range(6)}, abs=1e-4)


def test_the_chi_square_kernel_and_threads(cli):
    x, _, _, options = bagged(cli)
    matrix = cli.array(x)
    out = cli.job("tag", matrix, *options, "--method", "paper", "--kernel", "chi2")
    model, rows = np.load(out / "model.fewsight"), x / x.sum(1, keepdims=True)
    kernel = np.exp(-(np.square(rows[:, None] - model["landmarks"]) / (rows[:, None] + model["landmarks"])).sum(2))
    best = (kernel @ model["weights"].T + model["offsets"]).argmax(1)
    assert np.mean(column(cli.job("apply", out, matrix)).astype(int) == best) > 0.99
    outs = [cli.job("tag", matrix, *options, "--threads", threads) for threads in (1, 2)]
    assert len({(out / "model.fewsight").read_bytes() for out in outs}) == 1
    cli.refuses("tag", cli.array(-x), *options, "--method", "paper", "--kernel", "chi2", naming="negative")
    cli.refuses("tag", matrix, *options[2:], naming="--bags")


def test_ranked_tags_are_scored_by_their_definitions(cli):
    ranked = cli.table("id,tag,score", [(i, tag, 4 - rank) for i in "pq" for rank, tag in enumerate("abcd")])
    scores = cli.json("score", ranked, "--truth", cli.table("id,tags", [("p", "a;c"), ("q", "d;unknown")]))
    assert scores == pytest.approx({"one_error": 0.5, "coverage": 2.5, "average_precision": 13 / 24, "scored": 2})


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_smallest_inputs_give_sensible_answers(cli, method):
    for rows in (np.ones((1, 3)), np.ones((4, 600)), np.eye(2)):
        out = cli.job("tag", cli.array(rows), "--tags", cli.table("id,tags", [(0, "a")]), "--method", method)
        assert column(out)[0] == "a" and np.isfinite(column(out, "confidence").astype(float)).all()
        assert len(column(cli.job("apply", out, cli.array(rows)))) == len(rows)


@pytest.mark.parametrize("told", ["labels", "tags"])
def test_a_name_on_some_of_a_persons_photos_harms_nobody(cli, told):
    x, y = blobs(120, 600, classes=5, spread=0.5)
    named = [row for row in range(120) if y[row] < 4 or (row < 40 and told == "tags")]
    tables = ["--bags", cli.table("id,bag", [(i, i // 2) for i in range(120)])]
    tables += ["--tags", cli.table("bag,label", [(row // 2, y[row]) for row in named])]
    tables += ["--labels", cli.table("id,label", [(row, 4) for row in range(4, 40, 5)])] * (told == "labels")
    out = cli.job("tag", cli.array(x), *tables, "--features=faces")
    assert list(column(out)) == [str(c) if told == "labels" or row in named else "" for row, c in enumerate(y)]
    assert np.mean(column(cli.job("apply", out, cli.array(x))) == y.astype(str)) > 0.95
