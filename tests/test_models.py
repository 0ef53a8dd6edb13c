"""What a release stored opens in every later one, and answers alike."""

import json
import zipfile
from pathlib import Path

import pytest
from support import read

MODELS = Path(__file__).parent / "data/models"


def changed(cli, name, **changes):
    with (
        zipfile.ZipFile(MODELS / f"{name}.fewsight") as old,
        zipfile.ZipFile(path := cli.fresh(".fewsight"), "w") as new,
    ):
        for entry in old.namelist():
            content = old.read(entry)
            new.writestr(entry, json.dumps(json.loads(content) | changes) if entry == "manifest.json" else content)
    return path


@pytest.mark.parametrize("model", sorted(MODELS.glob("*.fewsight")), ids=lambda path: path.stem)
def test_a_stored_model_answers_as_it_did(cli, model):
    then = read(model.with_suffix(".csv"))
    now = read(
        cli.job("apply", model, MODELS / ("scene.png" if then[0]["id"] == "scene.png" else "rows.csv")) / "results.csv"
    )
    for old, new in zip(then, now, strict=True):
        assert (new["id"], new["label"]) == (old["id"], old["label"])
        for column in old.keys() - {"id", "label", "guess"}:
            assert float(new[column]) == pytest.approx(float(old[column]), abs=0.02 if column == "confidence" else 0.5)


def test_a_newer_format_is_refused_by_name(cli):
    cli.refuses(
        "apply", changed(cli, "tagger", format=3), MODELS / "rows.csv", naming="format 3, from a newer fewsight"
    )


@pytest.mark.parametrize("count", [6e60, 2**40, -1, 1.5])
def test_a_count_that_is_none_is_refused(cli, count):
    cli.refuses("apply", changed(cli, "tagger", items=count), MODELS / "rows.csv", naming="is not a count")
