"""topics beside its peers."""

import json
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import topic_peers
from measure import FEWSIGHT, library, measure, print_heading, print_row, read_column, write_labels
from photos import SAMPLES
from PIL import Image
from scipy import io, sparse


def make_views(folder: Path) -> Path:
    """Eight turned crops of each of 25 of OpenCV's samples."""
    (folder / "images").mkdir(parents=True)
    rng, truth = np.random.default_rng(0), []
    different = {path.stem.rstrip("0123456789LR")[:4].lower(): path for path in sorted(SAMPLES.glob("*.jpg"))}
    for path in list(different.values())[:25]:
        whole = Image.open(path).convert("RGB").resize((900, 675))
        for view in range(8):
            left, top = rng.integers(60, 240, 2).tolist()
            crop = whole.rotate(rng.uniform(-25, 25), Image.Resampling.BILINEAR).crop(
                (left, top, left + 560, top + 420)
            )
            crop.save(folder / f"images/{path.stem}-{view}.jpg")
            truth.append((f"{path.stem}-{view}.jpg", path.stem))
    write_labels(folder / "truth.csv", sorted(truth))
    return folder


def f1(results: Path, truth: Path) -> float:
    command = [FEWSIGHT, "score", results, "--truth", truth, "--json"]
    return float(json.loads(subprocess.check_output(command))["f1"])  # type: ignore[arg-type]


def compare(options: Namespace, scratch: Path) -> None:
    folders, out = options.data or [make_views(scratch / "views")], scratch / "out"
    print_heading("Pairwise F1 (seconds)", ["", *(folder.name for folder in folders)])
    for name in ("", "--features words", "--method paper", *topic_peers.METHODS):
        cells = []
        for folder in folders:
            count = len(set(read_column(folder / "truth.csv", "label")) - {""})
            if name in topic_peers.METHODS:
                results = scratch / "peer.csv"
                cost = measure(sys.executable, topic_peers.__file__, name, folder / "images", count, results)
            else:
                results, told = out, ("--topics", count) if "paper" in name else ()
                cost = measure(FEWSIGHT, "topics", folder / "images", *name.split(), *told, "--no-cache", "-o", out)
            cells.append(f"{f1(results, folder / 'truth.csv'):.2f} ({cost.seconds:.1f})")
        print_row(name if name in topic_peers.METHODS else f"fewsight {name}".strip(), *cells)


def predictors(options: Namespace, scratch: Path) -> None:
    print_heading("TOP-SPIN's predictors, % right", ["", "Baseline", "NYS", "Method 1", "Method 2"])
    for folder in options.data or [make_views(scratch / "views")]:
        labels = read_column(folder / "truth.csv", "label")
        categories = np.array([labels.index(label) if label else -1 for label in labels], np.int32)
        turns = np.array([labels[:i].count(label) for i, label in enumerate(labels)], np.int32)
        shares = np.zeros(4)
        library().predictors(bytes(folder / "images"), categories.ctypes, turns.ctypes, shares.ctypes)
        print_row(folder.name, *(f"{100 * share:.1f}" for share in shares))


def scale(_: Namespace, scratch: Path) -> None:
    print_heading("topics at scale", ["", "items", "F1", "seconds", "MB"])
    for kind, size in (("vectors", None), ("vectors", 5), ("counts", None), ("counts", 5)):
        for count in (10_000, 100_000):
            rng, topics = np.random.default_rng(0), count // size if size else 20
            y, source = rng.integers(topics, size=count), scratch / ("rows.npy" if kind == "vectors" else "rows.mtx")
            if kind == "vectors":
                centres = rng.normal(size=(topics, 128)) * (1.5 if size else 0.7)
                np.save(source, (centres[y] + rng.normal(size=(count, 128))).astype(np.float32))
            else:
                own = rng.integers(50_000, size=(topics, 40 if size else 200))
                chosen = own[y[:, None], rng.integers(own.shape[1], size=(count, 30))]
                words = np.hstack([chosen, rng.zipf(1.2, (count, 90)) % 50_000]).ravel()
                io.mmwrite(source, sparse.csr_matrix((np.ones_like(words), (np.arange(count).repeat(120), words))))
            cost = measure(FEWSIGHT, "topics", source, "-o", scratch / "out")
            found = f1(scratch / "out", write_labels(scratch / "truth.csv", enumerate(y)))
            name = f"{kind}, {f'{size} items a topic' if size else '20 topics'}"
            print_row(name, f"{count:,}", f"{found:.2f}", f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}")
