"""Describing JPEG files with dinov2-small, beside other runtimes."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measure import FEWSIGHT, Cost, measure, print_heading, print_row, write_labels
from PIL import Image

SAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
PEERS = Path(__file__).with_name("photo_peers.py")


def make_photos(folder: Path, size: tuple[int, int], count: int, different: int = 16) -> Path:
    """Crops of OpenCV's samples with a camera's noise, so that files have a real photo's size."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    noise = 3 * rng.standard_normal((size[1], size[0], 1), np.float32)
    for i in range(count):
        if i >= different:
            os.link(folder / f"{i % different}.jpg", folder / f"{i}.jpg")
            continue
        left, top = rng.integers(0, 200, 2).tolist()
        source = Image.open(SAMPLES / f"{('baboon', 'building', 'fruits', 'messi5')[i % 4]}.jpg")
        pixels = np.asarray(source.crop((left, top, *source.size)).resize(size)) + noise
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{i}.jpg", quality=92)
    return folder


def speed(_: Namespace, scratch: Path) -> None:
    onnx, out = scratch / "dinov2.onnx", scratch / "rows.npy"
    measure(sys.executable, PEERS, "export", "", onnx, "")

    def ours(folder: Path, *options: object, **variables: str) -> Cost:
        return measure(FEWSIGHT, "features", folder, "--no-cache", "-o", out, *options, **variables)

    def peer(runtime: str, folder: Path, **variables: str) -> Cost:
        return measure(sys.executable, PEERS, runtime, folder, onnx, out, **variables)

    def smaller(folder: Path) -> Cost:
        return ours(folder, "--input-size", 168)

    def in_float32(folder: Path) -> Cost:
        return ours(folder, "--float32")

    tools: dict[str, Callable[[Path], Cost]] = {
        "fewsight": ours,
        "fewsight --input-size 168": smaller,
        "fewsight --float32": in_float32,
        "fewsight, held to AVX2": partial(ours, ONEDNN_MAX_CPU_ISA="AVX2"),
        "transformers on PyTorch": partial(peer, "float32"),
        "transformers on PyTorch, bfloat16": partial(peer, "bfloat16"),
        "ONNX Runtime": partial(peer, "onnxruntime"),
        "stock OpenVINO": partial(peer, "openvino"),
    }
    counts = {(640, 480): 320, (4000, 3000): 128}
    folders = [make_photos(scratch / str(size[0]), size, count) for size, count in counts.items()]
    few = make_photos(scratch / "few", (640, 480), 8)
    ours(few)  # Any download comes now.
    print_heading(
        "Photos a second, without the start-up", ["", "640 x 480", "12 megapixels", "8 photos, seconds", "MB"]
    )
    for name, tool in tools.items():
        start, costs = tool(few).seconds, [tool(folder) for folder in folders]
        rates = (
            f"{(count - 8) / (cost.seconds - start):.1f}" for count, cost in zip(counts.values(), costs, strict=True)
        )
        print_row(name, *rates, f"{start:.1f}", f"{max(cost.megabytes for cost in costs):.0f}")


def second_run(_: Namespace, scratch: Path) -> None:
    print_heading("classify, then again with other labels", ["photos", "first, seconds", "second", "share", "MB"])
    for size, count in (((640, 480), 1000), ((4000, 3000), 200)):
        folder = make_photos(scratch / f"again{size[0]}", size, count, different=count)
        first, second = (
            measure(
                FEWSIGHT,
                "classify",
                folder,
                "--labels",
                write_labels(scratch / "labels.csv", [(f"{i + skip}.jpg", i) for i in range(4)]),
                "-o",
                scratch / "out",
                XDG_CACHE_HOME=str(scratch),
                HF_HOME=os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            )
            for skip in (0, 4)
        )
        share = f"{100 * second.seconds / first.seconds:.1f}%"
        print_row(
            f"{count} of {size[0]} x {size[1]}",
            f"{first.seconds:.1f}",
            f"{second.seconds:.2f}",
            share,
            f"{first.megabytes:.0f}",
        )
