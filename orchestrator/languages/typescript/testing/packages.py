"""Brings the installed packages into a checkout."""

from pathlib import Path

from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Preparation

INSTALLED = "node_modules"


def needed_links(command: Command, checkout: Path, preparation: Preparation) -> list[str]:
    """Node's programs need each package's `node_modules`, unless the user has said how to bring things."""
    is_needed = INSTALLED in command.arguments[0].split("/") or command.arguments == ("npm", "test")
    if not is_needed or preparation.setup or not preparation.repository:
        return []
    packages = {checkout, *(manifest.parent for manifest in checkout.rglob("package.json"))}
    wanted = {(it / INSTALLED).relative_to(checkout).as_posix() for it in packages if not (it / INSTALLED).exists()}
    settled = [*preparation.copy_paths, *preparation.link_paths]
    missing = [name for name in sorted(wanted) if not any(map(Path(name).is_relative_to, settled))]
    return [name for name in missing if (preparation.repository / name).is_dir()]


def link_packages(installed: Path, copy: Path, repository: Path, checkout: Path) -> None:
    """One by one, because the links to a workspace's own packages must lead to the checkout's changed code."""
    copy.mkdir()
    for entry in installed.iterdir():
        target = entry.resolve()
        if entry.name.startswith("@") and entry.is_dir():
            link_packages(entry, copy / entry.name, repository, checkout)
        elif target.is_relative_to(repository) and INSTALLED not in (inside := target.relative_to(repository)).parts:
            (copy / entry.name).symlink_to(checkout / inside)
        else:
            (copy / entry.name).symlink_to(entry)
