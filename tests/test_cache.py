"""The cache of features."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from support import PROGRAM, answers, pattern, stripes, write_album, write_table

pytestmark = pytest.mark.slow


def database(cli):
    return cli.folder / "cache/fewsight/features-1.sqlite"


def entries(cli):
    return int(cli.run("cache").stdout.split(": ")[1].split()[0])


def forbid_the_network(cli):
    cli.environment |= {"HF_HUB_CACHE": str(cli.folder / "nothing"), "HF_HUB_OFFLINE": "1"}


def test_a_second_run_needs_no_network_even_beside_a_broken_file(cli, album, labels):
    (album / "broken.jpg").write_bytes((album / "down1.jpg").read_bytes()[:900])
    first = cli.job("classify", album, "--labels", labels)
    forbid_the_network(cli)
    assert answers(cli.job("classify", album, "--labels", labels)) == answers(first)
    for other in (["--no-cache"], ["--input-size", "112"], ["--parts", "6"], ["--float32"]):
        cli.refuses("features", album, *other, naming="HF_HUB_OFFLINE")
    cli.run("cache", "--clear")
    assert entries(cli) == 0
    cli.refuses("features", album, naming="HF_HUB_OFFLINE")


def test_a_changed_file_is_described_again_even_with_its_old_size_and_time(cli, tmp_path):
    path = tmp_path / "a.bmp"
    stripes("down", 0).save(path)
    before, status = cli.matrix(path, "--features", "hog"), path.stat()
    stripes("across", 0).save(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    after = cli.matrix(path, "--features", "hog")
    assert not np.allclose(after, before)
    assert np.array_equal(after, cli.matrix(path, "--features", "hog", "--no-cache"))


@pytest.mark.parametrize("damage", ["header", "cut", "pages", "values", "not a folder"])
def test_a_damaged_cache_is_never_trusted(cli, album, damage):
    expected, content = cli.matrix(album, "--features", "hog"), database(cli).read_bytes()
    if damage == "values":
        with closing(sqlite3.connect(database(cli))) as connection, connection:
            connection.execute("UPDATE entries SET value = zeroblob(length(value))")
    elif damage == "not a folder":
        cli.environment["XDG_CACHE_HOME"] = str(database(cli))
    else:
        garbage = np.random.default_rng(0).bytes(len(content))
        forms = {"header": garbage, "cut": content[:40000], "pages": content[:20000] + garbage[20000:]}
        database(cli).write_bytes(forms[damage])
    assert np.array_equal(cli.matrix(album, "--features", "hog"), expected)
    if damage != "not a folder":
        assert entries(cli) >= 20


def test_a_killed_run_keeps_its_work_and_two_runs_share_the_cache(cli, tmp_path):
    def start(out):
        command = [PROGRAM, "features", album, "--threads", "1", "-o", out]
        return subprocess.Popen(command, env=cli.environment, stderr=subprocess.PIPE, text=True)

    def vectors():
        with closing(sqlite3.connect(database(cli), timeout=20)) as connection:
            return connection.execute("SELECT count(*) FROM entries WHERE length(value) = 4 * 384").fetchone()[0]

    album = write_album(tmp_path / "album", range(80))
    assert entries(cli) == 0
    with start(tmp_path / "killed.npy") as process:
        while process.poll() is None and vectors() == 0:
            time.sleep(0.02)
        process.kill()
    assert 0 < vectors() < 160 and not (tmp_path / "killed.npy").exists()
    for process in [start(tmp_path / "a.npy"), start(tmp_path / "b.npy")]:
        assert "cache" not in process.communicate()[1].replace(str(tmp_path), "") and process.returncode == 0
    assert vectors() == 160 and np.array_equal(np.load(tmp_path / "a.npy"), np.load(tmp_path / "b.npy"))


@pytest.mark.parametrize("crops", [False, True])
def test_a_report_is_the_same_whatever_the_cache_holds(cli, album, labels, tmp_path, crops):
    for side in (16, 700):
        Image.fromarray(pattern(side)).save(album / f"side{side}.jpg")
    boxes = [(path.name, "thing", x, 2, 9, 12) for path in album.iterdir() for x in (0, 5)]
    regions = ["--regions", write_table(tmp_path / "boxes.csv", "id,label,x,y,width,height", boxes)] * crops

    def report(*options):
        out = cli.job("classify", album, "--labels", labels, "--features", "hog", *regions, *options)
        return (out / "report.html").read_bytes()

    plain = report("--no-cache")
    assert report() == plain and report() == plain
    cli.job("topics", album, "--features", "words", *regions)
    assert report() == plain
