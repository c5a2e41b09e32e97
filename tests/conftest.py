import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell that runs the tests in the background makes them, and their children, ignore Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    """Tests on other people's files run only where SLRNN_CORPUS names a folder of them."""
    if not os.environ.get("SLRNN_CORPUS"):
        config.hook.pytest_deselected(items=[item for item in items if "corpus" in item.fixturenames])
        items[:] = [item for item in items if "corpus" not in item.fixturenames]


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ["SLRNN_CORPUS"]).absolute()
    assert (folder / "kiss2").is_dir(), f"SLRNN_CORPUS names {folder}, which holds no corpus"
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_build_cache(tmp_path_factory):
    """A test must not pass on a build that an earlier run left."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLRNN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
