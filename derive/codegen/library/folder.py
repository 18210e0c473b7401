"""The folder `numeric/generated`. Nothing here imports it, so it can be written when it is gone."""

from collections.abc import Mapping
from difflib import unified_diff
from pathlib import Path

from derive.codegen.library.printing import NOTICE, module_text
from derive.codegen.library.tables import MODULES

FOLDER = Path(__file__).parents[3] / "numeric" / "generated"
REMEDY = "numeric/generated is not what the derivations give. Run `derive generate`."
_PACKAGE = f'"""The statistical formulas, one module for each topic.\n\n{NOTICE}\n"""\n'


def generated_files() -> dict[str, str]:
    return {"__init__.py": _PACKAGE} | {module.file: module_text(module) for module in MODULES}


def differences(files: Mapping[str, str], folder: Path) -> str:
    """A diff from the folder to the files, which is empty if the folder is up to date."""
    present = _present(folder)
    lines: list[str] = []
    for name in _stale(files, present):
        sides = [side.get(name, "").splitlines() for side in (present, files)]
        labels = [name if name in side else "(no file)" for side in (present, files)]
        diff = list(unified_diff(sides[0], sides[1], labels[0], labels[1], lineterm=""))
        lines += diff or [f"--- {labels[0]}", f"+++ {labels[1]}"]
    return "\n".join(lines)


def write(files: Mapping[str, str], folder: Path) -> list[str]:
    """Brings the folder up to date, and gives the names of the files written or removed."""
    folder.mkdir(exist_ok=True)
    stale = _stale(files, _present(folder))
    for name in stale:
        if name in files:
            (folder / name).write_text(files[name], encoding="utf-8", newline="\n")
        else:
            (folder / name).unlink()
    return stale


def _present(folder: Path) -> dict[str, str]:
    return {path.name: path.read_text("utf-8", "replace") for path in folder.glob("*.py")}


def _stale(files: Mapping[str, str], present: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*files, *present} if files.get(name) != present.get(name))
