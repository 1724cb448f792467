"""The impact report and its parts. Paths are relative to the repository, with forward slashes."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from orchestrator.errors import Notice
from orchestrator.text import counted

AgentType = Literal["U:Cd", "U:Qa", "U:Ar"]
Certainty = Literal["certain", "possible"]
Step = Literal["add", "migrate", "remove"]
SignatureKind = Literal[
    "add_required",
    "add_optional",
    "remove_parameter",
    "make_required",
    "make_keyword_only",
    "make_positional_only",
    "reorder",
    "make_async",
    "make_sync",
    "change_return",
    "unspecified",
]


class Record(BaseModel):
    # Building validators on first use keeps them out of the start-up time of every command.
    model_config = ConfigDict(frozen=True, defer_build=True)


class IntentType(StrEnum):
    NEW_REQUIREMENT = "NEW_REQUIREMENT"
    NEW_SPEC = "NEW_SPEC"
    FEATURE = "FEATURE"
    BUGFIX = "BUGFIX"
    REFACTOR = "REFACTOR"


class ImpactSeverity(StrEnum):
    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"
    CRITICAL = "CRITICAL"


class BreakingType(StrEnum):
    REMOVED = "REMOVED"
    RENAMED = "RENAMED"
    SIGNATURE_CHANGE = "SIGNATURE_CHANGE"
    BROKEN_USE = "BROKEN_USE"


class IntentClassification(Record):
    type: IntentType
    confidence: float
    entities: list[str] = []
    target_package: str | None = None
    target_module: str | None = None


class Target(Record):
    """A file, a definition in it (`Class.method`), or one parameter of that definition."""

    path: str
    symbol: str | None = None
    parameter: str | None = None

    def __str__(self) -> str:
        name = f"{self.path}::{self.symbol}" if self.symbol else self.path
        return f"{name}({self.parameter})" if self.parameter else name


class ParameterChange(Record):
    """Values and annotations are source text."""

    kind: SignatureKind
    value: str | None = None
    """What every call passes for a new parameter."""
    default: str | None = None
    annotation: str | None = None
    keyword_only: bool = False
    order: list[str] = []
    """The parameters to reorder, in their new order. They take the places that they had between them."""


class Refactoring(Record):
    """A change that needs no model."""

    kind: Literal["rename", "move", "remove", "replace", "signature"]
    target: Target
    to: str | None = None
    """The new name of a definition or parameter; the new path of a module; the file that a definition moves to;
    for a deprecation (a removal with `deprecate`), or a replacement (`path::name`), what to use instead."""
    deprecate: bool = False
    """The old name stays, and warns."""
    docs: bool = False
    """Code spans, roles and examples in documents and docstrings are changed too."""
    change: ParameterChange | None = None
    """What a "signature" refactoring does, to `target.parameter` if it is about one."""

    @property
    def takes_a_name(self) -> bool:
        """Whether the target can no longer be had by its old name afterwards."""
        return self.kind in ("rename", "move", "remove") and not self.deprecate


class SignatureChange(Record):
    """A change that an intent asks for in how a function is called. `target.parameter` is the one concerned."""

    kind: SignatureKind
    target: Target


class Candidate(Record):
    path: str
    symbol: str | None = None
    score: float
    reason: str


class Place(Record):
    """A line of a file, and the definition that it belongs to."""

    path: str
    line: int
    symbol: str | None = None
    certainty: Certainty = "certain"


class FanOut(Record):
    """An intent that is carried out in many places: at the uses of a name, or in the files of a glob."""

    name: str | None = None
    target: Target | None = None
    """The name's definition, unless it is a library's."""
    within: str = ""
    """The file or folder to which the intent is confined."""
    places: list[Place] = []


class AffectedFile(Record):
    path: str
    hops: int
    severity: ImpactSeverity
    certainty: Certainty
    via: list[Place] = []
    """The chain of uses, from this file to the target."""
    reason: str = ""
    observed: bool = False
    """The first step is a call that a test was seen to make."""


class ChosenTest(Record):
    path: str
    certainty: Certainty
    reason: str
    tests: list[str] = []
    """Full names, where a trace or the graph shows that only these of the file's tests matter."""
    observed: bool = False
    """A trace chose it."""


class ImpactScope(Record):
    target_package: str = ""
    target_module: str = ""
    affected_packages: list[str] = []
    affected_modules: list[str] = []
    affected_files: list[str] = []
    upstream_dependencies: list[str] = []
    downstream_dependencies: list[str] = []
    test_files: list[str] = []
    severity: ImpactSeverity = ImpactSeverity.LOW


