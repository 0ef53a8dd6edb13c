"""The features that a classifier needs."""

from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fewsight import _core
from fewsight.estimators.base import CHECKS, ModelEstimator, choose
from fewsight.inputs import as_rows
from fewsight.runs import Model

_KERNELS = ("linear", "intersection")


class SvmSelector(SelectorMixin, ModelEstimator):
    """Selection inside an SVM. By default it keeps the features that prove useful, and at most half.

    After fit, `feature_importances_` is 0 for those that it dropped, `curve_` gives the accuracy on unseen rows by the
    number kept, and predict is the SVM on those that it kept.

    >>> X = np.random.default_rng(0).normal(size=(99, 6))
    >>> SvmSelector(keep=1).fit(X, X[:, 4] > 0).get_support(indices=True).tolist()
    [4]
    """

    def __init__(
        self,
        kernel: str = _KERNELS[_core.SelectOptions().intersection],
        *,
        keep: int | None = None,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.kernel, self.keep, self.random_state, self.threads = kernel, keep, random_state, threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any) -> "SvmSelector":
        options = _core.SelectOptions()
        options.intersection, options.keep = choose("kernel", self.kernel, _KERNELS) == "intersection", self.keep
        X, y = validate_data(self, X, y, **CHECKS)
        numbers = self._number_classes(y, np.ones(len(y), bool))
        model, kept, weights, self.curve_ = _core.fit_selection(
            self._fitting(self.classes_), as_rows(X), numbers, options
        )
        self.model_, self.support_, self.feature_importances_ = (
            Model(model),
            np.zeros(X.shape[1], bool),
            np.zeros(X.shape[1]),
        )
        self.support_[kept], self.feature_importances_[kept] = True, weights
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def predict(self, X: Any) -> np.ndarray:
        best = self._best(X)
        return self.classes_[best]

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == np.ravel(y)))
