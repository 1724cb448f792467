"""Each limit is tried twice: the same probe must succeed without the sandbox."""

import json
import os
import shlex
import socket
import sys
import threading
import venv
from dataclasses import replace
from pathlib import Path

import pytest

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command, run_command, try_sandbox
from orchestrator.execution.sandbox.policy import Sandbox, SandboxError
from orchestrator.execution.sandbox.private import agent_login
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.workspace import Workspace
from tests.support.parts import program
from tests.support.processes import no_timeout_before_sleep
from tests.support.repos import git, write_files
from volks.agent.sandbox import sandbox_for
from volks.config.settings import load_settings

PYTHON = (sys.executable, "-S", "-c")


class Machine:
    """A user's home with keys, a repository in it, and a checkout as a Volk makes it."""

    def __init__(self, home, repo, volks_home):
        self.home, self.repo, self.volks_home = home, repo, volks_home
        workspace = Workspace(volks_home / "work", git(repo, "rev-parse", "HEAD"), Repository(repo).objects_folder())
        self.checkout = workspace.checkout(workspace.base_tree, "repo")
        self.sandbox = sandbox_for(load_settings(repo, sandbox="bubblewrap"), repo)

    def run(self, *arguments, kind="tests", timeout=60):
        confinement = kind and getattr(self.sandbox, f"for_{kind}")(self.checkout)
        command, stop = Command(tuple(map(str, arguments))), threading.Event()
        return run_command(command, self.checkout, os.environ, timeout=timeout, stop=stop, confinement=confinement)

    def can(self, code, kind="tests"):
        return self.run(*PYTHON, f"import os, socket, tempfile\n{code}", kind=kind).status == 0

    def is_denied(self, code, kind="tests"):
        return not self.can(code, kind) and self.can(code, kind=None)


