"""Every form of INPUT and LABELS, written by the programs that users have."""

import gzip
import shutil
import struct

import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file
from support import answers, blobs, column, first_of_each, is_right, read, stripes

MATRIX_WRITERS = {
    "double.npy": lambda path, x: np.save(path, x.astype(">f8")),
    "half.npy": lambda path, x: np.save(path, x.astype(np.float16)),
    "columns.npy": lambda path, x: np.save(path, np.asfortranarray(x)),
    "plain.csv": lambda path, x: np.savetxt(path, x, delimiter=","),
    "packed.tsv.gz": lambda path, x: np.savetxt(path, x, delimiter="\t", header="a\tb\tc\td\te"),
    "blanks.txt": np.savetxt,
    "dense.mtx": io.mmwrite,
    "sparse.mtx": lambda path, x: io.mmwrite(path, sparse.coo_matrix(x)),
    "from0.svm": lambda path, x: dump_svmlight_file(x, np.ones(len(x)), str(path)),
    "from1": lambda path, x: dump_svmlight_file(x, np.ones(len(x)), str(path), zero_based=False),
}


@pytest.mark.parametrize("name", MATRIX_WRITERS)
@pytest.mark.parametrize("symmetric", [False, True])
def test_matrices(cli, tmp_path, name, symmetric):
    x = np.random.default_rng(0).integers(-3, 4, (5 if symmetric else 9, 5)) / 4
    x = x + x.T if symmetric else x
    MATRIX_WRITERS[name](tmp_path / name, x)
    assert np.array_equal(cli.matrix(tmp_path / name), x)


def test_stacks_in_any_layout_give_the_same_pixels(cli, tmp_path):
    stack = np.random.default_rng(0).integers(0, 256, (6, 9, 12, 3), np.uint8)
    first = stack.transpose(0, 3, 1, 2)
    idx = b"\0\0\x08\4" + struct.pack(">4I", *stack.shape) + stack.tobytes()
    (tmp_path / "plain-idx").write_bytes(idx)
    (tmp_path / "two-members.gz").write_bytes(gzip.compress(idx[:1500]) + gzip.compress(idx[1500:]))
    opaque = np.concatenate([stack, np.full((6, 9, 12, 1), 255, np.uint8)], axis=3)
    arrays = map(cli.array, (stack, first.copy(), np.asfortranarray(stack), opaque, stack / 255))
    for path in (*arrays, tmp_path / "plain-idx", tmp_path / "two-members.gz"):
        assert np.allclose(cli.matrix(path, "--features", "pixels"), first.reshape(6, -1) / 255, atol=1e-6)


def test_saved_features_keep_their_ids_and_give_the_same_results(cli, album, labels, tmp_path):
    cli.run("features", album, "-o", tmp_path / "saved.npy")
    direct, through = (cli.job("classify", source, "--labels", labels) for source in (album, tmp_path / "saved.npy"))
    assert read(direct / "results.csv") == read(through / "results.csv")


def test_label_vectors(cli):
    x, y = blobs()
    matrix, known, names = cli.array(x), np.arange(len(y)) < 3, np.array(["Öl", "b", "c"])
    for vector, expected in (
        (np.where(known, y, -1), y),
        (np.where(known, y, np.nan), y),
        (np.where(known, names[y], ""), names[y]),
        (np.where(y == 0, -1, 1), np.where(y == 0, -1, 1)),
    ):
        assert (column(cli.job("classify", matrix, "--labels", cli.array(vector))) == expected.astype(str)).all()
    cli.refuses("classify", matrix, "--labels", cli.array(y[:5]), naming="has 5 labels, and there are 300 items")


def test_class_folders_may_hold_copies_links_and_strangers(cli, album, tmp_path):
    examples = tmp_path / "examples"
    for kind in ("across", "down"):
        (examples / kind).mkdir(parents=True)
    shutil.copy(album / "across1.jpg", examples / "across")
    (examples / "across/link.jpg").symlink_to(album / "across2.jpg")
    stripes("down", 99).save(examples / "down/across3.jpg")  # The name of another image.
    out = cli.job("classify", album, "--labels", examples)
    assert len(answers(out)) == 20 and is_right(answers(out))
    assert [row["id"] for row in read(out / "results.csv") if not row["guess"]] == ["across1.jpg", "across2.jpg"]


