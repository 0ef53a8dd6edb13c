"""Sparse components, and the topics that they make."""

from typing import Any

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from fewsight import _core
from fewsight.estimators.base import CHECKS, Estimator, ModelEstimator, Transformer, choose
from fewsight.inputs import as_rows
from fewsight.options import run_job
from fewsight.runs import Model

_PCA = _core.SparsePcaOptions()


class SparsePCA(Transformer, Estimator):
    """Components of at most `n_nonzero` features each. Sparse data stays sparse, though it is centred.

    `variance` is "l2" or "l1", and `sparsity` "l0" or "l1". A `penalty` above 0 takes the place of `n_nonzero`. The
    problem is not convex, and the best of `n_starts` wins.

    >>> X = np.random.default_rng(0).normal(size=(99, 6)) * [1, 1, 9, 1, 1, 1]
    >>> SparsePCA(1, n_nonzero=1).fit(X).components_.tolist()
    [[0.0, 0.0, 1.0, 0.0, 0.0, 0.0]]
    """

    def __init__(
        self,
        n_components: int = _PCA.components,
        n_nonzero: int = _PCA.formulation.nonzeros,
        *,
        variance: str = _PCA.formulation.variance.name,
        sparsity: str = _PCA.formulation.sparsity.name,
        penalty: float = _PCA.formulation.penalty,
        non_negative: bool = _PCA.formulation.non_negative,
        centre: bool = _PCA.centre,
        n_starts: int = _PCA.starts,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.n_components, self.n_nonzero, self.variance, self.sparsity = n_components, n_nonzero, variance, sparsity
        self.penalty, self.non_negative, self.centre, self.n_starts = penalty, non_negative, centre, n_starts
        self.random_state, self.threads = random_state, threads

    def fit(self, X: Any, y: Any = None) -> "SparsePCA":
        options = _core.SparsePcaOptions()
        form = options.formulation
        options.components, form.nonzeros, options.starts = (
            check_scalar(getattr(self, name), name, (int, np.integer), min_val=1)
            for name in ("n_components", "n_nonzero", "n_starts")
        )
        form.variance = _core.Variance[choose("variance", self.variance, _core.Variance.__members__)]
        form.sparsity = _core.Sparsity[choose("sparsity", self.sparsity, _core.Sparsity.__members__)]
        form.penalty, form.non_negative, options.centre = self.penalty, bool(self.non_negative), bool(self.centre)
        rows = as_rows(validate_data(self, X, **CHECKS))
        self.components_, self.mean_, self.explained_variance_, self.converged_ = _core.fit_components(
            self._fitting(), rows, options
        )
        self._n_features_out = len(self.components_)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **CHECKS)
        if isinstance(X, np.ndarray):
            return (X - self.mean_) @ self.components_.T
        return X @ self.components_.T - self.mean_ @ self.components_.T


class TopicModel(Transformer, ClusterMixin, ModelEstimator):
    """What recurs among vectors or counts of words. By default it finds the number of topics itself.

    `labels_` and predict give each row's strongest topic, or -1. transform gives its interference with every topic:
    0 for the usual outsider, and 1 for the usual member. For counts, `components_` weighs each topic's words.
    """

    def __init__(
        self,
        n_topics: int | None = None,
        *,
        n_words: int | None = None,
        method: str | None = None,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.n_topics, self.n_words, self.method = n_topics, n_words, method
        self.random_state, self.threads = random_state, threads

    def fit(self, X: Any, y: Any = None) -> "TopicModel":
        X = validate_data(self, X, ensure_min_samples=2, **CHECKS)
        items = _core.Input.rows("<matrix>", as_rows(X), [], list(getattr(self, "feature_names_in_", [])), None)
        options = {"topics": self.n_topics, "sparse": self.n_words, "method": self.method, "seed": self._seed()}
        run = run_job("topics", items, options | {"threads": self.threads, "quiet": True, "no_cache": True})
        model = run.model
        assert model
        self.model_, self.components_ = Model(model), model.components()
        self.n_topics_ = self._n_features_out = len(self.model_.classes)
        numbers = {name: number for number, name in enumerate(self.model_.classes)}
        strongest = {row: numbers.get(label, -1) for row, label, *_ in reversed(run.rows())}
        self.labels_ = np.array(list(strongest.values())[::-1])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._best(X).astype(np.int64)

    def transform(self, X: Any) -> np.ndarray:
        return self._scores(X)
