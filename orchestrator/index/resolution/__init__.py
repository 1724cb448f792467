"""The one resolver, on which a language's pack is built.

A pack's `Walker` reads one file into a `Record`: definitions become `Entry`s of its surface, and every other name
becomes a token with a *chain*. The pack's `Evaluator` follows chains through other files' surfaces to a `Meaning`.
`ChainResolver` turns those meanings into links and mentions.
"""