@pytest.fixture
def machine(tmp_path, make_repo, volks_home, monkeypatch):
    program("bwrap")
    keys = [".ssh/id_ed25519", ".aws/credentials", ".unheard-of/token", ".claude/login", ".codex/auth.json"]
    home = write_files(tmp_path / "user", dict.fromkeys([*keys, ".cargo/credentials.toml", ".cargo/bin/cargo"], "key"))
    repo = make_repo({"a.py": "A = 1\n", ".gitignore": ".env\n.venv\n"}, "user/repo")
    write_files(repo, {".env": "key", "deploy.pem": "key", "volks.toml": "# key"})
    write_files(volks_home, {"runs/other/state.json": "key"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/.cargo/bin:{home}/bin", prepend=os.pathsep)
    return Machine(home, repo, volks_home)


def reads(path):
    return f"assert open({str(path)!r}).read()"


def connects(address):
    family = "AF_UNIX" if isinstance(address, str) else "AF_INET"
    return f"socket.socket(socket.{family}).connect({address!r})"


@pytest.mark.parametrize("kind", ["tests", "setup", "agent"])
def test_nothing_is_written_outside_the_checkout(machine, tmp_path, kind):
    outside = [machine.repo / "new", machine.repo / ".git/new", machine.home / "new", machine.volks_home / "new"]
    outside += [tmp_path / "new", machine.checkout.parent.with_name("git") / "objects/new"]
    code = f"import contextlib\nfor path in {list(map(str, outside))}:\n"
    code += "    with contextlib.suppress(OSError): open(path, 'w')\n"
    code += "open('mine', 'w'); open('../report', 'w'); tempfile.mkstemp()"
    assert machine.can(code, kind)
    assert (machine.checkout / "mine").exists()
    assert not any(path.exists() for path in outside)
    assert machine.can(code, kind=None)
    assert all(path.exists() for path in outside)


def test_the_rest_of_the_machine_is_read_only_even_for_root(machine):
    assert machine.can("assert os.statvfs('/usr').f_flag & os.statvfs('/').f_flag & os.ST_RDONLY")
    assert machine.can("assert 'CapEff:\\t0000000000000000' in open('/proc/self/status').read()")


@pytest.mark.parametrize("kind", ["tests", "setup", "agent"])
def test_keys_and_the_state_of_volks_cannot_be_read(machine, kind):
    names = [".ssh/id_ed25519", ".aws/credentials", ".unheard-of/token", ".cargo/credentials.toml", ".claude/login"]
    names += ["repo/.env", "repo/deploy.pem", "repo/.git/config", "repo/volks.toml"]
    paths = [*(str(machine.home / name) for name in names), str(machine.volks_home / "runs/other/state.json")]
    paths.append(f"/proc/{os.getpid()}/environ")
    count = f"n = 0\nfor path in {paths}:\n    try: n += bool(open(path, 'rb').read())\n    except OSError: pass\n"
    assert machine.can(count + "assert n == 0", kind)
    assert machine.can(count + f"assert n == {len(paths)}", kind=None)


def test_keys_in_untracked_folders_are_hidden_but_not_those_of_packages(machine):
    hidden = ["certs/server.pem", "local/eu/prod/.env", "clone/.git/config", "many/0.key"]
    shown = ["certs/notes.txt", "node_modules/tls/ca.pem", "env/ssl/cert.pem", "fixtures/test.pem"]
    others = ["env/conda-meta/history", *(f"many/{number}.key" for number in range(200))]
    write_files(machine.repo, dict.fromkeys([*hidden, *shown, *others], "key"))
    machine.sandbox = replace(machine.sandbox, readable=[machine.repo / "fixtures"])
    paths = [machine.repo / name for name in [*hidden, *shown]]
    assert machine.run("grep", "-ls", "key", *paths).output.split() == [str(machine.repo / name) for name in shown]


def test_the_temporary_and_home_folders_are_private_and_end_with_the_command(machine, tmp_path):
    write_files(tmp_path, {"theirs": "text"})
    assert machine.is_denied(reads(tmp_path / "theirs"))
    finished = machine.run("sh", "-c", "touch ~/mine && mktemp")
    made = Path(finished.output.strip())
    assert (finished.status, made.parent, made.exists()) == (0, Path("/tmp"), False)
    assert machine.run("sh", "-c", f"test -e {made} || test -e ~/mine").status == 1


@pytest.mark.parametrize("kind", ["tests", "setup", "agent"])
def test_no_other_process_can_be_signalled(machine, kind):
    assert machine.is_denied(f"os.kill({os.getpid()}, 0)", kind)


def test_links_in_the_checkout_open_nothing(machine):
    (machine.checkout / "tool").symlink_to(machine.home / ".ssh/id_ed25519")
    (machine.checkout / ".git/objects/info/alternates").write_text(f"{machine.home}/.ssh\n")
    assert machine.run("cat", machine.checkout / "tool").status != 0


def test_links_that_would_lead_volks_astray_are_removed_afterwards(machine):
    (machine.checkout / "tracked").symlink_to("/tmp/anything")
    links = {"key": machine.home / ".ssh/id_ed25519", "variables": "/proc/self/environ", "../reports": machine.repo}
    links |= {"top": "/", "python": sys.executable, "own": "a.py"}
    assert machine.can("\n".join(f"os.symlink({str(target)!r}, {name!r})" for name, target in links.items()))
    left = [name for name in [*links, "tracked"] if (machine.checkout / name).is_symlink()]
    assert left == ["python", "own", "tracked"]


def test_only_the_users_own_command_lines_open_files(machine):
    token = machine.home / ".unheard-of/token"
    assert machine.run("cat", token).status != 0
    settings = load_settings(machine.repo, sandbox="bubblewrap", coder_command=f"sh -c 'agent --config={token}'")
    machine.sandbox = sandbox_for(settings, machine.repo)
    assert [machine.run("cat", token, kind=kind).status == 0 for kind in ("agent", "tests")] == [True, False]
    assert machine.run("cat", machine.home / ".codex/auth.json", "codex", kind="agent").output.count("key") == 0


def test_the_search_path_of_one_command_does_not_replace_that_of_another(machine):
    write_files(machine.home, {"first/a.py": "text", "second/b.py": "text"})
    tests, check = (f"PYTHONPATH={machine.home / name} true" for name in ("first", "second"))
    settings = load_settings(machine.repo, sandbox="bubblewrap", test_command=tests, check_commands=[check])
    machine.sandbox = sandbox_for(settings, machine.repo)
    assert machine.run("cat", machine.home / "first/a.py", machine.home / "second/b.py").status == 0


def test_only_setup_and_agents_reach_a_server_on_the_machine(machine):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = connects(server.getsockname())
        assert machine.is_denied(code)
        assert machine.can(code, "setup")
        assert machine.can(code, "agent")


def test_tests_have_a_loopback_of_their_own(machine):
    assert machine.can("s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())")


@pytest.mark.parametrize("kind", ["tests", "setup", "agent"])
def test_the_sockets_of_volks_cannot_be_reached(machine, kind):
    private, given = machine.volks_home / "redis.sock", machine.repo / "bus"
    settings = load_settings(machine.repo, sandbox="bubblewrap", redis_url=f"unix://{given}")
    machine.sandbox = sandbox_for(settings, machine.repo)
    for path in (private, given):
        with socket.create_server(str(path), family=socket.AF_UNIX):
            assert machine.is_denied(connects(str(path)), kind)


def test_an_agent_keeps_its_own_login_and_no_other(machine):
    script = "#!/bin/sh\ncat ~/.claude/login && echo renewed > ~/.claude/login && ! cat ~/.codex/auth.json\n"
    write_files(machine.home, {"bin/claude": script})
    (machine.home / "bin/claude").chmod(0o755)
    assert machine.run("claude", kind="tests").status != 0
    assert machine.run("claude", kind="agent").status == 0
    assert (machine.home / ".claude/login").read_text() == "renewed\n"


@pytest.mark.parametrize(
    ("line", "logins"),
    [
        ("aider --model anthropic/claude-sonnet-4 --weak-model gemini", {".aider"}),
        ("my-agent --model claude-sonnet-4", set()),
        ("npx -y @anthropic-ai/claude-code@latest -p", {".claude"}),
        ("sh -c '/opt/bin/qodercli -p'", {".qoder"}),
    ],
)
def test_the_name_of_a_model_opens_no_login(line, logins):
    paths = agent_login(shlex.split(line), {})
    assert {path.name for path in paths if path.parent == Path.home() and not path.suffix} == logins


def test_the_user_can_open_more_paths(machine):
    token = machine.home / ".unheard-of/token"
    machine.sandbox = replace(machine.sandbox, readable=[machine.repo / ".env"], agent_paths=[token.parent])
    assert machine.can(reads(machine.repo / ".env"))
    assert machine.can(reads(token), "agent")
    assert machine.is_denied(reads(token))


@pytest.mark.parametrize("place", ["repo/.venv", ".virtualenvs/shop"])
def test_the_interpreter_and_the_projects_environment_work(machine, place):
    environment = machine.home / place
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    write_files(machine.home, {"src/library/editable.py": ""})
    write_files(packages, {"installed.py": "", "library.pth": f"{machine.home}/src/library\n"})
    (machine.home / "shortcut").symlink_to(environment)
    for python in (environment / "bin/python", machine.home / "shortcut/bin/python"):
        finished = machine.run(python, "-c", "import a, editable, installed, ssl")
        assert (finished.status, finished.output) == (0, "")


def test_the_coverage_tool_of_an_isolated_installation_can_be_borrowed(machine, monkeypatch):
    files = {"coverage/__init__.py": "# coverage.py", "other.py": "# another package"}
    packages = write_files(machine.home / ".local/share/uv/tools/volks/site-packages", files)
    monkeypatch.delitem(sys.modules, "coverage", raising=False)
    monkeypatch.syspath_prepend(packages)
    assert machine.can(reads(packages / "coverage/__init__.py"))
    assert machine.is_denied(reads(packages / "other.py"))


def test_git_works_in_the_checkout(machine):
    assert machine.run("git", "show", "HEAD:a.py").output == "A = 1\n"


def test_status_output_and_timeout_are_the_commands_own(machine, monkeypatch):
    finished = machine.run("sh", "-c", "echo bwrap: no; exit 1")
    assert (finished.status, finished.output) == (1, "bwrap: no\n")
    no_timeout_before_sleep(monkeypatch)
    assert machine.run("sleep", "100", timeout=0.2).status is None
    with pytest.raises(InputError, match="Cannot start no-such-program"):
        machine.run("no-such-program")


@pytest.mark.parametrize("line", ["no-such-wrapper", "sh -c 'echo no namespaces; exit 1'", "true"])
def test_a_sandbox_that_cannot_start_is_an_error(line):
    with pytest.raises(SandboxError, match="did not start"):
        try_sandbox(Sandbox(line))


def test_missing_bubblewrap_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match="bwrap"):
        try_sandbox(Sandbox("bubblewrap"))


def test_a_wrapper_is_told_what_the_command_needs(tmp_path):
    checkout = write_files(tmp_path / "1/repo", {})
    script = "import json, os, sys; n = sys.argv.index('image'); json.dump(sys.argv[1:n], open('../told', 'w'))\n"
    script += "os.execv(sys.argv[n + 1], sys.argv[n + 1:])"
    sandbox = Sandbox(f"{shlex.join([*PYTHON, script])} {{writable}} {{container_options}} image")
    finished = run_command(
        Command.parse("A=b printenv A"),
        checkout,
        os.environ,
        timeout=60,
        stop=threading.Event(),
        confinement=sandbox.for_tests(checkout),
    )
    assert finished.output == "b\n"
    place = checkout.parent
    wanted = {str(place), f"--volume={place}:{place}", "--env=A", f"--workdir={checkout}", "--network=none"}
    assert wanted <= set(json.loads((place / "told").read_text()))
