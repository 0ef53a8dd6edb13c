"""export: each format is read back by its own consumer where that is light, and by us."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from pycocotools.coco import COCO
from support import answers, read, stripes, write_scenes, write_table

BOX = (8, 4, 30, 20)
NAMES = {"across": "Ann <&> L\u00e9e", "down": "../../x"}


@pytest.fixture
def crops(cli, tmp_path):
    """A run on one box in each of eight photos, which have all the orientations."""
    (folder := tmp_path / "photos/day 1").mkdir(parents=True)
    for turn in range(1, 9):
        exif = Image.Exif()
        exif[274] = turn
        stripes("across", turn).save(folder / f"{turn}.jpg", exif=exif)
    coco = {
        "images": [{"id": 100 - turn, "file_name": f"photos/day 1/{turn}.jpg"} for turn in range(1, 9)],
        "categories": [{"id": 7, "name": NAMES["down"]}],
        "annotations": [{"image_id": 100 - turn, "category_id": 7, "bbox": BOX} for turn in range(1, 9)],
    }
    (tmp_path / "given.json").write_text(json.dumps(coco))
    labels = cli.table("id,label", [("1.jpg", NAMES["across"]), ("6.jpg", NAMES["down"])])
    return cli.job(
        "classify", folder.parent, "--regions", tmp_path / "given.json", "--labels", labels, "--features=builtin"
    )


def export(cli, out, form, *more):
    cli.run(
        "export", out, "--to", form, "-o", path := cli.fresh(".json" if form in ("coco", "megadetector") else ""), *more
    )
    return path


@pytest.mark.parametrize("form", ["coco", "voc", "yolo", "megadetector"])
def test_we_read_it_back_without_drift(cli, crops, tmp_path, form):
    path = export(cli, crops, form)
    cli.run("features", tmp_path / "photos", "--regions", path, "--features=pixels", "-o", tmp_path / "f.npy")
    assert [tuple(float(row[k]) for k in ("x", "y", "width", "height")) for row in read(tmp_path / "f.ids.csv")] == [
        BOX
    ] * 8
    again = export(
        cli, cli.job("detect", tmp_path / "photos", "--features=hog", "--boxes", path, "--min-confidence=0"), "coco"
    )
    assert {c["name"] for c in json.loads(again.read_text())["categories"]} == set(NAMES.values())


def test_coco_keeps_the_users_ids_and_takes_their_corrections(cli, crops):
    write_table(crops / "labels.csv", "id,label,guess,x,y,width,height", [("day 1/2.jpg", "new", "", *BOX)])
    coco = COCO(export(cli, crops, "coco"))
    assert coco.imgs[94] == {"id": 94, "file_name": "photos/day 1/6.jpg", "width": 64, "height": 96}
    assert coco.imgToAnns[94][0]["category_id"] == 7
    assert [coco.cats[note["category_id"]]["name"] for note in coco.imgToAnns[98]] == ["new"]


def test_folders_stay_inside_the_target_and_replace_nothing(cli, crops, tmp_path):
    for more in ([], ["--copy"]):
        target = export(cli, crops, "folders", *more)
        assert sorted(path.name for path in target.iterdir()) == ["%2E.%2F..%2Fx", NAMES["across"]]
        photo = target / NAMES["across"] / "day 1/1.jpg"
        assert photo.is_symlink() != bool(more) and photo.read_bytes() == (tmp_path / "photos/day 1/1.jpg").read_bytes()
    for form, path in (("folders", target), ("coco", tmp_path / "given.json"), ("yolo", tmp_path / "photos/inside")):
        assert cli.attempt("export", crops, "--to", form, "-o", path).returncode == 2


def test_folders_are_labels_again(cli, album, labels):
    out = cli.job("classify", album, "--labels", labels, "--features=builtin")
    assert answers(
        cli.job("classify", album, "--labels", export(cli, out, "folders"), "--features=builtin")
    ) == answers(out)


def test_megadetectors_file_gets_classifications(cli, album, labels, tmp_path):
    detections = [
        {"category": "1", "conf": conf, "bbox": [0.1, 0.1, side, 0.5]} for conf, side in ((0.8, 0.7), (0.05, 0.2))
    ]
    given = {
        "detection_categories": {"1": "animal"},
        "images": [{"file": p.name, "detections": detections} for p in album.iterdir()],
    }
    (tmp_path / "md.json").write_text(json.dumps(given))
    out = cli.job("classify", album, "--labels", labels, "--regions", tmp_path / "md.json", "--features=builtin")
    written = json.loads(export(cli, out, "megadetector").read_text())
    names = written.pop("classification_categories")
    assert all(
        image["file"].startswith(names[image["detections"][0].pop("classifications")[0][0]])
        for image in written["images"]
    )
    assert written == given


def test_label_studio_has_percent(cli, crops):
    task = json.loads(export(cli, crops, "label-studio").read_text())[0]
    value = task["predictions"][0]["result"][0]["value"]
    assert task["data"]["image"] == "/data/local-files/?d=day%201/1.jpg" and value["rectanglelabels"] == [
        NAMES["across"]
    ]
    assert [value[k] for k in ("x", "y", "width", "height")] == pytest.approx(100 * np.array(BOX) / [96, 64, 96, 64])


@pytest.mark.slow
def test_sidecars_have_faces_on_the_stored_picture_and_keep_what_they_held(cli, crops, tmp_path):
    def exiftool(path, *arguments):
        return subprocess.run(["exiftool", *arguments, path], check=True, capture_output=True, text=True).stdout

    folder = tmp_path / "photos"
    exiftool(folder / "day 1/1.xmp", "-XMP:Subject=holiday", "-XMP:Rating=4")
    tags = cli.table("id,tags", [(f"{turn}.jpg", "AB"[turn % 2]) for turn in range(1, 9)])
    out = cli.job("tag", folder, "--regions", tmp_path / "given.json", "--tags", tags, "--features=faces")
    for name in ("Wrong", NAMES["across"]):
        write_table(
            out / "labels.csv",
            "id,label,guess,x,y,width,height",
            [(f"{turn}.jpg", name, "", *BOX) for turn in range(1, 9)],
        )
        cli.run("export", out, "--to", "xmp", "-o", folder)
    for sidecar in json.loads(exiftool(folder, "-j", "-struct", "-r", "-ext", "xmp")):
        turn = Path(sidecar["SourceFile"]).name[0]
        assert sidecar["Subject"] == ["holiday"] * (turn == "1") + [name] and sidecar.get("Rating") == (
            4 if turn == "1" else None
        )
        (region,) = sidecar["RegionInfo"]["RegionList"]
        x, y, w, h = (region["Area"][k] * side for k, side in zip("XYWH", (96, 64, 96, 64), strict=True))
        mask = Image.new("L", (96, 64))
        mask.paste(255, tuple(map(round, (x - w / 2, y - h / 2, x + w / 2, y + h / 2))))
        mask.getexif()[274] = int(turn)
        assert ImageOps.exif_transpose(mask).getbbox() == (8, 4, 38, 24) and region["Name"] == name
    assert len(list(folder.rglob("*.xmp"))) == 8


def test_a_photo_that_was_boxed_keeps_those_boxes(cli, tmp_path):
    boxes = [*write_scenes(tmp_path / "scenes", range(8))[:12], ("0.jpg", "disc", 100, 130, 25, 25)]
    out = cli.job(
        "detect", tmp_path / "scenes", "--features=hog", "--boxes", cli.table("id,label,x,y,width,height", boxes)
    )
    assert [100, 130, 25, 25] in [note["bbox"] for note in COCO(export(cli, out, "coco")).imgToAnns[1]]
    assert {"id": "0.jpg", "label": "disc", "count": "2"} in read(out / "counts.csv")
