"""Which values are labels, and which items they belong to."""

import os
from typing import Any

import numpy as np

from fewsight.inputs import Features, Input, id_column, is_path

_ID_NAMES = {"id", "file", "path", "filename", "image", "bag"}


def as_text(value: Any) -> str:
    """As a table would hold it. Several values are joined by semicolons, and a missing one is empty."""
    if value is None or value is np.ma.masked:
        return ""
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return ";".join(filter(None, sorted(map(as_text, value))))
    if str(value) == "<NA>" or value != value:
        return ""
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def as_labels(values: Any) -> np.ndarray:
    """Their text, which is empty for no label: None, NaN, "" and -1, unless the only classes are -1 and 1."""
    texts = np.char.strip(np.array([as_text(value) for value in values], str))
    texts[np.isin(texts, ["nan", "NaN", "<NA>"])] = ""
    minus = np.isin(texts, ["-1", "-1.0"])
    if not np.all(minus | np.isin(texts, ["", "1", "1.0"])) or np.all(minus | (texts == "")):
        texts[minus] = ""
    return texts


def is_labelled(y: np.ndarray) -> np.ndarray:
    if y.dtype.kind not in "iuf":
        return np.asarray(as_labels(y) != "")
    classes, numbers = np.unique(y, return_inverse=True)
    return np.asarray(as_labels(classes) != "")[numbers]


def _own_ids(items: Input) -> list[Any] | None:
    """Nothing where the job finds the ids itself, or numbers the items."""
    if isinstance(items, Features):
        return items.ids
    if hasattr(items, "select_dtypes"):
        return list(items.index if (column := id_column(items)) is None else items[column])
    if isinstance(items, list | tuple) and items and all(map(is_path, items)):
        return list(map(os.fsdecode, items))
    return None


def ids_by_position(name: str, count: int, items: Input) -> list[Any]:
    ids = _own_ids(items)
    if ids is not None and len(ids) != count:
        raise ValueError(f"{name} has {count} values, and there are {len(ids)} items. Give one for each, or a mapping.")
    return list(range(count)) if ids is None else ids


def require_same_order(X: Any, y: Any) -> None:
    """Estimators go by position, as scikit-learn's do, and pandas would go by the index."""
    if hasattr(X, "iloc") and hasattr(y, "iloc") and not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise ValueError("X and y have their rows in different orders. Give y.loc[X.index], or y.to_numpy().")


def has_ids(frame: Any) -> bool:
    return bool(_ID_NAMES & {str(name).strip().lower() for name in [*frame.columns, frame.index.name]})


def ids_by_index(name: str, index: Any, items: Input) -> list[Any] | None:
    """The items that a series or frame is about, as pandas aligns it. Nothing if its index only counts the rows."""
    if str(index.name).strip().lower() in _ID_NAMES:
        return list(index)
    counts = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    if hasattr(items, "select_dtypes"):
        ids = np.array(_own_ids(items), object)
        if index.equals(items.index):
            return list(ids)
        if items.index.is_unique and index.isin(items.index).all():
            return list(ids[items.index.get_indexer(index)])
        if index.dtype.kind in "iu":  # Numbers that are ids, or rows of another frame?
            raise ValueError(
                f"The index of {name} has values that the frame's index lacks. Take both from the same rows, or name "
                "the index 'id' if it holds the ids."
            )
    elif is_path(items):
        return None if counts and os.path.isfile(items) else list(index)
    elif items is not None and index.dtype.kind in "iu":
        rows = items.shape[0] if hasattr(items, "shape") else len(items)
        if len(index) == rows and counts:
            return ids_by_position(name, rows, items)
        if len(index) == rows:
            raise ValueError(
                f"{name} has a value for each item, and an index that is not 0, 1, 2 and so on. If they are in the "
                "items' order, give .to_numpy(). If the index holds the row numbers, give .to_dict()."
            )
    return list(index)
