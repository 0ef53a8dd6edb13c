"""The HOG detector beside dlib, the parts of the published detector, and training on ten times the photos.

A data set is a folder with train/ and test/, each with images/ and boxes.csv (id,label,x,y,width,height).
"""

import csv
import json
import os
import subprocess
import xml.etree.ElementTree as ET
import zipfile
from argparse import Namespace
from pathlib import Path

from measure import FEWSIGHT, built, measure, print_heading, print_row

SCANNED = 400
HOG = "--features=hog"


def read_boxes(part: Path) -> list[dict[str, str]]:
    with open(part / "boxes.csv", newline="") as file:
        return list(csv.DictReader(file))


def precision(results: Path, part: Path) -> str:
    command = [FEWSIGHT, "score", results, "--truth", part / "boxes.csv", "--json"]
    return f"{json.loads(subprocess.check_output(list(map(str, command))))['ap']:.3f}"


def learn_and_score(data: Path, out: Path, *options: str) -> tuple[str, float, float]:
    train = data / "train"
    cost = measure(FEWSIGHT, "detect", train / "images", "--boxes", train / "boxes.csv", HOG, "-o", out, *options)
    measure(FEWSIGHT, "apply", out, data / "test/images", "--min-confidence", 0, "-o", out / "test")
    return precision(out / "test", data / "test"), cost.seconds, cost.megabytes


def write_dlib_xml(part: Path, path: Path) -> Path:
    images = ET.SubElement(root := ET.Element("dataset"), "images")
    by_id = {file.name: ET.SubElement(images, "image", file=str(file.resolve())) for file in part.glob("images/*")}
    for row in read_boxes(part):
        sides = zip(("left", "top", "width", "height"), ("x", "y", "width", "height"), strict=True)
        box = ET.SubElement(by_id[row["id"]], "box", {name: str(round(float(row[key]))) for name, key in sides})
        ET.SubElement(box, "label").text = row["label"]
    ET.ElementTree(root).write(path)
    return path


def repeat(part: Path, count: int, folder: Path) -> Path:
    """Copies of the photos in turn, with their boxes."""
    (folder / "images").mkdir(parents=True)
    files, boxes = sorted(part.glob("images/*")), read_boxes(part)
    with open(folder / "boxes.csv", "w", newline="") as file:
        table = csv.DictWriter(file, list(boxes[0]))
        table.writeheader()
        for i in range(count):
            source = files[i % len(files)]
            os.symlink(source.resolve(), folder / f"images/{i}{source.suffix}")
            table.writerows(row | {"id": f"{i}{source.suffix}"} for row in boxes if row["id"] == source.name)
    return folder


def compare(options: Namespace, scratch: Path) -> None:
    peer = built("dlib_peer")
    print_heading("Detectors", ["", "tool", "AP", "training, seconds", "MB", "photos scanned a second"])
    for data in options.data:
        out, many = scratch / data.name, repeat(data / "test", SCANNED, scratch / f"{data.name}-many") / "images"
        ours, seconds, megabytes = learn_and_score(data, out)
        scan = measure(FEWSIGHT, "apply", out, many, "--no-cache", "-o", scratch / "scanned").seconds
        print_row(data.name, "fewsight", ours, f"{seconds:.1f}", f"{megabytes:.0f}", f"{SCANNED / scan:.0f}")

        manifest = json.loads(zipfile.ZipFile(out / "model.fewsight").read("manifest.json"))
        smallest = min(detector["sizes"][0] for detector in manifest["detectors"])
        cost = measure(peer, "train", write_dlib_xml(data / "train", out / "boxes.xml"), smallest, out / "dlib")
        found = subprocess.check_output([peer, "scan", out / "dlib", data / "test/images"], text=True)
        blank = "".join(f"{file.name},,,,,,\n" for file in data.glob("test/images/*"))  # So that none goes unscored.
        (out / "dlib.csv").write_text(found + blank)
        slow = measure(peer, "scan", out / "dlib", many).seconds
        print_row(
            f"objects from {smallest:.0f} pixels",
            "dlib",
            precision(out / "dlib.csv", data / "test"),
            f"{cost.seconds:.1f} ({cost.seconds / seconds:.1f}x)",
            f"{cost.megabytes:.0f}",
            f"{SCANNED / slow:.0f} ({slow / scan:.1f}x)",
        )


def ablation(options: Namespace, scratch: Path) -> None:
    parts = {"HOG": ["curvature", "self-similarity"], "and curvature": ["self-similarity"], "and self-similarity": []}
    for data in options.data:
        print_heading(f"{data.name}: AP of the published detector", ["", "all features", "with selection"])
        for name, without in parts.items():
            runs = ([f"--without={part}" for part in without + more] for more in (["selection"], []))
            print_row(name, *(learn_and_score(data, scratch / "out", "--method=paper", *run)[0] for run in runs))


def scale(options: Namespace, scratch: Path) -> None:
    for data in options.data:
        print_heading(f"{data.name}: training, and scanning the same photos", ["photos", "seconds", "MB"])
        for count in (100, 1000):
            part = repeat(data / "train", count, scratch / f"{data.name}{count}")
            cost = measure(
                FEWSIGHT, "detect", part / "images", "--boxes", part / "boxes.csv", HOG, "-o", scratch / "out"
            )
            print_row(count, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}")
