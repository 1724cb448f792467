"""What the two implementations share, and the choice between them."""

from importlib import import_module

from orchestrator.errors import InputError
from orchestrator.forge.interface import Forge, ForgeError
from orchestrator.forge.projects import Project
from orchestrator.forge.tokens import Token, token_advice

PAGE_SIZE = 100
MAX_COMMENTS = 300
_CLASSES = {"github": "GitHubForge", "gitlab": "GitLabForge"}


class ForgeClient:
    def __init__(self, project: Project, token: Token | None) -> None:
        self.path = project.path
        self.description = str(project)
        self.token_source = token.source if token else None
        self.token_advice = token_advice(project)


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
