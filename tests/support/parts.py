"""Real programs that some tests need."""

import os
import shutil

import pytest


def missing(what):
    """Skips on a laptop that lacks a real part. CI installs every part, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is needed in CI")
    pytest.skip(f"{what} is not available")


def program(name):
    return shutil.which(name) or missing(name)
