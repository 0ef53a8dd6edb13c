"""Whole processes, measured from outside."""

import csv
import ctypes
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

FEWSIGHT = Path(__file__).resolve().parent.parent / "build/fewsight"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    processor_seconds: float = 0


def measure(*command: object, **variables: str) -> Cost:
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%U %S %M", *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return Cost(time.perf_counter() - start, kibibytes * 1024 / 1e6, user + system)


def built(target: str, file: str | None = None) -> Path:
    subprocess.run(["cmake", "--build", FEWSIGHT.parent, "--target", target], check=True, capture_output=True)
    return FEWSIGHT.parent / "bench" / (file or target)


def library() -> ctypes.CDLL:
    """The parts of fewsight that no command reaches: library_probe.cc."""
    return ctypes.CDLL(str(built("library_probe", "liblibrary_probe.so")))


def best_time(work: Callable[[], object], budget: float = 1.0) -> float:
    """The least seconds of as many calls as fit in the budget; at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def read_column(path: Path, name: str) -> list[str]:
    with open(path, newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def write_labels(path: Path, rows: Iterable[tuple[object, object]]) -> Path:
    path.write_text("id,label\n" + "".join(f"{item},{label}\n" for item, label in rows))
    return path


def print_heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row("---", *["--:"] * (len(columns) - 1))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
