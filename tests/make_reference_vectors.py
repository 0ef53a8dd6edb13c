"""Write data/transformers.npz: what the publishers' own code makes of `pattern`. Needs torch and transformers."""

from pathlib import Path

import numpy as np
import torch
from support import pattern
from transformers import AutoModel, AutoModelForImageClassification


def pixels(side):
    normal = (pattern(side) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(normal.transpose(2, 0, 1)[None], dtype=torch.float32)


with torch.inference_mode():
    dinov2 = AutoModel.from_pretrained("facebook/dinov2-small")
    resnet = AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    vectors = {
        "dinov2-small 224": dinov2(pixels(224)).pooler_output,
        "dinov2-small 168": dinov2(pixels(168)).pooler_output,
        "dinov2-small:patches 42": dinov2(pixels(42)).last_hidden_state[:, 1:],
        "resnet-50 224": resnet.resnet(pixels(224)).pooler_output,
        "resnet-50:probabilities 224": resnet(pixels(224)).logits.softmax(dim=1),
    }
np.savez(Path(__file__).parent / "data/transformers.npz", **{name: v.numpy().ravel() for name, v in vectors.items()})
