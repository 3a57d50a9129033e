"""Calls `xmcl run`, the command that XMCL_BIN names."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

XMCL = Path(os.environ["XMCL_BIN"]).resolve()

needs_run = pytest.mark.skipif(
    "\n  run " not in subprocess.check_output([XMCL, "--help"], text=True),
    reason="this build has no video libraries, and so no `xmcl run`",
)


def run(*arguments: str | Path, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([XMCL, "run", *arguments], capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr
    return result


def parse_lines(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.splitlines()]
