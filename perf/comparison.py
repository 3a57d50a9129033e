"""Times xmcl and its peers in turn, and lays out the results."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from model_tools.command import Xmcl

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

    def timer_of(self, xmcl: Xmcl) -> Timer:
        return partial(xmcl.median_ms, self.model, self.inputs)


def time_in_turns(timers: Mapping[str, Timer], rounds: int) -> dict[str, float]:
    """Taking turns spreads a change in the machine's speed over all contestants."""
    samples = [[timer() for timer in timers.values()] for _ in range(rounds)]
    return dict(zip(timers, map(statistics.median, zip(*samples, strict=True)), strict=True))


def table_heading(columns: Sequence[str]) -> str:
    return table_line(columns) + "\n" + table_line(["---"] + ["---:"] * (len(columns) - 1))


def table_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
