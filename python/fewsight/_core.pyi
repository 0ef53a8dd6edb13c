"""The C++ module: python/bindings/. Not for users."""

from collections.abc import Sequence
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from numpy import ndarray

_Path: TypeAlias = str | bytes | PathLike[str]
_Reasons: TypeAlias = list[tuple[str, str]]
_Box: TypeAlias = tuple[float, float, float, float]

version: str

class Rows:
    @staticmethod
    def dense(values: ndarray, /) -> Rows: ...
    @staticmethod
    def sparse(starts: ndarray, columns: ndarray, values: ndarray, cols: int, /) -> Rows: ...

class Table:
    @staticmethod
    def path(path: _Path, /) -> Table: ...
    @staticmethod
    def content(name: str, content: bytes, /) -> Table: ...
    @staticmethod
    def rows(name: str, rows: list[list[str]], /) -> Table: ...

_Keywords: TypeAlias = dict[str, list[bytes | Table]]

class ChosenFeatures: ...

class Input:
    name: Path
    @staticmethod
    def rows(
        name: _Path, rows: Rows, ids: list[str], columns: list[str], chosen: ChosenFeatures | None, /
    ) -> Input: ...
    @staticmethod
    def images(name: _Path, stacks: list[tuple[ndarray, str]], /) -> Input: ...
    @staticmethod
    def files(name: _Path, ids: list[str], files: Sequence[_Path], /) -> Input: ...

class Model:
    classes: list[str]
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    def save(self, path: _Path, /) -> None: ...
    def info(self) -> str: ...
    def predict(self, rows: Rows, bags: list[list[int]], min_confidence: float | None, threads: int, /) -> ndarray: ...
    def scores(self, rows: Rows, threads: int, /) -> ndarray: ...
    def transform(self, rows: Rows, threads: int, /) -> ndarray: ...
    def components(self) -> ndarray: ...

class Run:
    command: str
    model: Model | None
    report: str
    tables: dict[str, str]
    def rows(self) -> list[tuple[str, str, float | None, str, _Box | None, float | None]]: ...
    def skipped(self) -> _Reasons: ...
    def save(self, folder: _Path, /) -> list[str]: ...
    @staticmethod
    def join(parts: list[Run], unlisted: _Reasons, /) -> Run: ...

def run_job(command: str, keywords: _Keywords, input: Input | None, model: Model | None, partial: bool, /) -> Run: ...
def describe(
    keywords: _Keywords, input: Input | None, chosen: ChosenFeatures | None, /
) -> tuple[ndarray, list[str], _Reasons, ChosenFeatures | None]: ...
def plan(keywords: _Keywords, choose: bool, /) -> tuple[list[str], list[bytes], _Reasons, ChosenFeatures | None]: ...
def export(keywords: _Keywords, to: _Path, /) -> None: ...
def review(keywords: _Keywords, out: _Path, /) -> None: ...
def score(results: _Path, truth: Table, /) -> str: ...
def cache(clear: bool, /) -> bytes: ...
def main(words: list[bytes], /) -> int: ...

class Fitting:
    def __init__(self, classes: list[str], columns: list[str], seed: int, threads: int, /) -> None: ...

class Flip(Enum):
    negate = 0
    complement = 1

class Variance(Enum):
    l2 = 0
    l1 = 1

class Sparsity(Enum):
    l0 = 0
    l1 = 1

class PaperOptions:
    supervised: bool
    flip: Flip
    refit: bool

class SelectOptions:
    intersection: bool
    keep: int | None

class Formulation:
    variance: Variance
    sparsity: Sparsity
    nonzeros: int
    penalty: float
    non_negative: bool

class SparsePcaOptions:
    components: int
    formulation: Formulation
    centre: bool
    starts: int

def fit_classifier(
    fitting: Fitting,
    rows: Rows,
    classes: ndarray,
    sparse: int | None,
    paper: PaperOptions | None,
    signs: Rows | None,
    /,
) -> tuple[Model, ndarray, ndarray, ndarray, ndarray]: ...
def fit_selection(
    fitting: Fitting, rows: Rows, classes: ndarray, options: SelectOptions, /
) -> tuple[Model, ndarray, ndarray, dict[int, float]]: ...
def fit_tags(
    fitting: Fitting,
    rows: Rows,
    bags: list[tuple[list[int], list[int]]],
    exclusive: bool,
    paper: bool,
    kernel: str | None,
    alpha: float | None,
    /,
) -> tuple[Model, ndarray, ndarray]: ...
def fit_components(
    fitting: Fitting, rows: Rows, options: SparsePcaOptions, /
) -> tuple[ndarray, ndarray, ndarray, bool]: ...
