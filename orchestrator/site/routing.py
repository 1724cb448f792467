"""The entry point that runs use. On a repository without a site it imports nothing more."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.ports import Extractor
from orchestrator.site.content.location import site_folder

if TYPE_CHECKING:
    from orchestrator.site.assessment import SiteAssessment


def assess_site_intent(
    root: Path,
    message: str,
    extractor: Extractor | None = None,
    *,
    search_model: Path | None = None,
    extra_patterns: Mapping[str, Sequence[str]] | None = None,
) -> "SiteAssessment | None":
    """None if there is no site, or the request is about code. Writes nothing in `root`, and downloads nothing."""
    if (folder := site_folder(root)) is None:
        return None
    from orchestrator.site.assessment import assess
    from orchestrator.site.content.jekyll import Site

    return assess(Site(root, folder), message, extractor, search_model, extra_patterns or {})
