"""FP32 on the CPU, against ONNX Runtime and cv::dnn with as many threads as xmcl has."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime

from comparison import Timer, Workload, median_ms, table_heading, table_line, time_in_turns
from model_tools.command import Xmcl
from model_tools.networks import NETWORKS, make_network
from model_tools.reference import ERROR_BOUNDS, error_against_reference, open_session
from opencv_peer import OpenCVPeer

# The highest input level of each published model.
PUBLISHED_MODELS = {"yolox_nano": 255, "yunet_s_640": 255, "fastestdet": 1}


def compare_on_cpu(
    xmcl: Xmcl, threads: int, names: Sequence[str], published: Path, scratch: Path, rounds: int
) -> list[str]:
    """Returns the networks whose error is too large."""
    cv2.setNumThreads(threads)
    peers = [f"ONNX Runtime {onnxruntime.__version__}, ms", "speed", f"cv::dnn {cv2.__version__}, ms", "speed"]
    print(table_heading(["network", "error", "xmcl, ms", *peers]))
    inaccurate = []
    for name in names:
        model = (scratch if name in NETWORKS else published) / f"{name}.onnx"
        if name in NETWORKS:
            onnx.save(make_network(name), model)
        session = open_session(model, threads)
        (declared,) = session.get_inputs()
        noise = np.random.default_rng(0).random(declared.shape, np.float32) * PUBLISHED_MODELS.get(name, 1)
        workload = Workload(name, model, {declared.name: noise})
        error = error_against_reference(model, workload.inputs, xmcl)
        timers: dict[str, Timer] = {
            "xmcl": workload.timer_of(xmcl),
            "onnxruntime": partial(median_ms, partial(session.run, None, workload.inputs)),
            "opencv": OpenCVPeer(workload).median_ms,
        }
        own, *others = time_in_turns(timers, rounds).values()
        cells = [name, f"{error:.0e}", f"{own:.3f}"]
        for other in others:
            cells += [f"{other:.3f}", f"{other / own:.2f}×"]
        print(table_line(cells), flush=True)
        if error > ERROR_BOUNDS["fp32"]:
            inaccurate.append(name)
    return inaccurate
