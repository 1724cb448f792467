"""TypeScript and JavaScript, as the index sees a language."""

from orchestrator.index.facts import Facts
from orchestrator.index.language import Language, Resolver, Sources
from orchestrator.languages.typescript.constants import COMPONENT_SUFFIXES, CONSTRUCTOR, PLAIN_SUFFIXES, SUFFIXES

_COPIED_FOLDERS = frozenset({"vendor", "vendored", "third_party", "bower_components", ".yarn"})
_HOOKS = frozenset(
    {CONSTRUCTOR, "toString", "toJSON", "valueOf", "then", "render", "connectedCallback", "disconnectedCallback"}
)
_HOOK_PREFIXES = ("componentDid", "componentWill", "ngOn", "ngAfter")
_DUCK_TYPED = frozenset({"next", "return", "throw", "handleEvent", "_read", "_write", "_transform", "_flush"})


class TypeScript(Language):
    name = "typescript"

    def is_source(self, path: str) -> bool:
        """Not minified files or copies of other projects: they are large, and nobody edits them."""
        if not path.endswith(SUFFIXES + COMPONENT_SUFFIXES):
            return False
        *folders, name = path.split("/")
        is_copy = name.endswith(PLAIN_SUFFIXES) and (".min." in name or not _COPIED_FOLDERS.isdisjoint(folders))
        return not is_copy and "node_modules" not in folders

    def is_test(self, path: str) -> bool:
        """By the names that Jest and Vitest collect by default."""
        *folders, name = path.split("/")
        last_word = name.split(".")[-2]
        return last_word in ("test", "spec") or ("__tests__" in folders and last_word != "d")

    def is_hook(self, name: str) -> bool:
        return name in _HOOKS or name.startswith(_HOOK_PREFIXES)

    def is_duck_typed(self, name: str) -> bool:
        return name in _DUCK_TYPED

    # Imported on use, so that a repository without such files never loads the grammars.
    def extract(self, path: str, data: bytes) -> Facts:
        from orchestrator.languages.typescript.names.extractor import read_script

        return read_script(path, data).facts()

    def resolver(self, sources: Sources) -> Resolver:
        from orchestrator.languages.typescript.names.resolver import ScriptResolver

        return ScriptResolver(sources)


LANGUAGE = TypeScript()
