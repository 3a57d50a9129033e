"""Seeded random graphs against ONNX Runtime: fused, unfused, and as a batch."""

from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from random_graphs import RandomGraph, run_unoptimized

from model_tools.command import Xmcl
from model_tools.reference import ERROR_BOUNDS, worst_error

QUICK_SEEDS = 1
SEEDS = 32


def compare(seed: int, xmcl: Xmcl) -> float:
    graph = RandomGraph(seed)
    items = [graph.noise(graph.input_shape) for _ in range(3)]
    expected = [run_unoptimized(graph.model, item) for item in items]
    batched = [np.concatenate(outputs) for outputs in zip(*expected, strict=True)]
    return max(
        worst_error(xmcl.infer(graph.model, {"x": items[0]}), expected[0]),
        worst_error(replace(xmcl, fuses=False).infer(graph.model, {"x": items[0]}), expected[0]),
        worst_error(xmcl.infer(graph.model, {"x": np.concatenate(items)}), batched),
    )


CASES = [
    pytest.param(partial(compare, seed), id=f"seed{seed}", marks=[] if seed < QUICK_SEEDS else [pytest.mark.slow])
    for seed in range(SEEDS)
]


@pytest.mark.parametrize("comparison", CASES, indirect=True)
def test_random_graph(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]
