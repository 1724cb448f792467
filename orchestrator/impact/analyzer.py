"""From an intent to its impact report."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import GraphTimeoutError, InputError, Notice
from orchestrator.graph import Graph, open_graph
from orchestrator.graph.names import origins_of, stored_name
from orchestrator.impact import notices
from orchestrator.impact.classifier import classify_type
from orchestrator.impact.context import Context
from orchestrator.impact.interfaces import predict_breaks
from orchestrator.impact.models import (
    FanOut,
    ImpactReport,
    ImpactScope,
    IntentClassification,
    IntentType,
    Refactoring,
    Target,
)
from orchestrator.impact.outside import users_outside
from orchestrator.impact.partial import BestEffort, as_partial
from orchestrator.impact.plan_file import Plan
from orchestrator.impact.planner.parallel import ParallelPlanner, is_open_ended, wants_document
from orchestrator.impact.planner.refactoring import can_keep_old_names, summarise
from orchestrator.impact.report import build_report
from orchestrator.impact.requests import Reference, extract_entities
from orchestrator.impact.targeting import lookup
from orchestrator.impact.targeting.matching import MatchedRequests
from orchestrator.impact.targeting.resolve import Resolution, resolve_targets
from orchestrator.impact.targeting.uses import find_fan_out
from orchestrator.impact.wording import listed
from orchestrator.index import Codebase, Progress
from orchestrator.index.files import Files
from orchestrator.index.languages import conventions_of
from orchestrator.index.live import LiveIndex
from orchestrator.ports import Reranker

MAX_ANALYZED_CHARACTERS = 10_000


class ImpactAnalyzer:
    """Every call sees the files as they are at that moment. None runs the repository's code or writes in it."""

    def __init__(
        self,
        repo_path: Path | str | Files,
        graph: Graph | None = None,
        reranker: Reranker | None = None,
        progress: Progress | None = None,
        refusal: Callable[[Codebase, Sequence[Refactoring]], str | None] | None = None,
    ) -> None:
        """`refusal` says why refactorings cannot be made, if so. Their report then has no plan."""
        self._refusal = refusal
        self._best_effort = BestEffort(graph or open_graph())
        self.index = LiveIndex(repo_path, self._best_effort.as_graph(), progress)
        self._reranker = reranker
        self._name: str | None = None

    def analyze_intent(self, intent: str, context: Mapping[str, object] | None = None) -> ImpactReport:
        """The keys of `context` are the fields of `orchestrator.impact.context.Context`."""
        text, options = _checked(intent), Context.read(context)
        with self.index.current() as codebase, self._best_effort.tolerating():
            try:
                report = self._analyze(codebase.within(options.folder), text, options)
            finally:
                if self._best_effort.timeouts:  # The codebase would remember the missing answers.
                    self.index.forget()
            report = as_partial(report) if self._best_effort.timeouts else report
        if len(intent.strip()) > MAX_ANALYZED_CHARACTERS:
            message = f"The intent was truncated to its first {MAX_ANALYZED_CHARACTERS:,} characters."
            return report.model_copy(update={"warnings": [Notice(code="ERR-002", message=message), *report.warnings]})
        return report

    def classify_intent(self, intent: str) -> IntentClassification:
        text = _checked(intent)
        with self.index.current() as codebase:
            return _classify(codebase, text, resolve_targets(codebase, text, Context()))

    def analyze_dependencies(self, target_module: str) -> ImpactScope:
        """Takes a path, a dotted name or `path::name`. The scope of a module that is not indexed has only its name."""
        reference = Reference(target_module.strip())
        with self.index.current() as codebase:
            modules = [Target(path=path) for path in lookup.find_files(codebase, reference.name)]
            targets = modules or lookup.find(codebase, reference)
            if len(targets) > 1:
                raise InputError(f"{reference} could be {listed(targets, 5)}")
            if not targets:
                return ImpactScope(target_module=target_module)
            unclassified = IntentClassification(type=IntentType.REFACTOR, confidence=0)
            return build_report(codebase, target_module, unclassified, targets, [], names_disappear=True).scope

    def _stored_name(self, codebase: Codebase) -> str:
        self._name = self._name or stored_name(codebase.graph, codebase.root.name, origins_of(codebase.root))
        return self._name

    def _analyze(self, codebase: Codebase, text: str, options: Context) -> ImpactReport:
        with suppress(GraphTimeoutError):  # The next analysis goes on with it.
            codebase.graph.draw_map(options.stored_name or self._stored_name(codebase), codebase.id)
        resolution = resolve_targets(codebase, text, options, self._reranker)
        fan_out = None
        if options.each or (resolution.requests.needs_model and not options.plan):
            fan_out = find_fan_out(codebase, text, options.each)
        if fan_out or options.plan:
            resolution = _with_work_given(codebase, resolution, fan_out, options.plan)
        classification = _classify(codebase, text, resolution)
        requests = resolution.requests
        refactorings, signatures = ([], []) if requests.unsure else (requests.refactorings, requests.signatures)
        targets = [] if wants_document(classification, resolution) else resolution.targets
        breaks = predict_breaks(codebase, refactorings, signatures, options.check)
        names_disappear = any(each.kind in ("rename", "move") or each.takes_a_name for each in refactorings)
        report = build_report(codebase, text, classification, targets, breaks, names_disappear=names_disappear)
        report = report.model_copy(
            update={
                "fan_out": fan_out,
                "choices": [] if requests.needs_other_words else [*requests.choices, *requests.close_matches],
                "needs_other_words": requests.needs_other_words,
                "can_deprecate": can_keep_old_names(codebase, refactorings),
                "candidates": resolution.candidates,
                "refactorings": [] if requests.needs_model else refactorings,
                "exact_part": [] if requests.unsure else requests.exact_part,
                "unsure": " ".join(f"{doubt.rstrip('.')}." for doubt in dict.fromkeys(requests.unsure)) or None,
            }
        )
        if self._refusal and report.refactorings and (refusal := self._refusal(codebase, report.refactorings)):
            warnings = [Notice(code="REFUSED", message=refusal), *resolution.warnings, *report.warnings]
            return report.model_copy(update={"warnings": warnings})
        plan = ParallelPlanner(options.max_tasks).plan_intent(codebase, report, resolution, options)
        has_lead = not options.plan and is_open_ended(codebase, report, resolution)
        doubts = resolution.warnings + resolution.name_warnings
        warnings = doubts + report.warnings + notices.doubts_about(classification) + notices.about_plan(plan)
        warnings += users_outside(codebase, report.targets)
        if report.exact_part:
            message = f"This part needs no model, and can be asked for alone: {summarise(report.exact_part)}"
            warnings.append(Notice(code="EXACT_PART", message=message))
        if not (plan.tasks or doubts or report.unsure):
            warnings.insert(0, notices.NOTHING_MATCHES)
        warnings.sort(key=set(codebase.warnings).__contains__)  # Those about the index come last.
        return report.model_copy(
            update={"plan": plan, "starts_with_lead": has_lead, "warnings": list(dict.fromkeys(warnings))}
        )


