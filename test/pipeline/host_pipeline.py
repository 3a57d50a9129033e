"""Detectors on the host, from OpenCV and ONNX Runtime, written from the descriptions of their formats.

Run as a program, it writes a few raw frames and their boxes for opencv_test_xmcl, which can then check the Detector
on a machine that cannot decode video.
"""

import argparse
import itertools
import json
import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

VIDEOS = Path("/usr/share/doc/opencv-doc/examples/data")
STRIDES = (8, 16, 32)
PRESETS = {"yolox_nano": "yolox", "yunet_s_640": "yunet", "yunet_n_dynamic": "yunet"}
RAW_FRAMES = {"vtest.avi": (0, 200, 400, 600), "Megamind.avi": (20, 120, 220)}

# As in the JSON of `xmcl run`.
Detection = dict[str, Any]


def read_frames(video: Path) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(video))
    while (frame := capture.read()[1]) is not None:
        yield frame


def cells_and_strides(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.array([(x, y, s) for s in STRIDES for y in range(height // s) for x in range(width // s)])
    return rows[:, :2], rows[:, 2:]


class HostDetector:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(model, options)
        self.is_yolox = PRESETS[model.stem] == "yolox"
        self.pad, self.score_threshold, self.nms_threshold = (114, 0.3, 0.45) if self.is_yolox else (0, 0.9, 0.3)

    def letterbox(self, frame: np.ndarray) -> tuple[np.ndarray, float]:
        rows, columns = frame.shape[:2]
        height, width = self.session.get_inputs()[0].shape[2:]
        if isinstance(width, int):
            ratio = min(Fraction(width, columns), Fraction(height, rows))
        else:
            ratio, height, width = Fraction(1), math.ceil(rows / 32) * 32, math.ceil(columns / 32) * 32
        resized = cv2.resize(frame, (int(columns * ratio), int(rows * ratio)))
        image = np.full((height, width, 3), self.pad, np.float32)
        image[: resized.shape[0], : resized.shape[1]] = resized
        return image, float(ratio)

    def run_network(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the raw box, the score of each class and the raw keypoints, with a row for each anchor."""
        values = self.session.run(None, {self.session.get_inputs()[0].name: image.transpose(2, 0, 1)[None]})
        if self.is_yolox:
            rows = values[0][0]
            return rows[:, :4], rows[:, 4:5] * rows[:, 5:], rows[:, :0]
        outputs = {output.name: value[0] for output, value in zip(self.session.get_outputs(), values, strict=True)}
        box, face, objectness, keypoints = (
            np.concatenate([outputs[f"{field}_{stride}"] for stride in STRIDES])
            for field in ("bbox", "cls", "obj", "kps")
        )
        return box, np.sqrt(face * objectness), keypoints

    def detect(self, frame: np.ndarray) -> list[Detection]:
        image, ratio = self.letterbox(frame)
        raw_boxes, class_scores, raw_keypoints = self.run_network(image)
        cells, strides = cells_and_strides(image.shape[1], image.shape[0])
        to_frame = strides / ratio
        sizes = np.exp(raw_boxes[:, 2:]) * to_frame
        boxes = np.hstack([(cells + raw_boxes[:, :2]) * to_frame - sizes / 2, sizes])
        scores, classes = class_scores.max(axis=1), class_scores.argmax(axis=1)

        detections = []
        for i in cv2.dnn.NMSBoxesBatched(boxes, scores, classes, self.score_threshold, self.nms_threshold):
            start, end = np.clip([boxes[i, :2], boxes[i, :2] + boxes[i, 2:]], 0, frame.shape[1::-1])
            detections.append(
                {
                    "box": [*start.tolist(), *(end - start).tolist()],
                    "score": float(scores[i]),
                    "class": int(classes[i]),
                    "keypoints": ((cells[i] + raw_keypoints[i].reshape(-1, 2)) * to_frame[i]).tolist(),
                }
            )
        return detections


def write_raw_frames(models: Path, folder: Path) -> None:
    """Writes each frame as bare BGR bytes, and MODEL.json with every frame's size and boxes."""
    folder.mkdir(parents=True, exist_ok=True)
    frames = {}
    for video, numbers in RAW_FRAMES.items():
        for number, frame in enumerate(itertools.islice(read_frames(VIDEOS / video), max(numbers) + 1)):
            if number in numbers:
                frames[f"{Path(video).stem}_{number}.bgr"] = frame
    for name, frame in frames.items():
        frame.tofile(folder / name)
    for model, preset in PRESETS.items():
        detector = HostDetector(models / f"{model}.onnx")
        entries = [
            {"file": name, "width": frame.shape[1], "height": frame.shape[0], "detections": detector.detect(frame)}
            for name, frame in frames.items()
        ]
        (folder / f"{model}.json").write_text(json.dumps({"preset": preset, "frames": entries}, indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder with yolox_nano.onnx and the YuNet models")
    parser.add_argument("folder", type=Path, help="where to write; give it to the test as XMCL_TEST_FRAMES")
    arguments = parser.parse_args()
    write_raw_frames(arguments.models, arguments.folder)
