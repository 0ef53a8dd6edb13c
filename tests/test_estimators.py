"""The scikit-learn estimators."""

import doctest
import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import blobs, column, first_of_each, write_scenes

import fewsight

ESTIMATORS = [
    fewsight.FewLabelClassifier(),
    fewsight.SignedFeatureClassifier(),
    fewsight.SparsePCA(2),
    fewsight.TopicModel(),
    fewsight.BagMetricLearner(),
    fewsight.SvmSelector(),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", sorted({type(estimator).__module__ for estimator in ESTIMATORS}))
def test_the_docstrings_examples(module):
    found = doctest.testmod(sys.modules[module])
    assert found.attempted and not found.failed


def few(y, count):
    return np.where(np.isin(np.arange(len(y)), [row for row, _ in first_of_each(y, count)]), y, -1)


def test_the_classifier_is_the_command_lines(cli, tmp_path):
    x, y = blobs(spread=0.7)
    fit = fewsight.FewLabelClassifier().fit(x, few(y, 2))
    out = cli.job("classify", cli.array(x), "--labels", cli.array(few(y, 2)))
    assert (column(out).astype(int) == fit.transduction_).all()
    fit.save(tmp_path / "m.fewsight")
    assert (tmp_path / "m.fewsight").read_bytes() == (out / "model.fewsight").read_bytes()
    applied = cli.job("apply", tmp_path / "m.fewsight", cli.array(x))
    assert (column(applied) == fewsight.load(out).predict(x)).all()
    assert fit.predict_proba(x).max(1) == pytest.approx(column(applied, "confidence").astype(float), abs=1e-3)
    assert (pickle.loads(pickle.dumps(fit)).predict_proba(x[:1]) == fit.predict_proba(x[:1])).all()
    with pytest.raises(ValueError, match="column 3"):
        fit.predict(np.where(np.arange(20) == 3, np.nan, x[:1]))


def test_a_float32_array_is_not_copied():
    x, y = blobs(20000, 100)
    x.flags.writeable, labels = False, few(y, 2)
    fit = fewsight.FewLabelClassifier().fit(x[:50], labels[:50])
    tracemalloc.start()
    fit.fit(x, labels).predict(x), fewsight.classify(x, labels, quiet=True)
    assert tracemalloc.get_traced_memory()[1] < x.nbytes / 4
    tracemalloc.stop()


def test_pipelines_and_searches_on_frames():
    x, y = blobs(spread=1)
    frame = pd.DataFrame(x, columns=[f"g{j}" for j in range(20)])
    search = GridSearchCV(
        make_pipeline(fewsight.SparsePCA(3), fewsight.FewLabelClassifier()), {"sparsepca__n_nonzero": [1, 15]}, cv=3
    )
    assert search.fit(frame, few(y, 30)).best_params_ == {"sparsepca__n_nonzero": 15}
    assert search.score(frame, y) > 0.95
    selecting = make_pipeline(fewsight.SvmSelector(keep=8), LogisticRegression()).fit(frame, y)
    assert selecting.score(frame, y) > 0.9 and set(selecting[0].get_feature_names_out()) < set(frame)


def test_sparse_pca_without_sparsity_is_pca():
    x = blobs()[0]
    _, singular, axes = np.linalg.svd(x - x.mean(0), full_matrices=False)
    for data in (x, scipy.sparse.csc_array(x)):
        fit = fewsight.SparsePCA(2, 20).fit(data)
        assert abs(fit.components_ @ axes[:2].T) == pytest.approx(np.eye(2), abs=0.01)
        assert fit.transform(data).var(0, ddof=1) == pytest.approx(singular[:2] ** 2 / 299, rel=1e-3)
        assert fit.explained_variance_ == pytest.approx(singular[:2] ** 2 / 299, rel=1e-2)


def test_topics_of_counts():
    rng, y = np.random.default_rng(0), np.arange(150) % 3
    counts = scipy.sparse.csr_array(rng.poisson(0.02 + 0.6 * (np.arange(600) // 30 == y[:, None])))
    fit = fewsight.TopicModel().fit(counts)
    assert adjusted_rand_score(y, fit.labels_) == adjusted_rand_score(y, fit.predict(counts)) == 1
    assert (fit.transform(counts).argmax(1) == fit.labels_).all()
    assert (fit.components_.argmax(1)[fit.labels_] // 30 == y).all()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_tags_of_bags(method):
    x, y = blobs(classes=5)
    bags = [f"b{i // 2}" for i in range(300)]
    tags = {bag: [f"t{y[i]}", f"t{y[i ^ 1]}"] for i, bag in enumerate(bags)}
    fit = fewsight.BagMetricLearner(method, exclusive=True, min_confidence=0).fit(x, bags, tags)
    assert list(fit.transduction_) == list(fit.predict(x, bags)) == [f"t{c}" for c in y]
    assert LogisticRegression(C=1e4).fit(fit.transform(x), y).score(fit.transform(x), y) == 1


def test_the_detector_takes_arrays_and_paths(tmp_path):
    rows = write_scenes(tmp_path / "scenes", range(16))
    paths = [tmp_path / f"scenes/{i}.jpg" for i in range(16)]
    boxes, labels = (
        [[row[part] for row in rows if row[0] == path.name] for path in paths] for part in (slice(2, 6), 1)
    )
    images = [np.asarray(Image.open(path))[: 160 - i % 2] for i, path in enumerate(paths)]
    fit = pickle.loads(pickle.dumps(fewsight.Detector(features="hog").fit(images[:12], boxes[:12], labels[:12])))
    assert fit.score(paths[12:], boxes[12:], labels[12:]) > 0.9
    found, nothing = fit.predict([Image.open(paths[15]), np.zeros((90, 90), np.uint8)])
    assert sorted(found.labels) == ["bar", "disc"] and nothing.boxes.shape == (0, 4)
