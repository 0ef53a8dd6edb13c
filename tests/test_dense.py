"""detect's default: heads on the network's tokens. Training takes seconds, so the tests share what they can."""

import json
import re
import shutil
import subprocess
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import Cli, Server, read, rendered, write_scenes

HEADER = "id,label,x,y,width,height"
pytestmark = pytest.mark.slow


def megabytes(said):
    return float(re.findall(r"([\d.]+) MB", said)[0])


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("dense"))
    boxes = write_scenes(folder := cli.folder / "scenes", range(16))
    given = [*boxes[:16], ("0.jpg", "nothing much", 200, 125, 30, 30)]
    said = cli.run("detect", folder, "--boxes", cli.table(HEADER, given), "-o", out := cli.fresh()).stderr
    return SimpleNamespace(cli=cli, folder=folder, given=given, others=boxes[16:], out=out, said=said)


def test_it_finds_and_counts_the_objects_in_photos_that_had_no_boxes(learnt):
    cli, out = learnt.cli, learnt.out
    assert cli.json("score", out, "--truth", cli.table(HEADER, learnt.others))["ap"] > 0.9
    assert sum(int(row["count"]) for row in read(out / "counts.csv")) == pytest.approx(33, abs=2)
    assert read(cli.job("apply", out, learnt.folder, "--no-cache") / "results.csv") == read(out / "results.csv")
    assert "error in their counts" in rendered(out)
    assert json.loads((out / "run.json").read_text())["options"]["features"] == "dinov2-small"


def test_it_says_how_well_it_did_and_what_it_did_not_learn(learnt):
    assert re.search(r"held out: 0\.6\d\. Their counts are off by \d+%", learnt.said)  # Two classes of three.
    assert re.findall(r'"(.*)" was not learnt.* It has 1 boxes on 1 photos', learnt.said) == ["nothing much"]


def test_threads_and_row_order_change_nothing_and_the_tokens_are_reused(learnt):
    cli, kept = learnt.cli, learnt.cli.run("cache").stdout
    again = cli.job("detect", learnt.folder, "--boxes", cli.table(HEADER, learnt.given[::-1]), "--threads", 1)
    assert (again / "model.fewsight").read_bytes() == (learnt.out / "model.fewsight").read_bytes()
    assert cli.run("cache").stdout == kept and megabytes(kept) > 10


def test_the_page_trains_it_again_from_the_tokens_that_it_has(learnt):
    cli, kept = learnt.cli, learnt.cli.run("cache").stdout
    out = shutil.copytree(learnt.out, cli.fresh())
    with Server(cli, out) as server:
        change = {"cards": [0], "rows": [{"label": "new", "box": [100, 20, 40, 40]}]}
        assert server.request("answers", {"changes": [change]}) == 200
        assert server.request("learn", {"now": True}) == 200
        assert server.stop() == 130
    info = cli.json("info", out)
    assert "new" in info["classes"] and info["features"] == "dinov2-small"
    assert megabytes(cli.run("cache").stdout) < megabytes(kept) + 0.5  # A picture's tokens are more.


def test_video_and_photos_of_any_shape_are_scanned(learnt, tmp_path):
    command = ["ffmpeg", "-v", "error", "-r", "1", "-i", learnt.folder / "%d.jpg", "-t", "3", "-q:v", "2"]
    subprocess.run([*command, tmp_path / "clip.mp4"], check=True)
    for name, size in {"dot": (1, 1), "thread": (2, 3000), "strip": (3000, 9)}.items():
        Image.new("L", size, 128).save(tmp_path / f"{name}.png")
    counts = read(learnt.cli.job("apply", learnt.out, tmp_path) / "counts.csv")
    discs = [(row["id"], row["count"]) for row in counts if row["label"] == "disc"]
    assert discs == [("clip.mp4", "1")] * 3 + [("dot.png", "0"), ("strip.png", "0"), ("thread.png", "0")]


