"""`volks correlate`."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from orchestrator.errors import InputError
from orchestrator.text import counted, printable
from volks.cli.common import EXIT_BAD_INPUT, EXIT_FAILED, AsJson, Repo, note, print_json, settings_near

if TYPE_CHECKING:
    from orchestrator.correlation.faults import DocumentName
    from volks.config.settings import Settings
    from volks.evidence import Case

app = typer.Typer(
    help="See why each change was made: evidence, proposed claims and their review.", no_args_is_help=True
)

PacketArgument = Annotated[
    str, typer.Argument(metavar="PACKET", help="A packet file, - for standard input, or a run id.")
]
AnalysisFile = typer.Argument(metavar="ANALYSIS", help="An analysis file; - reads standard input.", show_default=False)
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file instead of standard output.")]
AlwaysJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON instead of an indented document.")]


@app.command()
def packet(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run id, or the start of one.")] = None,
    transcripts: Annotated[
        list[Path] | None, typer.Option("--transcript", help="A transcript of Claude Code or Codex; repeatable.")
    ] = None,
    batch: Annotated[bool, typer.Option("--batch", help="Keep only the recent part that fits a model.")] = False,
    output: Output = None,
    repo: Repo = Path(),
    as_json: AlwaysJson = False,
) -> None:
    """Print the observed evidence of a run, of transcripts, or of both."""
    from volks.client.archive import RunFolder
    from volks.evidence import packet_of

    settings = settings_near(repo)
    folder = RunFolder.find(settings.home, run_id) if run_id else None
    _write(packet_of(folder, settings, transcripts or (), batch=batch), output, as_json)


@app.command()
def analyze(
    source: PacketArgument,
    analyzer: Annotated[str | None, typer.Option(help="model, claude, codex, qodercli, or a command line.")] = None,
    output: Output = None,
    repo: Repo = Path(),
    as_json: AlwaysJson = False,
) -> None:
    """Ask an analyzer, once, for claims about a packet. They are stored for review."""
    from volks.evidence import AnalyzerFailedError, analyzer_for

    settings = settings_near(repo)
    case = _case(source, settings, as_json)
    chosen = analyzer_for(settings.model_copy(update={"analyzer": analyzer or settings.analyzer}))
    try:
        with _reporting_faults(as_json, EXIT_FAILED):
            stored = case.analyze(chosen)
    except AnalyzerFailedError as error:
        note(f"error: {error}", "red")
        raise typer.Exit(EXIT_FAILED) from None
    _say_stored(case, source)
    _write(stored.analysis, output, as_json)


@app.command()
def validate(
    packet_file: Annotated[Path, typer.Argument(metavar="PACKET", help="A packet file; - reads standard input.")],
    analysis_file: Annotated[Path | None, AnalysisFile] = None,
    as_json: AsJson = False,
) -> None:
    """List every fault of a packet, and of an analysis of it. Exits with 0 if there is none, else with 1."""
    from orchestrator.correlation import InvalidDocumentError, check_analysis, check_packet

    with _reporting_faults(as_json, EXIT_FAILED, stream=sys.stdout):
        given = _read(packet_file, "packet")
        faults = check_analysis(given, _read(analysis_file, "analysis")) if analysis_file else check_packet(given)
        if faults:
            raise InvalidDocumentError(faults)
    if as_json:
        print_json({"valid": True, "faults": []})
    else:
        print("The packet and its analysis are valid" if analysis_file else "The packet is valid")


@app.command()
def store(
    source: PacketArgument, analysis_file: Annotated[Path, AnalysisFile], repo: Repo = Path(), as_json: AsJson = False
) -> None:
    """Store for review an analysis that was written elsewhere, such as by an agent with the skill."""
    case = _case(source, settings_near(repo), as_json)
    with _reporting_faults(as_json, EXIT_FAILED):
        stored = case.store(_read(analysis_file, "analysis"), "imported")
    if as_json:
        print_json({"run_id": case.run_id, "analysis_id": stored.id})
    _say_stored(case, source)


@app.command()
def review(
    source: PacketArgument,
    confirm: Annotated[str | None, typer.Option(metavar="CLAIM", help="This claim is right.")] = None,
    reject: Annotated[str | None, typer.Option(metavar="CLAIM", help="This claim is wrong.")] = None,
    supersede: Annotated[str | None, typer.Option(metavar="CLAIM", help="Replace it: give --by or --note.")] = None,
    by: Annotated[str | None, typer.Option(metavar="CLAIM", help="The claim that takes its place.")] = None,
    remark: Annotated[str, typer.Option("--note", help="Why, in your words.", show_default=False)] = "",
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Show the proposed claims, or confirm, reject or supersede one."""
    from volks.cli.render.claims import print_claims
    from volks.evidence.store import ReviewStatus

    asked: dict[ReviewStatus, str | None] = {"confirmed": confirm, "rejected": reject, "superseded": supersede}
    verdicts = [(_claim_id(claim), status) for status, claim in asked.items() if claim]
    if len(verdicts) > 1 or (not verdicts and (by or remark)):
        raise InputError("Give one of --confirm, --reject and --supersede")
    case = _case(source, settings_near(repo), as_json)
    if verdicts:
        case.ledger.review(*verdicts[0], note=remark, superseded_by=_claim_id(by) if by else None)
    stored, reviews = case.ledger.required_analysis(), case.ledger.reviews()
    stale = stored.packet_digest != case.whole["packetDigest"]
    if stale:
        note("The run has gone on since this analysis was made", "yellow")
    if as_json:
        shown = stored.model_dump(mode="json", exclude={"version", "packet"})
        print_json(shown | {"stale": stale, "reviews": [each.model_dump(mode="json") for each in reviews]})
    elif verdicts:
        print("{} is {}".format(*verdicts[0]))
    else:
        print_claims(stored, reviews)


