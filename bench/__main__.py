"""Compare fewsight with other tools: ./run bench [SUITE...]. docs/benchmarks.md explains the tables."""

import argparse
import tempfile
from pathlib import Path

import chores
import classify
import dense
import detect
import growth
import interfaces
import kernels
import photos
import review
import selection
import sparse_pca
import tag
import topics

SUITES = {
    "accuracy": classify.accuracy,
    "speed": classify.speed,
    "scale": classify.scale,
    "photos": photos.speed,
    "cache": photos.second_run,
    "topics": topics.compare,
    "predictors": topics.predictors,
    "topics-scale": topics.scale,
    "sparse-pca": sparse_pca.compare,
    "tag": tag.compare,
    "svm": selection.svm,
    "select": selection.compare,
    "dense": dense.compare,
    "dense-scale": dense.scale,
    "detect": detect.compare,
    "ablation": detect.ablation,
    "detect-scale": detect.scale,
    "python": interfaces.compare,
    "dask": interfaces.cluster,
    "review": review.answers,
    "chores": chores.compare,
    "kernels": kernels.shares,
    "growth": growth.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; by default all")
    parser.add_argument("--draws", type=int, default=5, help="of the labels, for each figure")
    parser.add_argument(
        "--matrix",
        type=Path,
        action="append",
        default=[],
        help="a folder with features.npy and truth.csv, in the place of Fashion-MNIST",
    )
    parser.add_argument(
        "--data",
        type=Path,
        action="append",
        default=[],
        help="a data set for the suite; docs/benchmarks.md gives its form",
    )
    parser.add_argument("--peer", action="append", help="only this peer of classify; may be repeated")
    parser.add_argument("--prototype", type=Path, help="a folder with the NumPy prototype of classify or tag")
    parser.add_argument("--yolo", metavar="PYTHON", help="a Python that has ultralytics, for the suite dense")
    options = parser.parse_args()

    for name in options.suites or SUITES:
        if name not in SUITES:
            parser.error(f"there is no suite {name}")
        with tempfile.TemporaryDirectory() as scratch:
            SUITES[name](options, Path(scratch))


if __name__ == "__main__":  # Dask's workers import this file.
    main()
