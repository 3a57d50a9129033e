"""Published models that declare one item, given three at once."""

from concurrent.futures import Future
from functools import partial

import numpy as np
import pytest
from data_files import data_file
from pictures import picture

from model_tools.command import Xmcl
from model_tools.reference import ERROR_BOUNDS, worst_error

# The deviation that brings pixels into the model's range.
MODELS = {
    "fastestdet.onnx": 255,
    "mp_face_detection_short_range.tflite": 255,
    "mp_face_landmark.tflite": 255,
    "mp_selfie_segmentation.tflite": 255,
    "ppocrv3_det_en.onnx": 64,
    "shufflenet_v2_int8.onnx": 64,
    "squeezenet_fp16.onnx": 1,
    "ultraface_rfb_320.onnx": 128,
    "vittrack.onnx": 64,
    "yolox_nano.onnx": 1,
    "yunet_s_640.onnx": 1,
    "yunet_s_640_int8bq.onnx": 1,
}
OPEN_SIZE = 96


def three_pictures(declared: dict, deviation: float) -> np.ndarray:
    shape = [size if size > 0 else OPEN_SIZE for size in declared["shape"]]
    is_channels_last = shape[3] == 3
    first = picture(*(shape[1:3] if is_channels_last else shape[2:]), deviation=deviation)
    batch = np.concatenate([first, first[..., ::-1], first[:, ::-1, ::-1]]).astype(declared["type"])
    return batch.transpose(0, 2, 3, 1) if is_channels_last else batch


def error_over_bound(name: str, xmcl: Xmcl) -> float:
    model = data_file(f"models/{name}")
    inputs = {declared["name"]: three_pictures(declared, MODELS[name]) for declared in xmcl.inspect(model)["inputs"]}
    alone = [xmcl.infer(model, {key: batch[item : item + 1] for key, batch in inputs.items()}) for item in range(3)]
    expected = [(np.concatenate if len(same[0]) == 1 else np.stack)(same) for same in zip(*alone, strict=True)]
    bound = 0.1 if name == "shufflenet_v2_int8.onnx" else ERROR_BOUNDS["fp16" if "fp16" in name else xmcl.precision]
    return worst_error(xmcl.infer(model, inputs), expected) / bound


@pytest.mark.slow
@pytest.mark.parametrize(
    "comparison", [pytest.param(partial(error_over_bound, name), id=name) for name in MODELS], indirect=True
)
def test_a_batch_gives_what_single_runs_give(comparison: Future[float]) -> None:
    assert comparison.result() <= 1
