"""What breaks the users of a TypeScript or JavaScript module."""

from orchestrator.impact.interfaces.compatibility import Compatibility, Lineage, Revision
from orchestrator.languages.typescript.contracts import compiler_faults
from orchestrator.languages.typescript.subtyping import fits
from orchestrator.languages.typescript.type_exports import exported_as_types


class TypeScriptCompatibility(Compatibility):
    plain_decorators = ("override",)
    tool_files = ("setup", "manage")

    def exported_as_types(self, path: str, source: bytes) -> set[str]:
        return exported_as_types(path, source)

    def type_holds(self, old: str, new: str, old_lineage: Lineage, new_lineage: Lineage) -> bool:
        return old == "void" or fits(new, new_lineage, old, old_lineage)

    def compiler_faults(self, revision: Revision) -> list[tuple[str, str]]:
        return compiler_faults(revision)


COMPATIBILITY = TypeScriptCompatibility()
