"""The released home of `volks.protocol.messages`, whose names public functions take."""

from volks.protocol.messages import *  # noqa: F403
