"""Describing and applying, spread over a dask.distributed cluster. Workers must see the files at the same paths."""

import os
import pickle
import threading
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from distributed import Client, as_completed, get_client, get_worker

from fewsight import _core
from fewsight.inputs import Features, Path
from fewsight.options import Common, Describing, as_keywords, naming_missing
from fewsight.runs import Model, Run, load

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

_turn = threading.Lock()  # A batch uses all the threads of its worker.


def _describe(chosen: _core.ChosenFeatures, batch: _core.Input, options: dict[str, Any]) -> tuple[Any, ...]:
    return _core.describe(as_keywords({"INPUT": batch.name, **options}), batch, chosen)[:3]


def _apply(model: Model, batch: _core.Input, options: dict[str, Any]) -> _core.Run:
    return model._apply(batch, options, True)


def _work(job: Callable[..., T], tool: Any, root: str, options: dict[str, Any], batch: bytes) -> T:
    with _turn:
        return job(
            tool,
            _core.Input.files(root, *pickle.loads(batch)),
            {"threads": get_worker().state.nthreads, **options, "quiet": True},
        )


def _spread(
    job: Callable[..., T],
    tool: Any,
    root: str,
    plan: tuple[Any, ...],
    options: dict[str, Any],
    client: Client | None,
    batch_size: int,
) -> list[T]:
    """Results come home as they are ready, and Dask repeats the batches of a worker that dies."""
    if options.get("groups") is not None or options.get("regions") not in (None, "faces", "grid"):
        raise ValueError("Groups and files of boxes are about a whole collection. Give them to a job without Dask.")
    if batch_size < 1:
        raise ValueError(f"batch_size is {batch_size}. Give a number from 1.")
    client, (ids, files, *_) = client or get_client(), plan
    workers = max(1, len(client.nthreads()))
    size = min(batch_size, -(-len(ids) // (8 * workers)))
    # Unlike scattered data, a task's result can be made again. Each worker fetches it once.
    shared = client.submit(pickle.loads, pickle.dumps(tool), pure=False)
    starts, place, done = iter(range(0, len(ids), size)), {}, {}

    def submit(start: int) -> Any:
        batch = pickle.dumps((ids[start : start + size], files[start : start + size]))
        future = client.submit(_work, job, shared, root, options, batch, pure=False)
        place[future.key] = start
        return future

    client.replicate([shared])
    pending = as_completed(map(submit, islice(starts, 4 * workers)))
    for future in pending:
        done[place.pop(future.key)] = future.result()
        pending.update(map(submit, islice(starts, max(1, 4 * len(client.nthreads()) - pending.count()))))
    return [done[start] for start in sorted(done)]


def _require_some(root: str, rows: int, skipped: list[tuple[str, str]]) -> None:
    if rows == 0 and skipped:
        raise ValueError(f"{root}: no worker could read any of its images. {skipped[0][0]}: {skipped[0][1]}.")


def features(
    input: Path, *, client: Client | None = None, batch_size: int = 256, **more: "Unpack[Describing]"
) -> Features:
    """As fewsight.features, for a folder."""
    root = os.path.abspath(input)
    with naming_missing([root]):
        *_, unlisted, chosen = plan = _core.plan(as_keywords({"INPUT": root, **more}), True)
    common = {name: value for name, value in more.items() if name in Common.__annotations__}
    values, ids, skipped = zip(*_spread(_describe, chosen, root, plan, common, client, batch_size), strict=True)
    found = Features(
        np.concatenate([part for part in values if len(part)] or values),
        [one for part in ids for one in part],
        [*unlisted, *(one for part in skipped for one in part)],
        root,
        chosen,
    )
    _require_some(root, len(found), found.skipped)
    return found


def apply(
    model: Model | Path,
    input: Path,
    *,
    client: Client | None = None,
    batch_size: int = 256,
    min_confidence: float | None = None,
    **more: "Unpack[Common]",
) -> Run:
    """As Model.apply, for a folder. The run has no report."""
    root, options = os.path.abspath(input), dict(more, min_confidence=min_confidence)
    with naming_missing([root]):
        plan = _core.plan(as_keywords({"INPUT": root, **more}), False)
    tool = model if isinstance(model, Model) else load(model)
    run = Run(_core.Run.join(_spread(_apply, tool, root, plan, options, client, batch_size), plan[2]))
    _require_some(root, len(run.results), run.skipped)
    return run
