"""The repositories that Studio was started with, their teams and their runs. No request reaches any other."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bus import BusError
from orchestrator.errors import InputError
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.broker import Broker
from volks.client.discovery import connect_to_service, service_url, serving_team
from volks.client.handle import RunHandle
from volks.client.runs import archived_runs, collect_newest, open_run
from volks.client.summary import RunSummary
from volks.config.settings import Settings, load_settings
from volks.studio.problems import RefusalError


class Repositories:
    def __init__(self, settings: Settings) -> None:
        self.home = settings.home
        self.by_name = {
            # A client's repository is the first in its settings. The others let it tell whose a run is.
            name: load_settings(root, home=self.home, repositories={name: root} | settings.repositories)
            for name, root in settings.repositories.items()
        }

    def settings(self, repository: str | None) -> Settings:
        """None is the first repository."""
        name = next(iter(self.by_name)) if repository is None else repository
        if name not in self.by_name:
            raise RefusalError(404, f"Studio serves {', '.join(self.by_name)}, and no other repository")
        return self.by_name[name]

    async def has_agent(self, repository: str | None) -> bool:
        """Whether its team has a model or a coding agent. Our own settings answer for a team that does not say."""
        settings = self.settings(repository)
        with suppress(BusError, InputError):
            team = await serving_team(settings)
            if team and team.has_agent is not None:
                return team.has_agent
        return settings.has_agent

    def teams(self) -> list[list[str]]:
        """The repositories' names, grouped by the team that serves them."""
        groups: dict[tuple[str | None, str], list[str]] = {}
        for name, settings in self.by_name.items():
            groups.setdefault((service_url(settings), settings.namespace), []).append(name)
        return list(groups.values())

    def run(self, run_id: str) -> RunHandle:
        """Another repository's run is refused in the same words as one that does not exist."""
        folder = RunFolder(self.home, run_id)
        repo = folder.launch().repo if folder.exists() else None
        for settings in self.by_name.values():
            if settings.repo == repo:
                return open_run(folder, settings)
        raise RefusalError(404, f"There is no run {run_id} in {', '.join(self.by_name)}")

    def owns(self, run_id: str) -> bool:
        try:
            self.run(run_id)
        except (RefusalError, InputError):
            return False
        return True

    async def runs(self, limit: int) -> list[RunSummary]:
        """Newest first, with those that reached a team by another way than Studio."""
        for names in self.teams():
            await collect_newest(self.by_name[names[0]], limit)
        return await in_thread(lambda: archived_runs(self.settings(None), limit, self._is_listed))

    def _is_listed(self, run_id: str) -> bool:
        """A message with no intent is a dead letter, and hardly a run."""
        return self.owns(run_id) and bool(RunFolder(self.home, run_id).launch().intent.strip())


@asynccontextmanager
async def broker_for(settings: Settings) -> AsyncIterator[Broker]:
    if not service_url(settings):
        raise RefusalError(503, "The team has stopped; start `volks up` again, or restart `volks studio`")
    async with connect_to_service(settings) as bus:
        yield Broker(bus, settings)
