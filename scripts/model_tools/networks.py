"""ResNet, MobileNet and ViT as ONNX models, without PyTorch. A ResNet's parameters have torchvision's names."""

from collections.abc import Callable, Sequence
from functools import partial

import onnx

from model_tools.layers import CLASSES, Layers, Tensor
from model_tools.weights import Weights, seeded_weights

DEFAULT_OPSET = 17

Activation = Callable[[Tensor], Tensor]


def _residual_block(net: Layers, x: Tensor, name: str, width: int, stride: int, bottleneck: bool) -> Tensor:
    if bottleneck:
        convolutions = [(width, 1, 1), (width, 3, stride), (4 * width, 1, 1)]
    else:
        convolutions = [(width, 3, stride), (width, 3, 1)]
    y = x
    for index, layer in enumerate(convolutions, start=1):
        y = net.batch_norm(net.convolution(y, f"{name}.conv{index}", *layer), f"{name}.bn{index}")
        if index < len(convolutions):
            y = net.relu(y)
    if stride != 1 or x.channels != y.channels:
        x = net.batch_norm(net.convolution(x, f"{name}.downsample.0", y.channels, 1, stride), f"{name}.downsample.1")
    return net.relu(net.node("Add", y, x.name))


def _resnet(net: Layers, depths: Sequence[int], bottleneck: bool) -> Tensor:
    x = net.relu(net.batch_norm(net.convolution(net.image, "conv1", 64, 7, stride=2), "bn1"))
    x = net.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    for stage, depth in enumerate(depths):
        for block in range(depth):
            stride = 2 if stage > 0 and block == 0 else 1
            x = _residual_block(net, x, f"layer{stage + 1}.{block}", 64 << stage, stride, bottleneck)
    return net.linear(net.pooled_features(x), "fc", CLASSES)


def _normalised(
    net: Layers, x: Tensor, name: str, channels: int, size: int, stride: int = 1, groups: int = 1
) -> Tensor:
    return net.batch_norm(net.convolution(x, f"{name}.conv", channels, size, stride, groups), f"{name}.bn")


def _squeeze_and_excite(net: Layers, x: Tensor, name: str, channels: int) -> Tensor:
    gate = net.relu(net.convolution(net.global_average(x), f"{name}.fc1", channels, 1, bias=True))
    gate = net.hard_sigmoid(net.convolution(gate, f"{name}.fc2", x.channels, 1, bias=True))
    return net.node("Mul", gate, x.name)


def _inverted_residual(
    net: Layers,
    x: Tensor,
    name: str,
    size: int,
    expanded: int,
    squeezed: int,
    channels: int,
    stride: int,
    activate: Activation,
) -> Tensor:
    y = x if expanded == x.channels else activate(_normalised(net, x, f"{name}.expand", expanded, 1))
    y = activate(_normalised(net, y, f"{name}.depthwise", expanded, size, stride, groups=expanded))
    if squeezed:
        y = _squeeze_and_excite(net, y, f"{name}.excite", squeezed)
    y = _normalised(net, y, f"{name}.project", channels, 1)
    return net.node("Add", x, y.name) if stride == 1 and channels == x.channels else y


def _mobilenet_v2(net: Layers) -> Tensor:
    # Expansion, channels, blocks and the first block's stride.
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]
    x = net.relu6(_normalised(net, net.image, "stem", 32, 3, stride=2))
    for stage, (expansion, channels, blocks, first_stride) in enumerate(stages):
        for block in range(blocks):
            stride = first_stride if block == 0 else 1
            name = f"stage{stage}.{block}"
            x = _inverted_residual(net, x, name, 3, expansion * x.channels, 0, channels, stride, net.relu6)
    x = net.relu6(_normalised(net, x, "head", 1280, 1))
    return net.linear(net.pooled_features(x), "classifier", CLASSES)


