"""Real parts that a test needs. A machine without one skips the test; CI fails it."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("BNQA_DATA", ROOT.parent / "shared" / "data")).resolve()


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI may not skip it")
    pytest.skip(f"{what} is missing")


def program(name):
    return shutil.which(name) or missing(name)


def data(name):
    """A file of the real data that BNQA_DATA points to."""
    return DATA / name if (DATA / name).exists() else missing(DATA / name)
