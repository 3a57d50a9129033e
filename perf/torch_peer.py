"""torch.compile with freezing and channels-last, replayed as a CUDA graph."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
import torch._inductor.config
from torch.utils.flop_counter import FlopCounterMode

from comparison import median_ms
from model_tools.reference import ERROR_BOUNDS, relative_error
from model_tools.timed_modules import export, noise_for, seeded_module

DTYPES = {"fp16": torch.float16, "fp32": torch.float32}


@dataclass(frozen=True)
class Work:
    """Operations, and bytes that pass through device memory. As a ceiling, it is that of one second."""

    operations: float
    bytes: float


def _finished_ms(launch: partial) -> float:
    return median_ms(lambda: (launch(), torch.cuda.synchronize()))


class TorchPeer:
    """One network at one batch size and precision. Its steps are called in the order in which they are written."""

    def __init__(self, name: str, batch: int, precision: str) -> None:
        torch.set_grad_enabled(False)
        torch.set_num_threads(1)
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
        self._name = name
        self._dtype = DTYPES[precision]
        self._module = seeded_module(name)
        self._noise = noise_for(name, batch)

    def export(self, model: Path) -> None:
        export(self._module, self._noise, model)

    def load(self) -> Work:
        """Returns the least that a run must do: it reads its input and weights once, and writes its output."""
        self._module.to("cuda", self._dtype, memory_format=torch.channels_last)
        self._input = torch.from_numpy(self._noise).to("cuda", self._dtype, memory_format=torch.channels_last)
        with FlopCounterMode(display=False) as counter:
            output = self._module(self._input[:1])
        self._eager_output = output.float().cpu().numpy()
        batch = len(self._noise)
        weights = sum(tensor.nbytes for tensor in self._module.parameters())
        return Work(batch * counter.get_total_flops(), weights + self._input.nbytes + batch * output.nbytes)

    def choose_algorithms(self) -> None:
        """cuDNN remembers what it finds fastest in this eager run."""
        torch.backends.cudnn.benchmark = True
        self._module(self._input)
        torch.cuda.synchronize()

    def compile(self) -> None:
        torch._inductor.config.freezing = True
        torch._inductor.config.compile_threads = 1
        self._compiled = torch.compile(self._module, dynamic=False)
        self._compiled(self._input)
        torch.cuda.synchronize()

    def capture(self) -> None:
        # Libraries make their workspaces on a stream's first use, which must not be during the capture.
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            for _ in range(3):
                self._compiled(self._input)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=stream):
            self._output = self._compiled(self._input)
        self._graph.replay()
        if relative_error(self._output[:1].float().cpu().numpy(), self._eager_output) > 5 * ERROR_BOUNDS["fp16"]:
            raise RuntimeError(f"The CUDA graph of {self._name} does not compute what PyTorch's module does.")

    def median_ms(self) -> float:
        return _finished_ms(partial(self._graph.replay))

    def measure_ceiling(self) -> Work:
        """From a large product of halves, and a large copy."""
        side = 8192
        matrix = torch.randn(side, side, dtype=torch.float16, device="cuda")
        block = torch.empty(1 << 30, dtype=torch.uint8, device="cuda")
        product_ms = _finished_ms(partial(torch.matmul, matrix, matrix))
        return Work(2000 * side**3 / product_ms, 2000 * block.nbytes / _finished_ms(partial(block.clone)))
