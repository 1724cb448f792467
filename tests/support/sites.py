"""Sites for tests."""

import os
import shutil
import subprocess
from pathlib import Path

import volks
from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.site import assess_site_intent
from tests.support.parts import program
from tests.support.repos import write_files

EXAMPLE = Path(volks.__file__).parent / "examples" / "site"


def copy_example(folder, files=None):
    return write_files(Path(shutil.copytree(EXAMPLE, folder)), files or {})


def ask(root, request, model=None):
    """Makes the change in place. Returns the assessment and the changed files' text, None for a deleted one."""
    assessment = assess_site_intent(root, request, model)
    assert not assessment.refusal, assessment.refusal
    changed = outcome(assessment.plan, folder_reader(root))
    for path, file in changed.items():
        if file:
            write_files(root, {path: file.content})
        else:
            (root / path).unlink()
    return assessment, {path: file and file.content.decode() for path, file in changed.items()}


def refusal(root, request):
    assessment = assess_site_intent(root, request)
    assert not assessment.plan.actions
    return assessment.refusal


def build(root, destination):
    command = [program("jekyll"), "build", "-q", "--disable-disk-cache", "--strict_front_matter", "-d", destination]
    subprocess.run(command, cwd=root, check=True, env={**os.environ, "LC_ALL": "C.UTF-8"})
    return destination
