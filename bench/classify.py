"""classify beside its peers, on the same draws of labels."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import peers
from measure import FEWSIGHT, Cost, measure, print_heading, print_row, read_column, write_labels

FASHION = Path("/usr/share/datasets/fashion-mnist")

Tool = Callable[[Path, Path, Path], Cost]  # Takes INPUT, LABELS and OUT, and writes OUT/results.csv.


def ours(source: Path, labels: Path, out: Path, options: tuple[str, ...] = ()) -> Cost:
    return measure(FEWSIGHT, "classify", source, "--labels", labels, "-o", out, *options)


def peer(name: str, features: str, source: Path, labels: Path, out: Path) -> Cost:
    out.mkdir(exist_ok=True)
    return measure(sys.executable, peers.__file__, name, features, source, labels, out / "results.csv")


def peer_names(options: Namespace) -> list[str]:
    if options.prototype:
        os.environ["PYTHONPATH"] = str(options.prototype.resolve())
    return options.peer or [name for name in peers.PEERS if name != "prototype" or options.prototype]


@dataclass(frozen=True)
class Task:
    source: Path
    truth: np.ndarray
    scratch: Path

    def random_rows(self, per_class: int, draws: int) -> Iterator[np.ndarray]:
        for rng in map(np.random.default_rng, range(draws)):
            yield np.concatenate(
                [rng.permutation(np.flatnonzero(self.truth == c))[:per_class] for c in np.unique(self.truth)]
            )

    def suggested_rows(self, count: int, draws: int) -> Iterator[np.ndarray]:
        for seed in range(draws):
            measure(FEWSIGHT, "suggest", self.source, "-n", count, "--seed", seed, "-o", self.scratch / "ask")
            yield np.array(read_column(self.scratch / "ask/results.csv", "id"), int)

    def attempt(self, tool: Tool, rows: np.ndarray) -> tuple[np.ndarray, Cost]:
        """Which of the unlabelled items it got right."""
        out = self.scratch / ("out" if getattr(tool, "func", tool) is ours else "peer")
        cost = tool(
            self.source, write_labels(self.scratch / "labels.csv", zip(rows, self.truth[rows], strict=True)), out
        )
        return np.delete(np.array(read_column(out / "results.csv", "label")) == self.truth, rows), cost

    def confidence(self, rows: np.ndarray) -> np.ndarray:
        """Of our last attempt."""
        return np.delete(np.array(read_column(self.scratch / "out/results.csv", "confidence"), float), rows)


def fashion(part: str, scratch: Path) -> Task:
    truth = peers.read_idx(FASHION / f"{part}-labels-idx1-ubyte.gz").astype(str)
    return Task(FASHION / f"{part}-images-idx3-ubyte.gz", truth, scratch)


def as_matrix(task: Task) -> Task:
    measure(FEWSIGHT, "features", task.source, "-o", task.scratch / "features.npy")
    return Task(task.scratch / "features.npy", task.truth, task.scratch)


def compare_accuracy(title: str, task: Task, tools: dict[str, Tool], draws: int) -> None:
    settings = [list(task.random_rows(per_class, draws)) for per_class in (1, 4, 16)]
    print_heading(f"{title}: % right", ["", "1 a class", "4", "16", "seconds", "MB"])
    for name, tool in tools.items():
        results = [[task.attempt(tool, rows) for rows in setting] for setting in settings]
        costs = [cost for setting in results for _, cost in setting]
        print_row(
            name,
            *(f"{100 * np.mean([right.mean() for right, _ in setting]):.1f}" for setting in results),
            f"{np.median([cost.seconds for cost in costs]):.2f}",
            f"{max(cost.megabytes for cost in costs):.0f}",
        )
    cells = []
    for setting in settings:
        right, sure = np.hstack([(task.attempt(ours, rows)[0], task.confidence(rows) >= 0.9) for rows in setting])
        cells.append(f"{100 * right[sure].mean():.1f} (of {100 * sure.mean():.0f}%)" if sure.any() else "none")
    print_row("fewsight, at confidence 0.9 or more", *cells, "", "")


def accuracy(options: Namespace, scratch: Path) -> None:
    tools: dict[str, Tool] = {"fewsight": ours, "fewsight --method paper": partial(ours, options=("--method", "paper"))}
    tools |= {name: partial(peer, name, "given") for name in peer_names(options)}
    if not options.matrix:
        compare_accuracy(
            "Fashion-MNIST, 10,000 rows of builtin features", as_matrix(fashion("t10k", scratch)), tools, options.draws
        )
    for folder in options.matrix:
        task = Task(folder / "features.npy", np.array(read_column(folder / "truth.csv", "label")), scratch)
        compare_accuracy(folder.name, task, tools, options.draws)


def speed(options: Namespace, scratch: Path) -> None:
    """Each peer starts from the images, once with their pixels and once with our features in NumPy."""
    task = fashion("train", scratch)
    draws = list(task.suggested_rows(40, min(options.draws, 3)))
    tools: dict[str, Tool] = {"fewsight": ours}
    for name in peer_names(options):
        kinds = ["gradients"] if name == "prototype" else ["pixels", "gradients"]
        tools |= {f"{name}, {kind}": partial(peer, name, kind) for kind in kinds}
    results: dict[str, list[tuple[np.ndarray, Cost]]] = {name: [] for name in tools}
    for rows in draws:
        for name, tool in tools.items():
            results[name].append(task.attempt(tool, rows))

    print_heading(
        "Fashion-MNIST, 60,000 images and 40 suggested labels", ["", "% right", "seconds", "times ours", "MB"]
    )
    seconds = {name: float(np.median([cost.seconds for _, cost in runs])) for name, runs in results.items()}
    for name, runs in results.items():
        right, peak = np.mean([right.mean() for right, _ in runs]), max(cost.megabytes for _, cost in runs)
        print_row(
            name,
            f"{100 * right:.1f}",
            f"{seconds[name]:.2f}",
            f"{seconds[name] / seconds['fewsight']:.1f}",
            f"{peak:.0f}",
        )


def scale(_: Namespace, scratch: Path) -> None:
    """Ten overlapping classes of 20 blobs each, in 48 hidden dimensions, seen through 384 noisy features."""
    rng = np.random.default_rng(0)
    centres = 0.5 * np.repeat(rng.normal(size=(10, 48)), 20, axis=0) + 0.5 * rng.normal(size=(200, 48))
    view = rng.normal(size=(48, 384)).astype(np.float32)
    print_heading("Rows of 384 features, 40 labels", ["rows", "% right", "seconds", "MB"])
    for count in (100_000, 1_000_000):
        blobs = rng.integers(200, size=count)
        x = (centres[blobs] + rng.normal(size=(count, 48))).astype(np.float32) @ view
        x += 3 * rng.standard_normal(x.shape, np.float32)
        np.save(scratch / "rows.npy", x)
        del x
        task = Task(scratch / "rows.npy", (blobs // 20).astype(str), scratch)
        runs = [task.attempt(ours, rows) for rows in task.random_rows(4, 3)]
        print_row(
            f"{count:,}",
            f"{100 * np.mean([right.mean() for right, _ in runs]):.1f}",
            f"{np.median([cost.seconds for _, cost in runs]):.2f}",
            f"{max(cost.megabytes for _, cost in runs):.0f}",
        )
