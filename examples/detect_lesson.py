"""Boxes: learn to find rings in noise from 20 pictures."""

import numpy as np

import fewsight

rng = np.random.default_rng(0)
down, across = np.mgrid[:120, :160]
images, boxes = [], []
for _ in range(30):
    x, y, radius = rng.integers(30, 130), rng.integers(30, 90), rng.integers(15, 28)
    ring = abs(np.hypot(across - x, down - y) - radius) < 2
    images.append((rng.uniform(0, 150, ring.shape) + 100 * ring).astype(np.uint8))
    boxes.append([[x - radius, y - radius, 2 * radius, 2 * radius]])  # x, y, width, height.

detector = fewsight.Detector().fit(images[:20], boxes[:20])
print(detector.predict(images[20:21])[0])
print("Average precision:", detector.score(images[20:], boxes[20:]))
