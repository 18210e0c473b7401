import html
import json
import re
import sys

import nbformat
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from derive.core.errors import DeriveError
from derive.notation.printer import latex
from derive.render.breaking import columns
from derive.render.formats import Options
from derive.render.mathml import as_unicode, mathml
from derive.render.page import Line, Page, Prose, Steps, Verbatim, display
from tests.render import browser
from tests.render.programs import needs, pdflatex, text_of
from tests.render.samples import ABROAD, AWKWARD, EVERY_NODE, Shown, sample_page

SAMPLE = Shown(sample_page())
needs_browser = pytest.mark.skipif(not browser.CHROMIUM, reason="needs Chromium")


def prose(text):
    return Shown(Page("Title", (Prose(text),)))


@pytest.mark.parametrize("width", [100, 84])
def test_the_terminal_is_never_overrun(width):
    rows = SAMPLE.rendered("text", Options(width=width)).decode().splitlines()
    assert width - 10 < max(map(columns, rows)) <= width


def test_a_chain_lines_up_in_the_terminal():
    assert (
        "  [definition] The spread of x.\n"
        " (1)  S_xx = Σ(xᵢ − x̄)²\n"
        "  ✓ Multiply out.\n"
        "           = Σxᵢ² − 2x̄Σxᵢ + nx̄²\n"
    ) in str(SAMPLE)


def test_colour_changes_nothing_else():
    coloured = SAMPLE.rendered("text", Options(colour=True)).decode()
    assert "\x1b[" in coloured
    assert re.sub("\x1b\\[[\\d;]*m", "", coloured) == SAMPLE.render()


def test_a_name_cannot_send_commands_to_the_terminal():
    assert "\x1b" not in str(prose(Verbatim("red\x1b[31m")))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\hat{\beta}_1 = S_{xy}/S_{xx}", "β̂₁ = S_xy/S_xx"),
        (r"\sum_{i=1}^{n} (x_i - \bar x)^2 \ge 0", "Σ(xᵢ − x̄)² ≥ 0"),
        (r"\frac{a + b}{n - 1}", "(a + b)/(n − 1)"),
        (r"\frac{1}{n} \sum x_i", "(1/n)Σxᵢ"),
        (r"\frac{\sigma^2}{2n}", "σ²/(2n)"),
        (r"(\mathbf{X}'\mathbf{X})^{-1}", "(X′X)⁻¹"),
        (r"\operatorname{Var}(b_1) = -\log p_i", "Var(b₁) = −log pᵢ"),
        (r"\chi^2_{n-2}", "χₙ₋₂²"),
        (r"\frac{\partial \mathrm{SSE}(a, b)}{\partial a}", "∂SSE(a, b)/∂a"),
        (r"\frac{S_{xz}}{I(\lambda)}", "S_xz/I(λ)"),
        (r"\frac{1}{n(n - 1)}", "1/(n(n − 1))"),
        (r"\sqrt{1 - r^2}", "√(1 − r²)"),
        (r"\phi_1, \ldots, \phi_p", "φ₁, …, φₚ"),
        (r"\nonsense{", r"\nonsense{"),
    ],
)
def test_maths_in_prose_becomes_unicode(source, expected):
    assert as_unicode(source) == expected


@pytest.mark.parametrize("expr", EVERY_NODE, ids=latex)
def test_every_node_converts_to_mathml(expr):
    assert mathml(latex(expr))


def test_user_text_stays_text_in_markdown():
    markdown = MarkdownIt().enable(["table", "strikethrough"]).use(dollarmath_plugin)
    shown = markdown.render(prose(Verbatim("1. " + AWKWARD)).render("markdown"))
    paragraph = re.search("<p>(.*)</p>", shown)[1].replace("<span>$</span>", "$")
    assert "<" not in paragraph
    assert html.unescape(paragraph) == "1. " + AWKWARD


def test_markdown_tables_keep_their_cells():
    shown = MarkdownIt().enable("table").render(SAMPLE.render("markdown"))
    assert re.search("<thead>.*?</thead>", shown, re.DOTALL)[0].count("</th>") == 3


def test_user_text_stays_text_in_html():
    markup = SAMPLE.render("html")
    assert markup.count(html.escape(AWKWARD)) == 3
    assert "<c>" not in markup


