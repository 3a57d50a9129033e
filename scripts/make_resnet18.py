#!/usr/bin/env python3
"""Builds an ImageNet classifier in ONNX from pretrained ResNet-18 weights on Hugging Face, without PyTorch.

Its input is 1x3x224x224, RGB, normalised by ImageNet's mean and deviation. Its output is 1000 logits.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import onnx
import safetensors.numpy
from huggingface_hub import hf_hub_download

from model_tools.networks import make_network

REPOSITORY = "timm/resnet18.a1_in1k"


def save_atomically(model: onnx.ModelProto, path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        partial.write_bytes(model.SerializeToString())
        partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, metavar="OUTPUT.onnx")
    output = parser.parse_args().output
    try:
        weights = safetensors.numpy.load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
        save_atomically(make_network("resnet18", weights=lambda name, shape: weights[name].reshape(shape)), output)
    except OSError as error:
        sys.exit(f"Cannot make {output} from {REPOSITORY}: {error}")


if __name__ == "__main__":
    main()
