"""Fit the weights that mix the opinions of `classify`, and those that turn its evidence into confidence.

    cmake --build build --target opinion_probe
    python bench/fit_weights.py FOLDER > src/fewsight/learn/pool/fitted_weights.h

FOLDER holds labelled collections as FAMILY_NAME.npz, with features `X` and classes `y`. Collections of one family
share images, so they are held out together for the table on standard error. The evidence depends on the mix: after
changing an opinion, build and fit twice.
"""

import ctypes
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

PROBE = ctypes.CDLL(str(Path(__file__).resolve().parent.parent / "build/bench/libopinion_probe.so"))
PROBE.NewPool.restype = ctypes.c_void_p
_COUNTS = [ctypes.c_int() for _ in range(3)]
PROBE.CountColumns(*map(ctypes.byref, _COUNTS))
OPINIONS, CLUES, EVIDENCE = (count.value for count in _COUNTS)

LABELS_PER_CLASS = (1, 2, 4, 16, 48)
DRAWS = 8
JUDGED = 500  # Unlabelled items kept from each draw.


@dataclass
class Draw:
    collection: str
    setting: str
    classes: int
    clues: np.ndarray
    leads: np.ndarray  # items x 2 rivals x opinions: how far the true class is ahead.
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
    scores = np.zeros((len(y), OPINIONS, len(seen)), np.float32)
    clues, evidence = np.zeros(CLUES, np.float32), np.zeros((len(y), EVIDENCE), np.float32)
    answers = np.zeros(len(y), np.int32)
    call("Look", pool, rows, classes.astype(np.int32), len(rows), scores, clues, evidence, answers)

    judged = np.resize(np.random.default_rng(0).permutation(np.delete(np.arange(len(y)), rows)), JUDGED)
    scores, truth = scores[judged].transpose(0, 2, 1), np.searchsorted(seen, y[judged]) % len(seen)
    item, total = np.arange(JUDGED), scores.sum(axis=2)
    total[item, truth] = -np.inf
    rivals = np.argsort(-total, axis=1)[:, [0, min(1, len(seen) - 2)]]
    leads = scores[item, truth][:, None] - scores[item[:, None], rivals]
    leads[seen[truth] != y[judged]] = -1  # The class has no label.
    return Draw(collection, setting, len(seen), clues, leads, evidence[judged], seen[answers[judged]] == y[judged])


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


def fit_mix(draws: list[Draw], penalty: float = 5e-5) -> np.ndarray:
    """Opinions x clues. Minimises the root of a smoothed error rate, so that easy collections count too."""
    clues, leads = np.stack([d.clues for d in draws]), np.stack([d.leads for d in draws])
    leads = leads.reshape(len(draws), -1, OPINIONS)
    groups = np.unique([d.collection + d.setting for d in draws], return_inverse=True)[1]
    sizes, sharpness = np.bincount(groups), 25

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(OPINIONS, CLUES)
        weights = softmax(clues @ table.T, axis=1).astype(np.float32)
        lead = (leads @ weights[:, :, None]).reshape(len(draws), JUDGED, 2)
        second = lead[..., 1] < lead[..., 0]
        wrong = expit(-sharpness * np.where(second, lead[..., 1], lead[..., 0]))
        roots = np.sqrt(0.02 + np.bincount(groups, wrong.mean(axis=1)) / sizes)
        slope = (-sharpness * wrong * (1 - wrong))[..., None] * np.stack([~second, second], axis=2)
        by_weight = (slope.reshape(len(draws), 1, -1) @ leads)[:, 0] / (2 * roots * sizes * JUDGED)[groups, None]
        by_log = weights * (by_weight - (weights * by_weight).sum(axis=1, keepdims=True))
        gradient = by_log.T @ clues / len(sizes) + 2 * penalty * table
        return 1e3 * (roots.mean() + penalty * flat @ flat), 1e3 * gradient.ravel()

    found = minimize(loss, np.zeros(OPINIONS * CLUES), jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return found.x.reshape(OPINIONS, CLUES)


def terms(draw: Draw) -> np.ndarray:
    return np.c_[draw.evidence, np.ones(JUDGED, np.float32)]


def confidence(draw: Draw, table: np.ndarray) -> np.ndarray:
    return 1 / draw.classes + (1 - 1 / draw.classes) * expit(terms(draw) @ (table @ draw.clues))


def fit_confidence(draws: list[Draw], penalty: float = 1e-3) -> np.ndarray:
    """(Evidence + 1) x clues, by maximum likelihood."""
    clues, evidence = np.stack([d.clues for d in draws]), np.stack([terms(d) for d in draws])
    right, span = np.stack([d.right for d in draws]), np.array([[1 - 1 / d.classes] for d in draws], np.float32)
    penalties = penalty * (np.arange(CLUES) > 0) + 1e-5

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(-1, CLUES)
        doubt = expit(-(evidence @ (clues @ table.T).astype(np.float32)[:, :, None])[..., 0]) + 1e-7
        likelihood = np.where(right, 1 - span * doubt, span * doubt)
        slope = np.where(right, -span, span) * doubt * (1 - doubt) / likelihood / right.size
        gradient = (slope[:, None] @ evidence)[:, 0].T @ clues + 2 * penalties * table
        return (penalties * table**2).sum() - np.log(likelihood).mean(dtype=float), gradient.ravel()

    found = minimize(loss, np.zeros((EVIDENCE + 1) * CLUES), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x.reshape(-1, CLUES)


def report_held_out(draws: list[Draw]) -> None:
    print("held out: % right with equal weights, with fitted ones; % at 0.9 or more, % right of those", file=sys.stderr)
    for family in sorted({d.family for d in draws}):
        others, held = ([d for d in draws if (d.family == family) == keep] for keep in (False, True))
        mix, table = fit_mix(others), fit_confidence(others)
        equal = [(d.leads.sum(axis=2) > 0).all(axis=1) for d in held]
        fitted = [(d.leads @ softmax(mix @ d.clues) > 0).all(axis=1) for d in held]
        sure = np.array([confidence(d, table) >= 0.9 for d in held])
        figures = (np.mean(equal), np.mean(fitted), sure.mean(), np.array([d.right for d in held])[sure].mean())
        print(f"{family:12}", *(f"{100 * figure:6.1f}" for figure in figures), file=sys.stderr)


def print_header(mix: np.ndarray, table: np.ndarray) -> None:
    def row(values: np.ndarray) -> str:
        return "{" + ", ".join(f"{value:5.2f}F" for value in values) + "}"

    def rows(matrix: np.ndarray) -> str:
        return "{\n" + "".join(f"    {row(values)},\n" for values in matrix) + "}"

    print(f"""\
// Written by bench/fit_weights.py. A column for each clue. docs/methods.md says what they were fitted on.
#pragma once

#include "fewsight/learn/pool/propagate.h"

namespace fewsight {{

// clang-format off
inline constexpr float kOpinionLogWeights[kOpinionCount][kClueCount] = {rows(mix)};

inline constexpr float kConfidenceSlopes[kEvidenceCount][kClueCount] = {rows(table[:-1])};

inline constexpr float kConfidenceOffset[kClueCount] =
    {row(table[-1])};
// clang-format on

}}  // namespace fewsight""")


if __name__ == "__main__":
    everything = [draw for path in sorted(Path(sys.argv[1]).glob("*.npz")) for draw in collect(path)]
    report_held_out(everything)
    print_header(fit_mix(everything), fit_confidence(everything))
