"""The messages that make commits of the tasks' patches, and check them."""

from orchestrator.changes.governance import Decision
from orchestrator.errors import Notice
from orchestrator.impact.models import AgentTask, BreakingChange, FanOut, IntentType, Record
from orchestrator.testing.models import ChangedExpectation, Proof
from volks.protocol.lineage import CommitId
from volks.protocol.messages import Digest, Patch, Payload, Source


class BrokenCaller(Record):
    """A line that the change so far has broken."""

    path: str
    line: int
    is_test: bool
    entity: str
    origin: str
    """The file that defines `entity`."""
    detail: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.detail} (defined in {self.origin})"


class EditedFile(Record):
    path: str
    is_test: bool
    definitions: list[str]
    """Those that were added, changed or removed."""


class Integrate(Payload):
    subject = "integrate"
    intent: str
    source: Source
    tasks: list[AgentTask]
    patches: list[Patch]
    kind: IntentType = IntentType.FEATURE
    edited: list[EditedFile] = []
    summaries: dict[str, str] = {}
    """What the lead task said of its work, by its id."""


class Integrated(Payload):
    subject = "integrated"
    error: str | None = None
    commit: CommitId | None = None
    commits: dict[str, CommitId] = {}
    """By task id."""
    subjects: dict[str, str] = {}
    """Those of the commits, by task id."""
    objects: Digest | None = None
    """The git objects that the base commit lacks."""
    changes: Digest | None = None
    """A `ChangeSet`, for previews."""
    files: list[str] = []


class Verify(Payload):
    subject = "verify"
    source: Source
    patches: list[Patch]
    test_files: list[str] = []
    only_edited: list[str] = []
    unimported: list[str] = []
    """Both as in `InterfacesChecked`."""
    full_tests: bool = False
    guard_tests: bool = False
    """Look for tests that were deleted or skipped. A drafted change cannot cheat, and may rename tests."""
    keeps_behaviour: bool | None = None
    """Tests that pass before and after are enough. None: if the change was drafted."""
    may_lose_effect: bool = False
    """As in `Run`. Then no test verifies the change."""
    required_tests: list[str] = []
    """These must pass, whatever they did at the base: full names of tests, test files, or bare names."""
    result: Integrated | None = None
    """If given, it comes back with the proof in the message of its last commit."""
    fan_out: FanOut | None = None


class TestsChecked(Payload):
    subject = "tests_checked"
    verified: bool = False
    error: str | None = None
    command: str | None = None
    test_files: list[str] = []
    passed: int = 0
    new_failures: list[str] = []
    old_failures: list[str] = []
    lost: list[str] = []
    output: str = ""
    decisions: list[Decision] = []
    warnings: list[Notice] = []
    proof: Proof | None = None
    step_proof: Proof | None = None
    """For a revision: of the new step alone, while all else here is about the whole chain."""
    flaky: list[str] = []
    changed: list[ChangedExpectation] = []
    findings: list[str] = []
    """What the project's checks say of the branch, and did not say of the base."""
    files_for_proof: list[str] = []
    """Where to write a test, if that is all that the proof lacks."""
    seconds: float | None = None
    result: Integrated | None = None
    totals: dict[str, int] = {}
    """By the name of each list of tests that was cut to fit the message, its whole length."""

    def total(self, name: str) -> int:
        return self.totals.get(name) or len(getattr(self, name))


class InterfacesChecked(Payload):
    subject = "interfaces_checked"
    breaks: list[BreakingChange] = []
    faults: list[str] = []
    """Why the interfaces could not be compared, such as a file that no longer parses."""
    test_files: list[str] | None = None
    """Those that reach the change. None if that is unknown, and so all must run."""
    only_edited: list[str] = []
    """Those of them that are run because tests were edited, and reach none of the other changes."""
    unimported: list[str] = []
    """Changed source files that nothing imported at the base: they may be loaded by name, as a plugin is."""
    patches: int = 0
    """How many of the run's patches were checked."""
    broken_callers: list[BrokenCaller] = []
    causes: dict[str, list[str]] = {}
    """For a broken name, those others that it used, and so may have had to follow."""
    edited: list[EditedFile] = []
    warnings: list[Notice] = []
