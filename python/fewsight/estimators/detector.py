"""Objects from boxes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fewsight import _core
from fewsight.estimators.base import ModelEstimator
from fewsight.inputs import as_input, is_path
from fewsight.jobs import score
from fewsight.options import as_table, run_job
from fewsight.runs import Run


class Detections(NamedTuple):
    """Of one image, most confident first. A box is x, y, width and height in pixels."""

    boxes: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray


def _numbered(images: Sequence[Any]) -> _core.Input:
    if is_path(images):
        raise ValueError("Detector takes a list of images or of their paths. For a folder, use fewsight.detect.")
    items = _core.Input.files("<files>", [], list(images)) if all(map(is_path, images)) else as_input(images)
    assert items
    return items


def _table(images: Sequence[Any], boxes: Sequence[Any], labels: Sequence[Any] | None) -> list[tuple[Any, ...]]:
    rows: list[tuple[Any, ...]] = []
    for i, (_, own) in enumerate(zip(images, boxes, strict=True)):
        if len(own) and np.shape(own)[1:] not in ((4,), (2,)):
            raise ValueError(
                f"boxes[{i}] has the shape {np.shape(own)}. Give rows of x, y, width and height, or of x and y."
            )
        names = ["object"] * len(own) if labels is None else labels[i]
        rows += [(i, name, *box) for name, box in zip(names, np.asarray(own).tolist(), strict=True)] or [(i,)]
    return rows


class Detector(ModelEstimator):
    """Finds objects with small heads on the tokens of dinov2-small. Images are arrays, Pillow images or paths.

    `features="hog"` is faster and needs no download, but finds far fewer objects in cluttered photos.
    """

    def __init__(
        self,
        *,
        features: str | None = None,
        method: str | None = None,
        min_confidence: float | None = None,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.features, self.method, self.min_confidence = features, method, min_confidence
        self.random_state, self.threads = random_state, threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = tags.input_tags.sparse = False
        tags.input_tags.three_d_array = tags.target_tags.required = True
        return tags

    def fit(self, X: Sequence[Any], y: Sequence[Any], labels: Sequence[Any] | None = None) -> "Detector":
        """`y[i]` has a box or a click for each object in image i, and `labels[i]` their classes. See `skipped_`."""
        options = {
            "boxes": _table(X, y, labels),
            "features": self.features,
            "method": self.method,
            "seed": self._seed(),
        }
        run = Run(run_job("detect", _numbered(X), options | {"threads": self.threads, "quiet": True}, partial=True))
        assert run.model
        self.model_, self.classes_, self.skipped_ = run.model, np.array(run.model.classes), run.skipped
        return self

    def _scan(self, X: Sequence[Any], min_confidence: float | None) -> Run:
        check_is_fitted(self)
        options = {"min_confidence": min_confidence, "threads": self.threads, "quiet": True}
        run = Run(self.model_._apply(_numbered(X), options, True))
        for item, reason in run.skipped:
            raise ValueError(f"Image {item}: {reason}.")
        return run

    def predict(self, X: Sequence[Any]) -> list[Detections]:
        found: list[list[Any]] = [[] for _ in X]
        for answer in self._scan(X, self.min_confidence).results if found else ():
            found[int(answer.id)] += [answer] if answer.box else []
        return [
            Detections(
                np.reshape([a.box for a in own], (-1, 4)),
                np.array([a.label for a in own], str),
                np.array([a.confidence for a in own]),
            )
            for own in found
        ]

    def score(self, X: Sequence[Any], y: Sequence[Any], labels: Sequence[Any] | None = None) -> float:
        """VOC average precision."""
        return score(self._scan(X, 0), as_table("boxes", _table(X, y, labels)))["ap"]
