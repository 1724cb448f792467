"""The real coding agents that `.ci/coding-agents` installs: how each is kept on loopback, and what its tools are."""

import json
import os
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from tests.support.agent_server import Call, Refusal, agent_server
from tests.support.parts import missing
from tests.support.repos import write_files

KEY = "sk-dummy-0123456789"
RESET_SECONDS = 3600


def environment_of(agent, url, home):
    """All the variables that the program gets. It knows of no server but `url`, and no folder but `home`."""
    programs = os.environ.get("TEST_CODING_AGENTS") or missing("The coding agents (run .ci/coding-agents)")
    home.mkdir(exist_ok=True)
    write_files(home, agent.configuration(url))
    basics = {"HOME": str(home), "PATH": f"{programs}:/usr/bin:/bin", "LANG": "C.UTF-8"}
    return basics | agent.variables(url)


@contextmanager
def real_agent(name, script, home):
    """Serves the script, and leaves this process with no variables but the agent's and VOLKS_HOME."""
    with agent_server(script) as served:
        variables = environment_of(AGENTS[name], served.url, home) | {"VOLKS_HOME": os.environ["VOLKS_HOME"]}
        with mock.patch.dict(os.environ, variables, clear=True):
            yield served


class Agent:
    has_tools = True

    def configuration(self, url):
        return {}

    def finish(self, steps, message):
        return [*steps, message]

    def bad_key(self):
        return Refusal(401, {"message": "Incorrect API key provided", "code": "invalid_api_key"})

    def limit(self):
        error = {"message": "Rate limit reached. Please try again in 1h0m0s.", "code": "rate_limit_exceeded"}
        return Refusal(429, error, {"retry-after": str(RESET_SECONDS)})


class Claude(Agent):
    def variables(self, url):
        quiet = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_AUTOUPDATER"
            " CLAUDE_CODE_MAX_RETRIES"
        )
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY} | dict.fromkeys(quiet.split(), "1")

    def edit(self, path, old, new):
        replacement = {"file_path": str(path), "old_string": old, "new_string": new}
        return [Call("Read", {"file_path": str(path)}), Call("Edit", replacement)]

    def create(self, path, text):
        return [Call("Write", {"file_path": str(path), "content": text})]

    def run(self, command):
        return [Call("Bash", {"command": command})]

    def bad_key(self):
        return Refusal(401, {"type": "authentication_error", "message": "invalid x-api-key"})

    def limit(self):
        error = {"type": "rate_limit_error", "message": "This would exceed your rate limit"}
        return Refusal(429, error, {"retry-after": str(RESET_SECONDS)})


class Codex(Agent):
    def variables(self, url):
        return {"SCRIPTED_KEY": KEY}

    def configuration(self, url):
        settings = f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            otel = {{ exporter = "none", metrics_exporter = "none" }}
            features = {{ plugins = false, apps = false, remote_plugin = false, daemon_updates = false }}

            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
            request_max_retries = 0
            stream_max_retries = 0
        """
        return {".codex/config.toml": settings}

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")

    def create(self, path, text):
        return self._patch("\n+".join([f"*** Add File: {path}", *text.splitlines()]))

    def run(self, command):
        return [Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")]

    def _patch(self, body):
        patch = f"*** Begin Patch\n{body}\n*** End Patch"
        return [Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")]

    def limit(self):
        return Refusal(429, {"type": "usage_limit_reached", "resets_at": int(time.time()) + RESET_SECONDS})


class OpenCode(Agent):
    def variables(self, url):
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "true" for name in quiet} | {"npm_config_offline": "true"}

    def configuration(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {"model": {"cost": {"input": 1, "output": 1}}},
        }
        settings = {
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "model": "scripted/model",
            "small_model": "scripted/model",
            "share": "disabled",
        }
        return {".config/opencode/opencode.json": json.dumps(settings)}

    def edit(self, path, old, new):
        replacement = {"filePath": str(path), "oldString": old, "newString": new}
        return [Call("read", {"filePath": str(path)}), Call("edit", replacement)]

    def create(self, path, text):
        return [Call("write", {"filePath": str(path), "content": text})]

    def run(self, command):
        return [Call("bash", {"command": command, "description": "Run the tests"})]


class Aider(Agent):
    """One reply holds all its edits."""

    has_tools = False

    def limit(self):
        """With Retry-After, its client library would wait before aider hears of the error."""
        return replace(super().limit(), headers={"retry-after-ms": "1"})

    def finish(self, steps, message):
        return ["\n".join([message, *steps])]

    def variables(self, url):
        return {
            "OPENAI_API_BASE": f"{url}/v1",
            "OPENAI_API_KEY": KEY,
            "AIDER_MODEL": "openai/gpt-4o",
            "AIDER_ANALYTICS": "false",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "PIP_NO_INDEX": "1",
            "BROWSER": "true",
        }

    def configuration(self, url):
        """Without a fresh list of prices, it would download one."""
        model = {"litellm_provider": "openai", "max_input_tokens": 128_000, "max_output_tokens": 16_000}
        prices = {"input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6}
        listed = dict.fromkeys(["gpt-4o", "gpt-4o-mini"], model | prices)
        return {".aider/caches/model_prices_and_context_window.json": json.dumps(listed)}

    def edit(self, path, old, new):
        return [f"{Path(path).name}\n```\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```\n"]

    def create(self, path, text):
        return [f"{Path(path).name}\n```\n<<<<<<< SEARCH\n=======\n{text}\n>>>>>>> REPLACE\n```\n"]

    def run(self, command):
        return []


class Gemini(Agent):
    def variables(self, url):
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_MODEL": "gemini-2.5-flash"}

    def configuration(self, url):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        return {".gemini/settings.json": json.dumps(settings)}

    def edit(self, path, old, new):
        replacement = {"file_path": str(path), "old_string": old, "new_string": new, "instruction": "Edit"}
        return [Call("read_file", {"file_path": str(path)}), Call("replace", replacement)]

    def create(self, path, text):
        return [Call("write_file", {"file_path": str(path), "content": text})]

    def run(self, command):
        return [Call("run_shell_command", {"command": command})]

    def bad_key(self):
        message = "API key not valid. Please pass a valid API key."
        return Refusal(400, {"code": 400, "message": message, "status": "INVALID_ARGUMENT"})

    def limit(self):
        details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{RESET_SECONDS}s"}]
        message = f"You exceeded your current quota. Please retry in {RESET_SECONDS}s."
        return Refusal(429, {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details})


AGENTS = {"claude": Claude(), "codex": Codex(), "opencode": OpenCode(), "aider": Aider(), "gemini": Gemini()}
