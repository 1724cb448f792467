"""The messages that the Volks exchange, and the state of a run."""
