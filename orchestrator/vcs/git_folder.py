"""Makes a private git folder that converts no content and knows nothing of the user's configuration."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from orchestrator.git import git
from orchestrator.index.languages import all_toolchains
from orchestrator.vcs.scratch import new_scratch, remove_scratch

ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}

_NO_CONVERSION = "* -text -filter -ident -working-tree-encoding\n"
_LITTER = (".aider*", ".DS_Store")


class GitFolderTemplate(NamedTuple):
    scratch_parent: Path
    base: str
    """History ends at this commit."""
    ignore_rules: str

    def create(self, folder: Path, head: str, borrow: Path | None) -> None:
        """`borrow` is another objects folder."""
        for name in ("info", "refs", "objects/info", "objects/pack"):
            (folder / name).mkdir(parents=True)
        (folder / "config").write_text(_configuration(self.scratch_parent, "sha1" if len(head) == 40 else "sha256"))
        (folder / "HEAD").write_text(f"{head}\n")
        (folder / "info/attributes").write_text(_NO_CONVERSION)
        excluded = [self.ignore_rules, *_LITTER, *all_toolchains().litter]
        (folder / "info/exclude").write_text("\n".join(excluded), encoding="utf-8")
        (folder / "shallow").write_text(f"{self.base}\n")
        if borrow:
            (folder / "objects/info/alternates").write_bytes(os.fsencode(borrow) + b"\n")


@cache
def _configuration(parent: Path, object_format: str) -> str:
    """What `git init` finds out about the file system there."""
    probe = new_scratch(parent)
    try:
        git(probe, "init", "--quiet", "--template=", f"--object-format={object_format}", env=ISOLATED)
        return (probe / ".git/config").read_text()
    finally:
        remove_scratch(probe)
