"""ONNX Runtime's answers, and how near to them xmcl's must be."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from model_tools.command import Xmcl

ERROR_BOUNDS = {"fp32": 1e-4, "fp16": 2e-2}
QUANTIZED_ERROR_BOUND = 0.1


def open_session(model: Path | bytes, threads: int = 0, optimizes: bool = True) -> onnxruntime.InferenceSession:
    """On the CPU. Zero threads leaves their number to ONNX Runtime."""
    errors_only = 3
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if not optimizes:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # On a processor without VNNI, its usual quantised kernels saturate sums of two products at 16 bits.
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = errors_only
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def reference_outputs(model: Path | bytes, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    return open_session(model).run(None, inputs)


def relative_error(actual: np.ndarray, expected: np.ndarray) -> float:
    """The L2 error over the reference's L2 norm, which has a floor so that an output near zero can be judged.

    It is infinite if the shapes or types differ or if there is a NaN.
    """
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return math.inf
    exact = expected.astype(np.float64)
    scale = max(float(np.linalg.norm(exact)), 0.02 * math.sqrt(max(exact.size, 1)))
    error = float(np.linalg.norm(actual - exact)) / scale
    return math.inf if math.isnan(error) else error


def worst_error(actual: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> float:
    return max(relative_error(*pair) for pair in zip(actual, expected, strict=True))


def error_against_reference(model: Path | bytes, inputs: Mapping[str, np.ndarray], xmcl: Xmcl) -> float:
    return worst_error(xmcl.infer(model, inputs), reference_outputs(model, inputs))
