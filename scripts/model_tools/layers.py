"""Writes a classifier as an ONNX model, a layer at a time, the way each opset spells it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from model_tools.weights import Weights

CLASSES = 1000
IMAGE_SHAPE = (3, 224, 224)


@dataclass(frozen=True)
class Tensor:
    name: str
    channels: int


class Layers:
    def __init__(self, opset: int, weights: Weights) -> None:
        self.image = Tensor("input", IMAGE_SHAPE[0])
        self._opset = opset
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []

    def node(self, operator: str, x: Tensor, *others: str, **attributes: Any) -> Tensor:
        """An operator that keeps the number of channels."""
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, [x.name, *others], [name], name, **attributes))
        return Tensor(name, x.channels)

    def convolution(
        self,
        x: Tensor,
        name: str,
        channels: int,
        size: int,
        stride: int = 1,
        groups: int = 1,
        bias: bool = False,
        padding: int | None = None,
    ) -> Tensor:
        operands = [self.parameter(f"{name}.weight", channels, x.channels // groups, size, size)]
        if bias:
            operands.append(self.parameter(f"{name}.bias", channels))
        window = {
            "kernel_shape": [size] * 2,
            "strides": [stride] * 2,
            "pads": [size // 2 if padding is None else padding] * 4,
        }
        return Tensor(self.node("Conv", x, *operands, group=groups, **window).name, channels)

    def batch_norm(self, x: Tensor, name: str) -> Tensor:
        parts = ("weight", "bias", "running_mean", "running_var")
        return self.node("BatchNormalization", x, *(self.parameter(f"{name}.{part}", x.channels) for part in parts))

    def linear(self, x: Tensor, name: str, channels: int) -> Tensor:
        weight = self.parameter(f"{name}.weight", channels, x.channels)
        bias = self.parameter(f"{name}.bias", channels)
        return Tensor(self.node("Gemm", x, weight, bias, transB=1).name, channels)

    def dense(self, x: Tensor, name: str, channels: int) -> Tensor:
        """Along the last axis, as exporters spell it for more than two axes."""
        product = self.node("MatMul", x, self._constant(self._weights(f"{name}.weight", (channels, x.channels)).T))
        return Tensor(self.node("Add", product, self.parameter(f"{name}.bias", channels)).name, channels)

    def layer_norm(self, x: Tensor, name: str) -> Tensor:
        parts = (self.parameter(f"{name}.{part}", x.channels) for part in ("weight", "bias"))
        return self.node("LayerNormalization", x, *parts, epsilon=1e-6)

    def with_number(self, operator: str, x: Tensor, number: float) -> Tensor:
        return self.node(operator, x, self._constant(np.array(number, np.float32)))

    def with_integers(self, operator: str, x: Tensor, integers: int | Sequence[int], **attributes: Any) -> Tensor:
        return self.node(operator, x, self._constant(np.array(integers, np.int64)), **attributes)

    def gelu(self, x: Tensor) -> Tensor:
        gate = self.with_number("Add", self.node("Erf", self.with_number("Div", x, math.sqrt(2))), 1)
        return self.with_number("Mul", self.node("Mul", x, gate.name), 0.5)

    def relu(self, x: Tensor) -> Tensor:
        return self.node("Relu", x)

    def relu6(self, x: Tensor) -> Tensor:
        if self._opset < 11:
            return self.node("Clip", x, min=0.0, max=6.0)
        return self.node("Clip", x, *(self._constant(np.array(bound, np.float32)) for bound in (0, 6)))

    def hard_sigmoid(self, x: Tensor) -> Tensor:
        return self.node("HardSigmoid", x, alpha=1 / 6)

    def hard_swish(self, x: Tensor) -> Tensor:
        if self._opset < 14:
            return self.node("Mul", x, self.hard_sigmoid(x).name)
        return self.node("HardSwish", x)

    def global_average(self, x: Tensor) -> Tensor:
        if self._opset < 18:
            return self.node("GlobalAveragePool", x)
        return self.node("ReduceMean", x, self._constant(np.array([-1, -2], np.int64)))

    def pooled_features(self, x: Tensor) -> Tensor:
        return self.node("Flatten", self.global_average(x))

    def finish(self, name: str, logits: Tensor) -> onnx.ModelProto:
        def declare(tensor: str, shape: Sequence[int]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(tensor, onnx.TensorProto.FLOAT, [1, *shape])

        nodes = [*self._nodes, helper.make_node("Identity", [logits.name], ["logits"])]
        inputs = [declare(self.image.name, IMAGE_SHAPE)]
        graph = helper.make_graph(nodes, name, inputs, [declare("logits", [logits.channels])], self._initializers)
        return make_model(graph, self._opset)

    def parameter(self, name: str, *shape: int) -> str:
        return self._constant(self._weights(name, shape), name)

    def _constant(self, value: np.ndarray, name: str = "") -> str:
        name = name or f"constant_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(value, name))
        return name


def make_model(graph: onnx.GraphProto, opset: int) -> onnx.ModelProto:
    """Declares the oldest file format that will do, since ONNX Runtime refuses one newer than itself."""
    imports = [helper.make_opsetid("", opset)]
    first_with_plain_initializers = 4
    version = max(helper.find_min_ir_version_for(imports), first_with_plain_initializers)
    return helper.make_model(graph, opset_imports=imports, ir_version=version)
