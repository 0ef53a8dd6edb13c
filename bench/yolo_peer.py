"""Times Ultralytics' nano model, from its YAML and without weights: python yolo_peer.py DATA.yaml PHOTOS EPOCHS.

It prints [seconds, processor seconds] of the quickest epoch and of scanning one photo, as JSON.
"""

import json
import os
import sys
import time
from pathlib import Path

data, photos, epochs = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=str(data.parent))

import torch  # noqa: E402
from ultralytics import YOLO, settings  # noqa: E402


def now() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def since(start: tuple[float, float], count: int = 1) -> list[float]:
    return [(end - begin) / count for begin, end in zip(start, now(), strict=True)]


def begin_epoch(_: object) -> None:
    torch.set_num_threads(len(os.sched_getaffinity(0)))  # It would leave a core idle.
    starts.append(now())


settings.update(sync=False)
starts: list[tuple[float, float]] = []
costs: list[list[float]] = []
model = YOLO("yolo11n.yaml")
model.add_callback("on_train_epoch_start", begin_epoch)
model.add_callback("on_train_epoch_end", lambda _: costs.append(since(starts[-1])))
model.train(data=data, epochs=epochs, device="cpu", pretrained=False, val=False, plots=False, project=data.parent)

model.predict(next(photos.iterdir()), device="cpu", verbose=False)
begin_epoch(None)
scanned = sum(1 for _ in model.predict(photos, device="cpu", verbose=False, stream=True))
print(json.dumps({"epoch": min(costs), "photo": since(starts[-1], scanned)}))
