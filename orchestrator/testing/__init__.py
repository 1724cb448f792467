"""Runs a repository's tests in a checkout, and reads what they really showed."""
