"""A folder in a coding agent's checkout that git ignores. Most agents may write or run nothing outside the checkout."""

from pathlib import Path

from orchestrator.errors import InputError

TASK_FOLDER = ".volks-task"
TEST_SCRIPT = f"{TASK_FOLDER}/test"
PLAN_FILE = f"{TASK_FOLDER}/plan.json"
USAGE_FILE = f"{TASK_FOLDER}/usage.jsonl"


def create_task_folder(checkout: Path) -> None:
    try:
        (checkout / TASK_FOLDER).mkdir()
    except FileExistsError:
        raise InputError(f"The repository has a {TASK_FOLDER}, and Volks needs that name; remove it") from None
    (checkout / TASK_FOLDER / ".gitignore").write_text("*\n")
