"""The released home of `volks.config.settings`, whose names public functions take."""

from volks.config.settings import *  # noqa: F403
