"""A Ray of Volks's own: kept on this machine, and started without the parts that Volks does not use.

Ray has no option for most of this, so private functions are replaced. `patch` fails loudly if one has been renamed.
"""

import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

# Ray reads these when it is imported. Without them it reports usage, and uploads the working directory under uv.
VARIABLES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DEDUP_LOGS": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
_PRIVATE = {
    # Despite its name, this keeps Ray on loopback on Linux too, and stops it asking a public server for its address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_worker_niceness": "0",
    # Workers then start, and import Volks, before the first actor is asked for.
    "RAY_enable_worker_prestart": "1",
    "RAY_preload_python_modules": "volks.runtime.ray_actors",
    # Otherwise Ray takes over SIGTERM, and only the main thread could take it back.
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",
    # Otherwise Ray kills idle actors whenever other programs fill the machine's memory.
    "RAY_memory_monitor_refresh_ms": "0",
}
# These are meant for the user's own cluster.
_RUNTIME_ENVIRONMENT = ("RAY_JOB_CONFIG_JSON_ENV_VAR", "RAY_RUNTIME_ENV_HOOK")
# Two Python servers, for metrics and for runtime environments, would take half of the start. A raylet insists on a
# process for each, which ends with its input, and waits to be told their ports unless it is given some.
_WITHOUT_AGENTS = (
    "--dashboard_agent_command=cat",
    "--runtime_env_agent_command=cat",
    "--dashboard_agent_listen_port=-1",
    "--runtime_env_agent_port=-1",
    "--metrics-agent-port=-1",
    "--metrics_export_port=-1",
)
_NODE_SECONDS = 5
_NODE_PAUSE = 0.02


def confine_ray_to_this_machine() -> None:
    """For a process that starts Ray's nodes itself. Call it before Ray is imported."""
    os.environ.update(VARIABLES | _PRIVATE)
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    for name in _RUNTIME_ENVIRONMENT:
        os.environ.pop(name, None)
    from ray._private.node import Node

    # The API server probes three clouds' metadata addresses, and no option turns it off. Volks needs neither it nor
    # the autoscaler's monitor, and they are a good part of the start.
    for name in ("start_api_server", "start_monitor"):
        patch.object(Node, name, lambda *_, **__: None).start()


def cluster_options(folder: str, actors: int) -> dict[str, Any]:
    return {
        "address": "local",
        "num_cpus": max(actors, 1),  # Ray starts this many workers ahead of need, all at once.
        "num_gpus": 0,
        "resources": {"TPU": 0},
        "object_store_memory": 80 * 2**20,
        "include_dashboard": False,
        "_temp_dir": folder,
    }


@contextmanager
def quick_start(*, forward_logs: bool) -> Iterator[None]:
    """Call `ray.init` inside it."""
    from ray._private import services
    from ray._private.node import Node

    with ExitStack() as stack:
        for name, wrapper in (("start_ray_process", _start_without_agents), ("get_node", _node_once_registered)):
            stack.enter_context(patch.object(services, name, partial(wrapper, getattr(services, name))))
        if not forward_logs:
            stack.enter_context(patch.object(Node, "start_log_monitor", lambda _: None))
        yield


def _start_without_agents(start: Callable[..., object], command: list[str], kind: str, **options: object) -> object:
    """Of two equal flags, the later counts."""
    return start([*command, *_WITHOUT_AGENTS] if kind == "raylet" else command, kind, **options)


def _node_once_registered(get_node: Callable[[str, str], object], address: str, node_id: str) -> object:
    """Ray itself looks for its new node only once a second."""
    from ray._raylet import GcsClient  # type: ignore[attr-defined]

    client, deadline = GcsClient(address=address), time.monotonic() + _NODE_SECONDS
    while not client.get_all_node_info() and time.monotonic() < deadline:
        time.sleep(_NODE_PAUSE)
    return get_node(address, node_id)
