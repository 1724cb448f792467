"""The released home of the payloads of `volks.protocol`, which public functions take."""

from volks.protocol.gate import *  # noqa: F403
from volks.protocol.messages import *  # noqa: F403
from volks.protocol.planning import *  # noqa: F403
from volks.protocol.tasks import *  # noqa: F403
