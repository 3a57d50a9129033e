"""Suppression against cv2.dnn.NMSBoxes, and presets and samples on published models."""

import itertools
import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnx.parser
import pytest
from data_files import data_file
from host_pipeline import VIDEOS, HostDetector, read_frames
from run_command import XMCL, needs_run, parse_lines, run

pytestmark = needs_run


def test_suppression_matches_nms_boxes_index_for_index(tmp_path: Path) -> None:
    anchors, side = 6000, 256
    random = np.random.default_rng(1)
    # Whole numbers and few scores give ties, and overlaps and scores that equal their thresholds.
    boxes = np.hstack([random.integers(0, side - 24, (anchors, 2)), random.integers(2, 7, (anchors, 2)) * 4])
    scores = random.integers(0, 64, anchors) / 64
    # The class column carries each anchor's index through.
    rows = np.column_stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:], scores, np.arange(anchors)])
    graph = f"g (float[1,3,{side},{side}] x) => (float[1,{anchors},6] y) {{ y = Identity(rows) }}"
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 13]> {graph}')
    model.graph.initializer.append(onnx.numpy_helper.from_array(rows[None].astype(np.float32), "rows"))
    onnx.save(model, tmp_path / "head.onnx")
    fields = {"box": {"count": 4}, "classes": {"first": 4, "count": 1}, "class_id": {"first": 5}}
    rules = {"box_format": "corners", "class_agnostic": True, "score_threshold": 0.125, "nms_threshold": 0.5}
    (tmp_path / "head.json").write_text(json.dumps({"image": {}, "detect": fields | rules}))
    cv2.imwrite(str(tmp_path / "frame.png"), np.zeros((side, side, 3), np.uint8))

    (line,) = parse_lines(run("head.onnx", "frame.png", "--preset", "head.json", "--json", "-", cwd=tmp_path).stdout)
    expected = cv2.dnn.NMSBoxes(boxes.astype(float), scores, 0.125, 0.5).tolist()
    assert len(expected) > 1000
    assert [found["class"] for found in line["detections"]] == expected


@pytest.fixture
def portrait(tmp_path: Path) -> Path:
    path = tmp_path / "portrait.png"
    cv2.imwrite(str(path), next(itertools.islice(read_frames(data_file(VIDEOS / "Megamind.avi")), 220, None)))
    return path


@pytest.fixture
def face(portrait: Path) -> np.ndarray:
    """The corners of the face that YuNet finds on the host."""
    detector = HostDetector(data_file("models/yunet_n_dynamic.onnx"))
    x, y, width, height = detector.detect(cv2.imread(str(portrait)))[0]["box"]
    return np.array([(x, y), (x + width, y + height)])


def run_sample(name: str, models: list[str], picture: Path) -> np.ndarray:
    """Returns how far each pixel has changed."""
    output = picture.with_name("output.png")
    paths = [data_file(f"models/{model}") for model in models]
    subprocess.run([XMCL.with_name(f"xmcl_sample_{name}"), *paths, picture, output], check=True)
    return cv2.absdiff(cv2.imread(str(picture)), cv2.imread(str(output))).max(axis=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "preset"),
    [
        ("ultraface_rfb_320.onnx", "ultraface"),
        ("mp_face_detection_short_range.tflite", "blazeface"),
        ("yunet_s_640_int8bq.onnx", "yunet"),
    ],
)
def test_face_detectors_agree(model: str, preset: str, portrait: Path, face: np.ndarray) -> None:
    arguments = (data_file(f"models/{model}"), portrait, "--preset", preset, "--score", "0.7", "--json", "-")
    x, y, width, height = parse_lines(run(*arguments).stdout)[0]["detections"][0]["box"]
    assert np.abs(face - [(x, y), (x + width, y + height)]).max() < 0.3 * np.ptp(face, axis=0).max()


@pytest.mark.slow
def test_landmarks_cover_the_face(portrait: Path, face: np.ndarray) -> None:
    changed = run_sample("face_landmarks", ["yunet_n_dynamic.onnx", "mp_face_landmark.tflite"], portrait)
    drawn = np.argwhere(changed)[:, ::-1]
    assert np.abs(face - [drawn.min(axis=0), drawn.max(axis=0)]).max() < 0.2 * np.ptp(face, axis=0).max()


@pytest.mark.slow
def test_the_background_is_blurred_and_the_face_is_not(portrait: Path, face: np.ndarray) -> None:
    changed = run_sample("background_blur", ["mp_selfie_segmentation.tflite"], portrait)
    x, y = face.mean(axis=0).astype(int)
    assert changed[y - 30 : y + 30, x - 30 : x + 30].max() <= 2
    assert changed.max() > 30
