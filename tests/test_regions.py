"""--regions, in every format."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support import pattern, read, stripes

X, Y, W, H = 40, 10, 64, 48  # In a photo of 200 x 100.
HOG = ("--features", "hog")

FORMS = {
    "table.csv": f"id,label,x,y,width,height\na.png,animal,{X},{Y},{W},{H}\n",
    "corners.csv": f"filename;width;height;class;xmin;ymin;xmax;ymax\nA.png;200;100;animal;{X + W};{Y};{X};{Y + H}\n",
    "md.json": json.dumps(
        {
            "images": [
                {
                    "file": "a.png",
                    "detections": [{"conf": c, "bbox": [X / 200, c / 9, W / 200, H / 100]} for c in (0.9, 0.1)],
                },
                {"file": "failed.png", "failure": "unreadable", "detections": None},
            ]
        }
    ),
    "coco.json": json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.png", "width": 200, "height": 100}],
            "annotations": [{"image_id": 7, "bbox": [X, Y, W, H]}],
        }
    ),
    "dlib.xml": f"<dataset><images><image file='a.png'>"
    f"<box left='{X}' top='{Y}' width='{W}' height='{H}'/></image></images></dataset>",
    "voc/a.xml": f"<annotation><object><bndbox><xmin>{X + 1}.0</xmin><ymin>{Y + 1}</ymin>"
    f"<xmax>{X + W}</xmax><ymax>{Y + H}</ymax></bndbox></object></annotation>",
    "yolo/a.txt": f"0 {(X + W / 2) / 200} {(Y + H / 2) / 100} {W / 200} {H / 100}\r\n",
}


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    Image.fromarray(pattern(200)[:100]).save(tmp_path / "photos/a.png")
    return tmp_path / "photos"


def is_the_crop(values):
    expected = Image.fromarray(pattern(200)[Y : Y + H, X : X + W]).resize((64, 64), Image.BICUBIC)
    return (
        values.shape == (1, 3 * 64 * 64)
        and np.abs(values - np.asarray(expected).transpose(2, 0, 1).ravel() / 255).mean() < 0.004
    )


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_crop(cli, photos, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(FORMS[name])
    assert is_the_crop(cli.matrix(photos, "--regions", tmp_path / name.split("/")[0], "--features", "pixels"))


@pytest.mark.parametrize(("orientation", "undo"), [(5, 5), (6, 2), (7, 6), (8, 4)])
def test_boxes_drawn_before_exif_rotation_are_turned(cli, photos, tmp_path, orientation, undo):
    exif, mask = Image.Exif(), np.zeros((100, 200), np.uint8)
    exif[274], mask[Y : Y + H, X : X + W] = orientation, 1
    Image.open(photos / "a.png").transpose(undo).save(photos / "a.png", exif=exif)
    left, top, right, bottom = Image.fromarray(mask).transpose(undo).getbbox()
    coco = {
        "images": [{"id": 1, "file_name": "a.png", "width": 100, "height": 200}],
        "annotations": [{"image_id": 1, "bbox": [left, top, right - left, bottom - top]}],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    assert is_the_crop(cli.matrix(photos, "--regions", tmp_path / "coco.json", "--features", "pixels"))


def test_crops_are_suggested_labelled_and_every_photo_is_accounted_for(cli, photos):
    boxes = [("0.png", 300, 0, 9, 9), ("elsewhere.png", 0, 0, 9, 9)]
    for i in range(8):
        Image.fromarray(np.hstack([stripes("across", i), stripes("down", i)])).save(photos / f"{i}.png")
        boxes += [(f"{i}.png", x, 0, 98 if x else 96, 64) for x in (0, 96)]
    regions = ("--regions", cli.table("id,x,y,width,height", boxes), *HOG)
    asked = read(cli.job("suggest", photos, "-n", 4, *regions) / "results.csv")
    for row in asked:
        row["label"] = "across" if row["x"] == "0" else "down"
    out = cli.job(
        "classify", photos, "--labels", cli.table(",".join(asked[0]), [row.values() for row in asked]), *regions
    )
    for folder in (out, cli.job("apply", out, photos, *regions[:2])):
        rows = read(folder / "results.csv")
        assert {(row["label"], row["x"], row["width"]) for row in rows[:16]} == {
            ("across", "0", "96"),
            ("down", "96", "96"),
        }
        assert [(row["id"], row["label"], row["x"]) for row in rows[16:]] == [("a.png", "", "")]
        assert [row["id"] for row in read(folder / "skipped.csv")] == ["0.png"]


def test_photos_that_the_detector_did_not_search_never_pass_for_empty(cli, photos, tmp_path):
    for name in ("b", "empty", "failed", "unlisted"):
        stripes("down", 0).save(photos / f"{name}.png")
    images = [{"file": f"{name}.png", "detections": [{"conf": 1, "bbox": [0, 0, 1, 1]}]} for name in "ab"]
    images += [{"file": "empty.png", "detections": []}, {"file": "failed.png", "failure": "Failure image access"}]
    (tmp_path / "md.json").write_text(json.dumps({"images": images}))
    labels = cli.table("id,label", [("a.png", "one"), ("b.png", "two")])
    out = cli.job("classify", photos, "--labels", labels, "--regions", tmp_path / "md.json", *HOG)
    assert [row["id"] for row in read(out / "results.csv")] == ["a.png", "b.png", "empty.png"]
    assert [row["id"] for row in read(out / "skipped.csv")] == ["failed.png", "unlisted.png"]
    copy = shutil.copy(out / "results.csv", tmp_path / "copy.csv")
    cli.refuses("classify", photos, "--labels", copy, *HOG, naming="Give the --regions")


def test_bad_boxes(cli, photos, tmp_path):
    def refuses(rows, naming):
        cli.refuses("features", photos, *HOG, "--regions", cli.table("id,x,y,width,height", rows), naming=naming)

    refuses([("a.png", 0.1, 0.1, 0.5, 0.5)], "need pixels")
    refuses([("a.png", 1, "one", 5, 5)], 'line 2, column "y"')
    refuses([("a.jpg", 1, 1, 5, 5)], 'Did you mean "a.png"')
    (tmp_path / "cut.json").write_text(FORMS["md.json"][:-9])
    cli.refuses("features", photos, *HOG, "--regions", tmp_path / "cut.json", naming="cut.json: is not valid JSON")
