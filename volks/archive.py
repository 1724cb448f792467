"""The released home of `volks.client.archive`, whose names public functions take."""

from volks.client.archive import *  # noqa: F403
