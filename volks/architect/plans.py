"""Checks the plan that a lead task proposes, against the code as that task left it."""

from contextlib import closing

from orchestrator.errors import InputError
from orchestrator.impact.models import ParallelPlan
from orchestrator.impact.plan_file import Plan
from orchestrator.impact.planner.ordering import order_plan
from orchestrator.index import Codebase
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.config.settings import Settings
from volks.protocol.planning import CheckPlan, PlanChecked


def check_plan(request: CheckPlan, patches: list[bytes], workspace: Workspace, settings: Settings) -> PlanChecked:
    try:
        plan = Plan.parse(request.plan)
        if not plan.tasks:
            return PlanChecked(plan=ParallelPlan())
        files = workspace.files(workspace.apply(patches), request.source.repository)
        with closing(graph_for(settings)) as graph:
            return PlanChecked(plan=order_plan(plan, Codebase.open(files, graph), settings.max_tasks))
    except InputError as error:
        return PlanChecked(error=str(error))
