"""From keywords to the command line's words, so that both have the same defaults and checks."""

import csv
import os
import re
import tempfile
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
    if name in ("names", "vocabulary"):
        return [[line] for line in value]
    if name not in _HEADERS:
        raise TypeError(f"{name} takes a path or a data frame, not {type(value).__name__}.")
    return [_HEADERS[name], *(value.items() if hasattr(value, "items") else enumerate(value))]


def as_file(name: str, value: Any, folder: str) -> Path:
    """Tables pass through a file, so that they are read as files are."""
    if is_path(value):
        return value
    path = os.path.join(folder, name)
    if name in ("labels", "truth") and not hasattr(value, "items"):
        vector = np.asarray(value)
        np.save(path + ".npy", vector if vector.dtype != object else np.array([_cell(label) for label in vector]))
        return path + ".npy"
    with open(path + ".csv", "w", newline="", encoding="utf-8") as file:
        # Reading takes one apostrophe off.
        csv.writer(file).writerows([re.sub("^'", "''", _cell(cell)) for cell in row] for row in _rows(name, value))
    return path + ".csv"


def _are_files(value: Any) -> bool:
    return (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(is_path(one) and os.path.isfile(one) or isinstance(one, os.PathLike) for one in value)
    )


def as_words(command: str, places: Sequence[Path], options: Mapping[str, Any], scratch: str = "") -> list[bytes]:
    """None and False leave an option at its default."""
    words = [command]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if value is True:
            words.append(flag)
        elif name in (*_HEADERS, "boxes", "regions", "names", "vocabulary", "signs"):
            tables = value if name in ("labels", "boxes") and _are_files(value) else [value]
            words += [f"{flag}={os.fsdecode(as_file(name, table, scratch))}" for table in tables]
        else:
            words += [
                f"{flag}={os.fsdecode(one) if is_path(one) else one}"
                for one in (value if isinstance(value, list | tuple) else [value])
            ]
    return [os.fsencode(word) for word in (*words, "--", *places)]


@contextmanager
def prepared(command: str, places: Sequence[Path], options: Mapping[str, Any]) -> Iterator[tuple[list[bytes], str]]:
    """The words, and the folder in which their tables lie meanwhile."""
    with tempfile.TemporaryDirectory(prefix="fewsight-") as scratch:
        try:
            yield as_words(command, places, options, scratch), scratch
        except ValueError as error:
            message = str(error).replace(scratch + os.sep, "")
            named = (os.fsdecode(path) for path in (*places, *options.values()) if is_path(path))
            missing = any(
                message.startswith(f"{path}: ") and not path.startswith("<") and not os.path.exists(path)
                for path in named
            )
            raise (FileNotFoundError if missing else ValueError)(message) from None


def run_job(
    command: str, items: Input, options: Mapping[str, Any], model: _core.Model | None = None, partial: bool = False
) -> _core.Run:
    held = as_input(items)
    places = [*(["<model>"] if model else []), held.name if held else items]
    with prepared(command, places, {"out": "unused", **options}) as (words, scratch):
        run = _core.run_job(words, held, model, partial)
        run.forget(scratch)
        return run
