"""What users install works outside the checkout, networks included."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROGRAM, answers, is_right

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]  # The wheel is a whole build.

ROOT = Path(__file__).parent.parent


def call(*command, cwd, **variables):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=clean | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def test_a_wheel_gives_the_package_and_the_command(tmp_path, album, labels):
    reuse = [f"-Cbuild-dir={ROOT}/build-wheel", "-Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache"]
    same_objects = {"CCACHE_BASEDIR": str(ROOT), "CXX": "c++"}
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", *reuse, ROOT, cwd=tmp_path, **same_objects)
    call(sys.executable, "-m", "venv", "clean", cwd=tmp_path)
    call("clean/bin/python", "-m", "pip", "install", "--no-compile", *tmp_path.glob("*.whl"), cwd=tmp_path)
    call("clean/bin/fewsight", "classify", album, "--labels", labels, "--no-cache", "-o", "out", cwd=tmp_path)
    assert is_right(answers(tmp_path / "out"))
    script = """
import fewsight, sys
run = fewsight.load("out").apply("album/down3.jpg", no_cache=True)
print(run.results[0].label, fewsight.SparsePCA(), "openvino" in sys.modules)
"""
    assert call("clean/bin/python", "-c", script, cwd=tmp_path).split() == ["down", "SparsePCA()", "False"]


def test_an_outside_program_finds_the_installed_library(tmp_path, album, labels):
    call("cmake", "--install", PROGRAM.parent, "--prefix", tmp_path / "prefix", cwd=tmp_path)
    call("cmake", ROOT / "examples/cpp", "-B", "lesson", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", cwd=tmp_path)
    call("cmake", "--build", "lesson", cwd=tmp_path)
    headers = sorted((include := tmp_path / "prefix/include").rglob("*.h"))
    (tmp_path / "all.cc").write_text("".join(f'#include "{path.relative_to(include)}"\n' for path in headers))
    call("c++", "-std=c++20", "-fsyntax-only", "-I", include, "all.cc", cwd=tmp_path)
    lines = call("lesson/lesson", album, labels, "out", cwd=tmp_path).splitlines()
    assert len(lines) == 20 and is_right(dict(map(str.split, lines)))
    call("prefix/bin/fewsight", "apply", "out", album, "--no-cache", "-o", "again", cwd=tmp_path)
    assert is_right(answers(tmp_path / "again"))


def test_the_readme_names_every_library():
    packages = (ROOT / "cmake/packages.txt").read_text().split()[::2]
    assert set(packages) <= set((ROOT / "README.md").read_text().split())
