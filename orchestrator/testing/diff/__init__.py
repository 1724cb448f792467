"""Reads a change for the gate: which part is code and which is tests, and what each part does."""
