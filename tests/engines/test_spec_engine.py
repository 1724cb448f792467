import pytest

from orchestrator.errors import ChangeError
from tests.support.models import GOOD_ANALYSIS, task_order
from tests.support.repos import write_files
from volks.analyst.analysis import by_rules
from volks.analyst.design import parse_design
from volks.analyst.stack import Stack
from volks.engines.base import Meter
from volks.engines.spec import SpecEngine

LIMITS = parse_design(GOOD_ANALYSIS, "openai:big")
SIGNING = by_rules("Add a requirement: exports must be signed", Stack()).design


@pytest.fixture
def write(tmp_path):
    async def write(design, existing=None, path="specs/019-limits/spec.md"):
        if existing is not None:
            write_files(tmp_path, {path: existing if isinstance(existing, bytes) else existing.encode()})
        proposal = await SpecEngine().propose(task_order([path], design=design), tmp_path, Meter())
        return proposal.plan.actions[0].operation.content if proposal.plan.actions else None

    return write


async def test_a_new_spec_holds_the_whole_design(write):
    assert (await write(LIMITS)).decode() == (
        "# Rate limits\n\n"
        "- Project type: web_api\n- Language: Python\n- Framework: FastAPI\n- Packaging: uv\n- Testing: pytest\n"
        "- Deployment: Docker\n- Priority: high\n- Drafted by: openai:big\n\n"
        "## User stories\n\n"
        "### US-001: As an operator, I want requests limited so that nobody starves\n\nAcceptance criteria:\n\n"
        "- Request 101 in a minute gets HTTP 429\n- The count starts again each minute\n\n"
        "### US-002: As a client, I want to see my quota\n\nAcceptance criteria:\n\n"
        "- Each response has a Remaining header\n\n"
        "## Requirements\n\n"
        "- **REQ-019-US1-001**: The system must count requests per client\n"
        "- **REQ-019-US2-001**: The system must report the quota\n\n"
        "## Non-functional requirements\n\n"
        "- **NFR-001**: [performance] The check adds under 5 ms\n"
    )


async def test_its_own_spec_is_continued_and_nothing_is_said_twice(write):
    first = await write(LIMITS)
    second = await write(SIGNING, first)
    assert b"### US-003: Exports must be signed" in second
    assert b"quota\n- **REQ-019-US3-001**: Exports must be signed\n\n## Non" in second
    assert await write(SIGNING, second) is None
    assert await write(LIMITS, second) is None


@pytest.mark.parametrize(
    ("before", "added", "after"),
    [
        ("## Requirements\n\n* FR-9: a\n* FR-10: b\n  and c\n", "* FR-11: {}\n", "\nSee below.\n\n## Notes\n"),
        ("- [x] **REQ-019-047:** a\n", "- [ ] **REQ-019-048:** {}\n", ""),
        ("### FR-001: A\n\nText.\n\n#### Why\n\nMore.\n", "\n### FR-002: {}\n", "\n## Errors\n"),
        ("| ID | Text | Owner |\n|-|-|-|\n| REQ-01 | a | b |\n", "| REQ-02 | {} | |\n", "\nEnd.\n"),
        ("FR-007 was withdrawn.\n\n- FR-002 - a\n", "- FR-008 - {}\n", "\n```\n- FR-003: an example\n```\n"),
    ],
)
async def test_another_numbering_and_style_are_continued(write, before, added, after):
    assert (await write(SIGNING, before + after)).decode() == before + added.format("Exports must be signed") + after


async def test_a_long_spec_is_extended_before_its_table_of_coverage(write):
    body = "".join(f"## Requirements {number}\n\n- FR-{number}: a\n\n" for number in range(1, 500))
    text = await write(SIGNING, f"{body}## Coverage\n\n- FR-1: tested\n")
    assert text.endswith(b"- FR-499: a\n- FR-500: Exports must be signed\n\n## Coverage\n\n- FR-1: tested\n")


async def test_an_empty_section_is_filled_where_it_stands(write):
    text = (await write(SIGNING, "# S\n\n## Functional Requirements\n\n## Non-Functional Requirements\n")).decode()
    assert "## Functional Requirements\n\n- **REQ-019-US1-001**: Exports must be signed\n\n## Non-F" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_existing_bytes_stay(write, encoding):
    existing = "# Café  \r\n\r\n- FR-1: a"
    assert await write(
        SIGNING, existing.encode(encoding)
    ) == f"{existing}\r\n- FR-2: Exports must be signed\r\n".encode(encoding)


async def test_html_in_a_requirement_stays_text(write):
    text = (await write(by_rules("Strip <script> and `<b>` when n < 3", Stack()).design)).decode()
    assert "**: Strip &lt;script> and `<b>` when n < 3" in text
    assert "Drafted by: rules" in text


async def test_a_task_without_a_markdown_file_is_refused(write):
    with pytest.raises(ChangeError, match=r"owns only: a\.py"):
        await write(SIGNING, path="a.py")
