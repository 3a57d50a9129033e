"""FP16 on an NVIDIA GPU, against torch.compile with freezing and channels-last, replayed as a CUDA graph.

Compiling takes far longer than timing, so each network and batch size has a process of its own. All that is timed,
cuDNN's search for algorithms included, has the GPU to itself.
"""

import multiprocessing
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
import torch._inductor.config

from comparison import Result, Workload, median_ms, time_in_turns
from model_tools.command import Xmcl
from model_tools.layers import IMAGE_SHAPE
from model_tools.reference import ERROR_BOUNDS, relative_error
from model_tools.torchvision_models import export, seeded_module

T = TypeVar("T")


class Peer:
    """One network at one batch size. Its steps are called in the order in which they are written."""

    def __init__(self, name: str, batch: int) -> None:
        self._name = name
        self._module = seeded_module(name)
        self._noise = np.random.default_rng(0).standard_normal((batch, *IMAGE_SHAPE), np.float32)

    def export(self, scratch: Path) -> Workload:
        model = scratch / f"{self._name}_{len(self._noise)}.onnx"
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            export(self._module, model, len(self._noise))
        return Workload(self._name, model, {"input": self._noise})

    @torch.no_grad()
    def choose_algorithms(self) -> None:
        """cuDNN remembers what it finds fastest in this eager run."""
        torch.backends.cudnn.benchmark = True
        self._module.to("cuda", torch.float16, memory_format=torch.channels_last)
        self._input = torch.from_numpy(self._noise).to("cuda", torch.float16, memory_format=torch.channels_last)
        self._eager_output = self._module(self._input).float().cpu().numpy()

    @torch.no_grad()
    def compile(self) -> None:
        torch._inductor.config.freezing = True
        self._compiled = torch.compile(self._module, dynamic=False)
        self._compiled(self._input)
        torch.cuda.synchronize()

    @torch.no_grad()
    def capture(self) -> None:
        # Libraries make their workspaces on a stream's first use, which must not be during the capture.
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            for _ in range(3):
                self._compiled(self._input)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=stream):
            self._output = self._compiled(self._input)
        self._run()
        if relative_error(self._output.float().cpu().numpy(), self._eager_output) > ERROR_BOUNDS["fp16"]:
            raise RuntimeError(f"The CUDA graph of {self._name} does not compute what PyTorch's module does.")

    def median_ms(self) -> float:
        return median_ms(self._run)

    def _run(self) -> None:
        self._graph.replay()
        torch.cuda.synchronize()


_peer_of_this_process = cache(Peer)


def _take_step(name: str, batch: int, step: Callable[..., T], *arguments: object) -> T:
    return step(_peer_of_this_process(name, batch), *arguments)


class PeerProcess(ProcessPoolExecutor):
    def __init__(self, name: str, batch: int) -> None:
        # CUDA does not survive a fork.
        super().__init__(1, multiprocessing.get_context("spawn"))
        self._name = name
        self._batch = batch

    def start(self, step: Callable[..., T], *arguments: object) -> Future[T]:
        return self.submit(_take_step, self._name, self._batch, step, *arguments)

    def median_ms(self) -> float:
        return self.start(Peer.median_ms).result()


def compare_on_gpu(
    xmcl: Xmcl, names: Sequence[str], batches: Sequence[int], scratch: Path, rounds: int
) -> Iterator[Result]:
    with ExitStack() as stack:
        peers = [stack.enter_context(PeerProcess(name, batch)) for name in names for batch in batches]
        exports = [peer.start(Peer.export, scratch) for peer in peers]
        workloads = [future.result() for future in exports]
        # This comes first so that a failure in xmcl shows before minutes go into compiling.
        errors = [workload.error_of(xmcl) for workload in workloads]
        for peer in peers:
            peer.start(Peer.choose_algorithms).result()
        for compilation in [peer.start(Peer.compile) for peer in peers]:
            compilation.result()
        for peer, workload, error in zip(peers, workloads, errors, strict=True):
            peer.start(Peer.capture).result()
            yield time_in_turns(xmcl, workload, error, {f"torch.compile {torch.__version__}": peer.median_ms}, rounds)
