"""The CPU, against ONNX Runtime, OpenVINO and cv::dnn with as many threads as xmcl has."""

import math
import statistics
import subprocess
import timeit
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
import openvino
from onnx import helper, numpy_helper

from comparison import Timer, Workload, median_ms, table_heading, table_line, time_in_turns
from cpu_start import plain_session, start_cells
from cpu_workloads import group_of, make_workload
from model_tools.command import Xmcl
from model_tools.layers import make_model
from model_tools.networks import DEFAULT_OPSET
from model_tools.reference import ERROR_BOUNDS, QUANTIZED_ERROR_BOUND, error_against_reference
from opencv_peer import OpenCVPeer

VIDEOS = Path("/usr/share/doc/opencv-doc/examples/data")
# Each detector with its preset and a video, of which one frame is enlarged.
PIPELINES = {"yolox_nano": ("yolox", "vtest.avi"), "yunet_s_640": ("yunet", "Megamind.avi")}


def _ceiling(threads: int, scratch: Path) -> float:
    """Operations a second in ONNX Runtime's best product of large matrices."""
    side = 1024
    matrix = np.ones((side, side), np.float32)
    left, product = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, matrix.shape) for name in "ac")
    node = helper.make_node("MatMul", ["a", "b"], ["c"])
    graph = helper.make_graph([node], "product", [left], [product], [numpy_helper.from_array(matrix, "b")])
    onnx.save(make_model(graph, DEFAULT_OPSET), scratch / "product.onnx")
    run = partial(plain_session(scratch / "product.onnx", threads).run, None, {"a": matrix})
    return 2 * side**3 / min(timeit.repeat(run, number=1, repeat=300))


def _openvino_timer(workload: Workload, threads: int) -> Timer:
    core = openvino.Core()
    model = core.read_model(workload.model)
    model.reshape({name: list(array.shape) for name, array in workload.inputs.items()})
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads, "PERFORMANCE_HINT": "LATENCY"}
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return partial(median_ms, partial(request.infer, workload.inputs, share_inputs=True, share_outputs=True))


@dataclass(frozen=True)
class CpuComparison:
    xmcl: Xmcl
    threads: int
    published: Path
    scratch: Path
    rounds: int

    def _times(self, workload: Workload, is_quantized: bool) -> dict[str, float]:
        session = plain_session(workload.model, self.threads)
        timers: dict[str, Timer] = {
            "xmcl": workload.timer_of(self.xmcl),
            "onnxruntime": partial(median_ms, partial(session.run, None, workload.inputs)),
        }
        if not is_quantized:
            timers["openvino"] = _openvino_timer(workload, self.threads)
            timers["opencv"] = OpenCVPeer(workload).median_ms
        return time_in_turns(timers, self.rounds)

    def _print_pipelines(self, names: Sequence[str]) -> None:
        print(
            "\n" + table_heading(["1080p frame to boxes", "boxes", "xmcl, ms", "cv::dnn in C++, ms", "speed"]),
            flush=True,
        )
        frame = self.scratch / "frame.bgr"
        for name in names:
            preset, video = PIPELINES[name]
            capture = cv2.VideoCapture(str(VIDEOS / video))
            capture.set(cv2.CAP_PROP_POS_FRAMES, 30)
            cv2.resize(capture.read()[1], (1920, 1080)).tofile(frame)
            program = self.xmcl.path.with_name("xmcl_perf_dnn_pipeline")
            subprocess.run([program, self.published / f"{name}.onnx", preset, frame], check=True)

    def print_tables(self, names: Sequence[str]) -> list[str]:
        """Returns the networks whose error is too large."""
        cv2.setNumThreads(self.threads)
        ceiling = _ceiling(self.threads, self.scratch)
        versions = f"ONNX Runtime {onnxruntime.__version__}, OpenVINO {openvino.__version__}, OpenCV {cv2.__version__}"
        print(f"Ceiling: {ceiling / 1e9:.0f} GFLOP/s. {versions}.\n")
        times = ["floor, ms", "xmcl, ms", "ONNX Runtime, ms", "OpenVINO, ms", "cv::dnn, ms", "speed"]
        print(table_heading(["network", "error", *times, "start, ms", "memory, MiB"]))
        starter = [self.xmcl.path.with_name("xmcl_perf_start"), self.xmcl.device]
        speeds = defaultdict(list)
        inaccurate = []
        for name in names:
            workload = make_workload(name, self.published, self.scratch)
            is_quantized = group_of(name) == "int8"
            error = error_against_reference(workload.model, workload.inputs, self.xmcl)
            if error > (QUANTIZED_ERROR_BOUND if is_quantized else ERROR_BOUNDS["fp32"]):
                inaccurate.append(name)
            floor = 1000 * self.xmcl.operations(workload.model, workload.inputs) / ceiling
            milliseconds = self._times(workload, is_quantized)
            speed = min(milliseconds["onnxruntime"], milliseconds.get("openvino", math.inf)) / milliseconds["xmcl"]
            speeds[group_of(name)].append(speed)

            cells = [workload.name, f"{error:.0e}", "" if is_quantized else f"{floor:.2f}"]
            cells += [f"{time:.2f}" for time in milliseconds.values()] + [""] * (4 - len(milliseconds))
            cells += [
                f"{speed:.2f}×",
                *start_cells(starter, workload.model, workload.inputs, self.threads, self.rounds),
            ]
            print(table_line(cells), flush=True)

        print("\n" + table_heading(["", "geometric mean", "worst row"]))
        for group, ratios in speeds.items():
            print(table_line([group, f"{statistics.geometric_mean(ratios):.2f}×", f"{min(ratios):.2f}×"]))
        if detectors := [name for name in names if name in PIPELINES]:
            self._print_pipelines(detectors)
        return inaccurate
