import re
import shutil

import pytest

import derive
from derive.render.breaking import columns
from tests.render.programs import pdflatex


@pytest.mark.parametrize("name", derive.topics())
def test_a_topic_exports_in_every_format(name, tmp_path):
    topic = derive.topic(name)
    for ending in ("html", "pdf", "tex", "md", "ipynb", "json", "txt"):
        topic.save(tmp_path / f"topic.{ending}", detail="full")
    text = (tmp_path / "topic.txt").read_text(encoding="utf-8")
    assert max(map(columns, text.splitlines())) <= 100
    # Maths that failed to convert would be left as LaTeX.
    assert not re.search(r"[\\$]", text)
    assert not re.search(r"<code>[^<]*\\", (tmp_path / "topic.html").read_text(encoding="utf-8"))
    if shutil.which("pdflatex") and shutil.which("pdftotext"):
        assert "Result" in pdflatex(tmp_path / "topic.tex")