def test_corrected_results_bring_along_the_examples_from_elsewhere(cli, album, tmp_path):
    for kind in ("across", "down"):
        (tmp_path / "examples" / kind).mkdir(parents=True)
        stripes(kind, 99).save(tmp_path / "examples" / kind / "a.jpg")
    out = cli.job("classify", album, "--labels", tmp_path / "examples", "--features", "hog")
    (out / "results.csv").write_text((out / "results.csv").read_text().replace("down7.jpg,down", "down7.jpg,odd"))
    for _ in range(2):
        cli.run("classify", album, "--labels", out, "--features", "hog", "-o", out)
        assert cli.json("info", out)["classes"] == ["across", "down", "odd"]


def test_a_serial_number_beside_the_file_name_is_not_taken_for_the_id(cli, album):
    table = cli.table("ID,Filename,Category", [(1, "ACROSS0.JPG", "across"), (2, "album\\down0.jpg", "down")])
    assert is_right(answers(cli.job("classify", album, "--labels", table)))


def test_labels_stay_text_and_come_back(cli):
    x, y = blobs(classes=6)
    names = ["NA", "007", "=1+1", "-1", "'tis", 'a,"b"\nc']
    matrix = cli.array(x)
    out = cli.job("classify", matrix, "--labels", cli.table("id,label", enumerate(names)))
    assert list(column(out)[6:12]) == ["NA", "007", "'=1+1", "-1", "''tis", 'a,"b"\nc']
    assert cli.json("info", out / "model.fewsight")["classes"] == sorted(names)
    assert answers(cli.job("classify", matrix, "--labels", out / "results.csv")) == answers(out)


def test_one_class_typed_in_several_ways_is_one_class(cli):
    names = ["red fox", "Red\u00a0Fox", "red fox", "Öl", "O\u0308l", "Öl", "a", "A", "AaBb", "aabb"]
    out = cli.job("classify", cli.array(blobs()[0]), "--labels", cli.table("id,label", enumerate(names)))
    assert cli.json("info", out / "model.fewsight")["classes"] == ["A", "AaBb", "a", "aabb", "red fox", "Öl"]


@pytest.mark.parametrize(
    ("rows", "naming"),
    [
        ([], "has no labels"),
        ([("down0.jpg", "down")], "only 1 class"),
        ([("down0.jpg", "down"), ("across0.png", "across")], 'line 3: no item "across0.png"'),
        ([("down0.jpg", "down"), ("DOWN0.jpg", "across")], 'line 2 says "down"'),
        ([("down0.jpg", "down"), ("", "across")], "line 3"),
    ],
)
def test_bad_labels(cli, album, rows, naming):
    cli.refuses("classify", album, "--labels", cli.table("id,label", rows), naming=naming)


def test_bad_inputs(cli, tmp_path):
    x, y = blobs()
    labels = ("--labels", cli.table("id,label", first_of_each(y, 1)))
    x[7, 3] = np.inf
    cli.refuses("classify", cli.array(x), *labels, naming="row 7, column 3")
    cli.refuses("classify", cli.array(np.ones((9, 4))), *labels, naming="no two of the 9 items differ")
    cli.refuses("classify", cli.array(np.ones(9)), *labels, naming="has the shape (9)")
    cli.refuses("classify", cli.array(np.array([[None]])), *labels, naming="plain numbers")
    cli.refuses("classify", cli.table("id,a", [("p", 1), ("p", 2)]), *labels, naming='both have the id "p"')
    cli.refuses("classify", tmp_path / "nowhere", *labels, naming="no such file")
    cli.refuses("classify", tmp_path, *labels, naming="holds no images")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(x.tobytes())[:-50])
    cli.refuses("classify", tmp_path / "cut.gz", *labels, naming="cut or damaged gzip")
