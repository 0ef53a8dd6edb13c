"""From keywords to the values of a job's options."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict

import numpy as np

from fewsight import _core
from fewsight.inputs import Input, Path, as_input, is_path


class Common(TypedDict, total=False):
    regions: Any
    groups: Any
    frames: float | None
    no_cache: bool
    seed: int | None
    threads: int | None
    quiet: bool


class Describing(Common, total=False):
    features: Path | Sequence[Path] | None
    parts: int | None
    input_size: int | None
    mean: float | Sequence[float] | None
    std: float | Sequence[float] | None
    float32: bool


# For each option that takes a table, its header where the user gives a mapping or a value for each item.
_HEADERS = {
    "labels": ("id", "label"),
    "truth": ("id", "label"),
    "tags": ("id", "tags"),
    "bags": ("id", "bag"),
    "groups": ("id", "group"),
}
_BOX = ("id", "label", "x", "y", "width", "height")


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return ";".join(sorted(map(_cell, value)))
    if value is None or str(value) == "<NA>" or value != value:
        return ""
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def _rows(name: str, value: Any) -> Iterable[Iterable[Any]]:
    if hasattr(value, "select_dtypes"):
        frame = value if value.index.name is None and ("id" in value or name not in _HEADERS) else value.reset_index()
        unnamed = "index" in frame and not {"id", "file", "path", "filename", "image", "bag"} & {
            str(c).lower() for c in frame
        }
        return [frame.rename(columns={"index": "id"} if unnamed else {}).columns, *frame.itertuples(index=False)]
    if name in ("boxes", "regions"):
        return [_BOX, *value]
    if name not in _HEADERS:
        raise TypeError(f"{name} takes a path or a data frame, not {type(value).__name__}.")
    return [_HEADERS[name], *(value.items() if hasattr(value, "items") else enumerate(value))]


def as_table(name: str, value: Any) -> _core.Table:
    """What is in memory is read as a file that held it would be."""
    if isinstance(value, _core.Table):
        return value
    if is_path(value):
        return _core.Table.path(value)
    if name in ("labels", "truth") and not hasattr(value, "items"):
        vector, file = np.asarray(value), io.BytesIO()
        np.save(file, vector if vector.dtype != object else np.array([_cell(label) for label in vector]))
        return _core.Table.content(f"{name}.npy", file.getvalue())
    if name in ("names", "vocabulary") and not hasattr(value, "select_dtypes"):
        lines = ('"' + _cell(line).replace('"', '""') + '"\n' for line in value)
        return _core.Table.content(f"{name}.txt", "".join(lines).encode())
    return _core.Table.rows(f"{name}.csv", [list(map(_cell, row)) for row in _rows(name, value)])


def _are_files(value: Any) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(is_path(one) and os.path.isfile(one) or isinstance(one, os.PathLike) for one in value)
    )


def _values(name: str, value: Any) -> list[bytes | _core.Table]:
    if name in (*_HEADERS, "boxes", "regions", "names", "vocabulary", "signs"):
        return [
            as_table(name, one) for one in (value if name in ("labels", "boxes") and _are_files(value) else [value])
        ]
    return [
        os.fsencode(one if is_path(one) else str(one))
        for one in (value if isinstance(value, list | tuple) else [value])
    ]


def as_keywords(options: Mapping[str, Any]) -> dict[str, list[bytes | _core.Table]]:
    """None and False leave an option at its default."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return {name.replace("_", "-"): _values(name, value) for name, value in given.items()}


@contextmanager
def naming_missing(values: Iterable[Any]) -> Iterator[None]:
    """Turns an error about one of these paths, if that is not there, into FileNotFoundError."""
    try:
        yield
    except ValueError as error:
        for path in (os.fsdecode(value) for value in values if is_path(value)):
            if str(error).startswith(f"{path}: ") and not path.startswith("<") and not os.path.exists(path):
                raise FileNotFoundError(str(error)) from None
        raise


def run_job(
    command: str, items: Input, options: Mapping[str, Any], model: _core.Model | None = None, partial: bool = False
) -> _core.Run:
    held = as_input(items)
    options = {"INPUT": held.name if held else items, "MODEL": model and "<model>", **options}
    with naming_missing(options.values()):
        return _core.run_job(command, as_keywords(options), held, model, partial)
