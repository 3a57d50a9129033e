"""From real frames to boxes: xmcl against OpenCV plus ONNX Runtime."""

import itertools
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
import pytest
from data_files import data_file
from host_pipeline import PRESETS, VIDEOS, Detection, HostDetector, read_frames, write_raw_frames
from run_command import XMCL, needs_run, parse_lines, run

MODELS = Path(os.environ.get("XMCL_TEST_DATA", "")) / "models"
# The people in vtest.avi are too far away for YuNet, so its default threshold leaves nothing to compare there.
CASES = [
    ("yolox_nano", "vtest.avi"),
    ("yolox_nano", "Megamind.avi"),
    ("yunet_s_640", "Megamind.avi"),
    ("yunet_n_dynamic", "Megamind.avi"),
]


@pytest.fixture(autouse=True)
def require_data() -> None:
    for path in [MODELS / f"{model}.onnx" for model in PRESETS] + [VIDEOS / video for _, video in CASES]:
        data_file(path.absolute())


def points(detection: Detection) -> np.ndarray:
    x, y, width, height = detection["box"]
    return np.array([(x, y), (x + width, y + height), *detection.get("keypoints", [])])


def agree(a: Detection, b: Detection) -> bool:
    same_kind = a["class"] == b["class"] and points(a).shape == points(b).shape
    return same_kind and abs(a["score"] - b["score"]) <= 0.05 and np.abs(points(a) - points(b)).max() <= 3


def count_agreeing(these: list[list[Detection]], others: list[list[Detection]]) -> tuple[int, int]:
    matches = [any(agree(a, b) for b in other) for this, other in zip(these, others, strict=True) for a in this]
    return sum(matches), len(matches)


def compare(model: str, video: str, source_arguments: list[Path], frames: Iterable[np.ndarray]) -> str:
    """Asserts that 19 boxes in 20 agree, in both directions, and returns the figures."""
    path = MODELS / f"{model}.onnx"
    lines = parse_lines(run(path, *source_arguments, "--preset", PRESETS[model], "--json", "-").stdout)
    ours = [line["detections"] for line in sorted(lines, key=lambda line: line["source"])]
    hosts = list(map(HostDetector(path).detect, frames))
    counts = count_agreeing(ours, hosts), count_agreeing(hosts, ours)
    figures = "{} on {} frames of {}: {} of xmcl's {} boxes agree, and {} of the host's {}".format(
        model, len(ours), video, *counts[0], *counts[1]
    )
    assert all(total > 0 and 20 * agreeing >= 19 * total for agreeing, total in counts), figures
    return figures


@needs_run
@pytest.mark.parametrize(("model", "video"), CASES)
def test_sampled_frames_agree(model: str, video: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    frames = list(itertools.islice(read_frames(VIDEOS / video), 0, None, 10))
    images = [tmp_path / f"{number}.bmp" for number in range(len(frames))]
    for image, frame in zip(images, frames, strict=True):
        cv2.imwrite(str(image), frame)
    with capsys.disabled():
        print("\n" + compare(model, video, images, frames))


@needs_run
@pytest.mark.slow
@pytest.mark.parametrize(("model", "video"), CASES)
def test_whole_videos_agree(model: str, video: str, capsys: pytest.CaptureFixture[str]) -> None:
    with capsys.disabled():
        print("\n" + compare(model, video, [VIDEOS / video], read_frames(VIDEOS / video)))


def test_the_detector_agrees_on_raw_frames_in_both_precisions(tmp_path: Path) -> None:
    module_tests = XMCL.with_name("opencv_test_xmcl")
    if not module_tests.exists():
        pytest.skip("this build has no cv::xmcl")
    write_raw_frames(MODELS, tmp_path)
    result = subprocess.run(
        [module_tests, "--gtest_filter=Xmcl_RealFrames*"],
        env=os.environ | {"XMCL_TEST_FRAMES": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "[  PASSED  ] 6 tests" in result.stdout, result.stdout + result.stderr
