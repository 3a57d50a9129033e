"""Calls the xmcl command."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


class CommandError(RuntimeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"exit status {status}: {message}")
        self.status = status


def _shape_arguments(inputs: Mapping[str, np.ndarray]) -> list[str]:
    return [f"--shape={name}={'x'.join(map(str, array.shape))}" for name, array in inputs.items()]


@dataclass(frozen=True)
class Xmcl:
    path: Path
    precision: str = "fp32"
    # As for --device. Empty leaves the choice to xmcl.
    device: str = ""
    fuses: bool = True
    # Leaves out the kernels that only one vendor's devices can run.
    is_portable: bool = False

    def devices(self) -> list[dict[str, Any]]:
        return json.loads(self._call("devices", "--json"))

    def inspect(self, model: Path) -> dict[str, Any]:
        return json.loads(self._call("inspect", str(model), "--json"))

    def infer(self, model: Path | bytes, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        with tempfile.TemporaryDirectory() as folder:
            if isinstance(model, bytes):
                Path(folder, "model.onnx").write_bytes(model)
                model = Path(folder, "model.onnx")
            output = Path(folder, "output")
            arguments = ["--output", str(output)]
            for index, (name, array) in enumerate(inputs.items()):
                file = Path(folder, f"{index}.npy")
                np.save(file, np.asarray(array, order="C"))
                arguments += ["--input", f"{name}={file}"]
            self._run_model("infer", model, arguments)
            return [np.load(file) for file in sorted(output.iterdir(), key=lambda file: int(file.stem))]

    def median_ms(self, model: Path, inputs: Mapping[str, np.ndarray]) -> float:
        """Times the model on inputs of the same shapes as these."""
        return json.loads(self._run_model("bench", model, ["--json", *_shape_arguments(inputs)]))["median_ms"]

    def operations(self, model: Path, inputs: Mapping[str, np.ndarray]) -> float:
        """The arithmetic in one run, with each convolution counted as if it were computed directly."""
        with tempfile.NamedTemporaryFile() as trace:
            self._run_model("profile", model, ["--trace", trace.name, *_shape_arguments(inputs)])
            launches = json.loads(Path(trace.name).read_text())["traceEvents"]
        return sum(1e3 * launch["dur"] * launch["args"]["GFLOP/s"] for launch in launches)

    def _run_model(self, command: str, model: Path, arguments: list[str]) -> str:
        device = ["--device", self.device] if self.device else []
        fusion = [] if self.fuses else ["--no-fusion"]
        return self._call(command, str(model), "--precision", self.precision, *device, *fusion, *arguments)

    def _call(self, *arguments: str) -> str:
        environment = os.environ | ({"XMCL_PORTABLE": "1"} if self.is_portable else {})
        result = subprocess.run([self.path, *arguments], capture_output=True, text=True, env=environment)
        if result.returncode != 0:
            raise CommandError(result.returncode, result.stderr.strip())
        return result.stdout
