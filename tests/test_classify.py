"""classify, suggest, apply, score and info, as a user runs them."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from support import PROGRAM, answers, blobs, column, fashion, first_of_each, is_right, read, write_album


@pytest.mark.slow
def test_the_demo_labels_fashion_mnist(tmp_path):
    script = Path(__file__).parent.parent / "examples/fashion_mnist.sh"
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    printed = subprocess.run([script, tmp_path], env=environment, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"Accuracy: ([\d.]+)% \(\d+ of 59960", printed)[1]) > 78
    assert (tmp_path / "report.html").stat().st_size < 10e6


def test_a_folder_is_labelled_and_the_model_knows_new_images(cli, album, labels, tmp_path):
    out = cli.job("classify", album, "--labels", labels)
    assert sorted(path.name for path in out.glob("[!.]*")) == [
        "model.fewsight",
        "report.html",
        "results.csv",
        "run.json",
    ]
    assert len(answers(out)) == 20 and is_right(answers(out))
    assert read(out / "results.csv")[0] == {"id": "across0.jpg", "label": "across", "confidence": "1.0000", "guess": ""}
    shutil.rmtree(album)
    new = write_album(tmp_path / "new", range(50, 55))
    assert is_right(answers(cli.job("apply", out / "model.fewsight", new)))
    assert answers(cli.job("apply", out / "model.fewsight", new / "down50.jpg")) == {"down50.jpg": "down"}
    assert cli.json("info", out / "model.fewsight")["classes"] == ["across", "down"]


@pytest.mark.slow
def test_it_beats_logistic_regression_and_its_confidence_is_honest(cli):
    images, truth = fashion(4000)
    stack, new = cli.array(images[:3000]), cli.array(images[3000:])
    features, seen, unseen, peer = np.array(list(cli.features(stack).values())), [], [], []
    for draw in range(5):
        rows = [row for c in range(10) for row in np.flatnonzero(truth == c)[4 * draw : 4 * draw + 4]]
        seen.append(cli.job("classify", stack, "--labels", cli.table("id,label", zip(rows, truth[rows], strict=True))))
        unseen.append(cli.job("apply", seen[-1] / "model.fewsight", new))
        peer.append(LogisticRegression(C=100).fit(features[rows], truth[rows]).score(features, truth[:3000]))
    for folders, expected in ((seen, truth[:3000]), (unseen, truth[3000:])):
        right = np.array([column(out).astype(int) == expected for out in folders])
        sure = np.array([column(out, "confidence").astype(float) >= 0.9 for out in folders])
        assert right.mean() > np.mean(peer) + 0.02
        assert right[sure].mean() >= 0.9 and sure.mean() > 0.2


def test_results_are_the_same_bytes_on_any_threads_and_for_any_order_of_labels(cli):
    x, y = blobs(9000, 30, 5, spread=0.4)
    matrix, given = cli.array(x), first_of_each(y, 3)
    one = cli.job("classify", matrix, "--labels", cli.table("id,label", given), "--threads", 1)
    two = cli.job("classify", matrix, "--labels", cli.table("id,label", given[::-1]), "--threads", 2)
    for name in ("results.csv", "model.fewsight", "report.html"):
        assert (one / name).read_bytes() == (two / name).read_bytes()


def test_numpy_opens_the_model_and_the_documented_formula_gives_its_answers(cli):
    x, y = blobs(spread=0.5)
    matrix = cli.array(x)
    model = cli.job("classify", matrix, "--labels", cli.table("id,label", first_of_each(y, 2))) / "model.fewsight"
    arrays = np.load(model)
    scorer = json.loads(arrays["manifest.json"])["scorer"]
    points = (x - arrays["centre"]) * arrays["factor"] @ arrays["projection"]
    points[:, -1] = scorer["lift"]
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    scores = np.exp(scorer["sharpness"] * (points @ arrays["prototypes"].T - 1)) @ arrays["readout"]
    assert (scores.argmax(axis=1) == column(cli.job("apply", model, matrix)).astype(int)).all()
    assert str(cli.folder).encode() not in model.read_bytes()


def test_sparse_models_have_k_features_of_equal_weight(cli):
    x, y = blobs(columns=60)
    out = cli.job("classify", cli.array(x), "--labels", cli.table("id,label", first_of_each(y, 1)), "--sparse", 8)
    for weights in np.abs(np.load(out / "model.fewsight")["weights"]):
        assert (weights > 0).sum() == 8 and len(set(weights[weights > 0])) == 1
    assert len(read(out / "signs.csv")) == 24
    assert (column(out).astype(int) == y).mean() > 0.98


def test_doubtful_items_get_no_label_below_the_minimum_confidence(cli):
    x, y = blobs(spread=0.4)
    arguments = ("classify", cli.array(x), "--labels", cli.table("id,label", first_of_each(y, 2)))
    confidence = column(cli.job(*arguments), "confidence").astype(float)
    out = cli.job(*arguments, "--min-confidence", 0.75)
    none = column(out) == ""
    assert 0 < none.sum() < len(y) and (none == (confidence < 0.75)).all()
    assert np.allclose(column(out, "confidence").astype(float)[none], 1 - confidence[none], atol=2e-4)


def test_corrections_count_and_guesses_do_not(cli, album, labels):
    out = cli.job("classify", album, "--labels", labels)
    results = out / "results.csv"
    results.write_text(results.read_text().replace("down7.jpg,down", "down7.jpg,odd"))
    cli.run("classify", album, "--labels", results, "-o", out)
    given = {row["id"]: row["label"] for row in read(results) if not row["guess"]}
    assert given == {"across0.jpg": "across", "down0.jpg": "down", "down7.jpg": "odd"}


def test_two_rounds_of_suggestions_become_labels(cli):
    x, y = blobs(600, classes=6)
    matrix, given = cli.array(x), []
    for _ in range(2):
        asked = answers(cli.job("suggest", matrix, "-n", 3, *given))
        assert list(asked.values()) == ["", "", ""]
        given += ["--labels", cli.table("id,label", [(row, y[int(row)]) for row in asked])]
    assert (column(cli.job("classify", matrix, *given)).astype(int) == y).all()


def test_score_agrees_with_scikit_learn_and_leaves_out_given_labels(cli):
    x, y = blobs(spread=0.3)
    y[200:] = 0
    out = cli.job("classify", cli.array(x), "--labels", cli.table("id,label", first_of_each(y, 1)))
    found = column(out).astype(int)[3:]
    for truth in (cli.array(y), cli.table("file,class", [*enumerate(y), ("elsewhere", 1)])):
        scores = cli.json("score", out, "--truth", truth)
        assert scores["accuracy"] == pytest.approx(accuracy_score(y[3:], found))
        assert scores["mean_recall"] == pytest.approx(balanced_accuracy_score(y[3:], found))
        assert scores["given"] == 3
    assert scores["missing"] == 1


def test_an_audit_is_a_random_sample_whose_interval_holds_the_true_accuracy(cli):
    x, y = blobs(2000, spread=0.3)
    matrix, labels = cli.array(x), cli.table("id,label", first_of_each(y, 4))
    out, covered, drawn = cli.job("classify", matrix, "--labels", labels), 0, []
    accuracy = cli.json("score", out, "--truth", cli.array(y))["accuracy"]
    for seed in range(20):
        rows = column(cli.job("suggest", matrix, "--audit", "-n", 100, "--labels", labels, "--seed", seed), "id")
        low, high = cli.json("score", out, "--truth", cli.table("id,label", [(i, y[int(i)]) for i in rows]))["interval"]
        covered += low <= accuracy <= high
        drawn += map(int, rows)
    assert covered >= 17 and len(drawn) == 2000 and min(drawn) >= 12 and 950 < np.mean(drawn) < 1060


def test_apply_matches_columns_by_name(cli):
    x, y = blobs(columns=4, spread=5)
    labels = cli.table("id,label", first_of_each(y, 1))
    model = cli.job("classify", cli.table("a,b,c,d", x), "--labels", labels) / "model.fewsight"
    assert (column(cli.job("apply", model, cli.table("D,c,b,a", x[:, ::-1]))).astype(int) == y).all()
    cli.refuses("apply", model, cli.table("a,b,c,e", x), naming='no column "d"')
    cli.refuses("apply", model, cli.array(x[:, :3]), naming="has 3 columns")


def test_bad_models_are_refused_by_what_they_are(cli, album, labels, tmp_path):
    whole, bad = cli.job("classify", album, "--labels", labels) / "model.fewsight", tmp_path / "bad.fewsight"
    content = whole.read_bytes()
    flipped = content[:9000] + bytes([content[9000] ^ 1]) + content[9001:]
    for damaged, naming in ((content[:-200], "cut or damaged"), (flipped, "cut or damaged"), (b"<html>", "<html>")):
        bad.write_bytes(damaged)
        cli.refuses("apply", bad, album, naming=naming)
    for change, naming in (({"format": 99}, "newer fewsight"), ({"classes": ["one"]}, "wrong shape")):
        with zipfile.ZipFile(whole) as source, zipfile.ZipFile(bad, "w") as target:
            for name in source.namelist():
                data = source.read(name)
                target.writestr(name, json.dumps(json.loads(data) | change) if name.endswith("json") else data)
        cli.refuses("apply", bad, album, naming=naming)


@pytest.mark.parametrize("command", ["classify", "suggest", "apply", "features", "score", "info", "cache"])
def test_help_shows_examples(cli, command):
    assert f"Examples:\n  fewsight {command}" in cli.run(command, "--help").stdout


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        (["--sparse", "0"], "--sparse"),
        (["--sparse", "99999"], "features that there are"),
        (["--min-confidence", "90"], "from 0 to 1"),
        (["--features", "sift"], '"sift"'),
        (["--method", "best"], "--method"),
        (["--refit"], "--method paper"),
        (["--colour"], "--colour"),
    ],
)
def test_bad_options_are_refused(cli, album, labels, options, naming):
    cli.refuses("classify", album, "--labels", labels, *options, naming=naming)
