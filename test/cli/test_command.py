"""The command as a user meets it: its output, its files, its messages and its exit status."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

XMCL = Path(os.environ["XMCL_BIN"]).resolve()
INFER = ("infer", "model.onnx", "--input", "x=x.npy", "--output", "out")
AWKWARD_NAME = 'a "quoted" \\ {name}'
INPUT = np.arange(-12, 12, dtype=np.float32).reshape(2, 3, 4)


def xmcl(*arguments: str, status: int = 0, **environment: str) -> str:
    """Checks the exit status, and returns stdout on success and stderr on failure."""
    result = subprocess.run([XMCL, *arguments], capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == status, result.stderr
    return result.stderr if status else result.stdout


def save_model(path: str, graph: str) -> None:
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 13, "vendor" : 1]> {graph}')
    model.graph.node[0].name = AWKWARD_NAME
    onnx.save(model, path)


@pytest.fixture(autouse=True)
def working_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    save_model("model.onnx", "g (float[N,3,4] x) => (float[N,3,4] y, float[N,3,4] z) { y = Relu(x) z = Add(x, x) }")
    save_model("open.onnx", "g (float[N,3,W] x) => (float[N,3,W] y) { y = Relu(x) }")
    save_model("exotic.onnx", "g (float[2,3,4] x) => (float[2,3,4] y) { t = vendor.First(x) y = vendor.Second(t) }")
    np.save("x.npy", INPUT)


def test_infer_writes_the_outputs_in_order() -> None:
    xmcl(*INFER)
    np.testing.assert_array_equal(np.load("out/0.npy"), np.maximum(INPUT, 0), strict=True)
    np.testing.assert_array_equal(np.load("out/1.npy"), INPUT + INPUT, strict=True)


def test_a_second_process_builds_nothing_from_source() -> None:
    def source_builds() -> int:
        layer = XMCL.parent.parent / "lib" / "libxmcl_test_layer.so"
        xmcl(*INFER, OPENCL_LAYERS=str(layer), XMCL_LAYER_REPORT="calls.json", XMCL_CACHE_DIR="cache")
        return json.loads(Path("calls.json").read_text())["programs_from_source"]

    assert source_builds() > 0
    assert source_builds() == 0


def test_bench_reports_a_time_and_the_device() -> None:
    report = json.loads(xmcl("bench", "--shape", "x=2x3x5", "open.onnx", "--json"))
    assert 0 < report["min_ms"] <= report["median_ms"] <= report["max_ms"]
    assert report["device"] in xmcl("bench", "model.onnx")


def test_profile_names_the_nodes_in_its_table_and_its_trace() -> None:
    assert AWKWARD_NAME in xmcl("profile", "model.onnx", "--trace", "trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert any(AWKWARD_NAME in event["name"] and event["dur"] > 0 for event in events)


def test_inspect_needs_no_device() -> None:
    report = json.loads(xmcl("inspect", "model.onnx", "--json", OCL_ICD_VENDORS=os.getcwd()))
    assert report["inputs"] == [{"name": "x", "type": "float32", "shape": [-1, 3, 4]}]
    assert [output["name"] for output in report["outputs"]] == ["y", "z"]
    assert report["operators"] == {"Add": 1, "Relu": 1}
    assert report["unsupported"] == []
    assert report["memory"]["launches"] > 0


def test_open_sizes_need_a_shape() -> None:
    assert "--shape x=1x3x?" in xmcl("bench", "open.onnx", status=1)
    assert "--shape x=1x3x?" in xmcl("inspect", "open.onnx")
    assert json.loads(xmcl("inspect", "open.onnx", "--shape", "x=1x3x5", "--json"))["memory"] is not None


def test_unsupported_operators_are_listed_together() -> None:
    for text in xmcl("bench", "exotic.onnx", status=1), xmcl("inspect", "exotic.onnx"):
        assert "First" in text
        assert "Second" in text


def test_inspect_lists_what_only_lowering_finds_unsupported() -> None:
    save_model("root.onnx", "g (int32[1,3,4] x) => (int32[1,3,4] y) { y = Sqrt(x) }")
    for shape in (), ("--shape", "x=1x3x4"):
        [reason] = json.loads(xmcl("inspect", "root.onnx", "--json", *shape))["unsupported"]
        assert "Sqrt" in reason and "int32" in reason


def test_inspect_accepts_a_shape_that_an_input_decides() -> None:
    save_model("reshape.onnx", "g (float[4] x, int64[2] shape) => (float[H,W] y) { y = Reshape(x, shape) }")
    assert "unsupported: none" in xmcl("inspect", "reshape.onnx")


@pytest.mark.parametrize(
    "command", ["profile model.onnx --trace ./model.onnx", "infer model.onnx --input x=out/1.npy --output out"]
)
def test_no_input_is_overwritten(command: str) -> None:
    Path("out").mkdir()
    np.save("out/1.npy", INPUT)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert "would overwrite" in xmcl(*command.split(), status=1)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_devices_agrees_with_clinfo() -> None:
    script = Path(__file__).with_name("compare_with_clinfo.py")
    assert subprocess.run([sys.executable, script, XMCL]).returncode == 0


def test_no_device_names_the_remedy() -> None:
    no_drivers = {"OCL_ICD_VENDORS": os.getcwd()}
    assert json.loads(xmcl("devices", "--json", **no_drivers)) == []
    for command in ("devices",), INFER:
        message = xmcl(*command, status=1, **no_drivers)
        assert "no OpenCL device" in message
        assert "pocl-opencl-icd" in message


@pytest.mark.parametrize("command", ["inspect", "bench"])
@pytest.mark.parametrize(
    ("model", "cause"), [("missing.onnx", "No such file"), ("half.onnx", "truncated"), ("x.npy", "ONNX")]
)
def test_a_bad_model_file_is_named_with_the_cause(command: str, model: str, cause: str) -> None:
    whole = Path("model.onnx").read_bytes()
    Path("half.onnx").write_bytes(whole[: len(whole) // 2])
    message = xmcl(command, model, status=1)
    assert model in message
    assert cause in message


@pytest.mark.parametrize(
    ("array", "given", "wanted"),
    [(INPUT[:, :2], "2x2x4", "3x4"), (INPUT[0], "3x4", "x3x4"), (INPUT.astype(np.float64), "float64", "float32")],
)
def test_a_wrong_input_is_shown_beside_the_right_one(array: np.ndarray, given: str, wanted: str) -> None:
    np.save("x.npy", array)
    message = xmcl(*INFER, status=1)
    assert given in message
    assert wanted in message
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("", 2, "subcommand"),
        ("frob", 2, "frob"),
        ("bench", 2, "model"),
        ("bench model.onnx --precision int4", 2, "int4"),
        ("bench model.onnx --shape 1x3x4", 2, "name of an input"),
        ("bench model.onnx --shape x=1x3x", 2, "not a shape"),
        ("inspect model.onnx --shape x=1x-3x4", 2, "not a shape"),
        ("bench model.onnx --shape x=1x3x4 --shape x=2x3x4", 2, "twice"),
        ("bench model.onnx --shape image=1x3x4", 1, "x: float32 ?x3x4"),
        ("bench model.onnx --device abacus", 1, "abacus"),
        ("infer model.onnx --input x=x.npy", 2, "--output"),
        ("infer model.onnx --output out", 1, "--input x=FILE.npy"),
        ("infer model.onnx --input x=model.onnx --output out", 1, "not a .npy file"),
        ("infer model.onnx --input x=x.npy --output x.npy", 1, "'x.npy' must be a folder"),
        ("infer model.onnx --input x=x.npy --output x.npy/out", 1, "x.npy' is a file"),
        ("profile model.onnx --trace nowhere/trace.json", 1, "nowhere/trace.json"),
    ],
)
def test_a_mistake_gets_its_status_and_its_cause(command: str, status: int, cause: str) -> None:
    assert cause in xmcl(*command.split(), status=status)


def test_compile_writes_a_file_that_every_command_takes() -> None:
    Path("licence.txt").write_text("serial 42")
    written = xmcl(
        "compile", "model.onnx", "--output", "m.xmcl", "--private-data", "licence.txt", "--with-binaries",
        "--shape", "x=2x3x4",
    )  # fmt: skip
    described = json.loads(xmcl("inspect", "m.xmcl", "--json"))["file"]
    assert described["crc"] in written
    assert described["private_data"]["text"] == "serial 42"
    assert "serial 42" in xmcl("inspect", "m.xmcl")

    Path("model.onnx").unlink()
    xmcl("infer", "m.xmcl", *INFER[2:], "--trust-binaries", XMCL_CACHE_DIR="cache")
    np.testing.assert_array_equal(np.load("out/1.npy"), INPUT + INPUT, strict=True)
    assert not Path("cache").exists(), "a program was built from source"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("model.onnx", "--output", "model.onnx"), "model.onnx"),
        (("exotic.onnx", "--output", "m.xmcl"), "vendor.First"),
        (("model.onnx", "--output", "m.xmcl", "--preset", "yolo"), "no preset 'yolo'"),
        (("model.onnx", "--output", "m.xmcl", "--private-data", "absent"), "absent"),
        (("open.onnx", "--output", "m.xmcl", "--with-binaries"), "input 'x' open"),
    ],
)
def test_a_failed_compile_writes_nothing(arguments: tuple[str, ...], message: str) -> None:
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in xmcl("compile", *arguments, status=1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_c_sample_runs_a_model() -> None:
    sample = XMCL.with_name("xmcl_sample_infer")
    save_model("cosine.onnx", "g (float[N,3] x) => (float[N,3] y) { y = Cos(x) }")
    assert subprocess.check_output([sample, "cosine.onnx"], text=True) == "y: 1 3, starting with 1\n"
