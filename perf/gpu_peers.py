"""FP16 and FP32 on an NVIDIA GPU, with and without xmcl's kernels for NVIDIA, against torch.compile and cv::dnn.

Compiling takes far longer than timing, so each peer has a process of its own, and all compile at once. All that is
timed, cuDNN's search for algorithms included, has the GPU to itself.
"""

import multiprocessing
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import torch

from comparison import Workload, table_heading, table_line, time_in_turns
from model_tools.command import Xmcl
from model_tools.reference import ERROR_BOUNDS, open_session, worst_error
from model_tools.timed_modules import noise_for
from opencv_peer import OpenCVPeer
from torch_peer import TorchPeer, Work

# Tensor cores take four times as long over a product of floats that are split into parts.
PASSES = {"fp16": 1, "fp32": 4}
_peers_of_this_process: list[Any] = []


def _make_peer(kind: type, *arguments: object) -> None:
    _peers_of_this_process.append(kind(*arguments))


def _take_step(step: Callable[..., Any], *arguments: object) -> Any:
    return step(_peers_of_this_process[0], *arguments)


class PeerProcess(ProcessPoolExecutor):
    def __init__(self, kind: type, *arguments: object) -> None:
        # CUDA does not survive a fork.
        super().__init__(1, multiprocessing.get_context("spawn"))
        self.made = self.submit(_make_peer, kind, *arguments)

    def start(self, step: Callable[..., Any], *arguments: object) -> Future:
        return self.submit(_take_step, step, *arguments)

    def call(self, step: Callable[..., Any]) -> Any:
        self.made.result()
        return self.start(step).result()


@dataclass
class Row:
    workload: Workload
    batch: int
    xmcl: Xmcl
    peer: PeerProcess
    error: float = 0
    floor_ms: float = 0
    milliseconds: dict[str, float] = field(default_factory=dict)

    def contestants(self) -> dict[str, Xmcl]:
        return {"xmcl": self.xmcl, "portable": replace(self.xmcl, is_portable=True)}

    def check(self) -> None:
        # All rows are checked at once, while the peers compile.
        expected = open_session(self.workload.model, threads=1).run(None, self.workload.inputs)
        outputs = [xmcl.infer(self.workload.model, self.workload.inputs) for xmcl in self.contestants().values()]
        self.error = max(worst_error(actual, expected) for actual in outputs)

    def measure(self, ceiling: Work, work: Work, rounds: int) -> None:
        seconds = max(PASSES[self.xmcl.precision] * work.operations / ceiling.operations, work.bytes / ceiling.bytes)
        self.floor_ms = 1000 * seconds
        self.peer.call(TorchPeer.capture)
        timers = {name: self.workload.timer_of(xmcl) for name, xmcl in self.contestants().items()}
        self.milliseconds = time_in_turns(timers | {"peer": partial(self.peer.call, TorchPeer.median_ms)}, rounds)

    def speed_of(self, name: str) -> float:
        return self.milliseconds["peer"] / self.milliseconds[name]

    def __str__(self) -> str:
        cells = [self.workload.name, self.xmcl.precision.upper(), str(self.batch), f"{self.error:.1e}"]
        cells += [f"{self.floor_ms:.3f}", f"{self.milliseconds['peer']:.3f}"]
        for name in self.contestants():
            cells += [f"{self.milliseconds[name]:.3f}", f"{self.speed_of(name):.2f}×"]
        return table_line(cells)


def _print_means(rows: Sequence[Row]) -> None:
    halves, floats = ([row for row in rows if row.xmcl.precision == precision] for precision in PASSES)
    speeds = {
        f"FP16 at batch {batch}": [row.speed_of("xmcl") for row in halves if row.batch == batch]
        for batch in sorted({row.batch for row in rows})
    }
    speeds["FP32"] = [row.speed_of("xmcl") for row in floats]
    speeds["FP32, portable"] = [row.speed_of("portable") for row in floats]
    speeds["FP16 over FP32, both portable"] = [
        wide.milliseconds["portable"] / narrow.milliseconds["portable"]
        for narrow, wide in zip(halves, floats, strict=True)
    ]
    print("\n" + table_heading(["", "geometric mean", "worst row"]))
    for title, ratios in speeds.items():
        print(table_line([title, f"{statistics.geometric_mean(ratios):.2f}×", f"{min(ratios):.2f}×"]), flush=True)


def _print_opencv(peers: dict[str, PeerProcess]) -> None:
    print("\n" + table_heading(["network", f"cv::dnn {cv2.__version__} on OpenCL, FP32, batch 1, ms"]))
    for name, peer in peers.items():
        runs = peer.start(OpenCVPeer.run).exception() is None
        print(table_line([name, f"{peer.call(OpenCVPeer.median_ms):.1f}" if runs else "fails"]), flush=True)


def compare_on_gpu(xmcl: Xmcl, names: Sequence[str], batches: Sequence[int], scratch: Path, rounds: int) -> list[str]:
    """Returns the networks whose error is too large."""
    workloads = {
        (name, batch): Workload(name, scratch / f"{name}_{batch}.onnx", {"input": noise_for(name, batch)})
        for name in names
        for batch in batches
    }
    with ExitStack() as stack:
        rows = []
        for precision in PASSES:
            for (name, batch), workload in workloads.items():
                peer = stack.enter_context(PeerProcess(TorchPeer, name, batch, precision))
                rows.append(Row(workload, batch, replace(xmcl, precision=precision), peer))
        for export in [row.peer.start(TorchPeer.export, row.workload.model) for row in rows[: len(workloads)]]:
            export.result()
        works = [load.result() for load in [row.peer.start(TorchPeer.load) for row in rows]]
        for row in rows:
            row.peer.call(TorchPeer.choose_algorithms)

        print("Compiling.", file=sys.stderr, flush=True)
        compilations = [row.peer.start(TorchPeer.compile) for row in rows]
        opencv = {
            name: stack.enter_context(PeerProcess(OpenCVPeer, workload, True))
            for (name, batch), workload in workloads.items()
            if batch == 1
        }
        first_runs = [peer.start(OpenCVPeer.run) for peer in opencv.values()]
        with ThreadPoolExecutor(len(rows)) as threads:
            list(threads.map(Row.check, rows))
        for compilation in compilations:
            compilation.result()
        wait(first_runs)

        ceiling = rows[0].peer.call(TorchPeer.measure_ceiling)
        print(f"Ceilings: {ceiling.operations / 1e12:.0f} TFLOP/s in FP16, {ceiling.bytes / 1e12:.1f} TB/s\n")
        times = ["floor, ms", f"torch.compile {torch.__version__}, ms", "xmcl, ms", "speed", "portable, ms", "speed"]
        print(table_heading(["network", "precision", "batch", "error", *times]))
        for row, work in zip(rows, works, strict=True):
            row.measure(ceiling, work, rounds)
            print(row, flush=True)
        _print_means(rows)
        _print_opencv(opencv)
    return [row.workload.name for row in rows if row.error > ERROR_BOUNDS[row.xmcl.precision]]
