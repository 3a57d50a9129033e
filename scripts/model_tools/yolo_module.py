"""A detector with the layers and sizes of YOLOv8n, for timing. It gives 84 numbers for each anchor."""

import torch
from torch import Tensor, nn

CLASSES = 80
BINS = 16
STRIDES = (8, 16, 32)


def _layer(inputs: int, outputs: int, size: int = 1, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.SiLU())


class _SplitBlock(nn.Module):
    """Takes half of the channels through pairs of 3x3 layers, and joins all that it has made on the way."""

    def __init__(self, inputs: int, outputs: int, pairs: int = 1, adds: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.adds = adds
        self.split = _layer(inputs, outputs)
        self.pairs = nn.ModuleList(nn.Sequential(_layer(half, half, 3), _layer(half, half, 3)) for _ in range(pairs))
        self.join = _layer((2 + pairs) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.split(x).chunk(2, 1))
        for pair in self.pairs:
            parts.append(parts[-1] + pair(parts[-1]) if self.adds else pair(parts[-1]))
        return self.join(torch.cat(parts, 1))


class _PoolPyramid(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = _layer(channels, channels // 2)
        self.join = _layer(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.narrow(x)]
        for _ in range(3):
            parts.append(nn.functional.max_pool2d(parts[-1], 5, 1, 2))
        return self.join(torch.cat(parts, 1))


def _stage(channels: int, pairs: int) -> list[nn.Module]:
    return [_layer(channels // 2, channels, 3, 2), _SplitBlock(channels, channels, pairs, adds=True)]


def _branches(width: int) -> nn.ModuleList:
    return nn.ModuleList(
        nn.Sequential(_layer(channels, width, 3), _layer(width, width, 3), nn.Conv2d(width, width, 1))
        for channels in (64, 128, 256)
    )


class Yolo(nn.Module):
    centres: Tensor
    strides: Tensor

    def __init__(self, side: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(3, 16, 3, 2), *_stage(32, 1), *_stage(64, 2))
        self.middle = nn.Sequential(*_stage(128, 2))
        self.coarse = nn.Sequential(*_stage(256, 1), _PoolPyramid(256))
        self.up = nn.ModuleList([_SplitBlock(384, 128), _SplitBlock(192, 64)])
        self.shrink = nn.ModuleList([_layer(64, 64, 3, 2), _layer(128, 128, 3, 2)])
        self.down = nn.ModuleList([_SplitBlock(192, 128), _SplitBlock(384, 256)])
        self.boxes = _branches(4 * BINS)
        self.classes = _branches(CLASSES)
        self.expectation = nn.Conv2d(BINS, 1, 1, bias=False)
        cells = [(x + 0.5, y + 0.5, step) for step in STRIDES for y in range(side // step) for x in range(side // step)]
        table = torch.tensor(cells).T.contiguous()[None]
        self.register_buffer("centres", table[:, :2].clone())
        self.register_buffer("strides", table[:, 2:].clone())

    def forward(self, picture: Tensor) -> Tensor:
        fine = self.fine(picture)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.up[0](torch.cat([nn.functional.interpolate(coarse, scale_factor=2.0), middle], 1))
        fine = self.up[1](torch.cat([nn.functional.interpolate(middle, scale_factor=2.0), fine], 1))
        middle = self.down[0](torch.cat([self.shrink[0](fine), middle], 1))
        coarse = self.down[1](torch.cat([self.shrink[1](middle), coarse], 1))

        heads = zip(self.boxes, self.classes, (fine, middle, coarse), strict=True)
        levels = [torch.cat([boxes(x), classes(x)], 1).flatten(2) for boxes, classes, x in heads]
        bins, scores = torch.cat(levels, 2).split([4 * BINS, CLASSES], 1)
        shares = bins.reshape(picture.shape[0], 4, BINS, -1).transpose(1, 2).softmax(1)
        before, after = self.expectation(shares).flatten(1, 2).chunk(2, 1)
        first, last = self.centres - before, self.centres + after
        return torch.cat([torch.cat([(first + last) / 2, last - first], 1) * self.strides, scores.sigmoid()], 1)
