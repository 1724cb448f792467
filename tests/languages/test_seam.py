"""What a pack declares of its language stands nowhere else."""

import re
from pathlib import Path

import orchestrator
import volks
from orchestrator.index.languages import all_suffixes, all_toolchains

# The packs, the sample projects, a site's own scripts, and the start of Volks's own processes.
EXEMPT = ("languages", "examples", "site", "runtime")


def strings_outside_the_packs():
    for root in (Path(package.__file__).parent for package in (orchestrator, volks)):
        for file in root.rglob("*.py"):
            if file.relative_to(root).parts[0] not in EXEMPT:
                yield from ((file.name, text) for text in re.findall(r'"([\w./-]+)"', file.read_text("utf-8")))


def test_no_other_module_names_a_suffix_a_manifest_or_a_folder_of_a_toolchain():
    tools = all_toolchains()
    declared = {*all_suffixes(), *tools.project_files, *tools.package_folders, *tools.home_folders, *tools.variables}
    assert [(file, text) for file, text in strings_outside_the_packs() if text in declared] == []
