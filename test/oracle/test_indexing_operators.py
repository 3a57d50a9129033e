"""Indexing, selection and sampling where ONNX's conformance cases are too small or too tidy, against ONNX Runtime."""

import itertools
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from model_tools.command import CommandError, Xmcl
from model_tools.layers import make_model
from model_tools.reference import ERROR_BOUNDS, reference_outputs, relative_error

RANDOM = np.random.default_rng(0)

Operands = list[np.ndarray | None]


def reals(*shape: int) -> np.ndarray:
    """Half precision holds them exactly, so no choice depends on how they are stored."""
    return RANDOM.normal(size=shape).astype(np.float16).astype(np.float32)


def drawn(low: int, high: int, *shape: int) -> np.ndarray:
    return RANDOM.integers(low, high, shape)


def floats(*values: Any) -> np.ndarray:
    return np.array(values, np.float32)


def integers(*values: Any) -> np.ndarray:
    return np.array(values, np.int64)


def one_node(
    operator: str, opset: int, inputs: Operands, constants: Operands, outputs: int = 1, **attributes: Any
) -> tuple[bytes, dict[str, np.ndarray]]:
    """A model whose node reads the inputs and then the constants, and the inputs by name. None is left out."""
    names = ["" if operand is None else f"x{index}" for index, operand in enumerate(inputs + constants)]
    given = {name: operand for name, operand in zip(names, inputs + constants, strict=True) if operand is not None}
    fed = {name: given[name] for name in names[: len(inputs)] if name}
    results = [f"y{index}" for index in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(operator, names, results, **attributes)],
        operator,
        [helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape) for n, x in fed.items()],
        [onnx.ValueInfoProto(name=name) for name in results],
        [numpy_helper.from_array(operand, name) for name, operand in given.items() if name not in fed],
    )
    return make_model(graph, opset).SerializeToString(), fed


def error_with_exact_integers(model: bytes, inputs: dict[str, np.ndarray], xmcl: Xmcl) -> float:
    pairs = list(zip(xmcl.infer(model, inputs), reference_outputs(model, inputs), strict=True))
    for actual, expected in pairs:
        if expected.dtype.kind != "f":
            np.testing.assert_array_equal(actual, expected)
    return max(relative_error(*pair) for pair in pairs)


def case(label: str, opset: int, inputs: Operands, *constants: Any, quick: bool = False, **attributes: Any) -> Any:
    """The label starts with the operator."""
    model, fed = one_node(label.split()[0], opset, inputs, list(constants), **attributes)
    compare = partial(error_with_exact_integers, model, fed)
    return pytest.param(compare, id=label.replace(" ", "-"), marks=[] if quick else [pytest.mark.slow])


def boxes(*shape: int, extent: float) -> np.ndarray:
    corners = RANDOM.uniform(0, extent, (*shape, 2))
    return np.concatenate([corners, corners + RANDOM.uniform(0.05, 0.4, (*shape, 2)) * extent], -1).astype(np.float32)


def distinct_scores(*shape: int) -> np.ndarray:
    return RANDOM.permutation(np.linspace(-1, 1, np.prod(shape), dtype=np.float32)).reshape(shape)


TUPLES = integers([0, -1], [2, 1], [-3, 0], [1, 3])
INDEXING = [
    case("GatherND with a batch", 13, [reals(2, 3, 4, 5), drawn(-3, 3, 2, 6, 2)], batch_dims=1),
    case("GatherND of nothing", 13, [reals(3, 4), drawn(0, 3, 0, 2)]),
    case("GatherElements of a corner", 13, [reals(4, 5, 6), drawn(-5, 5, 3, 9, 2)], axis=1),
    case("ScatterND of rows", 13, [reals(3, 4, 5), TUPLES, reals(4, 5)]),
    case("ScatterND at known places", 13, [reals(3, 4, 5)], TUPLES, reals(4, 5), quick=True),
    case("ScatterND of elements", 16, [reals(3, 4), drawn(-3, 3, 5, 6, 2), reals(5, 6)], reduction="add"),
    case("ScatterElements in a corner", 18, [reals(4, 5), drawn(-4, 4, 7, 3), reals(7, 3)], reduction="max"),
    case("OneHot out of range", 11, [drawn(-8, 8, 3, 7)], integers(5), floats(-1, 2), axis=0),
    case("ReverseSequence of images", 10, [reals(3, 5, 2, 2), integers(5, 1, 3)], batch_axis=0, time_axis=1),
]

SELECTION = [
    case(
        "NonMaxSuppression of thousands",
        11,
        [boxes(2, 3000, extent=600), distinct_scores(2, 3, 3000)],
        integers(2**63 - 1),
        floats(0.3),
        floats(0.1),
        quick=True,
    ),
    case("NonMaxSuppression limited", 11, [boxes(1, 500, extent=9), distinct_scores(1, 2, 500) - 2], integers(7)),
    case("NonMaxSuppression by default", 10, [boxes(1, 5, extent=9), reals(1, 2, 5)]),
    case("NonMaxSuppression of no boxes", 11, [boxes(1, 0, extent=9), reals(1, 2, 0)], integers(7)),
    case("NonMaxSuppression of poor boxes", 11, [boxes(1, 5, extent=9), reals(1, 2, 5)], integers(7), None, floats(99)),
    case("NonZero in many blocks", 13, [np.maximum(reals(3, 50, 41), 0)]),
    case("NonZero of zeros", 13, [np.zeros((3, 4), np.float32)], quick=True),
    case("NonZero of a constant", 13, [], drawn(0, 2, 3, 4), quick=True),
    case("Compress to nothing", 11, [reals(3, 4), np.zeros(4, bool)], axis=1),
    case("TopK with ties", 11, [drawn(0, 20, 3, 700, 2)], integers(300), outputs=2, axis=1, largest=0),
    case("TopK by attribute", 9, [reals(3, 40)], outputs=2, k=5),
    case("Unique in order of appearance", 11, [drawn(-40, 40, 300)], outputs=4, sorted=0),
    case("Unique rows", 11, [drawn(0, 2, 60, 5)], outputs=4, axis=0),
]

