"""Quantised operators and transposed convolution, where ONNX's conformance cases end, against ONNX Runtime."""

from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from model_tools.command import CommandError, Xmcl
from model_tools.reference import ERROR_BOUNDS, error_against_reference, reference_outputs

RANDOM = np.random.default_rng(0)
SHAPE = (2, 4, 5, 7)


def normal(*shape: int) -> np.ndarray:
    return RANDOM.normal(size=shape).astype(np.float32)


def unsigned(*shape: int, lowest: int = 0) -> np.ndarray:
    return RANDOM.integers(lowest, 256, shape, np.uint8)


def signed(*shape: int) -> np.ndarray:
    """Small enough that ONNX Runtime's 16-bit sums of pairs cannot saturate."""
    return RANDOM.integers(-63, 64, shape, np.int8)


def biases(count: int) -> np.ndarray:
    return RANDOM.integers(-3000, 3000, count, np.int32)


def scales(*shape: int) -> np.ndarray:
    return RANDOM.uniform(0.005, 0.02, shape).astype(np.float32)


def uint8(scale: float, zero_point: int) -> tuple[np.ndarray, np.ndarray]:
    return np.array(scale, np.float32), np.array(zero_point, np.uint8)


def result_type(name: str) -> int:
    if name.endswith("Integer"):
        return TensorProto.INT32
    return TensorProto.UINT8 if name.startswith(("Q", "Resize")) and name != "QAttention" else TensorProto.FLOAT


def one_node(operator: str, operands: tuple[np.ndarray | None, ...], variable: int, **attributes: Any) -> bytes:
    """One operand is the input x. The others are constants, of which None is left out."""
    names = ["" if operand is None else f"c{index}" for index, operand in enumerate(operands)]
    names[variable] = "x"
    x = operands[variable]
    domain, _, name = operator.rpartition(".")
    graph = helper.make_graph(
        [helper.make_node(name, names, ["y"], domain=domain, **attributes)],
        name,
        [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)],
        [helper.make_tensor_value_info("y", result_type(name), None)],
        [numpy_helper.from_array(value, key) for key, value in zip(names, operands, strict=True) if key[:1] == "c"],
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def steps_off(model: bytes, inputs: dict[str, np.ndarray], xmcl: Xmcl) -> float:
    (actual,), (expected,) = xmcl.infer(model, inputs), reference_outputs(model, inputs)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    return np.abs(actual.astype(np.int64) - expected).max()


def case(measure: Any, operator: str, *operands: Any, variable: int = 0, quick: bool = False, **attributes: Any) -> Any:
    check = partial(measure, one_node(operator, operands, variable, **attributes), {"x": operands[variable]})
    return pytest.param(check, id=operator, marks=[] if quick else [pytest.mark.slow])


float_case = partial(case, error_against_reference)
integer_case = partial(case, steps_off)
transposed = partial(float_case, "ConvTranspose")

TRANSPOSED = [
    transposed(
        *(normal(*SHAPE), normal(4, 3, 3, 2), normal(6)),
        group=2,
        strides=[2, 3],
        dilations=[3, 2],
        pads=[3, 0, 1, 2],
        output_padding=[1, 2],
        quick=True,
    ),
    transposed(normal(*SHAPE), normal(4, 5, 4, 4), normal(5), strides=[2, 2], pads=[1, 1, 1, 1]),
    transposed(normal(*SHAPE), normal(4, 1, 1, 3), normal(4), group=4, strides=[3, 1], dilations=[1, 2]),
    transposed(normal(*SHAPE), normal(4, 2, 2, 2), strides=[2, 1], pads=[5, 3, 0, 2]),
    transposed(normal(*SHAPE), normal(4, 2, 3, 4), strides=[2, 3], auto_pad="SAME_UPPER"),
    transposed(normal(*SHAPE), normal(4, 2, 3, 4), strides=[2, 3], auto_pad="SAME_LOWER"),
    transposed(normal(*SHAPE), normal(4, 2, 3, 4), strides=[2, 3], output_shape=[10, 21]),
    transposed(normal(1, 3, 9), normal(3, 2, 5), normal(2), strides=[4], pads=[2, 1]),
    transposed(normal(1, 2, 3, 2, 4), normal(2, 3, 2, 3, 2), normal(3), strides=[2, 2, 3], pads=[0, 1, 0, 1, 0, 0]),
]

IMAGE = (unsigned(*SHAPE), *uint8(0.031, 120))
OUTPUT = uint8(0.047, 101)

FLOAT_RESULTS = [
    float_case("DequantizeLinear", signed(3, 10), scales(3, 3), signed(3, 3), block_size=4),
    float_case("com.microsoft.DequantizeLinear", signed(3, 10), scales(3), signed(3), axis=0),
    float_case("com.microsoft.DynamicQuantizeMatMul", normal(2, 3, 9), signed(9, 5), scales(5), signed(5), normal(5)),
    float_case(
        "com.microsoft.MatMulIntegerToFloat",
        *(unsigned(2, 3, 9), signed(9, 5), scales(1), scales(5), unsigned(1), signed(5), normal(5)),
    ),
    *(
        float_case("com.microsoft.MatMulNBits", normal(2, 40), *operands, K=40, N=5, block_size=16, bits=bits)
        for bits, operands in [
            (4, [unsigned(5, 3, 8), scales(5, 3)]),
            (4, [unsigned(5, 3, 8), scales(15), unsigned(10), None, normal(5)]),
            (4, [unsigned(5, 3, 8), scales(5, 3), normal(5, 3)]),
            (2, [unsigned(5, 3, 4), scales(5, 3), unsigned(5, 1)]),
        ]
    ),
    float_case(
        "com.microsoft.QAttention",
        *(unsigned(2, 5, 8), signed(8, 24), normal(24), scales(1), scales(24)),
        *(np.array([5, 3], np.int32), unsigned(1), signed(24)),
        num_heads=2,
    ),
]

