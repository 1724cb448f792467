import pickle
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.correlation import InvalidDocumentError, check_analysis, check_packet, labels
from orchestrator.correlation.faults import MAX_FAULTS
from orchestrator.correlation.packets import PREFIXES
from tests.support.evidence import example, sealed

GONE = ...
PACKET, ANALYSIS = example("packet"), example("analysis")
HUNK, TARGET, _ = (unit["ref"] for unit in PACKET["changeUnits"])
DIRECT_EDGE, FILE = PACKET["observedEdges"][0]["ref"], PACKET["files"][0]["ref"]
HUNK_EDGE = ANALYSIS["claims"][1]["evidenceRefs"][1]


def changed(name, changes):
    """The example with a new value at each path, which is written as `claims.0.reason`."""
    document = example(name)
    for path, value in changes.items():
        *parents, last = (int(step) if step.isdigit() else step for step in path.split("."))
        if value is GONE:
            del reduce(getitem, parents, document)[last]
        else:
            reduce(getitem, parents, document)[last] = value
    return document


def places(faults):
    return [fault.path.removeprefix("$.").replace("[", ".").replace("]", "") for fault in faults]


def paths_in(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in members:
        yield ".".join(map(str, (*path, key)))
        yield from paths_in(inner, (*path, key))


def with_packet(packet_changes, analysis_changes):
    packet = sealed(changed("packet", packet_changes))
    return check_analysis(packet, changed("analysis", {"packetDigest": packet["packetDigest"], **analysis_changes}))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"inputs.0.text": "😀" * 750, "inputs.1.text": " ", "workspace.label": "a\tb\r\n"},
        {"inputs.0.text": "cut in half \ud83d"},
        {"inputs.0.text": "GET /api/users, https://example.com/home/x, app/(shop)/home/page.tsx and **/tmp/*"},
        {"extra": {"score": 1.5, "/home/ada/": [None]}, "files.0.text": 7},
        {"schemaVersion": 1.0, "inputs.0.turnIndex": GONE, "inputs.0.observedAt": "noon"},
        {"observedEdges.0.limitations": None, "observedEdges.1.limitations": GONE, "observedEdges.1.evidenceRefs": []},
        {"changeUnits.0.changeState": "edit-targeted", "changeUnits.0.summary": GONE},
        {"allowedRefs": PACKET["allowedRefs"][::-1]},
    ],
)
def test_what_other_implementations_may_write_is_read(changes):
    packet = sealed(changed("packet", changes))
    assert check_packet(packet) == []
    assert set(labels(packet)) == set(packet["allowedRefs"])


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("kind", "IntentCorrelationPacketV2"),
        ("schemaVersion", True),
        ("schemaVersion", 2),
        ("workspace.label", ""),
        ("inputs.0.text", "😀" * 751),
        ("inputs.0.text", "\x1b[31mred"),
        ("inputs.0.text", "/etc/passwd"),
        ("inputs.0.text", "/root/notes"),
        ("inputs.0.text", "see /home/ada/notes.txt for more"),
        ("inputs.0.text", "use sqlite:////home/ada/shop.db"),
        ("inputs.0.text", "请看/Users/ada/a"),
        ("inputs.0.text", 'open "C:\\Users\\ada"'),
        ("inputs.0.text", "on \\\\server\\share"),
        ("inputs.0.sliceRef", "slice:nothing"),
        ("inputs.0.sliceRef", FILE),
        ("executionSlices.0.inputRef", "input:nothing"),
        ("changeUnits.0.path", "another.py"),
        *(("changeUnits.0.path", path) for path in ("/a", "/home/a", "C:/a", "a/../b", "a//b", "./a", "a\\b", "a/")),
        ("changeUnits.0.fileRef", HUNK),
        ("changeUnits.1.changeState", "content-changed"),
        ("validations.0.outcome", "ok"),
        ("observedEdges.0.strength", "inferred"),
        ("observedEdges.0.predicate", "implements"),
        ("observedEdges.0.evidenceRefs", GONE),
        ("observedEdges.0.evidenceRefs.0", "file:nothing"),
        ("allowedRefs", PACKET["allowedRefs"][1:]),
        ("limitations", ["x"] * 65),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_packets_fault_is_found_at_its_place(path, value):
    assert places(check_packet(sealed(changed("packet", {path: value})))) == [path]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("packetDigest", "sha256:" + "0" * 64),
        ("overallScore", 0.9),
        ("claims.0.subject_ref", HUNK),
        ("claims.0.confidence.SCORE", 1),
        ("claims.0.confidence.changeFit", 0.5),
        ("claims.0.reviewStatus", "confirmed"),
        ("intentProposals.0.reviewStatus", "approved"),
        ("intentProposals.0.sourceRefs", [HUNK]),
        ("claims", []),
        ("claims.0.id", "claim:a\n"),
        ("claims.1.id", ANALYSIS["claims"][0]["id"]),
        ("claims.0.predicate", "causes"),
        ("claims.0.predicate", "implements"),
        ("claims.0.objectRef", HUNK),
        ("claims.0.reason", "x" * 801),
        ("claims.0.reason", "It edits /tmp/x"),
        ("claims.0.limitations", []),
        ("claims.0.alternatives", None),
        ("claims.0.counterEvidenceRefs", None),
        ("claims.0.counterEvidenceRefs", [HUNK] * 65),
        ("claims.2.alternatives.0.weight", "high"),
        ("claims.1.evidenceRefs", []),
        ("claims.1.evidenceRefs", [DIRECT_EDGE, FILE]),
        ("claims.1.evidenceRefs.1", ANALYSIS["intentProposals"][0]["id"]),
        ("claims.1.evidenceStrength", "direct"),
        ("unassignedRefs.0", HUNK),
        ("unresolved.0.evidenceRefs", []),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_an_analysiss_fault_is_found_at_its_place(path, value):
    assert places(check_analysis(PACKET, changed("analysis", {path: value}))) == [path]


