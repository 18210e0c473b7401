import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import derive
from derive.cli import main
from derive.data.bundled import bundled_path

PAGES = [Path(__file__).parents[2] / "docs" / name for name in ("fitting.md", "data.md")]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


def run(capsys, line):
    status = main(shlex.split(line))
    return status, *capsys.readouterr()


@pytest.mark.parametrize("line", re.findall(r"^derive (.*)$", MANUAL, re.MULTILINE))
def test_the_commands_of_the_manual_run(capsys, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, error = run(capsys, f"{line} --format json")
    assert status == (json.loads(out).get("verdict") == "refuted"), error
    assert run(capsys, line)[0] == status


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL))
def test_the_python_of_the_manual_runs(capsys, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out


def test_the_summary_in_the_manual_is_current(capsys):
    assert run(capsys, 'fit tire "depth ~ mileage"')[1] in MANUAL


def test_options_reach_the_analyses(capsys):
    line = 'fit plants "height ~ water + soil" --levels soil=sand,loam,clay --level 0.9'
    found = json.loads(run(capsys, f"{line} --predict water=20,30,soil=clay --format json")[1])
    fit = derive.fit("height ~ water + soil", "plants", levels={"soil": ["sand", "loam", "clay"]})
    assert found["terms"][2:] == ["soilloam", "soilclay"]
    assert (
        found["predictions"]
        == fit.predict({"water": [20, 30], "soil": "clay"}, level=0.9).to_dict()
    )


def test_a_fit_shows_its_derivation(capsys):
    status, out, _ = run(capsys, 'fit tire "depth ~ mileage" --derivation --format json')
    assert status == 0
    assert json.loads(out)["steps"] == derive.topic("sse-minimization").to_dict()["steps"]


def test_a_mistake_is_a_message(capsys):
    status, out, error = run(capsys, 'fit tire "depth ~ milage"')
    assert (status, out) == (2, "")
    assert "Did you mean mileage?" in error


def test_the_table_is_not_overwritten(capsys, tmp_path):
    path = Path(shutil.copy(bundled_path("tire"), tmp_path / "tire.txt"))
    assert run(capsys, f'fit "{path}" "depth ~ mileage" --anova -o "{path}"')[0] == 2
    assert path.read_bytes() == bundled_path("tire").read_bytes()


def test_a_small_fit_loads_no_heavy_library():
    code = "import sys, derive; str(derive.fit('depth ~ mileage', 'tire')); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "numpy" in loaded.stdout.split()
    assert not {"polars", "pandas", "sympy", "scipy.stats", "flint"} & set(loaded.stdout.split())
