"""A lean script for topics: topic_peers.py METHOD FOLDER TOPICS RESULTS.csv. SIFT, a vocabulary, then METHOD."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import faiss
import numpy as np
from scipy import sparse

METHODS = ("k-means", "NMF", "LDA", "spectral clustering", "HDBSCAN")


def describe(path: Path) -> np.ndarray:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    found = cv2.SIFT_create(1000).detectAndCompute(image, None)[1]
    return np.zeros((0, 128), np.float32) if found is None else np.sqrt(found / found.sum(1, keepdims=True))


def count_words(paths: list[Path], words: int = 4096) -> sparse.csr_matrix:
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(faiss.omp_get_max_threads()) as pool:
        parts = list(pool.map(describe, paths))
    points = np.vstack(parts)
    means = faiss.Kmeans(128, words, niter=3, max_points_per_centroid=8, min_points_per_centroid=1)
    means.train(points)
    index = faiss.index_factory(128, "IVF64,Flat")
    index.cp.min_points_per_centroid = 1
    index.train(means.centroids)
    index.add(means.centroids)
    rows = np.repeat(np.arange(len(paths)), [len(part) for part in parts])
    return sparse.csr_matrix((np.ones(len(rows)), (rows, index.search(points, 1)[1][:, 0])), (len(paths), words))


def group(method: str, counts: sparse.csr_matrix, topics: int) -> np.ndarray:
    from sklearn import cluster, decomposition, feature_extraction

    rows = feature_extraction.text.TfidfTransformer().fit_transform(counts.sqrt())
    if method == "NMF":
        return decomposition.NMF(topics, random_state=0).fit_transform(rows).argmax(1)
    if method == "LDA":
        return decomposition.LatentDirichletAllocation(topics, random_state=0).fit_transform(counts).argmax(1)
    if method == "HDBSCAN":
        return cluster.HDBSCAN(3, metric="cosine", copy=True).fit_predict(rows.toarray())
    if method == "k-means":
        return cluster.KMeans(topics, random_state=0).fit_predict(rows)
    near = min(10, counts.shape[0] // topics)
    return cluster.SpectralClustering(topics, affinity="nearest_neighbors", n_neighbors=near).fit_predict(rows)


if __name__ == "__main__":
    files = sorted(Path(sys.argv[2]).iterdir())
    labels = group(sys.argv[1], count_words(files), int(sys.argv[3]))
    lines = (f"{file.name},{f'topic-{label}' * int(label >= 0)}\n" for file, label in zip(files, labels, strict=True))
    Path(sys.argv[4]).write_text("id,label\n" + "".join(lines))