class FunctionInterface(Record):
    name: str
    parameters: list[str]
    return_type: str | None = None


class ClassInterface(Record):
    name: str
    public_methods: list[str]
    attributes: list[str]


class InterfaceContract(Record):
    module_path: str
    classes: list[ClassInterface] = []
    functions: list[FunctionInterface] = []


class BreakingChange(Record):
    type: BreakingType
    entity: str
    """The name within its file, such as `UserService.get_user`; for a whole module, its dotted name."""
    old_contract: InterfaceContract | None = None
    severity: ImpactSeverity
    path: str = ""
    line: int | None = None
    public: bool = True
    """Code outside the repository may rely on it."""
    detail: str = ""
    call_sites: list[Place] = []
    migration: str = ""
    excuse: str | None = None
    """Why it does not fail the check, if the team's settings say so."""
    unseen_uses: str | None = None
    """Why it may have uses in the repository that `call_sites` cannot list."""

    @property
    def certain_sites(self) -> list[Place]:
        return [site for site in self.call_sites if site.certainty == "certain"]

    def uses_in_words(self) -> str:
        certain = len(self.certain_sites)
        possible = len(self.call_sites) - certain
        counts = [counted(number, noun) for number, noun in ((certain, "use"), (possible, "possible use")) if number]
        if counts:
            return " and ".join(counts)
        return f"uses unknown: {self.unseen_uses}" if self.unseen_uses else "no uses found here"


class CompatibilityResult(Record):
    is_compatible: bool
    suggestions: list[str] = []


class AgentTask(Record):
    task_id: str
    description: str
    target_files: list[str]
    agent_type: AgentType
    priority: int
    requirements: list[str] = []
    step: Step | None = None
    """Its place in a refactoring: add the new name beside the old, migrate the users, remove the old name."""
    lead: bool = False
    """It starts an open-ended intent: its files are only a guess, and it may propose a plan for the rest."""
    hints: list[str] = []
    """Where to look."""


class TaskBranch(Record):
    agent_type: AgentType
    tasks: list[AgentTask]
    dependencies: list[tuple[str, str]] = []
    """Pairs of a task of this branch and a task, of any branch, that it waits for."""


class ParallelPlan(Record):
    total_tasks: int = 0
    parallel_branches: list[TaskBranch] = []
    estimated_speedup: float = 1.0
    critical_path: list[str] = []
    checkpoints: list[str] = []
    sequential_reason: str | None = None

    @property
    def tasks(self) -> list[AgentTask]:
        return [task for branch in self.parallel_branches for task in branch.tasks]

    @property
    def ordered_tasks(self) -> list[AgentTask]:
        """Each comes after those that it waits for."""
        return sorted(self.tasks, key=lambda task: (task.priority, len(task.task_id), task.task_id))

    @property
    def dependencies(self) -> list[tuple[str, str]]:
        return [pair for branch in self.parallel_branches for pair in branch.dependencies]


class ImpactReport(Record):
    version: int = 1
    intent: str
    classification: IntentClassification
    candidates: list[Candidate] = []
    targets: list[Target] = []
    """What the analysis starts from."""
    refactorings: list[Refactoring] = []
    """Not empty only when these are all that the intent asks for, so that no model is needed."""
    exact_part: list[Refactoring] = []
    """Of an intent that asks for more, the renames and moves that a run makes before a model does the rest."""
    unsure: str | None = None
    """Why a rename, move or removal has no single target. Nothing may act on such a report."""
    choices: list[Target] = []
    """What an unsure intent may mean: the definitions of an ambiguous name, or those that are spelt like it."""
    needs_other_words: bool = False
    """No target would settle it, because the new name or place will not do."""
    can_deprecate: bool = True
    """False if the language of one of the refactorings cannot keep the old name beside the new."""
    fan_out: FanOut | None = None
    scope: ImpactScope
    files: list[AffectedFile] = []
    tests: list[ChosenTest] = []
    test_command: str | None = None
    short_test_command: str | None = None
    """Runs only the likeliest test files, where `test_command` has too many for a person."""
    cycles: list[list[str]] = []
    breaking_changes: list[BreakingChange] = []
    compatibility: CompatibilityResult = CompatibilityResult(is_compatible=True)
    plan: ParallelPlan = ParallelPlan()
    starts_with_lead: bool = False
    """A run gives the intent to one lead task, unless it is given `plan`."""
    warnings: list[Notice] = []
