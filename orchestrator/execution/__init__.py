"""Runs the user's commands in a checkout."""
