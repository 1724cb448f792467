"""Changes or removes a project, in every place that lists it."""

import re
from collections.abc import Sequence
from datetime import date

from orchestrator.changes.yaml import Append, Remove, Set, YamlOperation
from orchestrator.errors import ChangeError, VolksError
from orchestrator.ports import Extractor
from orchestrator.site.changes.additions import Values, add_page, checked_name, taken_slugs
from orchestrator.site.changes.builder import PlanBuilder
from orchestrator.site.changes.prose import as_markdown, describe
from orchestrator.site.content.catalog import Catalog, Project
from orchestrator.site.content.fields import (
    Fields,
    as_list,
    as_text,
    key_for,
    role_of,
    shaped,
    technology_keys,
    value_of,
)
from orchestrator.site.content.groups import Listing
from orchestrator.site.content.names import comparable, free_slug, in_words
from orchestrator.site.language.details import read_list
from orchestrator.site.language.intent import Entities
from orchestrator.site.language.matching import Phrase

MAX_GENERATED_LENGTH = 1_000

_MAX_FACT_LENGTH = 40
_STATUS_AFTER = {"archive": "archived", "unarchive": "active", "feature": "featured", "unfeature": "unfeatured"}
_OPPOSITE = re.compile(r"^(?:not |no longer |non-?|un)")


def update_project(builder: PlanBuilder, catalog: Catalog, entities: Entities) -> None:
    project = _unless_broken(catalog, catalog.resolve(entities.name))
    if not (entities.fields or entities.technologies or entities.dropped_technologies):
        raise ChangeError(f'Say what to change, as in: set the status of "{project.name}" to archived.')
    used = set(map(comparable, project.technologies))
    if absent := [name for name in entities.dropped_technologies if comparable(name) not in used]:
        raise ChangeError(f'"{project.name}" does not list {absent[0]}; it has {in_words(project.technologies)}.')
    entries = [listing.fields for other in catalog.projects for listing in other.listings]
    steps: dict[int, list[YamlOperation]] = {id(listing): [] for listing in project.listings}
    for field, value in entities.fields.items():
        field, value = _in_site_terms(catalog, project, entries, field, value)
        if not key_for(field, entries):
            builder.warn(f"No project has {field} yet, so the site may not show it")
        for listing in _without_translations(builder, _listings_with(project, field), field):
            steps[id(listing)].append(set_field(listing, field, value, _neighbours(catalog, listing)))
    added = [catalog.technologies.get(comparable(name), name) for name in entities.technologies]
    for listing in _listings_with(project, "technologies"):
        steps[id(listing)] += change_tags(listing, added, entities.dropped_technologies, _neighbours(catalog, listing))
    for listing in project.listings:
        builder.edit_yaml(listing.path, steps[id(listing)])


def remove_project(builder: PlanBuilder, catalog: Catalog, entities: Entities) -> None:
    project = _unless_broken(catalog, catalog.resolve(entities.name, by_part=False))
    for listing in project.listings:
        if listing.steps:
            builder.edit_yaml(listing.path, [Remove(path=listing.steps)])
        else:
            builder.delete(listing.path)


def generate_content(
    builder: PlanBuilder, catalog: Catalog, entities: Entities, today: date, model: Extractor | None
) -> None:
    """Writes a description, or with a `kind` a paragraph of the project's page. What a person wrote stays."""
    project = catalog.resolve(entities.name)
    old = project.text("description")
    facts = describe(project.name, project.technologies, project.category) or _known_facts(project)
    written = _from_model(builder, model, f"Project: {project.name}\n{old}\n{facts}") if model else None
    page = next((listing.page for listing in project.listings if listing.page), None)
    if not (written or facts or (old and entities.kind and catalog.pages and not page)):
        raise ChangeError(f'"{project.name}" has no technologies, category or other field to write from.')
    if not entities.kind or not catalog.pages:
        described = _listings_with(_unless_broken(catalog, project), "description")
        for listing in _without_translations(builder, described, "description"):
            own = written or _followed_by(value_of("description", listing.fields), facts)
            builder.edit_yaml(listing.path, [set_field(listing, "description", own, _neighbours(catalog, listing))])
    elif not page:
        values = {role: project.text(role) for role in ("description", "category", "status") if project.text(role)}
        slug = free_slug(project.id, taken_slugs(catalog) - {project.id})
        named: Values = {"name": project.name, "technologies": project.technologies, **values}
        add_page(builder, catalog, named, written or _followed_by(old, facts), slug, today, complete=False)
    elif (paragraph := as_markdown(written or facts)) not in page.source.body:
        builder.append_to_body(page, paragraph)


def set_field(listing: Listing, field: str, value: str, neighbours: Sequence[Fields]) -> Set:
    key = key_for(field, [listing.fields]) or key_for(field, neighbours) or field
    old = listing.fields.get(key)
    new = read_list(Phrase.of(value)) if role_of(key) == "technologies" else value
    formed = shaped(key, new, [*(other.get(key) for other in neighbours), old])
    # A mapping holds translations, and only the first is replaced.
    return Set(path=(*listing.steps, key), value=old | formed if isinstance(old, dict) and old else formed)


