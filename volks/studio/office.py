"""The repositories that Studio was started with, their teams and their runs. No request reaches any other."""

from contextlib import suppress

from bus import BusError
from orchestrator.errors import InputError
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.discovery import connect_to_service, service_url
from volks.client.sync import collect
from volks.config.settings import Settings, load_settings
from volks.studio.problems import RefusalError


class Office:
    def __init__(self, settings: Settings) -> None:
        self.home = settings.home
        self.repositories = {
            # A client's repository is the first in its settings. The others let it tell whose a run is.
            name: load_settings(root, home=self.home, repositories={name: root} | settings.repositories)
            for name, root in settings.repositories.items()
        }

    def settings(self, repository: str | None) -> Settings:
        """None is the first repository."""
        name = next(iter(self.repositories)) if repository is None else repository
        if name not in self.repositories:
            raise RefusalError(404, f"Studio serves {', '.join(self.repositories)}, and no other repository")
        return self.repositories[name]

    def teams(self) -> list[list[str]]:
        """The repositories' names, grouped by the team that serves them."""
        groups: dict[tuple[str | None, str], list[str]] = {}
        for name, settings in self.repositories.items():
            groups.setdefault((service_url(settings), settings.namespace), []).append(name)
        return list(groups.values())

    def run(self, run_id: str) -> tuple[RunFolder, Settings]:
        """Another repository's run is refused in the same words as one that does not exist."""
        folder = RunFolder(self.home, run_id)
        repo = folder.launch().repo if folder.exists() else None
        for settings in self.repositories.values():
            if settings.repo == repo:
                return folder, settings
        raise RefusalError(404, f"There is no run {run_id} in {', '.join(self.repositories)}")

    def owns(self, run_id: str) -> bool:
        try:
            self.run(run_id)
        except (RefusalError, InputError):
            return False
        return True

    async def runs(self, limit: int) -> list[RunFolder]:
        """Newest first, with those that reached a team by another way than Studio."""
        for names in self.teams():
            with suppress(BusError, InputError):
                await self._collect(self.repositories[names[0]], limit)
        return (await in_thread(self._archived))[:limit]

    def _archived(self) -> list[RunFolder]:
        ours = [folder for folder in RunFolder.all(self.home) if self.owns(folder.run_id)]
        return sorted(ours, key=lambda folder: folder.launch().created_at, reverse=True)

    async def _collect(self, settings: Settings, limit: int) -> None:
        async with connect_to_service(settings) as bus:
            for run_id in (await bus.runs())[:limit]:
                with suppress(InputError):
                    folder = RunFolder(self.home, run_id)
                    if not ((run := folder.state()) and run.is_final):
                        await collect(folder, bus, settings)
