"""Adds to data/models a small model of each kind that it lacks, with its answers. It never replaces one."""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image
from support import Cli, blobs, first_of_each, write_album, write_scenes

MODELS = Path(__file__).parent / "data/models"


def keep_one_head(path):
    """Each takes a megabyte."""
    with zipfile.ZipFile(path) as old:
        kept = [name for name in old.namelist() if not name.startswith("head.") or name.startswith("head.0.")]
        entries = {name: old.read(name) for name in kept}
    manifest = json.loads(entries["manifest.json"])
    manifest["dense"]["heads"] = 1
    with zipfile.ZipFile(path, "w") as new:
        for name, content in (entries | {"manifest.json": json.dumps(manifest, indent=1)}).items():
            new.writestr(name, content)


with tempfile.TemporaryDirectory() as scratch:
    cli, (x, y) = Cli(Path(scratch)), blobs(72, 24, spread=1.2)
    counts = np.maximum(x - 1, 0).round()
    rows, every = cli.array(np.abs(x[:60])), cli.table("id,label", enumerate(y[:60]))
    few = cli.table("id,label", first_of_each(y, 3))
    bags = ["--bags", cli.table("id,bag", [(i, i // 2) for i in range(60)])]
    bags += ["--tags", cli.table("bag,label", [(i // 2, y[i]) for i in range(60)])]
    album, two = write_album(cli.folder / "album", range(4)), cli.table("id,label", [("across0", "a"), ("down0", "d")])
    boxes = cli.table(
        "id,label,x,y,width,height", [box for box in write_scenes(cli.folder / "scenes", range(4)) if box[1] == "disc"]
    )
    photos = [path.name for path in album.iterdir()]
    names = cli.table("id,tags", [(name, name[0]) for name in photos])
    network = ["--features=dinov2-small", "--float32"]  # The same numbers on any CPU.
    if not (MODELS / "rows.csv").exists():
        np.savetxt(MODELS / "rows.csv", np.abs(x[60:]), "%.3f", ",")
        Image.open(cli.folder / "scenes/0.jpg").resize((144, 96)).save(MODELS / "scene.png")
    for name, job in {
        "classifier": ["classify", rows, "--labels", few],
        "signed": ["classify", rows, "--labels", few, "--method=paper"],
        "images": ["classify", album, "--labels", two, "--features=builtin", "--sparse=20"],
        "selected": ["select", rows, "--labels", every, "--kernel=intersection", "--keep=4"],
        "topics": ["topics", rows, "--topics=3"],
        "topics-counts": ["topics", cli.array(counts), "--topics=3"],
        "topics-words": ["topics", album, "--topics=2", "--features=words"],
        "tagger": ["tag", rows, *bags],
        "tagger-paper": ["tag", rows, *bags, "--method=paper"],
        "detector": ["detect", cli.folder / "scenes", "--boxes", boxes, "--features=hog"],
        "detector-paper": ["detect", cli.folder / "scenes", "--boxes", boxes, "--method=paper"],
        "network": ["classify", album, "--labels", two, *network, "--input-size=112"],
        "topics-network": ["topics", album, "--topics=2", *network, "--input-size=56"],
        # detector-network is HOG with a network that rescores, which only release 0.1.0 could learn.
        "detector-dense": ["detect", cli.folder / "scenes", "--boxes", boxes, *network],
        "faces": ["tag", album, "--tags", names, "--bags", cli.table("id,bag", zip(photos, photos, strict=True))]
        + ["--features=faces"],
        "tiles": ["tag", album, "--tags", names, "--regions=grid", "--features=hog"],
        "transfer": ["classify", album, "--labels", two, "--features", MODELS / "images.fewsight"],
    }.items():
        if not (model := MODELS / f"{name}.fewsight").exists():
            shutil.copy(cli.job(*job) / "model.fewsight", model)
            if name == "detector-dense":
                keep_one_head(model)
            items = MODELS / ("scene.png" if job[1].is_dir() else "rows.csv")
            shutil.copy(cli.job("apply", model, items) / "results.csv", model.with_suffix(".csv"))
