"""TFLite's operators against LiteRT, and files that must be refused."""

from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import ActivationFunctionType as Activation
from ai_edge_litert.schema_py_generated import MirrorPadMode, Padding
from flatbuffers import flexbuffers
from tflite_models import ModelWriter, Tensor, constant, litert_outputs, options, sparse

from model_tools.command import CommandError, Xmcl
from model_tools.reference import ERROR_BOUNDS, worst_error

RANDOM = np.random.default_rng(0)
SHAPE = (2, 6, 9, 4)
FLOAT, BOOL, INT32 = Tensor(), Tensor(np.bool_), Tensor(np.int32)
IMAGE = Tensor(shape=SHAPE)
INT8 = Tensor(np.int8, SHAPE, scales=[0.02], zero_point=-9)
COARSE_INT8 = Tensor(np.int8, scales=[0.0731], zero_point=5)
UINT8 = Tensor(np.uint8, SHAPE, scales=[0.02], zero_point=120)
# Stands for the image among an operator's inputs.
X = None


def normal(*shape: int) -> Tensor:
    return constant(RANDOM.normal(size=shape).astype(np.float32))


def ints(*values: Any) -> Tensor:
    return constant(np.array(values, np.int32))


def scalar(value: float, dtype: Any = np.int32) -> Tensor:
    return constant(np.array(value, dtype))


def real(value: float) -> Tensor:
    return scalar(value, np.float32)


def int8_layer(*shape: int, axis: int = 0) -> tuple[Tensor, Tensor]:
    """Weights with a scale for each filter, and the bias that goes with them and an INT8 input."""
    scales = RANDOM.uniform(0.002, 0.006, shape[axis])
    weights = constant(RANDOM.integers(-127, 128, shape, np.int8), scales=scales, axis=axis)
    return weights, constant(RANDOM.integers(-9000, 9000, shape[axis], np.int32), scales=scales * INT8.scales[0])


def window(kind: str, padding: int, height: int, width: int, **fields: Any) -> Any:
    return options(kind, padding=padding, strideH=height, strideW=width, **fields)


def compare(model: bytes, x: np.ndarray, xmcl: Xmcl, delegate: bool = False) -> float:
    """For quantised results, the error is in steps."""
    actual, expected = xmcl.infer(model, {"x": x}), litert_outputs(model, {"x": x}, delegate)
    if expected[0].dtype not in (np.int8, np.uint8, np.int16):
        return worst_error(actual, expected)
    assert [(y.dtype, y.shape) for y in actual] == [(y.dtype, y.shape) for y in expected]
    return max(np.abs(ours.astype(int) - theirs).max() for ours, theirs in zip(actual, expected, strict=True))


def case(
    name: str,
    *inputs: Tensor | None,
    table: Any = None,
    source: Tensor = IMAGE,
    results: tuple[Tensor, ...] = (FLOAT,),
    positive: bool = False,
    quick: bool = False,
) -> Any:
    """The operator is applied to the input and to a layer's result, since those are held in different layouts."""
    writer = ModelWriter(source)
    unit_pool = window("Pool2D", Padding.VALID, 1, 1, filterHeight=1, filterWidth=1)
    outputs = []
    for image in [writer.input, *writer.add("MAX_POOL_2D", [writer.input], [source], unit_pool)]:
        outputs += writer.add(name, [image if given is X else given for given in inputs or [X]], results, table)
    if source.scales:
        x = RANDOM.integers(0, 256, SHAPE).astype(source.dtype)
    else:
        x = RANDOM.uniform(0.1 if positive else -7, 7, SHAPE).astype(source.dtype)
    delegate = isinstance(table, bytes)
    check = partial(compare, writer.finish(outputs), x, delegate=delegate)
    return pytest.param(check, id=name, marks=[] if quick else [pytest.mark.slow])


