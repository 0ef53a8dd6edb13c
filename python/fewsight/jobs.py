"""The commands. Keywords are the command line's options, and None leaves one at its default."""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fewsight import _core
from fewsight.inputs import Features, Input, Path, as_input
from fewsight.options import Describing, as_keywords, as_table, naming_missing, run_job
from fewsight.runs import Run

if TYPE_CHECKING:
    from typing_extensions import Unpack

Method: TypeAlias = Literal["default", "paper"] | None
Table: TypeAlias = Any  # A path, a data frame, a mapping by id, or a value for each item.


def _job(command: str, arguments: dict[str, Any]) -> Run:
    options = {name: value for name, value in arguments.items() if name not in ("input", "more")}
    return Run(run_job(command, arguments["input"], options | arguments["more"]))


def topics(
    input: Input,
    topics: int | None = None,
    *,
    method: Method = None,
    sparse: int | None = None,
    vocabulary: Path | Sequence[str] | None = None,
    min_confidence: float | None = None,
    **more: "Unpack[Describing]",
) -> Run:
    """Find what recurs in a collection, without any labels."""
    return _job("topics", locals())


def suggest(
    input: Input, n: int | None = None, labels: Table = None, *, audit: bool = False, **more: "Unpack[Describing]"
) -> Run:
    """Choose the items most worth labelling."""
    return Run(run_job("suggest", input, dict(more, count=n, labels=labels, audit=audit)))


def classify(
    input: Input,
    labels: Table = None,
    *,
    method: Method = None,
    sparse: int | None = None,
    min_confidence: float | None = None,
    signs: Table = None,
    supervised: bool = False,
    flip: Literal["negate", "complement"] | None = None,
    refit: bool = False,
    **more: "Unpack[Describing]",
) -> Run:
    """Label every item from a few labelled ones."""
    return _job("classify", locals())


def tag(
    input: Input,
    tags: Table,
    *,
    names: Path | Sequence[str] | None = None,
    bags: Table = None,
    labels: Table = None,
    method: Method = None,
    kernel: Literal["linear", "matern", "chi2"] | None = None,
    alpha: float | None = None,
    min_confidence: float | None = None,
    **more: "Unpack[Describing]",
) -> Run:
    """From the names or tags of whole photos, find which face or region is which."""
    return _job("tag", locals())


def detect(
    input: Input,
    boxes: Table,
    *,
    method: Method = None,
    without: Sequence[str] | None = None,
    min_confidence: float | None = None,
    **more: "Unpack[Describing]",
) -> Run:
    """Learn to find objects from boxes, which may be rows (id, label, x, y, width, height), or from clicks."""
    return _job("detect", locals())


def select(
    input: Input,
    labels: Table,
    *,
    keep: int | None = None,
    kernel: Literal["linear", "intersection"] | None = None,
    **more: "Unpack[Describing]",
) -> Run:
    """Find the features that a classifier needs."""
    return _job("select", locals())


def features(input: Input, **more: "Unpack[Describing]") -> Features:
    """Describe each image by a row of numbers."""
    held = as_input(input)
    source = held.name if held else os.path.abspath(input)
    with naming_missing([source, *more.values()]):
        values, ids, skipped, chosen = _core.describe(as_keywords({"INPUT": source, **more}), held, None)
    return Features(values, ids, skipped, source, chosen)


@contextmanager
def _saved(results: Run | Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="fewsight-") as folder:
        if isinstance(results, Run):
            results.save(folder)
        yield folder if isinstance(results, Run) else results


def score(results: Run | Path, truth: Table) -> dict[str, Any]:
    """Accuracy, pairwise F1 or average precision, whichever fits."""
    with _saved(results) as path, naming_missing([path, truth]):
        return json.loads(_core.score(path, as_table("truth", truth)))


def export(
    results: Run | Path,
    to: Literal["folders", "coco", "voc", "yolo", "label-studio", "megadetector", "xmp"],
    path: Path,
    *,
    copy: bool = False,
    input: Path | None = None,
    min_confidence: float | None = None,
    quiet: bool = False,
) -> None:
    """Write results in the form of another tool."""
    with _saved(results) as folder, naming_missing([folder, input]):
        options = {"OUT": folder, "to": to, "copy": copy, "input": input, "min_confidence": min_confidence}
        _core.export(as_keywords(options | {"quiet": quiet}), path)


def review(
    input: Path,
    out: Path | None = None,
    *,
    port: int | None = None,
    no_browser: bool = False,
    **more: "Unpack[Describing]",
) -> None:
    """Serve the page to label and correct, until you interrupt it."""
    with suppress(KeyboardInterrupt), naming_missing([input, *more.values()]):
        _core.review(as_keywords({"INPUT": input, "port": port, "no_browser": no_browser, **more}), out or "")


def cache(*, clear: bool = False) -> str:
    """Where the cache of features is, and its size."""
    return os.fsdecode(_core.cache(clear))
