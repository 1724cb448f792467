"""Turns the new name or place in a request into what a `Refactoring` needs, or says what is wrong with it."""

from pathlib import PurePosixPath

from orchestrator.errors import ChangeError
from orchestrator.impact.file_kinds import is_package_file
from orchestrator.impact.models import Target
from orchestrator.impact.plan_file import is_inside_repository
from orchestrator.impact.requests.words import is_file_name
from orchestrator.impact.targeting.lookup import files_in_folder, find_files, from_top, is_path, last_part
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of, package_folder


def new_name(codebase: Codebase, target: Target, written: str) -> str:
    """For a definition or parameter. `Cart.sum` is accepted for `sum`, as long as it names the same holder."""
    assert target.symbol
    name = last_part(written)
    holder = last_part(written.removesuffix(name).rstrip(".:"))
    parent = target.symbol.rpartition(".")[0]
    same_holder = holder in ("", last_part(parent), *codebase.module_name(target.path).split("."))
    if not conventions_of(target.path).is_name(name) or not (same_holder or written.startswith(f"{target.path}::")):
        raise ChangeError(f"{written} is not a valid new name for {target}")
    if name == (target.parameter or last_part(target.symbol)):
        raise ChangeError(f"{target} is already called {name}")
    function = codebase.definition(target.path, target.symbol) if target.parameter else None
    if function:
        is_taken = any(parameter.name == name for parameter in function.parameters)
    else:
        is_taken = codebase.definition(target.path, f"{parent}.{name}" if parent else name) is not None
    if is_taken:
        raise ChangeError(f"{target} cannot be renamed: the name {name} is taken")
    return name


def with_visibility(codebase: Codebase, target: Target, is_private: bool) -> str | None:
    """The name that gives a definition that visibility. None if more than the name would have to change."""
    if not codebase.files[target.path].language or not target.symbol or target.parameter:
        return None
    name = conventions_of(target.path).with_visibility(last_part(target.symbol), is_private)
    mentions = codebase.mentions(target.path, target.symbol) if name and is_private else []
    is_exported = any(it.kind == "export" or (it.kind == "import" and is_package_file(it.path)) for it in mentions)
    return None if is_exported else name


def new_path(codebase: Codebase, path: str, written: str, *, moving: bool) -> str:
    """For a file. A bare name stays in the file's folder, unless the file is `moving` and a folder has that name."""
    if folder := package_folder(path):
        # A package is named as a module beside it would be.
        file, old = PurePosixPath(path), folder.rstrip("/")
        written = written if moving else written.rstrip("/")
        package = new_path(codebase, old + file.suffix, written, moving=moving).removesuffix(file.suffix)
        if any(other.startswith(f"{package}/") for other in codebase.files):
            raise ChangeError(f"{old} cannot become {package}, which exists")
        return f"{package}/{file.name}"
    folders = {_folder_named(inner, written) for inner in files_in_folder(codebase, written)} if moving else set()
    if len(folders) > 1:
        raise ChangeError(f"{written} could be any of the folders {', '.join(sorted(folders)[:5])}")
    if folders or written.endswith("/") or (moving and "/" in written and not is_file_name(written)):
        destination = str(
            PurePosixPath(folders.pop() if folders else from_top(codebase, written), PurePosixPath(path).name)
        )
    else:
        destination = _beside(codebase, path, written)
    if destination in codebase.files:
        raise ChangeError(f"{path} cannot become {destination}, which exists")
    return _checked(destination, path)


def as_renamed_type(codebase: Codebase, path: str, destination: str) -> tuple[Target, str] | None:
    """The type and its new name, if a file that stays in its folder is named after that type."""
    old, new = PurePosixPath(path), PurePosixPath(destination)
    is_named_so = conventions_of(path).names_files_after_types and codebase.definition(path, old.stem)
    if not is_named_so or old.with_stem(new.stem) != new:
        return None
    target = Target(path=path, symbol=old.stem)
    return target, new_name(codebase, target, new.stem)


def new_file_for(codebase: Codebase, target: Target, written: str) -> str:
    """The file that a definition moves to, which need not exist."""
    beside = _beside(codebase, target.path, written)
    existing = [beside] if beside in codebase.files else find_files(codebase, written)
    if len(existing) > 1:
        raise ChangeError(f"{written} could be any of {', '.join(existing[:5])}")
    if existing == [target.path]:
        raise ChangeError(f"{target} is already there")
    return existing[0] if existing else _checked(beside, target.path)


def _beside(codebase: Codebase, path: str, written: str) -> str:
    source = PurePosixPath(path)
    suffix = "" if is_file_name(written) else source.suffix
    if "/" in written:
        return from_top(codebase, written.removeprefix(f"{codebase.root.as_posix()}/")) + suffix
    if is_path(written) or "." not in written:
        return str(source.parent / (written + suffix))
    # A dotted name starts where the source's own dotted name does, such as in `src/`.
    depth = codebase.module_name(path).count(".") + is_package_file(path)
    return str(source.parents[min(depth, len(source.parents) - 1)] / (written.replace(".", "/") + suffix))


def _folder_named(path: str, written: str) -> str:
    folder = written.strip("/") if "/" in written else written.replace(".", "/")
    above = f"/{path}".partition(f"/{folder}/")[0]
    return f"{above}/{folder}".lstrip("/")


def _checked(destination: str, source: str) -> str:
    if not is_inside_repository(destination):
        raise ChangeError(f"{destination} is outside the repository's files")
    if not conventions_of(source).can_import(destination, source):
        raise ChangeError(f"{destination} cannot be imported as a module")
    return destination
