"""The dull parts, each as a whole process, beside a lean script that does the same."""

import os
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np
from measure import FEWSIGHT, best_time, measure, print_heading, print_row, write_labels
from PIL import Image

VIDEO = Path("/usr/share/doc/opencv-doc/examples/data/vtest.avi")

LIST_AND_READ = """
import os, sys, cv2, numpy
from concurrent.futures import ThreadPoolExecutor
files = sorted(os.path.join(top, name) for top, _, names in os.walk(sys.argv[1]) for name in names)
parts = ThreadPoolExecutor(2).map(lambda own: [cv2.imread(f, 0) for f in own], [files[::2], files[1::2]])
numpy.save(sys.argv[2], numpy.array(sum(parts, []), "f4").reshape(len(files), -1) / 255)
"""
READ_CSV = """
import sys, numpy, polars
names = open(sys.argv[1]).readline().strip().split(",")
numpy.save(sys.argv[2], polars.read_csv(sys.argv[1], schema=dict.fromkeys(names, polars.Float32)).to_numpy())
"""
ONE_IMAGE = """
import sys, cv2, numpy
print((cv2.imread(sys.argv[1], 0).ravel() @ numpy.load(sys.argv[2], mmap_mode="r")[:2].T).argmax())
"""
FRAMES = """
import sys, cv2, numpy
video, rows, number = cv2.VideoCapture(sys.argv[1]), [], 0
step = round(video.get(cv2.CAP_PROP_FPS))
while video.grab():
    if number % step == 0:
        rows.append(cv2.resize(video.retrieve()[1], (64, 64), interpolation=cv2.INTER_AREA))
    number += 1
numpy.save(sys.argv[2], rows)
"""
LINKS = """
import csv, os, sys
for row in csv.DictReader(open(sys.argv[1])):
    path = os.path.join(sys.argv[3], row["label"], row["id"])
    os.makedirs(os.path.dirname(path), exist_ok=True)
    os.symlink(os.path.join(sys.argv[2], row["id"]), path)
"""


def write_small_files(folder: Path, count: int) -> Path:
    rng = np.random.default_rng(0)
    for i in range(count):
        (path := folder / f"{i // 1000}/{i % 1000}.jpg").parent.mkdir(parents=True, exist_ok=True)
        if i < 1000:
            Image.fromarray(rng.integers(0, 255, (32, 32), dtype=np.uint8)).save(path)
        else:
            os.link(folder / f"0/{i % 1000}.jpg", path)
    return folder


def compare(_: Namespace, scratch: Path) -> None:
    files, matrix, out = write_small_files(scratch / "files", 100_000), scratch / "f.npy", scratch / "out"
    block = "".join(
        ",".join(f"{v:.6f}" for v in row) + "\n" for row in np.random.default_rng(0).normal(size=(1000, 384))
    )
    with open(table := scratch / "large.csv", "w") as file:
        file.writelines([",".join(f"f{j}" for j in range(384)) + "\n", *[block] * (10**9 // len(block))])
    labels = write_labels(scratch / "labels.csv", [("0/0.jpg", "a"), ("0/1.jpg", "b")])
    measure(FEWSIGHT, "classify", files, "--labels", labels, "-o", out)
    one, pixels = files / "0/5.jpg", ["--features=pixels", "-o", matrix]

    print_heading("Seconds", ["", "fewsight", "the script's library", "script", "times ours"])
    chores: list[tuple[str, list[object], str, list[object]]] = [
        ("Start-up", ["--version"], "NumPy", ["import numpy"]),
        ("List and read 100,000 small JPEGs", ["features", files, *pixels], "OpenCV", [LIST_AND_READ, files, matrix]),
        (
            "Load a model, apply it to one image",
            ["apply", out, one, "-o", scratch / "one"],
            "OpenCV",
            [ONE_IMAGE, one, matrix],
        ),
        ("Read a CSV of 1 GB", ["features", table, "-o", matrix], "Polars", [READ_CSV, table, matrix]),
        (
            "A frame a second of 80 s of video",
            ["features", VIDEO, "--frames=1", "--no-cache", *pixels],
            "OpenCV",
            [FRAMES, VIDEO, matrix],
        ),
    ]
    for name, ours, library, script in chores:
        own, theirs = (
            best_time(partial(measure, *words), 10) for words in ([FEWSIGHT, *ours], [sys.executable, "-c", *script])
        )
        print_row(name, f"{own:.3f}", library, f"{theirs:.3f}", f"{theirs / own:.1f}")
    own = measure(FEWSIGHT, "export", out, "--to=folders", "-o", scratch / "ours").seconds
    theirs = measure(sys.executable, "-c", LINKS, out / "results.csv", files, scratch / "theirs").seconds
    print_row("Export 100,000 links", f"{own:.3f}", "os", f"{theirs:.3f}", f"{theirs / own:.1f}")
    print_row(
        "Export 100,000 to COCO",
        f"{measure(FEWSIGHT, 'export', out, '--to=coco', '-o', scratch / 'c.json').seconds:.3f}",
        "",
        "",
        "",
    )
