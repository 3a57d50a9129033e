"""Torchvision's own modules, with seeded weights, and their stock ONNX exports."""

from pathlib import Path

import torch
import torchvision

from model_tools.layers import IMAGE_SHAPE
from model_tools.weights import seeded_weights


def seeded_module(name: str) -> torch.nn.Module:
    module = torchvision.models.get_model(name)
    for key, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.copy_(torch.from_numpy(seeded_weights(key, tuple(tensor.shape))))
    return module.eval()


def export(module: torch.nn.Module, path: Path, batch: int, opset: int | None = None) -> None:
    """Writes a model from `input` to `logits`."""
    example = (torch.zeros(batch, *IMAGE_SHAPE),)
    torch.onnx.export(
        module, example, str(path), input_names=["input"], output_names=["logits"], opset_version=opset, dynamo=False
    )
