"""The options of tsconfig.json and jsconfig.json that say where imports lead."""

import posixpath
from typing import NamedTuple

from orchestrator.index.language import Sources, folders_above
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.typescript.manifests import best_match, read_json, strings, table
from orchestrator.languages.typescript.names.packages import Packages

_NAMES = ("tsconfig.json", "jsconfig.json")
_OPTIONS = ("baseUrl", "paths", "outDir", "rootDir", "rootDirs")
_OWN_FOLDER = "${configDir}"


class Project(NamedTuple):
    folder: str
    options: dict[str, tuple[str, object]]
    """Each with the folder of the file that sets it, to which its paths are relative."""

    def places(self, option: str) -> list[str]:
        folder, value = self.options.get(option, ("", None))
        return [self._place(folder, path) for path in strings(value)]

    def aliased(self, specifier: str) -> list[str]:
        """Where `paths` and `baseUrl` say to look, in order."""
        bases = self.places("baseUrl")
        folder, paths = self.options.get("paths", ("", None))
        if not (match := best_match(table(paths), specifier)):
            return [joined(base, specifier) for base in bases]
        targets = strings(table(paths)[match[0]])
        return [self._place(bases[0] if bases else folder, target.replace("*", match[1])) for target in targets]

    def merged_with(self, path: str) -> list[str]:
        """The same place in the other `rootDirs`."""
        roots = self.places("rootDirs")
        inside = [path[len(root) + 1 :] for root in roots if path.startswith(f"{root}/")]
        return [joined(root, min(inside, key=len)) for root in roots] if inside else []

    def _place(self, folder: str, path: str) -> str:
        if path.startswith(_OWN_FOLDER):
            return joined(self.folder, f".{path.removeprefix(_OWN_FOLDER)}")
        return joined(folder, path)


class Projects:
    def __init__(self, sources: Sources, packages: Packages) -> None:
        self._sources = sources
        self._packages = packages
        paths = [path for path in sources.files if path.endswith(_NAMES) and posixpath.basename(path) in _NAMES]
        self.by_folder = {posixpath.dirname(path): self._with_references(path) for path in paths}

    def of(self, path: str) -> list[Project]:
        """The nearest, then those that it refers to: an app's options often stand in tsconfig.app.json."""
        return next((self.by_folder[folder] for folder in folders_above(path) if folder in self.by_folder), [])

    def _with_references(self, path: str) -> list[Project]:
        folder, references = posixpath.dirname(path), read_json(self._sources, path).get("references")
        named = [table(each).get("path") for each in references] if isinstance(references, list) else []
        others = [other for name in strings(named) if (other := self._file(joined(folder, name)))]
        beside = [other for other in others if posixpath.dirname(other) == folder]
        return [Project(folder, self._options(each, set())) for each in (path, *beside)]

    def _options(self, path: str, seen: set[str]) -> dict[str, tuple[str, object]]:
        seen.add(path)
        content, folder = read_json(self._sources, path), posixpath.dirname(path)
        options: dict[str, tuple[str, object]] = {}
        for name in strings(content.get("extends")):
            places = [joined(folder, name)] if name.startswith(".") else self._packages.places(path, name)
            if (base := next(filter(None, map(self._file, places)), None)) and base not in seen:
                options |= self._options(base, seen)
        own = table(content.get("compilerOptions"))
        return options | {name: (folder, own[name]) for name in _OPTIONS if name in own}

    def _file(self, place: str) -> str | None:
        candidates = (place, f"{place}.json", joined(place, _NAMES[0]))
        return next((path for path in candidates if path in self._sources.files), None)
