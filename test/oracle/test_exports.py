"""Stock PyTorch exports against ONNX Runtime. Only the tests named `pretrained` need a network."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pytest
from pictures import picture

from model_tools import rewrites
from model_tools.command import Xmcl
from model_tools.exports import INPUT, Export, cached_model
from model_tools.reference import ERROR_BOUNDS, QUANTIZED_ERROR_BOUND, open_session, reference_outputs, worst_error

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

SMALL, PAIR, ODD = (1, 64, 64), (2, 64, 64), (1, 72, 104)
DETECTOR = {"weights_backbone": None, "num_classes": 4}
RESIZING_DETECTOR = DETECTOR | {"min_size": 128, "max_size": 160}
ONE_STAGE = RESIZING_DETECTOR | {"topk_candidates": 20, "detections_per_img": 10}
TWO_STAGES = RESIZING_DETECTOR | {"rpn_post_nms_top_n_test": 20, "box_detections_per_img": 5}

CLASSIFIERS = [
    Export("torchvision", "mobilenet_v2", PAIR, dynamo=False, opset=9),
    Export("torchvision", "mobilenet_v3_small", PAIR, dynamo=False, opset=9),
    Export("torchvision", "shufflenet_v2_x0_5", SMALL, dynamo=False, run_sizes=(2, 72, 88)),
    Export("torchvision", "efficientnet_b0", SMALL, dynamo=True),
    Export("torchvision", "regnet_y_400mf", SMALL, dynamo=False),
    Export("torchvision", "googlenet", SMALL, dynamo=False, options={"init_weights": False}),
    Export("torchvision", "swin_t", SMALL, dynamo=False),
    Export("timm", "convnextv2_atto", PAIR, dynamo=True, run_sizes=(1, 96, 128)),
    Export("timm", "mobilevit_xxs", SMALL, dynamo=True),
    Export("timm", "levit_128s", (1, 224, 224), dynamo=False, opset=13),
    Export("timm", "edgenext_xx_small", SMALL, dynamo=True),
    Export("timm", "densenet121", SMALL, dynamo=False, options={"block_config": (2, 2, 2, 2)}),
    Export("timm", "nf_regnet_b0", SMALL, dynamo=False),
]
SEGMENTERS = [
    Export("torchvision", "lraspp_mobilenet_v3_large", PAIR, dynamo=True, run_sizes=ODD, options=DETECTOR),
    Export("torchvision", "deeplabv3_mobilenet_v3_large", SMALL, dynamo=False, run_sizes=ODD, options=DETECTOR),
    Export("torchvision", "fcn_resnet50", SMALL, dynamo=False, opset=11, options=DETECTOR),
]
DETECTORS = [
    Export("torchvision", "ssdlite320_mobilenet_v3_large", (1, 96, 128), dynamo=False, options=DETECTOR),
    Export("torchvision", "fcos_resnet50_fpn", (1, 96, 128), dynamo=False, options=ONE_STAGE),
    Export("torchvision", "fasterrcnn_mobilenet_v3_large_fpn", (1, 96, 128), dynamo=False, options=TWO_STAGES),
    Export("torchvision", "maskrcnn_resnet50_fpn", (1, 96, 128), dynamo=False, options=TWO_STAGES),
]

RESNET = Export("timm", "timm/resnet18.a1_in1k", (1, 224, 224), dynamo=True)
VIT = Export("transformers", "google/vit-base-patch16-224", (1, 224, 224), dynamo=True)
DINO = Export("transformers", "facebook/dinov2-small", (1, 224, 224), dynamo=False, run_sizes=(2, 98, 126))
PRETRAINED = [
    RESNET,
    VIT,
    Export("transformers", VIT.name, VIT.sizes, dynamo=False),
    DINO,
    Export("transformers", DINO.name, DINO.sizes, dynamo=True),
    Export("transformers", "facebook/detr-resnet-50", (1, 224, 320), dynamo=True),
    Export("transformers", "facebook/detr-resnet-50", (1, 256, 256), dynamo=False, run_sizes=(1, 224, 320)),
]


def pictures(batch: int, height: int, width: int) -> np.ndarray:
    first = picture(height, width, mean=114, deviation=58)
    return np.concatenate([np.roll(first, 16 * item, axis=3) for item in range(batch)])


def model_and_inputs(export: Export) -> tuple[Path, dict[str, np.ndarray]]:
    for module in ("torch", export.library, *(["onnxscript"] if export.dynamo else [])):
        if find_spec(module) is None:
            pytest.skip(f"{module} is not installed")
    return export.model(pictures(*export.sizes)), {INPUT: pictures(*export.run_sizes or export.sizes)}


def rewritten(export: Export, rewrite: Callable[[Path, Path, Any], None]) -> tuple[Path, dict[str, np.ndarray]]:
    source, inputs = model_and_inputs(export)
    recipe = source.parent.name + onnxruntime.__version__
    return cached_model(f"{export}-{rewrite.__name__}", recipe, lambda path: rewrite(source, path, inputs)), inputs


def assert_near(actual: list[np.ndarray], expected: list[np.ndarray], bound: float) -> None:
    error = worst_error(actual, expected)
    print(f"error {error:.1e}")
    assert error <= bound


@pytest.mark.parametrize("export", CLASSIFIERS + SEGMENTERS + DETECTORS, ids=str)
def test_seeded(xmcl: Xmcl, export: Export) -> None:
    model, inputs = model_and_inputs(export)
    session = open_session(model)
    expected = session.run(None, inputs)
    assert all(output.size > 0 for output in expected)
    # Otherwise a mistake in an early layer would go unseen.
    assert worst_error(session.run(None, {INPUT: -0.5 * inputs[INPUT]}), expected) > 3 * ERROR_BOUNDS["fp16"]
    assert_near(xmcl.infer(model, inputs), expected, ERROR_BOUNDS[xmcl.precision])


@pytest.mark.parametrize("export", PRETRAINED, ids=str)
def test_pretrained(xmcl: Xmcl, export: Export) -> None:
    model, inputs = model_and_inputs(export)
    assert_near(xmcl.infer(model, inputs), reference_outputs(model, inputs), ERROR_BOUNDS[xmcl.precision])


@pytest.mark.parametrize("export", [RESNET, DINO], ids=str)
def test_pretrained_and_optimized(xmcl: Xmcl, export: Export) -> None:
    model, inputs = rewritten(export, rewrites.optimize)
    assert_near(xmcl.infer(model, inputs), reference_outputs(model, inputs), ERROR_BOUNDS[xmcl.precision])


@pytest.mark.parametrize(
    ("export", "quantize"),
    [
        pytest.param(RESNET, rewrites.quantize_to_qdq, id="resnet18-qdq"),
        pytest.param(RESNET, rewrites.quantize_to_operators, id="resnet18-operators"),
        pytest.param(VIT, rewrites.quantize_dynamically, id="vit-dynamic"),
    ],
)
def test_pretrained_and_quantized(xmcl: Xmcl, export: Export, quantize: Callable[[Path, Path, Any], None]) -> None:
    model, inputs = rewritten(export, quantize)
    actual, expected = xmcl.infer(model, inputs), reference_outputs(model, inputs)
    assert_near(actual, expected, QUANTIZED_ERROR_BOUND)
    assert actual[0].argmax() == expected[0].argmax()
