#!/usr/bin/env python3
"""Times xmcl and its peers in one run, checks xmcl's outputs against ONNX Runtime, and prints a Markdown table.

A speed above 1× means that xmcl is the faster. The exit status is 1 if an output is outside the error bound.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts"))

from cpu_workloads import GROUPS, model_file  # noqa: E402
from model_tools.command import CommandError, Xmcl  # noqa: E402

GPU_NETWORKS = ["resnet18", "resnet50", "mobilenet_v2", "efficientnet_b0", "vit_small_patch16_224", "yolov8n"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)

    cpu = kinds.add_parser("cpu", help="FP32 and int8, against ONNX Runtime, OpenVINO and cv::dnn")
    usual = [name for names in GROUPS.values() for name in names]
    cpu.add_argument("--networks", nargs="+", default=usual, help=f"ONNX files, or some of {', '.join(usual)}")
    data = Path(os.environ.get("XMCL_TEST_DATA", ROOT.parent / "shared"))
    cpu.add_argument("--models", type=Path, default=data / "models", help="the folder of the published models")

    gpu = kinds.add_parser("gpu", help="FP16 and FP32, against torch.compile replayed as a CUDA graph, and cv::dnn")
    gpu.add_argument("--networks", nargs="+", default=GPU_NETWORKS, help="these, or any of torchvision's classifiers")
    gpu.add_argument("--batches", nargs="+", type=positive, default=[1, 32])

    for kind in (cpu, gpu):
        kind.add_argument("--xmcl", type=Path, default=os.environ.get("XMCL_BIN", ROOT / "build/bin/xmcl"))
        kind.add_argument("--rounds", type=positive, default=3, help="how often each contestant is timed")

    arguments = parser.parse_args()
    if not arguments.xmcl.is_file():
        parser.error(f"{arguments.xmcl} is missing: run scripts/build.sh, or give --xmcl")
    for name in arguments.networks if arguments.kind == "cpu" else []:
        if (file := model_file(name, arguments.models)) and not file.is_file():
            parser.error(f"{file} is missing: give --models, or leave it out with --networks")
    return arguments


def find_device(command: Path, kind: str) -> dict[str, Any]:
    for device in Xmcl(command).devices():
        if device["type"] == kind:
            return device
    sys.exit(f"There is no OpenCL device of type {kind}: see `xmcl devices`.")


def measure(arguments: argparse.Namespace, device: dict[str, Any], scratch: Path) -> list[str]:
    xmcl = Xmcl(arguments.xmcl, device=str(device["index"]))
    # Each comparison needs only its own peers.
    if arguments.kind == "cpu":
        from cpu_peers import CpuComparison

        comparison = CpuComparison(xmcl, device["compute_units"], arguments.models, scratch, arguments.rounds)
        return comparison.print_tables(arguments.networks)
    from gpu_peers import compare_on_gpu

    return compare_on_gpu(xmcl, arguments.networks, arguments.batches, scratch, arguments.rounds)


def main() -> None:
    arguments = parse_arguments()
    arguments.xmcl = arguments.xmcl.resolve()
    device = find_device(arguments.xmcl, arguments.kind)
    print(f"{device['name']}, {device['compute_units']} compute units\n", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        inaccurate = measure(arguments, device, Path(scratch))
    if inaccurate:
        sys.exit(f"The error is too large for {', '.join(inaccurate)}.")


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
