"""Fit the weights that turn the evidence of `classify` into confidence.

    cmake --build build --target ensemble_probe
    python bench/fit_confidence.py FOLDER > src/fewsight/learn/propagation/confidence_weights.h

FOLDER holds labelled collections as FAMILY_NAME.npz, with features `X` and classes `y`. Collections of one family
share images, so they are held out together for the table on standard error.
"""

import ctypes
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

PROBE = ctypes.CDLL(str(Path(__file__).resolve().parent.parent / "build/bench/libensemble_probe.so"))
PROBE.NewPool.restype = ctypes.c_void_p
_COUNTS = [ctypes.c_int() for _ in range(2)]
PROBE.CountColumns(*map(ctypes.byref, _COUNTS))
CLUES, EVIDENCE = (count.value for count in _COUNTS)

LABELS_PER_CLASS = (1, 2, 4, 16, 48)
DRAWS = 8
JUDGED = 1000  # Unlabelled items kept from each draw.


@dataclass
class Draw:
    collection: str
    setting: str
    classes: int
    clues: np.ndarray
    evidence: np.ndarray
    right: np.ndarray

    @property
    def family(self) -> str:
        return self.collection.split("_")[0]


def call(function: str, *arguments: object) -> int:
    def convert(value: object) -> object:
        if isinstance(value, np.ndarray):
            return value.ctypes.data_as(ctypes.c_void_p)
        return ctypes.c_ssize_t(value) if isinstance(value, int) else value

    return getattr(PROBE, function)(*map(convert, arguments))


def choose_labels(pool: ctypes.c_void_p, y: np.ndarray, draw: int) -> Iterator[tuple[str, np.ndarray]]:
    """As many of each class, a random sample with at least one of each, and what `suggest` asks for."""
    rng, sizes = np.random.default_rng(draw), np.bincount(y)
    for per_class in LABELS_PER_CLASS:
        if per_class > 0.4 * sizes.mean():
            continue
        each = np.minimum(per_class if draw % 2 == 0 else 1, np.maximum(1, sizes * 2 // 3))
        rows = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:n] for c, n in enumerate(each)])
        others = rng.permutation(np.delete(np.arange(len(y)), rows))
        yield str(per_class), np.r_[rows, others[: per_class * len(sizes) - len(rows) if draw % 2 else 0]]
    if draw % 2 == 0:
        rows = np.zeros(min((4 + draw) * len(sizes), len(y) // 3), np.intp)
        call("SuggestRows", pool, None, None, 0, len(rows), rows)
        yield "suggested", rows


def look(pool: ctypes.c_void_p, y: np.ndarray, rows: np.ndarray, collection: str, setting: str) -> Draw:
    seen, classes = np.unique(y[rows], return_inverse=True)
    clues, evidence = np.zeros(CLUES, np.float32), np.zeros((len(y), EVIDENCE), np.float32)
    answers = np.zeros(len(y), np.int32)
    call("Look", pool, rows, classes.astype(np.int32), len(rows), clues, evidence, answers)

    judged = np.resize(np.random.default_rng(0).permutation(np.delete(np.arange(len(y)), rows)), JUDGED)
    return Draw(collection, setting, len(seen), clues, evidence[judged], seen[answers[judged]] == y[judged])


def collect(path: Path) -> Iterator[Draw]:
    with np.load(path) as arrays:
        features, y = np.ascontiguousarray(arrays["X"], np.float32), arrays["y"]
    for draw in range(DRAWS):
        if draw % 2 == 0:
            pool = ctypes.c_void_p(call("NewPool", features, *features.shape, draw))
        for setting, rows in choose_labels(pool, y, draw):
            if len(set(y[rows])) > 1:
                yield look(pool, y, rows, path.stem, setting)
        if draw % 2 == 1:
            call("DeletePool", pool)


def confidence(draw: Draw, table: np.ndarray) -> np.ndarray:
    return 1 / draw.classes + (1 - 1 / draw.classes) * expit(draw.evidence @ (table @ draw.clues))


def fit_confidence(draws: list[Draw], caution: float = 3) -> np.ndarray:
    """Evidence x clues, by maximum likelihood, with an extra charge on wrong answers that were very sure.

    Errors come in clumps, so weights that are calibrated on average would be too bold on many single runs.
    """
    clues, evidence = np.stack([d.clues for d in draws]), np.stack([d.evidence for d in draws])
    right, span = np.stack([d.right for d in draws]), np.array([[1 - 1 / d.classes] for d in draws], np.float32)
    penalties, power = 2e-3 * (np.arange(CLUES) > 0) + 1e-5, 12

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(-1, CLUES)
        doubt = expit(-(evidence @ (clues @ table.T).astype(np.float32)[:, :, None])[..., 0]) + 1e-6
        said = 1 - span * doubt
        cost = np.where(right, -np.log(said), caution * said**power - np.log(span * doubt))
        by_said = np.where(right, -1 / said, caution * power * said ** (power - 1) + 1 / (span * doubt))
        by_odds = by_said * span * doubt * (1 - doubt) / right.size
        gradient = (by_odds[:, None] @ evidence)[:, 0].T @ clues + 2 * penalties * table
        return cost.mean(dtype=float) + (penalties * table**2).sum(), gradient.ravel()

    found = minimize(loss, np.zeros(EVIDENCE * CLUES), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x.reshape(-1, CLUES)


def report_held_out(draws: list[Draw]) -> None:
    print("held out: % right, mean confidence; % at 0.9 or more, % right of those", file=sys.stderr)
    for family in sorted({d.family for d in draws}):
        others, held = ([d for d in draws if (d.family == family) == keep] for keep in (False, True))
        table = fit_confidence(others)
        said, right = np.array([confidence(d, table) for d in held]), np.array([d.right for d in held])
        figures = (right.mean(), said.mean(), (said >= 0.9).mean(), right[said >= 0.9].mean())
        print(f"{family:12}", *(f"{100 * figure:6.1f}" for figure in figures), file=sys.stderr)


def print_header(table: np.ndarray) -> None:
    rows = "".join("    {" + ", ".join(f"{value:5.2f}F" for value in row) + "},\n" for row in table)
    print(f"""\
// Written by bench/fit_confidence.py. docs/methods.md says what the weights were fitted on.
#pragma once

#include "fewsight/learn/propagation/ensemble_vote.h"

namespace fewsight {{

// clang-format off
inline constexpr float kConfidenceWeights[kConfidenceFeatures][kDifficultyFeatures] = {{
{rows}}};
// clang-format on

}}  // namespace fewsight""")


if __name__ == "__main__":
    everything = [draw for path in sorted(Path(sys.argv[1]).glob("*.npz")) for draw in collect(path)]
    report_held_out(everything)
    print_header(fit_confidence(everything))