def _with_work_given(
    codebase: Codebase, resolution: Resolution, fan_out: FanOut | None, plan: Plan | None
) -> Resolution:
    """The files to edit are known, so the words need not single out a target."""
    if fan_out and fan_out.target:
        targets = [fan_out.target]
    else:
        paths = [place.path for place in fan_out.places] if fan_out else plan.files if plan else []
        targets = [Target(path=path) for path in dict.fromkeys(paths) if path in codebase.files]
    requests = MatchedRequests(signatures=resolution.requests.signatures, needs_model=True)
    return Resolution(requests, [], [], targets=targets, named=targets)


def _checked(intent: str) -> str:
    text = intent.replace("\r\n", "\n").lstrip("\ufeff").strip()
    if not text:
        raise InputError("Intent text is required", "ERR-001")
    return text[:MAX_ANALYZED_CHARACTERS]


def _classify(codebase: Codebase, text: str, resolution: Resolution) -> IntentClassification:
    kind, confidence = classify_type(text)
    path = resolution.targets[0].path if resolution.targets else ""
    module = codebase.module_name(path) if path and codebase.files[path].language else ""
    package = conventions_of(path).package_of(path, module)
    # Ordinary words count as names once they turn out to be what the intent acts on.
    known = {name for target in resolution.targets for name in (target.symbol or "").split(".")}
    return IntentClassification(
        type=kind,
        confidence=confidence,
        entities=extract_entities(text, known),
        target_package=package or None,
        target_module=module or None,
    )
