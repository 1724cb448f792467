"""The suffixes and fixed names of TypeScript and JavaScript."""

TYPED_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
PLAIN_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs")
SUFFIXES = TYPED_SUFFIXES + PLAIN_SUFFIXES
COMPONENT_SUFFIXES = (".vue", ".svelte")
ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx")
"""What an import that names no suffix tries, in order."""
CONSTRUCTOR = "constructor"


def module_files(name: str) -> list[str]:
    return [stem + ending for stem in (name, f"{name}/index") for ending in ENDINGS]
