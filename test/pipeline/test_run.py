"""`xmcl run` as a user meets it, with a classifier that names a frame's strongest colour."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnx.parser
import pytest
from host_pipeline import read_frames
from run_command import XMCL, needs_run, parse_lines, run

pytestmark = needs_run

COLOURS = ("colours.onnx", "--preset", "imagenet")
RED, GREEN, BLUE = (0, 0, 255), (0, 255, 0), (255, 0, 0)


def write_video(path: str, colours: list[tuple[int, int, int]]) -> None:
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 10, (160, 120))
    for colour in colours:
        writer.write(np.full((120, 160, 3), colour, np.uint8))
    writer.release()


def shapes_in(video: str) -> list[tuple[int, ...]]:
    return [frame.shape for frame in read_frames(Path(video))]


@pytest.fixture(autouse=True)
def working_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    graph = "g (float[1,3,32,32] x) => (float[1,3] y) { mean = GlobalAveragePool(x) y = Flatten(mean) }"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 13]> {graph}'), "colours.onnx")
    write_video("clip.avi", [RED, GREEN, BLUE])
    cv2.imwrite("photo.PNG", np.full((91, 75, 3), GREEN, np.uint8))


def test_sources_run_at_once_and_each_keeps_its_order() -> None:
    result = run(*COLOURS, "clip.avi", "photo.PNG", "clip.avi", "--frames", "2", "--json", "out.jsonl")
    lines = parse_lines(Path("out.jsonl").read_text())
    best = [(line["source"], line["frame"], line["classes"][0]["class"]) for line in lines]
    assert sorted(best, key=lambda entry: entry[0]) == [(0, 0, 0), (0, 1, 1), (1, 0, 1), (2, 0, 0), (2, 1, 1)]
    assert result.stdout == ""
    assert "Device: " in result.stderr and "5 frames at " in result.stderr


@pytest.mark.parametrize("more", [(), ("--video", "out.avi")])
def test_a_source_that_fails_does_not_stop_the_rest(more: tuple[str, ...]) -> None:
    Path("loop.avi").symlink_to("loop.avi")
    result = run(*COLOURS, "missing.avi", "clip.avi", "photo.PNG", "loop.avi", "--json", "-", *more, status=1)
    assert sorted(line["source"] for line in parse_lines(result.stdout)) == [1, 1, 1, 2]
    assert "'missing.avi': there is no such file" in result.stderr


def test_frames_reach_a_device_with_its_own_memory_through_shared_memory() -> None:
    # Oclgrind is such a device.
    command = ["oclgrind", XMCL, "run", *COLOURS, "clip.avi", "--json", "-"]
    lines = parse_lines(subprocess.check_output(command, text=True))
    assert [line["classes"][0]["class"] for line in lines] == [0, 1, 2]


def test_a_preset_file_makes_a_segmenter() -> None:
    graph = "g (float[1,3,32,32] x) => (float[1,3,32,32] y) { y = Identity(x) }"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 13]> {graph}'), "pixels.onnx")
    preset = '\ufeff{"image": {"channels": "bgr"},\r\n"segment": {}, "labels": ["blue", "green", "red"]}'
    Path("own.JSON").write_bytes(preset.encode())
    arguments = ("pixels.onnx", "photo.PNG", "--preset", "own.JSON")
    (line,) = parse_lines(run(*arguments, "--json", "-", "--video", "out.png").stdout)
    assert line["segments"] == [{"class": 1, "pixels": 91 * 75, "label": "green"}]
    assert (cv2.imread("out.png") != GREEN).any(axis=2).all()
    assert "would overwrite" in run(*arguments, "--json", "own.JSON", status=1).stderr


@pytest.mark.parametrize("name", ["out.avi", "OUT.MP4", "out.mov", "out.mkv"])
def test_the_video_holds_every_frame_at_the_first_size(name: str) -> None:
    run(*COLOURS, "clip.avi", "photo.PNG", "--video", name)
    assert shapes_in(name) == [(120, 160, 3)] * 4
    assert cv2.VideoCapture(name).get(cv2.CAP_PROP_FPS) == 10


def test_an_odd_size_is_padded() -> None:
    run(*COLOURS, "photo.PNG", "--video", "out.mp4")
    assert shapes_in("out.mp4") == [(92, 76, 3)]


def test_only_a_pattern_reads_numbered_images() -> None:
    for name in "img001.png", "img002.png":
        Path(name).symlink_to("photo.PNG")
    assert "no such file" in run(*COLOURS, "img000.png", status=1).stderr
    assert len(parse_lines(run(*COLOURS, "img%03d.png", "--json", "-").stdout)) == 2


def test_a_colon_in_a_file_name_is_no_protocol() -> None:
    run(*COLOURS, "clip.avi", "--video", "cam-12:30.mp4")
    source = Path("cam-12:30.mp4").read_bytes()
    run(*COLOURS, "cam-12:30.mp4", "--video", "file:cam-12:30.mp4")
    assert len(shapes_in(os.path.abspath("file:cam-12:30.mp4"))) == 3
    assert Path("cam-12:30.mp4").read_bytes() == source


def test_a_threshold_for_a_classifier_is_wrong_usage() -> None:
    assert "for detectors" in run(*COLOURS, "clip.avi", "--score", "0.5", status=2).stderr


def test_an_image_is_annotated_as_an_image() -> None:
    run(*COLOURS, "photo.PNG", "--video", "out.PNG")
    changed = (cv2.imread("out.PNG") != cv2.imread("photo.PNG")).any(axis=2)
    assert changed[0].any() and not changed[-1].any()


def test_labels_stay_text() -> None:
    Path("labels.txt").write_bytes('\ufeff"red" \\ {é}\r\n007\r\n'.encode() + b"bl\xfce\r\n\r\n\n")
    lines = parse_lines(run(*COLOURS, "clip.avi", "--labels", "labels.txt", "--json", "-").stdout)
    assert [line["classes"][0]["label"] for line in lines] == ['"red" \\ {é}', "007", "bl\ufffde"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.onnx", "clip.avi", "--preset", "imagenet"], "missing.onnx"),
        (["colours.onnx", "clip.avi", "--preset", "yolo"], "yolox"),
        (["colours.onnx", "clip.avi", "--preset", "yolox"], "1x3"),
        ([*COLOURS, "missing.avi"], "'missing.avi': there is no such file"),
        ([*COLOURS, "missing.avi", "missing.png"], "2 of 2 sources"),
        ([*COLOURS, "colours.onnx"], "not a video or image"),
        ([*COLOURS, "."], "folder"),
        ([*COLOURS, "clip.avi", "--labels", "missing.txt"], "missing.txt"),
        ([*COLOURS, "clip.avi", "--labels", "photo.PNG"], "not UTF-8 text"),
        ([*COLOURS, "img%03d.png"], "matches the pattern"),
        ([*COLOURS, "clip.avi", "--device", "no such device"], "no such device"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_earlier_outputs(arguments: list[str], words: str) -> None:
    outputs = [Path("out.jsonl"), Path("out.avi")]
    for output in outputs:
        output.write_text("earlier")
    assert words in run(*arguments, "--json", "out.jsonl", "--video", "out.avi", status=1).stderr
    assert [output.read_text() for output in outputs] == ["earlier", "earlier"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--video", "./clip.avi"], "would overwrite"),
        (["--video", "link.avi"], "would overwrite"),
        (["--json", "colours.onnx"], "would overwrite"),
        (["--json", "same.avi", "--video", "same.avi"], "would overwrite"),
        (["--video", "out.avi", "--json", "missing/out.jsonl"], "No such file"),
        (["--video", "out.txt"], ".avi"),
        (["--video", "out.jpg"], "one frame"),
    ],
)
def test_a_bad_output_changes_no_file(arguments: list[str], words: str) -> None:
    Path("link.avi").symlink_to("clip.avi")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in run(*COLOURS, "clip.avi", *arguments, status=1).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(("option", "name"), [("--json", "out.jsonl"), ("--video", "out.avi"), ("--video", "out.mp4")])
def test_a_full_disk_is_reported(option: str, name: str) -> None:
    def limit_file_size() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    write_video("long.avi", [RED, GREEN, BLUE] * 600)
    # So that the limit cannot hit the driver's own files.
    run(*COLOURS, "clip.avi")
    assert name in run(*COLOURS, "long.avi", option, name, status=1, preexec_fn=limit_file_size).stderr


def test_a_video_that_is_cut_short_gets_a_warning() -> None:
    write_video("long.avi", [RED] * 100)
    whole = Path("long.avi").read_bytes()
    Path("long.avi").write_bytes(whole[: len(whole) // 2])
    assert "of 100 frames" in run(*COLOURS, "long.avi").stderr


def test_ctrl_c_finishes_the_files() -> None:
    write_video("long.avi", [RED] * 2000)
    lines = Path("out.jsonl")
    with subprocess.Popen(
        [XMCL, "run", *COLOURS, *["long.avi"] * 20, "--json", lines, "--video", "out.mp4"]
    ) as process:
        while not lines.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert 0 < len(parse_lines(lines.read_text())) == len(shapes_in("out.mp4")) < 40_000


@pytest.mark.parametrize("second", [signal.SIGINT, signal.SIGTERM])
def test_a_second_signal_ends_a_stalled_run(second: signal.Signals) -> None:
    frames = 100
    write_video("long.avi", [RED] * frames)
    os.mkfifo("stalled.avi")
    command = [XMCL, "run", *COLOURS, "stalled.avi", "--json", "-"]
    # Open for reading too, so that opening does not wait for xmcl.
    with open("stalled.avi", "r+b", buffering=0) as fifo, subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            whole = Path("long.avi").read_bytes()
            fifo.write(whole[: whole.rindex(b"idx1")])
            assert all(process.stdout.readline() for _ in range(frames))
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            time.sleep(0.1)
            process.send_signal(second)
            assert process.wait(timeout=10) == -second
        finally:
            process.kill()


def test_a_closed_pipe_still_finishes_the_video() -> None:
    write_video("long.avi", [RED] * 2000)
    command = [XMCL, "run", *COLOURS, "long.avi", "--json", "-", "--video", "out.mp4"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == 1
    assert 0 < len(shapes_in("out.mp4")) < 2000
