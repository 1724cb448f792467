"""What a file's imports and calls need of the rest of the repository. Whatever is in doubt is left out."""

import ast
import re
from collections.abc import Iterator

from orchestrator.index.records import Demand, Location, visible_owner
from orchestrator.index.resolution.referents import Referent
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.extractor import ParsedModule
from orchestrator.languages.python.names.symbols import last_name
from orchestrator.languages.python.names.values import Value
from orchestrator.languages.python.positions import Positions
from orchestrator.languages.python.syntax import source_text

_IMPORTS = ("eager", "deferred", "typing")
_FAILURES = frozenset({"ImportError", "ModuleNotFoundError", "TypeError", "AttributeError"})
_EXPECTING = re.compile(r"raises|assertRaises\w*|suppress")
_ASKING = re.compile(r"hasattr|version|VERSION")
# A module that does one of these has names that cannot be read off it.
_BINDS_UNSEEN = re.compile(
    rb"""globals\(\) | locals\(\) | vars\(\) | \bexec\( | import\ \* | __path__
    | sys\.modules.*__(?:name|package)__
    | (?<!\.)__getattr__(?!\(\s*(?:self|cls)\b)  # The module's own, however it is bound, and not a class's.
    """,
    re.VERBOSE,
)


class DemandFinder:
    def __init__(self, evaluator: Evaluator, path: str) -> None:
        self._evaluator, self._sources, self._path = evaluator, evaluator.sources, path
        self._referent = evaluator.referents(path)

    def find(self) -> Iterator[Demand]:
        parsed = ParsedModule(source_text(self._path, self._sources.read(self._path)))
        excused, positions = {*_excused_lines(parsed.tree)}, Positions(parsed.lines)
        for chain, (_, kind, owner, line, _, call) in parsed.references():
            if line in excused or not (call or kind in _IMPORTS) or chain[0] == chains.UNKNOWN:
                continue
            referent, user = self._referent(chain), visible_owner(owner)
            if missing := self._missing(chain, referent, is_import=not call):
                yield Demand(line, user, missing, is_missing=True)
            elif call and referent.certain and len(referent.values) == 1 and not referent.loose:
                (callee,) = referent.values
                is_known = callee.kind == "function" or (callee.kind == "class" and callee.exact)
                if is_known and Location(callee.path, callee.name) in referent.named:
                    shape = positions.shape(call, bound=callee.own or callee.kind == "class")
                    yield Demand(line, user, Location(callee.path, callee.name), call=shape)

    def _missing(self, chain: str, referent: Referent[Value], *, is_import: bool) -> Location | None:
        if is_import and (package := self._package_lacking(chain.partition(" ")[0].removeprefix(chains.MODULE))):
            return package
        # A name that is imported is reported there, and not again at each call.
        if referent.values or len(referent.named) != 1 or not referent.certain or (referent.through and not is_import):
            return None
        path, name = referent.named[0]
        is_sure = name and not name.startswith("__") and not self._may_be_built(path, name)
        return referent.named[0] if is_sure and not _BINDS_UNSEEN.search(self._sources.read(path)) else None

    def _package_lacking(self, module: str) -> Location | None:
        """For `a.b`, where `a` is a package of the repository that has no `b`."""
        name = module.rpartition(".")[2]
        parent = module.removesuffix(name)
        parent = parent if parent.strip(".") == "" else parent[:-1]
        if not name or not parent or self._evaluator.modules.find(self._path, module).bases:
            return None
        package = self._evaluator.namespaces.module(self._path, parent)
        if not (package.certain and package.named and package.named[0].path.endswith("__init__.py")):
            return None
        path = package.named[0].path
        is_unseen = self._may_be_built(path, name) or re.search(rb"sys\.modules|__path__", self._sources.read(path))
        return None if is_unseen else Location(path, name)

    def _may_be_built(self, module: str, name: str) -> bool:
        """Compiled and generated submodules are not in git, or not as Python."""
        if not module.endswith("__init__.py"):
            return False
        start = f"{module.removesuffix('__init__.py')}{name.removesuffix('_grpc').removesuffix('_pb2')}."
        return name.startswith("_") or name == "version" or any(path.startswith(start) for path in self._sources.files)


def _excused_lines(tree: ast.Module) -> Iterator[int]:
    """Where a failure is expected or caught, or where the code first asks what there is."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Try):
            caught = {
                last_name(name)
                for each in node.handlers
                if each.type
                for name in getattr(each.type, "elts", [each.type])
            }
            is_excused = not caught.isdisjoint(_FAILURES)
        elif isinstance(node, ast.With):
            is_excused = any(_EXPECTING.fullmatch(last_name(item.context_expr)) for item in node.items)
        elif isinstance(node, ast.Call):
            is_excused = _EXPECTING.fullmatch(last_name(node)) is not None
        elif isinstance(node, ast.If | ast.IfExp):
            is_excused = _ASKING.search(ast.unparse(node.test)) is not None
        else:
            continue
        if is_excused:
            yield from range(node.lineno, (node.end_lineno or 0) + 1)
