"""Videos, and groups of photos."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import SAMPLES, answers, blobs, column, first_of_each, pattern, read, stripes

HOG = ("--features", "hog")


def ffmpeg(*arguments, **options):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, **options)


def write_video(path, shots, *options):
    """Two seconds of each picture."""
    frames = b"".join(np.asarray(shot).tobytes() * 20 for shot in shots)
    ffmpeg(
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-s",
        "96x64",
        "-r",
        10,
        "-i",
        "-",
        *options,
        f"file:{path}",
        input=frames,
    )
    return path


def seconds(cli, *arguments):
    path = cli.fresh(".npy")
    cli.run("features", *arguments, *HOG, "-o", path)
    return [float(row["seconds"]) for row in read(path.with_suffix(".ids.csv"))]


@pytest.mark.slow
def test_real_clips_are_cut_where_their_shots_change(cli):
    assert seconds(cli, SAMPLES / "Megamind.avi") == pytest.approx([0, 0.08, 4.13, 6.46, 8.38], abs=0.25)
    assert seconds(cli, SAMPLES / "tree.avi") == [0]
    assert seconds(cli, SAMPLES / "Megamind.avi", "--frames", 0.5) == [0, 2, 4, 6, 8, 10]


def test_a_variable_rate_is_sampled_by_time_and_any_name_is_a_file(cli, tmp_path):
    slow_end = ("-vf", "setpts='if(lt(N,20),PTS,3*PTS-2*20/10/TB)'", "-vsync", "vfr")
    shots = [stripes("across", 0), stripes("down", 0), stripes("across", 1)]
    assert seconds(cli, write_video(tmp_path / "-concat: a|b %d.mkv", shots, *slow_end)) == [0, 2, 8]


def test_a_portrait_video_is_upright(cli, tmp_path):
    stored = write_video(tmp_path / "stored.mp4", [pattern(96)[:64]], "-crf", 1)
    ffmpeg("-i", stored, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "phone.mp4")
    ffmpeg("-i", tmp_path / "phone.mp4", "-frames", 1, tmp_path / "shown.png")
    assert Image.open(tmp_path / "shown.png").size == (64, 96)
    video, still = (cli.matrix(tmp_path / name, "--features", "pixels") for name in ("phone.mp4", "shown.png"))
    assert np.abs(video - still).mean() < 0.01


@pytest.mark.slow
def test_a_label_on_a_video_teaches_only_the_shots_that_show_its_subject(cli, album):
    title = pattern(96)[:64]
    write_video(album / "a.mp4", [title, stripes("across", 50), stripes("down", 51), stripes("across", 52)])
    write_video(album / "d.mp4", [title, stripes("down", 53)])
    given = [("a.mp4", "across"), ("d.mp4", "down"), ("across0.jpg", "across"), ("down0.jpg", "down")]
    out = cli.job("classify", album, "--labels", cli.table("id,label", given), *HOG)
    shots = [
        (row["seconds"], row["label"], row["confidence"] == "1.0000")
        for row in read(out / "results.csv")
        if row["id"] == "a.mp4"
    ]
    assert shots[1:] == [("2", "across", True), ("4", "down", False), ("6", "across", True)] and not shots[0][2]

    by_second = cli.table("id,label,seconds", [(*row, "") for row in given] + [("d.mp4", "title", 1.5)])
    again = cli.job("classify", album, "--labels", by_second, *HOG, "--no-cache")
    assert [row["label"] for row in read(again / "results.csv") if row["seconds"] == "0"] == ["title", "title"]
    cli.refuses("classify", album, "--labels", by_second, *HOG, "--frames", 1, naming="no frame at 1.5 s")
    truth = cli.table("id,label,seconds", [("a.mp4", "down", 5), ("a.mp4", "down", 0)])
    assert [cli.json("score", again, "--truth", truth)[key] for key in ("right", "scored")] == [1, 2]


def test_bad_videos_are_listed_and_a_missing_ffmpeg_is_named(cli, album, labels):
    whole = write_video(album / "whole.mp4", [stripes("down", i) for i in range(4)], "-movflags", "faststart")
    (album / "cut.mp4").write_bytes(whole.read_bytes()[: whole.stat().st_size * 2 // 3])
    (album / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    shutil.copy(labels, album / "text.avi")
    out = cli.job("classify", album, "--labels", labels, *HOG)
    assert [row["id"] for row in read(out / "skipped.csv")] == ["cut.mp4", "list.mp4", "text.avi"]
    cli.environment["PATH"] = ""
    cli.refuses("features", album, *HOG, naming="apt install ffmpeg", status=1)


def test_a_burst_shares_one_answer_that_is_better_than_its_photos(cli):
    x, y = blobs(600, spread=0.3)
    bursts = np.arange(600) // 15 * 3 + y
    arguments = ("classify", cli.array(x), "--labels", cli.table("id,label", first_of_each(y, 20)))
    groups = ("--groups", cli.table("id,group", enumerate(bursts)))
    alone, out = cli.job(*arguments), cli.job(*arguments, *groups)
    assert len(set(zip(bursts, column(out), strict=True))) == 120
    assert (column(out).astype(int) == y).mean() > (column(alone).astype(int) == y).mean() + 0.1
    applied = answers(cli.job("apply", out, arguments[1], *groups))
    assert len(set(zip(bursts, applied.values(), strict=True))) == 120
    cli.refuses(*arguments, "--groups", cli.table("id,group", [(1, "a"), (1, "b")]), naming="line 3")
