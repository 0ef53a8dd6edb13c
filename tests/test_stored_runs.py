"""An output folder that a release wrote opens in every later one, with all its answers."""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path

import pytest
from support import Server, blobs, read, write_stored_photos

RUNS = Path(__file__).parent / "data/runs"


def said(out):
    return {tuple(row.get(key) for key in ("id", "label", "x", "y")) for row in read(out / "labels.csv")}


@pytest.fixture(params=sorted(RUNS.glob("*.zip")), ids=lambda path: path.stem)
def out(request, tmp_path):
    write_stored_photos(tmp_path)
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    record = tmp_path / "out/run.json"
    record.write_text(record.read_text().replace("ROOT", str(tmp_path)))
    return record.parent


def test_it_is_exported_as_it_was(cli, out):
    cli.run("export", out, "--to=coco", "-o", path := cli.fresh(".json"))
    now, then = json.loads(path.read_text()), json.loads((out.parent / "coco.json").read_text())
    for coco in now, then:  # In any order.
        coco["annotations"] = sorted(json.dumps(one | {"id": 0}) for one in coco["annotations"])
    assert now == then


def test_it_is_reviewed_and_learnt_again(cli, out):
    before, then = said(out), json.loads((out / "run.json").read_text())
    boxes = then["command"] == "detect"
    row = {"label": "new"} | ({"box": [100, 20, 40, 40]} if boxes else {})
    with Server(cli, out) as server:
        assert server.state()[1][:, 3].sum() >= len(before)
        assert server.request("answers", {"changes": [{"cards": [2], "rows": [row]}]}) == 200
        assert server.request("learn", {"now": True}) == (400 if then["command"] == "apply" else 200)
        assert server.stop() == 130
    assert said(out) > before
    if then["command"] != "apply":
        assert "new" in cli.json("info", out)["classes"]
        options = json.loads((out / "run.json").read_text())["options"]
        kept = then["options"].keys() - {"n", "audit", "topics"} - ({"features"} if boxes else set())
        assert {name: options[name] for name in kept} == {name: then["options"][name] for name in kept}


def test_fingerprints_stay_as_stored_answers_have_them(cli, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for number in range(3):
        (photos / f"{number}.pgm").write_bytes(b"P5 8 8 255\n" + bytes(range(number, number + 64)))
    for row in read(cli.job("suggest", photos, "--features=pixels") / ".pictures.csv"):
        assert row["picture"] == "p" + hashlib.sha256((photos / row["id"]).read_bytes()).hexdigest()[:15] + "1"
    matrix = blobs(3)[0]
    for row, values in zip(read(cli.job("suggest", cli.array(matrix)) / ".pictures.csv"), matrix, strict=True):
        assert int(row["picture"][1:], 16) == (zlib.crc32(values) << 30 ^ zlib.adler32(values)) << 2 | 2
