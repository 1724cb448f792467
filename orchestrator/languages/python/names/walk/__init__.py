"""One pass over a file's syntax tree, which builds its scopes and notes its references.

`walker` holds the state. Each other module handles some kinds of node, as functions that take the walker, and
`handlers` puts their tables together.
"""
