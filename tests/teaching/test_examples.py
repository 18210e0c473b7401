import runpy

import nbformat
import pytest

from tests.teaching.notebooks import EXAMPLES, SCRIPTS, notebook_of

SAYS = {
    "tire_wear": "−7.2806",
    "house_prices": "rooms",
    "power_and_temperature": "15.870",
    "hours_and_passing": "1.5046",
    "tumour_doses": "median effective concentration",
    "stock_beta": "covers its target",
    "sunspot_forecast": "1.375",
    "own_estimator": "Least squares has variance 0.0070",
    "finding_slips": "2 refuted",
}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_script_runs(script, monkeypatch, capsys, pyplot):
    monkeypatch.chdir(EXAMPLES)
    runpy.run_path(str(script), run_name="__main__")
    assert SAYS[script.stem] in capsys.readouterr().out
    assert bool(pyplot.get_fignums()) == ("plt.show()" in script.read_text(encoding="utf-8"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_notebook_is_its_script_and_runs(script, monkeypatch, pyplot):
    text = script.with_suffix(".ipynb").read_text(encoding="utf-8")
    assert text == notebook_of(script), "run: python -m tests.teaching.notebooks"
    nbformat.validate(notebook := nbformat.reads(text, 4))
    monkeypatch.chdir(EXAMPLES)
    names = {"display": (shown := []).append}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert any(hasattr(result, "_repr_markdown_") for result in shown)
