"""Transcripts as the two agents write them, and analyses that fit a packet."""

import json
import shlex
import sys
import textwrap

from orchestrator.correlation import packet_digest
from orchestrator.correlation.skill import SKILL

ROOT = "/home/ada/shop"


def example(name):
    return json.loads((SKILL / "examples" / f"{name}.json").read_text())


def sealed(packet):
    return packet | {"packetDigest": packet_digest(packet)}


def analysis_of(packet):
    """The smallest valid one."""
    asked = packet["inputs"][0]["ref"]
    analysis = example("analysis") | {"packetDigest": packet["packetDigest"], "unassignedRefs": [], "unresolved": []}
    analysis["intentProposals"] = [analysis["intentProposals"][0] | {"sourceRefs": [asked]}]
    about_the_input = {"subjectRef": asked, "evidenceRefs": [asked], "evidenceStrength": "observed"}
    analysis["claims"] = [analysis["claims"][0] | about_the_input | {"id": name} for name in ("claim:a", "claim:b")]
    return analysis


def stand_in(folder, body=""):
    """An analyzer command that runs `body`, and then prints `analysis`, which is valid for `packet`."""
    script = folder / "analyzer.py"
    template = analysis_of(example("packet"))
    script.write_text(
        "import json, os, sys, time\nprompt = sys.stdin.read()\n"
        "packet = json.loads(prompt.splitlines()[-1])\n"
        f"text = {json.dumps(template)!r}.replace({template['packetDigest']!r}, packet['packetDigest'])\n"
        f"analysis = json.loads(text.replace({template['claims'][0]['subjectRef']!r}, packet['inputs'][0]['ref']))\n"
        f"{textwrap.dedent(body)}\nprint(json.dumps(analysis))\n"
    )
    return shlex.join([sys.executable, "-S", str(script)])


def changes_in(packet):
    return [(unit["path"], unit["changeState"], unit["summary"]) for unit in packet["changeUnits"]]


def write_transcript(path, *records, cwd=ROOT):
    """Takes records and lists of records, and stamps them a minute apart."""
    flat = [record for each in records for record in (each if isinstance(each, list) else [each])]
    stamped = [
        {"timestamp": f"2026-03-02T{9 + n // 60:02}:{n % 60:02}:00Z", "sessionId": path.stem, "cwd": cwd} | record
        for n, record in enumerate(flat)
    ]
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in stamped), encoding="utf-8")
    return path


def says(content, **flags):
    return {"type": "user", "message": {"role": "user", "content": content}, **flags}


def uses(call, tool, path=None):
    arguments = {"file_path": path} if path else {"command": "pytest"}
    block = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
    return {"type": "assistant", "message": {"role": "assistant", "content": [block]}}


def returns(call, report=None, **fields):
    return says([{"type": "tool_result", "tool_use_id": call, "content": "", **fields}], toolUseResult=report)


def edits(call, path, line=1, added=1, removed=1):
    lines = ["-FILE CONTENT"] * removed + ["+FILE CONTENT"] * added
    hunk = {"oldStart": line, "oldLines": removed, "newStart": line, "newLines": added, "lines": lines}
    return [uses(call, "Edit", path), returns(call, {"filePath": path, "structuredPatch": [hunk]})]


def creates(call, path):
    report = {"type": "create", "filePath": path, "content": "FILE CONTENT", "structuredPatch": []}
    return [uses(call, "Write", path), returns(call, report)]


def codex(line_type, **payload):
    return {"type": line_type, "payload": payload}
