"""Takes an intent from an issue. Nothing else comes from it: no flag, no command and no address to connect to."""

from orchestrator.errors import InputError
from orchestrator.forge.client import open_forge
from orchestrator.forge.projects import PUBLIC_HOSTS, Hosting, Project, is_issue_address, project_at, split_issue
from orchestrator.forge.quoting import issue_as_intent
from orchestrator.forge.remotes import Remotes
from orchestrator.forge.tokens import find_token
from volks.config.settings import Settings
from volks.protocol.lineage import IssueLink


def remotes_of(settings: Settings) -> Remotes:
    return Remotes(settings.repo, Hosting(settings.forge, settings.forge_url))


def issue_intent(settings: Settings, intent: str, issue: str | None) -> tuple[str, list[IssueLink]]:
    """`intent` may add the user's own words to an issue, or be nothing but an issue's address."""
    if not issue and is_issue_address(intent):
        intent, issue = "", intent
    if not issue:
        return intent, []
    address, number = split_issue(issue)
    remotes = remotes_of(settings)
    project = _known_project(address, settings) if address else remotes.project(remotes.upstream())
    found = open_forge(project, find_token(project)).issue(number)
    text = "\n\n".join(filter(None, [intent.strip(), issue_as_intent(found)]))
    return text, [IssueLink(url=found.url, title=found.title)]


def labelled_issues(settings: Settings, label: str, limit: int) -> list[int]:
    remotes = remotes_of(settings)
    project = remotes.project(remotes.upstream())
    return open_forge(project, find_token(project)).labelled(label, limit)


def _known_project(address: str, settings: Settings) -> Project:
    """An address may come through HTTP or from an agent, so it cannot lead to a server that the user does not use."""
    project, remotes = project_at(address, Hosting(settings.forge, settings.forge_url)), remotes_of(settings)
    if project.is_named or project.host in PUBLIC_HOSTS or project.server in remotes.servers():
        return project
    raise InputError(f"No remote of this repository is at {project.server}; set VOLKS_FORGE_URL if you mean it")
