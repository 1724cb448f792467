"""The two kinds of analyzer. Each gets the contract and one packet, and nothing of the repository."""

import asyncio
import shutil
import tempfile
import threading
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from orchestrator.correlation.reading import MAX_DOCUMENT_BYTES, decode_json
from orchestrator.correlation.skill import PLUGIN, contract
from orchestrator.errors import InputError, VolksError
from orchestrator.execution.commands import Command, run_command
from orchestrator.ports import Correlator
from prompts import load_prompt
from volks.agent.sandbox import sandbox_for
from volks.config.secrets import command_environment, provider_keys, redact
from volks.config.settings import Settings
from volks.evidence.codex import without_mcp_servers
from volks.llm import Provider, Turn, provider_for
from volks.llm.provider import estimate_tokens

ANALYZING = "VOLKS_ANALYZING"
"""Set for an analyzer's command, and so for whatever that starts."""

PRESETS = {
    "claude": "claude -p --output-format text --tools '' --strict-mcp-config --no-session-persistence",
    "codex": "codex exec --sandbox read-only --disable shell_tool --disable view_image --disable plugins"
    " --disable apps --config web_search=disabled --config {no_codex_mcp_servers} --skip-git-repo-check --ephemeral -",
    "qodercli": "qodercli -p --output-format text --tools Skill --no-session-persistence"
    " --plugin-dir {plugin_dir} --attachment {packet_file}",
}

# Agents log to standard error, and some repeat the prompt there, so the answer is kept apart.
_ANSWER_TO_FILE = (
    "/bin/sh",
    "-c",
    f'("$@"; echo $? > "$0.status") | head -c {MAX_DOCUMENT_BYTES + 1} > "$0"; exit $(cat "$0.status")',
)
_OUTPUT_SHOWN = 300

STOP: ContextVar[threading.Event] = ContextVar("stop")
"""A caller may put an event here, and set it to end the analyzer's command."""


class AnalyzerUnavailableError(InputError):
    """None is configured, or the one that is cannot start."""


class AnalyzerFailedError(VolksError):
    """It gave no answer."""


def analyzer_for(settings: Settings) -> Correlator | None:
    """None unless the setting `analyzer` asks for one. Raises `InputError` if that setting cannot work."""
    choice = (settings.analyzer or "").strip()
    if choice.lower() in ("", "off"):
        return None
    if choice.lower() != "model":
        return CommandAnalyzer(Command.parse(PRESETS.get(choice.lower(), choice)), settings)
    if provider := provider_for(settings):
        return ModelAnalyzer(provider, settings)
    raise AnalyzerUnavailableError("The analyzer is to be the model, and none is configured: set VOLKS_MODEL")


class ModelAnalyzer:
    def __init__(self, provider: Provider, settings: Settings) -> None:
        self.name = provider.name
        self._provider = provider
        self._settings = settings

    def correlate(self, packet_json: str) -> str:
        system, settings = instructions(), self._settings
        if (tokens := estimate_tokens(system, packet_json)) > settings.context_tokens:
            raise AnalyzerFailedError(
                f"The packet needs about {tokens:,} tokens, and context_tokens is {settings.context_tokens:,}; "
                "raise that, or build the packet with --batch"
            )
        reply = asyncio.run(self._provider.complete(system, [Turn("user", packet_json)], settings.reply_tokens))
        if reply.window:
            raise AnalyzerFailedError(f"The server of {self.name} has room for only about {reply.window:,} tokens")
        if reply.cut_off:
            raise AnalyzerFailedError(f"{self.name} was cut off; reply_tokens is {settings.reply_tokens:,}")
        return reply.text


class CommandAnalyzer:
    def __init__(self, command: Command, settings: Settings) -> None:
        self.name = Path(command.arguments[0]).name
        self._command = _located(command, settings)
        self._settings = settings

    def correlate(self, packet_json: str) -> str:
        timeout = self._settings.analyzer_timeout
        with tempfile.TemporaryDirectory(prefix="volks-analyzer-", ignore_cleanup_errors=True) as scratch:
            empty, packet, answer = (Path(scratch, name) for name in ("empty", "packet.json", "answer"))
            empty.mkdir()
            packet.write_text(packet_json, encoding="utf-8")
            filled = {"{packet_file}": str(packet), "{plugin_dir}": str(PLUGIN)}
            if "{no_codex_mcp_servers}" in self._command.arguments:
                filled["{no_codex_mcp_servers}"] = without_mcp_servers()
            arguments = (*_ANSWER_TO_FILE, str(answer), *(filled.get(word, word) for word in self._command.arguments))
            environment = command_environment(with_provider_keys=True) | {ANALYZING: "1", "OLDPWD": str(empty)}
            prompt = f"{instructions()}\n\nThe packet:\n{packet_json}\n".encode()
            sandbox = replace(sandbox_for(self._settings, None), agent_commands=[self._command])
            finished = run_command(
                replace(self._command, arguments=arguments),
                empty,
                environment,
                timeout=timeout,
                stop=STOP.get(threading.Event()),
                stdin=prompt,
                confinement=sandbox.for_agent(empty),
            )
            if finished.status is None:
                raise AnalyzerFailedError(f"{self.name} did not answer within {timeout:g} s (analyzer_timeout)")
            with answer.open("rb") as file:
                text = decode_json(file.read(MAX_DOCUMENT_BYTES + 1))
        if finished.status:
            said = " ".join(redact(finished.output.strip() or text, provider_keys(self._settings)).split())
            raise AnalyzerFailedError(f"{self.name} exited with status {finished.status}: {said[-_OUTPUT_SHOWN:]}")
        return text


def _located(command: Command, settings: Settings) -> Command:
    """It will start in an empty folder, so a relative program is taken to be in the repository."""
    program, *rest = command.arguments
    if "/" in program:
        program = str((settings.local_repository(None) or Path.cwd()) / program)
    if not shutil.which(program, path=command.variables.get("PATH")):
        raise AnalyzerUnavailableError(f"The analyzer's program {program} is not installed, or cannot be run")
    return replace(command, arguments=(program, *rest))


def instructions() -> str:
    return load_prompt("correlate", contract=contract())