def test_html_tells_the_kinds_of_step_apart():
    marks = re.findall(r'class="status"[^>]*>([^<]+)', SAMPLE.render("html"))
    assert set(marks) == {"✓", "definition", "assumed", "cited", "approximate"}


@needs_browser
def test_html_loads_offline_fits_a_phone_and_unfolds(tmp_path):
    console, measured = browser.load(SAMPLE.render("html"), tmp_path)
    assert console == []
    assert not measured[1].pop("scrolling")
    del measured[0]["scrolling"]
    assert measured == [{"overflow": 0, "unfolded": 1, "fonts": ["loaded"]}] * 2


@needs_browser
def test_the_browser_notices_a_bad_page(tmp_path):
    console, measured = browser.load('<img src="beside.png"><p style="width: 500px">x', tmp_path)
    assert "beside.png" in console[0]
    assert [width["overflow"] > 0 for width in measured] == [True, False]


@needs("pdflatex", "pdftotext")
def test_latex_compiles(tmp_path):
    SAMPLE.save(tmp_path / "week 1.tex")
    text = pdflatex(tmp_path / "week 1.tex")
    assert r"a_b & <c> 50% #1 $x$ \input{f}" in text
    assert "Größe naïve" in text
    assert "[U+6E29]" in text


@needs("pdflatex", "pdftotext")
def test_a_latex_fragment_compiles_with_the_packages_it_names(tmp_path):
    SAMPLE.save(tmp_path / "part.tex", fragment=True)
    packages = (tmp_path / "part.tex").read_text(encoding="utf-8").splitlines()[0]
    (tmp_path / "notes.tex").write_text(
        r"\documentclass{article}\usepackage{lmodern}"
        + packages.removeprefix("% Needs ")
        + r"\sloppy\begin{document}\input{part}\end{document}"
    )
    assert "Multiply out." in pdflatex(tmp_path / "notes.tex")


@needs("pdflatex", "pdftotext")
def test_pdflatex_survives_any_character(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2300), *range(0x1D400, 0x1D800, 7), 0xFEFF, 0x1F600]
    rows = tuple(Prose(Verbatim(" ".join(map(chr, codes[k::40])))) for k in range(40))
    Shown(Page("Characters", (*rows, display(r"\input{secret}")))).save(tmp_path / "all.tex")
    assert r"\input{secret}" in pdflatex(tmp_path / "all.tex")


@needs("pdftotext")
def test_pdf_keeps_user_text_and_leaves_no_markup(tmp_path):
    SAMPLE.save(tmp_path / "sample.pdf")
    text = text_of(tmp_path / "sample.pdf")
    assert AWKWARD in text
    assert ABROAD[:16] in text
    assert not re.search(r"frac\(|attach|accent|Vert|mathbf|u\{", text)


def test_a_missing_pdf_extra_is_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(DeriveError, match="pdf extra"):
        SAMPLE.save(tmp_path / "sample.pdf")
    assert list(tmp_path.iterdir()) == []


def test_the_notebook_is_valid():
    notebook = nbformat.reads(SAMPLE.render("notebook"), as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert notebook.cells[1].source.count("$$") > 2 * len(EVERY_NODE)


def test_json_is_the_dictionary():
    assert json.loads(SAMPLE.render("json")) == SAMPLE.to_dict()


def wide_matrices(entries):
    matrix = rf"\begin{{bmatrix}} {' & '.join(['123456.789'] * entries)} \end{{bmatrix}}"
    return Shown(Page("Wide", (Steps((Line(f"A = {matrix} {matrix}", "Multiply."),)),)))


@needs_browser
def test_a_product_of_wide_matrices_is_in_view_on_a_desktop(tmp_path):
    _, (measured,) = browser.load(wide_matrices(6).render("html"), tmp_path, widths=[1100])
    assert not measured["scrolling"]


@needs("pdflatex", "pdftotext")
def test_a_wide_matrix_is_shrunk_to_the_margin_in_latex(tmp_path):
    wide_matrices(10).save(tmp_path / "wide.tex")
    assert pdflatex(tmp_path / "wide.tex").count("123456.789") == 20


def test_no_empty_formula_parts_a_relation_sign_from_its_left_side():
    page = Shown(Page("Title", (Steps((Line("a = b + c"),)),))).render("html")
    assert "<mo>=</mo>" in page
    assert "<mrow></mrow></mrow></math>" not in page
