"""The jobs from Python, alone and on a cluster."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from distributed import Client, LocalCluster
from PIL import Image
from support import SAMPLES, Server, blobs, is_right, read, write_album, write_scenes

import fewsight

TWO = {"across0.jpg": "across", "down0.jpg": "down"}


def labels(run):
    return {answer.id: answer.label for answer in run.results}


def test_a_run_equals_the_command_lines(cli, tmp_path):
    album = write_album(tmp_path / "album")
    (album / "cut.jpg").write_bytes(b"")
    run = fewsight.classify(album, TWO, features="builtin", min_confidence=0.1)
    pickle.loads(pickle.dumps(run)).save(tmp_path / "ours")
    out = cli.job(
        "classify", album, "--labels", cli.table("id,label", TWO.items()), "--features=builtin", "--min-confidence=0.1"
    )
    for name in ("results.csv", "model.fewsight", "report.html", "skipped.csv"):
        assert (out / name).read_bytes() == (tmp_path / "ours" / name).read_bytes()
    assert list(run.to_frame()) == list(read(out / "results.csv")[0])
    assert "&lt;script" in run._repr_html_() and "<script" not in run._repr_html_()
    assert fewsight.score(run, {name: name.rstrip("0123456789.jpg") for name in labels(run)})["accuracy"] == 1
    assert fewsight.load(out).info == cli.json("info", out)
    fewsight.export(run, "folders", tmp_path / "sorted")
    assert len(list(tmp_path.glob("sorted/down/*"))) == 10


def test_images_in_every_form(tmp_path):
    album = write_album(tmp_path / "album")
    found = fewsight.features(album, features="builtin")
    paths = [album / name for name in found.ids]
    pictures = list(map(Image.open, paths))
    for images in (paths, pictures, np.stack(pictures), [np.asarray(picture) / 255 for picture in pictures]):
        assert np.allclose(fewsight.features(images, features="builtin"), found, atol=0.02)
    assert is_right(labels(fewsight.classify(found, TWO).model.apply(write_album(tmp_path / "new", [30]))))


def test_matrices_and_labels_in_every_form():
    x, y = blobs(60)
    frame = pd.DataFrame(x, index=[f"s{i}" for i in range(60)]).assign(label=y, note="text")
    names = np.array(["'a", "=b", "NA"])
    for items, given in [
        (x, dict(enumerate(names))),
        (x.tolist(), [*names, *[None] * 57]),
        (scipy.sparse.coo_matrix(x), pd.DataFrame({"label": names})),
        (frame, pd.Series(names, frame.index[:3])),
        (frame, pd.DataFrame({"file": frame.index[:3], "class": names})),
    ]:
        run = fewsight.classify(items, given)
        assert list(labels(run).values()) == list(names[y])
    named = frame.rename(columns=str)
    assert list(fewsight.classify(named, given).model.predict(named.iloc[:, ::-1])) == list(names[y])
    corrected = run.to_frame()
    corrected.loc[9, "label"] = "NA"
    assert labels(fewsight.classify(frame, corrected))["s9"] == "NA"
    before = x.copy()
    fewsight.classify(x, dict(enumerate(names)), groups=np.arange(60) % 6)
    assert (x == before).all()


def test_boxes_and_tags_in_memory_stay_with_a_saved_run(cli, tmp_path):
    boxes = write_scenes(tmp_path / "scenes", range(4))
    pickle.loads(pickle.dumps(fewsight.detect(tmp_path / "scenes", boxes, features="hog"))).save(tmp_path / "found")
    cli.run("export", tmp_path / "found", "--to=coco", "-o", tmp_path / "coco.json")
    exported = json.loads((tmp_path / "coco.json").read_text())["annotations"]
    assert sorted(tuple(entry["bbox"]) for entry in exported) == sorted(box[2:] for box in boxes)

    album = write_album(tmp_path / "album", range(4))
    tags = {path.name: ["=" + path.stem[:-1]] for path in album.iterdir()}
    fewsight.tag(album, tags, regions="grid", features="hog").save(out := tmp_path / "tagged")
    assert "'=down" in (out / "given-tags.csv").read_text()
    with Server(cli, out) as server:
        server.request("answers", {"changes": [{"cards": [0], "rows": [{"label": "new"}]}]})
        server.stop()
    assert fewsight.load(out).classes == ["=across", "=down", "new"]


@pytest.mark.parametrize("job", [fewsight.suggest, lambda found: fewsight.classify(found, TWO)])
@pytest.mark.slow
def test_review_takes_the_features_of_a_run_on_features(cli, album, job):
    found = pickle.loads(pickle.dumps(fewsight.features(album, input_size=56, float32=True)))
    job(found).save(out := cli.fresh())
    with Server(cli, out) as server:
        server.request("answers", {"changes": [{"cards": [n], "rows": [{"label": str(n)}]} for n in (1, 11)]})
        server.stop()
    network = json.loads(zipfile.ZipFile(out / "model.fewsight").read("manifest.json"))["features"]["extractors"][0]
    assert (network["width"], network["float32"]) == (56, True) and "11" in fewsight.load(out).classes


def test_errors_are_pythons_with_our_messages(tmp_path):
    with pytest.raises(FileNotFoundError, match="Check the path"):
        fewsight.topics(tmp_path / "nowhere")
    with pytest.raises(FileNotFoundError):
        fewsight.load(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="row 0, column 1"):
        fewsight.topics([[1, np.inf], [1, 2]])
    with pytest.raises(ValueError, match="^labels.csv, line 3"):
        fewsight.classify(np.eye(3), {0: "a", 9: "b"})
    with pytest.raises(ValueError, match="from 0 to 1"):
        fewsight.topics(np.eye(3), min_confidence=2)
    with pytest.raises(ValueError, match="no such option"):
        fewsight.topics(np.eye(3), colour="red")


def test_a_long_call_lets_python_run_and_stops_on_ctrl_c():
    x, y = blobs(1500, 20000, classes=50)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fewsight.SparsePCA(5000, 5000).fit(x, y)


def test_signals_do_not_cut_a_video_short():
    script = """
