"""Adds a project."""

import posixpath
from collections.abc import Mapping
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from orchestrator.changes.yaml import Append, Set
from orchestrator.changes.yaml.file import is_page
from orchestrator.errors import ChangeError
from orchestrator.site.changes.builder import PlanBuilder
from orchestrator.site.changes.entries import missing_keys, new_entry
from orchestrator.site.changes.prose import as_markdown, as_sentence, describe
from orchestrator.site.content.catalog import Catalog
from orchestrator.site.content.fields import key_for, role_of
from orchestrator.site.content.groups import ProjectGroup
from orchestrator.site.content.names import comparable, free_slug, in_words
from orchestrator.site.content.pages import slug_of
from orchestrator.site.language.details import COMMON_TECHNOLOGIES
from orchestrator.site.language.intent import Entities
from orchestrator.site.relations import Relations

MAX_NAME_LENGTH = 200

Values = Mapping[str, str | list[str]]


def add_project(builder: PlanBuilder, catalog: Catalog, entities: Entities, today: date) -> None:
    entities = _with_labels_sorted(entities, catalog)
    name = checked_name(catalog, entities.name)
    slug = free_slug(name, taken_slugs(catalog))
    technologies = [catalog.technologies.get(comparable(word), word) for word in entities.technologies]
    values: dict[str, str | list[str]] = {"name": name}
    if description := as_sentence(entities.fields.get("description", "")):
        values["description"] = description
    if technologies:
        values["technologies"] = technologies
    values |= {role_of(field) or field: value for field, value in entities.fields.items() if field != "description"}
    if category := entities.fields.get("category") or Relations(catalog).likely_category(technologies):
        values["category"] = catalog.categories.get(comparable(category), category)
    summary = description or describe(name, technologies)
    is_new_site = not catalog.projects and not catalog.groups
    if group := _data_group(builder, catalog, category):
        _add_entry(builder, catalog, group, _with_summary(values, group, summary), slug, today)
    if catalog.pages or is_new_site:
        add_page(builder, catalog, values, entities.text or summary, slug, today, complete=not group)
    elif entities.text:
        raise ChangeError("This site has no project pages, so the text after the request has nowhere to go.")


def checked_name(catalog: Catalog, name: str | None) -> str:
    if not name:
        raise ChangeError('The project needs a name, as in: add a project called "Tide Tables" using Rust.')
    if len(name) > MAX_NAME_LENGTH:
        raise ChangeError(f"A name may have at most {MAX_NAME_LENGTH} characters.")
    for project in catalog.projects:
        if comparable(project.name) == comparable(name):
            raise ChangeError(f'The project "{project.name}" exists already, in {project.listings[0].path}.')
    return name


def taken_slugs(catalog: Catalog) -> set[str]:
    folders = [group.path for group in filter(None, [catalog.pages, *catalog.groups]) if not group.steps]
    files = {slug_of(path) for folder in folders for path in catalog.site.files(folder)}
    return files | {project.id.casefold() for project in catalog.projects}


def add_page(
    builder: PlanBuilder, catalog: Catalog, values: Values, text: str, slug: str, today: date, *, complete: bool
) -> None:
    """A `complete` page is the project's only listing, so it holds even the fields that its neighbours lack."""
    site = catalog.site
    group = catalog.pages or ProjectGroup("pages", site.collection_folder("projects"), (), [])
    neighbours = [listing.fields for listing in group.listings]
    if neighbours and not complete:
        values = {role: value for role, value in values.items() if key_for(role, neighbours)}
    values = _with_summary(values, group, str(values.get("description") or text.partition("\n")[0]))
    values = {"title" if role == "name" else role: value for role, value in values.items()}
    fields = _entry(builder, catalog, group, values, slug, today)
    if not neighbours and (layout := next(filter(site.has_layout, ("project", "page", "default")), None)):
        fields = {"layout": layout} | fields
    like = group.listings[-1].page if neighbours else None
    suffix = ".markdown" if like and like.path.endswith(".markdown") else ".md"
    builder.create_page(posixpath.join(group.path, slug + suffix), fields, as_markdown(text), like)
    collection = PurePosixPath(group.path).name.removeprefix("_")
    if not (site.collection(collection) or {}).get("output"):
        builder.warn(f"{group.path} builds no pages until {site.config_path} sets collections.{collection}.output")


