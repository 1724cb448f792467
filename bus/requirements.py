"""What the bus needs of its server."""

import re
from typing import Any

from bus.errors import BusError, BusUnavailableError
from bus.link import RedisLink

# Reclaiming uses XPENDING ... IDLE, which 6.0 lacks.
OLDEST_VERSION = (6, 2)
HOW_TO_INSTALL = (
    "`apt install redis-server` (Debian 12, Ubuntu 24.04 or later), `brew install redis` or "
    "`conda install -c conda-forge redis-server`"
)


def is_new_enough(version: str) -> bool:
    """A version that cannot be read is given a chance."""
    found = re.match(r"(\d+)\.(\d+)", version)
    return not found or (int(found[1]), int(found[2])) >= OLDEST_VERSION


async def check_server(link: RedisLink) -> None:
    version = str((await _info(link, "server")).get("redis_version", ""))
    if not is_new_enough(version):
        raise BusError(
            f"Redis at {link.address} is version {version}, and 6.2 or later is needed: get one with {HOW_TO_INSTALL}"
        )


async def risks(link: RedisLink) -> list[str]:
    found = []
    if not (await _info(link, "persistence")).get("aof_enabled", 1):
        found.append(f"appendonly is off, so a crash of Redis would lose runs; {_how_to_set('appendonly yes')}")
    if (policy := (await _info(link, "memory")).get("maxmemory_policy", "noeviction")) != "noeviction":
        advice = _how_to_set("maxmemory-policy noeviction")
        found.append(f"maxmemory-policy is {policy}, so Redis may evict runs; {advice}")
    return found


def _how_to_set(setting: str) -> str:
    return f"run `redis-cli config set {setting}`, and put `{setting}` in its redis.conf"


async def _info(link: RedisLink, section: str) -> dict[str, Any]:
    """Empty if the server will not say, as for a user without the right to INFO."""
    try:
        return dict(await link.command("INFO", section, patient=False))
    except BusUnavailableError:
        raise
    except BusError:
        return {}
