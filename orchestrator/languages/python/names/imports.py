"""Links to the modules that an import, or a dotted name in a string, loads."""

from orchestrator.index.records import LinkKind
from orchestrator.index.resolution.linker import Linker
from orchestrator.index.resolution.referents import Referent
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.modules import base_of
from orchestrator.languages.python.names.values import Value


def link_import(linker: Linker[str, Value], chain: str, kind: LinkKind, places: str) -> None:
    """`from a import b` imports the file a/b.py if that is what b is, and otherwise a."""
    module, _, name = chain.partition(" ")
    source, imported = linker.referent(module), linker.referent(chain)
    linker.add_use(imported, "string" if kind == "dynamic" else "import", places)
    paths = [path for path, symbol in imported.named if not symbol]
    is_submodule = name in (chains.SUBMODULES, chains.AS_SCRIPT) or (paths and _is_in(source, name, paths))
    if name and source.named and not is_submodule:
        for path, _ in source.named:
            linker.add_file(path, kind, places, certain=source.certain)
        kind = "reference"  # The source only passes these modules on.
    for path in paths:
        linker.add_file(path, kind, places, certain=imported.certain)


def link_string(linker: Linker[str, Value], names: list[Referent[Value]], places: str) -> None:
    """`names` are those of `package.module.Class.method`, of whose modules only the last is linked."""
    modules = [referent for referent in names if referent.named and not referent.named[0].symbol]
    for path, _ in modules[-1].named if modules else ():
        linker.add_file(path, "dynamic", places, certain=modules[-1].certain)
    for referent in names:
        linker.add_use(Referent(named=referent.named, certain=referent.certain), "string", places)


def _is_in(package: Referent[Value], name: str, paths: list[str]) -> bool:
    return any(base_of(path) == f"{each.path}/{name}".lstrip("/") for path in paths for each in package.values)
