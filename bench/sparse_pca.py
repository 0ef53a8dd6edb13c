"""Sparse PCA beside scikit-learn's and abess's, in one process."""

import itertools
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import abess
import numpy as np
from measure import best_time, library, print_heading, print_row
from peers import read_idx
from sklearn.decomposition import SparsePCA

FASHION = Path("/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz")


def explained(x: np.ndarray, components: np.ndarray) -> float:
    """The percentage of the variance in the span of the components."""
    return float(100 * np.square(x @ np.linalg.qr(components.T)[0]).sum() / np.square(x).sum())


def problems() -> Iterator[tuple[str, np.ndarray, int, float]]:
    """Each with its components, and scikit-learn's penalty."""
    rng = np.random.default_rng(0)
    yield "Fashion-MNIST, 2,000 x 784", read_idx(FASHION)[:2000].reshape(2000, -1) / 255, 5, 12
    for rows, columns, count in ((200, 100, 1), (3000, 2000, 3)):
        loadings = np.zeros((count, columns))
        for row in loadings:
            row[rng.choice(columns, 20, replace=False)] = rng.uniform(0.5, 1, 20)
        x = rng.normal(size=(rows, count)) @ loadings + rng.normal(size=(rows, columns))
        yield f"planted, {rows} x {columns:,}", x, count, 5


def compare(options: Namespace, _: Path) -> None:
    probe = library()

    def ours(x: np.ndarray, count: int, nonzeros: int) -> np.ndarray:
        out = np.zeros((count, x.shape[1]), np.float32)
        probe.sparse_pca(x.ctypes, *x.shape, count, nonzeros, out.ctypes)
        return out

    print_heading("Sparse PCA", ["", "non-zeros", "tool", "% explained", "ms", "times ours"])
    for name, raw, count, penalty in problems():
        x = (raw - raw.mean(0)).astype(np.float32)
        theirs = SparsePCA(count, alpha=penalty, random_state=0)
        slow = best_time(partial(theirs.fit, x))
        nonzeros = int(np.count_nonzero(theirs.components_)) // count  # It takes no count, so the others take its.
        sizes = np.eye(1, x.shape[1], nonzeros - 1, dtype=int).repeat(count, 0).T
        spliced = abess.SparsePCA(support_size=sizes, thread=0)
        own = best_time(partial(ours, x, count, nonzeros))
        rows = [
            ("fewsight", own, ours(x, count, nonzeros)),
            ("scikit-learn", slow, theirs.components_),
            ("abess", best_time(partial(spliced.fit, x, number=count)), spliced.coef_.T.reshape(count, -1)),
        ]
        for tool, seconds, found in rows:
            size = f"{np.count_nonzero(found) / count:.1f}"
            print_row(name, size, tool, f"{explained(x, found):.2f}", f"{1000 * seconds:.2f}", f"{seconds / own:.1f}")

    for folder in options.data:
        correlation = np.loadtxt(folder / "correlation.csv", delimiter=",", skiprows=1)
        root = np.linalg.cholesky(correlation).T
        x = np.ascontiguousarray(np.vstack([root, -root]), np.float32)
        print_heading(f"{folder.name}: one component", ["non-zeros", "our variance", "the best of all supports"])
        for s in range(1, len(root) + 1):
            supports = itertools.combinations(range(len(root)), s)
            best = max(np.linalg.eigvalsh(correlation[np.ix_(i, i)])[-1] for i in supports)
            found = ours(x, 1, s)[0]
            print_row(s, f"{found @ correlation @ found:.4f}", f"{best:.4f}")
