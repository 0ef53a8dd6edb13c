"""The output folder, and stopping midway."""

import os
import pty
import resource
import signal
import subprocess

import pytest
from support import PROGRAM, blobs, first_of_each

HIDDEN = {".given.csv", ".pictures.csv", ".written.csv", ".review.lock", ".job.lock"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name not in HIDDEN}


def test_a_second_run_leaves_nothing_stale_and_keeps_what_is_not_ours(cli, album, labels):
    (album / "empty.jpg").touch()
    out = cli.job("classify", album, "--labels", labels, "--method", "paper")
    assert {"skipped.csv", "signs.csv"} < set(contents(out))
    (album / "empty.jpg").unlink()
    (out / "notes.txt").write_text("mine")
    cli.run("suggest", album, "-n", 3, "-o", out)
    assert set(contents(out)) == {"results.csv", "report.html", "run.json", "notes.txt"}


def test_edited_and_foreign_files_are_moved_aside(cli, album, labels, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "results.csv").write_text("from another tool")
    cli.run("classify", album, "--labels", labels, "-o", out)
    edited = (out / "results.csv").read_bytes().replace(b"down7.jpg,down", b"down7.jpg,dawn")
    (out / "results.csv").write_bytes(edited)
    assert "results.kept-2.csv" in cli.run("classify", album, "--labels", labels, "-o", out).stderr
    assert contents(out)["results.kept-1.csv"] == b"from another tool"
    assert contents(out)["results.kept-2.csv"] == edited


def test_inputs_are_never_removed_or_replaced(cli, album, labels):
    out = cli.job("classify", album, "--labels", labels)
    model = contents(out)["model.fewsight"]
    cli.run("apply", out / "model.fewsight", album, "-o", out)
    assert contents(out)["model.fewsight"] == model
    matrix = cli.array(blobs()[0])
    assert "would replace INPUT" in cli.attempt("features", matrix, "-o", matrix).stderr
    assert "is a file" in cli.attempt("classify", album, "--labels", labels, "-o", labels).stderr


@pytest.mark.slow
def test_a_failed_write_leaves_the_earlier_run_whole(cli, album, labels):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    out = cli.job("classify", album, "--labels", labels)
    before = contents(out)
    done = cli.attempt("suggest", album, "-o", out, preexec_fn=small_disk)
    assert done.returncode == 1 and "cannot be written" in done.stderr
    assert contents(out) == before


def test_a_terminal_gets_a_bar_and_ctrl_c_leaves_nothing(cli):
    x, y = blobs(200_000, 50)
    out, (screen, terminal) = cli.fresh(), pty.openpty()
    command = [PROGRAM, "classify", cli.array(x), "--labels", cli.table("id,label", first_of_each(y, 1)), "-o", out]
    with subprocess.Popen(command, stderr=terminal, env=cli.environment) as process:
        os.close(terminal)
        shown = b""
        while b"Finding neighbours [" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == 130 and not out.exists()


def test_quiet_jobs_say_nothing(cli, album, labels):
    done = cli.run("classify", album, "--labels", labels, "--quiet", "-o", cli.fresh())
    assert done.stdout == done.stderr == ""
