import json

import pytest

import derive
from derive.cli import main

TEXT = "So $(a+b)^2 = a^2 + b^2$ and $a + a = 2a$.\nLet $c = \\nosuch <script>$, $d = \\nosuch$.\n"


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,1.md").write_text(TEXT)
    return "a,1.md"


def test_text_points_at_the_slip_and_counts_the_rest(notes, capsys):
    assert main(["check", notes]) == 1
    first, source, caret, *rest = capsys.readouterr().out.split("\n")
    assert first.startswith("a,1.md:1:15: refuted")
    assert source[caret.index("^") :].startswith("a^2 + b^2$")
    assert "4 links in 1 file: 1 proved, 1 refuted, 0 undecided, 2 unreadable" in "".join(rest)
    assert "nosuch" not in "".join(rest)
    main(["check", notes, "--verbose"])
    assert r"\nosuch is not known" in capsys.readouterr().out


def test_only_a_refutation_fails_the_run(tmp_path):
    (tmp_path / "a.md").write_text(r"$a = \nosuch$")
    assert main(["check", str(tmp_path)]) == 0
    assert main(["check", str(tmp_path / "b.md")]) == 2


def test_json_and_annotations(notes, capsys):
    main(["check", notes, "--format", "json"])
    assert json.loads(capsys.readouterr().out) == json.loads(derive.check(notes).render("json"))
    main(["check", notes, "--format", "github"])
    annotation, summary = capsys.readouterr().out.splitlines()
    assert annotation.startswith("::error file=a%2C1.md,line=1,col=15,title=")
    assert "%0ACounterexample" in annotation
    assert summary.startswith("4 links")


def test_the_page_marks_each_link_and_keeps_text_as_text(notes):
    html = derive.check(notes).render("html")
    assert all(word in html for word in ("Proved", "Refuted", "Unreadable", "<math"))
    assert "<script>" not in html


def test_a_checked_file_is_never_overwritten(notes, tmp_path):
    with pytest.raises(derive.DeriveError, match="would be lost"):
        derive.check(tmp_path).save(notes)
    assert (tmp_path / notes).read_text() == TEXT


def test_progress_is_reported(notes):
    calls = []
    derive.check(notes, progress=lambda *call: calls.append(call))
    assert calls == [(notes, 0, 2), (notes, 1, 2)]
