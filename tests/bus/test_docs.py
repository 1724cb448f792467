import re
from pathlib import Path

import bus

PAGE = Path(__file__).parents[2] / "docs/reference/servers.md"


def test_the_example_runs(capsys):
    [example] = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == "hello, world\n"


def test_every_public_name_and_setting_is_documented():
    page = PAGE.read_text("utf-8")
    methods = [name for name in vars(bus.Bus) if not name.startswith("_")]
    assert [name for name in [*bus.__all__, *methods, *vars(bus.Policy())] if f"`{name}" not in page] == []
