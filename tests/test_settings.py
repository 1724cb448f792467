import codecs
import pickle

import pytest

from orchestrator.errors import InputError
from tests.support.repos import write_files
from volks.config.settings import load_settings


def test_flags_overrule_variables_which_overrule_the_file(tmp_path, monkeypatch):
    write_files(tmp_path, {"volks.toml": "max_tasks = 1\nattempts = 1\nslots = 1"})
    monkeypatch.setenv("VOLKS_ATTEMPTS", "2")
    monkeypatch.setenv("VOLKS_SLOTS", "2")
    settings = load_settings(tmp_path, slots=3, max_tasks=None)
    assert (settings.max_tasks, settings.attempts, settings.slots) == (1, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_as_windows_saves_it(tmp_path, encoding):
    write_files(tmp_path, {"volks.toml": codecs.encode('# é\r\nTest-Command = "café"\r\n', encoding)})
    assert load_settings(tmp_path).test_command == "café"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("max_task = 1", "max_task: there is no such setting"),
        ("attempts = 0", "attempts"),
        ("model = 'gpt'", "openai:NAME"),
        ("a = ", "line 1|end of document"),
        ("version = 2", "newer"),
        ("[replicas]\n'U:Xx' = 1", "U:Xx is not one of"),
        ("[governance]\nprotect = []", "governance.protect"),
        ("model_url = 'https://example.com/v1'", "VOLKS_MODEL_URL"),
        ("model_url = 'http://localhost@example.com'", "VOLKS_MODEL_URL"),
        ("model_key = 'x'", "VOLKS_MODEL_KEY"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        load_settings(write_files(tmp_path, {"volks.toml": text}))


def test_passwords_travel_to_actors_but_are_never_shown(monkeypatch):
    monkeypatch.setenv("VOLKS_REDIS_URL", "redis://:hunter2@localhost")
    settings = pickle.loads(pickle.dumps(load_settings()))
    assert "hunter2" in settings.redis_url.get_secret_value()
    assert "hunter2" not in repr(settings) + settings.model_dump_json()


def test_a_variable_may_have_any_letter_case_and_holds_a_list_as_json(monkeypatch):
    monkeypatch.setenv("volks_copy_paths", '[".env"]')
    monkeypatch.setenv("VOLKS_GOVERNANCE", '{"allow_more_files": false}')
    monkeypatch.setenv("VOLKS_SLOTS", "")
    settings = load_settings()
    assert (settings.copy_paths, settings.governance.allow_more_files, settings.slots) == ([".env"], False, 2)
    monkeypatch.setenv("volks_copy_paths", ".env")
    with pytest.raises(InputError, match=r"VOLKS_COPY_PATHS.*must be JSON"):
        load_settings()


def test_a_flag_keeps_the_other_keys_of_a_variables_table(monkeypatch):
    monkeypatch.setenv("VOLKS_REPLICAS", '{"U:Qa": 3, "U:Cd": 3}')
    monkeypatch.setenv("VOLKS_COPY_PATHS", "null")
    settings = load_settings(replicas={"U:Cd": 5})
    assert (settings.replicas, settings.copy_paths) == ({"U:Qa": 3, "U:Cd": 5}, [])


def test_a_version_in_quotes_is_not_taken_for_a_newer_one(tmp_path):
    (tmp_path / "volks.toml").write_text('version = "1"\nslots = 3')
    assert load_settings(tmp_path).slots == 3
