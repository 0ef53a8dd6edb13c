"""Our SVM beside LIBLINEAR, and select beside other ways to choose features."""

import ctypes
import time
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import FEWSIGHT, best_time, library, measure, print_heading, print_row, read_column, write_labels
from peers import read_idx
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFECV
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC
from sparse_pca import FASHION

warnings.simplefilter("ignore", ConvergenceWarning)

PEERS: dict[str, Callable[[], BaseEstimator]] = {
    "SVM on all features": partial(LinearSVC, C=0.01),
    "L1 SVM": lambda: GridSearchCV(LinearSVC(penalty="l1", random_state=0), {"C": [0.1, 1, 10]}, cv=3, n_jobs=2),
    "elastic-net SVM": lambda: GridSearchCV(
        SGDClassifier(penalty="elasticnet", l1_ratio=0.5, random_state=0), {"alpha": [1e-3, 1e-2, 0.1]}, cv=3, n_jobs=2
    ),
    "recursive elimination": lambda: RFECV(LinearSVC(C=0.01), step=0.1, cv=3, n_jobs=2),
}


def problems() -> Iterator[tuple[str, np.ndarray, np.ndarray, float]]:
    """Each with its signs and its cost."""
    rng = np.random.default_rng(0)
    labels = read_idx(FASHION.with_name("t10k-labels-idx1-ubyte.gz"))
    yield "Fashion-MNIST's shirts, 10,000 x 784", read_idx(FASHION).reshape(10000, -1) / 255, labels == 6, 0.01
    for rows, columns in ((2000, 5000), (100_000, 100)):
        x = rng.normal(size=(rows, columns))
        yield f"planted, {rows:,} x {columns:,}", x, x[:, :20].sum(1) + 2 * rng.normal(size=rows) > 0, 0.01


def svm(_: Namespace, __: Path) -> None:
    """Each tool gets the loosest tolerance that brings it within 0.1% of the best objective."""
    probe = library()

    def ours(x: np.ndarray, signs: np.ndarray, cost: float, tolerance: float) -> np.ndarray:
        out = np.zeros(x.shape[1] + 1, np.float32)
        probe.linear_svm(x.ctypes, *x.shape, signs.ctypes, ctypes.c_float(cost), ctypes.c_float(tolerance), out.ctypes)
        return out

    def theirs(x: np.ndarray, signs: np.ndarray, cost: float, tolerance: float) -> np.ndarray:
        fit = LinearSVC(loss="hinge", C=cost, tol=tolerance, intercept_scaling=3, random_state=0).fit(x, signs)
        return np.append(fit.coef_, fit.intercept_)

    def objective(x: np.ndarray, signs: np.ndarray, cost: float, fit: np.ndarray) -> float:
        return float(fit[:-1] @ fit[:-1] / 2 + cost * (1 - signs * (x @ fit[:-1] + fit[-1])).clip(0).sum())

    print_heading("A linear SVM, on one thread", ["", "tool", "objective", "ms", "times ours"])
    for name, raw, positive, cost in problems():
        x, signs = raw - raw.mean(0), np.where(positive, 1, -1).astype(np.float32)
        fits: dict[str, Callable[[float], np.ndarray]] = {
            "fewsight": partial(ours, x.astype(np.float32), signs, cost),
            "LIBLINEAR": partial(theirs, x, signs, cost),
        }
        value = partial(objective, x, signs, cost)
        goal, times = 1.001 * max(value(fit(1e-3)) for fit in fits.values()), []
        for tool, fit in fits.items():
            tolerance = next(t for t in (1, 0.5, 0.3, 0.2, 0.1, 0.05, 0.03, 0.01, 1e-3) if value(fit(t)) <= goal)
            times.append(best_time(partial(fit, tolerance)))
            print_row(
                name, tool, f"{value(fit(tolerance)):.4f}", f"{1000 * times[-1]:.0f}", f"{times[-1] / times[0]:.1f}"
            )


def compare(options: Namespace, scratch: Path) -> None:
    for folder in options.data:
        x, y = np.load(folder / "features.npy"), np.array(read_column(folder / "truth.csv", "label"))
        figures: dict[str, list[tuple[float, float, float]]] = {}
        for seed in range(options.draws):
            seen, unseen = np.split(np.random.default_rng(seed).permutation(len(x)), [int(0.7 * len(x))])
            np.save(scratch / "seen.npy", x[seen])
            np.save(scratch / "unseen.npy", x[unseen])
            labels, out = write_labels(scratch / "labels.csv", enumerate(y[seen])), scratch / "out"
            for name, more in {
                "fewsight": [],
                "fewsight, all features": ["--keep", x.shape[1]],
                "fewsight --kernel intersection": ["--kernel=intersection"],
            }.items():
                cost = measure(FEWSIGHT, "select", scratch / "seen.npy", "--labels", labels, "-o", out, *more)
                measure(FEWSIGHT, "apply", out, scratch / "unseen.npy", "-o", scratch / "new")
                right = float(np.mean(read_column(scratch / "new/results.csv", "label") == y[unseen]))
                kept = len(read_column(out / "selected.csv", "feature")) / x.shape[1]
                figures.setdefault(name, []).append((right, kept, cost.seconds))
            scaled = MinMaxScaler().fit(x[seen]).transform(x)
            for name, make in PEERS.items():
                start = time.perf_counter()
                fit = make().fit(scaled[seen], y[seen])
                seconds = time.perf_counter() - start
                used = fit.support_ if name == "recursive elimination" else getattr(fit, "best_estimator_", fit).coef_
                figures.setdefault(name, []).append((fit.score(scaled[unseen], y[unseen]), np.mean(used != 0), seconds))
        print_heading(f"{folder.name}, {x.shape[0]} x {x.shape[1]}", ["", "% right", "% kept", "seconds"])
        for name, runs in figures.items():
            right, kept, seconds = np.mean(runs, axis=0)
            print_row(name, f"{100 * right:.1f}", f"{100 * kept:.1f}", f"{seconds:.2f}")
