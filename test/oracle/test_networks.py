"""The raw outputs of whole networks, against ONNX Runtime."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
from pictures import imagenet_picture, picture

from model_tools.command import Xmcl
from model_tools.networks import NETWORKS, make_network
from model_tools.reference import ERROR_BOUNDS, reference_outputs, worst_error

NEWEST_OPSET = onnx.defs.onnx_opset_version()

PUBLISHED_MODELS = {
    "yolox_nano": {"images": picture(416, 416)},
    "yunet_s_640": {"input": picture(640, 640)},
    "yunet_n_dynamic": {"input": np.concatenate([picture(224, 352), picture(224, 352)[..., ::-1]])},
    "fastestdet": {"input.1": picture(352, 352, deviation=255)},
    "ultraface_rfb_320": {"input": picture(240, 320, mean=127, deviation=128)},
    "squeezenet_fp16": {"data_0": picture(224, 224, mean=114).astype(np.float16)},
    "espcn_x3": {"input": picture(224, 224, deviation=255)[:, :1]},
    "vittrack": {"template": imagenet_picture(128), "search": imagenet_picture(256)},
}


@pytest.mark.parametrize("name", PUBLISHED_MODELS)
def test_published_model(xmcl: Xmcl, data_file: Callable[[str], Path], name: str) -> None:
    model = data_file(f"models/{name}.onnx")
    inputs = PUBLISHED_MODELS[name]
    expected = reference_outputs(model, inputs)
    precision = "fp16" if expected[0].dtype == np.float16 else xmcl.precision
    assert worst_error(xmcl.infer(model, inputs), expected) <= ERROR_BOUNDS[precision]


@cache
def expected_logits(name: str, contrast: float = 1) -> list[np.ndarray]:
    # ONNX Runtime lags behind the newest opset, so it always gets the network in the default one.
    return reference_outputs(make_network(name).SerializeToString(), {"input": contrast * imagenet_picture()})


@pytest.mark.parametrize("opset", [7, 13, NEWEST_OPSET])
@pytest.mark.parametrize("name", NETWORKS)
def test_classifier(xmcl: Xmcl, tmp_path: Path, name: str, opset: int) -> None:
    model = tmp_path / "model.onnx"
    onnx.save(make_network(name, opset), model)
    outputs = xmcl.infer(model, {"input": imagenet_picture()})
    assert worst_error(outputs, expected_logits(name)) <= ERROR_BOUNDS[xmcl.precision]


@pytest.mark.parametrize("name", NETWORKS)
def test_seeded_weights_let_the_picture_reach_the_output(name: str) -> None:
    """Otherwise a mistake in an early layer would go unseen."""
    assert worst_error(expected_logits(name, contrast=-0.5), expected_logits(name)) > 3 * ERROR_BOUNDS["fp16"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("opset", [9, 20])
@pytest.mark.parametrize("name", ["resnet18", "resnet50", "mobilenet_v2", "mobilenet_v3_small", "mobilenet_v3_large"])
def test_torchvision_export(xmcl: Xmcl, tmp_path: Path, name: str, opset: int) -> None:
    pytest.importorskip("torchvision")
    from model_tools.torchvision_models import export, seeded_module

    model = tmp_path / "model.onnx"
    export(seeded_module(name), model, batch=2, opset=opset)
    inputs = {"input": np.concatenate([imagenet_picture(), -imagenet_picture()])}
    assert worst_error(xmcl.infer(model, inputs), reference_outputs(model, inputs)) <= ERROR_BOUNDS[xmcl.precision]
