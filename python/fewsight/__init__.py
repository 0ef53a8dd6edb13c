"""Recognise things in images from whatever supervision you have, on an ordinary CPU. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

try:
    from fewsight._core import version as __version__
except ImportError as error:
    raise ImportError(
        f"fewsight needs a system library that is not installed: {error}. "
        "Install the packages that its README lists; `apt-file search` names the one that has a file."
    ) from error

if TYPE_CHECKING:
    from fewsight import dask as dask
    from fewsight.estimators.classifiers import FewLabelClassifier, SignedFeatureClassifier
    from fewsight.estimators.components import SparsePCA, TopicModel
    from fewsight.estimators.detector import Detections, Detector
    from fewsight.estimators.selector import SvmSelector
    from fewsight.estimators.tags import BagMetricLearner
    from fewsight.inputs import Features
    from fewsight.jobs import cache, classify, detect, export, features, review, score, select, suggest, tag, topics
    from fewsight.runs import Answer, Model, Run, load

# Each is imported at first use, so that the command does not wait for NumPy, nor a job for scikit-learn.
_NAMES = {
    "jobs": "cache classify detect export features review score select suggest tag topics",
    "inputs": "Features",
    "runs": "Answer Model Run load",
    "estimators.classifiers": "FewLabelClassifier SignedFeatureClassifier",
    "estimators.components": "SparsePCA TopicModel",
    "estimators.detector": "Detections Detector",
    "estimators.selector": "SvmSelector",
    "estimators.tags": "BagMetricLearner",
}

__all__ = [
    "Answer", "BagMetricLearner", "Detections", "Detector", "Features", "FewLabelClassifier", "Model", "Run",
    "SignedFeatureClassifier", "SparsePCA", "SvmSelector", "TopicModel", "__version__", "cache", "classify", "detect",
    "export", "features", "load", "review", "score", "select", "suggest", "tag", "topics",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "dask":
        return import_module("fewsight.dask")
    for module, names in _NAMES.items():
        if name in names.split():
            return getattr(import_module(f"fewsight.{module}"), name)
    raise AttributeError(f"module 'fewsight' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "dask"]
