import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest

from model_tools.command import Xmcl


@pytest.fixture(scope="session")
def xmcl() -> Xmcl:
    return Xmcl(Path(os.environ["XMCL_BIN"]).resolve(), os.environ.get("XMCL_TEST_PRECISION", "fp32"))


@pytest.fixture(scope="session")
def workers() -> Iterator[ThreadPoolExecutor]:
    """Most of the time goes into compiling kernels, which takes one core for each xmcl process."""
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    yield pool
    pool.shutdown(cancel_futures=True)


@pytest.fixture(scope="session")
def started_comparisons(
    request: pytest.FixtureRequest, xmcl: Xmcl, workers: ThreadPoolExecutor
) -> dict[str, Future[float]]:
    tests = [test for test in request.session.items if "comparison" in test.fixturenames]
    return {test.nodeid: workers.submit(test.callspec.params["comparison"], xmcl) for test in tests}


@pytest.fixture
def comparison(request: pytest.FixtureRequest, started_comparisons: dict[str, Future[float]]) -> Future[float]:
    """Its indirect parameter is a function from an Xmcl to an error. Those of all selected tests run side by side."""
    return started_comparisons[request.node.nodeid]
