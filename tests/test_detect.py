"""detect with HOG, and the scores of detections. test_dense.py has the default."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from support import read, rendered, write_scenes

HEADER = "id,label,x,y,width,height"
HOG = "--features=hog"


@pytest.fixture
def scenes(tmp_path):
    return tmp_path / "scenes", write_scenes(tmp_path / "scenes", range(20))


def coco(boxes, crowds=()):
    ids, classes = (sorted({box[part] for box in boxes}) for part in (0, 1))
    notes = [
        {"id": n + 1, "image_id": ids.index(photo), "category_id": classes.index(label), "bbox": box}
        | {"area": box[2] * box[3], "iscrowd": int(n in crowds)}
        for n, (photo, label, *box) in enumerate(boxes)
    ]
    return {
        "info": {},
        "images": [{"id": i, "file_name": name} for i, name in enumerate(ids)],
        "categories": [{"id": i, "name": name} for i, name in enumerate(classes)],
        "annotations": notes,
    }


@pytest.mark.parametrize("options", [[HOG], ["--method", "paper"]])
@pytest.mark.slow
def test_it_finds_the_objects_in_photos_that_had_no_boxes(cli, scenes, options):
    folder, boxes = scenes
    out = cli.job("detect", folder, "--boxes", cli.table(HEADER, boxes[:24]), *options)
    assert cli.json("score", out, "--truth", cli.table(HEADER, boxes[24:]))["ap"] > 0.9
    assert sum(int(row["count"]) for row in read(out / "counts.csv")) == pytest.approx(40, abs=3)
    assert read(cli.job("apply", out, folder) / "results.csv") == read(out / "results.csv")
    assert "recall" in rendered(out).lower()


def test_formats_row_order_and_threads_change_nothing(cli, scenes, tmp_path):
    folder, boxes = scenes[0], scenes[1][:12]
    (tmp_path / "coco.json").write_text(json.dumps(coco(boxes)))
    (yolo := tmp_path / "labels").mkdir()
    (tmp_path / "data.yaml").write_text("names: [bar, disc]\n")
    for photo, label, x, y, width, height in boxes:
        with open(yolo / photo.replace("jpg", "txt"), "a") as file:
            print(
                int(label == "disc"),
                (x + width / 2) / 240,
                (y + height / 2) / 160,
                width / 240,
                height / 160,
                file=file,
            )
    model = (cli.job("detect", folder, HOG, "--boxes", cli.table(HEADER, boxes)) / "model.fewsight").read_bytes()
    for given in ([cli.table(HEADER, boxes[::-1]), "--threads", 1], [tmp_path / "coco.json"]):
        assert (cli.job("detect", folder, HOG, "--boxes", *given) / "model.fewsight").read_bytes() == model
    out = cli.job("detect", folder, HOG, "--boxes", yolo)
    assert cli.json("score", out, "--truth", cli.table(HEADER, scenes[1]))["ap"] > 0.85


def test_awkward_boxes_are_listed_and_video_is_scanned(cli, scenes, tmp_path):
    folder, boxes = scenes
    awkward = [("0.jpg", "disc", 5, 5, 3, 3), ("1.jpg", "disc", 900, 5, 30, 30), ("2.jpg", "bar", 5, 5, 0, 30)]
    out = cli.job("detect", folder, HOG, "--boxes", cli.table(HEADER, boxes + awkward))
    assert sorted(row["id"] for row in read(out / "skipped.csv")) == ["0.jpg", "1.jpg", "2.jpg"]
    clip = tmp_path / "clip.mp4"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-r", "1", "-i", folder / "%d.jpg", "-t", "4", "-q:v", "2", clip], check=True
    )
    counts = read(cli.job("apply", out, clip) / "counts.csv")
    assert [(float(row["seconds"]), row["count"]) for row in counts] == [(t // 2, "1") for t in range(8)]


def test_crowds_are_not_background(cli, scenes, tmp_path):
    folder, boxes = scenes
    (tmp_path / "coco.json").write_text(json.dumps(coco(boxes, crowds=range(12, 40))))
    found = read(cli.job("detect", folder, HOG, "--boxes", tmp_path / "coco.json") / "results.csv")
    assert sum(bool(row["label"]) for row in found) >= 34


@pytest.mark.parametrize("features", ["hog", pytest.param("dinov2-small", marks=pytest.mark.slow)])
def test_arrows_keep_their_direction(cli, tmp_path, features):
    (folder := tmp_path / "arrows").mkdir()
    rng, boxes = np.random.default_rng(0), []
    for i in range(16):
        photo = Image.fromarray(rng.integers(100, 160, (100, 160), dtype=np.uint8))
        for left, (label, way) in zip(rng.permutation([10, 90]).tolist(), (("right", 1), ("left", -1)), strict=True):
            x, y = left + int(rng.integers(20)), int(rng.integers(10, 50))
            ImageDraw.Draw(photo).polygon(
                [x + 20 - 20 * way, y, x + 20 + 20 * way, y + 20, x + 20 - 20 * way, y + 40], 255
            )
            boxes.append((f"{i}.png", label, x, y, 40, 40))
        photo.save(folder / f"{i}.png")
    out = cli.job("detect", folder, "--boxes", cli.table(HEADER, boxes[:20]), "--features", features)
    assert cli.json("score", out, "--truth", cli.table(HEADER, boxes[20:]))["ap"] > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_coco_ap_equals_pycocotools(cli, tmp_path, seed):
    rng = np.random.default_rng(seed)
    truth = [
        (f"{i % 7}.jpg", "ab"[i % 2], *rng.integers(0, 90, 2).tolist(), *rng.integers(20, 60, 2).tolist())
        for i in range(60)
    ]
    found = [(*box[:2], *(box[2:] + rng.integers(-6, 7, 4)).tolist()) for box in truth[:50] * 2]
    scores = (rng.permutation(1000)[:100] / 1000).tolist()
    (path := tmp_path / "coco.json").write_text(json.dumps(coco(truth, crowds=(3, 8, 21))))
    ours = cli.json(
        "score",
        cli.table(HEADER + ",confidence", [(*box, s) for box, s in zip(found, scores, strict=True)]),
        "--truth",
        path,
    )
    given = COCO(path)
    theirs = COCOeval(
        given,
        given.loadRes([note | {"score": s} for note, s in zip(coco(found)["annotations"], scores, strict=True)]),
        "bbox",
    )
    theirs.evaluate(), theirs.accumulate(), theirs.summarize()
    assert [ours["coco_ap"], ours["coco_ap50"]] == pytest.approx(theirs.stats[:2], abs=1e-6)


def test_voc_ap_by_hand(cli):
    truth = cli.table(HEADER, [("a", "x", 0, 0, 10, 10), ("a", "x", 50, 0, 10, 10), ("b", "x", 0, 0, 10, 10)])
    found = [("a", "x", 0, 0, 10, 10, 0.9), ("a", "x", 1, 0, 10, 10, 0.8), ("b", "x", 0, 1, 10, 10, 0.7)]
    ours = cli.json("score", cli.table(HEADER + ",confidence", found), "--truth", truth)
    assert ours["ap"] == pytest.approx((1 + 2 / 3) / 3)


def test_refusals(cli, scenes):
    folder, boxes = scenes
    cli.refuses(
        "detect", folder, "--boxes", cli.table(HEADER, [("0.jpg", "dot", 5, 5, 2, 2)]), naming="no box to learn"
    )
    cli.refuses("detect", folder, "--boxes", cli.table(HEADER, boxes), "--features", "pixels", naming="own features")
    cli.refuses("detect", folder, "--boxes", cli.table("id,x,y,w,h", [("0.jpg", 5, 5, 9, 9)]), naming="has no boxes")
    cli.refuses("detect", cli.array(np.eye(3)), "--boxes", cli.table(HEADER, boxes), naming="is a matrix")


def test_a_faulty_truth_is_never_scored_as_labels(cli, tmp_path):
    found = cli.table("id,label,confidence,guess,x,y,width,height", [("a.jpg", "fox", 0.9, "fox", 1, 1, 20, 20)])
    coco = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 1, "name": " fox "}]}
    text = json.dumps(coco | {"annotations": [{"image_id": "1", "category_id": 1, "bbox": [2, "2", 20, 20]}]})
    (tmp_path / "truth.json").write_text(text)
    assert cli.json("score", found, "--truth", tmp_path / "truth.json")["ap"] == 1
    (tmp_path / "truth.json").write_text(text[:-1])
    assert "not valid JSON" in cli.attempt("score", found, "--truth", tmp_path / "truth.json").stderr
    units = cli.table("id,label,x,y,width,height", [("", "", *["px"] * 4), ("a.jpg", "fox", 2, 2, 20, 20)])
    assert '"px" is not a number' in cli.attempt("score", found, "--truth", units).stderr
