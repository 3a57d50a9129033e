"""Old opsets and mixes of modes that ONNX's conformance cases leave out, against ONNX Runtime."""

import itertools
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from model_tools.command import Xmcl
from model_tools.layers import make_model
from model_tools.reference import ERROR_BOUNDS, error_against_reference

RANDOM = np.random.default_rng(0)
INPUT = RANDOM.normal(size=(2, 3, 7, 10)).astype(np.float32)


def floats(*values: float) -> np.ndarray:
    return np.array(values, np.float32)


def integers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def positive(*shape: int) -> np.ndarray:
    return RANDOM.uniform(0.5, 1.5, shape).astype(np.float32)


def case(operator: str, opset: int, *constants: np.ndarray | None, slow: bool = False, **attributes: Any) -> Any:
    """One node that reads INPUT and then the constants, of which None is left out."""
    names = ["" if constant is None else f"c{index}" for index, constant in enumerate(constants)]
    graph = helper.make_graph(
        [helper.make_node(operator, ["x", *names], ["y"], **attributes)],
        operator,
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, INPUT.shape)],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [
            numpy_helper.from_array(value, name)
            for name, value in zip(names, constants, strict=True)
            if value is not None
        ],
    )
    label = "-".join(map(str, [operator, opset, *attributes.values()]))
    compare = partial(error_against_reference, make_model(graph, opset).SerializeToString(), {"x": INPUT})
    return pytest.param(compare, id=label, marks=[pytest.mark.slow] if slow else [])


OLD_OPSETS = [
    case("Softmax", 11, axis=1),
    case("Softmax", 13, axis=1),
    case("LogSoftmax", 11, axis=-2),
    case("Clip", 7, min=-0.5),
    case("Slice", 9, starts=[1, -4], ends=[1000, -1], axes=[3, 2]),
    case("Pad", 7, pads=[0, 0, 1, 2, 0, 1, 3, 0], value=1.5),
    case("Unsqueeze", 11, axes=[-1, 0]),
    case("ReduceSum", 11, axes=[3, 1], keepdims=0),
    case("BatchNormalization", 7, *(positive(3, 7, 10) for _ in range(4)), spatial=0),
    case("Upsample", 7, scales=[1.0, 1.0, 2.0, 1.5]),
    case("Upsample", 9, floats(1, 1, 2, 1.5), mode="linear"),
    case("Resize", 10, floats(1, 1, 0.6, 1.7), mode="nearest"),
    case("Resize", 11, floats(), floats(1, 1, 0.6, 1.7), coordinate_transformation_mode="tf_half_pixel_for_nn"),
]

WINDOWS = [
    case("Conv", 11, positive(6, 1, 2, 3), positive(6), group=3, strides=[2, 3], auto_pad="SAME_UPPER"),
    case("Conv", 11, positive(5, 3, 4, 2), strides=[2, 1], auto_pad="SAME_LOWER"),
    case("Conv", 11, positive(5, 3, 2, 3), dilations=[2, 3], pads=[0, 1, 2, 3]),
    case("MaxPool", 12, kernel_shape=[2, 3], strides=[2, 3], auto_pad="VALID"),
    case("MaxPool", 12, kernel_shape=[2, 3], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1),
    case("AveragePool", 19, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1, count_include_pad=1),
    case("AveragePool", 19, kernel_shape=[4, 3], strides=[2, 2], auto_pad="SAME_LOWER"),
    case("Pad", 18, integers(-1, 2, 3, -2), None, integers(-1, 2), mode="edge"),
    case("Slice", 13, integers(-1, 9), integers(-(2**63), 0), integers(2, 3), integers(-2, -3)),
]

INTERPOLATIONS: list[dict[str, Any]] = [
    *({"nearest_mode": rounding} for rounding in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")),
    {"mode": "linear"},
    {"mode": "cubic"},
    {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1},
]
MAPPINGS = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]
# A scale that is exact in binary leaves no choice of a neighbour to rounding errors.
TARGETS = [(floats(1, 1, 0.625, 1.75), None), (None, integers(2, 3, 14, 1))]
RESIZES = [
    case("Resize", 19, None, *target, slow=index % 9 != 0, coordinate_transformation_mode=mapping, **interpolation)
    for index, (mapping, interpolation, target) in enumerate(itertools.product(MAPPINGS, INTERPOLATIONS, TARGETS))
]


@pytest.mark.parametrize("comparison", OLD_OPSETS + WINDOWS + RESIZES, indirect=True)
def test_operator(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]
