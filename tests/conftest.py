import pytest
from support import Cli, write_album, write_table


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
