"""CXP messages over Redis Streams: delivered at least once, with effects exactly once.

See docs/reference/servers.md.
"""

from bus.client import Bus
from bus.consumer import Consumer
from bus.errors import BusError, BusFullError, BusUnavailableError, InvalidMessageError, QueueFullError, RejectedError
from bus.message import CXPMessage, new_run_id
from bus.policy import Policy, backoff
from bus.records import Counters, DeadLetter, InboxStatus, Outcome, RunActivity, RunState
from bus.server import PrivateServer
from bus.standin import StandInServer

__all__ = [
    "Bus",
    "BusError",
    "BusFullError",
    "BusUnavailableError",
    "CXPMessage",
    "Consumer",
    "Counters",
    "DeadLetter",
    "InboxStatus",
    "InvalidMessageError",
    "Outcome",
    "Policy",
    "PrivateServer",
    "QueueFullError",
    "RejectedError",
    "RunActivity",
    "RunState",
    "StandInServer",
    "backoff",
    "new_run_id",
]
