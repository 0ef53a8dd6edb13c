"""What the estimators share."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fewsight import _core
from fewsight.inputs import Path, as_rows
from fewsight.runs import Model

CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float32, "order": "C"}


def choose(name: str, value: Any, allowed: Any) -> Any:
    if value not in allowed:
        raise ValueError(f"{name} is {value!r}. Choose from {', '.join(map(repr, allowed))}.")
    return value


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class Estimator(BaseEstimator):
    """`threads` is by default one for each core. The same `random_state` gives the same result on any number."""

    threads: int | None
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, Integral):
            return int(self.random_state or 0)
        return int(check_random_state(self.random_state).randint(2**31))

    def _fitting(self, classes: Any = ()) -> _core.Fitting:
        columns = list(getattr(self, "feature_names_in_", []))
        return _core.Fitting(list(map(str, classes)), columns, self._seed(), self.threads or 0)

    def _new_rows(self, X: Any) -> _core.Rows:
        # For one row, scikit-learn's checks take far longer than the answer.
        plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind == "f" and len(X) == 1
        if not (plain and X.shape[1] == getattr(self, "n_features_in_", -1) and not hasattr(self, "feature_names_in_")):
            check_is_fitted(self)
            X = validate_data(self, X, reset=False, **CHECKS)
        return as_rows(X)


class ModelEstimator(Estimator):
    model_: Model

    def save(self, path: Path) -> None:
        """Writes a model.fewsight, which the command line and fewsight.load open."""
        check_is_fitted(self)
        self.model_.save(path)

    def _number_classes(self, y: np.ndarray, labelled: np.ndarray) -> np.ndarray:
        check_classification_targets(y[labelled])
        numbers = np.full(len(y), -1, np.int32)
        self.classes_, numbers[labelled] = np.unique(y[labelled], return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"y has {len(self.classes_)} class, and at least 2 are needed."
                + ("" if labelled.all() else " -1 means no label.")
            )
        return numbers

    def _best(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.model_._core.predict(rows, [], None, self.threads or 0)

    def _scores(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.model_._core.scores(rows, self.threads or 0)
