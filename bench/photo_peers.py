"""dinov2-small on a folder as its publisher runs it, by one runtime: photo_peers.py RUNTIME FOLDER ONNX OUT.npy

The preprocessing is the publisher's (shorter side 256, centre 224), written leanly: Pillow shrinks JPEGs as it decodes
them, on a thread for each core. RUNTIME `export` writes ONNX.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

SIDE = 224
Runtime = Callable[[np.ndarray], np.ndarray]


def load(path: Path) -> np.ndarray:
    image = Image.open(path)
    image.draft("RGB", (SIDE * 8 // 7,) * 2)
    square = ImageOps.fit(
        ImageOps.exif_transpose(image).convert("RGB"), (SIDE, SIDE), Image.Resampling.BICUBIC, bleed=1 / 16
    )
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
    return ((np.asarray(square, np.float32) / 255 - mean) / deviation).transpose(2, 0, 1)


def pytorch(precision: str, onnx: str | None = None) -> Runtime:
    import torch
    from transformers import AutoModel

    kind = getattr(torch, precision)
    model = AutoModel.from_pretrained("facebook/dinov2-small", dtype=kind).eval().requires_grad_(False)
    if onnx:
        names: dict[str, Any] = {
            "input_names": ["x"],
            "output_names": ["tokens", "pooled"],
            "dynamic_axes": {"x": {0: "n"}},
        }
        torch.onnx.export(model, (torch.zeros(2, 3, SIDE, SIDE),), onnx, dynamo=False, **names)
    return lambda x: model(torch.from_numpy(x).to(kind)).pooler_output.float().numpy()


def onnx_runtime(onnx: str) -> Runtime:
    import onnxruntime

    session = onnxruntime.InferenceSession(onnx)
    return lambda x: session.run(["pooled"], {"x": x})[0]


def stock_openvino(onnx: str) -> Runtime:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    model = openvino.Core().compile_model(onnx, "CPU")
    return lambda x: model(x)["pooled"]


def main(name: str, folder: str, onnx: str, out: str) -> None:
    if name == "export":
        pytorch("float32", onnx)
        return
    run = onnx_runtime(onnx) if name == "onnxruntime" else stock_openvino(onnx) if name == "openvino" else pytorch(name)
    paths = sorted(Path(folder).iterdir())
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        np.save(
            out, np.vstack([run(np.stack(list(threads.map(load, paths[i : i + 8])))) for i in range(0, len(paths), 8)])
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
