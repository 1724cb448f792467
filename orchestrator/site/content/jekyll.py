"""A Jekyll site in a repository. Paths are relative to the repository."""

import os
import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from orchestrator.changes.actions import folder_reader
from orchestrator.changes.yaml import read_yaml
from orchestrator.site.content.location import CONFIGS, site_folder

_NOT_CONTENT = frozenset({"_site", "node_modules", "vendor", "venv"})


class Site:
    """Reads lazily. A broken file raises `ChangeError` when it is first needed."""

    def __init__(self, root: Path, folder: str = "") -> None:
        self.root = root
        self.folder = folder
        self._read = folder_reader(root)

    @classmethod
    def find(cls, root: Path) -> Self | None:
        """The site at the top of a repository, or in one of the usual folders such as `docs`."""
        return None if (folder := site_folder(root)) is None else cls(root, folder)

    def read(self, path: str) -> bytes | None:
        file = self._read(path)
        return file.content if file else None

    def files(self, folder: str) -> Iterator[str]:
        """Everything under a folder, in a fixed order, but for hidden, built and third-party files and symlinks."""
        for parent, folders, names in os.walk(self.root / folder):
            folders[:] = sorted(name for name in folders if name not in _NOT_CONTENT and not name.startswith("."))
            prefix = Path(parent).relative_to(self.root)
            for name in sorted(names):
                if not name.startswith(".") and not Path(parent, name).is_symlink():
                    yield (prefix / name).as_posix()

    @cached_property
    def config_path(self) -> str:
        paths = [posixpath.join(self.folder, name) for name in CONFIGS]
        return next((path for path in paths if os.path.lexists(self.root / path)), paths[0])

    @cached_property
    def config(self) -> dict[str, Any]:
        config = read_yaml(self.config_path, self.read(self.config_path))
        return config if isinstance(config, dict) else {}

    @property
    def source(self) -> str:
        return self._configured(self.folder, "source", "")

    @property
    def data_folder(self) -> str:
        return self._configured(self.source, "data_dir", "_data")

    def collection_folder(self, name: str) -> str:
        return posixpath.join(self._configured(self.source, "collections_dir", ""), f"_{name}")

    def collection(self, name: str) -> dict[str, Any] | None:
        """A collection's settings, or None if it is not declared."""
        declared = self.config.get("collections")
        if not isinstance(declared, dict | list) or name not in declared:
            return None
        return declared[name] if isinstance(declared, dict) and isinstance(declared[name], dict) else {}

    def has_layout(self, name: str) -> bool:
        """Among its own files: those of a theme's gem cannot be seen."""
        return os.path.lexists(self.root / self._configured(self.source, "layouts_dir", "_layouts") / f"{name}.html")

    def _configured(self, parent: str, setting: str, default: str) -> str:
        folder = posixpath.normpath(posixpath.join(parent, str(self.config.get(setting) or default)))
        # Jekyll, too, keeps these folders inside the site.
        return parent if folder == "." or folder.startswith(("..", "/")) else folder
