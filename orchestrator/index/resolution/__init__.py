"""The one resolver, on which every language's pack is built.

A pack reads one file into facts: definitions become entries of its *surface*, and every other name becomes a *chain*.
Its evaluator, a `Follower`, takes chains through other files' surfaces, and says what each refers to: a `Referent`.
`ChainResolver` turns referents into links and mentions.

A language that declares its types gets the rest from here too. Its `Walker` reads a tree-sitter tree into a
`FileRecord`, its `Evaluator` follows a chain to a `Meaning`, with members, generics and overloads, and `TypedResolver`
joins them.
"""