def plain_case(
    name: str, x: np.ndarray, *inputs: Tensor | None, table: Any = None, results: tuple[Tensor, ...] = (FLOAT,)
) -> Any:
    """For an input that is not an image."""
    writer = ModelWriter(Tensor(x.dtype, x.shape))
    outputs = writer.add(name, [writer.input if given is X else given for given in inputs], results, table)
    return pytest.param(partial(compare, writer.finish(outputs), x), id=name, marks=[pytest.mark.slow])


def unpooling() -> Any:
    """Only together do the two have a meaning: the delegate holds the places in a form of its own."""
    table = np.array([2, 3, 2, 3, 2, 0, 0, 0, 0, 0], np.int32).tobytes()
    writer = ModelWriter(IMAGE)
    pooled = writer.add("MaxPoolingWithArgmax2D", [writer.input], [Tensor(shape=(2, 3, 3, 4))] * 2, table)
    model = writer.finish(writer.add("MaxUnpooling2D", pooled, [IMAGE], table))
    check = partial(compare, model, normal(*SHAPE).contents, delegate=True)
    return pytest.param(check, id="MaxUnpooling2D", marks=[pytest.mark.slow])


def suppression(version: int, room: int) -> Any:
    corners = RANDOM.random((30, 2), np.float32)
    inputs = [constant(np.hstack([corners, corners + 0.4])), X, scalar(room), *map(real, [0.3, 0.2, 0][: version - 2])]
    results = (INT32, INT32) if version == 4 else (INT32, FLOAT, INT32)
    return plain_case(f"NON_MAX_SUPPRESSION_V{version}", RANDOM.random(30, np.float32), *inputs, results=results)


def strided_slice(begin: Tensor, end: Tensor, strides: Tensor, quick: bool = False, **masks: int) -> Any:
    return case("STRIDED_SLICE", X, begin, end, strides, table=options("StridedSlice", **masks), quick=quick)


RELU6 = {"fusedActivationFunction": Activation.RELU6}
WHOLE = RANDOM.integers(-9, 9, (5, 4), np.int32)
FLAGS = WHOLE < 0
PADDINGS = ints([0, 0], [1, 2], [3, 0], [0, 1])

