"""Follows values further than the index does: from arguments into parameters, and into containers.

That takes the callers of a function, so it cannot be done file by file. It is done on demand, for the few tokens that
a refactoring has to settle, and parses the files that it passes through again.
"""
