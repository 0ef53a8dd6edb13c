"""Stores in data/runs an output folder of each kind that it lacks, answered in review. It never replaces one.

Each zip has the folder without its report, the tables that its job was given, and what export wrote of it. The photos
are drawn again by the test. ROOT stands for the folder in which all of those lay.
"""

import tempfile
import zipfile
from pathlib import Path

from support import Cli, Server, write_stored_photos, write_table

RUNS = Path(__file__).parent / "data/runs"
RUNS.mkdir(exist_ok=True)

LABELS = [{"cards": [1], "rows": [{"label": "across"}]}, {"cards": [5], "rows": [{"label": "down"}]}]
BOXES = [{"cards": [3], "rows": [{"label": "disc", "box": [20, 30, 40, 40]}]}]
MODEL = Path(__file__).parent / "data/models/images.fewsight"

for name, (job, changes) in {
    "classify": (["classify", "album", "--labels=two.csv", "--features=hog", "--seed=3"], LABELS),
    "suggest": (["suggest", "album", "-n3", "--features=hog"], LABELS[:1]),
    "topics": (["topics", "album", "--topics=2", "--features=hog"], LABELS[:1]),
    "tag": (["tag", "album", "--tags=tags.csv", "--regions=grid", "--features=hog"], LABELS),
    "detect": (["detect", "scenes", "--boxes=boxes.csv", "--method=paper", "--without=selection"], BOXES),
    "apply": (["apply", "images.fewsight", "album"], LABELS),
}.items():
    if (stored := RUNS / f"{name}.zip").exists():
        continue
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED) as archive:
        cli, root = Cli(Path(scratch)), Path(scratch)
        write_table(root / "boxes.csv", "id,label,x,y,width,height", write_stored_photos(root)[:6])
        write_table(root / "two.csv", "id,label", [("across0.jpg", "across"), ("down0.jpg", "down")])
        write_table(root / "tags.csv", "id,tags", [(path.name, path.stem[:-1]) for path in root.glob("album/*")])
        (root / MODEL.name).write_bytes(MODEL.read_bytes())
        assert cli.attempt(*job, "-o", "out", cwd=root).returncode == 0
        server = Server(cli, root / "out")
        assert server.request("answers", {"changes": changes}) == 200
        server.stop()
        cli.run("export", root / "out", "--to=coco", "-o", root / "coco.json")
        for path in [*root.glob("*.*"), *root.glob("out/[!.]*")]:
            if path.suffix != ".html" and (path.name != MODEL.name or name == "apply"):
                archive.writestr(str(path.relative_to(root)), path.read_bytes().replace(scratch.encode(), b"ROOT"))
