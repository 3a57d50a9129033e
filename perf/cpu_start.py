"""The time from a model's file to its first result, and the memory that it takes, in new processes.

As a script, it measures ONNX Runtime: cpu_start.py THREADS MODEL [NAME=SHAPE]...
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime


def _peak_mebibytes() -> float:
    # Unlike getrusage, this does not start from the parent's peak.
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(fields["VmHWM"].split()[0]) / 1024


def plain_session(model: Path, threads: int) -> onnxruntime.InferenceSession:
    """With the settings that a user gets."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _medians(command: Sequence[object], rounds: int) -> list[float]:
    lines = [subprocess.check_output(list(map(str, command)), text=True) for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*(map(float, line.split()) for line in lines), strict=True)]


def start_cells(
    program: Sequence[object], model: Path, inputs: Mapping[str, np.ndarray], threads: int, rounds: int
) -> list[str]:
    """Milliseconds and then MiB, each as xmcl's beside ONNX Runtime's. `program` is xmcl_perf_start with its device."""
    sizes = zip(plain_session(model, threads).get_inputs(), inputs.values(), strict=True)
    open_sizes = [
        size
        for declared, array in sizes
        for wanted, size in zip(declared.shape, array.shape, strict=True)
        if not isinstance(wanted, int)
    ]
    shapes = [f"{name}={'x'.join(map(str, array.shape))}" for name, array in inputs.items()]
    own = _medians([*program, model, *open_sizes], rounds)
    peer = _medians([sys.executable, __file__, threads, model, *shapes], rounds)
    return [f"{ours:.0f} / {theirs:.0f}" for ours, theirs in zip(own, peer, strict=True)]


def main(threads: str, model: str, *shapes: str) -> None:
    before, start = _peak_mebibytes(), time.perf_counter()
    named = (shape.rpartition("=") for shape in shapes)
    inputs = {name: np.full(list(map(int, sizes.split("x"))), 0, np.float32) for name, _, sizes in named}
    plain_session(Path(model), int(threads)).run(None, inputs)
    print(1000 * (time.perf_counter() - start), _peak_mebibytes() - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
