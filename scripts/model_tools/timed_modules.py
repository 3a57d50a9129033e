"""The networks of the benchmarks as PyTorch's modules, with seeded weights, and their stock ONNX exports."""

import warnings
from pathlib import Path

import numpy as np
import torch

from model_tools.torch_modules import balance_layers, library_module, seed_weights
from model_tools.yolo_module import Yolo

DETECTOR = "yolov8n"
TIMM_NAMES = ("efficientnet_b0", "vit_small_patch16_224")


def noise_for(name: str, batch: int) -> np.ndarray:
    side = 640 if name == DETECTOR else 224
    return np.random.default_rng(0).standard_normal((batch, 3, side, side), np.float32)


def seeded_module(name: str) -> torch.nn.Module:
    """The detector, one of TIMM_NAMES, or any classifier of torchvision."""
    picture = noise_for(name, 1)
    if name == DETECTOR:
        module = Yolo(picture.shape[-1]).eval()
    else:
        module = library_module("timm" if name in TIMM_NAMES else "torchvision", name, {})
    balance_layers(seed_weights(module), picture)
    return module


def export(module: torch.nn.Module, example: np.ndarray, path: Path) -> None:
    """Writes a model from `input` to `output`."""
    with warnings.catch_warnings(action="ignore"):
        inputs = (torch.from_numpy(example),)
        torch.onnx.export(module, inputs, str(path), input_names=["input"], output_names=["output"], dynamo=False)