def change_tags(
    listing: Listing, added: list[str], dropped: list[str], others: Sequence[Fields]
) -> list[YamlOperation]:
    main = key_for("technologies", [listing.fields]) or key_for("technologies", others) or "tags"
    unwanted = set(map(comparable, dropped))
    steps: list[YamlOperation] = []
    for key in dict.fromkeys([main, *technology_keys(listing.fields)]):
        path, old = (*listing.steps, key), listing.fields.get(key)
        examples = [*(other.get(key) for other in others), old]
        names = as_list(key, old)
        new = [name for name in added if key == main and comparable(name) not in map(comparable, names)]
        kept = [name for name in names if comparable(name) not in unwanted]
        if isinstance(old, list):
            dropped_at = [index for index, item in enumerate(old) if comparable(as_text(item)) in unwanted]
            steps += [Append(path=path, value=shaped(key, name, old)) for name in new]
            steps += [Remove(path=(*path, index)) for index in reversed(dropped_at)]
        elif kept + new != names:
            if isinstance(old, dict):
                raise ChangeError(f"{listing.path} sorts {key} into groups, and it is not clear which one is meant.")
            steps.append(Set(path=path, value=shaped(key, kept + new, examples)))
    return steps


def _known_facts(project: Project) -> str:
    short = [f"{key}: {text}" for key, text in project.custom_text.items() if len(text) <= _MAX_FACT_LENGTH]
    return f"{project.name} is a project ({'; '.join(short)})." if short else ""


def _followed_by(description: object, facts: str) -> str:
    """Keeps the description's own paragraphs."""
    old = description.rstrip() if isinstance(description, str) else as_text(description)
    if facts in old or not old:
        return old or facts
    return f"{old}{'.' * old[-1].isalnum()} {facts}"


def _unless_broken(catalog: Catalog, project: Project) -> Project:
    """A change that skipped the project's broken page would leave the site inconsistent."""
    for path, error in catalog.broken.items():
        if path.rpartition("/")[2].startswith(f"{project.id}."):
            raise error
    return project


def _in_site_terms(
    catalog: Catalog, project: Project, entries: list[Fields], field: str, value: str
) -> tuple[str, str]:
    role = role_of(field)
    if not role and not key_for(field, entries):
        keys = sorted({key for entry in entries for key in entry})
        raise ChangeError(f'No project has a field "{field}". They have {in_words(keys)}.')
    if role == "name" and comparable(value) != comparable(project.name):
        checked_name(catalog, value)
    if role == "name" and not key_for("name", [listing.fields for listing in project.listings]):
        raise ChangeError(f'"{project.name}" is named by its key or file name, which Volks does not change.')
    if role == "status":
        value = _STATUS_AFTER.get(value.lower(), value)
        # "Mark it as featured" means a flag on a site that has one.
        if value.lower() in catalog.flags:
            return value.lower(), "true"
        if (flag := _OPPOSITE.sub("", value.lower())) in catalog.flags:
            return flag, "false"
        if flag == "featured" and value.lower() != "featured":
            raise ChangeError('No project has a field "featured" to switch off.')
    if role == "category" and project.group and not key_for("category", entries):
        path = project.listings[0].path
        raise ChangeError(f"{path} sorts projects into groups, and Volks does not move one to another group.")
    spellings = {"status": catalog.statuses, "category": catalog.categories}.get(role or "", {})
    return field, spellings.get(comparable(value), value)


def _listings_with(project: Project, field: str) -> list[Listing]:
    return [listing for listing in project.listings if key_for(field, [listing.fields])] or project.listings[:1]


def _without_translations(builder: PlanBuilder, listings: list[Listing], field: str) -> list[Listing]:
    """A second data file that describes the same project is usually in another language."""
    if role_of(field) != "description":
        return listings
    others = {listing.path for listing in listings if not listing.page} - {listings[0].path}
    for path in sorted(others):
        builder.warn(f"The description in {path} was left as it is")
    return [listing for listing in listings if listing.path not in others]


def _neighbours(catalog: Catalog, listing: Listing) -> list[Fields]:
    groups = filter(None, [*catalog.groups, catalog.pages])
    return next([other.fields for other in group.listings] for group in groups if listing in group.listings)


def _from_model(builder: PlanBuilder, model: Extractor, facts: str) -> str | None:
    wanted = {"description": "one or two plain sentences that present this project in a portfolio; invent nothing"}
    try:
        answer = model.extract(facts, wanted).get("description")
    except VolksError as error:
        answer = None
        builder.warn(f"The model failed: {error}")
    if isinstance(answer, str) and 0 < len(answer.strip()) <= MAX_GENERATED_LENGTH:
        return " ".join(answer.split())
    builder.warn("The model gave no usable text, so this was written from the project's own fields")
    return None
