"""The raw outputs of whole networks, against ONNX Runtime."""

from concurrent.futures import Future
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
import onnx
import pytest
from data_files import data_file
from pictures import PRINTED_PAGE, imagenet_picture, picture
from tflite_models import litert_outputs

from model_tools.command import Xmcl
from model_tools.networks import NETWORKS, make_network
from model_tools.reference import (
    ERROR_BOUNDS,
    QUANTIZED_ERROR_BOUND,
    error_against_reference,
    reference_outputs,
    worst_error,
)


def published(name: str, inputs: dict[str, np.ndarray], slow: bool = False) -> Any:
    def compare(xmcl: Xmcl) -> float:
        return error_against_reference(data_file(f"models/{name}.onnx"), inputs, xmcl)

    return pytest.param(compare, id=name, marks=[pytest.mark.slow] if slow else [])


def published_tflite(name: str, inputs: dict[str, np.ndarray], slow: bool = False) -> Any:
    def compare(xmcl: Xmcl) -> float:
        model = data_file(f"models/{name}.tflite")
        images = {key: np.ascontiguousarray(image[:, ::-1].transpose(0, 2, 3, 1)) for key, image in inputs.items()}
        return worst_error(xmcl.infer(model, images), litert_outputs(model.read_bytes(), images, delegate=True))

    return pytest.param(compare, id=name, marks=[pytest.mark.slow] if slow else [])


def printed_words() -> np.ndarray:
    """A text detector's map of a picture without text is too near zero to be judged."""
    pixels = np.ascontiguousarray(picture(160, 256)[0].transpose(1, 2, 0), np.uint8)
    cv2.putText(pixels, "Open words", (20, 90), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    return (pixels.transpose(2, 0, 1)[np.newaxis].astype(np.float32) - 114) / 58


def line_of_print() -> np.ndarray:
    """The first words of a printed page, as a text recogniser takes them."""
    return picture(32, 320, mean=127.5, deviation=127.5, file=PRINTED_PAGE, region=np.s_[14:34, 26:226])


PUBLISHED_MODELS = [
    published("yolox_nano", {"images": picture(416, 416)}),
    published("yunet_s_640", {"input": picture(640, 640)}),
    published("yunet_n_dynamic", {"input": np.concatenate([picture(224, 352), picture(224, 352)[..., ::-1]])}),
    published("fastestdet", {"input.1": picture(352, 352, deviation=255)}),
    published("ultraface_rfb_320", {"input": picture(240, 320, mean=127, deviation=128)}),
    published("espcn_x3", {"input": picture(224, 224, deviation=255)[:, :1]}, slow=True),
    published("vittrack", {"template": imagenet_picture(128), "search": imagenet_picture(256)}, slow=True),
    published("ppocrv3_det_en", {"x": printed_words()}, slow=True),
    published("ppocrv2_rec_en", {"x": line_of_print()}, slow=True),
    published_tflite("mp_face_detection_short_range", {"input": picture(128, 128, mean=127.5, deviation=127.5)}),
    published_tflite("mp_face_landmark", {"input_1": picture(192, 192, deviation=255)}, slow=True),
    published_tflite("mp_selfie_segmentation", {"input_1": picture(256, 256, deviation=255)}, slow=True),
]
FP16_MODELS = [published("squeezenet_fp16", {"data_0": picture(224, 224, mean=114).astype(np.float16)}, slow=True)]


@cache
def expected_logits(name: str, contrast: float = 1) -> list[np.ndarray]:
    # ONNX Runtime lags behind the newest opset, so it always gets the network in the default one.
    return reference_outputs(make_network(name).SerializeToString(), {"input": contrast * imagenet_picture()})


def compare_classifier(name: str, opset: int, xmcl: Xmcl) -> float:
    outputs = xmcl.infer(make_network(name, opset).SerializeToString(), {"input": imagenet_picture()})
    return worst_error(outputs, expected_logits(name))


# In this order, a network's later opsets find its kernels in the cache.
CLASSIFIERS = [
    pytest.param(partial(compare_classifier, name, opset), id=f"{name}-{opset}")
    for opset in (7, onnx.defs.onnx_opset_version())
    for name in NETWORKS
    if opset > 7 or name != "vit_small"
]


@pytest.mark.parametrize("comparison", PUBLISHED_MODELS + CLASSIFIERS, indirect=True)
def test_network(xmcl: Xmcl, comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize("comparison", FP16_MODELS, indirect=True)
def test_fp16_network(comparison: Future[float]) -> None:
    assert comparison.result() <= ERROR_BOUNDS["fp16"]


@pytest.mark.slow
def test_quantized_classifier(xmcl: Xmcl) -> None:
    model, inputs = data_file("models/shufflenet_v2_int8.onnx"), {"input": imagenet_picture()}
    actual, expected = xmcl.infer(model, inputs), reference_outputs(model, inputs)
    assert worst_error(actual, expected) <= QUANTIZED_ERROR_BOUND
    assert actual[0].argmax() == expected[0].argmax()


@pytest.mark.slow
def test_block_quantized_weights(xmcl: Xmcl) -> None:
    """ONNX Runtime refuses a block size beside a single scale, so it gets the model without those."""
    path, inputs = data_file("models/yunet_s_640_int8bq.onnx"), {"input": picture(640, 640)}
    model = onnx.load(path)
    single_values = {tensor.name for tensor in model.graph.initializer if tensor.dims in ([], [1])}
    for node in model.graph.node:
        for attribute in node.attribute:
            if attribute.name == "block_size" and node.input[1] in single_values:
                attribute.i = 0
    expected = reference_outputs(model.SerializeToString(), inputs)
    assert worst_error(xmcl.infer(path, inputs), expected) <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize("name", NETWORKS)
def test_seeded_weights_let_the_picture_reach_the_output(name: str) -> None:
    """Otherwise a mistake in an early layer would go unseen."""
    assert worst_error(expected_logits(name, contrast=-0.5), expected_logits(name)) > 3 * ERROR_BOUNDS["fp16"]
