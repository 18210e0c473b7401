import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy

import derive
from derive.api.result import recorded
from derive.core.errors import DeriveError
from derive.render.page import Page, Prose
from tests.render.samples import Shown

PAGE = Page("Title", (Prose(r"About $\beta$."),))


@recorded
def pretend(*args, **keywords):
    return Shown(PAGE)


def test_a_result_prints_and_shows_in_jupyter():
    assert str(pretend()) == repr(pretend()) == "Title\n═════\n\nAbout β."
    assert pretend()._repr_markdown_() == "# Title\n\nAbout $\\beta$.\n"


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.HTML", b"<!DOC"), ("a.pdf", b"%PDF"), ("a.tex", b"\\document"), ("a.md", b"# Title")],
)
def test_the_ending_picks_the_format(tmp_path, name, start):
    pretend().save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "advice"), [("a.docx", ".html"), ("a.py", "derivation"), ("no/a.md", "no folder")]
)
def test_what_cannot_be_saved_is_explained(tmp_path, name, advice):
    with pytest.raises(DeriveError, match=advice):
        pretend().save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_an_input_is_never_overwritten(tmp_path, monkeypatch):
    notes = tmp_path / "notes.md"
    notes.write_text("mine")
    (tmp_path / "link.md").symlink_to(notes)
    monkeypatch.chdir(tmp_path)
    result = pretend("x" * 5000, data="notes.md")
    monkeypatch.chdir(tmp_path.parent)
    for target in (notes, tmp_path / "link.md"):
        with pytest.raises(DeriveError, match="is an input"):
            result.save(target)
    assert notes.read_text() == "mine"


def test_an_interrupted_save_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupted(path, content):
        path.write_text("hal")
        raise KeyboardInterrupt

    (tmp_path / "a.md").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pretend().save(tmp_path / "a.md")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def run_notebook(path, monkeypatch):
    """The arguments with which the notebook's code calls the function."""
    monkeypatch.setattr(derive, "pretend", lambda *a, **k: (a, k), raising=False)
    exec("".join(json.loads(path.read_text("utf-8"))["cells"][-1]["source"]), scope := {})
    return scope["result"]


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_a_notebook_repeats_the_call(tmp_path, monkeypatch, table):
    data = table({"it's": np.array([1.5, np.inf]), "g": ["a", "b"]})
    pretend("a \\ 'b'", sympy.Symbol("x") ** 2, data=data, order=None).save(tmp_path / "a.ipynb")
    assert run_notebook(tmp_path / "a.ipynb", monkeypatch) == (
        ("a \\ 'b'", "x^2"),
        {"data": {"it's": [1.5, np.inf], "g": ["a", "b"]}},
    )


def test_a_notebook_finds_its_data_from_its_own_folder(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (tmp_path / "class.csv").touch()
    pretend(data=tmp_path / "class.csv").save(tmp_path / "out/a.ipynb")
    assert run_notebook(tmp_path / "out/a.ipynb", monkeypatch) == ((), {"data": "../class.csv"})
