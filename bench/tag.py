"""tag beside its peers."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tag_peers
from measure import FEWSIGHT, Cost, measure, print_heading, print_row, read_column
from sklearn.datasets import load_digits


@dataclass(frozen=True)
class Problem:
    name: str
    rows: np.ndarray
    bag: np.ndarray
    tags: list[list[str]]
    truth: np.ndarray
    new_rows: np.ndarray
    new_truth: np.ndarray


def hold_out(name: str, x: np.ndarray, bag: np.ndarray, tags: list[list[str]], truth: np.ndarray) -> Problem:
    new = bag % 5 == 0
    kept, numbers = np.unique(bag[~new], return_inverse=True)
    return Problem(name, x[~new], numbers, [tags[b] for b in kept], truth[~new], x[new], truth[new])


def digits() -> Problem:
    """Three to a bag; a fifth of the tags are missing, and each bag has a random one more."""
    rng, (x, y) = np.random.default_rng(0), load_digits(return_X_y=True)
    bag = rng.permutation(len(y)) // 3
    tags = [[str(t) for t in {*y[bag == b][rng.random(3) > 0.2], rng.integers(10)}] for b in range(bag.max() + 1)]
    return hold_out("digits", x.astype(np.float32), bag, tags, y.astype(str))


def read_problem(folder: Path) -> Problem:
    numbers = {name: b for b, name in enumerate(read_column(folder / "tags.csv", "bag"))}
    bag = np.array([numbers[name] for name in read_column(folder / "bags.csv", "bag")])
    tags = [list(filter(None, cell.split(";"))) for cell in read_column(folder / "tags.csv", "tags")]
    x, truth = np.load(folder / "features.npy"), np.array(read_column(folder / "truth.csv", "label"))
    if not (folder / "test_features.npy").exists():
        return hold_out(folder.name, x, bag, tags, truth)
    new_truth = np.array(read_column(folder / "test_truth.csv", "label"))
    return Problem(folder.name, x, bag, tags, truth, np.load(folder / "test_features.npy"), new_truth)


def write_problem(problem: Problem, scratch: Path) -> np.ndarray:
    """Returns the tags by their numbers, and last the empty one."""
    names = sorted({tag for own in problem.tags for tag in own})
    has = np.zeros((len(problem.tags), len(names)), bool)
    for b, own in enumerate(problem.tags):
        has[b, np.searchsorted(names, own)] = True
    np.save(scratch / "seen.npy", problem.rows)
    np.save(scratch / "new.npy", problem.new_rows)
    np.savez(scratch / "problem.npz", bag=problem.bag, has=has)
    (scratch / "bags.csv").write_text("id,bag\n" + "".join(f"{i},{b}\n" for i, b in enumerate(problem.bag)))
    (scratch / "tags.csv").write_text(
        "bag,tags\n" + "".join(f"{b},{';'.join(t)}\n" for b, t in enumerate(problem.tags))
    )
    return np.array([*names, ""])


def ours(scratch: Path, *options: str) -> tuple[Cost, np.ndarray, np.ndarray]:
    tables = ("--bags", scratch / "bags.csv", "--tags", scratch / "tags.csv")
    cost = measure(FEWSIGHT, "tag", scratch / "seen.npy", *tables, *options, "-o", scratch / "out")
    more = measure(
        FEWSIGHT, "apply", scratch / "out", scratch / "new.npy", "--min-confidence", 0, "-o", scratch / "new"
    )
    tagged, new = (np.array(read_column(scratch / name / "results.csv", "label")) for name in ("out", "new"))
    return Cost(cost.seconds + more.seconds, cost.megabytes), tagged, new


def compare(options: Namespace, scratch: Path) -> None:
    print_heading("tag", ["", "tool", "% right, tagged", "new", "seconds", "MB"])
    peers = options.peer or [name for name in tag_peers.METHODS if name != "prototype" or options.prototype]
    for problem in map(read_problem, options.data) if options.data else [digits()]:
        names = write_problem(problem, scratch)
        wanted = [
            label if label in problem.tags[b] else "" for label, b in zip(problem.truth, problem.bag, strict=True)
        ]
        for tool in ("fewsight", *(() if options.peer else ("fewsight --method paper",)), *peers):
            if tool in peers:
                cost = measure(sys.executable, tag_peers.__file__, tool, scratch, PYTHONPATH=str(options.prototype))
                tagged, new = (names[found] for found in np.load(scratch / "answers.npz").values())
            else:
                cost, tagged, new = ours(scratch, *tool.split()[1:])
            shares = np.mean(tagged == wanted), np.mean((new == problem.new_truth)[problem.new_truth != ""])
            print_row(
                problem.name, tool, *(f"{100 * s:.1f}" for s in shares), f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"
            )
