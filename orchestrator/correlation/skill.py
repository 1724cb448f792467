"""The skill: a folder that gives any agent the contract, an example and the validator."""

from pathlib import Path

from orchestrator.errors import InputError

PLUGIN = Path(__file__).with_name("plugin")
SKILL = PLUGIN / "skills" / "intent-correlation-analysis"

_SCRIPT = Path("scripts", "validate")


def contract() -> str:
    return (SKILL / "references" / "contract.md").read_text(encoding="utf-8")


def copy_skill(parent: Path, validator: str) -> Path:
    """Makes the skill's folder in `parent`. Its script will run `validator`, a command line, in place of `volks`."""
    folder = parent / SKILL.name
    files = {path.relative_to(SKILL): path.read_text(encoding="utf-8") for path in SKILL.rglob("*") if path.is_file()}
    files[_SCRIPT] = files[_SCRIPT].replace("exec volks", f"exec {validator}")
    for name, text in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != text.encode():
            raise InputError(f"{folder / name} differs from the skill's own; remove the folder first")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    (folder / _SCRIPT).chmod(0o755)
    return folder
