"""Describes the surface of whichever Volks is imported, one section at a time."""

import asyncio
import json
import os
import sys
import tomllib
from contextlib import contextmanager
from unittest import mock

import httpx2
from mcp import Client, StdioServerParameters

from bus import Bus, CXPMessage, PrivateServer, StandInServer
from tests.release import internals
from tests.release.project import FILES, RENAME
from tests.release.python_names import ROOT
from tests.release.shapes import REQUIRED, merged, of_json, of_schema, shape, with_traits
from tests.support.command import in_background, volks, volks_json
from tests.support.evidence import analysis_of
from tests.support.processes import eventually
from tests.support.repos import commit_all, write_files

UNITTEST = f"'{sys.executable}' -S -m unittest"
SITE = {"_config.yml": "title: Ada\n", "_data/projects.yml": "- name: Pantry\n  technologies: [Rust]\n"}


def entry_points(folder):
    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
    as_module = volks("--version", program=(sys.executable, "-m", "volks"), cwd=folder)
    return {"scripts": scripts, "python -m volks --version": as_module.stdout.partition(" ")[0]}


def commands(folder):
    return _of_command(internals.root_command())


def settings(folder):
    model = internals.settings_class()
    with mock.patch.dict(os.environ, VOLKS_NAMESPACE="probe"):
        prefix = "VOLKS_" if model().namespace == "probe" else "unknown"
    return with_traits(of_schema(model.model_json_schema()), f"prefix-{prefix}")


def messages(folder):
    payloads = sorted(internals.payload_classes().items())
    return {subject: of_schema(model.model_json_schema()) for subject, model in payloads}


def mcp_tools(folder):
    arguments = ["-m", "volks", "mcp", "--in-process"]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=_shop(folder), env=dict(os.environ))

    async def listed():
        async with Client(server) as client:
            return (await client.list_tools()).tools

    return {tool.name: of_schema(tool.input_schema) for tool in asyncio.run(listed())}


def studio(folder):
    with _serving("studio", "--port", 0, cwd=_shop(folder)) as announced:
        document = httpx2.get(f"{announced['address'].rstrip('/')}/openapi.json", trust_env=False, timeout=60).json()
    parts = {"studio --json": of_json(announced)}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            parts[f"{method.upper()} {path}"] = _of_operation(operation, document)
    return parts


def json_of_questions(folder):
    repo = _shop(folder)
    site = write_files(folder / "site", SITE)
    printed = {
        "analyze": volks_json("analyze", RENAME, cwd=repo),
        "analyze, of a site": volks_json("analyze", "Add a project called Tides using Rust", cwd=site),
        "search": volks_json("search", "checkout", "--keyword", cwd=repo),
        "search, of a site": volks_json("search", "pantry", "--keyword", cwd=site),
        "doctor": json.loads(volks("doctor", "--json", cwd=repo).stdout),
        "init": volks_json("init", cwd=repo),
    }
    write_files(repo, {"shop/pricing.py": ""})
    printed["check"] = volks_json("check", status=1, cwd=repo)
    return {command: of_json(output) for command, output in printed.items()}


def json_of_runs(folder):
    repo = _shop(folder)
    printed = {"run": volks_json("run", RENAME, "--in-process", "--test-command", UNITTEST, status=3, cwd=repo)}
    run_id = printed["run"]["run_id"]
    printed["approve"] = volks_json("approve", run_id, cwd=repo)
    printed["status"] = volks_json("status", run_id, cwd=repo)
    printed["status, of all runs"] = volks_json("status", cwd=repo)
    printed["diff"] = volks_json("diff", run_id, cwd=repo)
    # The section of messages has the payloads.
    printed["log"] = [message | {"payload": {}} for message in volks_json("log", run_id, cwd=repo)]
    packet = printed["correlate packet"] = volks_json("correlate", "packet", run_id, cwd=repo)
    analysis = json.dumps(analysis_of(packet))
    printed["correlate store"] = volks_json("correlate", "store", run_id, "-", input=analysis, cwd=repo)
    printed["correlate review"] = volks_json("correlate", "review", run_id, "--confirm", "a", cwd=repo)
    printed["correlate validate"] = volks_json("correlate", "validate", "-", input="{}", status=1, cwd=repo)
    return {command: of_json(output) for command, output in printed.items()}


def json_of_a_service(folder):
    with PrivateServer(folder / "bus") if PrivateServer.available() else StandInServer(folder / "bus") as server:
        place = {"cwd": _shop(folder), "env": os.environ | {"VOLKS_REDIS_URL": server.url}}
        with _serving("up", **place) as announced:
            asyncio.run(_send_a_bad_request(server.url))
            printed = {"up": announced, "submit": volks_json("submit", RENAME, **place)}
            printed["scale"] = volks_json("scale", **place)
            printed["cancel"] = volks_json("cancel", printed["submit"]["run_id"], **place)
            printed["log --dead"] = eventually(lambda: volks_json("log", "--dead", **place))
    # How far the run had come is a matter of timing, so only the outer keys are sure.
    for command in ("submit", "cancel"):
        printed[command] = dict.fromkeys(printed[command])
    return {command: of_json(output) for command, output in printed.items()}


SECTIONS = [
    entry_points,
    commands,
    settings,
    messages,
    mcp_tools,
    studio,
    json_of_questions,
    json_of_runs,
    json_of_a_service,
]


def _shop(folder):
    repo = write_files(folder / "shop", FILES)
    commit_all(repo)
    return repo


@contextmanager
def _serving(*arguments, **options):
    """Gives what the server announces once it is ready."""
    with in_background(*arguments, "--in-process", "--test-command", UNITTEST, "--json", **options) as process:
        yield json.loads(process.stdout.readline())


async def _send_a_bad_request(url):
    async with await Bus.connect(url) as bus:
        await bus.send(CXPMessage(sender="U:Ox", recipient="U:BA", subject="implement", payload={}))


def _of_command(command):
    parts = {name: _of_command(each) for name, each in sorted(getattr(command, "commands", {}).items())}
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        choices = getattr(parameter.type_descriptor.annotation, "__members__", {}).values()
        traits = [f"={choice.value}" for choice in choices]
        if parameter.required:
            traits.append(REQUIRED)
        if parameter.multiple or parameter.nargs == -1:
            traits.append("repeatable")
        if parameter in arguments:
            parts[f"argument {arguments.index(parameter) + 1}"] = shape(traits)
        else:
            traits.append("flag" if parameter.is_flag else "takes-a-value")
            parts |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], shape(traits))
    return parts


def _of_operation(operation, document):
    def of_content(holder, *, is_input):
        schemas = [media.get("schema", {}) for media in holder.get("content", {}).values()]
        return merged(of_schema(schema, document, is_input=is_input) for schema in schemas)

    def marked(node, holder):
        return with_traits(node, REQUIRED) if holder.get("required") else node

    parts = {}
    for parameter in operation.get("parameters", []):
        parts[f"{parameter['in']} {parameter['name']}"] = marked(of_schema(parameter["schema"], document), parameter)
    if body := operation.get("requestBody"):
        parts["body"] = marked(of_content(body, is_input=True), body)
    for status, response in operation["responses"].items():
        # Every refusal has the same body, so one stands for them all.
        if status.startswith("2") or status == "400":
            parts[status] = of_content(response, is_input=False)
    return parts
