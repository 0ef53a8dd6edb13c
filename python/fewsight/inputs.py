"""From what Python users hold to the items of a job."""

import os
import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from fewsight import _core

if TYPE_CHECKING:
    import pandas

Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Any  # A path, a matrix, a frame, Features, a stack, or a list of images or of their paths.

LABEL_NAMES = ("label", "class", "category")  # Of a frame's columns.


@dataclass(frozen=True, eq=False)
class Features:
    """A row of numbers for each image. Any job takes it as its input, and the model then works on images too."""

    values: np.ndarray
    ids: list[str] = field(repr=False)
    skipped: list[tuple[str, str]]
    source: Path
    chosen: _core.ChosenFeatures | None = field(repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.values.astype(dtype or self.values.dtype, copy=bool(copy))

    def __len__(self) -> int:
        return len(self.ids)

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.values, pandas.Index(self.ids, name="id"))


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def as_rows(matrix: Any) -> _core.Rows:
    """A float32 array in row-major order is not copied."""
    if not hasattr(matrix, "tocsr"):
        values = np.asarray(matrix, np.float32, order="C")
        if values.ndim != 2:
            raise ValueError(f"X has the shape {values.shape}. Give a matrix, with a row for each item.")
        return _core.Rows.dense(values)
    rows = matrix.tocsr().astype(np.float32)
    rows.check_format()
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return _core.Rows.sparse(
        rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False), rows.data, rows.shape[1]
    )


def id_column(frame: Any) -> Any:
    return next((name for name in frame.columns if str(name).strip().lower() == "id"), None)


def _as_numbers(column: Any) -> Any:
    """Nothing if its values are not numbers."""
    try:
        return column.astype(object).astype(np.float64) if column.dtype.kind in "OU" else None
    except (TypeError, ValueError):
        return None


def _from_frame(frame: Any, quiet: bool) -> _core.Input:
    """As in a file, an id column gives the ids, and labels and text are no features."""
    ids = frame.index if (column := id_column(frame)) is None else frame[column]
    numbers = frame.drop(columns=[] if column is None else [column])
    left_out = []
    for name, dtype in list(numbers.dtypes.items()):
        if str(name).strip().lower() in LABEL_NAMES:
            left_out.append(name)
        elif dtype.kind not in "biuf":
            if (values := _as_numbers(numbers[name])) is None:
                left_out.append(name)
            else:
                numbers[name] = values
    numbers = numbers.drop(columns=left_out)
    if left_out and not quiet:
        print(f"These columns are labels or not numbers, so they are no features: {left_out}.", file=sys.stderr)
    columns = list(numbers.columns) if all(isinstance(name, str) for name in numbers.columns) else []
    counted = (
        column is None and ids.dtype.kind in "iu" and np.array_equal(ids, np.arange(len(ids)))
    )  # As an array's rows.
    return _core.Input.rows(
        "<frame>",
        as_rows(numbers.to_numpy(np.float32, na_value=np.nan)),
        [] if counted else list(map(str, ids)),
        columns,
        None,
    )


def _as_stack(array: Any) -> tuple[np.ndarray, str]:
    values = np.asarray(array)
    values = np.asarray(values, values.dtype.newbyteorder("="), order="C")
    return values, values.dtype.str


def _as_picture(image: Any) -> np.ndarray:
    if hasattr(image, "getexif"):
        from PIL import ImageOps

        image = ImageOps.exif_transpose(image)
        image = image if image.mode in ("L", "RGB", "F", "I", "I;16") else image.convert("RGBA")
    return np.asarray(image)


def as_input(items: Input, quiet: bool = False) -> _core.Input | None:
    """Nothing for a path, which the job opens itself."""
    if is_path(items):
        return None
    if isinstance(items, _core.Input):
        return items
    if isinstance(items, Features):
        return _core.Input.rows(items.source, as_rows(items.values), items.ids, [], items.chosen)
    if hasattr(items, "select_dtypes"):
        return _from_frame(items, quiet)
    if not hasattr(items, "shape") or len(items.shape) == 1:
        items = list(items)
        if items and all(map(is_path, items)):
            names = list(map(os.fsdecode, items))
            return _core.Input.files(
                os.path.commonpath([os.path.dirname(os.path.abspath(name)) for name in names]), names, items
            )
        if items and _as_picture(items[0]).ndim > 1:
            return _core.Input.images("<images>", [_as_stack(_as_picture(image)[None]) for image in items])
    elif len(items.shape) > 2:
        return _core.Input.images("<images>", [_as_stack(items)])
    return _core.Input.rows("<matrix>", as_rows(items), [], [], None)
