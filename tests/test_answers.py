"""The rules of docs/answers.md, one by one. test_answer_sequences.py mixes them."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from support import Server, answers, blobs, read, stripes, write_album, write_scenes, write_table

import fewsight

TWO = {"across0.jpg": "across", "down0.jpg": "down"}


def given(out):
    return {row["id"]: row["label"] for row in read(out / "results.csv") if row["label"] != row["guess"]}


def edit(out, *replacements):
    text = (out / "results.csv").read_text(encoding="utf-8")
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (out / "results.csv").write_text(text, encoding="utf-8")


@pytest.fixture
def out(cli, album, labels):
    return cli.job("classify", album, "--labels", labels, "--features=hog")


@pytest.fixture
def again(cli, album, out):
    return lambda *more: cli.run("classify", album, "--labels", out, *more, "-o", out).stderr


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "jp2"])
def test_an_answer_survives_new_metadata_and_a_new_name(cli, album, labels, suffix):
    photo = album / f"own.{suffix}"
    stripes("down", 50).save(photo)
    out = cli.job("classify", album, "--labels", labels, "--labels", cli.table("id,label", [(photo.name, "cub")]))
    before = photo.read_bytes()
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Artist=Someone", "-XMP:Rating=5", photo], check=True)
    assert photo.read_bytes() != before
    photo.rename(album / f"renamed.{suffix}")
    cli.run("classify", album, "--labels", out, "-o", out)
    assert given(out) == TWO | {f"renamed.{suffix}": "cub"}


def test_a_namesake_gets_nothing_and_the_answer_waits(album, out, again):
    edit(out, "down1.jpg,down", "down1.jpg,cub")
    (album / "later").mkdir()
    stripes("across", 77).save(album / "later/down1.jpg")
    kept = (album / "down1.jpg").rename(album.parent / "kept.jpg")
    assert "missing" in again() and given(out) == TWO
    stripes("across", 78).save(album / "down1.jpg")
    assert "has changed" in again() and given(out) == TWO
    kept.rename(album / "back.jpg")
    again()
    assert given(out) == TWO | {"back.jpg": "cub"}


def test_an_id_that_was_never_seen_stops_the_job(cli, album, labels, out):
    with open(out / "results.csv", "a") as file:
        file.write("dwon3.jpg,down,,\n")
    assert "dwon3.jpg" in cli.attempt("classify", album, "--labels", out, "-o", out).stderr


def test_a_table_of_groups_waits_and_follows(cli, album, labels):
    groups = cli.table("id,group", [("across0.jpg", 1), ("down5.jpg", 1), ("down6.jpg", 2), ("down7.jpg", 2)])
    out = cli.job("classify", album, "--labels", labels, "--groups", groups, "--features=hog")
    (album / "down6.jpg").unlink(), (album / "down5.jpg").rename(album / "moved.jpg")
    assert "--groups" in cli.run("classify", album, "--labels", out, "-o", out).stderr
    assert answers(out)["moved.jpg"] == "across"
    cli.run("classify", album, "--labels", out, "--groups", "", "-o", out)
    assert answers(out)["moved.jpg"] == "down"


def test_own_labels_are_read_again_and_remembered_when_gone(labels, out, again):
    write_table(labels, "id,label", [*TWO.items(), ("down1.jpg", "cub")])
    again()
    assert given(out) == TWO | {"down1.jpg": "cub"} and not (out / "labels.csv").exists()
    labels.unlink()
    assert "is gone" in again() and given(out) == TWO | {"down1.jpg": "cub"}


def test_a_folder_of_questions_may_be_made_anew(cli, album, labels, out, again, tmp_path):
    for round_ in range(2):
        shutil.rmtree(ask := tmp_path / "ask", ignore_errors=True)
        cli.run("suggest", album, "-n", 3, "--labels", out, "-o", ask)
        write_table(ask / "results.csv", "id,label,confidence,guess", [(id_, id_[:-5], "", "") for id_ in answers(ask)])
        again("--labels", ask)
        assert len(given(out)) == 2 + 3 * (round_ + 1)


@pytest.mark.parametrize("columns", [(",down,", ",upright,"), ("down\n", "upright\n", ",down,", ",upright,")])
def test_a_renamed_class_keeps_its_guesses(cli, out, again, columns):
    edit(out, *columns)
    for _ in range(2):
        again()
        assert given(out) == TWO | {"down0.jpg": "upright"}
    assert answers(out)["down7.jpg"] == "upright"


def test_a_table_that_a_spreadsheet_damaged_is_refused(cli, album):
    out = cli.job(
        "classify", album, "--labels", cli.table("id,label", [("across0.jpg", "1-2"), ("down0.jpg", "Käfer")])
    )
    written = (out / "results.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf")
    for damage in (b"1-2", b"02-Jan"), ("ä".encode(), "Ã¤".encode()), (b"down2.jpg", b"down1.jpg"):
        (out / "results.csv").write_bytes(written.replace(*damage))
        done = cli.attempt("classify", album, "--labels", out, "-o", out)
        assert done.returncode == 2 and "spreadsheet" in done.stderr and "results.csv, line" in done.stderr


def test_a_job_that_does_not_continue_keeps_only_the_store(cli, album, out):
    edit(out, "down1.jpg,down", "down1.jpg,cub")
    cli.run("classify", album, "--labels", cli.table("id,label", [("across3.jpg", "across")]), "-o", out)
    assert given(out) == {"across3.jpg": "across", "down1.jpg": "cub"}
    assert cli.json("info", out)["features"] != "hog"


def test_apply_shows_the_answers_of_its_own_pictures_alone(cli, album, out, tmp_path):
    edit(out, "down1.jpg,down", "down1.jpg,cub")
    model = shutil.copy(out / "model.fewsight", tmp_path)
    stripes("across", 77).save((other := write_album(tmp_path / "other", [20])) / "down1.jpg")
    cli.run("apply", model, other, "-o", out)
    assert given(out) == {}
    cli.run("apply", model, album, "-o", out)
    assert given(out) == {"down1.jpg": "cub"}


def test_the_crop_that_was_chosen_for_a_photos_label_is_a_guess(cli, album, labels):
    out = cli.job("classify", album, "--labels", labels, "--regions=grid", "--features=hog")
    assert given(out) == {}
    assert "Labels: 2," in cli.run("classify", album, "--labels", out, "-o", out).stderr


@pytest.mark.parametrize("form", ["coco", "voc", "yolo", "megadetector"])
@pytest.mark.slow
def test_exported_boxes_that_were_guesses_teach_nothing(cli, tmp_path, form):
    scenes = tmp_path / "scenes"
    boxes = [box for box in write_scenes(scenes, range(8)) if box[0] < "5"]
    out = cli.job("detect", scenes, "--features=hog", "--boxes", cli.table("id,label,x,y,width,height", boxes))
    cli.run("export", out, "--to", form, "-o", path := cli.fresh("" if form in ("voc", "yolo") else ".json"))
    assert (
        "from 10 boxes on 5 photos"
        in cli.run("detect", scenes, "--features=hog", "--boxes", path, "-o", cli.fresh()).stderr
    )
    (path.parent / f".{path.name}.guesses.csv").unlink()
    assert "on 8 photos" in cli.run("detect", scenes, "--features=hog", "--boxes", path, "-o", cli.fresh()).stderr


def test_a_guess_that_is_moved_to_another_folder_is_a_label(cli, album, out, tmp_path):
    cli.run("export", out, "--to", "folders", "-o", tree := tmp_path / "sorted")
    (tree / "down/down4.jpg").rename(tree / "across/down4.jpg")
    assert given(cli.job("classify", album, "--labels", tree)) == TWO | {"down4.jpg": "across"}


def test_nothing_writes_beside_a_review_which_sees_edits(cli, album, labels, out):
    with Server(cli, out) as server:
        assert "another review" in cli.attempt("classify", album, "--labels", labels, "-o", out).stderr
        with pytest.raises(ValueError, match="another review"):
            fewsight.classify(album, labels, quiet=True).save(out)
        edit(out, "down1.jpg,down", "down1.jpg,cub")
        assert server.state()[1][:, 3].sum() == 3
        server.stop()
    assert given(out) == TWO | {"down1.jpg": "cub"}


def test_python_saves_without_losing_edits_or_the_applied_model(album, labels, out, again):
    edit(out, "down1.jpg,down", "down1.jpg,cub")
    fewsight.load(out).apply(album, quiet=True).save(out)
    assert (out / "model.fewsight").exists()
    fewsight.classify(album, [out, labels], quiet=True).save(out)
    assert given(out) == TWO | {"down1.jpg": "cub"}


@pytest.mark.parametrize("none", [None, np.nan, "", -1, "-1", pd.NA])
@pytest.mark.parametrize(
    "container", [list, np.array, pd.Series, lambda y: dict(enumerate(y)), lambda y: pd.DataFrame({"label": y})]
)
def test_what_is_no_label_is_none_in_every_container(none, container):
    X, y = blobs(30, classes=2)
    labels = container(["fox", "deer", *28 * [none]])
    assert [row.label for row in fewsight.classify(X, labels, quiet=True).results] == 15 * ["fox", "deer"]
    if not isinstance(labels, dict | pd.DataFrame):
        assert fewsight.FewLabelClassifier().fit(X, labels).score(X, labels) == 1


def test_a_series_goes_where_pandas_would_put_it(capsys):
    X, y = blobs(30, classes=2)
    frame = pd.DataFrame(X).assign(id=range(1, 31), truth=np.array(["fox", "deer"])[y]).sample(frac=1, random_state=0)
    frame["label"] = frame["truth"].where(frame.index < 4)
    for labels in frame["label"], frame["label"].dropna(), frame[["label"]], frame.set_index("id")["label"]:
        assert [row.label for row in fewsight.classify(frame, labels).results] == list(frame["truth"])
    assert "['truth', 'label']" in capsys.readouterr().err
    with pytest.raises(ValueError, match="to_numpy"):
        fewsight.classify(X[frame.index], frame["label"])
    groups = fewsight.classify(frame, frame["label"], groups=list(frame["truth"]), quiet=True)
    assert [row.label for row in groups.results] == list(frame["truth"])


def test_rows_that_were_deleted_rename_no_class(out, again):
    rows = [("down0.jpg", "cub", 1, ""), ("down1.jpg", "cub", "", "down")]
    write_table(out / "results.csv", "id,label,confidence,guess", rows)
    again()
    assert given(out) == TWO | {"down0.jpg": "cub", "down1.jpg": "cub"}


def test_a_sheet_that_stays_open_says_only_what_was_changed_since(cli, out, again):
    edit(out, "down1.jpg,down", "down1.jpg,cub")
    sheet = (out / "results.csv").read_text()
    again()
    with Server(cli, out) as server:
        assert server.ask("details", [11])[0]["name"] == "down1.jpg"
        assert server.request("answers", {"changes": [{"cards": [11], "rows": [{"label": "kit"}]}]}) == 200
        server.stop()
    (out / "results.csv").write_text(sheet.replace("down0.jpg,down", "down0.jpg,kit"))
    again()
    assert given(out) == TWO | {"down0.jpg": "kit", "down1.jpg": "kit"}


def test_a_copy_of_an_old_table_undoes_no_correction(cli, out, again):
    edit(out, "down0.jpg,down", "down0.jpg,cub")
    again()
    again("--labels", cli.table("id,label", [("DOWN0", "Down"), ("down3.jpg", "Down")]))
    assert given(out)["down0.jpg"] == "cub"


@pytest.mark.parametrize("how", [shutil.copytree, shutil.move])
def test_a_project_reads_its_own_files_wherever_it_is(cli, tmp_path, how):
    photos = write_album(tmp_path / "first/photos")
    own = write_table(tmp_path / "first/mine.csv", "id,label", TWO.items())
    cli.run("classify", photos, "--labels", own, "--features=hog", "-o", tmp_path / "first/out")
    how(tmp_path / "first", second := tmp_path / "second")
    (second / "photos/down0.jpg").rename(second / "photos/moved.jpg")
    write_table(second / "mine.csv", "id,label", [*TWO.items(), ("down1.jpg", "cub")])
    cli.run("classify", second / "photos", "--labels", second / "out", "-o", second / "out")
    assert given(second / "out") == {"across0.jpg": "across", "moved.jpg": "down", "down1.jpg": "cub"}


def test_an_export_and_its_classes_may_be_renamed(cli, album, out, tmp_path):
    cli.run("export", out, "--to", "folders", "-o", tmp_path / "sorted")
    tree = (tmp_path / "sorted").rename(tmp_path / "checked")
    assert given(cli.job("classify", album, "--labels", tree)) == TWO
    tree = tree.rename(tmp_path / "sorted")
    (tree / "down").rename(tree / "upright")
    assert given(cli.job("classify", album, "--labels", tree)) == TWO | {"down0.jpg": "upright"}


def test_a_turned_photo_keeps_its_label_and_not_its_boxes(cli, tmp_path):
    boxes = write_scenes(scenes := tmp_path / "scenes", range(5))
    found = cli.job("detect", scenes, "--features=hog", "--boxes", cli.table("id,label,x,y,width,height", boxes))
    out = cli.job(
        "classify", scenes, "--labels", cli.table("id,label", [("0.jpg", "a"), ("1.jpg", "b")]), "--features=hog"
    )
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Orientation#=6", scenes / "0.jpg"], check=True)
    assert "from 8 boxes on 4 photos" in cli.run("detect", scenes, "--boxes", found, "-o", found).stderr
    cli.run("classify", scenes, "--labels", out, "-o", out)
    assert given(out) == {"0.jpg": "a", "1.jpg": "b"}


def test_judged_boxes_show_in_the_results_and_accepting_one_removes_no_other(cli, tmp_path):
    boxes = write_scenes(scenes := tmp_path / "scenes", range(7))
    out = cli.job("detect", scenes, "--features=hog", "--boxes", cli.table("id,label,x,y,width,height", boxes[:10]))
    rows = read(out / "results.csv")
    own, new, wrong = (next(row for row in rows if row["id"] == f"{n}.jpg" and row["label"]) for n in (0, 5, 6))
    own["guess"] = new["guess"] = wrong["label"] = ""
    write_table(out / "results.csv", ",".join(rows[0]), [row.values() for row in rows])
    for _ in range(2):
        assert "from 11 boxes on 7 photos" in cli.run("detect", scenes, "--boxes", out, "-o", out).stderr
        assert given(out) == {"5.jpg": new["label"]}
    assert wrong["guess"] not in [row["label"] for row in read(out / "results.csv") if row["id"] == "6.jpg"]


def test_labels_by_position_stay_with_their_items(album, tmp_path):
    paths = sorted(album.iterdir())
    fewsight.classify(paths, [TWO.get(path.name) for path in paths], features="hog", quiet=True).save(tmp_path / "a")
    results = fewsight.classify(paths[::-1], tmp_path / "a", features="hog", quiet=True).results
    assert {row.id: row.label for row in results if not row.guess} == {str(album / name): TWO[name] for name in TWO}
    frame = pd.DataFrame(blobs(30, classes=2)[0])
    fewsight.classify(frame, {2: "fox", 3: "deer"}, quiet=True).save(tmp_path / "b")
    results = fewsight.classify(frame.drop(0).reset_index(drop=True), tmp_path / "b", quiet=True).results
    assert {row.id: row.label for row in results if not row.guess} == {"1": "fox", "2": "deer"}


def test_the_guesses_of_a_deleted_export_hide_no_later_labels(cli, album, out, tmp_path):
    cli.run("export", out, "--to", "folders", "-o", tmp_path / "first")
    shutil.rmtree(tmp_path / "first")
    edit(out, ",across\n", ",\n", ",down\n", ",\n")
    cli.run("export", out, "--to", "folders", "-o", tmp_path / "second")
    assert given(cli.job("classify", album, "--labels", tmp_path / "second")) == answers(out)
