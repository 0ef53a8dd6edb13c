"""What jobs give back."""

import html
import json
import os
import sys
import threading
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fewsight import _core
from fewsight.inputs import Input, Path, as_rows
from fewsight.options import Common, run_job

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack


class Answer(NamedTuple):
    """A row of results.csv. An empty label is "none of these", and an empty guess is a label that you gave."""

    id: str
    label: str
    confidence: float | None
    guess: str
    box: tuple[float, float, float, float] | None
    seconds: float | None


class Model:
    """The same file as the command line's model.fewsight."""

    def __init__(self, core: _core.Model) -> None:
        self._core, self._lock = core, threading.Lock()  # Its network is prepared at first use.

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._core,)

    def __repr__(self) -> str:
        return f"<fewsight.Model of {len(self.classes)} classes>"

    @cached_property
    def classes(self) -> list[str]:
        return self._core.classes

    @property
    def info(self) -> dict[str, Any]:
        return json.loads(self._core.info())

    def save(self, path: Path) -> None:
        self._core.save(path)

    def apply(
        self,
        input: Input,
        *,
        min_confidence: float | None = None,
        bags: Any = None,
        features: Path | Sequence[Path] | None = None,
        **more: "Unpack[Common]",
    ) -> "Run":
        """`features` is where the model's own network is, if that has moved."""
        return Run(self._apply(input, dict(more, min_confidence=min_confidence, bags=bags, features=features), False))

    def _apply(self, input: Input, options: dict[str, Any], partial: bool) -> _core.Run:
        with self._lock:
            return run_job("apply", input, options, self._core, partial)

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row of a matrix, without a report. A frame's columns go by their names."""
        if hasattr(X, "select_dtypes"):
            rows = self._apply(X.reset_index(drop=True), {"quiet": True}, True).rows()
            return np.array([next(own)[1] for _, own in groupby(rows, itemgetter(0))])
        return np.array([*self.classes, ""])[self._core.predict(as_rows(X), [], None, 0)]


def load(path: Path) -> Model:
    """A model.fewsight, or the output folder that holds one."""
    os.stat(path)
    return Model(_core.Model.load(path))


class Run:
    """What a job found. Nothing is written until you save it."""

    def __init__(self, core: _core.Run, model: Model | None = None) -> None:
        self._core = core
        if model:
            core.model = model._core

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self._core, self.model)

    def __repr__(self) -> str:
        return f"<fewsight.Run of {self._core.command}: {len(self.results)} rows, {len(self.skipped)} skipped>"

    def _repr_html_(self) -> str | None:
        if not self.report:
            return None
        style = "width: 100%; height: 800px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'

    @cached_property
    def results(self) -> list[Answer]:
        return list(map(Answer._make, self._core.rows()))

    @cached_property
    def skipped(self) -> list[tuple[str, str]]:
        """The id of each item that could not be used, and the reason."""
        return self._core.skipped()

    @cached_property
    def model(self) -> Model | None:
        return Model(core) if (core := self._core.model) else None

    @property
    def report(self) -> str:
        return self._core.report

    @property
    def tables(self) -> dict[str, str]:
        """The text of the job's further files, such as selected.csv."""
        return self._core.tables

    def to_frame(self) -> "pandas.DataFrame":
        """With the columns of results.csv. Corrected, it can be given as labels."""
        import pandas

        frame = pandas.DataFrame(self.results, columns=list(Answer._fields))
        if any(boxes := frame.pop("box")):
            frame[["x", "y", "width", "height"]] = [box or (np.nan,) * 4 for box in boxes]
        if (seconds := frame.pop("seconds")).notna().any():
            frame["seconds"] = seconds
        return frame

    def save(self, folder: Path) -> None:
        """Writes what the command line's -o does."""
        for note in self._core.save(folder):
            print(note, file=sys.stderr)