ELEMENTWISE = [
    *map(case, ["ABS", "CEIL", "COS", "ELU", "EXP", "FLOOR", "HARD_SWISH", "LOGISTIC", "NEG", "ROUND", "SIN"]),
    *map(case, ["RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "SIGN", "SQUARE", "TANH"]),
    *(case(name, positive=True) for name in ["LOG", "RSQRT", "SQRT"]),
    *(case(name, X, normal(9, 1), table=options(name.title(), **RELU6)) for name in ["ADD", "SUB", "MUL", "DIV"]),
    *(case(name, X, normal(4)) for name in ["MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE", "FLOOR_DIV", "FLOOR_MOD"]),
    *(case(name, X, normal(*SHAPE)) for name in ["ADD_N", "ATAN2"]),
    *(plain_case(name, WHOLE, X, ints(3, -3, 7, -1), results=(INT32,)) for name in ["FLOOR_DIV", "FLOOR_MOD"]),
    *(plain_case(name, FLAGS, X, constant(FLAGS[0]), results=(BOOL,)) for name in ["LOGICAL_AND", "LOGICAL_OR"]),
    plain_case("LOGICAL_NOT", FLAGS, X, results=(BOOL,)),
    case("SELECT", constant(np.array([True, False])), X, normal(*SHAPE)),
    *(
        case(name, X, normal(4), results=(BOOL,))
        for name in ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]
    ),
    case("ADD", normal(3, 1, 1, 1, 4), X, table=options("Add")),
    case("POW", X, real(1.5), positive=True),
    case("PRELU", X, normal(1, 1, 4)),
    case("LEAKY_RELU", table=options("LeakyRelu", alpha=0.2)),
    *(case("GELU", table=options("Gelu", approximate=approximate)) for approximate in (False, True)),
    case("SELECT_V2", constant(RANDOM.random((9, 4)) < 0.5), X, normal(4)),
    case("CAST", results=(INT32,)),
    case("CAST", source=UINT8),
    case("DEQUANTIZE", source=INT8),
]

LAYERS = [
    case("CONV_2D", X, normal(5, 3, 2, 4), normal(5), table=window("Conv2D", Padding.SAME, 2, 3, **RELU6)),
    case("CONV_2D", X, normal(6, 2, 3, 2), normal(6), table=window("Conv2D", Padding.VALID, 1, 1, dilationWFactor=2)),
    case(
        "DEPTHWISE_CONV_2D",
        *(X, normal(1, 3, 2, 8), normal(8)),
        table=window("DepthwiseConv2D", Padding.SAME, 1, 1, depthMultiplier=2, dilationHFactor=2),
    ),
    case(
        "TRANSPOSE_CONV",
        *(ints(2, 12, 26, 3), normal(3, 3, 4, 4), X, normal(3)),
        table=window("TransposeConv", Padding.SAME, 2, 3, **RELU6),
    ),
    case(
        "TRANSPOSE_CONV", ints(2, 13, 11, 3), normal(3, 3, 3, 4), X, table=window("TransposeConv", Padding.VALID, 2, 1)
    ),
    case(
        "Convolution2DTransposeBias",
        *(X, normal(3, 2, 2, 4), normal(3)),
        table=np.array([2, 2, 2], np.int32).tobytes(),
        results=(Tensor(shape=(2, 12, 18, 3)),),
    ),
    *(
        case(name, table=window("Pool2D", Padding.SAME, 2, 2, filterHeight=3, filterWidth=4))
        for name in ["AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D"]
    ),
    unpooling(),
    plain_case(
        "CONV_3D",
        *(normal(1, 5, 6, 7, 3).contents, X, normal(2, 3, 2, 3, 4), normal(4)),
        table=window("Conv3D", Padding.SAME, 2, 3, strideD=1, dilationDFactor=2, **RELU6),
    ),
    *(
        case(name, X, size, table=options(kind, **mode))
        # At the larger sizes, rounding decides between two neighbours.
        for size in [ints(15, 4), ints(37, 39), ints(74, 83)]
        for name, kind in [("RESIZE_BILINEAR", "ResizeBilinear"), ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor")]
        for mode in [{}, {"alignCorners": True}, {"halfPixelCenters": True}]
    ),
    case("FULLY_CONNECTED", X, normal(5, 36), normal(5), table=options("FullyConnected", **RELU6)),
    case("FULLY_CONNECTED", X, normal(5, 4), table=options("FullyConnected", keepNumDims=True)),
    case("BATCH_MATMUL", X, normal(6, 5, 9), table=options("BatchMatMul", adjX=True, adjY=True)),
]

REDUCTIONS = [
    *(case(name, X, ints(1, -2), table=options("Reducer")) for name in ["MEAN", "SUM", "REDUCE_MAX"]),
    *(case(name, X, ints(3), table=options("Reducer", keepDims=True)) for name in ["REDUCE_MIN", "REDUCE_PROD"]),
    case("ARG_MAX", X, ints(3), table=options("ArgMax", outputType=2), results=(INT32,)),
    case("ARG_MIN", X, ints(1), table=options("ArgMin", outputType=4), results=(Tensor(np.int64),)),
    case("TOPK_V2", X, scalar(2), results=(FLOAT, INT32)),
    case("SOFTMAX", table=options("Softmax", beta=0.5)),
    case("LOG_SOFTMAX"),
    case(
        "LOCAL_RESPONSE_NORMALIZATION",
        table=options("LocalResponseNormalization", radius=1, bias=2, alpha=0.3, beta=0.7),
    ),
    *(case("CUMSUM", X, scalar(-2), table=options("Cumsum", exclusive=on, reverse=on)) for on in (False, True)),
    *(
        plain_case(name, FLAGS, X, ints(1), table=options("Reducer"), results=(BOOL,))
        for name in ["REDUCE_ALL", "REDUCE_ANY"]
    ),
    suppression(4, room=40),
    suppression(5, room=5),
    case("L2_NORMALIZATION", table=options("L2Norm")),
]

MOVEMENTS = [
    case("RESHAPE", X, ints(2, -1, 3)),
    case("RESHAPE", table=options("Reshape", newShape=[-1, 8])),
    case("SQUEEZE", table=options("Squeeze")),
    case("EXPAND_DIMS", X, scalar(-2)),
    case("SHAPE", table=options("Shape", outType=2), results=(INT32,)),
    case("TRANSPOSE", X, ints(2, 0, 3, 1)),
    case("CONCATENATION", X, normal(2, 6, 2, 4), X, table=options("Concatenation", axis=-2)),
    case("PACK", X, normal(*SHAPE), table=options("Pack", valuesCount=2, axis=-1)),
    case("UNPACK", table=options("Unpack", num=4, axis=3), results=(FLOAT,) * 4),
    case("BROADCAST_TO", X, ints(2, *SHAPE)),
    case("TILE", X, ints(1, 2, 1, 3)),
    case("PAD", X, PADDINGS),
    case("PADV2", X, PADDINGS, real(-3)),
    case("MIRROR_PAD", X, PADDINGS, table=options("MirrorPad", mode=MirrorPadMode.REFLECT)),
    case("MIRROR_PAD", X, PADDINGS, table=options("MirrorPad", mode=MirrorPadMode.SYMMETRIC)),
    case("DEPTH_TO_SPACE", table=options("DepthToSpace", blockSize=2)),
    case("SPACE_TO_DEPTH", table=options("SpaceToDepth", blockSize=3)),
    case("SPACE_TO_BATCH_ND", X, ints(4, 2), ints([0, 2], [1, 0])),
    case("BATCH_TO_SPACE_ND", X, ints(1, 2), ints([0, 2], [3, 1])),
    case("SLICE", X, ints(1, 2, 0, 1), ints(1, -1, 5, 2)),
    strided_slice(ints(0, -1, 1, 0), ints(0, 1, 99, 0), ints(1, -2, 3, -1), beginMask=9, endMask=9, quick=True),
    strided_slice(
        ints(1, 0, 0, -1), ints(2, 0, 0, 0), ints(1, 1, 1, 1), ellipsisMask=2, newAxisMask=4, shrinkAxisMask=8
    ),
    case("SPLIT", scalar(2), X, table=options("Split", numSplits=3), results=(FLOAT,) * 3),
    case("SPLIT_V", X, ints(1, -1), scalar(-1), table=options("SplitV", numSplits=2), results=(FLOAT,) * 2),
    case("GATHER", X, ints([4, 0], [1, 1]), table=options("Gather", axis=2)),
    case("GATHER", X, ints([4, 0, 8], [1, 1, 2]), table=options("Gather", axis=2, batchDims=1)),
    case("GATHER_ND", X, ints([1, 5, 2], [0, 0, 8])),
    case("REVERSE_V2", X, ints(2)),
    case("RANK", results=(INT32,)),
    case("ZEROS_LIKE"),
    plain_case("EMBEDDING_LOOKUP", ints(2, 0).contents, X, normal(3, 4)),
    plain_case("SCATTER_ND", normal(3, 4).contents, ints([2], [0], [2]), X, ints(5, 4)),
    plain_case("ONE_HOT", WHOLE, X, scalar(6), real(2), real(-1), table=options("OneHot", axis=1)),
    plain_case("WHERE", FLAGS, X, results=(Tensor(np.int64),)),
    plain_case("FILL", real(3).contents, ints(2, 3), X),
    plain_case("RANGE", real(0).contents, X, real(0.3), real(0.1)),
    plain_case("RANGE", scalar(9).contents, X, scalar(1), scalar(-3), results=(INT32,)),
    plain_case("BROADCAST_ARGS", ints(2, 1, 3).contents, X, ints(4, 1), results=(INT32,)),
]

rescaled = partial(case, source=INT8, results=(COARSE_INT8,))
same_scale = partial(case, source=INT8, results=(INT8,))

QUANTIZED = [
    rescaled("CONV_2D", X, *int8_layer(5, 3, 3, 4), table=window("Conv2D", Padding.SAME, 2, 1, **RELU6), quick=True),
    rescaled(
        "DEPTHWISE_CONV_2D",
        *(X, *int8_layer(1, 3, 3, 4, axis=3)),
        table=window("DepthwiseConv2D", Padding.SAME, 1, 1, depthMultiplier=1),
    ),
    rescaled("FULLY_CONNECTED", X, *int8_layer(5, 36), table=options("FullyConnected")),
    rescaled("ADD", X, X, table=options("Add")),
    rescaled("MUL", X, X, table=options("Mul")),
    rescaled("HARD_SWISH"),
    rescaled("MEAN", X, ints(1, 2), table=options("Reducer")),
    rescaled("QUANTIZE", source=UINT8),
    rescaled("QUANTIZE", source=IMAGE),
    rescaled(
        "SOFTMAX", table=options("Softmax", beta=1), results=(Tensor(np.int8, scales=[1 / 256], zero_point=-128),)
    ),
    case(
        "FULLY_CONNECTED",
        X,
        constant(RANDOM.integers(-127, 128, (5, 36), np.int8), scales=[0.004]),
        constant(RANDOM.integers(-9000, 9000, 5, np.int64), scales=[0.004 * 0.02]),
        table=options("FullyConnected"),
        source=Tensor(np.int16, SHAPE, scales=[0.02]),
        results=(Tensor(np.int16, scales=[0.002]),),
    ),
    same_scale("PAD", X, PADDINGS),
    same_scale("AVERAGE_POOL_2D", table=window("Pool2D", Padding.SAME, 2, 2, filterHeight=3, filterWidth=3)),
    same_scale("RESIZE_BILINEAR", X, ints(12, 18), table=options("ResizeBilinear", halfPixelCenters=True)),
    case(
        "CONCATENATION",
        *(X, constant(RANDOM.integers(0, 256, SHAPE, np.uint8), scales=[0.05], zero_point=7)),
        table=options("Concatenation", axis=3),
        source=UINT8,
        results=(UINT8,),
    ),
]


@pytest.mark.parametrize("comparison", ELEMENTWISE + LAYERS + REDUCTIONS + MOVEMENTS, indirect=True)
def test_operator(xmcl: Xmcl, comparison: Future[float]) -> None:
    if xmcl.precision != "fp32":
        pytest.skip("rounding to halves changes comparisons and whole numbers")
    assert comparison.result() <= ERROR_BOUNDS["fp32"]


@pytest.mark.parametrize("comparison", QUANTIZED, indirect=True)
def test_quantized_operator_is_within_one_step(comparison: Future[float]) -> None:
    assert comparison.result() <= 1


@pytest.mark.slow
def test_early_quantized_weights_are_signed(xmcl: Xmcl) -> None:
    writer = ModelWriter(Tensor(shape=(1, 2)))
    weights = constant(np.array([[255, 4]], np.uint8), scales=[0.5])
    outputs = writer.add("FULLY_CONNECTED", [writer.input, weights, normal(1)], [FLOAT], options("FullyConnected"))
    assert compare(writer.finish(outputs), np.ones((1, 2), np.float32), xmcl) <= ERROR_BOUNDS[xmcl.precision]


def one_operator(name: str, *constants: Tensor, table: Any = None) -> tuple[ModelWriter, list[int]]:
    writer = ModelWriter(IMAGE)
    return writer, writer.add(name, [writer.input, *constants], [FLOAT], table)


def assert_refused(xmcl: Xmcl, model: bytes, message: str) -> None:
    with pytest.raises(CommandError, match=message) as refusal:
        xmcl.infer(model, {"x": np.zeros(SHAPE, np.float32)})
    assert refusal.value.status == 1


@pytest.mark.parametrize(
    ("name", "constants", "table", "message"),
    [
        ("SVDF", [], None, "does not support: SVDF"),
        ("SomethingCustom", [], None, "does not support: SomethingCustom"),
        ("SOFTMAX", [], None, r"node 't1' \(SOFTMAX\): its options are missing"),
        ("RELU", [normal(1)], None, "input 1, 't1', is not supported"),
        ("MAX_POOL_2D", [], window("Pool2D", Padding.SAME, 0, 1, filterHeight=1, filterWidth=1), "stride"),
        ("ADD", [normal(4)], options("Add", fusedActivationFunction=Activation.SIGN_BIT), "activation 5"),
        ("ADD", [Tensor(shape=[5], contents=np.zeros(4, np.float32))], None, "16 bytes do not make float32 5"),
        ("ADD", [FLOAT], None, "'t1' is read before"),
    ],
)
def test_bad_operator_is_refused(xmcl: Xmcl, name: str, constants: list[Tensor], table: Any, message: str) -> None:
    writer, outputs = one_operator(name, *constants, table=table)
    assert_refused(xmcl, writer.finish(outputs), message)


def sparse_model(weights: Tensor) -> bytes:
    writer = ModelWriter(IMAGE)
    (dense,) = writer.add("DENSIFY", [weights], [FLOAT])
    return writer.finish(writer.add("ADD", [writer.input, dense], [FLOAT]))


def test_sparse_weights(xmcl: Xmcl) -> None:
    matrix = np.maximum(normal(9, 4).contents, 0)
    (y,) = xmcl.infer(sparse_model(sparse(matrix, block=2)), {"x": np.zeros(SHAPE, np.float32)})
    np.testing.assert_allclose(y, np.broadcast_to(matrix, SHAPE), rtol=1e-3)


def test_sparse_position_out_of_range_is_refused(xmcl: Xmcl) -> None:
    weights = sparse(np.ones((9, 4), np.float32), block=2)
    weights.sparsity.dimMetadata[1].arrayIndices.values[-1] = 2
    assert_refused(xmcl, sparse_model(weights), "tensor 't1': its sparse layout is inconsistent")


def detector(anchors: int, **changes: Any) -> bytes:
    """The input is the scores of a background and three classes."""
    settings = {"num_classes": 3, "max_detections": 12, "max_classes_per_detection": 1, "detections_per_class": 5}
    settings |= {"nms_score_threshold": 0.5, "nms_iou_threshold": 0.3, "_output_quantized": False}
    settings |= {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}
    writer = ModelWriter(Tensor(shape=(1, anchors, 4)))
    inputs = [normal(1, anchors, 4), writer.input, constant(RANDOM.uniform(0.1, 0.7, (anchors, 4)).astype(np.float32))]
    table = bytes(flexbuffers.Dumps(settings | changes))
    return writer.finish(writer.add("TFLite_Detection_PostProcess", inputs, [FLOAT] * 4, table))


@pytest.mark.slow
@pytest.mark.parametrize("anchors", [3, 90])
@pytest.mark.parametrize("by_class", [False, True])
def test_detection_post_process(xmcl: Xmcl, anchors: int, by_class: bool) -> None:
    model = detector(anchors, use_regular_nms=by_class)
    inputs = {"x": RANDOM.random((1, anchors, 4), np.float32)}
    inputs["x"][0, 0] = [1, 0.1, 0.5, 0.2]
    actual, expected = xmcl.infer(model, inputs), litert_outputs(model, inputs)
    count = int(expected[3][0])
    assert count > 0
    # LiteRT leaves what follows the detections unwritten.
    for values in expected[:3]:
        values[:, count:] = 0
    assert worst_error(actual, expected) <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize("step", [37, pytest.param(1, marks=pytest.mark.slow)])
def test_file_cut_short_is_refused(xmcl: Xmcl, step: int) -> None:
    writer, outputs = one_operator("ADD", normal(4))
    model = writer.finish(outputs)
    for size in range(0, len(model), step):
        assert_refused(xmcl, model[:size], "cannot load")