QUANTIZED_RESULTS = [
    integer_case("Resize", IMAGE[0], None, np.array([1, 1, 2, 1.5], np.float32), mode="linear"),
    integer_case("com.microsoft.QLinearWhere", normal(7) < 0, *IMAGE, unsigned(5, 1), *OUTPUT, *OUTPUT, variable=1),
    integer_case("QuantizeLinear", normal(10, 3), scales(3, 3), unsigned(3, 3), axis=0, block_size=4),
    integer_case("com.microsoft.QuantizeLinear", normal(*SHAPE), *OUTPUT),
    integer_case(
        "QLinearConv",
        *(*IMAGE, signed(6, 2, 3, 3), scales(6), np.zeros(6, np.int8), *OUTPUT, biases(6)),
        group=2,
        pads=[1, 1, 1, 1],
        quick=True,
    ),
    integer_case("QLinearMatMul", *IMAGE, signed(7, 3), scales(3), signed(3), *OUTPUT),
    integer_case(
        "com.microsoft.QGemm",
        *(unsigned(9, 3), *IMAGE[1:], signed(5, 9), scales(5), signed(5), biases(5), *OUTPUT),
        transA=1,
        transB=1,
        alpha=0.5,
    ),
    integer_case("com.microsoft.QLinearAdd", *IMAGE, unsigned(4, 1, 1), *uint8(0.01, 9), *OUTPUT, quick=True),
    integer_case("com.microsoft.QLinearMul", *IMAGE, unsigned(7), *uint8(0.01, 99), *OUTPUT),
    integer_case("com.microsoft.QLinearSigmoid", *IMAGE, *uint8(1 / 256, 0)),
    integer_case("com.microsoft.QLinearLeakyRelu", *IMAGE, *OUTPUT, alpha=0.3),
    *(
        integer_case("com.microsoft.QLinearSoftmax", *IMAGE, *uint8(1 / 256, 0), axis=2, opset=opset)
        for opset in (11, 13)
    ),
    *(
        integer_case(f"com.microsoft.{name}", *IMAGE, *OUTPUT, channels_last=last, **attributes)
        for name, attributes in [
            ("QLinearGlobalAveragePool", {}),
            ("QLinearAveragePool", {"kernel_shape": [3, 2], "strides": [2, 2], "pads": [1, 0, 1, 1]}),
        ]
        for last in (0, 1)
    ),
    integer_case("com.microsoft.QLinearConcat", *OUTPUT, *IMAGE, unsigned(2, 3, 5, 7), *OUTPUT, variable=2, axis=1),
]

# The sums of these pass 2^24, where float32 stops being exact.
DEEP_SUMS = [
    integer_case("MatMulInteger", unsigned(3, 700, lowest=200), unsigned(700, 5, lowest=200), quick=True),
    integer_case("MatMulInteger", unsigned(3, 700, lowest=200), unsigned(700, 5, lowest=200), variable=1),
    integer_case(
        "ConvInteger",
        *(unsigned(1, 150, 4, 4, lowest=200), unsigned(4, 75, 3, 3, lowest=200), np.array(3, np.uint8)),
        group=2,
        pads=[1, 1, 1, 1],
    ),
]


@pytest.mark.parametrize("comparison", TRANSPOSED + FLOAT_RESULTS, indirect=True)
def test_float_result(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize("comparison", QUANTIZED_RESULTS, indirect=True)
def test_quantized_result_is_within_one_step(comparison: Future[float]) -> None:
    assert comparison.result() <= 1


@pytest.mark.parametrize("comparison", DEEP_SUMS, indirect=True)
def test_integer_sum_is_exact(comparison: Future[float]) -> None:
    assert comparison.result() == 0


@pytest.mark.parametrize(
    ("operator", "operands", "attributes", "message"),
    [
        ("DequantizeLinear", (signed(3, 10), scales(4)), {}, "do not fit axis 1"),
        ("DequantizeLinear", (signed(3, 10), scales(3, 2)), {"block_size": 4}, "of shape 3x3, not 3x2"),
        ("DequantizeLinear", (signed(3), *uint8(1, 0)), {}, "int8 and uint8"),
        ("ConvTranspose", (normal(*SHAPE), normal(3, 1, 2, 2)), {}, "do not fit an input"),
        ("ConvTranspose", (normal(*SHAPE), normal(4, 1, 2, 2)), {"pads": [9, 0, 0, 0]}, "output's shape"),
        ("ConvTranspose", (normal(*SHAPE), normal(4, 1, 2, 2)), {"strides": [2**28, 1]}, "is not supported"),
    ],
)
def test_misfit_is_refused(
    xmcl: Xmcl, operator: str, operands: tuple[np.ndarray, ...], attributes: dict[str, Any], message: str
) -> None:
    with pytest.raises(CommandError, match=rf"\({operator}\): .*{message}"):
        xmcl.infer(one_node(operator, operands, 0, **attributes), {"x": operands[0]})
