import shutil

import pytest

from tests.support.releases import released


@pytest.fixture(scope="session")
def sound_release(tmp_path_factory):
    return released(tmp_path_factory.mktemp("release"))


@pytest.fixture
def folder(sound_release, tmp_path):
    """A copy to spoil."""
    return shutil.copytree(sound_release, tmp_path / "v0001")
