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


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit tire", "columns of tire are mileage, depth"),
        ("fit tire depth ~ mileage", "quotes"),
        ("fit tire depth~mileage --anva", "try --anova"),
        ("fit tire depth~mileage --plot qq", "-o plot.png"),
        ("ridge", "show ridge"),
        ("mle x_i~Poisson(m) --data tire", "--columns x="),
        ("mle x_i~Poisson(m) --data tire --columns z=depth", "takes no z"),
        ("mle x_i~Poisson(m) --columns x=depth", "Give --data"),
    ],
)
def test_a_newcomers_slip_gets_a_short_remedy(capsys, line, words):
    try:
        status = main(line.split())
    except SystemExit as stop:
        status = stop.code
    error = capsys.readouterr().err
    assert status == 2 and words in error and error.count("\n") <= 2


def test_a_typed_model_runs_on_a_table(capsys):
    line = 'least-squares "y_i = a + b x_i" --data tire --columns "x=sqrt(mileage),y=depth"'
    found = json.loads(run(capsys, f"{line} --format json")[1])["estimates"]
    fit = derive.fit("depth ~ sqrt(mileage)", "tire")
    assert found["coef"] + found["se"] == pytest.approx([*fit.coef, *fit.se])


def test_a_typed_model_takes_constants_and_drops_missing_rows(tmp_path):
    (path := tmp_path / "seeds.txt").write_text("tray,came up\na,3\nb,\nc,5\n")
    model = derive.maximum_likelihood("x_i ~ Binomial(m, p)", params="p")
    found = model.estimate(path, columns={"x": "came up", "m": 10})
    assert found.to_dict()["estimates"]["coef"] == pytest.approx([0.4])
    assert "1 row dropped" in str(found)
    with pytest.raises(derive.DeriveError, match="is an input"):
        found.save(path)


@pytest.mark.parametrize("line", ["show sse-minimization", 'verify "b_1 = 0.500"'])
def test_every_command_that_reads_a_table_takes_its_decimal_mark(capsys, line, tmp_path):
    (path := tmp_path / "t.csv").write_text("x;y\n1;1,000\n2;2,250\n3;2,000\n")
    line = f'{line} --data "{path}" --model "y ~ x"'
    assert "--decimal" in run(capsys, line)[2]
    assert run(capsys, f"{line} --decimal ,")[0] == 0


@pytest.mark.parametrize(
    "line",
    [
        "fit tire depth~mileage --predict in.txt",
        "fit tire depth~mileage --family ar --forecast in.txt",
        "check empty.md --macros in.txt",
    ],
)
def test_a_second_input_is_not_overwritten(capsys, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("mileage\n36\n")
    Path("empty.md").write_text("$1 = 1$")
    assert "is an input" in run(capsys, f"{line} -o in.txt")[2]
    assert Path("in.txt").read_text() == "mileage\n36\n"


@pytest.mark.skipif(sys.platform == "win32", reason="has no name for standard input")
def test_a_file_on_standard_input_is_not_overwritten(tmp_path):
    path = Path(shutil.copy(bundled_path("tire"), tmp_path / "tire.txt"))
    code = "import sys, derive.cli; sys.exit(derive.cli.main())"
    with path.open() as file:
        command = [sys.executable, "-c", code, "fit", "-", "depth ~ mileage", "-o", path]
        assert subprocess.run(command, stdin=file, check=False).returncode == 2
    assert path.read_bytes() == bundled_path("tire").read_bytes()
