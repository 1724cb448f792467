"""The team of agents, and the ways in."""
