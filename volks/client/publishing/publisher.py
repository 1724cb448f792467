"""Pushes a run's branch, and keeps one pull request for it and its revisions."""

import time
from contextlib import suppress
from functools import cached_property

from orchestrator.errors import InputError
from orchestrator.forge.client import open_forge
from orchestrator.forge.interface import ForgeError, Head, ProjectInfo
from orchestrator.forge.quoting import feedback_as_intent
from orchestrator.forge.remotes import RemoteBranches
from orchestrator.forge.tokens import find_token, token_advice
from orchestrator.text import counted
from orchestrator.vcs.refs import BRANCH_PREFIX
from volks.client.archive import RunFolder
from volks.client.landing.revision import prepare_revision
from volks.client.landing.work import Work
from volks.client.publishing.description import description_of, title_of, with_description
from volks.client.publishing.issues import remotes_of
from volks.client.publishing.publication import Publication
from volks.config.secrets import adds_secret, provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.messages import Implement, Options

_FORK_CHECKS = 15
_FORK_PAUSE = 2


class Publisher:
    def __init__(self, settings: Settings, name: str, remote: str | None = None) -> None:
        self._settings, self._work = settings, Work.of(name, settings)
        self._history, self._remotes = self._work.history, remotes_of(settings)
        self._relatives = _relatives(self._work)
        records = (Publication.load(RunFolder(settings.home, run_id)) for run_id in reversed(self._relatives))
        self._earlier = next((each for each in records if each and remote in (None, each.remote)), None)
        self._remote = remote or (self._earlier.remote if self._earlier else self._remotes.upstream())
        self._push_remote = remote or self._remotes.for_pushing()
        self._branch = self._earlier.branch if self._earlier else f"{BRANCH_PREFIX}/{self._relatives[0]}"
        self._project = self._remotes.project(self._remote)
        self._token = find_token(self._project)
        self._forge = open_forge(self._project, self._token)

    def publish(self, *, into: str | None = None, fork: bool = False, draft: bool = False) -> Publication:
        """A repeat after a crash finds the branch and the pull request that the first try left."""
        work, commit = self._work, self._checked_commit()
        head, branches = self._head(fork=fork)
        found = self._forge.find_pull_request(head)
        base = into or (None if found else self._base_branch())
        if not found and base and not self._upstream.tip(base):
            raise InputError(f"{self._project} has no branch {base}; name another with --into")
        self._push(branches, commit)
        keys = [*provider_keys(self._settings), *([self._token.value] if self._token else [])]
        title, text = redact([title_of(work), description_of(work, commit)], keys)
        draft = draft or not work.run.verified or commit != work.own_commit
        if found:
            pull = self._forge.update_pull_request(found.number, with_description(found.body, text), draft=draft)
        else:
            assert base
            pull = self._forge.open_pull_request(head, base, title, text, draft=draft)
        publication = Publication(
            url=pull.url,
            remote=self._remote,
            head_project=head.project,
            branch=head.branch,
            commit=commit,
            run_id=work.run.run_id,
            is_draft=pull.is_draft,
            is_new=not found,
            warnings=self._unpushed(base) if base and not found else [],
        )
        publication.save(work.folder)
        first = RunFolder(self._settings.home, self._relatives[0])
        if first.exists():  # Where the other revisions of the first run will look.
            publication.save(first)
        return publication

    def prepare_from_review(self, words: str, options: Options) -> Implement:
        """A revision that also builds on the commits that others have pushed to the pull request."""
        run_id = self._work.run.run_id
        head, branches = self._head(fork=False, for_pushing=False)
        pull = self._forge.find_pull_request(head)
        if not pull:
            raise InputError(f"Run {run_id} has no open pull request; `volks publish {run_id}` opens one")
        feedback = self._forge.feedback(pull.number)
        if not (feedback.threads or feedback.checks or words.strip()):
            raise InputError(f"{pull.url} has no unresolved thread and no failing check")
        pushed, tip = branches.fetch(head.branch), self._work.tip
        if pushed and not self._history.contains(pushed, tip) and self._foreign_commits(pushed, tip):
            raise InputError(self._advice_on(pushed, tip))
        start = pushed if pushed and self._history.contains(pushed, tip) else tip
        review = feedback_as_intent(feedback) if feedback.threads or feedback.checks else ""
        intent = "\n\n".join(filter(None, [words.strip(), review]))
        return prepare_revision(self._settings, run_id, intent, options, start=start)

    @cached_property
    def _upstream(self) -> RemoteBranches:
        return self._branches_at(self._remotes.url(self._remote))

    def _branches_at(self, url: str) -> RemoteBranches:
        return RemoteBranches(self._settings.repo, url, self._project, self._token)

    def _checked_commit(self) -> str:
        work, run = self._work, self._work.run
        if not work.has_branch:
            raise InputError(f"Run {run.run_id} has no branch to publish: it is {run.status}")
        if not self._token:
            raise InputError(f"Publishing to {self._project} needs a token; {token_advice(self._project)}")
        keys = [*provider_keys(self._settings), self._token.value]
        # Commit by commit, since a secret that a later one removes is pushed all the same.
        for commit in self._history.between(work.first_base, work.tip, first_parent=True):
            lines = self._history.patch(f"{commit}^", commit, binary=False).splitlines()
            removed, added = (b"\n".join(line[1:] for line in lines if line[:1] == sign) for sign in (b"-", b"+"))
            if adds_secret(removed, added, keys):
                raise InputError(f"The commit {commit[:10]} seems to add a secret, so nothing was pushed")
        return work.tip

    def _head(self, *, fork: bool, for_pushing: bool = True) -> tuple[Head, RemoteBranches]:
        pushed_to = self._remotes.project(self._push_remote, for_pushing=True)
        url = self._remotes.url(self._push_remote, for_pushing=True)
        if pushed_to.server != self._project.server:
            pushed_to, url = self._project, self._remotes.url(self._remote, for_pushing=True)
        path = self._earlier.head_project if self._earlier else pushed_to.path
        info = self._ready_fork() if fork else self._forge.project(path)
        if for_pushing and not info.can_push:
            raise InputError(
                f"You may not push to {info.path}; --fork pushes to your own fork, and makes it if need be"
            )
        if info.path.lower() != pushed_to.path.lower():
            url = info.http_url if url.startswith("http") else info.ssh_url
        return Head(info.path, self._branch), self._branches_at(url)

    def _ready_fork(self) -> ProjectInfo:
        """Both forges answer before a new fork has its repository."""
        info = self._forge.fork()
        for _ in range(_FORK_CHECKS):
            with suppress(ForgeError):
                self._branches_at(info.http_url).tip(info.default_branch)
                break
            time.sleep(_FORK_PAUSE)
        return info

    def _base_branch(self) -> str:
        """The one that the run began on, if the project has it."""
        target = self._work.source.target or ""
        name = target.removeprefix("refs/heads/").removeprefix(f"refs/remotes/{self._remote}/")
        is_usable = name and name != self._branch and self._upstream.tip(name)
        return name if is_usable else self._forge.project().default_branch

    def _push(self, branches: RemoteBranches, commit: str) -> None:
        pushed = branches.fetch(self._branch)
        if pushed == commit:
            return
        if pushed and (self._history.contains(pushed, commit) or self._foreign_commits(pushed, commit)):
            raise InputError(self._advice_on(pushed, commit))
        branches.push(commit, self._branch, replacing=pushed)

    def _foreign_commits(self, pushed: str, commit: str) -> list[str]:
        """Those that replacing `pushed` by `commit` would drop, and that no archived run made."""
        dropped = self._history.between(commit, pushed)
        last = Publication.load(RunFolder(self._settings.home, self._relatives[0]))
        candidates = {*self._history.runs_in(commit, pushed), *self._relatives, *([last.run_id] if last else [])}
        made: set[str] = set()
        for run_id in candidates if dropped else ():
            with suppress(InputError):
                made.update(self._made_by(Work.of(run_id, self._settings)))
        return [each for each in dropped if each not in made]

    def _made_by(self, work: Work) -> list[str]:
        """A landing also copies the commits that people have added to its runs."""
        commits = self._history.between(work.source.commit, work.own_commit) if work.own_commit else []
        return [each for each in commits if not work.run.landing or self._history.runs_in(f"{each}^", each)]

    def _advice_on(self, pushed: str, commit: str) -> str:
        run_id, foreign = self._work.run.run_id, self._foreign_commits(pushed, commit)
        if not foreign:
            return f"{self._branch} on {self._project} already has this run, and a revision on top of it"
        found = f"{self._branch} on {self._project} has {counted(len(foreign), 'commit')} that Volks did not make"
        if self._history.contains(pushed, commit):
            return f"{found}; `volks revise {run_id} --from-review` builds on them"
        return f"{found}; `volks land {run_id} --onto {pushed[:12]}` puts the run on top of them, to be published"

    def _unpushed(self, base: str) -> list[str]:
        with suppress(ForgeError):
            tip = self._upstream.fetch(base)
            if tip and (extra := self._history.between(tip, self._work.first_base)):
                return [f"The pull request also has {counted(len(extra), 'commit')} of yours that {base} lacks there"]
        return []


def _relatives(work: Work) -> list[str]:
    """The runs that share a pull request, oldest first: a chain of revisions, and a landing of that chain alone."""
    first = work.chain[0].run
    if first.landing and len(first.landing.queue) == 1 and not first.batch:
        with suppress(InputError):
            return [*_relatives(Work.of(first.landing.queue[0].run_id, work.settings)), *work.run_ids]
    return work.run_ids
