"""Files with front matter: posts, pages and the documents of a collection."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from orchestrator.changes.yaml.file import YamlFile, is_page
from orchestrator.changes.yaml.tree import parse
from orchestrator.errors import ChangeError
from orchestrator.site.content.fields import as_text, value_of
from orchestrator.site.content.jekyll import Site

_DATE_PREFIX = re.compile(r"^\d{4}-\d\d?-\d\d?-")


@dataclass(frozen=True)
class Page:
    source: YamlFile
    fields: dict[str, Any]

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def title(self) -> str:
        return as_text(self.fields.get("title") or value_of("name", self.fields)) or slug_of(self.path)


def slug_of(path: str) -> str:
    file = PurePosixPath(path)
    return _DATE_PREFIX.sub("", (file.stem == "index" and file.parent.name) or file.stem).casefold()


def read_pages(site: Site, paths: Iterable[str]) -> tuple[list[Page], dict[str, ChangeError]]:
    """The files that have front matter, and by path the errors of those that cannot be read."""
    pages, broken = [], {}
    for path in filter(is_page, paths):
        try:
            source = YamlFile.read(path, site.read(path) or b"")
            fields = parse(source).value
        except ChangeError as error:
            broken[path] = error
            continue
        if source.saved.text.startswith("---"):
            pages.append(Page(source, fields if isinstance(fields, dict) else {}))
    return pages, broken


def post_paths(site: Site) -> list[str]:
    """Oldest first. Jekyll also finds posts in folders such as `blog/_posts`."""
    paths = [path for path in site.files(site.source) if "_posts" in path.split("/") and is_page(path)]
    return sorted(paths, key=lambda path: PurePosixPath(path).name)


def page_paths(site: Site) -> list[str]:
    def is_published(path: str) -> bool:
        parts = path.removeprefix(site.source).split("/")
        return not any(part.startswith("_") and part not in ("_pages", "_tabs") for part in parts)

    return [path for path in site.files(site.source) if is_page(path) and is_published(path)]
