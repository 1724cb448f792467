import base64
import json
import shlex
from urllib.parse import quote

import pytest

from orchestrator.errors import InputError
from tests.support.repos import git, write_files
from volks.client.archive import Launch
from volks.client.preparation import prepare
from volks.client.stored_settings import secret_commands, settings_at_launch, to_store
from volks.config.secrets import adds_secret, project_environment, provider_keys, redact
from volks.config.settings import load_settings
from volks.protocol.messages import Options

SECRET = "madeup/7Qx+9Lm2Zp"
# Made here, so that no scanner takes this file for a leak.
RANDOM = base64.b32encode(b"not a real token, only like one").decode().rstrip("=").swapcase()
COMMANDS = [
    f"ANTHROPIC_API_KEY={SECRET} agent",
    f"env 'MY_GATEWAY_TOKEN={SECRET}' agent {{files}}",
    f"agent --api-key {SECRET}",
    f"agent --openai-api-key={SECRET}",
    f"""sh -c 'DB_PASSWORD="{SECRET}" agent | tee log'""",
    f"agent --header 'Authorization: Bearer {SECRET}'",
    f"agent --header 'x-api-key: {SECRET}'",
    f"agent --proxy https://me:{quote(SECRET, safe='')}@localhost",
    f"agent -k sk-proj-madeup{RANDOM}",
]


def hidden(text, **settings):
    return redact(text, provider_keys(load_settings(**settings)))


@pytest.mark.parametrize(
    "name",
    [
        "GOOGLE_API_KEY",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_BEARER_TOKEN_BEDROCK",
        "GITHUB_TOKEN",
        "PGPASSWORD",
        "npm_config__auth",
        "ACME_APIKEY",
        "AZURE_DEVOPS_EXT_PAT",
        "SLACK_WEBHOOK_URL",
        "VOLKS_MODEL_KEY",
        "VOLKS_NEO4J_PASSWORD",
    ],
)
def test_a_variable_that_is_named_like_a_secret_is_one_in_every_spelling(monkeypatch, name):
    secret = f'{SECRET}"é'
    monkeypatch.setenv(name, secret)
    assert "madeup" not in hidden(f"{secret} {json.dumps(secret)} ?key={quote(secret, safe='')}")


def test_the_end_of_a_secret_whose_start_was_cut_off_is_found(monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", SECRET)
    assert hidden(f"It said: {SECRET[3:]}, twice: {SECRET[1:]}") == "It said: [redacted], twice: [redacted]"


def test_the_password_inside_any_url_is_a_secret(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://shop:madeup%2F123@localhost/shop")
    assert hidden("shop said madeup/123") == "shop said [redacted]"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_API_KEY", "ollama"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("GOOGLE_APPLICATION_CREDENTIALS", __file__),
        ("TOKEN_URL", "https://localhost/token"),
        ("GIT_AUTHOR_NAME", "Somebody Else"),
        ("KEYBOARD", "docs/sk-learn-2024-integration-guide.md"),
    ],
)
def test_ordinary_values_survive(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert hidden(value) == value


def test_a_secret_that_equals_a_name_of_the_run_does_not_break_it(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "shop2024")
    payload = {"source": {"repository": "shop2024"}, "files": ["shop2024/a.py"], "summary": "shop2024"}
    assert hidden(payload) == payload | {"summary": "[redacted]"}


@pytest.mark.parametrize("prefix", ["sk-ant-api03-", "ghp_", "github_pat_11A_", "xoxb-1-", "hf_", "AIza"])
def test_a_token_that_no_variable_holds_is_known_by_its_form(prefix):
    token = prefix + RANDOM[:35]
    assert hidden(f"key={token}.") == "key=[redacted]."
    assert adds_secret(b"", token.encode(), [])
    assert not adds_secret(token.encode(), b"moved " + token.encode(), [])
    assert not adds_secret(b"", f"{prefix}EXAMPLE{RANDOM}".encode(), [])


def test_the_secrets_of_a_copied_env_file_are_known(make_repo):
    repo = make_repo({".env": f'\ufeffDEBUG=everything\r\nexport STRIPE_KEY="{SECRET}"\r\n'})
    assert hidden(f"everything {SECRET}", repo=repo, copy_paths=[".env"]) == "everything [redacted]"


def test_only_a_sandbox_keeps_every_secret_from_the_tests(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    assert "AWS_SECRET_ACCESS_KEY" in project_environment(load_settings())
    sandboxed = project_environment(load_settings(sandbox="bubblewrap"))
    assert ("AWS_SECRET_ACCESS_KEY" in sandboxed, "PATH" in sandboxed) == (False, True)


def launched(settings):
    stored, variables = to_store(settings)
    return Launch(run_id="r", intent="", repo=None, runtime="ray", settings=stored, variables=variables)


@pytest.mark.parametrize("setting", ["coder_command", "test_command"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_secret_in_a_command_is_not_stored_and_is_asked_for_again(monkeypatch, setting, command):
    settings = load_settings(**{setting: command})
    launch = launched(settings)
    assert "madeup" not in launch.model_dump_json()
    assert getattr(settings_at_launch(launch, settings, to_work=True), setting) == command

    settings_at_launch(launch, load_settings(), to_work=False)
    with pytest.raises(InputError, match=f"VOLKS_{setting.upper()} to the whole command again"):
        settings_at_launch(launch, load_settings(), to_work=True)
    for name, value in secret_commands(settings).items():
        monkeypatch.setenv(name, value.replace("madeup", "rotated"))
    assert "rotated" in getattr(settings_at_launch(launch, load_settings(), to_work=True), setting)


def test_each_of_a_list_of_commands_is_treated_alike(monkeypatch):
    settings = load_settings(check_commands=["lint", COMMANDS[2]])
    launch = launched(settings)
    assert "madeup" not in launch.model_dump_json()
    monkeypatch.setenv(*secret_commands(settings).popitem())
    assert settings_at_launch(launch, load_settings(), to_work=True).check_commands == settings.check_commands


def test_a_secret_that_had_a_variables_name_can_be_given_by_that_alone(monkeypatch):
    launch = launched(load_settings(coder_command=COMMANDS[1]))
    with pytest.raises(InputError, match="Set MY_GATEWAY_TOKEN to the secret"):
        settings_at_launch(launch, load_settings(coder_command="another agent"), to_work=True)
    monkeypatch.setenv("MY_GATEWAY_TOKEN", SECRET)
    command = settings_at_launch(launch, load_settings(), to_work=True).coder_command
    assert shlex.split(command) == shlex.split(COMMANDS[1])


def test_uncommitted_secrets_stay_off_the_branch(make_repo, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", SECRET)
    repo = make_repo({"a.py": ""})
    write_files(repo, {".env": "A=1", "notes/key": SECRET, "staged": SECRET, "b.py": "", ".env.example": ""})
    git(repo, "add", "staged")
    request = prepare(load_settings(repo), "Do it", Options(), include_uncommitted=True)
    assert git(repo, "diff", "--name-only", "HEAD", request.source.commit).split() == [".env.example", "b.py"]
    assert request.warnings[-1].message.endswith("staged, .env, notes/key")
    write_files(repo, {"a.py": SECRET})
    with pytest.raises(InputError, match=r"a\.py holds a secret"):
        prepare(load_settings(repo), "Do it", Options(), include_uncommitted=True)
