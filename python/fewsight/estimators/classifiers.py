"""Classes from a few labels."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import column_or_1d, validate_data

from fewsight import _core
from fewsight.estimators.base import CHECKS, ModelEstimator, choose
from fewsight.inputs import as_rows
from fewsight.labels import is_labelled, require_same_order
from fewsight.runs import Model

_PAPER = _core.PaperOptions()


class _Classifier(ClassifierMixin, ModelEstimator):
    def _fit(self, X: Any, y: Any, sparse: int | None, paper: _core.PaperOptions | None, signs: Any) -> np.ndarray:
        require_same_order(X, y)
        if y is not None:
            y = column_or_1d(np.asarray(y), warn=True)
            labelled = is_labelled(y)
            if labelled.any():  # scikit-learn's checks refuse what is missing.
                y = np.where(labelled, y, y[labelled][0])
            if y.dtype == object and not any(isinstance(label, str) for label in y):
                y = np.array(y.tolist())
        X, y = validate_data(self, X, y, **CHECKS)
        numbers = self._number_classes(y, labelled)
        model, answers, self.confidence_, self.signs_, weights = _core.fit_classifier(
            self._fitting(self.classes_), as_rows(X), numbers, sparse, paper, None if signs is None else as_rows(signs)
        )
        self.model_, self.transduction_ = Model(model), self.classes_[answers]
        return weights

    def predict(self, X: Any) -> np.ndarray:
        best = self._best(X)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The answer has its calibrated confidence, and the other classes share the rest."""
        return self._scores(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label."""
        require_same_order(X, y)
        y = np.ravel(y)
        labelled = is_labelled(y)
        weights = labelled * (1 if sample_weight is None else np.asarray(sample_weight))
        right = np.zeros(len(y), bool)
        right[labelled] = self.predict(X)[labelled] == y[labelled]
        return float(np.average(right, weights=weights))


class FewLabelClassifier(_Classifier):
    """Learns from the labelled rows and from the others, whose y is -1.

    With `sparse`, the model has that many signed features a class. After fit, `transduction_` and `confidence_` answer
    for the rows that it saw, better than predict does.

    >>> X = np.random.default_rng(0).normal(size=(40, 5)) + np.repeat([[0], [9]], 20, axis=0)
    >>> FewLabelClassifier().fit(X, [0] + [-1] * 38 + [1]).transduction_[18:22].tolist()
    [0, 0, 1, 1]
    """

    def __init__(self, sparse: int | None = None, *, random_state: Any = None, threads: int | None = None) -> None:
        self.sparse, self.random_state, self.threads = sparse, random_state, threads

    def fit(self, X: Any, y: Any) -> "FewLabelClassifier":
        self._fit(X, y, self.sparse, None, None)
        return self


class SignedFeatureClassifier(_Classifier):
    """The published method: for each class, the mean of `k` features, each with a sign.

    `signs` is classes x features; a class whose row is all zeros gets its signs from the labels. After fit, `coef_` has
    the weights on the scaled features.
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        supervised: bool = _PAPER.supervised,
        flip: str = _PAPER.flip.name,
        refit: bool = _PAPER.refit,
        signs: Any = None,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.k, self.supervised, self.flip, self.refit, self.signs = k, supervised, flip, refit, signs
        self.random_state, self.threads = random_state, threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On two features, it keeps one a class.
        return tags

    def fit(self, X: Any, y: Any) -> "SignedFeatureClassifier":
        paper = _core.PaperOptions()
        paper.supervised, paper.refit = bool(self.supervised), bool(self.refit)
        paper.flip = _core.Flip[choose("flip", self.flip, _core.Flip.__members__)]
        self.coef_ = self._fit(X, y, self.k, paper, self.signs)
        return self
