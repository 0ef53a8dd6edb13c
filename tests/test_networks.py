"""Pretrained networks: the real ones, their download, and a user's own."""

import http.server
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from support import PROGRAM, SAMPLES, answers, fashion, is_right, pattern, stripes, write_album

pytestmark = pytest.mark.slow

REFERENCE = np.load(Path(__file__).parent / "data/transformers.npz")


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@contextmanager
def mirror(cli, content):
    """Serves `content` behind a redirect, as the hub does. Yields the paths that were asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            body = content if self.path == "/blob" else b""
            self.send_response(404 if content is None else 200 if body else 302)
            self.send_header("Location", "/blob")
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        cli.environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}/", "no_proxy": "127.0.0.1"}
        try:
            yield asked
        finally:
            server.shutdown()


@pytest.mark.parametrize("case", REFERENCE.files)
def test_vectors_match_transformers(cli, case):
    name, side = case.split()
    arguments = (cli.array(pattern(int(side))[None]), "--features", name, "--input-size", side)
    exact = cli.matrix(*arguments, "--float32")[0]
    assert cosine(exact, REFERENCE[case]) > 0.99999
    assert np.linalg.norm(exact) == pytest.approx(np.linalg.norm(REFERENCE[case]), rel=1e-3)
    assert cosine(cli.matrix(*arguments)[0], REFERENCE[case]) > 0.98


def test_photos_get_the_network_and_its_model_works_on_a_cpu_without_bfloat16(cli, tmp_path):
    rng = np.random.default_rng(0)
    for name in ("baboon", "building", "fruits"):
        source = Image.open(SAMPLES / f"{name}.jpg")
        for i, (x, y) in enumerate(rng.integers(0, 150, (8, 2))):
            (folder := tmp_path / ("seen" if i < 5 else "new")).mkdir(exist_ok=True)
            source.crop((x, y, x + 300, y + 300)).save(folder / f"{name}{i}.jpg")
    labels = cli.table("id,label", [(f"{name}0.jpg", name) for name in ("baboon", "building", "fruits")])
    out = cli.job("classify", tmp_path / "seen", "--labels", labels)
    assert is_right(answers(out)) and cli.json("info", out)["features"] == "dinov2-small"
    assert np.array_equal(*(cli.matrix(tmp_path / "new", "--no-cache", "--threads", n) for n in (1, 2)))
    cli.environment["ONEDNN_MAX_CPU_ISA"] = "AVX2"
    assert is_right(answers(cli.job("apply", out, tmp_path / "new")))


@pytest.mark.parametrize("variable", ["ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"])
def test_a_cap_on_the_instructions_gives_float32(cli, photo, variable):
    exact = cli.matrix(photo, "--input-size", 56, "--float32")[0]
    cli.environment[variable] = "AVX2"
    assert cosine(cli.matrix(photo, "--input-size", 56)[0], exact) > 0.99999


def test_the_edges_of_a_photo_are_seen(cli):
    wide = np.full((2, 100, 400, 3), 128, np.uint8)
    wide[1, 20:80, :60] = pattern(60)
    assert cosine(*cli.matrix(cli.array(wide), "--features", "dinov2-small")) < 0.8


def test_weights_are_downloaded_once_and_again_if_damaged(cli, weights, photo):
    with mirror(cli, weights.read_bytes()) as asked:
        first = cli.matrix(photo, "--no-cache")
        cli.matrix(photo, "--no-cache")
        assert len(asked) == 2 and asked[0].startswith("/facebook/dinov2-small/resolve/ed25f3a")
        (copy,) = (cli.folder / "hf").rglob("model.safetensors*")
        copy.write_bytes(b"damaged")
        assert np.array_equal(cli.matrix(photo, "--no-cache"), first) and len(asked) == 4


@pytest.mark.parametrize("content", [None, b"<html>Please sign in</html>"])
def test_a_failed_download_names_the_way_out_and_leaves_nothing(cli, weights, photo, content):
    with mirror(cli, content):
        cli.refuses("features", photo, naming="--features builtin", status=1)
    cli.refuses("features", photo, naming="--features builtin", status=1)  # Now nobody listens.
    assert not [path for path in (cli.folder / "hf").rglob("*") if path.is_file()]


def test_offline_a_local_folder_serves(cli, weights, album, labels, tmp_path):
    cli.environment["HF_HUB_OFFLINE"] = "1"
    cli.refuses("features", album, naming="HF_HUB_OFFLINE")
    (tmp_path / "local").mkdir()
    (tmp_path / "local/model.safetensors").symlink_to(weights)
    out = cli.job("classify", album, "--labels", labels, "--features", tmp_path / "local")
    assert answers(cli.job("apply", out, album, "--no-cache")) == answers(out)
    (tmp_path / "local/model.safetensors").unlink()
    (tmp_path / "local/model.safetensors").write_text("something else")
    cli.refuses("features", album, "--features", tmp_path / "local", naming="not the publisher's file")


def write_identity(path, shape, kind=TensorProto.FLOAT):
    ends = [[helper.make_tensor_value_info(name, kind, shape)] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "identity", *ends)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


@pytest.mark.parametrize("shape", [["n", 3, "h", "w"], [1, 20, 20, 3]])
def test_an_onnx_file_gets_its_size_and_normalisation(cli, tmp_path, shape):
    network = write_identity(tmp_path / "own.onnx", shape)
    options = ("--features", network, "--input-size", 20, "--mean", "0.1,0.2,0.3", "--std", "0.5")
    expected = (pattern(20).mean(axis=(0, 1)) / 255 - [0.1, 0.2, 0.3]) / 0.5
    assert np.allclose(cli.matrix(cli.array(pattern(20)[None]), *options)[0], expected, atol=1e-5)


def test_a_model_finds_its_onnx_file_by_hash(cli, album, labels, tmp_path):
    network = write_identity(tmp_path / "own.onnx", ["n", 3, "h", "w"])
    out = cli.job("classify", album, "--labels", labels, "--features", f"{network},hog")
    assert str(tmp_path).encode() not in (out / "model.fewsight").read_bytes()
    expected = answers(cli.job("apply", out, album, "--no-cache"))
    moved = shutil.move(network, tmp_path / "moved.onnx")
    write_identity(network, [1, 3, 8, 8])
    cli.refuses("apply", out, album, "--no-cache", naming='needs the network "own.onnx"')
    assert answers(cli.job("apply", out, album, "--no-cache", "--features", moved)) == expected


def write_chain(path, shape, *steps, **saving):
    """Each step is an operator, its second input or None, and its attributes."""
    nodes, constants = [], []
    for i, (operator, constant, attributes) in enumerate(steps):
        if constant is not None:
            constants.append(numpy_helper.from_array(np.asarray(constant), f"c{i}"))
        inputs = [f"x{i}"] + [f"c{i}"] * (constant is not None)
        nodes.append(helper.make_node(operator, inputs, [f"x{i + 1}"], **attributes))
    ends = [[helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, s)] for i, s in ((0, shape), (len(steps), None))]
    graph = helper.make_graph(nodes, "chain", *ends, constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path, **saving)
    return path


def convolution(seed=0):
    return "Conv", np.random.default_rng(seed).normal(size=(12, 3, 8, 8)).astype(np.float32), {"strides": [8, 8]}


def test_weights_in_a_second_file_are_part_of_the_network(cli, album, labels, tmp_path):
    def train(seed):
        (tmp_path / "weights.bin").unlink(missing_ok=True)
        saving = {"save_as_external_data": True, "location": "weights.bin"}
        return write_chain(tmp_path / "own.onnx", [1, 3, 32, 32], convolution(seed), **saving).read_bytes()

    graph, features = train(0), ("--features", tmp_path / "own.onnx")
    before, out = cli.matrix(album, *features), cli.job("classify", album, "--labels", labels, *features)
    assert train(1) == graph
    after = cli.matrix(album, *features)
    assert not np.allclose(after, before) and np.array_equal(after, cli.matrix(album, *features, "--no-cache"))
    cli.refuses("apply", out, album, "--no-cache", naming='needs the network "own.onnx"')
    train(0)
    assert len(answers(cli.job("apply", out, album, "--no-cache"))) == 20


@pytest.mark.parametrize("height", [32, 64])
def test_the_mean_is_over_pixels_wherever_the_output_has_its_channels(cli, photo, tmp_path, height):
    def describe(shape, *steps):
        return cli.matrix(photo, "--features", write_chain(tmp_path / "own.onnx", shape, *steps))

    planes, interleaved = [1, 3, height, 32], [1, height, 32, 3]
    to_last, to_first = (("Transpose", None, {"perm": order}) for order in ([0, 2, 3, 1], [0, 3, 1, 2]))
    flatten, swap = ("Reshape", [1, 12, -1], {}), ("Transpose", None, {"perm": [0, 2, 1]})
    expected = describe(planes, convolution())
    assert expected.shape == (1, 12)
    for shape, *steps in (
        (planes, convolution(), to_last),
        (interleaved, to_first, convolution()),
        (planes, convolution(), flatten),
        (planes, convolution(), flatten, swap),
    ):
        assert np.allclose(describe(shape, *steps), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("operator", "constant", "white"), [("Sub", 127.5, 255), ("Div", 255, 255), ("Mul", 1 / 255, 255), ("Sub", 0.45, 1)]
)
def test_a_network_that_normalises_its_pixels_gets_them_plain(cli, tmp_path, operator, constant, white):
    network = write_chain(tmp_path / "own.onnx", [1, 3, 20, 20], (operator, np.float32([constant]), {}))
    arguments = (cli.array(pattern(20)[None]), "--features", network)
    step = {"Sub": np.subtract, "Div": np.divide, "Mul": np.multiply}[operator]
    mean = pattern(20).mean(axis=(0, 1)) / 255
    assert np.allclose(cli.matrix(*arguments)[0], step(white * mean, constant), atol=1e-3)
    assert np.allclose(cli.matrix(*arguments, "--mean", 0, "--std", 2)[0], step(mean / 2, constant), atol=1e-3)


def test_a_face_model_sees_the_face_aligned(cli, tmp_path):
    face = Image.open(SAMPLES.parent.parent / "opencv4/html/example.jpg").crop((0, 60, 385, 580))
    (tmp_path / "faces").mkdir()
    face.save(tmp_path / "faces/upright.png")
    face.rotate(15, Image.BILINEAR).reduce(2).save(tmp_path / "faces/turned.png")
    flatten = helper.make_graph(
        [helper.make_node("Flatten", ["x"], ["y"])],
        "flatten",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 3, 112, 112])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 3 * 112 * 112])],
    )
    onnx.save(helper.make_model(flatten, opset_imports=[helper.make_opsetid("", 13)]), tmp_path / "face.onnx")
    turned, upright = cli.matrix(tmp_path / "faces", "--regions", "faces", "--features", f"faces:{tmp_path}/face.onnx")
    assert np.corrcoef(turned, upright)[0, 1] > 0.8
    plain = cli.matrix(tmp_path / "faces", "--regions", "faces", "--features", tmp_path / "face.onnx")
    assert np.corrcoef(*plain)[0, 1] < np.corrcoef(turned, upright)[0, 1] - 0.1
    tags = cli.table("id,tags", [("upright.png", "Al")])
    out = cli.job("tag", tmp_path / "faces", "--tags", tags, "--features", tmp_path / "face.onnx")
    assert answers(cli.job("apply", out, tmp_path / "faces", "--min-confidence", 0))["turned.png"] == "Al"


def test_wrong_onnx_files_are_told_by_what_they_are(cli, photo, tmp_path):
    path = tmp_path / "bad.onnx"
    for content, naming in (
        ("version https://git-lfs.github.com", "LFS"),
        ("<!doctype", "web page"),
        ("x" * 99, "ONNX"),
    ):
        path.write_text(content)
        cli.refuses("features", photo, "--features", path, naming=naming)
    cli.refuses("features", photo, "--features", write_identity(path, [1, 9], TensorProto.INT64), naming="its input is")
    cli.refuses("features", photo, "--features", write_identity(path, [1, 3, 8, 8]), "--input-size", 20, naming="8 x 8")


def test_parts_are_the_crops_of_the_thesis(cli):
    image = pattern(64)
    corners = [(0, 0), (0, 1), (1, 0), (1, 1)]
    boxes = [(0, 0, 64), (16, 16, 32), *((32 * y, 32 * x, 32) for y, x in corners)]
    boxes += [(24, 24, 16), *((16 + 16 * y, 16 + 16 * x, 16) for y, x in corners)]
    parts = cli.matrix(cli.array(image[None]), "--features", "pixels", "--parts", 11).reshape(11, 3, 64, 64)
    for part, (y, x, side) in zip(parts, boxes, strict=True):
        expected = Image.fromarray(image[y : y + side, x : x + side]).resize((64, 64), Image.BICUBIC)
        assert np.abs(part.transpose(1, 2, 0) - np.asarray(expected) / 255).mean() < 0.005


def test_an_earlier_model_is_features_and_travels_inside_the_new_one(cli, album, labels, tmp_path):
    earlier = cli.job("classify", album, "--labels", labels, "--features", "hog") / "model.fewsight"
    new = write_album(tmp_path / "new", range(50, 55))
    probabilities = cli.features(new, "--features", earlier)
    assert probabilities["across50.jpg"][0] > 0.7 > 0.3 > probabilities["down50.jpg"][0]
    given = cli.table("id,label", [("across50.jpg", "across"), ("down50.jpg", "down")])
    out = cli.job("classify", new, "--labels", given, "--features", earlier, "--parts", 6)
    earlier.unlink()
    stripes("down", 77).save(tmp_path / "down77.jpg")
    assert is_right(answers(cli.job("apply", out, tmp_path / "down77.jpg")))


def test_the_example_builds_the_three_pools(cli, tmp_path):
    images, truth = fashion(600)
    rows = {c: np.flatnonzero(truth == c) for c in (1, 7)}
    for folder, some in (("other", slice(10)), ("examples", slice(10, 15)), ("photos", slice(15, 19))):
        for c in rows:
            (tmp_path / folder / str(c)).mkdir(parents=True)
            for row in rows[c][some]:
                Image.fromarray(images[row]).save(tmp_path / folder / f"{c}/{c}-{row}.png")
    script = Path(__file__).parent.parent / "examples/feature_pools.py"
    environment = cli.environment | {"PATH": str(PROGRAM.parent)}
    subprocess.run(
        [sys.executable, script, "other", "examples", "photos", "out"], cwd=tmp_path, env=environment, check=True
    )
    assert cli.json("info", tmp_path / "out")["dimensions"] == 2 * 5 + 11 * 2 + 6 * 1000
    assert is_right({name: label for name, label in answers(tmp_path / "out").items() if name.startswith("photos")})
