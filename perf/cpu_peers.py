"""FP32 on the CPU, against ONNX Runtime and cv::dnn with as many threads as xmcl has."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime

from comparison import Result, Timer, Workload, median_ms, time_in_turns
from model_tools.command import Xmcl
from model_tools.networks import NETWORKS, make_network
from model_tools.reference import open_session

# The highest input level of each published model.
PUBLISHED_MODELS = {"yolox_nano": 255, "yunet_s_640": 255, "fastestdet": 1}


def _opencv_timer(workload: Workload, threads: int) -> Timer:
    cv2.setNumThreads(threads)
    net = cv2.dnn.readNetFromONNX(str(workload.model))
    outputs = net.getUnconnectedOutLayersNames()

    def run() -> None:
        for name, array in workload.inputs.items():
            net.setInput(array, name)
        net.forward(outputs)

    return partial(median_ms, run)


def compare_on_cpu(
    xmcl: Xmcl, threads: int, names: Sequence[str], published: Path, scratch: Path, rounds: int
) -> Iterator[Result]:
    for name in names:
        model = (scratch if name in NETWORKS else published) / f"{name}.onnx"
        if name in NETWORKS:
            onnx.save(make_network(name), model)
        session = open_session(model, threads)
        (declared,) = session.get_inputs()
        noise = np.random.default_rng(0).random(declared.shape, np.float32) * PUBLISHED_MODELS.get(name, 1)
        workload = Workload(name, model, {declared.name: noise})
        peers: dict[str, Timer] = {
            f"ONNX Runtime {onnxruntime.__version__}": partial(median_ms, partial(session.run, None, workload.inputs)),
            f"cv::dnn {cv2.__version__}": _opencv_timer(workload, threads),
        }
        yield time_in_turns(xmcl, workload, workload.error_of(xmcl), peers, rounds)
