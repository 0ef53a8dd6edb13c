"""Which row of a bag has which of its tags."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.utils import ClassifierTags
from sklearn.utils.validation import validate_data

from fewsight import _core
from fewsight.estimators.base import CHECKS, ModelEstimator, Transformer, choose
from fewsight.inputs import as_rows
from fewsight.runs import Model


def _group(bags: Any, count: int) -> dict[Any, list[int]]:
    if len(bags) != count:
        raise ValueError(f"X has {count} rows, and bags has {len(bags)}. Give each row its bag.")
    rows: dict[Any, list[int]] = {}
    for row, bag in enumerate(np.asarray(bags).tolist()):
        rows.setdefault(bag, []).append(row)
    return rows


def _tags_of(tags: Any, bag: Any) -> set[Any]:
    try:
        own = tags[bag]
    except (LookupError, TypeError):
        raise ValueError(f"tags has no entry for the bag {bag!r}. Give it a list, which may be empty.") from None
    return set(own) if isinstance(own, Iterable) and not isinstance(own, str) else {own}


class BagMetricLearner(Transformer, ModelEstimator):
    """Learns from tags on whole bags which row has which, and a metric in which rows of one tag are close.

    With `exclusive`, a tag is on at most one row of a bag, as a name is on one face. `method="paper"` is MIMLCA. After
    fit, `transduction_` has each row's tag. No tag is -1 among numbers, and "" among strings.

    >>> X = np.random.default_rng(0).normal(size=(60, 4)) + 6 * np.eye(4)[[0, 1, 1, 2, 2, 0] * 10]
    >>> tags = [["a", "b"], ["b", "c"], ["a", "c"]] * 10
    >>> BagMetricLearner().fit(X, np.arange(60) // 2, tags).transduction_[:6].tolist()
    ['a', 'b', 'b', 'c', 'c', 'a']
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        exclusive: bool = False,
        kernel: str | None = None,
        alpha: float | None = None,
        min_confidence: float | None = None,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.method, self.exclusive, self.kernel, self.alpha = method, exclusive, kernel, alpha
        self.min_confidence, self.random_state, self.threads = min_confidence, random_state, threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required, tags.classifier_tags = True, ClassifierTags()
        return tags

    def fit(self, X: Any, y: Any = None, tags: Any = None, *, bags: Any = None) -> "BagMetricLearner":
        """`y` (or `bags`) is each row's bag, and `tags[bag]` lists that bag's. Without tags, `y` is the class."""
        paper = choose("method", self.method, (None, "default", "paper")) == "paper"
        X, y = validate_data(self, X, y if bags is None else bags, ensure_min_samples=2, **CHECKS)
        if tags is None:
            tagged = [([row], [number]) for row, number in enumerate(self._number_classes(y, np.ones(len(y), bool)))]
        else:
            named = [(rows, _tags_of(tags, bag)) for bag, rows in _group(y, len(y)).items()]
            self.classes_ = np.array(sorted(set().union(*(own for _, own in named))))
            if len(self.classes_) == 0:
                raise ValueError("No bag has a tag. Give some.")
            numbers = {tag: number for number, tag in enumerate(self.classes_.tolist())}
            tagged = [(rows, sorted(numbers[tag] for tag in own)) for rows, own in named]
        model, answers, self.confidence_ = _core.fit_tags(
            self._fitting(self.classes_), as_rows(X), tagged, bool(self.exclusive), paper, self.kernel, self.alpha
        )
        self.model_, self.transduction_ = Model(model), self._name(answers)
        self._n_features_out = model.transform(as_rows(X[:1]), 1).shape[1]
        return self

    def _name(self, numbers: np.ndarray) -> np.ndarray:
        return np.append(self.classes_, "" if self.classes_.dtype.kind in "UO" else -1)[numbers]

    def predict(self, X: Any, bags: Any = None) -> np.ndarray:
        """By default a row that is like no tag gets none; `min_confidence=0` gives every best guess."""
        rows = self._new_rows(X)
        groups = [] if bags is None else list(_group(bags, np.shape(X)[0]).values())
        return self._name(self.model_._core.predict(rows, groups, self.min_confidence, self.threads or 0))

    def predict_proba(self, X: Any) -> np.ndarray:
        """A row's may sum to less than 1."""
        return self._scores(X)

    def transform(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.model_._core.transform(rows, self.threads or 0)
