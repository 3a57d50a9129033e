import os
from collections.abc import Callable
from pathlib import Path

import pytest

from model_tools.command import Xmcl


@pytest.fixture(scope="session")
def xmcl() -> Xmcl:
    return Xmcl(Path(os.environ["XMCL_BIN"]).resolve(), os.environ.get("XMCL_TEST_PRECISION", "fp32"))


@pytest.fixture(scope="session")
def data_file() -> Callable[[str], Path]:
    """Finds a file under XMCL_TEST_DATA, or ends the test: as a skip, or with CI=true as a failure."""

    def find(name: str) -> Path:
        path = Path(os.environ.get("XMCL_TEST_DATA", ""), name)
        if not path.exists():
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"{path} is missing: see Test data in docs/building.md")
        return path

    return find
