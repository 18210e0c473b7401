"""`numeric/generated` is what the derivations give, and nothing unproved gets into it."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from derive.catalogue.index import derivation_of
from derive.cli import main
from derive.codegen.library import folder, routines
from derive.codegen.library.printing import module_text
from derive.codegen.library.routines import GenerationError, module, result, routine
from derive.codegen.library.tables import MODULES
from derive.core.expr import Relation
from derive.steps.rules import Rule

SLOPE = routine("slope", result("b_1"), "S_xy", "S_xx")


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The command, on a folder of its own and with one module to write."""
    monkeypatch.setattr(folder, "FOLDER", tmp_path / "generated")
    monkeypatch.setattr(folder, "MODULES", MODULES[:1])
    assert main(["generate"]) == 0
    return folder.FOLDER


def test_the_generated_folder_is_up_to_date():
    diff = folder.differences(folder.generated_files(), folder.FOLDER)
    if diff:
        pytest.fail(f"{diff}\n\n{folder.REMEDY}", pytrace=False)


def test_generating_needs_neither_the_folder_nor_one_hash_seed(tmp_path, monkeypatch):
    root = folder.FOLDER.parents[1]
    for package in ("derive", "numeric"):
        shutil.copytree(
            root / package, tmp_path / package, ignore=shutil.ignore_patterns("generated")
        )
    program = """
from derive.cli import main
from derive.codegen.library import folder
folder.MODULES = [m for m in folder.MODULES if m.topic in ("anova-identity", "")]
raise SystemExit(main(["generate"]))
"""
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    for name in ("anova_identity.py", "definitions.py", "__init__.py"):
        written = tmp_path / "numeric" / "generated" / name
        assert written.read_text("utf-8") == (folder.FOLDER / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("sse_minimization.py", "slope = 1\n", "-slope = 1"),
        ("sse_minimization.py", None, "+def slope("),
        ("stray.py", "", "--- stray.py"),
    ],
)
def test_a_stale_folder_is_reported_then_mended(copy, capsys, name, text, shown):
    fresh = {path.name: path.read_bytes() for path in copy.iterdir()}
    if text is None:
        (copy / name).unlink()
    else:
        (copy / name).write_text(text)
    with pytest.raises(SystemExit) as stopped:
        main(["generate", "--check"])
    printed = capsys.readouterr().out
    assert stopped.value.code == 1
    assert shown in printed
    assert "Run `derive generate`" in printed
    assert {path.name: path.read_bytes() for path in copy.iterdir()} != fresh

    assert main(["generate"]) == main(["generate", "--check"]) == 0
    assert {path.name: path.read_bytes() for path in copy.iterdir()} == fresh


def test_the_code_follows_the_derivation(monkeypatch):
    record = derivation_of("sse-minimization")
    slope = record.results[0]
    doubled = Relation(slope.statement.left, "=", 2 * slope.statement.right)
    changed = replace(record, results=(replace(slope, statement=doubled),))
    assert "return S_xy / S_xx" in module_text(module("sse-minimization", SLOPE))
    monkeypatch.setattr(routines, "derivation_of", lambda _: changed)
    assert "return 2 * (S_xy / S_xx)" in module_text(module("sse-minimization", SLOPE))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rules": (Rule(lambda expr, _: -expr, reason="A slip."),)}, "is not proved equal"),
        ({"source": result("b_2")}, "has no result 'b_2'"),
        ({"arguments": ("S_xy", "S_xx", "b_0")}, "does not use b_0"),
        ({"arguments": ("S_xy",)}, "needs a value for x"),
    ],
)
def test_a_row_that_does_not_fit_its_derivation_is_refused(change, message):
    with pytest.raises(GenerationError, match=f"slope in sse_minimization.py: .*{message}"):
        module_text(module("sse-minimization", replace(SLOPE, **change)))