def test_an_edit_target_implements_nothing_but_may_be_incidental():
    claim = {"claims.1.subjectRef": TARGET, "claims.1.evidenceRefs": [TARGET], "unassignedRefs": []}
    assert places(with_packet({}, claim)) == ["claims.1.predicate"]
    assert with_packet({}, claim | {"claims.1.predicate": "incidental"}) == []


def test_an_unrelated_edge_lends_no_strength():
    claim = {"claims.1.evidenceRefs": [HUNK, DIRECT_EDGE], "claims.1.evidenceStrength": "direct"}
    assert places(with_packet({}, claim)) == ["claims.1.evidenceStrength"]
    assert with_packet({"observedEdges.0.evidenceRefs": [HUNK]}, claim) == []


def test_a_correlated_edge_is_no_observation():
    weakened = {"observedEdges.1.strength": "correlated"}
    assert places(with_packet(weakened, {"claims.1.evidenceRefs": [HUNK_EDGE]})) == ["claims.1.evidenceStrength"]


def test_a_failed_validation_satisfies_nothing():
    claim = {"claims.3.predicate": "satisfies"}
    assert with_packet({}, claim) == []
    assert places(with_packet({"validations.0.outcome": "failed"}, claim)) == ["claims.3.predicate"]


def test_an_empty_result_fits_only_a_packet_without_inputs():
    empty = {"intentProposals": [], "claims": [], "unassignedRefs": [], "unresolved": []}
    assert places(with_packet({}, empty)) == ["intentProposals"]
    assert with_packet({name: [] for name in (*PREFIXES, "allowedRefs")}, empty) == []


def test_refs_are_unique_and_an_artifacts_path_is_not_null():
    twice = {"files": [*PACKET["files"], PACKET["files"][0]], "allowedRefs": [*PACKET["allowedRefs"], FILE]}
    assert places(with_packet(twice, {})) == ["files.3.ref", f"allowedRefs.{len(PACKET['allowedRefs'])}"]
    artifact = {"ref": "artifact:a", "label": "A", "path": None}
    added = {"artifacts": [artifact], "allowedRefs": [*PACKET["allowedRefs"], "artifact:a"]}
    assert places(with_packet(added, {})) == ["artifacts.0.path"]


def test_every_fault_is_listed_even_within_one_claim():
    changes = {"claims.0.reason": GONE, "claims.0.subjectRef": "input:x", "claims.0.confidence": [], "unresolved": 1}
    faults = check_analysis(PACKET, changed("analysis", changes))
    assert sorted(places(faults)) == sorted(changes)
    assert "analysis $.claims[0].reason: is missing" in map(str, faults)
    assert pickle.loads(pickle.dumps(InvalidDocumentError(faults))).faults == faults


def test_half_a_surrogate_pair_is_a_fault_in_a_key_or_a_fixed_word():
    assert places(check_analysis(PACKET, changed("analysis", {"claims.0.\ud800": 1}))) == ["claims.0"]
    assert places(check_analysis(PACKET, changed("analysis", {"kind": "\ud800"}))) == ["kind"]


def test_size_depth_and_the_list_of_faults_are_bounded():
    assert "larger than" in check_packet(sealed(PACKET | {"extra": "é" * 500_000}))[0].message
    assert "nested" in check_packet(PACKET | {"extra": reduce(lambda inner, _: [inner], range(5_000), [])})[0].message
    assert len(check_packet(PACKET | {"files": [0] * 5_000})) == MAX_FAULTS + 1


JUNK = st.sampled_from([None, True, 0, 2.5, "", "\0", "x" * 2_000, "see /home/ada/x", [None], [[]], {}, {"a": []}])


@settings(max_examples=150)
@given(st.sampled_from(list(paths_in(ANALYSIS))), JUNK)
def test_any_junk_in_an_analysis_is_reported_where_it_is(path, value):
    faults = check_analysis(PACKET, changed("analysis", {path: value}))
    assert any(place.startswith(path) for place in places(faults))


def test_no_key_of_an_analysis_is_optional():
    for path in paths_in(ANALYSIS):
        if not path[-1].isdigit():
            assert path in places(check_analysis(PACKET, changed("analysis", {path: GONE})))


@settings(max_examples=150)
@given(st.sampled_from(list(paths_in(PACKET))), JUNK | st.just(GONE) | st.sampled_from(PACKET["allowedRefs"]))
def test_any_change_to_a_packet_breaks_its_digest_and_never_the_validator(path, value):
    packet = changed("packet", {path: value})
    assert packet == PACKET or "packetDigest" in places(check_packet(packet))
    resealed = sealed(packet)
    faults = check_analysis(resealed, ANALYSIS | {"packetDigest": resealed["packetDigest"]})
    assert faults or labels(resealed)
