"""The places where a site keeps its projects: lists and mappings in data files, and folders of files."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal

from orchestrator.changes.yaml import read_yaml
from orchestrator.changes.yaml.operations import Steps, dotted
from orchestrator.errors import ChangeError
from orchestrator.site.content.fields import Fields, as_text, key_for, role_of, value_of
from orchestrator.site.content.jekyll import Site
from orchestrator.site.content.pages import Page, read_pages

COLLECTIONS = ("projects", "portfolio", "project", "work", "works")

_DATA_SUFFIXES = (".yml", ".yaml", ".json")
_ABOUT_PROJECTS = re.compile(r"(?:.*[-_ ])?(?:projects|portfolio)(?:[-_ ](?:list|data|\w\w))?|project|works", re.I)
_HOLDS_PROJECTS = re.compile(r".*projects|items|entries|list|assignments", re.I)
_SELECTIONS = ("all", "featured", "main", "other", "others", "selected")
_ALSO_HEADINGS = ("tools", "frameworks", "website", "code", "demo", "live")
_NOT_PROJECTS = re.compile(r"filters|links|buttons|nav.*|defaults|settings|social|images", re.I)


@dataclass(frozen=True)
class Listing:
    """One description of a project: an entry of a data file, or a whole file if `steps` is empty."""

    path: str
    steps: Steps
    fields: Fields
    page: Page | None = None


@dataclass(frozen=True)
class ProjectGroup:
    kind: Literal["list", "mapping", "files", "pages"]
    path: str
    """A data file for a list or mapping, else a folder."""
    steps: Steps
    listings: list[Listing]
    label: str = ""
    """The heading of a group of projects."""

    @property
    def place(self) -> str:
        return f"{dotted(self.steps)} in {self.path}" if self.steps else self.path


def data_groups(site: Site) -> list[ProjectGroup]:
    """From data files named for projects; failing that, from a key `projects` in another one or in the config."""
    paths = sorted(site.files(site.data_folder), key=lambda path: (path.count("/"), len(path)))
    groups: list[ProjectGroup] = []
    for path in paths:
        file = PurePosixPath(path)
        if file.stem == "projects" and file.suffix in (".csv", ".tsv"):
            raise ChangeError(f"{path} holds the projects, and Volks reads only YAML and JSON")
        if file.suffix.lower() in _DATA_SUFFIXES and _ABOUT_PROJECTS.fullmatch(file.stem):
            groups += _groups_in(path, (), read_yaml(path, site.read(path)))
    folder = posixpath.join(site.data_folder, "projects")
    groups += _folder_of_data(site, folder, [path for path in paths if path.startswith(f"{folder}/")])
    if groups:
        return groups
    for path in [*paths, site.config_path]:
        if path.endswith(_DATA_SUFFIXES) and b"projects" in (data := site.read(path) or b""):
            document = read_yaml(path, data)
            if isinstance(document, dict) and document.get("projects"):
                groups += _groups_in(path, ("projects",), document["projects"])
    return [group for group in groups if group.listings]


def page_group(site: Site) -> tuple[ProjectGroup | None, dict[str, ChangeError]]:
    """The collection of project pages, and the errors of its broken files."""
    for name in COLLECTIONS:
        folder = site.collection_folder(name)
        if site.collection(name) is not None or (site.root / folder).is_dir():
            pages, broken = read_pages(site, site.files(folder))
            listings = [Listing(page.path, (), page.fields, page) for page in pages]
            return ProjectGroup("pages", folder, (), listings), broken
    return None, {}


def _folder_of_data(site: Site, folder: str, paths: list[str]) -> list[ProjectGroup]:
    documents = {path: read_yaml(path, site.read(path)) for path in paths if path.endswith(_DATA_SUFFIXES)}
    singles = {path: fields for path, fields in documents.items() if _is_project(fields)}
    lists = [group for path in documents if path not in singles for group in _groups_in(path, (), documents[path])]
    listings = [Listing(path, (), fields) for path, fields in singles.items()]
    return [ProjectGroup("files", folder, (), listings), *lists] if listings else lists


def _groups_in(path: str, steps: Steps, value: Any, label: str = "") -> Iterator[ProjectGroup]:
    children = dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}
    listings = [Listing(path, (*steps, step), child) for step, child in children.items() if _is_project(child)]
    if not value:
        if not steps or _HOLDS_PROJECTS.fullmatch(str(steps[-1])):
            yield ProjectGroup("mapping" if value == {} else "list", path, steps, [], label)
    elif listings and (isinstance(value, list) or len(listings) == len(children)):
        yield ProjectGroup("list" if isinstance(value, list) else "mapping", path, steps, listings, label)
    else:
        heading = as_text(value_of("category", value) or value_of("name", value)) if isinstance(value, dict) else ""
        for step in _likely_steps(children):
            named = isinstance(step, str) and not (_HOLDS_PROJECTS.fullmatch(step) or step in _SELECTIONS)
            yield from _groups_in(path, (*steps, step), children[step], str(step) if named else heading or label)


def _likely_steps(children: dict[Any, Any]) -> list[Any]:
    holders = [step for step in children if _HOLDS_PROJECTS.fullmatch(str(step))]
    fields = {step for step in children if role_of(str(step))}
    if all(isinstance(child, list) for child in children.values()):
        fields = {step for step in fields if step.lower() not in _ALSO_HEADINGS}
    return holders or [step for step in children if not (step in fields or _NOT_PROJECTS.fullmatch(str(step)))]


def _is_project(value: object) -> bool:
    """A mapping with a name or description, unless it is a heading over a list of projects."""
    if not isinstance(value, dict) or not (key_for("name", [value]) or key_for("description", [value])):
        return False
    inner = [items for key, items in value.items() if _HOLDS_PROJECTS.fullmatch(key) and isinstance(items, list)]
    return not any(_is_project(item) for items in inner for item in items)
