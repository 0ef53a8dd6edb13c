"""From keywords to the values of a job's options."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any, TypedDict

import numpy as np

from fewsight import _core
from fewsight.inputs import LABEL_NAMES, Input, Path, as_input, is_path
from fewsight.labels import as_labels, as_text, has_ids, ids_by_index, ids_by_position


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


def _columns(name: str, value: Any, items: Input) -> tuple[list[Any], list[Sequence[Any]]]:
    """The header, and the values of each column."""
    if hasattr(value, "select_dtypes"):
        if name in _HEADERS and not has_ids(value) and not value.index.name:
            ids = ids_by_index(name, value.index, items)
            value = value.assign(id=value.index if ids is None else ids)
        elif value.index.name is not None and value.index.name not in value:
            value = value.reset_index()
        return list(value.columns), [value.iloc[:, column].tolist() for column in range(value.shape[1])]
    if name in ("boxes", "regions"):
        return list(_BOX), list(zip_longest(*value))
    if name not in _HEADERS:
        raise TypeError(f"{name} takes a path or a data frame, not {type(value).__name__}.")
    if isinstance(value, Mapping):
        return list(_HEADERS[name]), [list(value), list(value.values())]
    values = list(value)
    ids = ids_by_index(name, value.index, items) if hasattr(value, "items") else None
    return list(_HEADERS[name]), [ids or ids_by_position(name, len(values), items), values]


def _as_vector(name: str, value: Any) -> _core.Table:
    vector, file = np.asarray(value), io.BytesIO()
    if vector.dtype.kind not in "iufb" or np.ma.isMaskedArray(value):
        vector = as_labels(np.ma.asarray(value, object).ravel()).reshape(vector.shape)
    np.save(file, vector)
    return _core.Table.content(f"{name}.npy", file.getvalue())


def as_table(name: str, value: Any, items: Input = None) -> _core.Table:
    """What is in memory is read as a file that held it would be. `items` is the input that it is about."""
    if isinstance(value, _core.Table):
        return value
    if is_path(value):
        return _core.Table.path(value)
    if hasattr(value, "results") and hasattr(value, "save"):
        raise TypeError(f"{name} is a run. Give its to_frame(), or the folder that you saved it in.")
    labels = name in ("labels", "truth")
    series = hasattr(value, "dtype") and hasattr(value, "items")
    if labels and (ids_by_index(name, value.index, items) is None if series else not hasattr(value, "items")):
        return _as_vector(name, value)
    if name in ("names", "vocabulary") and not hasattr(value, "select_dtypes"):
        lines = ('"' + as_text(line).replace('"', '""') + '"\n' for line in value)
        return _core.Table.content(f"{name}.txt", "".join(lines).encode())
    header, columns = _columns(name, value, items)
    cells = [
        as_labels(column).tolist() if labels and str(heading).strip().lower() in LABEL_NAMES else map(as_text, column)
        for heading, column in zip(header, columns, strict=False)
    ]
    return _core.Table.rows(f"{name}.csv", [list(map(as_text, header)), *map(list, zip(*cells, strict=True))])


def _is_source(path: Path) -> bool:
    """A folder may as well be a class of that name, unless it is an output folder."""
    return os.path.isfile(path) or os.path.isfile(os.path.join(os.fsdecode(path), "run.json"))


def _are_files(value: Any) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(is_path(one) and _is_source(one) or isinstance(one, os.PathLike) for one in value)
    )


def _values(name: str, value: Any, items: Input) -> list[bytes | _core.Table]:
    if name in (*_HEADERS, "boxes", "regions", "names", "vocabulary", "signs"):
        return [
            as_table(name, one, items)
            for one in (value if name in ("labels", "boxes") and _are_files(value) else [value])
        ]
    return [
        os.fsencode(one if is_path(one) else str(one))
        for one in (value if isinstance(value, list | tuple) else [value])
    ]


def as_keywords(options: Mapping[str, Any], items: Input = None) -> dict[str, list[bytes | _core.Table]]:
    """None and False leave an option at its default."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return {name.replace("_", "-"): _values(name, value, items) for name, value in given.items()}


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
    held = as_input(items, bool(options.get("quiet")))
    options = {"INPUT": held.name if held else items, "MODEL": model and "<model>", **options}
    with naming_missing(options.values()):
        return _core.run_job(command, as_keywords(options, items), held, model, partial)