def _with_labels_sorted(entities: Entities, catalog: Catalog) -> Entities:
    """In "a Rust project called X" the label is a technology; in "the Tide Tables project" it is the name."""
    known = {*catalog.technologies, *COMMON_TECHNOLOGIES}
    technologies = [label for label in entities.labels if comparable(label) in known]
    spellings = {key.removesuffix("s"): name for key, name in catalog.categories.items()} | catalog.categories
    categories = [label for label in entities.labels if comparable(label) in spellings]
    flags = [label for label in entities.labels if label in catalog.flags]
    others = [label for label in entities.labels if label not in (*technologies, *categories, *flags)]
    if not entities.name and others and not others[0].islower():
        return entities.model_copy(update={"name": " ".join(entities.labels).strip("\"'“”")})
    fields = {"category": spellings[comparable(categories[0])]} if categories else {}
    fields |= dict.fromkeys(flags, "true") | entities.fields
    return entities.model_copy(update={"technologies": technologies + entities.technologies, "fields": fields})


def _with_summary(values: Values, group: ProjectGroup, summary: str) -> Values:
    wanted = not group.listings or key_for("description", [listing.fields for listing in group.listings])
    return {**values, "description": summary} if summary and wanted else values


def _data_group(builder: PlanBuilder, catalog: Catalog, category: str | None) -> ProjectGroup | None:
    """The group of this category, else the longest list of the main file. A file is created if the site needs one."""
    site = catalog.site
    if catalog.groups:
        grouped = [group for group in catalog.groups if category and comparable(group.label) == comparable(category)]
        main = [group for group in catalog.groups if group.path == catalog.groups[0].path]
        group = max(grouped or main, key=lambda group: len(group.listings))
        if len(catalog.groups) > 1 and not grouped:
            builder.warn(f"The site has several lists of projects; this one went to {group.place}")
        return group
    templates = (site.read(path) or b"" for path in site.files(site.source) if is_page(path))
    if not any(b"site.data.projects" in template for template in templates):
        if catalog.projects:
            return None
        builder.warn("None of the site's own pages reads site.data.projects, so the project may not be shown")
    paths = [posixpath.join(site.data_folder, name) for name in ("projects.yml", "projects.yaml")]
    if existing := [path for path in paths if site.read(path) is not None]:
        raise ChangeError(f"{existing[0]} has no list of projects with a name or title that Volks could follow.")
    builder.create(paths[0])
    return ProjectGroup("list", paths[0], (), [])


def _add_entry(
    builder: PlanBuilder, catalog: Catalog, group: ProjectGroup, values: Values, slug: str, today: date
) -> None:
    entry = _entry(builder, catalog, group, values, slug, today)
    if group.kind == "list":
        builder.edit_yaml(group.path, [Append(path=group.steps, value=entry)])
    elif group.kind == "mapping":
        name_key = key_for("name", [listing.fields for listing in group.listings])
        key = str(entry.pop("name")) if group.listings and not name_key else slug
        builder.edit_yaml(group.path, [Set(path=(*group.steps, key), value=entry)])
    else:
        path = posixpath.join(group.path, slug + PurePosixPath(group.listings[-1].path).suffix)
        builder.create(path)
        builder.edit_yaml(path, [Set(path=(), value=entry)])


def _entry(
    builder: PlanBuilder, catalog: Catalog, group: ProjectGroup, values: Values, slug: str, today: date
) -> dict[str, Any]:
    ids = {id(listing): project.id for project in catalog.projects for listing in project.listings}
    neighbours = [listing.fields for listing in group.listings]
    if group.label and not key_for("category", neighbours):
        values = {role: value for role, value in values.items() if role != "category"}
    if "github.com/" in values.get("url", "") and key_for("repository", neighbours):
        values = {"repository" if role == "url" else role: value for role, value in values.items()}
    if not neighbours and group.kind != "pages":
        values = {**values, "status": values.get("status", "active")}
    entry = new_entry(values, [(ids[id(listing)], listing.fields) for listing in group.listings], slug, today)
    if not catalog.pages:
        # An address patterned on the neighbours' would lead to no page.
        entry = {key: value for key, value in entry.items() if role_of(key) != "url" or "url" in values}
    if missing := missing_keys(entry, neighbours):
        builder.warn(f"The other projects in {group.path} also have {in_words(missing)}; the new one does not")
    if neighbours and (novel := [key for key in entry if key != "name" and not key_for(key, neighbours)]):
        builder.warn(f"No other project in {group.path} has {in_words(novel, 'or')}, so the site may not show it")
    return entry
