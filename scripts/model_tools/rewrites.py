"""What ONNX Runtime's own tools make of a model."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

Inputs = Mapping[str, np.ndarray]


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, samples: Iterable[Inputs]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> Inputs | None:
        return next(self._samples, None)


def quantize_to_qdq(source: Path, target: Path, sample: Inputs) -> None:
    quantization.quantize_static(source, target, _Samples([sample]), per_channel=True)


def quantize_to_operators(source: Path, target: Path, sample: Inputs) -> None:
    form, activations = quantization.QuantFormat.QOperator, quantization.QuantType.QUInt8
    quantization.quantize_static(source, target, _Samples([sample]), quant_format=form, activation_type=activations)


def quantize_dynamically(source: Path, target: Path, _sample: Inputs) -> None:
    quantization.quantize_dynamic(source, target, op_types_to_quantize=["MatMul"])


def optimize(source: Path, target: Path, _sample: Inputs) -> None:
    """The extended level brings in the fused operators of com.microsoft."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    # Given a path, it would leave the result pointing at the source's file of weights.
    onnxruntime.InferenceSession(onnx.load(source).SerializeToString(), options, providers=["CPUExecutionProvider"])
