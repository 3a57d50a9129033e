"""The models of the CPU benchmark, with their inputs."""

from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from comparison import Workload
from model_tools.networks import NETWORKS, make_network
from model_tools.reference import open_session
from model_tools.rewrites import quantize_to_qdq

QUANTIZED_RESNET = "resnet50_qdq"
GROUPS = {
    "published": [
        "yolox_nano",
        "fastestdet",
        "yunet_n_dynamic",
        "yunet_s_640",
        "ultraface_rfb_320",
        "espcn_x3",
        "ppocrv3_det_en",
        "ppocrv2_rec_en",
        "vittrack",
    ],
    "standard": ["resnet18", "resnet50", "mobilenet_v2", "vit_small"],
    "int8": ["shufflenet_v2_int8", QUANTIZED_RESNET],
}
# For the models that leave their height and width open.
IMAGE_SIZES = {"yunet_n_dynamic": (480, 640), "ppocrv3_det_en": (736, 736), "ppocrv2_rec_en": (32, 320)}
TAKE_RAW_LEVELS = ("yolox", "yunet")


def group_of(name: str) -> str:
    return next((group for group, names in GROUPS.items() if name in names), "other")


def model_file(name: str, published: Path) -> Path | None:
    """None for a network that is made here. A name may also be the path of any ONNX file."""
    if name in NETWORKS or name == QUANTIZED_RESNET:
        return None
    return Path(name) if name.lower().endswith(".onnx") else published / f"{name}.onnx"


def make_workload(name: str, published: Path, scratch: Path) -> Workload:
    model = model_file(name, published) or scratch / f"{name}.onnx"
    if name == QUANTIZED_RESNET:
        source = make_workload("resnet50", published, scratch)
        # This folds the batch normalisations, as ONNX Runtime's guide asks.
        quantization.quant_pre_process(source.model, model, skip_symbolic_shape=True)
        quantize_to_qdq(model, model, source.inputs)
    elif name in NETWORKS:
        onnx.save(make_network(name), model)

    inputs = {}
    for declared in open_session(model).get_inputs():
        shape = [size if isinstance(size, int) else 1 for size in declared.shape]
        shape[2:] = IMAGE_SIZES.get(name, shape[2:])
        highest = 255 if name.startswith(TAKE_RAW_LEVELS) else 1
        inputs[declared.name] = np.random.default_rng(0).random(shape, np.float32) * highest
    return Workload(model.stem, model, inputs)
