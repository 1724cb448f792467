"""`volks demo`."""

import shlex
import sys
from pathlib import Path

from volks.cli import run_options as flags
from volks.cli.common import AsJson, note

INTENT = "Rename calc_total in shop/pricing.py to order_total"


def demo(in_process: flags.InProcess = False, as_json: AsJson = False) -> None:
    """Copy a small example repository to a temporary folder, and carry out a real change in it."""
    from volks.cli.following import start_run
    from volks.cli.render.outcome import conclude
    from volks.client.preparation import prepare
    from volks.config.settings import load_settings
    from volks.protocol.messages import Options

    repo = _copy_example()
    note(f'Example repository: {repo}\n$ volks run "{INTENT}" --allow-breaking', "bold")
    # The example's tests use unittest, so that the demo needs nothing installed beside Volks.
    settings = load_settings(repo, test_command=shlex.join([sys.executable, "-m", "unittest"]))
    request = prepare(settings, INTENT, Options(allow_breaking=True))
    conclude(start_run(settings, request, own_team=True, on_ray=not in_process, ask=False), as_json)


def _copy_example() -> Path:
    import shutil
    import tempfile

    from orchestrator.git import git
    from orchestrator.vcs.repository import FALLBACK_IDENTITY, identity_variables

    repo = Path(tempfile.mkdtemp(prefix="volks-demo-")) / "shop"
    example = Path(__file__).parents[2] / "examples/shop"
    shutil.copytree(example, repo, ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copyfile)
    for folder in (repo, *filter(Path.is_dir, repo.rglob("*"))):
        folder.chmod(0o755)  # The installed copy may be read-only.
    git(repo, "init", "--quiet", "--initial-branch=main")
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--no-gpg-sign", "-m", "Open the shop", env=identity_variables(FALLBACK_IDENTITY))
    return repo
