"""Adds and changes posts and pages."""

import posixpath
from collections import Counter
from datetime import date
from pathlib import PurePosixPath

from orchestrator.changes.yaml import YamlOperation
from orchestrator.errors import ChangeError
from orchestrator.site.changes.builder import PlanBuilder
from orchestrator.site.changes.entries import new_entry
from orchestrator.site.changes.prose import as_markdown, as_sentence
from orchestrator.site.changes.updates import change_tags, set_field
from orchestrator.site.content.fields import key_for, role_of
from orchestrator.site.content.groups import Listing
from orchestrator.site.content.jekyll import Site
from orchestrator.site.content.names import comparable, free_slug, in_words, slugify
from orchestrator.site.content.pages import Page, page_paths, post_paths, read_pages, slug_of
from orchestrator.site.language.intent import Entities

_NEIGHBOURS = 10


def add_content(builder: PlanBuilder, site: Site, entities: Entities, today: date) -> None:
    kind = entities.kind or "post"
    fields = dict(entities.fields)
    title = entities.name or fields.pop("description", "").rstrip(".")
    if not title:
        raise ChangeError(f'The {kind} needs a title, as in: write a {kind} called "Hello" saying ...')
    if not entities.name or (kind == "page" and title.isalpha()):
        title = title[0].upper() + title[1:]
    paths = post_paths(site) if kind == "post" else page_paths(site)
    others, _ = read_pages(site, paths)
    if existing := next((other for other in others if comparable(other.title) == comparable(title)), None):
        raise ChangeError(f'The {kind} "{existing.title}" exists already, in {existing.path}.')
    slug = free_slug(title, set(map(slug_of, paths)))
    ordinary = [other for other in others if PurePosixPath(other.path).stem not in ("index", "404")]
    folder = _folder(site, kind, ordinary, today)
    neighbours = [other for other in ordinary if kind == "post" or posixpath.dirname(other.path) == folder]
    neighbours = [other for other in neighbours if not _is_home(site, other)][-_NEIGHBOURS:]
    values: dict[str, str | list[str]] = {"title": title, **fields}
    if description := as_sentence(fields.get("description", "")):
        values["description"] = description
    if entities.technologies:
        values["tags"] = entities.technologies
    front = new_entry(values, [(slug_of(other.path), other.fields) for other in neighbours], slug, today)
    if layout := _layout(site, kind, neighbours):
        front = front | {"layout": layout} if "layout" in front else {"layout": layout} | front
    if not (text := entities.text or description):
        builder.warn(f'The {kind} has no text yet; add some with: add to the {kind} "{title}": ...')
    name = f"{today}-{slug}.md" if kind == "post" else f"{slug}.md"
    builder.create_page(posixpath.join(folder, name), front, as_markdown(text), neighbours[-1] if neighbours else None)


def update_content(builder: PlanBuilder, site: Site, entities: Entities) -> None:
    page, others = find_page(site, entities)
    if not (entities.text or entities.fields or entities.technologies):
        raise ChangeError(f'Say what to change, as in: in the page "{page.title}", replace "old" with "new".')
    if entities.text:
        _change_body(builder, page, entities, as_markdown(entities.text))
    listing, neighbours = Listing(page.path, (), page.fields), [other.fields for other in others]
    steps: list[YamlOperation] = change_tags(listing, entities.technologies, [], neighbours)
    for field, value in entities.fields.items():
        if field in ("content", "body", "text"):
            builder.write_body(page, f"\n{as_markdown(value)}\n")
        elif role_of(field) or key_for(field, neighbours):
            steps.append(set_field(listing, "title" if field == "name" else field, value, neighbours))
        else:
            raise ChangeError(f'No page has a field "{field}". {page.path} has {in_words(list(page.fields))}.')
    builder.edit_yaml(page.path, steps)


def _change_body(builder: PlanBuilder, page: Page, entities: Entities, text: str) -> None:
    body = page.source.body
    if old := entities.old_text:
        old = old if old in body else as_markdown(old)
        if (times := body.count(old)) != 1:
            advice = "; quote more words, so that one place is meant" if times else ""
            raise ChangeError(f'"{entities.old_text}" occurs {times} times in the text of {page.path}{advice}.')
        builder.write_body(page, body.replace(old, text))
    elif entities.replaces_body:
        builder.write_body(page, f"\n{text}\n")
    else:
        builder.append_to_body(page, text)


def find_page(site: Site, entities: Entities) -> tuple[Page, list[Page]]:
    """The page that is meant, and all those it was chosen from."""
    kind, name = entities.kind or "post or page", entities.name
    if not name:
        raise ChangeError(f"Say which {kind}, by its title or file name.")
    posts = post_paths(site) if entities.kind != "page" else []
    other_paths = [*page_paths(site), *site.files(site.collection_folder("projects"))] if kind != "post" else []
    pages, broken = read_pages(site, posts + other_paths)
    slug, words = slugify(name), set(comparable(name).split())
    for path, error in broken.items():
        if slug_of(path) == slug or path.endswith(name):
            raise error
    matches = (
        [page for page in pages if comparable(page.title) == comparable(name)]
        or [page for page in pages if slug_of(page.path) == slug or f"/{page.path}".endswith(f"/{name}")]
        or [page for page in pages if slug in ("home", "front") and _is_home(site, page)]
        or [page for page in pages if slug in ("latest", "last", "newest") and [page.path] == posts[-1:]]
        or [page for page in pages if words <= set(comparable(page.title).split())]
    )
    if len(matches) > 1:
        raise ChangeError(f'"{name}" could be {in_words([page.path for page in matches[:_NEIGHBOURS]], "or")}.')
    if not matches:
        titles = in_words([f'"{page.title}"' for page in pages[-_NEIGHBOURS:]]) or "none"
        raise ChangeError(f'There is no {kind} "{name}". The site has {titles}.')
    return matches[0], pages


def _is_home(site: Site, page: Page) -> bool:
    return page.path.startswith(posixpath.join(site.source, "index.")) or page.fields.get("permalink") == "/"


def _folder(site: Site, kind: str, others: list[Page], today: date) -> str:
    folders = [posixpath.dirname(other.path) for other in others]
    if kind == "page":
        gathered = [folder for folder in folders if posixpath.basename(folder) in ("_pages", "pages", "_tabs")]
        return gathered[0] if gathered else site.source
    if not folders:
        return site.collection_folder("posts")
    top, _, below = folders[-1].partition("_posts")
    return f"{top}_posts/{today.year}" if below.strip("/").isdigit() else f"{top}_posts"


def _layout(site: Site, kind: str, neighbours: list[Page]) -> str | None:
    """None where the neighbours name none: the site's defaults then choose it."""
    layouts = Counter(str(other.fields["layout"]) for other in neighbours if other.fields.get("layout"))
    if kind in layouts:
        return kind
    if neighbours:
        return layouts.most_common(1)[0][0] if layouts else None
    return next(filter(site.has_layout, (kind, "default")), kind)
