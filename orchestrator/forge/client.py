"""The choice between the two implementations, and the limits that they share."""

from importlib import import_module

from orchestrator.errors import InputError
from orchestrator.forge.interface import Forge, ForgeError
from orchestrator.forge.projects import Project
from orchestrator.forge.tokens import Token

PAGE_SIZE = 100
MAX_COMMENTS = 300
_CLASSES = {"github": "GitHubForge", "gitlab": "GitLabForge"}


def open_forge(project: Project, token: Token | None) -> Forge:
    """Opens no connection yet."""
    if token and not (token.value.isascii() and token.value.isprintable()):
        raise ForgeError(f"The token from {token.source} has characters that no token has")
    try:
        module = import_module(f"orchestrator.forge.{project.kind}")
    except ModuleNotFoundError:
        raise InputError("GitHub and GitLab need the extra `forge`: pip install '.[forge]' in Volks's folder") from None
    forge: Forge = getattr(module, _CLASSES[project.kind])(project, token)
    return forge
