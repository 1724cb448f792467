"""Narrows what pytest collects to the chosen files. As arguments, they would overrule the project's own settings."""

import os

import pytest

CHOSEN = os.environ.pop("VOLKS_CHOSEN_TESTS", "").splitlines()


def is_left_out(path):
    return (CHOSEN and not any((file + os.sep).startswith(str(path) + os.sep) for file in CHOSEN)) or None


if int(pytest.__version__.split(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path):
        return is_left_out(collection_path)