def _mobilenet_v3_small(net: Layers) -> Tensor:
    # Window size; expanded, squeezed and output channels; stride; activation.
    blocks = [
        (3, 16, 8, 16, 2, net.relu),
        (3, 72, 0, 24, 2, net.relu),
        (3, 88, 0, 24, 1, net.relu),
        (5, 96, 24, 40, 2, net.hard_swish),
        (5, 240, 64, 40, 1, net.hard_swish),
        (5, 240, 64, 40, 1, net.hard_swish),
        (5, 120, 32, 48, 1, net.hard_swish),
        (5, 144, 40, 48, 1, net.hard_swish),
        (5, 288, 72, 96, 2, net.hard_swish),
        (5, 576, 144, 96, 1, net.hard_swish),
        (5, 576, 144, 96, 1, net.hard_swish),
    ]
    x = net.hard_swish(_normalised(net, net.image, "stem", 16, 3, stride=2))
    for index, block in enumerate(blocks):
        x = _inverted_residual(net, x, f"block{index}", *block)
    x = net.pooled_features(net.hard_swish(_normalised(net, x, "head", 576, 1)))
    return net.linear(net.hard_swish(net.linear(x, "hidden", 1024)), "classifier", CLASSES)


def _attention(net: Layers, x: Tensor, name: str, heads: int) -> Tensor:
    depth = x.channels // heads
    all_three = net.with_integers("Reshape", net.dense(x, f"{name}.qkv", 3 * x.channels), [1, -1, 3, heads, depth])
    all_three = net.node("Transpose", all_three, perm=[2, 0, 3, 1, 4])
    queries, keys, values = (net.with_integers("Gather", all_three, part) for part in range(3))
    keys = net.node("Transpose", keys, perm=[0, 1, 3, 2])
    scores = net.with_number("Mul", net.node("MatMul", queries, keys.name), depth**-0.5)
    mixed = net.node("Transpose", net.node("MatMul", net.node("Softmax", scores), values.name), perm=[0, 2, 1, 3])
    joined = net.with_integers("Reshape", mixed, [1, -1, x.channels])
    return net.dense(Tensor(joined.name, x.channels), f"{name}.proj", x.channels)


def _vit_small(net: Layers) -> Tensor:
    """ViT-S/16. It needs opset 17."""
    width, heads, patch, tokens = 384, 6, 16, 197
    x = net.convolution(net.image, "patch_embed", width, patch, stride=patch, bias=True, padding=0)
    x = net.node("Transpose", net.with_integers("Reshape", x, [1, width, -1]), perm=[0, 2, 1])
    x = net.node("Concat", Tensor(net.parameter("cls_token", 1, 1, width), width), x.name, axis=1)
    x = net.node("Add", x, net.parameter("pos_embed", 1, tokens, width))
    for block in range(12):
        name = f"blocks.{block}"
        x = net.node("Add", x, _attention(net, net.layer_norm(x, f"{name}.norm1"), f"{name}.attn", heads).name)
        hidden = net.gelu(net.dense(net.layer_norm(x, f"{name}.norm2"), f"{name}.fc1", 4 * width))
        x = net.node("Add", x, net.dense(hidden, f"{name}.fc2", width).name)
    return net.linear(net.with_integers("Gather", net.layer_norm(x, "norm"), 0, axis=1), "head", CLASSES)


NETWORKS: dict[str, Callable[[Layers], Tensor]] = {
    "resnet18": partial(_resnet, depths=(2, 2, 2, 2), bottleneck=False),
    "resnet50": partial(_resnet, depths=(3, 4, 6, 3), bottleneck=True),
    "mobilenet_v2": _mobilenet_v2,
    "mobilenet_v3_small": _mobilenet_v3_small,
    "vit_small": _vit_small,
}


def make_network(name: str, opset: int = DEFAULT_OPSET, weights: Weights = seeded_weights) -> onnx.ModelProto:
    """One of NETWORKS, from `input`, 1x3x224x224, to `logits`, 1x1000."""
    net = Layers(opset, weights)
    return net.finish(name, NETWORKS[name](net))
