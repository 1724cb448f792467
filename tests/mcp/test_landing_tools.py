import re

import pytest

from tests.mcp.test_mcp import FILES, agent_in


@pytest.mark.slow
async def test_an_agent_can_batch_revise_and_land_but_not_publish(make_repo):
    repo = make_repo(FILES | {"shop/stats.py": "def _total():\n    return 0\n"})
    async with agent_in(repo) as (client, call):

        async def run(tool, **arguments):
            run_id = re.search(r"run (\w+)", await call(tool, **arguments))[1]
            return run_id, await call("follow_run", run_id=run_id, wait_seconds=200, show_diff=True)

        batch, answer = await run("run_batch", intents=["Rename _total to _sum", "Rename checkout to pay"])
        assert re.findall(r"\w+ (\w+): Rename", answer) == ["landed", "blocked"]
        revision, _ = await run("revise_run", run_id=batch, intent="Rename _sum to _all")
        assert "+def _all" in (await run("land_runs", run_ids=[revision]))[1]
        assert not [tool.name for tool in (await client.list_tools()).tools if "publish" in tool.name]
