"""The jobs on matrices at a usual size and at ten times that, and what the second thread gains."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import FEWSIGHT, measure, print_heading, print_row, write_labels


def write_rows(path: Path, count: int, width: int, classes: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    centres, truth = rng.standard_normal((classes, width), np.float32), rng.permutation(count) % classes
    np.save(path, centres[truth] + 3 * rng.standard_normal((count, width), np.float32))
    return truth


def jobs(scratch: Path, times: int) -> Iterator[tuple[str, list[object]]]:
    rows, labels = scratch / "rows.npy", scratch / "labels.csv"
    write_labels(labels, enumerate(write_rows(rows, 50_000 * times, 384, 10)[:100]))
    yield "suggest, 50,000 rows", ["suggest", rows]
    yield "classify, 50,000 rows", ["classify", rows, "--labels", labels]
    yield "apply, 50,000 rows", ["apply", (scratch / "out/model.fewsight").rename(scratch / "m.fewsight"), rows]
    yield "topics, 50,000 rows", ["topics", rows]

    pairs = write_rows(rows, 10_000 * times, 512, 100 * times).reshape(-1, 2)
    (bags := scratch / "bags.csv").write_text("id,bag\n" + "".join(f"{i},{i // 2}\n" for i in range(pairs.size)))
    (tags := scratch / "tags.csv").write_text(
        "bag,tags\n" + "".join(f"{i},{a};{b}\n" for i, (a, b) in enumerate(pairs))
    )
    yield "tag, 10,000 rows and 100 tags", ["tag", rows, "--bags", bags, "--tags", tags]

    for name, count, width in (("2,000 rows", 2000 * times, 500), ("5,000 columns", 300, 5000 * times)):
        write_labels(labels, enumerate(write_rows(rows, count, width, 3)))
        yield f"select, {name}", ["select", rows, "--labels", labels]


def compare(_: Namespace, scratch: Path) -> None:
    def costs(times: int) -> Iterator[tuple[str, str, str, str]]:
        for name, words in jobs(scratch, times):
            single, both = (measure(FEWSIGHT, *words, "-o", scratch / "out", *more) for more in (["--threads=1"], []))
            yield name, f"{both.seconds:.2f}", f"{both.megabytes:.0f}", f"{single.seconds / both.seconds:.1f}"

    print_heading("Growth", ["", "seconds", "MB", "over one thread", "ten times: seconds", "MB", "over one thread"])
    for usual, large in zip(list(costs(1)), costs(10), strict=True):
        print_row(*usual, *large[1:])
