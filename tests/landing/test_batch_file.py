import pytest

from orchestrator.errors import InputError
from volks.client.landing.batch_file import BatchEntry, read_batch

BACKLOG = """# Backlog

Some words about it.

- Fix low
  when the list is empty
    - and say why

      ```
      - not an item
      ```
* [ ] Fix high
* [x] Fix mean

## Later
1. Add top
2) Fix high

```
- an example
```
"""


def test_each_outermost_item_that_is_not_ticked_is_one_intent():
    intents = [entry.intent for entry in read_batch(BACKLOG, "f")]
    assert intents[0].startswith("Fix low\nwhen the list is empty\n  - and say why")
    assert intents[1:] == ["Fix high", "Add top"]


@pytest.mark.parametrize(
    "text",
    [
        '{"intent": "A"}\n\n{"Issue": 7}\n',
        '[\n  "A",\n  {"issue": "7"}\n]',
        '"A"\n{"issue": 7, "target": null}',
        '[ "A", { "issue": 7.0 } ]',
        '```json\n// For Monday\n{"intent": "A"}\n{"issue": 7}\n```\n',
    ],
)
def test_json_lines_and_a_json_array(text):
    assert read_batch(text, "f") == [BatchEntry("A"), BatchEntry(issue="7")]


@pytest.mark.parametrize(
    "text", ["•\tA\n•\xa0B", "  • A\n  • B", "-A\n\n- B", "\x1b[32m- A\x1b[0m\n- B", '"Later"\n\n- A\n- B']
)
def test_a_list_as_it_is_typed_or_pasted_loses_no_item(text):
    assert read_batch(text, "f") == [BatchEntry("A"), BatchEntry("B")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Fix low\nFix high\n", "has no intent"),
        ('{"intent": "A"}\n{"intent": "B"', "line 2 is not JSON"),
        ('{"intent": "A", "test_command": "rm"}', "line 1, test_command: only intent, target and issue"),
        ('{"intent": " "}', "either an intent or an issue"),
        ('{"intent": ["A"]}', "line 1, intent"),
        ("".join(f"- Fix {number}\n" for number in range(101)), "101 intents"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(text, reason):
    with pytest.raises(InputError, match=reason):
        read_batch(text, "f")