@app.command()
def skill(
    folder: Annotated[
        Path | None, typer.Argument(help="Where your agent keeps skills, such as .claude/skills.")
    ] = None,
) -> None:
    """Copy the skill that gives an agent the contract and the validator. Without a folder, print its text."""
    from orchestrator.correlation.skill import SKILL, contract, copy_skill

    if folder:
        print(printable(str(copy_skill(folder, shlex.join([sys.executable, "-P", "-m", "volks"])))))
    else:
        print((SKILL / "SKILL.md").read_text(encoding="utf-8"), contract(), sep="\n", end="")


def _case(source: str, settings: "Settings", as_json: bool) -> "Case":
    from volks.evidence.cases import Case, find_run

    if source != "-" and (Path(source).is_dir() or not Path(source).exists()):
        if not (folder := find_run(source, settings)):
            raise InputError(f"{source} is neither a file nor a run; `volks status` lists the runs")
        return Case.of_run(folder, settings)
    with _reporting_faults(as_json, EXIT_BAD_INPUT):
        return Case.of_packet(_read(Path(source), "packet"), settings)


def _say_stored(case: "Case", source: str) -> None:
    note(f"Stored. See the claims with: volks correlate review {case.run_id or shlex.quote(source)}")


def _read(file: Path, name: "DocumentName") -> dict[str, Any]:
    from orchestrator.correlation.reading import MAX_DOCUMENT_BYTES, read_document

    with nullcontext(sys.stdin.buffer) if file == Path("-") else file.open("rb") as stream:
        return read_document(stream.read(MAX_DOCUMENT_BYTES + 1), name)


def _write(document: dict[str, Any], output: Path | None, one_line: bool) -> None:
    text = json.dumps(document, indent=None if one_line else 2)
    if output:
        output.write_text(text + "\n", encoding="ascii")
    else:
        print(text)


@contextmanager
def _reporting_faults(as_json: bool, status: int, stream: TextIO | None = None) -> Iterator[None]:
    from orchestrator.correlation import InvalidDocumentError

    try:
        yield
    except InvalidDocumentError as error:
        if as_json:
            print_json({"valid": False, "faults": [fault.model_dump() for fault in error.faults]})
        else:
            print(*(printable(str(fault)) for fault in error.faults), sep="\n", file=stream or sys.stderr)
            note(f"The {error.faults[0].document} is invalid: {counted(len(error.faults), 'fault')}", "red")
        raise typer.Exit(status) from None


def _claim_id(name: str) -> str:
    return "claim:" + name.strip().lower().removeprefix("claim:")
