"""A site's projects. One project may be listed in several places, such as a data file and a page."""

from dataclasses import dataclass, field
from difflib import get_close_matches

from orchestrator.errors import ChangeError
from orchestrator.site.content.fields import as_text, custom_text_of, technologies_of, value_of
from orchestrator.site.content.groups import Listing, ProjectGroup, data_groups, page_group
from orchestrator.site.content.jekyll import Site
from orchestrator.site.content.names import comparable, in_words, slugify
from orchestrator.site.content.pages import slug_of

_SUGGESTIONS = 8


@dataclass
class Project:
    name: str
    id: str
    group: str = ""
    listings: list[Listing] = field(default_factory=list)

    def text(self, role: str) -> str:
        """The first value that a listing has for this role, or nothing."""
        return next(filter(None, (as_text(value_of(role, listing.fields)) for listing in self.listings)), "")

    def has_flag(self, key: str) -> bool:
        return any(listing.fields.get(key) is True for listing in self.listings)

    @property
    def category(self) -> str:
        return self.text("category") or self.group

    @property
    def custom_text(self) -> dict[str, str]:
        return {key: text for listing in self.listings for key, text in custom_text_of(listing.fields).items()}

    @property
    def technologies(self) -> list[str]:
        names: dict[str, str] = {}
        for listing in self.listings:
            for name in technologies_of(listing.fields):
                names.setdefault(comparable(name), name)
        return list(names.values())


class Catalog:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.groups = data_groups(site)
        self.pages, self.broken = page_group(site)
        self.projects: list[Project] = []
        for group in filter(None, [*self.groups, self.pages]):
            self._add_group(group)
        self.technologies = {comparable(name): name for one in self.projects for name in one.technologies}
        self.categories = {comparable(one.category): one.category for one in self.projects if one.category}
        self.statuses = {comparable(status): status for one in self.projects if (status := one.text("status"))}
        listings = [listing for one in self.projects for listing in one.listings]
        self.flags = {key for listing in listings for key, value in listing.fields.items() if isinstance(value, bool)}

    def named(self, name: str) -> list[Project]:
        """By name as written, else in any case, else by id."""
        key = comparable(name)
        return (
            [project for project in self.projects if project.name == name]
            or [project for project in self.projects if comparable(project.name) == key]
            or [project for project in self.projects if comparable(project.id) == key]
        )

    def resolve(self, name: str | None, *, by_part: bool = True) -> Project:
        """The one project that is meant, or a `ChangeError` that names the choices. `by_part` accepts some words."""
        if not name:
            raise ChangeError(f"Say which project.{self._choices()}")
        words = set(comparable(name).split())
        partial = [project for project in self.projects if words <= set(comparable(project.name).split())]
        exact = self.named(name)
        if len(matches := exact or partial) > 1:
            places = [f'"{project.name}" ({project.listings[0].path})' for project in matches[:_SUGGESTIONS]]
            raise ChangeError(f'"{name}" could be {in_words(places, "or")}.')
        if exact or (partial and by_part):
            return matches[0]
        for path, error in self.broken.items():
            if slug_of(path) == slugify(name):
                raise error
        close = get_close_matches(name.casefold(), [project.name.casefold() for project in self.projects])
        if likely := partial or [project for project in self.projects if project.name.casefold() in close]:
            raise ChangeError(f'There is no project "{name}". Did you mean "{likely[0].name}"?')
        raise ChangeError(f'There is no project "{name}".{self._choices()}')

    def _choices(self) -> str:
        names = [project.name for project in self.projects[:_SUGGESTIONS]]
        if hidden := len(self.projects) - len(names):
            names.append(f"{hidden} more")
        return f" The site has {in_words(names) or 'none'}."

    def _add_group(self, group: ProjectGroup) -> None:
        """Two listings in one group are two projects, even under one name."""
        by_name = {comparable(project.name): project for project in self.projects}
        by_id = {project.id: project for project in self.projects}
        joined = set()
        for listing in group.listings:
            own_id = _own_id(listing)
            name = listing.page.title if listing.page else as_text(value_of("name", listing.fields)) or own_id
            project = by_name.get(comparable(name)) or by_id.get(own_id)
            if project is None or id(project) in joined:
                project = Project(name, own_id or slugify(name) or name, group.label)
                self.projects.append(project)
            elif listing.page:
                project.id = own_id
            project.listings.append(listing)
            joined.add(id(project))


def _own_id(listing: Listing) -> str:
    if not listing.steps:
        return slug_of(listing.path)
    written = value_of("slug", listing.fields) or listing.steps[-1]
    return written if isinstance(written, str) else ""
