"""Networks as their libraries define them. A library is imported only when one of its networks is asked for."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from model_tools.weights import seeded_weights


def library_module(library: str, name: str, options: Mapping[str, Any]) -> torch.nn.Module:
    """For timm and transformers, a name with a slash is a repository on Hugging Face, whose weights are loaded."""
    if library == "torchvision":
        import torchvision

        return torchvision.models.get_model(name, **options).eval()
    if library == "timm":
        import timm

        return timm.create_model(f"hf-hub:{name}" if "/" in name else name, pretrained="/" in name, **options).eval()
    import transformers

    architecture = transformers.AutoConfig.from_pretrained(name).architectures[0]
    return _TensorsOnly(getattr(transformers, architecture).from_pretrained(name, **options)).eval()


class _TensorsOnly(torch.nn.Module):
    """Gives a model of transformers the signature of the others: a picture in, and a tuple of tensors out."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.model(pixel_values=picture).to_tuple()


def seed_weights(module: torch.nn.Module) -> torch.nn.Module:
    statistics = [(key, tensor) for key, tensor in module.named_buffers() if ".running_" in key]
    for key, tensor in [*module.named_parameters(), *statistics]:
        tensor.detach().copy_(torch.from_numpy(seeded_weights(key, tuple(tensor.shape))))
    return module


def balance_layers(module: torch.nn.Module, picture: np.ndarray) -> None:
    """Scales each layer to outputs of about 1, so that in any architecture the picture neither fades nor overflows."""

    def rescale(layer: torch.nn.Module, _: object, output: torch.Tensor) -> torch.Tensor:
        # A layer that is shared between the levels of a pyramid is scaled for the first.
        hooks[layer].remove()
        size = output.square().mean().sqrt()
        for parameter in layer.parameters(recurse=False):
            parameter /= size
        return output / size

    kinds = (torch.nn.Conv2d, torch.nn.ConvTranspose2d, torch.nn.Linear)
    hooks = {layer: layer.register_forward_hook(rescale) for layer in module.modules() if isinstance(layer, kinds)}
    with torch.no_grad():
        module(torch.from_numpy(picture))
    for hook in hooks.values():
        hook.remove()
