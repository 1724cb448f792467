"""The graph of a site: projects, linked through the technologies and categories that they share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from orchestrator.impact.models import Record
from orchestrator.site.content.catalog import Catalog, Project
from orchestrator.site.content.names import comparable, in_words

ItemType = Literal["project", "technology", "category"]

_CATEGORY_WEIGHT = 0.5
_MENTION_SCORE = 0.5
_SUBJECT = r" (?:the |my )?(?:project )?(.+?)(?: project)?"
_RELATED = re.compile(
    r"(?:(?:related|similar)(?: projects?)? (?:to|for)|\blike"
    rf"|\bsame\b.{{0,40}}? as|\bshares?\b.{{0,40}}? with){_SUBJECT}$",
    re.I,
)
_STACK = re.compile(
    rf"(?:technologies|stack|tags|^what) (?:does|did|of|for|(?:are |is )?(?:used )?(?:in|by)|is|was){_SUBJECT}"
    r"(?: uses?| have| (?:built|made) with)?$",
    re.I,
)
_DOES_USE = re.compile(rf"does{_SUBJECT} use (.+)", re.I)
_CATEGORY = re.compile(r"projects? (?:\w+ )?in (?:the )?(?:category (.+)|(.+?)(?: category)?)$", re.I)
_USING = re.compile(r"projects? .{0,20}?\b(?:uses?|used|using|with|written in|built (?:in|on)) (?:both )?(.+)", re.I)
_DESCRIBED = re.compile(r"the (.+) (?:(?:programming )?language|framework|library|database|engine)", re.I)


class Related(Record):
    type: ItemType
    id: str
    name: str
    score: float
    """The weighted Jaccard overlap, from 0 to 1."""
    reason: str


class Relations:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def answer(self, question: str) -> list[Related] | None:
        """None for a question of no known form. An unknown or ambiguous project raises `ChangeError`."""
        question = " ".join(question.split())[:500].rstrip("?!. ")
        if found := _DOES_USE.fullmatch(question):
            project = self._catalog.resolve(found[1].strip("\"'“”"))
            uses = [item for item in self._using_any(found[2]) if item.id == project.id]
            return uses or [_project(project, 0, f"does not list {found[2]}")]
        if found := _RELATED.search(question):
            name = found[1].strip("\"'“”")
            if not self._catalog.named(name) and comparable(name) in self._catalog.technologies:
                return self.using([name])
            if not self._catalog.named(name) and comparable(name) in self._catalog.categories:
                return self.in_category(name)
            return self.near(self._catalog.resolve(name))
        if re.search(r"\b(?:same|similar|related|shares?)\b", question, re.I):
            return [item for item in self.technologies() if len(self.using([item.name])) > 1]
        if found := _USING.search(question):
            return self._using_any(found[1])
        if found := _CATEGORY.search(question):
            return self.in_category((found[1] or found[2]).strip("\"'“”"))
        if (found := _STACK.search(question)) and not re.fullmatch("projects|portfolio|site|used.*|there", found[1]):
            project = self._catalog.resolve(found[1].strip("\"'“”"))
            return [item for item in self.technologies() if project in self._users(item.name)]
        if re.search(r"\b(?:technologies|stack|tags)\b", question, re.I):
            return self.technologies()
        return self.categories() if "categories" in question.lower() else None

    def using(self, technologies: Sequence[str]) -> list[Related]:
        names = [self._catalog.technologies.get(comparable(name), name) for name in technologies]
        users = [one for one in self._catalog.projects if all(one in self._users(name) for name in names)]
        mentions = [one for one in self._catalog.projects if all(_mentions(one, name) for name in names)]
        return [
            *(_project(user, 1, f"uses {in_words(names)}") for user in users),
            *(_project(one, _MENTION_SCORE, f"mentions {in_words(names)}") for one in mentions),
        ]

    def in_category(self, category: str) -> list[Related]:
        return [_project(member, 1, f"is in the category {member.category}") for member in self._members(category)]

    def near(self, project: Project) -> list[Related]:
        return [item for item in self.like(project.technologies, [project.category]) if item.id != project.id]

    def like(self, technologies: Iterable[str], categories: Iterable[str]) -> list[Related]:
        """Projects by their weighted Jaccard overlap with these, closest first."""
        wanted, kinds = set(map(comparable, technologies)), set(map(comparable, filter(None, categories)))
        items = []
        for project in self._catalog.projects:
            shared = [name for name in project.technologies if comparable(name) in wanted]
            same_kind = comparable(project.category) in kinds
            reasons = [f"shares {in_words(shared)}"] * bool(shared)
            reasons += [f"is also in the category {project.category}"] * same_kind
            if reasons:
                possible = len(wanted) + len(project.technologies) - len(shared) + _CATEGORY_WEIGHT * bool(kinds)
                score = (len(shared) + _CATEGORY_WEIGHT * same_kind) / possible
                items.append(_project(project, score, ", and ".join(reasons)))
        return sorted(items, key=lambda item: -item.score)

    def technologies(self) -> list[Related]:
        return self._by_use("technology", {name: self._users(name) for name in self._catalog.technologies.values()})

    def categories(self) -> list[Related]:
        return self._by_use("category", {name: self._members(name) for name in self._catalog.categories.values()})

    def companions(self, technologies: Sequence[str]) -> list[Related]:
        """Other technologies of the projects that use any of these."""
        wanted = set(map(comparable, technologies))
        peers = [one for one in self._catalog.projects if wanted & set(map(comparable, one.technologies))]
        users = {
            name: [peer for peer in peers if key in map(comparable, peer.technologies)]
            for key, name in self._catalog.technologies.items()
            if key not in wanted
        }
        return self._by_use("technology", users, len(peers))

    def likely_category(self, technologies: Sequence[str]) -> str | None:
        """That of the projects which share most of these technologies, unless they disagree."""
        votes = Counter(user.category for name in technologies for user in self._users(name) if user.category)
        ranked = votes.most_common(2)
        return ranked[0][0] if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else None

    def _users(self, technology: str) -> list[Project]:
        return [one for one in self._catalog.projects if _family(technology) in map(_family, one.technologies)]

    def _members(self, category: str) -> list[Project]:
        return [one for one in self._catalog.projects if comparable(one.category) == comparable(category)]

    def _using_any(self, words: str) -> list[Related]:
        """`a and b or c` means both a and b, or c."""
        items: dict[str, Related] = {}
        for choice in re.split(",? or ", _DESCRIBED.sub(r"\1", words)):
            for item in self.using([name.strip("\"'“”") for name in re.split(",? and |, ", choice)]):
                items.setdefault(item.id, item)
        return list(items.values())

    def _by_use(self, kind: ItemType, users: dict[str, list[Project]], total: int = 0) -> list[Related]:
        return [
            Related(
                type=kind,
                id=comparable(name),
                name=name,
                score=round(len(projects) / (total or len(self._catalog.projects)), 3),
                reason=f"{'used by' if kind == 'technology' else 'holds'} {in_words([one.name for one in projects])}",
            )
            for name, projects in sorted(users.items(), key=lambda pair: -len(pair[1]))
            if projects
        ]


def _family(technology: str) -> str:
    """React, React.js and ReactJS are one technology."""
    return re.sub(r"(?<=\w\w)[. ]?js$", "", comparable(technology))


def _mentions(project: Project, technology: str) -> bool:
    """Many sites list no technologies, and name them in the description. Short names such as Go are words too."""
    word = re.compile(rf"(?<!\w){re.escape(technology)}(?![\w+#])", re.I if len(technology) > 2 else re.NOFLAG)
    return not project.technologies and bool(word.search(project.text("description")))


def _project(project: Project, score: float, reason: str) -> Related:
    return Related(type="project", id=project.id, name=project.name, score=round(score, 3), reason=reason)
