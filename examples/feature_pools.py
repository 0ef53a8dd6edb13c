"""The thesis's three pools of features, joined, and its method on them.

    python feature_pools.py OTHER EXAMPLES PHOTOS OUT

OTHER and EXAMPLES have a subfolder for each class: OTHER is any labelled collection, and EXAMPLES has the classes
that PHOTOS is to be labelled with. Needs scikit-learn, and `fewsight` on the PATH.
"""

import csv
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

other, examples, photos, out = map(Path, sys.argv[1:])
work = out / "pools"


def fewsight(*arguments: object) -> None:
    subprocess.run(["fewsight", *map(str, arguments), "--quiet"], check=True)


def describe(folder: Path, *options: object) -> tuple[list[str], np.ndarray]:
    fewsight("features", folder, *options, "-o", work / "rows.npy")
    with open(work / "rows.ids.csv", newline="") as file:
        return [row["id"] for row in csv.DictReader(file)], np.load(work / "rows.npy")


def write(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def classes_of(ids: list[str]) -> np.ndarray:
    return np.array([name.split("/")[0] for name in ids])


# Pool I: five cluster classifiers for each class of the other collection. Its model then serves as features.
ids, rows = describe(other, "--features", "hog")
clusters = classes_of(ids).astype(object)
for name in set(clusters):
    members = clusters == name
    clusters[members] = [f"{name} {cluster}" for cluster in KMeans(5, random_state=0).fit_predict(rows[members])]
table = write(work / "clusters.csv", [("id", "label"), *zip(ids, clusters, strict=True)])
fewsight("classify", other, "--labels", table, "--features", "hog", "-o", work / "clusters")

# Pool II: on each of 11 parts, HOG, PCA and an SVM, whose margins become probabilities.
ids, rows = describe(examples, "--features", "hog", "--parts", 11)
labels, stages = classes_of(ids), []
targets = labels[:, None] == np.unique(labels)
for part in np.split(rows, 11, axis=1):
    pca = PCA(min(46, len(part) - 1), random_state=0).fit(part)
    stages.append((pca, OneVsRestClassifier(SVC()).fit(pca.transform(part), targets)))


def pools(folder: Path, prefix: str) -> list[list[object]]:
    ids, first = describe(folder, "--features", work / "clusters/model.fewsight")
    parts = np.split(describe(folder, "--features", "hog", "--parts", 11)[1], 11, axis=1)
    second = [expit(2 * svm.decision_function(pca.transform(x))) for (pca, svm), x in zip(stages, parts, strict=True)]
    # Pool III: the ImageNet probabilities of 6 parts.
    third = describe(folder, "--features", "resnet-50:probabilities", "--parts", 6)[1]
    return [[f"{prefix}/{name}", *row] for name, row in zip(ids, np.hstack([first, *second, third]), strict=True)]


known = pools(examples, "examples")
header = ["id", *(f"f{column}" for column in range(len(known[0]) - 1))]
matrix = write(work / "joined.csv", [header, *known, *pools(photos, "photos")])
table = write(work / "labels.csv", [("id", "label"), *zip((row[0] for row in known), labels, strict=True)])
fewsight(
    "classify", matrix, "--labels", table, "--method", "paper", "--flip", "--supervised", "--sparse", 10, "-o", out
)
print(f"See {out / 'results.csv'}")
