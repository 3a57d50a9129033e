"""Torchvision's own modules, with seeded weights, and their stock ONNX exports."""

from pathlib import Path

import torch

from model_tools.layers import IMAGE_SHAPE
from model_tools.torch_modules import library_module, seed_weights


def seeded_module(name: str) -> torch.nn.Module:
    return seed_weights(library_module("torchvision", name, {}))


def export(module: torch.nn.Module, path: Path, batch: int) -> None:
    """Writes a model from `input` to `logits`."""
    example = (torch.zeros(batch, *IMAGE_SHAPE),)
    torch.onnx.export(module, example, str(path), input_names=["input"], output_names=["logits"], dynamo=False)
