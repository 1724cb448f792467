"""Python, resolved as the interpreter would, without running anything.

Reading a file (`walk`, `scopes`, `extractor`) depends on its content alone and reduces every reference to a
*chain*, described in `chains`. `evaluator` follows those chains through the other files, and `resolver` hands what
they refer to over to the shared resolver.
"""
