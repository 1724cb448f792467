"""Command lines for well-known coding agents, each letting it edit files without asking."""

from orchestrator.execution.commands import Command

PRESETS = {
    "claude": "claude -p --output-format json --permission-mode acceptEdits",
    "codex": "codex exec --sandbox workspace-write --json -",
    "aider": "aider --message-file {prompt_file} --yes-always --no-auto-commits --no-dirty-commits --no-gitignore"
    " --no-pretty --no-stream --no-check-update --no-analytics {files}",
    "qodercli": "qodercli -p --output-format json --permission-mode accept_edits",
    "opencode": "opencode run --format json",
}


def coder_command(setting: str) -> Command:
    """`setting` is the name of a preset, or a command line."""
    return Command.parse(PRESETS.get(setting.strip().lower(), setting))
