"""Plans whose parallel tasks never own the same file."""

from collections.abc import Sequence

from orchestrator.impact.context import DEFAULT_MAX_TASKS
from orchestrator.impact.models import AgentTask, ImpactScope, ParallelPlan, TaskBranch
from orchestrator.impact.planner.schedule import Job, branches, group_by_cycle, named, schedule, share_out

__all__ = ["ParallelPlanner"]


class ParallelPlanner:
    """Plans from a scope alone. A report's own plan also knows the intent and the graph, and is the better one."""

    def __init__(self, max_tasks: int = DEFAULT_MAX_TASKS) -> None:
        self._max_tasks = max_tasks

    def create_plan(self, impact_scope: ImpactScope, cycles: Sequence[Sequence[str]] = ()) -> ParallelPlan:
        """Edits the affected files that are not there just as dependents or dependencies, then the first test file."""
        scope = impact_scope
        bystanders = {*scope.upstream_dependencies, *scope.downstream_dependencies, *scope.test_files}
        groups = group_by_cycle((path for path in scope.affected_files if path not in bystanders), cycles)
        testing = [Job(f"Test the change in {path}", [path], "U:Qa") for path in scope.test_files[:1]]
        shares = share_out(groups, (), self._max_tasks - len(testing))
        coding = [Job(f"Update {named(files)}", files, agent) for files, agent in shares]
        return schedule([coding, testing], self._max_tasks)

    def identify_independent_tasks(self, impact_scope: ImpactScope) -> list[AgentTask]:
        """The tasks that can all start at once."""
        plan = self.create_plan(impact_scope)
        waiting = {task_id for task_id, _ in plan.dependencies}
        return [task for task in plan.tasks if task.task_id not in waiting]

    def assign_agents(self, tasks: Sequence[AgentTask]) -> list[TaskBranch]:
        """One branch for each type of agent that has a task."""
        return branches(tasks)
