"""ONNX's node conformance cases. Each must pass or be refused with a clear error."""

import re
import tarfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import pytest
from data_files import data_file
from onnx import numpy_helper

from model_tools.command import CommandError, Xmcl
from model_tools.reference import reference_outputs

# Of the cases that in-scope.txt names, this many may be refused.
MOST_REFUSALS = 0

PASSED, REFUSED = "passed", "refused"
CLEAR_REFUSAL = re.compile(r"does not support|is not supported")

# These align the corners of a fractional output size. ONNX 1.24's reference implementation and ONNX Runtime align
# those of the actual output, so the latter's answers are expected here.
OUTDATED_CASES = {
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
    # Its indices count through the inferred shape. In both of those, they count through the given one.
    "test_maxunpool_export_with_output_shape",
}


@pytest.fixture(scope="module")
def cases(xmcl: Xmcl, tmp_path_factory: pytest.TempPathFactory) -> list[Path]:
    if xmcl.precision != "fp32":
        pytest.skip("the conformance cases allow for the rounding of their own types only")
    folder = tmp_path_factory.mktemp("conformance")
    with tarfile.open(data_file("onnx-node-tests/node.tar.xz")) as archive:
        # The filters of Python 3.12 are not in Debian's 3.11.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return sorted(model.parent for model in folder.rglob("model.onnx"))


def read_tensors(case: Path, kind: str, count: int) -> list[np.ndarray]:
    files = (case / "test_data_set_0" / f"{kind}_{index}.pb" for index in range(count))
    return [numpy_helper.to_array(onnx.load_tensor(file)) for file in files]


def read_inputs(case: Path, graph: onnx.GraphProto) -> dict[str, np.ndarray]:
    """Empty if any is of a kind that a .npy file cannot hold: the model must then be refused without them."""
    if not all(value.type.HasField("tensor_type") for value in graph.input):
        return {}
    arrays = read_tensors(case, "input", len(graph.input))
    if not all(array.dtype.isbuiltin == 1 and array.dtype.kind in "biuf" for array in arrays):
        return {}
    return {value.name: array for value, array in zip(graph.input, arrays, strict=True)}


def assert_conforms(actual: np.ndarray, expected: np.ndarray) -> None:
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(actual, expected)
    elif expected.dtype == np.float16:
        np.testing.assert_allclose(actual, expected, rtol=1e-2, atol=1e-3)
    else:
        np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-6)


def run_case(xmcl: Xmcl, case: Path) -> str:
    """Returns PASSED, REFUSED, or what went wrong."""
    model = case / "model.onnx"
    graph = onnx.load(model).graph
    inputs = read_inputs(case, graph)
    try:
        outputs = xmcl.infer(model, inputs)
        if case.name in OUTDATED_CASES:
            expected = reference_outputs(model, inputs)
        else:
            expected = read_tensors(case, "output", len(graph.output))
        for pair in zip(outputs, expected, strict=True):
            assert_conforms(*pair)
    except CommandError as error:
        return REFUSED if error.status == 1 and CLEAR_REFUSAL.search(str(error)) else f"{case.name}: {error}"
    except AssertionError as error:
        return f"{case.name}: {error}"
    return PASSED


def check_cases(xmcl: Xmcl, workers: ThreadPoolExecutor, cases: list[Path]) -> None:
    in_scope = set(data_file("onnx-node-tests/in-scope.txt").read_text().split())
    outcomes = dict(zip((case.name for case in cases), workers.map(partial(run_case, xmcl), cases), strict=True))
    wanted = [outcome for name, outcome in outcomes.items() if name in in_scope]
    print(f"Of {len(wanted)} cases in scope, {wanted.count(PASSED)} passed.")
    if wrong := [outcome for outcome in outcomes.values() if outcome not in (PASSED, REFUSED)]:
        pytest.fail("\n".join(wrong), pytrace=False)
    refused = [name for name, outcome in outcomes.items() if name in in_scope and outcome == REFUSED]
    assert len(refused) <= MOST_REFUSALS, refused


def test_a_case_of_every_other_operator(xmcl: Xmcl, workers: ThreadPoolExecutor, cases: list[Path]) -> None:
    by_operator = defaultdict(list)
    for case in cases:
        nodes = onnx.load(case / "model.onnx").graph.node
        if len(nodes) == 1:
            by_operator[nodes[0].op_type].append(case)
    check_cases(xmcl, workers, [group[len(group) // 2] for group in by_operator.values()][::2])


@pytest.mark.slow
def test_every_case(xmcl: Xmcl, workers: ThreadPoolExecutor, cases: list[Path]) -> None:
    check_cases(xmcl, workers, cases)