@pytest.mark.parametrize(
    ("change", "naming"),
    [
        ({"heads": 5}, "head.4.project.weights"),
        ({"heads": 0}, "heads are not valid"),
        ({"side": 4000}, "side 4000"),
        ({"zoom": 0}, "zoom 0"),
        ({"network": "resnet-50"}, "network"),
    ],
)
def test_a_damaged_model_is_refused(learnt, change, naming):
    with zipfile.ZipFile(learnt.out / "model.fewsight") as old:
        entries = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(entries["manifest.json"])
    assert manifest["format"] == 2
    manifest["dense"] |= change
    with zipfile.ZipFile(path := learnt.cli.fresh(".fewsight"), "w") as new:
        for name, content in (entries | {"manifest.json": json.dumps(manifest)}).items():
            new.writestr(name, content)
    learnt.cli.refuses("apply", path, learnt.folder, naming=naming)


def test_clicks_stand_in_for_boxes(learnt):
    def clicks(boxes):
        return cli.table("id,label,x,y", [(i, label, x + w / 2, y + h / 2) for i, label, x, y, w, h in boxes])

    cli = learnt.cli
    out = cli.job("detect", learnt.folder, "--boxes", given := clicks(learnt.given[:16]), "--input-size=336")
    assert cli.json("score", out, "--truth", clicks(learnt.others))["ap"] > 0.85
    assert sum(int(row["count"]) for row in read(out / "counts.csv")) == pytest.approx(32, abs=3)
    cli.refuses("detect", learnt.folder, "--boxes", given, "--features=hog", naming="Clicks and small boxes need")
    cli.refuses("suggest", learnt.folder, "--regions", given, naming="only clicks")
    photo, label, x, y, width, height = learnt.others[0]
    with open(out / "results.csv", "a") as file:
        print(photo, label, "", "", x + width // 2, y + height // 2, "", "", sep=",", file=file)
    cli.run("export", out, "--to=coco", "-o", path := cli.fresh(".json"))
    assert [x + width // 2, y + height // 2, 1, 1] in [
        box["bbox"] for box in json.loads(path.read_text())["annotations"]
    ]


def test_small_objects_are_found_on_tiles(cli, tmp_path):
    (folder := tmp_path / "field").mkdir()
    rng, boxes = np.random.default_rng(0), []
    for name in ("boxed.png", "new.png"):
        photo = Image.fromarray(rng.integers(40, 160, (60, 80, 3), dtype=np.uint8)).resize((800, 600))
        for place in rng.permutation(19 * 14)[:40].tolist():
            x, y = (40 * at + int(rng.integers(5, 35)) for at in (place % 19, place // 19))
            ImageDraw.Draw(photo).ellipse((x, y, x + 8, y + 8), "white")
            boxes.append((name, "egg", x, y, 9, 9))
        photo.save(folder / name)
    done = cli.run("detect", folder, "--boxes", cli.table(HEADER, boxes[:40]), "-o", out := cli.fresh())
    assert "confidence is a guess" in done.stderr
    assert cli.json("score", out, "--truth", cli.table(HEADER, boxes[40:]))["ap"] > 0.9
    assert int(read(out / "counts.csv")[1]["count"]) == pytest.approx(40, abs=2)
    assert "a part, enlarged" in rendered(out)


def test_without_the_network_the_default_is_hog(cli, tmp_path):
    boxes = cli.table(HEADER, write_scenes(folder := tmp_path / "scenes", range(4)))
    cli.environment |= {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    for name in ("HF_HUB_CACHE", "FEWSIGHT_WEIGHTS"):
        cli.environment.pop(name, None)
    said = cli.run("detect", folder, "--boxes", boxes, "-o", out := cli.fresh()).stderr
    assert said.count("dinov2-small could not be downloaded") == 1
    assert json.loads((out / "run.json").read_text())["options"]["features"] == "hog"
    hog = cli.job("detect", folder, "--boxes", boxes, "--features=hog") / "model.fewsight"
    assert (out / "model.fewsight").read_bytes() == hog.read_bytes()
    assert json.loads(zipfile.ZipFile(hog).read("manifest.json"))["format"] == 1
    cli.refuses("detect", folder, "--boxes", boxes, "--features=dinov2-small", naming="HF_HUB_OFFLINE")
