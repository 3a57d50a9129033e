"""Corners of arithmetic, normalisation and attention that ONNX's conformance cases leave out."""

from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

from model_tools.command import CommandError, Xmcl
from model_tools.layers import make_model
from model_tools.reference import ERROR_BOUNDS, error_against_reference, worst_error

RANDOM = np.random.default_rng(0)
MICROSOFT = "com.microsoft"
LOWEST = np.iinfo(np.int32).min

Operands = list[np.ndarray | None]


def normal(*shape: int) -> np.ndarray:
    return RANDOM.normal(size=shape).astype(np.float32)


def int32(*values: Any) -> np.ndarray:
    return np.array(values, np.int32)


def one_node(
    operator: str, opset: int, operands: Operands, dtype: Any = np.float32, **attributes: Any
) -> tuple[bytes, dict[str, np.ndarray]]:
    """A model with a result of type `dtype`, and its inputs. An operand that is None is left out."""

    def declare(name: str, dtype: Any, shape: tuple[int, ...] | None) -> Any:
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)

    names = ["" if operand is None else f"x{index}" for index, operand in enumerate(operands)]
    inputs = {name: operand for name, operand in zip(names, operands, strict=True) if operand is not None}
    graph = helper.make_graph(
        [helper.make_node(operator, names, ["y"], **attributes)],
        operator,
        [declare(name, value.dtype, value.shape) for name, value in inputs.items()],
        [declare("y", dtype, None)],
    )
    model = make_model(graph, opset)
    model.opset_import.append(helper.make_opsetid(MICROSOFT, 1))
    return model.SerializeToString(), inputs


def against_runtime(operator: str, opset: int, *operands: Any, slow: bool = True, **attributes: Any) -> Any:
    compare = partial(error_against_reference, *one_node(operator, opset, list(operands), **attributes))
    return pytest.param(compare, id=f"{operator}-{opset}", marks=[pytest.mark.slow] if slow else [])


def against_specification(operator: str, opset: int, *operands: Any, **attributes: Any) -> Any:
    """For what ONNX Runtime does not have."""
    model, inputs = one_node(operator, opset, list(operands), **attributes)

    def compare(xmcl: Xmcl) -> float:
        return worst_error(xmcl.infer(model, inputs), ReferenceEvaluator(model).run(None, inputs))

    return pytest.param(compare, id=f"{operator}-{opset}", marks=pytest.mark.slow)


def fused(operator: str, *operands: Any, **attributes: Any) -> Any:
    return against_runtime(operator, 17, *operands, domain=MICROSOFT, **attributes)


def einsum(equation: str, *shapes: tuple[int, ...], slow: bool = True) -> Any:
    operands = [normal(*shape) for shape in shapes]
    model, inputs = one_node("Einsum", 12, operands, equation=equation)

    def compare(xmcl: Xmcl) -> float:
        return worst_error(xmcl.infer(model, inputs), [np.einsum(equation, *operands)])

    return pytest.param(compare, id=equation, marks=[pytest.mark.slow] if slow else [])


HEADS = [normal(2, 2, 4, 3), normal(2, 2, 6, 3), normal(2, 2, 6, 5)]
STANDARD = [
    against_runtime("Hardmax", 11, normal(2, 3, 4), axis=1, slow=False),
    against_runtime("ArgMin", 12, int32([2, 1, 1], [0, 0, 5]), dtype=np.int64, axis=1, select_last_index=1),
    against_runtime("CumSum", 14, normal(2, 5, 3), np.array(-2), exclusive=1, reverse=1),
    against_runtime("GroupNormalization", 21, normal(2, 6, 3, 5), normal(6), normal(6), num_groups=3),
    against_runtime("InstanceNormalization", 7, normal(2, 3, 9) + 30, normal(3), normal(3)),
    against_runtime("LayerNormalization", 13, normal(2, 3, 5), normal(3, 5), axis=1),
    against_runtime("LRN", 13, normal(2, 7, 3, 4), size=5, alpha=2.0),
    against_runtime("DFT", 17, normal(2, 5, 3, 2), np.array(7), axis=1, inverse=1),
    against_runtime("DFT", 20, normal(2, 9, 1), np.array(6), onesided=1),
    against_runtime("Attention", 23, normal(2, 3, 8), normal(2, 5, 4), normal(2, 5, 6), q_num_heads=4, kv_num_heads=2),
    against_runtime("SimplifiedLayerNormalization", 13, normal(2, 3, 5), normal(5)),
    against_specification("Attention", 25, *HEADS, left_window_size=2, right_window_size=1),
    # The first two queries of the first item see no key.
    against_specification("Attention", 24, *HEADS, None, None, None, np.array([2, 5]), is_causal=1),
    against_specification("GroupNormalization", 18, normal(2, 6, 5), normal(3), normal(3), num_groups=3),
]

EQUATIONS = [
    einsum("bmchw,bnmc->bmhwn", (2, 3, 4, 2, 5), (2, 6, 3, 4), slow=False),
    einsum("ij,jk,kl->li", (2, 3), (3, 4), (4, 5)),
    einsum("...ij,...jk", (2, 1, 3, 4), (5, 4, 2)),
    einsum("iji,k->kj", (3, 2, 3), (4,)),
    einsum("ij,ij->i", (3, 1), (3, 4)),
    einsum("bA", (2, 3)),
]

