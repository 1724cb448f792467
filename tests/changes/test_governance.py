import pytest
from pydantic import ValidationError

from orchestrator.changes.governance import GovernanceEngine, GovernancePolicy, SpecialPaths
from orchestrator.errors import InputError

SPECIAL = SpecialPaths(
    symlinks={"link"}, submodules={"vendor/lib"}, lfs_files={"big.bin"}, read_only={"locked.py", "etc/"}
)


def decide(path, owned=None, *, delete=False, **policy):
    return GovernanceEngine(GovernancePolicy(**policy)).edit_file(path, SPECIAL, owned, delete=delete)


@pytest.mark.parametrize(
    ("reason", "paths"),
    [
        ("inside the repository", ["../x", "/x", "a/../../x", "C:/x", "a\\..\\x", "", "a//b", "a\0"]),
        ("in .git", [".git/config", ".GIT/hooks/x", "a/.git", "GIT~1/x", ".git./x", ".g\u200cit/x"]),
        ("symlink", ["link", "link/x", "LINK/x"]),
        ("submodule", ["vendor/lib", "vendor/lib/a.py"]),
        ("LFS", ["big.bin"]),
        ("protected", ["volks.toml", "Volks.TOML", ".github/workflows/ci.yml", "app/.env", ".env.local", "a/b.pem"]),
        ("ERR-013", ["locked.py", "etc/new/file.py"]),
    ],
)
def test_some_paths_are_refused_even_to_their_owner(reason, paths):
    for path in paths:
        decision = decide(path, [path])
        assert decision.verdict == "refused", path
        assert reason in str(decision), path


@pytest.mark.parametrize(
    "path", ["linked.py", "vendor/library.py", ".gitignore", ".env.example", "docs/volks.toml", "etcetera/a", "key.py"]
)
def test_lookalikes_are_allowed(path):
    assert decide(path, [path]).allowed


def test_an_unowned_file_can_be_claimed_but_not_deleted():
    decisions = GovernanceEngine().review({"mine": None, "other": b"", "NOTES": None}, SPECIAL, ["mine"])
    assert [each.verdict for each in decisions] == ["allowed", "needs_ownership", "refused"]


def test_policy_can_forbid_claims_and_deletions():
    assert decide("other", [], allow_more_files=False).verdict == "refused"
    assert decide("mine", ["mine"], delete=True, allow_delete=False).verdict == "refused"


@pytest.mark.parametrize(
    ("pattern", "covered", "free"),
    [
        ("migrations/", "app/migrations/1.py", "migrations.py"),
        ("/setup.py", "setup.py", "a/setup.py"),
        ("docs/*.md", "docs/a.md", "a/docs/a.md"),
        ("**/gen/*.py", "gen/a.py", "regen/a.py"),
        ("src/**/api.py", "src/api.py", "api.py"),
    ],
)
def test_protected_patterns(pattern, covered, free):
    assert not decide(covered, protected=[pattern]).allowed
    assert decide(free, protected=[pattern]).allowed


def test_an_exception_lifts_protection_but_never_opens_git():
    assert decide(".github/workflows/ci.yml", unprotected=[".github/"]).allowed
    assert not decide(".git/config", unprotected=["*"]).allowed


def test_a_misspelt_policy_is_an_error():
    with pytest.raises(ValidationError):
        GovernancePolicy(protect=["a"])


@pytest.mark.parametrize(
    ("action", "context", "policy", "expected"),
    [
        ("edit_file", {"path": "a.py"}, {}, True),
        ("edit_file", {"path": "a.py", "owned_files": []}, {}, False),
        ("edit_file", {"path": "a.py", "read_only": ["/"]}, {}, False),
        ("edit_file", {}, {}, False),
        ("create_project", {}, {}, True),
        ("create_project", {"path": "../next"}, {}, False),
        ("create_project", {}, {"allow_new_project": False}, False),
        ("execute_command", {"command": "pytest -q"}, {}, True),
        ("execute_command", {"command": ["/usr/bin/sudo", "make"]}, {}, False),
        ("execute_command", {"command": ".venv/bin/python3 -m pytest"}, {"allowed_commands": ["python*"]}, True),
        ("execute_command", {"command": "make"}, {"allowed_commands": ["python*"]}, False),
        ("execute_command", {"command": "'unclosed"}, {}, False),
        ("launch", {}, {}, False),
    ],
)
async def test_check(action, context, policy, expected):
    assert await GovernanceEngine(GovernancePolicy(**policy)).check(action, context) is expected


async def test_a_malformed_context_is_a_clear_error():
    with pytest.raises(InputError, match="path"):
        await GovernanceEngine().check("edit_file", {"path": 3})
