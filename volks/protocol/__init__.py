"""One payload model for each CXP subject, and the state of a run. docs/architecture.md shows who sends what to whom.

A field that holds a `Digest` names a blob on the bus. No payload can carry a command to run.
"""
