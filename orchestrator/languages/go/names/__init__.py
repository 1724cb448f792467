"""Reads Go files, and resolves their names as the compiler would."""
