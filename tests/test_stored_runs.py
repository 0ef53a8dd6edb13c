"""An output folder that a release wrote opens in every later one, with all its answers."""

import json
import zipfile
from pathlib import Path

import pytest
from support import Server, read, write_stored_photos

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
