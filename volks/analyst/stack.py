"""The kind of a project and the technology that it is built with."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Stack(NamedTuple):
    """None is "not known"."""

    project_type: str | None = None
    language: str | None = None
    framework: str | None = None
    packaging: str | None = None
    testing: str | None = None
    deployment: str | None = None

    def or_else(self, other: "Stack") -> "Stack":
        return Stack(*(mine or theirs for mine, theirs in zip(self, other, strict=True)))


# By package name. The first match counts, so a framework stands before those that it is built on.
# A project may use a command-line library on the side, so that does not settle its type.
FRAMEWORKS = {
    "djangorestframework": Stack("web_api", "Python", "Django REST framework"),
    "django": Stack("web_app", "Python", "Django"),
    "fastapi": Stack("web_api", "Python", "FastAPI"),
    "flask": Stack("web_app", "Python", "Flask"),
    "typer": Stack(None, "Python", "Typer"),
    "click": Stack(None, "Python", "Click"),
    "next": Stack("web_app", "JavaScript", "Next.js"),
    "@nestjs/core": Stack("web_api", "TypeScript", "NestJS"),
    "@angular/core": Stack("web_app", "TypeScript", "Angular"),
    "react": Stack("web_app", "JavaScript", "React"),
    "vue": Stack("web_app", "JavaScript", "Vue"),
    "svelte": Stack("web_app", "JavaScript", "Svelte"),
    "express": Stack("web_api", "JavaScript", "Express"),
    "axum": Stack("web_api", "Rust", "Axum"),
    "actix-web": Stack("web_api", "Rust", "Actix"),
    "gin": Stack("web_api", "Go", "Gin"),
    "springframework": Stack(None, "Java", "Spring"),
    "rails": Stack("web_app", "Ruby", "Rails"),
    "jekyll": Stack("static_site", "Ruby", "Jekyll"),
    "github-pages": Stack("static_site", "Ruby", "Jekyll"),
    "laravel": Stack("web_app", "PHP", "Laravel"),
}
TEST_TOOLS = {
    name.lower(): name for name in ("pytest", "unittest", "Vitest", "Jest", "Mocha", "JUnit", "RSpec", "PHPUnit")
}

_LANGUAGES = ("Python", "TypeScript", "JavaScript", "Rust", "Go", "Java", "Kotlin", "Ruby", "PHP", "C#", "C++")
_PACKAGERS = ("Poetry", "uv", "Hatch", "pip", "npm", "pnpm", "Yarn", "Cargo", "Maven", "Gradle")
_DEPLOYMENTS = ("Kubernetes", "Docker", "AWS Lambda", "Heroku", "Netlify", "Vercel", "GitHub Pages")
_EVERYDAY_WORDS = frozenset(
    {"Go", "Click", "React", "Express", "Spring", "Gin", "Rails", "Hatch", "Poetry", "Cargo", "Yarn"}
)
_PROJECT_TYPES = {
    "cli": r"cli|command[- ]line",
    "static_site": r"static (?:web ?)?site",
    "web_api": r"(?:rest(?:ful)?|http|web|json|graphql) (?:api|service)",
    "web_app": r"web ?app(?:lication)?",
    "library": r"an? (?:[\w+#]+ ){0,2}(?:library|sdk)",
    "service": r"daemon|microservice",
}


def stack_named_in(intent: str) -> Stack:
    """Only what the intent says outright, or what follows from the framework that it names."""
    frameworks = {stack.framework: stack for stack in FRAMEWORKS.values() if stack.framework}
    kinds = (kind for kind, cue in _PROJECT_TYPES.items() if re.search(rf"\b(?:{cue})\b", intent, re.IGNORECASE))
    named = Stack(
        project_type=next(kinds, None),
        language=_first_named(_LANGUAGES, re.sub(r"(?i)\bgolang\b", "in Go", intent)),
        packaging=_first_named(_PACKAGERS, intent),
        testing=_first_named(TEST_TOOLS.values(), intent),
        deployment=_first_named(_DEPLOYMENTS, intent),
    )
    return named.or_else(frameworks.get(_first_named(frameworks, intent) or "", Stack()))


def _first_named(names: Iterable[str], text: str) -> str | None:
    for name in names:
        # An everyday word counts only with its capital, in the middle of a sentence.
        word = rf"(?<=\w ){re.escape(name)}" if name in _EVERYDAY_WORDS else rf"(?<![\w./`-])(?i:{re.escape(name)})"
        if re.search(rf"{word}(?![\w/`]|\.\w)", text):
            return name
    return None
