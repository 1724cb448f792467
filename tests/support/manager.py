"""Drives the PM's pure function by hand."""

from bus import CXPMessage
from orchestrator.impact.models import AgentTask, BreakingChange
from volks.config.settings import Settings
from volks.pm.flow import advance
from volks.protocol.gate import Integrated, InterfacesChecked, TestsChecked
from volks.protocol.messages import Patch, ScopeReview, Source
from volks.protocol.planning import ImpactAssessed
from volks.protocol.tasks import TaskResult

SOURCE = Source(repository="repo", commit="a" * 40)


def task(task_id, *files, agent="U:Cd", **fields):
    files = list(files) or [f"{task_id}.py"]
    return AgentTask(
        task_id=task_id, description=f"Do {task_id}", target_files=files, agent_type=agent, priority=1, **fields
    )


def broken(entity):
    return BreakingChange(type="REMOVED", entity=entity, severity="CRITICAL", path="a.py")


class Manager:
    """Each method delivers one message, and returns what the PM sent in answer."""

    def __init__(self, **settings):
        self.settings = Settings(**settings)
        self.run = self.step = None
        self.sent = []

    def tell(self, payload):
        message = CXPMessage(
            sender="U:Ox",
            recipient="U:PM",
            subject=payload.subject,
            payload=payload.model_dump(mode="json", by_alias=True),
            correlation_id="run1",
        )
        self.step = advance(self.run, message, self.settings)
        self.run = self.step.run
        answer = [*self.step.messages, *self.step.retries]
        self.sent += answer
        return answer

    def review(self, source=SOURCE, **options):
        fields = {"task_summary": "", "prolog_facts": "", "analyst_output": ""}
        return self.tell(ScopeReview(requirements="Do it", source=source, options=options, **fields))

    def plan(self, tasks, dependencies=(), options=None, **assessment):
        self.review(**options or {})
        fields = {"report": "r", "engine": "model", **assessment}
        return self.tell(ImpactAssessed(tasks=tasks, dependencies=list(dependencies), **fields))

    def result(self, task_id, outcome="done", changed=True, files=None, check=True, **fields):
        """With `check`, U:Ar finds nothing broken, and its own message is left out of the answer."""
        state = self.run.tasks[task_id]
        patch = Patch(task_id=task_id, digest=f"d{len(self.sent)}", files=files or state.spec.target_files)
        fields = {"attempts": state.attempts, "summary": outcome, **fields}
        patch = patch if changed and outcome in ("done", "needs_files") else None
        answer = self.tell(TaskResult(task_id=task_id, outcome=outcome, patch=patch, **fields))
        while check and self.run.checking_interfaces and not self.run.is_final:
            answer = [message for message in answer if message.subject != "verify"] + self.interfaces()
        return answer

    def interfaces(self, **found):
        """Answers the latest request to check them."""
        asked = next(message for message in reversed(self.sent) if message.subject == "verify")
        return self.tell(InterfacesChecked(patches=len(asked.payload["patches"]), test_files=[], **found))

    def gate(self, breaks=(), **tests):
        self.tell(Integrated(commit="b" * 40, objects="o"))
        self.tell(InterfacesChecked(breaks=list(breaks), test_files=[], patches=len(self.run.patches)))
        return self.tell(TestsChecked(**{"verified": not tests.get("new_failures"), **tests}))


def subjects(sent):
    return [message.subject for message in sent]


def task_ids(sent):
    return [message.payload["task_id"] for message in sent if message.subject == "task"]