TOKENS = normal(2, 5, 8)
IMAGE = normal(1, 3, 6, 5)
PADDING = int32([1, 1, 1, 0, 0], [1, 1, 1, 1, 0])
FUSED = [
    fused(
        "FusedConv", IMAGE, normal(4, 3, 3, 3), normal(4), activation="Clip", activation_params=[0.0, 2.0], slow=False
    ),
    fused("FusedConv", IMAGE, normal(4, 3, 1, 1), normal(4), normal(1, 4, 6, 5), activation="Relu"),
    fused("FusedConv", IMAGE, normal(4, 3, 1, 1), activation="HardSigmoid", activation_params=[0.3, 0.4]),
    fused("FusedGemm", normal(3, 4), normal(5, 4), normal(5), transB=1, activation="LeakyRelu", activation_alpha=0.2),
    fused("FusedMatMul", normal(2, 4, 3), normal(5, 4), transA=1, transB=1, alpha=0.5),
    fused("FusedMatMul", normal(4, 2, 6, 3), normal(4, 2, 6, 5), transA=1, transBatchA=1, transBatchB=1),
    fused("Gelu", TOKENS),
    fused("BiasGelu", TOKENS, normal(8)),
    fused("FastGelu", TOKENS, normal(8)),
    fused("QuickGelu", TOKENS),
    fused("SkipLayerNormalization", TOKENS, normal(2, 5, 8), normal(8), normal(8), normal(8)),
    fused("SkipSimplifiedLayerNormalization", TOKENS, normal(2, 5, 8), normal(8), normal(8)),
    fused("GridSample", IMAGE, normal(1, 4, 3, 2), mode="bilinear", padding_mode="border"),
    fused("Trilu", TOKENS, np.array(1), upper=0),
    fused("Attention", TOKENS, normal(8, 24), normal(24), int32(3, 5), num_heads=2),
    fused("Attention", TOKENS, normal(8, 24), normal(24), PADDING, num_heads=2, unidirectional=1),
    fused("Attention", TOKENS, normal(8, 14), normal(14), num_heads=2, qkv_hidden_sizes=[4, 4, 6], scale=0.2),
    fused("MultiHeadAttention", normal(2, 3, 8), TOKENS, normal(2, 5, 4), normal(20), PADDING, num_heads=2),
    fused("MultiHeadAttention", TOKENS, TOKENS, TOKENS, None, None, normal(1, 2, 5, 5), num_heads=2),
]


@pytest.mark.parametrize("comparison", STANDARD + EQUATIONS + FUSED, indirect=True)
def test_operator(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize(
    ("operator", "attributes", "left", "right", "expected"),
    [
        ("Div", {}, [7, LOWEST, 7, -7], [0, -1, -1, 2], [0, LOWEST, -7, -3]),
        ("Mod", {}, [7, LOWEST, 7, -7], [0, -1, -2, 2], [0, 0, -1, 1]),
        ("Pow", {}, [3, -1, -1, 0, 0, 2, -2], [19, 1001, -4, 64, 0, -1, 3], [3**19, -1, 1, 0, 1, 0, -8]),
        ("BitShift", {"direction": "RIGHT"}, [-8, -8, 8, 8], [1, 32, 32, -1], [-4, -1, 0, 0]),
    ],
)
def test_integer_extremes(
    xmcl: Xmcl, operator: str, attributes: dict[str, Any], left: list[int], right: list[int], expected: list[int]
) -> None:
    (result,) = xmcl.infer(*one_node(operator, 28, [int32(*left), int32(*right)], np.int32, **attributes))
    assert result.tolist() == expected


@pytest.mark.parametrize(
    ("operator", "operands", "attributes", "message"),
    [
        ("Einsum", [TOKENS], {"equation": "ij->i"}, "does not fit"),
        ("Einsum", [TOKENS], {"equation": "ijk,k"}, "one term for each"),
        ("Einsum", [TOKENS], {"equation": "ijk->ii"}, "repeats a letter"),
        ("Einsum", [TOKENS], {"equation": "i..k"}, "not a term"),
        ("Range", [np.array(0), np.array(5), np.array(0)], {}, "cannot be zero"),
        ("Range", [np.array(-(2**63)), np.array(2**63 - 1), np.array(1)], {}, "not supported"),
        ("BitwiseAnd", [TOKENS, TOKENS], {}, "must be integers"),
        ("GroupNormalization", [TOKENS, normal(5), normal(5)], {"num_groups": 0}, "equal groups"),
        ("FusedGemm", [normal(2, 2), normal(2, 2)], {"domain": MICROSOFT, "activation": "Softmax"}, "not supported"),
    ],
)
def test_refusal(xmcl: Xmcl, operator: str, operands: Operands, attributes: dict[str, Any], message: str) -> None:
    with pytest.raises(CommandError, match=message):
        xmcl.infer(*one_node(operator, 21, operands, **attributes))
