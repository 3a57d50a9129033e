"""Inputs for networks: a photograph from Debian's opencv-doc where that is installed, and seeded noise elsewhere."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

PHOTOGRAPH = Path("/usr/share/doc/opencv-doc/examples/data/messi5.jpg")
PRINTED_PAGE = PHOTOGRAPH.with_name("imageTextN.png")


def picture(
    height: int, width: int, mean: float = 0, deviation: float = 1, file: Path = PHOTOGRAPH, region: Any = np.s_[:]
) -> np.ndarray:
    """A float32 array of 1 x 3 x height x width, normalised from levels of 0 to 255."""
    if file.exists():
        pixels = cv2.resize(cv2.imread(str(file))[region], (width, height))
    else:
        pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3))
    return ((pixels.transpose(2, 0, 1)[np.newaxis] - float(mean)) / deviation).astype(np.float32)


def imagenet_picture(side: int = 224) -> np.ndarray:
    return picture(side, side, mean=114, deviation=58)
