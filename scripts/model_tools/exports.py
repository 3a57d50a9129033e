"""Stock ONNX exports of PyTorch's networks, kept in a folder because each takes many seconds to make."""

import os
import tempfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

INPUT = "input"
DEFAULT_CACHE = Path(__file__).parents[2] / "build" / "exports"


def cached_model(name: str, recipe: str, write: Callable[[Path], object]) -> Path:
    """Calls `write` unless this recipe's model is there. Each has a folder, since its weights may be a second file."""
    cache = Path(os.environ.get("XMCL_EXPORT_DIR", DEFAULT_CACHE))
    folder = cache / f"{name}-{zlib.crc32(recipe.encode()):08x}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            partial = Path(scratch, folder.name)
            partial.mkdir()
            write(partial / "model.onnx")
            partial.rename(folder)
    return folder / "model.onnx"


@dataclass(frozen=True)
class Export:
    # As for library_module. A network that is not from a repository gets seeded weights.
    library: str
    name: str
    # The batch, height and width to export with.
    sizes: tuple[int, int, int]
    dynamo: bool
    # Other sizes to run with. Those that differ are left open in the export.
    run_sizes: tuple[int, int, int] | None = None
    opset: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        exporter = "dynamo" if self.dynamo else "torchscript"
        return f"{self.name.rpartition('/')[2]}-{exporter}{self.opset or ''}{'-open' if self.run_sizes else ''}"

    def model(self, example: np.ndarray) -> Path:
        return cached_model(str(self), repr(self) + version("torch"), lambda path: self._write(path, example))

    def _write(self, path: Path, example: np.ndarray) -> None:
        import torch

        from model_tools.torch_modules import balance_layers, library_module, seed_weights

        module = library_module(self.library, self.name, self.options)
        if "/" not in self.name:
            balance_layers(seed_weights(module), example)
        sizes = zip((0, 2, 3), self.sizes, self.run_sizes or self.sizes, strict=True)
        open_axes = [axis for axis, exported, run in sizes if exported != run]
        shapes: dict[str, Any] = {}
        if open_axes and self.dynamo:
            shapes["dynamic_shapes"] = (dict.fromkeys(open_axes, torch.export.Dim.DYNAMIC),)
        elif open_axes:
            shapes["dynamic_axes"] = {INPUT: {axis: f"size{axis}" for axis in open_axes}}
        inputs = (torch.from_numpy(example),)
        torch.onnx.export(
            module, inputs, str(path), input_names=[INPUT], opset_version=self.opset, dynamo=self.dynamo, **shapes
        )
