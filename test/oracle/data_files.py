import os
from pathlib import Path

import pytest


def data_file(name: str | Path) -> Path:
    """Finds a file under XMCL_TEST_DATA, or ends the test: as a skip, or with CI=true as a failure."""
    path = Path(os.environ.get("XMCL_TEST_DATA", ""), name)
    if not path.exists():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{path} is missing: see Test data in docs/building.md")
    return path
