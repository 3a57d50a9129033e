"""Times xmcl and its peers in turn, and lays out the results."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from model_tools.command import Xmcl
from model_tools.reference import error_against_reference

# The same as in `xmcl bench`.
WARM_UP_SECONDS = 0.2
MEASURED_SECONDS = 1.0
FEWEST_RUNS = 5

# Measures once, and returns the median time of a run in milliseconds.
Timer = Callable[[], float]


def median_ms(run: Callable[[], object]) -> float:
    """The wall time of one call of `run`, which must wait for its result."""

    def time_for(duration: float) -> list[float]:
        seconds: list[float] = []
        deadline = time.perf_counter() + duration
        while time.perf_counter() < deadline or len(seconds) < FEWEST_RUNS:
            start = time.perf_counter()
            run()
            seconds.append(time.perf_counter() - start)
        return seconds

    time_for(WARM_UP_SECONDS)
    return 1000 * statistics.median(time_for(MEASURED_SECONDS))


@dataclass(frozen=True)
class Workload:
    name: str
    model: Path
    inputs: Mapping[str, np.ndarray]

    def error_of(self, xmcl: Xmcl) -> float:
        return error_against_reference(self.model, self.inputs, xmcl)


@dataclass(frozen=True)
class Result:
    workload: Workload
    error: float
    xmcl_ms: float
    peer_ms: Mapping[str, float]


def time_in_turns(xmcl: Xmcl, workload: Workload, error: float, peers: Mapping[str, Timer], rounds: int) -> Result:
    """Taking turns spreads a change in the machine's speed over all contestants."""
    timers: list[Timer] = [partial(xmcl.median_ms, workload.model, workload.inputs), *peers.values()]
    samples = [[timer() for timer in timers] for _ in range(rounds)]
    xmcl_ms, *peer_ms = (statistics.median(column) for column in zip(*samples, strict=True))
    return Result(workload, error, xmcl_ms, dict(zip(peers, peer_ms, strict=True)))


def table_heading(peers: Sequence[str]) -> str:
    columns = ["network", "batch", "error", "xmcl, ms"]
    for peer in peers:
        columns += [f"{peer}, ms", "xmcl's speed"]
    return _table_line(columns) + "\n" + _table_line(["---"] + ["---:"] * (len(columns) - 1))


def table_row(result: Result) -> str:
    batch = len(next(iter(result.workload.inputs.values())))
    cells = [result.workload.name, str(batch), f"{result.error:.1e}", f"{result.xmcl_ms:.3f}"]
    for milliseconds in result.peer_ms.values():
        cells += [f"{milliseconds:.3f}", f"{milliseconds / result.xmcl_ms:.2f}×"]
    return _table_line(cells)


def _table_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
