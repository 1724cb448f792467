"""Where in a repository its Jekyll site is."""

import os
from collections.abc import Iterable
from pathlib import Path

CONFIGS = ("_config.yml", "_config.yaml")

_HOMES = ("", "docs", "site", "website", "www", "web", "blog", "portfolio")
_SIGNS = (*CONFIGS, "_config.toml", "_data/projects.yml", "_data/projects.yaml", "_posts", "_projects")
# Jupyter Book and Hexo have a _config.yml too.
_OTHER_GENERATORS = ("_toc.yml", "scaffolds")


def site_folder(root: Path) -> str | None:
    """Empty for the top of the repository, and None if there is no site."""

    def holds(folder: str, names: tuple[str, ...]) -> bool:
        return any(os.path.lexists(root / folder / name) for name in names)

    return next((folder for folder in _HOMES if holds(folder, _SIGNS) and not holds(folder, _OTHER_GENERATORS)), None)


def may_have_site(paths: Iterable[str]) -> bool:
    """False if `site_folder` would find none among these files. One with a folder's name may be a link to one."""
    starts = tuple(f"{folder}/{sign}".lstrip("/") for folder in _HOMES for sign in _SIGNS)
    names = {f"{folder}/_data".lstrip("/") for folder in _HOMES}.union(_HOMES)
    return any(path.startswith(starts) or path in names for path in map(str.lower, paths))
