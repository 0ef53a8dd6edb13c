"""detect's default beside Ultralytics' nano model, and on 1,000 photos. detect.py gives the form of a data set."""

import json
import os
import subprocess
import zipfile
from argparse import Namespace
from pathlib import Path

from detect import precision, read_boxes, repeat
from measure import FEWSIGHT, Cost, measure, print_heading, print_row
from PIL import Image

TIMED_EPOCHS, USUAL_EPOCHS = 2, 100
HF_HOME = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "huggingface"


def both(seconds: float, processor: float, *, unit: float = 1) -> str:
    return f"{seconds * unit:.0f} ({processor * unit:.0f})"


def train(part: Path, out: Path) -> Cost:
    """The cache is beside `out`, and so is empty the first time."""
    home = {"XDG_CACHE_HOME": f"{out}-cache", "HF_HOME": str(HF_HOME)}
    return measure(FEWSIGHT, "detect", part / "images", "--boxes", part / "boxes.csv", "-o", out, **home)


def write_yolo(part: Path, folder: Path) -> Path:
    boxes = read_boxes(repeat(part, len(list(part.glob("images/*"))), folder))
    classes = sorted({row["label"] for row in boxes} - {""})
    (folder / "labels").mkdir()
    for row in (row for row in boxes if row["label"]):
        across, down = Image.open(folder / "images" / row["id"]).size
        x, y, width, height = (float(row[key]) for key in ("x", "y", "width", "height"))
        shares = (x + width / 2) / across, (y + height / 2) / down, width / across, height / down
        with open((folder / "labels" / row["id"]).with_suffix(".txt"), "a") as file:
            print(classes.index(row["label"]), *shares, file=file)
    (path := folder / "data.yaml").write_text(json.dumps({"train": "images", "val": "images", "names": classes}))
    return path


def compare(options: Namespace, scratch: Path) -> None:
    columns = ["", "tool", "AP", "training, seconds", "again", "MB", "scanning, ms a photo"]
    print_heading("The dense detector; in brackets, the time of all cores together", columns)
    for data in options.data:
        out, photos = scratch / data.name, data / "test/images"
        first, again = train(data / "train", out), train(data / "train", out)
        scan = measure(FEWSIGHT, "apply", out, photos, "--min-confidence=0", "--no-cache", "-o", out / "test")
        dense = json.loads(zipfile.ZipFile(out / "model.fewsight").read("manifest.json"))["dense"]
        print_row(
            f"{data.name}, {dense['side']} patches a side, zoom {dense['zoom']}",
            "fewsight",
            precision(out / "test", data / "test"),
            *(both(cost.seconds, cost.processor_seconds) for cost in (first, again)),
            f"{first.megabytes:.0f}",
            both(scan.seconds, scan.processor_seconds, unit=1000 / len(list(photos.iterdir()))),
        )
        if options.yolo:
            peer = [options.yolo, Path(__file__).with_name("yolo_peer.py"), write_yolo(data / "train", out / "yolo")]
            said = subprocess.check_output([*peer, photos, str(TIMED_EPOCHS)], cwd=out, text=True)
            theirs = json.loads(said.splitlines()[-1])
            training = both(*theirs["epoch"], unit=USUAL_EPOCHS)
            print_row("", f"YOLO11n, {USUAL_EPOCHS} epochs", "", training, "", "", both(*theirs["photo"], unit=1000))


def scale(options: Namespace, scratch: Path) -> None:
    """The photos repeat, so the cache has most tokens: the memory is true, and the time is not."""
    print_heading("Training on 1,000 boxed photos, and scanning them", ["", "MB"])
    for data in options.data:
        cost = train(repeat(data / "train", 1000, scratch / data.name), scratch / "out")
        print_row(data.name, f"{cost.megabytes:.0f}")
