"""Prepares each kind of request for any front end. The runs that it names are first brought into the archive."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bus import Bus
from orchestrator.errors import InputError
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.landing.batch import prepare_batch
from volks.client.landing.batch_file import BatchEntry
from volks.client.landing.queue import prepare_landing
from volks.client.landing.revision import prepare_revision
from volks.client.preparation import prepare
from volks.client.publishing.issues import issue_intent
from volks.client.publishing.publication import Publication
from volks.client.publishing.publisher import Publisher
from volks.client.runs import open_run
from volks.config.settings import Settings
from volks.protocol.messages import Implement, Options


@dataclass(frozen=True)
class Requests:
    settings: Settings
    bus: Bus | None = None
    """A connection to the service that the caller keeps open."""

    async def run(
        self,
        intent: str,
        options: Options,
        *,
        issue: str | None = None,
        base: str | None = None,
        include_uncommitted: bool = False,
    ) -> Implement:
        def work() -> Implement:
            text, issues = issue_intent(self.settings, intent, issue)
            request = prepare(self.settings, text, options, include_uncommitted=include_uncommitted, base=base)
            return request.model_copy(update={"issues": issues})

        return await in_thread(work)

    async def revision(self, name: str, words: str, options: Options, *, from_review: bool = False) -> Implement:
        await self._collect([name])
        if from_review:
            return await in_thread(lambda: Publisher(self.settings, name).prepare_from_review(words, options))
        return await in_thread(lambda: prepare_revision(self.settings, name, words, options))

    async def landing(self, names: Sequence[str], options: Options, *, onto: str | None = None) -> Implement:
        _check_fit_for_many(options)
        await self._collect(names)
        return await in_thread(lambda: prepare_landing(self.settings, names, options, onto=onto))

    async def batch(
        self, entries: Sequence[BatchEntry], options: Options, *, label: str | None = None, onto: str | None = None
    ) -> Implement:
        _check_fit_for_many(options)
        return await in_thread(lambda: prepare_batch(self.settings, entries, options, label=label, onto=onto))

    async def publish(
        self, name: str, *, remote: str | None = None, into: str | None = None, fork: bool = False, draft: bool = False
    ) -> Publication:
        await self._collect([name])
        return await in_thread(
            lambda: Publisher(self.settings, name, remote).publish(into=into, fork=fork, draft=draft)
        )

    async def _collect(self, names: Sequence[str]) -> None:
        async def collect(name: str) -> None:
            with suppress(InputError):  # What is wrong with the name is said when the run is read.
                folder = RunFolder.find(self.settings.home, name)
                if not folder.has_ended():
                    await open_run(folder, self.settings, self.bus).status()

        await asyncio.gather(*map(collect, names))


def _check_fit_for_many(options: Options) -> None:
    if unfit := [name for name in ("plan_only", "deprecate", "target", "each", "plan") if getattr(options, name)]:
        raise InputError(f"The option {unfit[0]} is for a single run, and not for a landing or a batch")
