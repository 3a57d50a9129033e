"""Subgraphs, functions, sequences, external weights and recurrent layers, against ONNX Runtime."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper, parser

from model_tools.command import CommandError, Xmcl
from model_tools.layers import make_model
from model_tools.reference import ERROR_BOUNDS, error_against_reference, reference_outputs, worst_error

RANDOM = np.random.default_rng(0)


def normal(*shape: int) -> np.ndarray:
    return RANDOM.normal(scale=0.5, size=shape).astype(np.float32)


def parse(text: str, opset: int = 17) -> bytes:
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    return parser.parse_model(header + text).SerializeToString()


def case(label: str, model: bytes, slow: bool = True, **inputs: Any) -> Any:
    compare = partial(error_against_reference, model, {name: np.asarray(value) for name, value in inputs.items()})
    return pytest.param(compare, id=label, marks=[pytest.mark.slow] if slow else [])


# The inner branch reads a tensor from two graphs further out, and the condition depends on data.
NESTED_IF = parse("""
    main (float[4] x, bool outer) => (float[N] y) {
        e = Exp(x)
        total = ReduceSum <keepdims = 0> (x)
        zero = Constant <value_float = 0.0> ()
        y = If (outer) <
            then_branch = first () => (float[N] a) {
                inner = Greater(total, zero)
                a = If (inner) <
                    then_branch = g1 () => (float[N] b) { b = Add(e, x) },
                    else_branch = g2 () => (float[N] c) { c = Concat <axis = 0> (e, x) }>
            },
            else_branch = second () => (float[N] d) { d = Identity(e) }>
    }""")

GROW_UNTIL_LIMIT = parse("""
    main (float[4] x, int64 most, bool start) => (float[4] y, float[N, 4] history) {
        rate = Exp(x)
        y, history = Loop (most, start, rate) <body = step (int64 i, bool go, float[4] v)
            => (bool again, float[4] next, float[4] seen) <float limit = {50.0}> {
            factor = Add(rate, rate)
            next = Mul(v, factor)
            seen = Identity(v)
            total = ReduceSum <keepdims = 0> (next)
            again = Less(total, limit)
        }>
    }""")

# The body's condition ends a loop that is given none, and a state changes its shape.
GROWING_STATE = parse("""
    main (float[1] x) => (float[N] y) <int64 most = {9}> {
        y = Loop (most, "", x) <body = step (int64 i, bool go, float[A] v)
            => (bool again, float[B] next) <int64 last = {2}> {
            next = Concat <axis = 0> (v, x)
            again = Less(i, last)
        }>
    }""")

# Every item's size depends on data, so that stages end within the body.
STAGES_IN_SCAN = parse("""
    main (float[6] x, int64[3, 1] ends) => (float[1] total, float[3, 1] sums) <float[1] none = {0.0}> {
        e = Exp(x)
        total, sums = Scan (none, ends) <num_scan_inputs = 1, body = step (float[1] before, int64[1] end)
            => (float[1] after, float[1] sum) <int64[1] start = {0}> {
            part = Slice(e, start, end)
            sum = ReduceSum(part)
            after = Add(before, sum)
        }>
    }""")

SCAN_ALONG_OTHER_AXES = parse("""
    main (float[2] s, float[2, 3] a, float[3, 2] b) => (float[2] last, float[2, 3] y, float[3, 2] z) {
        last, y, z = Scan (s, a, b) <
            num_scan_inputs = 2, scan_input_axes = [-1, 0], scan_input_directions = [1, 0],
            scan_output_axes = [-1, 0], scan_output_directions = [0, 1],
            body = step (float[2] v, float[2] p, float[2] q) => (float[2] next, float[2] r, float[2] t) {
                r = Mul(v, p)
                next = Add(r, q)
                t = Identity(next)
            }>
    }""")

SCAN_OF_A_BATCH = parse(
    """
    main (int64[2] lengths, float[2, 2] s, float[2, 3, 2] x) => (float[2, 2] last, float[2, 3, 2] y) {
        last, y = Scan (lengths, s, x) <num_scan_inputs = 1, directions = [1],
            body = step (float[2] v, float[2] p) => (float[2] next, float[2] r) {
                next = Add(v, p)
                r = Identity(next)
            }>
    }""",
    opset=8,
)

FUNCTIONS = parse("""
    main (float[4] x) => (float[4] y, float[4] z) <float top = {0.1}> {
        y = local.Outer <slope = 0.5> (x, top)
        z = local.Leaky(x)
    }
    <domain: "local", opset_import: ["" : 17, "local" : 1]>
    Outer <slope> (x, high) => (y) {
        a = local.Leaky <alpha: float = @slope> (x)
        y = Clip(a, "", high)
    }
    <domain: "local", opset_import: ["" : 17]>
    Leaky <alpha: float = 0.25> (x) => (y) { y = LeakyRelu <alpha: float = @alpha> (x) }
    """)

# A list grows in a loop, as in a scripted module, and its items outlast the stages that the condition ends.
LIST_IN_LOOP = parse("""
    main (float[4] x) => (float[4, N] stacked, float[M] joined) <int64 most = {9}, bool start = {1}> {
        none = SequenceEmpty()
        last, list = Loop (most, start, x, none) <body = step (int64 i, bool go, float[4] v, seq(float[4]) before)
            => (bool again, float[4] next, seq(float[4]) after) <float limit = {3.0}> {
            next = Add(v, v)
            longer = SequenceInsert(before, next)
            after = Identity(longer)
            total = ReduceSum <keepdims = 0> (next)
            again = Less(total, limit)
        }>
        stacked = ConcatFromSequence <axis = -1, new_axis = 1> (list)
        joined = ConcatFromSequence <axis = 0> (list)
    }""")

SEQUENCE_EDITS = parse("""
    main (float[2, 5] x) => (float[2, N] edited, float[2] column, int64 count)
        <int64 two = {2}, int64 back = {-2}, int64[2] sizes = {1, 4}> {
        pairs = SplitToSequence <axis = 1> (x, two)
        uneven = SplitToSequence <axis = -1> (x, sizes)
        columns = SplitToSequence <axis = 1, keepdims = 0> (x)
        wide = SequenceAt(uneven, back)
        longer = SequenceInsert(pairs, wide, back)
        shorter = SequenceErase(longer, two)
        shortest = SequenceErase(shorter)
        edited = ConcatFromSequence <axis = 1> (shortest)
        column = SequenceAt(columns, back)
        built = SequenceConstruct(x, wide, x)
        count = SequenceLength(built)
    }""")

# As PyTorch standardises weights. Neither of these depends on chance, or on the statistics that it is given.
TRAINING_MODES = parse("""
    main (float[2, 3, 4] x) => (float[2, 3, 4] y)
        <float[3] p = {0.5, 2, 3}, float[3] m = {1, 2, 3}, float[3] v = {4, 5, 6}, float none = {0}, bool yes = {1}> {
        standard, mean, variance = BatchNormalization <training_mode = 1> (x, p, p, m, v)
        y = Dropout(standard, none, yes)
    }""")

# The rows of the product do not make whole strips, and the volume is padded, strided and dilated in depth.
PRODUCT_AND_VOLUME = parse("""
    main (float[2, 4, 7, 11, 3] x) => (float[2, 4, 7, 11, 11] product, float[2, 2, D, 11, 3] volume)
        <float[2, 2, 2, 1, 1] w = {1, -2, 3, 4, -5, 6, 7, 8}> {
        turned = Transpose <perm = [0, 1, 2, 4, 3]> (x)
        product = MatMul(x, turned)
        volume = Conv <group = 2, strides = [2, 1, 1], dilations = [3, 1, 1], pads = [2, 0, 0, 1, 0, 0]> (x, w)
    }""")

# As Mask R-CNN pastes its masks. Read back one by one, these sizes would be over the limit of one run.
SIZES_FROM_ONE_LIST = parse("""
    main (float[4] x, float[600, 1] sizes) => (float[N] y) <int64 count = {600}, int64[1] one = {1}> {
        ends = Cast <to = 7> (sizes)
        y = Loop (count, "", x) <body = step (int64 i, bool go, float[A] before) => (bool again, float[B] after) {
            again = Identity(go)
            end = Gather(ends, i)
            start = Sub(end, one)
            item = Slice(x, start, end)
            after = Concat <axis = 0> (before, item)
        }>
    }""")

MIXED = np.array([-1, 0.5, 0.25, 0.75], np.float32)
CONTROL_FLOW = [
    case("if-then-then", NESTED_IF, slow=False, x=MIXED, outer=True),
    case("if-then-else", NESTED_IF, x=-MIXED, outer=True),
    case("if-else", NESTED_IF, x=MIXED, outer=False),
    case("loop-until", GROW_UNTIL_LIMIT, slow=False, x=MIXED / 4, most=100, start=True),
    case("loop-counted", GROW_UNTIL_LIMIT, x=MIXED / 4, most=2, start=True),
    case("loop-never", GROW_UNTIL_LIMIT, x=MIXED, most=5, start=False),
    case("loop-growing", GROWING_STATE, x=normal(1)),
    case("scan-stages", STAGES_IN_SCAN, x=normal(6), ends=[[2], [6], [3]]),
    case("scan-axes", SCAN_ALONG_OTHER_AXES, s=normal(2), a=normal(2, 3), b=normal(3, 2)),
    case("scan-batch", SCAN_OF_A_BATCH, lengths=[3, 2], s=normal(2, 2), x=normal(2, 3, 2)),
    case("list-in-loop", LIST_IN_LOOP, slow=False, x=MIXED),
    case("sequence-edits", SEQUENCE_EDITS, slow=False, x=normal(2, 5)),
    case("training-modes", TRAINING_MODES, slow=False, x=normal(2, 3, 4)),
    case("product-and-volume", PRODUCT_AND_VOLUME, slow=False, x=normal(2, 4, 7, 11, 3)),
    case("sizes-from-one-list", SIZES_FROM_ONE_LIST, slow=False, x=MIXED, sizes=np.abs(normal(600, 1)) * 4 + 1),
    case("functions", FUNCTIONS, slow=False, x=MIXED),
]

STEPS, BATCH, FEATURES, SIZE = 4, 3, 5, 6
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def recurrent_operands(operator: str, directions: int) -> dict[str, np.ndarray]:
    width = GATES[operator] * SIZE
    operands = {
        "x": normal(STEPS, BATCH, FEATURES),
        "w": normal(directions, width, FEATURES),
        "r": normal(directions, width, SIZE),
        "b": normal(directions, 2 * width),
        "lengths": np.array([2, STEPS, 0], np.int32),
        "h": normal(directions, BATCH, SIZE),
    }
    if operator == "LSTM":
        operands |= {"c": normal(directions, BATCH, SIZE), "p": normal(directions, 3 * SIZE)}
    return operands


def recurrent_model(
    operator: str, constants: dict[str, np.ndarray], inputs: dict[str, np.ndarray], **attributes: Any
) -> bytes:
    order = ["x", "w", "r", "b", "lengths", "h"] + (["c", "p"] if operator == "LSTM" else [])
    outputs = ["y", "y_h"] + (["y_c"] if operator == "LSTM" else [])
    names = [name if name in constants or name in inputs else "" for name in order]
    graph = helper.make_graph(
        [helper.make_node(operator, names, outputs, hidden_size=SIZE, **attributes)],
        operator,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
            for name, value in inputs.items()
        ],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in constants.items() if name not in inputs],
    )
    return make_model(graph, 14).SerializeToString()


def recurrent(operator: str, given: str = "x", without: str = "", slow: bool = True, **attributes: Any) -> Any:
    """The operands in `given` are inputs, those in `without` are left out, and the others are constants."""
    operands = recurrent_operands(operator, 2 if attributes.get("direction") == "bidirectional" else 1)
    inputs = {name: operands[name] for name in given.split()}
    constants = {name: value for name, value in operands.items() if name not in without.split()}
    label = "-".join(map(str, [operator, *given.split(), *attributes.values()]))
    return case(label, recurrent_model(operator, constants, inputs, **attributes), slow, **inputs)


RECURRENT = [
    recurrent("LSTM", without="lengths h c p", slow=False, direction="reverse"),
    recurrent("LSTM", "x lengths h c", direction="bidirectional"),
    recurrent("LSTM", "x w r b p", without="lengths", clip=0.4),
    recurrent("LSTM", input_forget=1),
    recurrent(
        "LSTM", activations=["HardSigmoid", "Elu", "Softsign"], activation_alpha=[0.3, 0.7], activation_beta=[0.4]
    ),
    recurrent("GRU", without="b lengths h"),
    recurrent("GRU", "x lengths", direction="bidirectional", clip=0.5),
    recurrent("GRU", "x h", direction="bidirectional", linear_before_reset=1),
    recurrent("GRU", activations=["Sigmoid", "ScaledTanh"], activation_alpha=[0.9], activation_beta=[1.5]),
    recurrent("RNN", "x lengths", direction="reverse", clip=0.5),
    recurrent(
        "RNN",
        direction="bidirectional",
        activations=["Affine", "LeakyRelu"],
        activation_alpha=[0.5, 0.2],
        activation_beta=[0.1],
    ),
]


@pytest.mark.parametrize("comparison", CONTROL_FLOW + RECURRENT, indirect=True)
def test_structure(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.slow
def test_batch_first_layout(xmcl: Xmcl) -> None:
    """ONNX Runtime lacks this layout, so it is given the transposed tensors."""
    operands = recurrent_operands("LSTM", 2)
    inputs = {name: operands[name] for name in ("x", "h", "c")}
    y, *states = reference_outputs(recurrent_model("LSTM", operands, inputs, direction="bidirectional"), inputs)
    expected = [y.transpose(2, 0, 1, 3), *(state.swapaxes(0, 1) for state in states)]

    inputs = {name: value.swapaxes(0, 1) for name, value in inputs.items()}
    actual = xmcl.infer(recurrent_model("LSTM", operands, inputs, direction="bidirectional", layout=1), inputs)
    assert worst_error(actual, expected) <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize(
    ("nodes", "complaint"),
    [
        ("y = Relu(list)", "must be a tensor"),
        ("y = Identity(list)", "not supported as an output"),
        ("y = SequenceAt(x, one)", "takes a sequence"),
        ("y = SequenceAt(list, one)", "outside a sequence of 1"),
        ("nested = SequenceInsert(list, list) y = SequenceAt(nested, one)", "must hold tensors"),
        ("none = SequenceErase(list) y = ConcatFromSequence <axis = 0> (none)", "is empty"),
    ],
)
def test_misused_sequence(xmcl: Xmcl, nodes: str, complaint: str) -> None:
    model = parse(f"main (float[4] x) => (float[4] y) <int64 one = {{1}}> {{ list = SequenceConstruct(x) {nodes} }}")
    with pytest.raises(CommandError, match=complaint):
        xmcl.infer(model, {"x": MIXED})


def test_standardized_weights_are_prepared_once(xmcl: Xmcl, tmp_path: Path) -> None:
    model = onnx.load_from_string(
        parse("""
        main (float[1, 4000, 2, 2] x) => (float[1, 20, 2, 2] y) <int64[4] shape = {20, 4000, 1, 1}> {
            standard, mean, variance = BatchNormalization <training_mode = 1> (w, p, p, p, p)
            filters = Reshape(standard, shape)
            y = Conv(x, filters)
        }""")
    )
    weights = {"w": normal(1, 20, 4000), "p": normal(20)}
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in weights.items())
    onnx.save(model, tmp_path / "model.onnx")
    # The convolution, and a change of its input's layout.
    assert xmcl.inspect(tmp_path / "model.onnx")["memory"]["launches"] == 2


def test_external_weights(xmcl: Xmcl, tmp_path: Path) -> None:
    model = onnx.load_from_string(parse("main (float[4] x) => (float[4] y) { a = Mul(x, w) y = Add(a, b) }"))
    model.graph.initializer.extend(numpy_helper.from_array(normal(4), name) for name in ("w", "b"))
    path = tmp_path / "model.onnx"
    onnx.save(model, path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    assert (tmp_path / "weights.bin").stat().st_size > 0
    assert error_against_reference(path, {"x": MIXED}, xmcl) <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.slow
def test_endless_loop_on_the_device(xmcl: Xmcl) -> None:
    inputs = {"x": np.full(4, -5, np.float32), "most": np.array(2**62), "start": np.array(True)}
    with pytest.raises(CommandError, match="endless"):
        xmcl.infer(GROW_UNTIL_LIMIT, inputs)
