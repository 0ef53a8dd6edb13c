import os
import signal
import sys

import pytest
from support import HF_HOME, PROGRAM, Cli, write_album, write_table

# The package as it was built, also for the workers and lessons that the tests start.
sys.path.insert(0, str(PROGRAM.parent / "python"))
os.environ["PYTHONPATH"] = sys.path[0]

# A shell starts a background job with SIGINT ignored, which Python and the programs that it starts would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ.update(HF_HOME=str(HF_HOME), XDG_CACHE_HOME=str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def album(tmp_path):
    return write_album(tmp_path / "album")


@pytest.fixture
def labels(tmp_path):
    """One label for each class of the album."""
    return write_table(tmp_path / "labels.csv", "id,label", [("across0.jpg", "across"), ("down0.jpg", "down")])
