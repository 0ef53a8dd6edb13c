"""Each job from the command line and from Python, and on a cluster."""

import logging
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client, LocalCluster
from measure import FEWSIGHT, best_time, measure, print_heading, print_row, write_labels
from peers import read_idx
from photos import make_photos
from sklearn.linear_model import LogisticRegression
from sparse_pca import FASHION

import fewsight


def jobs(scratch: Path) -> Iterator[tuple[str, str, Path, dict[str, Any]]]:
    """Each with its name, command, input and options."""
    truth = read_idx(FASHION.with_name("t10k-labels-idx1-ubyte.gz"))
    few, rng = write_labels(scratch / "few.csv", enumerate(truth[:40])), np.random.default_rng(0)
    np.save(rows := scratch / "rows.npy", rng.normal(size=(10, 384))[truth] + 4 * rng.normal(size=(10000, 384)))
    np.save(small := scratch / "small.npy", np.load(rows)[:300])
    (bags := scratch / "bags.csv").write_text("id,bag\n" + "".join(f"{i},{i // 2}\n" for i in range(10000)))
    (tags := scratch / "tags.csv").write_text(
        "bag,tags\n" + "".join(f"{i},{a};{b}\n" for i, (a, b) in enumerate(truth.reshape(-1, 2)))
    )
    photos = make_photos(scratch / "photos", (640, 480), 100, different=100)
    (boxes := scratch / "boxes.csv").write_text(
        "id,x,y,width,height\n" + "".join(f"{p.name},200,150,90,120\n" for p in sorted(photos.iterdir())[:30])
    )
    yield "300 rows", "classify", small, {"labels": few}
    yield "60,000 images", "classify", FASHION.with_name("train-images-idx3-ubyte.gz"), {"labels": few}
    yield "10,000 images", "suggest", FASHION, {}
    yield "10,000 rows", "topics", rows, {}
    yield "100 photos, words", "topics", photos, {"features": "words"}
    yield "10,000 rows", "tag", rows, {"tags": tags, "bags": bags}
    yield "2,000 labelled rows", "select", rows, {"labels": write_labels(scratch / "many.csv", enumerate(truth[:2000]))}
    yield "100 photos", "detect", photos, {"boxes": boxes}
    yield "100 photos", "features", photos, {}


def compare(_: Namespace, scratch: Path) -> None:
    def call(command: str, items: Path, options: dict[str, Any]) -> None:
        found = getattr(fewsight, command)(items, **options, quiet=True, no_cache=True)
        np.save(scratch / "python.npy", found) if command == "features" else found.save(scratch / command)

    print_heading(
        "Seconds from files to files", ["", "command line", "on one thread", "Python", "Python over command line"]
    )
    for name, command, items, options in jobs(scratch):
        words = [FEWSIGHT, command, items, *(f"--{key}={value}" for key, value in options.items()), "--no-cache"]
        words += ["-o", scratch / ("out.npy" if command == "features" else "out")]
        own, single = (best_time(partial(measure, *words, *more), 3) for more in ([], ["--threads=1"]))
        python = best_time(partial(call, command, items, options), 3)
        print_row(
            f"{command}, {name}",
            f"{own:.2f}",
            f"{single:.2f} ({single / own:.1f}x)",
            f"{python:.2f}",
            f"{python / own:.2f}",
        )

    x, y = np.load(scratch / "rows.npy"), read_idx(FASHION.with_name("t10k-labels-idx1-ubyte.gz")).astype(int)
    print_heading("One row of 384 features", ["", "predict, microseconds", "predict_proba"])
    for fit in (
        fewsight.FewLabelClassifier().fit(x, np.where(np.arange(10000) < 99, y, -1)),
        LogisticRegression().fit(x[:99], y[:99]),
    ):
        print_row(
            type(fit).__name__,
            *(f"{1e6 * best_time(partial(how, x[:1]), 0.1):.0f}" for how in (fit.predict, fit.predict_proba)),
        )


def cluster(_: Namespace, scratch: Path) -> None:
    photos, times = make_photos(scratch / "photos", (640, 480), 600), []
    print_heading("Dask: describing 600 photos", ["workers of one thread", "photos a second", "times one"])
    for count in (1, 2):
        with (
            LocalCluster(
                n_workers=count, threads_per_worker=1, dashboard_address=None, silence_logs=logging.ERROR
            ) as local,
            Client(local),
        ):
            start = time.perf_counter()
            fewsight.dask.features(photos, no_cache=True, quiet=True)
            times.append(time.perf_counter() - start)
        print_row(count, f"{600 / times[-1]:.1f}", f"{times[0] / times[-1]:.2f}")
