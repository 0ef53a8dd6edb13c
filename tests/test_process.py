"""Sharing a process and a machine: limits on the address space, forks, and others' libraries."""

import os
import resource
import subprocess
import sys

import numpy as np
import pytest
from support import PROGRAM, answers, is_right

pytestmark = pytest.mark.slow


def python(script, *arguments):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-W", "ignore", "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("features", ["builtin", "dinov2-small"])
def test_under_any_limit_a_job_ends_with_results_or_names_the_limit(cli, album, labels, features):
    def attempt(megabytes):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

        out, size = cli.fresh(), ["--input-size=56"] * (features != "builtin")
        arguments = ("classify", album, "--labels", labels, "--features", features, *size, "--no-cache", "-o", out)
        done = cli.attempt(*arguments, preexec_fn=limit, timeout=100)
        if done.returncode == 0:
            assert is_right(answers(out))
        else:
            assert done.returncode == 1 and "ulimit allows" in done.stderr, (megabytes, done.stderr)
        return done.returncode == 0

    worked = [attempt(megabytes) for megabytes in (190, 250, 340, 460, 560, 700, 2000)]
    assert worked[-1] and not worked[0]


def test_a_forked_child_reads_pictures_and_runs_networks(album, labels, tmp_path):
    script = """
import fewsight, gc, os, signal, sys
album, labels, out = sys.argv[1:]
options = dict(labels=labels, input_size=56, quiet=True, no_cache=True)
run = fewsight.classify(album, **options)
run.save(out)
expected = run.model.apply(album, quiet=True, no_cache=True).results
for generation in range(2):
    if child := os.fork():
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    signal.alarm(90)
    again = run.model.apply(album, quiet=True, no_cache=True)
    again.save(out)
    del run
    gc.collect()
    run = fewsight.classify(album, **options)
    print(list(again.results) == list(expected), flush=True)
"""
    assert python(script, album, labels, tmp_path / "out") == ["True", "True"]


def test_the_process_keeps_the_threads_of_its_blas_and_its_opencv(album, labels):
    script = """
import ctypes, ctypes.util, sys
blas, opencv = (ctypes.CDLL(ctypes.util.find_library(name), ctypes.RTLD_GLOBAL) for name in ("openblas", "opencv_core"))
blas.openblas_set_num_threads(2)
opencv._ZN2cv13setNumThreadsEi(2)
import fewsight
fewsight.classify(sys.argv[1], labels=sys.argv[2], features="curvature", quiet=True)
print(blas.openblas_get_num_threads(), opencv._ZN2cv13getNumThreadsEv())
"""
    assert python(script, album, labels) == ["2", "2"]


@pytest.mark.slow
def test_many_classes_stay_within_the_stated_memory(cli):
    classes, rng = 1000, np.random.default_rng(0)
    x = np.tile(rng.normal(size=(classes, 16)), (3, 1)) + rng.normal(0, 0.1, (3 * classes, 16))
    labels = cli.table("id,label", [(row, f"c{row % classes}") for row in range(2 * classes)])
    script = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
    (kilobytes,) = python(
        script, PROGRAM, "classify", cli.array(x), "--labels", labels, "--threads=2", "-o", cli.fresh()
    )
    program = 80e6
    assert 1024 * int(kilobytes) < 64 * len(x) * classes + program