IMAGE = reals(2, 6, 9, 11)
REGIONS = [IMAGE, boxes(12, extent=40) - 8, drawn(0, 2, 12)]
GRID_MODES = itertools.product(["nearest", "linear", "cubic"], ["zeros", "border", "reflection"], [0, 1])
SAMPLING = [
    *(
        case(
            f"GridSample {mode} {padding} {aligned} {x.ndim}",
            20,
            [x, 2 * reals(2, *[4] * (x.ndim - 2), x.ndim - 2)],
            mode=mode,
            padding_mode=padding,
            align_corners=aligned,
        )
        for mode, padding, aligned in GRID_MODES
        for x in ([IMAGE] if mode == "cubic" else [IMAGE, reals(2, 3, 4, 5, 6)])
    ),
    case("RoiAlign adaptive", 16, REGIONS, output_height=2, output_width=3, spatial_scale=0.25, quick=True),
    case("RoiAlign mostly outside", 16, REGIONS),
    case("RoiAlign max", 16, REGIONS, mode="max", output_width=2, spatial_scale=0.5),
    case("RoiAlign of no regions", 16, [IMAGE, boxes(0, extent=1), integers()]),
    case(
        "DeformConv in groups",
        19,
        [IMAGE, reals(4, 3, 2, 3), reals(2, 36, 5, 9), reals(4), reals(2, 18, 5, 9)],
        group=2,
        offset_group=3,
        strides=[2, 1],
        dilations=[1, 2],
        pads=[1, 0, 0, 2],
    ),
    case("Col2Im with gaps", 18, [reals(2, 18, 12)], integers(8, 9), integers(2, 3), strides=[3, 2], pads=[0, 1, 0, 0]),
    case(
        "MaxUnpool to an odd size",
        11,
        [reals(1, 2, 2), integers([[1, 4], [5, 8]])],
        integers(1, 2, 5),
        kernel_shape=[2],
    ),
]

WINDOW = {"kernel_shape": [3, 2], "strides": [2, 3], "pads": [1, 1, 0, 1], "dilations": [1, 2], "ceil_mode": 1}
POOLING = [
    case("MaxPool indices with ties", 12, [np.round(IMAGE)], outputs=2, **WINDOW),
    case("MaxPool indices by columns", 12, [reals(2, 2, 4, 5, 6)], outputs=2, kernel_shape=[2, 3, 2], storage_order=1),
    case("LpPool past the padding", 18, [IMAGE], p=3, quick=True, **WINDOW),
    case("GlobalLpPool", 7, [IMAGE], p=1),
]


@pytest.mark.parametrize("comparison", INDEXING + SELECTION + SAMPLING + POOLING, indirect=True)
def test_operator(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.slow
def test_mean_of_integers_rounds_down(xmcl: Xmcl) -> None:
    operands = [integers(1, -2, 5), integers(0, 1, 1), integers(2, -1, -1)]
    (means,) = xmcl.infer(*one_node("ScatterElements", 29, operands, [], reduction="mean"))
    assert means.tolist() == [1, -2, 5]


def test_absurd_regions_give_zeros(xmcl: Xmcl) -> None:
    regions = floats([0, 0, 1e30, 1e30], [-1e9, -1e9, 1e9, 1e9], [np.nan, 0, np.inf, 5], [5, 5, 1, 1])
    (pooled,) = xmcl.infer(*one_node("RoiAlign", 16, [IMAGE, regions, integers(0, 1, 99, -99)], []))
    np.testing.assert_allclose(pooled, 0, atol=1e-6)


@pytest.mark.parametrize(
    ("operator", "inputs", "constants", "message"),
    [
        ("Pad", [integers(1)], [integers(1, 1), integers(2**53 + 1)], "float64 cannot hold"),
        ("GatherND", [reals(3, 4)], [integers([0, 4])], "position 4 is not between -4 and 3"),
        ("ScatterND", [reals(3, 4)], [integers([0]), reals(1, 3)], "the updates must have shape"),
        ("TopK", [reals(3)], [integers(4)], "has no 4 best"),
        ("NonMaxSuppression", [reals(1, 3, 4), reals(1, 1, 2)], [], "do not go with scores"),
        ("Col2Im", [reals(1, 4, 5)], [integers(3, 3), integers(2, 2)], "must have shape"),
    ],
)
def test_refusal(xmcl: Xmcl, operator: str, inputs: Operands, constants: Operands, message: str) -> None:
    with pytest.raises(CommandError, match=message):
        xmcl.infer(*one_node(operator, 18, inputs, constants))