import fewsight, signal, sys
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
print(len(fewsight.features(sys.argv[1], features="hog", frames=1, no_cache=True, threads=1).ids))
signal.setitimer(signal.ITIMER_REAL, 0)
"""
    assert int(subprocess.check_output([sys.executable, "-c", script, SAMPLES / "vtest.avi"], timeout=60)) == 80


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.slow
def test_a_cluster_equals_one_machine(client, tmp_path):
    boxes = write_scenes(folder := tmp_path / "scenes", range(12))
    (folder / "cut.jpg").write_bytes(b"\xff\xd8\xff" + bytes(50))
    alone, spread = fewsight.features(folder, no_cache=True), fewsight.dask.features(folder, no_cache=True)
    assert (spread.ids, spread.skipped) == (alone.ids, alone.skipped) and np.allclose(spread, alone, atol=1e-3)
    for run in (fewsight.classify(spread, {"0.jpg": "a", "1.jpg": "b"}), fewsight.detect(folder, boxes[:8])):
        one, many = run.model.apply(folder), fewsight.dask.apply(run.model, folder, client=client)
        assert (many.results, many.skipped, many.tables) == (one.results, one.skipped, one.tables)
    many.save(tmp_path / "out")
    assert len(read(tmp_path / "out/results.csv")) == len(one.results)


@pytest.mark.slow
def test_a_killed_worker_loses_nothing(client, tmp_path):
    album, killed = write_album(tmp_path / "album", range(60)), []
    processes = client.run(os.getpid)

    def kill_one_at_work():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            for worker, tasks in client.processing().items():
                if not killed and any("work" in str(task) for task in tasks):
                    os.kill(processes[worker], signal.SIGKILL)
                    killed.append(worker)
            time.sleep(0.02)

    threading.Thread(target=kill_one_at_work).start()
    spread = fewsight.dask.features(album, client=client, no_cache=True, input_size=112)
    assert killed and np.allclose(spread, fewsight.features(album, input_size=112), atol=1e-3)


@pytest.mark.parametrize(
    "lesson", sorted((Path(__file__).parent.parent / "examples").glob("*_lesson.py")), ids=lambda path: path.stem
)
@pytest.mark.slow
def test_the_lessons_run(lesson, tmp_path):
    done = subprocess.run([sys.executable, lesson], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1]) > 0.7  # Each ends with its score.
