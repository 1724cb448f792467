"""Command lines for well-known coding agents. Each may edit files, run the tests and read the history, unasked."""

import shlex
from dataclasses import dataclass

from orchestrator.execution.commands import Command
from volks.engines.task_folder import TEST_SCRIPT, USAGE_FILE

_ALLOWED = (TEST_SCRIPT, "git log", "git blame", "git show", "git diff", "git status")


@dataclass(frozen=True)
class Preset:
    line: str
    budget_flag: str | None = None
    """Takes the dollars that the agent may spend."""


def _allowing(form: str) -> str:
    return shlex.quote(",".join(form.format(command) for command in _ALLOWED))


PRESETS = {
    "claude": Preset(
        "claude -p --output-format stream-json --verbose --permission-mode acceptEdits"
        f" --allowedTools {_allowing('Bash({}:*)')}",
        budget_flag="--max-budget-usd",
    ),
    "codex": Preset("codex exec --sandbox workspace-write --json -"),
    # --yes-always also agrees to open a web page or to install a package, and no flag prevents all such offers.
    # Its errors are read line by line, so they must not wrap. It would create a missing file, empty.
    "aider": Preset(
        "BROWSER=true PIP_NO_INDEX=1 COLUMNS=10000 aider --message-file {prompt_file} --yes-always"
        " --no-auto-commits --no-dirty-commits --no-gitignore --no-pretty --no-stream --no-check-update"
        " --no-detect-urls --disable-playwright --no-show-release-notes --no-show-model-warnings"
        f" --no-suggest-shell-commands --no-analytics --analytics-log {USAGE_FILE} {{existing_files}}"
    ),
    "qodercli": Preset("qodercli -p --output-format json --permission-mode accept_edits"),
    "opencode": Preset("opencode run --format json --print-logs --log-level ERROR"),
    # --policy would replace the user's own policies, and with them what those forbid.
    "gemini": Preset(
        "gemini --skip-trust --approval-mode auto_edit --output-format stream-json"
        f" --allowed-tools {_allowing('run_shell_command({})')}"
    ),
}


def coder_command(setting: str, cost_budget: float | None = None) -> Command:
    """`setting` is the name of a preset, or a command line."""
    preset = PRESETS.get(setting.strip().lower(), Preset(setting))
    command = Command.parse(preset.line)
    if preset.budget_flag and cost_budget:
        return command.extended(preset.budget_flag, f"{max(cost_budget, 0.0001):.4f}")
    return command
