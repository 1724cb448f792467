import json

import pytest

from orchestrator.errors import InputError
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.plan_file import Plan
from tests.support.repos import write_files

USER = "from app.words import shout\n\n\ndef go():\n    return shout('a')\n"
APP = {
    "app/__init__.py": "",
    "app/words.py": "def shout(s):\n    return s.upper()\n",
    **{f"app/part{number}.py": USER for number in range(7)},
    "app/paths.py": "import os.path as p\nfrom os.path import join as glue\n\nA = p.join('a')\nB = glue('b')\n",
    "app/text.py": "C = ''.join([])  # os.path.join\n",
    "tests/test_words.py": "from app.words import shout\n\n\ndef test_it():\n    assert shout('a')\n",
    "web/a.ts": "import m from 'moment';\nconsole.log(m());\n",
    "web/b.js": "const log = 1; // moment\n",
}
USERS = [*(f"app/part{number}.py" for number in range(7)), "tests/test_words.py"]


@pytest.fixture
def analyze(tmp_path):
    analyzer = ImpactAnalyzer(write_files(tmp_path / "repo", APP))
    return lambda intent, **context: analyzer.analyze_intent(intent, context)


def files_of(report):
    return sorted(path for task in report.plan.tasks for path in task.target_files)


def written(*tasks):
    """Each task is its id, its files and what it comes after."""
    rows = [{"id": name, "description": f"Do {name}", "files": files, "after": after} for name, files, *after in tasks]
    return Plan.parse(json.dumps({"tasks": rows}))


@pytest.mark.parametrize(
    ("intent", "files"),
    [
        ("Replace shout with str.upper everywhere", USERS),
        ("Stop using `shout()`", USERS),
        ("Use str.upper instead of shout across the codebase", USERS),
        ("Stop using shout in tests/", ["tests/test_words.py"]),
        ("Replace os.path.join with pathlib everywhere", ["app/paths.py"]),
        ("Migrate away from moment", ["web/a.ts"]),
        ("Replace all uses of console.log with the logger", ["web/a.ts"]),
    ],
)
def test_a_wide_intent_makes_tasks_of_the_uses(analyze, intent, files):
    report = analyze(intent, lead=True)
    assert (files_of(report), report.plan.dependencies) == (files, [])


@pytest.mark.parametrize(("workers", "sizes"), [(2, [4, 4]), (4, [2, 2, 2, 2]), (50, [1] * 8)])
def test_batches_fit_the_workers(analyze, workers, sizes):
    assert [len(task.target_files) for task in analyze("Stop using shout", workers=workers).plan.tasks] == sizes


def test_each_task_is_told_its_lines(analyze):
    [task] = analyze("Stop using os.path.join").plan.tasks
    assert task.hints == ["app/paths.py, lines 4, 5: uses `os.path.join`"]


@pytest.mark.parametrize(("each", "files"), [("shout", USERS), ("app/part[01].py", USERS[:2]), ("*.ts", ["web/a.ts"])])
def test_each_takes_a_name_or_a_glob(analyze, each, files):
    assert files_of(analyze("Add a docstring", each=each)) == files


@pytest.mark.parametrize(
    ("each", "words"), [("*.go", "No file matches"), ("nope", "Nothing in the"), ("go", "could be")]
)
def test_an_each_that_gives_no_single_set_of_files_is_refused(analyze, each, words):
    with pytest.raises(InputError, match=words):
        analyze("Add a docstring", each=each)


@pytest.mark.parametrize("intent", ["shout crashes on None", "Fix app/missing.py", "Add a flag to shout"])
def test_an_open_intent_starts_with_one_lead_task(analyze, intent):
    [task] = analyze(intent, lead=True).plan.tasks
    assert (task.lead, task.agent_type) == (True, "U:Cd")


def test_providers_go_first_and_tasks_that_share_a_file_are_ordered(analyze):
    plan = written(
        ("use", ["app/part0.py"]), ("give", ["app/words.py"]), ("a", ["app/text.py"]), ("b", ["app/text.py"])
    )
    assert sorted(analyze("Do it", plan=plan).plan.dependencies) == [("b", "a"), ("use", "give")]


def test_the_authors_own_order_wins(analyze):
    plan = written(("use", ["app/part0.py"]), ("give", ["app/words.py"], "use"))
    assert analyze("Do it", plan=plan).plan.dependencies == [("give", "use")]


def test_the_plan_of_an_analysis_can_be_given_back(analyze):
    first = analyze("Stop using shout").plan
    again = analyze("Stop using shout", plan=Plan.parse(Plan.of(first).model_dump_json())).plan
    assert [task.target_files for task in again.tasks] == [task.target_files for task in first.tasks]


@pytest.mark.parametrize(
    ("tasks", "words"),
    [
        ([], "no tasks"),
        ([("a", ["a.py"], "b"), ("b", ["b.py"], "a")], "cycle: a -> b -> a"),
        ([("a", ["a.py"], "z")], "no such task"),
        ([("a", ["a.py"]), ("a", ["b.py"])], "two tasks have the id a"),
        *(
            ([("a", [path])], "not a file inside")
            for path in ("../x", "/etc/x", "C:\\x", ".GIT/config", "a/../..", ".")
        ),
        ([(name, ["a.py"]) for name in "abcd"], "max_tasks is 3"),
        ([("a", [])], "tasks.0.files"),
    ],
)
def test_a_bad_plan_gets_a_clear_error(tasks, words):
    with pytest.raises(InputError, match=words):
        written(*tasks).check(max_tasks=3)
