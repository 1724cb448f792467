"""From an intent's words to the files and definitions that it means. The way in is `resolve.resolve_targets`.

1. `matching` finds the code that explicit requests name ("rename a to b"); `destinations` checks the new names.
2. `named` finds the paths and names that any other instruction spells out.
3. `ranking` scores the repository's files against the whole text, for when nothing is named.

The first two look names up through `lookup`.
"""
