"""One other tool as a lean script that does the job of `classify`: peers.py NAME FEATURES INPUT LABELS RESULTS

FEATURES is `given` for a matrix, and `pixels` or `gradients` for an IDX stack. Each peer imports only what it needs.
"""

import gzip
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Peer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def read_idx(path: Path) -> np.ndarray:
    raw = gzip.decompress(path.read_bytes())
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * raw[3]).reshape(np.frombuffer(raw, ">u4", raw[3], 4))


def gradients(images: np.ndarray) -> np.ndarray:
    """fewsight's `builtin` features for grey images, in NumPy."""
    angles = np.arange(12) * np.pi / 6
    directions = np.array([np.cos(angles), np.sin(angles), np.full(12, -np.cos(np.pi / 6))], np.float32)
    side = images.shape[1]
    windows = np.exp(-2 * ((np.arange(side) + 0.5) * 7 / side - np.arange(7)[:, None] - 0.5) ** 2).astype(np.float32)
    windows /= windows.sum(axis=1, keepdims=True)
    rows = np.empty((len(images), 7 * 7 * 12), np.float32)
    for start in range(0, len(images), 16):
        padded = np.pad(images[start : start + 16].astype(np.float32), ((0, 0), (1, 1), (1, 1)), mode="edge")
        x, y = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
        maps = np.stack([x, y, np.sqrt(x * x + y * y)]).reshape(3, -1).T @ directions
        bands = windows @ np.maximum(maps, 0, out=maps).reshape(len(x), side, -1)
        rows[start : start + 16] = (windows @ bands.reshape(-1, side, 12)).reshape(len(x), -1)
    return np.sqrt(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-12))


def centred_unit(x: np.ndarray) -> np.ndarray:
    x = x - x.mean(axis=0)
    x /= np.sqrt(np.einsum("ij,ij->i", x, x))[:, None] + 1e-12
    return x


def reduced(x: np.ndarray) -> np.ndarray:
    """64 principal components, which make the graph methods faster and better."""
    sample = centred_unit(x[:5000])
    return centred_unit(x @ np.linalg.eigh(sample.T @ sample)[1][:, -64:])


def supervised(model: Any, x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    x = centred_unit(x)
    return model.fit(x[rows], y).predict(x)


def logistic(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    return supervised(LogisticRegression(C=30, max_iter=300), x, rows, y)


def svm(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.svm import LinearSVC

    return supervised(LinearSVC(), x, rows, y)


def class_means(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.neighbors import KNeighborsClassifier

    x = centred_unit(x)
    means = [x[rows[y == c]].mean(axis=0) for c in range(y.max() + 1)]
    return KNeighborsClassifier(1).fit(means, range(len(means))).predict(x)


def penalised(l1_ratio: float) -> Peer:
    def peer(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
        from sklearn.linear_model import ElasticNet

        model = ElasticNet(alpha=0.02 / len(rows), l1_ratio=l1_ratio)
        return supervised(model, x, rows, np.eye(y.max() + 1, dtype=np.float32)[y]).argmax(axis=1)

    return peer


def adaboost(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    return supervised(AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), random_state=0), x, rows, y)


def spreading(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    from sklearn.semi_supervised import LabelSpreading

    known = np.full(len(x), -1)
    known[rows] = y
    return LabelSpreading(kernel="knn", n_neighbors=15, alpha=0.9, max_iter=100).fit(reduced(x), known).transduction_


def poisson(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    import faiss
    import graphlearning

    points = reduced(x)
    squares, index = faiss.knn(points, points, 11)  # Much faster than graphlearning's own search.
    graph = graphlearning.weightmatrix.knn(None, 10, knn_data=(index, np.sqrt(np.maximum(squares, 1e-12), dtype=float)))
    return graphlearning.ssl.poisson(graph).fit_predict(rows, y)


def prototype(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    import recipe

    pool = recipe.Pool(x)
    scores = pool.propagate(rows, y)
    pool.distil(scores)
    return scores.argmax(axis=1)


PEERS: dict[str, Peer] = {
    "logistic regression": logistic,
    "linear SVM": svm,
    "nearest class mean": class_means,
    "Lasso": penalised(1),
    "elastic net": penalised(0.3),
    "AdaBoost": adaboost,
    "LabelSpreading": spreading,
    "Poisson learning": poisson,
    "prototype": prototype,
}


def main(name: str, features: str, source: str, labels: str, results: str) -> None:
    if features == "given":
        x = np.load(source).astype(np.float32, copy=False)
    else:
        images = read_idx(Path(source))
        x = gradients(images) if features == "gradients" else images.reshape(len(images), -1).astype(np.float32)
    rows, given = np.loadtxt(labels, str, delimiter=",", skiprows=1).T
    classes, y = np.unique(given, return_inverse=True)
    answers = classes[PEERS[name](x, rows.astype(int), y)].tolist()
    Path(results).write_text("id,label\n" + "".join(f"{i},{label}\n" for i, label in enumerate(answers)))


if __name__ == "__main__":
    main(*sys.argv[1:])
