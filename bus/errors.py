"""What can go wrong on the bus. Every text is one line, and none holds a password."""


class BusError(Exception):
    """The root of the bus's errors."""


class BusUnavailableError(BusError):
    """Redis cannot be reached, or refuses this client."""


class BusFullError(BusError):
    """Redis is out of memory or disk. What it holds is intact."""


class QueueFullError(BusError):
    """A submission would exceed `Policy.queue_limit`."""


class InvalidMessageError(BusError):
    """A message is malformed or too large."""


class RejectedError(BusError):
    """Raised by a handler that can never succeed: the message goes to the dead letters without a retry."""
