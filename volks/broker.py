"""The Python client of a running team. docs/reference/python.md has an example."""

from volks.client.broker import Broker
from volks.client.summary import RunSummary
from volks.protocol.messages import Options

__all__ = ["Broker", "Options", "RunSummary"]
