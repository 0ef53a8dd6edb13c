"""Every job under faults and limits, and what must not change its answers."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from support import PROGRAM, answers, blobs, read, write_scenes, write_table

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("FEWSIGHT_KILLS", 4))
JOBS = ["classify", "suggest", "topics", "tag", "select", "detect"]


def prepare(cli, job, names="abc", order=1):
    """Its arguments, with other class names or its table's rows reversed."""
    folder = cli.folder / "scenes"
    boxes = write_scenes(folder if not folder.exists() else cli.fresh(), range(12))
    x, y = blobs(600, 30, spread=0.8)
    rows, labels = cli.array(x), [(i, names[c]) for i, c in enumerate(y)]
    options = {
        "classify": [rows, "--labels", ("id,label", labels[:12])],
        "suggest": [
            folder,
            "-n",
            3,
            "--features=builtin",
            "--labels",
            ("id,label", [("0", names[0]), ("1", names[1])]),
        ],
        "topics": [folder, "--features=words", "--topics=2"],
        "tag": [
            rows,
            "--bags",
            ("id,bag", [(i, i // 2) for i in range(600)]),
            "--tags",
            ("bag,label", [(i // 2, c) for i, c in labels]),
        ],
        "select": [rows, "--labels", ("id,label", labels[:150])],
        "detect": [
            folder,
            "--features=hog",
            "--boxes",
            ("id,label,x,y,width,height", [(i, names[c == "bar"], *box) for i, c, *box in boxes[:16]]),
        ],
    }[job]
    return [job, *(cli.table(part[0], part[1][::order]) if isinstance(part, tuple) else part for part in options)]


def start(cli, *arguments, **options):
    return subprocess.Popen(
        [PROGRAM, *map(str, arguments)], env=cli.environment, stderr=subprocess.PIPE, text=True, **options
    )


def contents(out):
    return {path.name: path.read_bytes() for path in out.iterdir() if not path.name.startswith(".")}


def capped(what, most):
    return lambda: resource.setrlimit(what, (most, most))


@pytest.mark.parametrize("job", JOBS)
def test_threads_row_order_and_class_names_change_nothing(cli, job):
    first = cli.job(*prepare(cli, job))
    for other in (cli.job(*prepare(cli, job), "--threads=1", "--no-cache"), cli.job(*prepare(cli, job, order=-1))):
        assert all(contents(other).get(name) == contents(first).get(name) for name in ("results.csv", "model.fewsight"))
    back = dict(zip("zyx", "abc", strict=True))
    renamed = read(cli.job(*prepare(cli, job, names="zyx")) / "results.csv")
    assert sorted((row["id"], back.get(row["label"], row["label"])) for row in renamed) == sorted(
        (row["id"], row["label"]) for row in read(first / "results.csv")
    )


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_at_any_moment_leaves_whole_files(cli, job):
    arguments, began = prepare(cli, job), time.monotonic()
    new = contents(cli.job(*arguments, "--seed=1"))
    seconds, out, rng = time.monotonic() - began, cli.job(*arguments), random.Random(0)
    write_table(out / "labels.csv", "id,label", [("gone.jpg", "mine")])
    old = contents(out)
    for turn in range(KILLS):
        shutil.rmtree(cli.folder / "cache", ignore_errors=True) if turn % 3 == 0 else None
        process = start(cli, *arguments, f"--seed={turn % 2}", "-o", out)
        time.sleep(seconds * rng.random() ** 0.5)
        process.send_signal(signal.SIGINT if turn % 4 == 3 else signal.SIGKILL)
        assert process.wait() in (0, 130, -signal.SIGKILL, -signal.SIGINT)
        now = contents(out)
        assert all(
            now.get(name) in (old[name], new.get(name, old[name]))
            for name in ("labels.csv", "results.csv", "report.html")
        )
        assert json.loads(now["run.json"])["command"] == job
    cli.run(*arguments, "-o", out)
    assert contents(out).items() >= old.items()


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk_keeps_the_earlier_run(cli, job):
    out = cli.job(*(arguments := prepare(cli, job)))
    old, entries = contents(out), sorted(out.iterdir())
    shutil.rmtree(cli.folder / "cache", ignore_errors=True)
    done = cli.attempt(*arguments, "--seed=1", "-o", out, preexec_fn=capped(resource.RLIMIT_FSIZE, 2000))
    assert done.returncode == 1 and "cannot be written" in done.stderr
    assert contents(out) == old and sorted(out.iterdir()) == entries


@pytest.mark.parametrize("job", JOBS)
def test_two_runs_at_once_leave_one_of_them(cli, job):
    arguments, out = prepare(cli, job), cli.fresh()
    assert [process.wait() for process in [start(cli, *arguments, f"--seed={seed}", "-o", out) for seed in (0, 1)]] == [
        0,
        0,
    ]
    assert contents(out) == contents(
        cli.job(*arguments, "--seed", json.loads((out / "run.json").read_text())["options"]["seed"])
    )


@pytest.mark.parametrize("job", ["suggest", "topics", "detect"])
def test_photos_that_vanish_midway_are_accounted_for(cli, job):
    arguments, began = prepare(cli, job), time.monotonic()
    cli.job(*arguments, "--no-cache")
    seconds, out = time.monotonic() - began, cli.fresh()
    process = start(cli, *arguments, "--no-cache", "-o", out)
    for name in ("5.jpg", "6.jpg", "11.jpg"):
        time.sleep(seconds / 4)
        (cli.folder / "scenes" / name).unlink()
    assert process.wait() == 0, process.stderr.read()
    assert job == "suggest" or {"0.jpg", "10.jpg"} <= set(answers(out))


def test_an_unwritable_cache_is_done_without(cli):
    (cli.folder / "cache").write_text("a file is in the way")
    assert "without the cache" in cli.run(*prepare(cli, "suggest"), "-o", cli.fresh()).stderr


@pytest.mark.parametrize(
    ("name", "content", "naming"),
    [
        ("rows.mtx", b"%%MatrixMarket matrix coordinate real general\n400000000 9 1\n1 1 1\n", "memory"),
        ("wide.mtx", b"%%MatrixMarket matrix coordinate real general\n9 9000000000 1\n1 1 1\n", "limit"),
        ("dense.libsvm", b"1 9000000:1\n" * 2000, "memory"),
        ("huge.idx", b"\0\0\x08\x03" + b"\x7f\xff\xff\xff" * 3, "cut short"),
        ("deep.json", b'{"images":' + b"[" * 10**6 + b"]" * 10**6 + b"}", "nested"),
        ("deep.xml", b"<annotation>" * 10**6 + b"</annotation>" * 10**6, "no boxes"),
        ("laughs.xml", b'<!DOCTYPE a [<!ENTITY a "&a;&a;">]><annotation>&a;</annotation>', "no boxes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_the_refusal_is_quick_and_clear(cli, album, name, content, naming):
    (path := cli.folder / name).write_bytes(content)
    arguments = ["detect", album, "--boxes", path] if name.endswith(("json", "xml")) else ["suggest", path]
    done = cli.attempt(*arguments, "-o", cli.fresh(), preexec_fn=capped(resource.RLIMIT_AS, 2 << 30), timeout=20)
    assert done.returncode == 2 and naming in done.stderr and name in done.stderr


def test_a_job_past_the_memory_limit_says_so_first(cli):
    stack = cli.array(np.zeros((400_000, 4, 4), np.uint8))
    done = cli.attempt(
        "suggest",
        stack,
        "--features=resnet-50",
        "-o",
        cli.fresh(),
        preexec_fn=capped(resource.RLIMIT_AS, 2 << 30),
        timeout=20,
    )
    assert done.returncode == 2 and "needs 3.3 GB of memory" in done.stderr
