import os
import signal
import sys
from pathlib import Path

import pytest
from PIL import Image
from support import HF_HOME, PROGRAM, Cli, pattern, write_album, write_table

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


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(pattern(100)).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


@pytest.fixture
def weights(cli, photo):
    """The publisher's file, fetched if this machine lacks it."""
    cli.matrix(photo, "--no-cache")
    hub = Path(cli.environment.pop("HF_HUB_CACHE", HF_HOME / "hub"))
    cli.environment["HF_HOME"] = str(cli.folder / "hf")
    return next(hub.glob("models--facebook--dinov2-small/snapshots/ed25f3a*/model.safetensors"))
