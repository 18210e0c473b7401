import json

import pytest

import derive

TRUE, FALSE = "(a+b)^2 = a^2 + 2ab + b^2", "(a+b)^2 = a^2 + b^2"


def places(findings):
    return [(finding["line"], finding["column"]) for finding in findings]


@pytest.mark.parametrize(
    "maths",
    [
        "$@$",
        "$$@$$",
        r"\(@\)",
        r"\[@\]",
        r"\begin{equation}\label{a=b}@.\end{equation}",
        r"\begin{alignat}{2}@ \tag{1}\end{alignat}",
        r"\[\begin{aligned}@ && \text{by expanding}\end{aligned}\]",
        r"\begin{gather*}\boxed{@} \\[2pt]\end{gather*}",
    ],
)
@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
def test_every_delimiter(maths, name, check_text):
    line = "See " + maths.replace("@", TRUE)
    (finding,) = check_text(f"First line.\n{line}\n", name)
    assert finding["verdict"] == "proved"
    assert places([finding]) == [(2, line.index("a^2 +") + 1)]


def test_leanpub_delimiters(verdicts):
    assert verdicts(f"So {{$$}}{TRUE}{{/$$}}, and {{$$}}{FALSE}{{/$$}}.") == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$$c = 1 + c - 1$$ So $(a+b)^2$ <br> $= a^2 + 2ab + b^2$", "proved"),
        ("$$c = 1 + c - 1$$ So $2a = a + a$\n--\n<br> $= 3a - a$", "proved"),
        ("$$(a+b)^2 =$$\n\n$$(b+a)^2 =$$\n\n$$= a^2 + b^2$$", "refuted"),
        ("$$(a+b)^2 =$$\n\n$$a^2 + 2ab + b^2$$", "proved"),
        ("$a_1 = ... = a_p$", None),
        ("$$(a+b)^2$$ $$= a^2 + b^2$$", "refuted"),
        ("$$2a = a + a$$ and as $b + b = 2b$, this is $$= 3a - a$$", "proved"),
        ("$$2a = a + a$$ The mean $= 5a$.", "unreadable"),
    ],
)
def test_what_a_leading_sign_goes_on_from(text, expected, verdicts):
    assert verdicts(text)[-1] == expected


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("a.tex", "% $@$"),
        ("a.tex", "\\begin{verbatim}\n$@$\n\\end{verbatim}"),
        ("a.tex", r"\verb|$@$|"),
        ("a.tex", r"\iffalse $@$ \fi"),
        ("a.md", "```r\n$@$\n```"),
        ("a.md", "    $@$"),
        ("a.md", "`$@$`"),
        ("a.md", "<!-- $@$ -->"),
        ("a.qmd", "---\ntitle: $@$\n---"),
        ("a.md", "It costs $5 and the rest = $6."),
    ],
)
def test_code_comments_and_money_are_not_maths(name, hidden, verdicts):
    assert verdicts(f"{hidden.replace('@', FALSE)}\n\nSo ${TRUE}$.", name) == ["proved"]


@pytest.mark.parametrize("text", ["```math\n@\n```", "$`@`$", "> $$\n> @\n> $$", r"\\[@\\]"])
def test_dialects_of_markdown(text, verdicts):
    assert verdicts(text.replace("@", FALSE)) == ["refuted"]


def test_a_macro_is_located_at_its_use_and_an_argument_at_itself(check_text):
    text = r"""\newcommand{\sq}[2][2]{#2^#1}\def\eq#1#2{#1 = #2}\let\square\sq
$\sq{a} a = \square[3]{a}$
$\eq{b+b}{2b}$"""
    findings = check_text(text, "a.tex")
    assert [finding["verdict"] for finding in findings] == ["proved", "proved"]
    assert places(findings) == [(2, 13), (3, 11)]


def test_a_row_goes_on_over_lines_and_displays(verdicts):
    text = r"""\begin{align} (a+b)^2 &= a^2 \\ &\quad + 2ab + b^2 \\
\intertext{and so} &\overset{(1)}{=} \underbrace{a^2 + b^2}_{c = 1} + 2ab \end{align}
which is \[ = (b+a)^2 \]"""
    assert verdicts(text, "a.tex") == ["proved"] * 3


def test_a_chapter_is_checked_once_with_its_main_files_macros(tmp_path):
    (tmp_path / "main.tex").write_text(
        r"\documentclass{book}\newcommand{\two}{2}\begin{document}\input{one}\input{gone}"
    )
    (tmp_path / "one.tex").write_text("\n$a + a = \\two a$")
    report = derive.check(tmp_path).to_dict()
    (finding,) = report["findings"]
    assert (finding["file"], finding["line"]) == (str(tmp_path / "one.tex"), 2)
    assert "gone" in report["warnings"][0]
    assert derive.check(tmp_path / "one.tex").to_dict()["summary"]["proved"] == 1


def test_a_notebook_is_located_in_its_json(check_text):
    cells = [
        {"cell_type": "code", "source": [f"'${FALSE}$'"], "outputs": []},
        {"cell_type": "markdown", "source": ["Étape 😀\n", r"$\frac{a}{2} = 2a$ é"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    (finding,) = check_text(text, "a.ipynb")
    assert finding["verdict"] == "refuted"
    assert text.split("\n")[finding["line"] - 1][finding["column"] - 1 :].startswith("2a$")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(encoding, tmp_path):
    path = tmp_path / "a.tex"
    path.write_bytes(f"Café au lait\r\n${FALSE}$\r\n".encode(encoding))
    assert places(derive.check(path).to_dict()["findings"]) == [(2, 12)]


@pytest.mark.parametrize(
    "broken",
    [r"\[ a = \frac{b \]", r"\[ a = \nosuch \]", r"\def\x{\x\x} \[ a = \x \]", r"$a = ((b$"],
)
def test_a_broken_equation_costs_only_itself(broken, verdicts):
    assert verdicts(f"{broken}\n\n${TRUE}$", "a.tex") == ["unreadable", "proved"]


def test_a_file_that_includes_itself_is_read_once(verdicts):
    assert verdicts(rf"${TRUE}$ \input{{a}}", "a.tex") == ["proved"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ipynb", b"{", "not a Jupyter notebook"),
        ("a.ipynb", b"[1]", "not a Jupyter notebook"),
        ("a.pdf", b"%PDF", "Give its source"),
        ("a.tex", bytes(range(256)) * 3, "not a text file"),
        ("a.md", b"a " * 2_600_000, "Split it"),
        ("a.md", b"<!-- derive: skpi -->", r"a\.md:1:1: 'skpi' is not an instruction"),
        ("a.tex", b"% derive: assume x_i >", "cannot read"),
    ],
    ids=range(7),
)
def test_bad_input(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(derive.DeriveError, match=message):
        derive.check(tmp_path / name)


def test_nothing_to_check_is_an_error(tmp_path):
    for paths in ((), (tmp_path,), (tmp_path / "none.tex",), ([tmp_path],)):
        with pytest.raises(derive.DeriveError):
            derive.check(*paths)


@pytest.mark.parametrize(
    "definition",
    [
        "\\DeclarePairedDelimiterXPP{\\twice}[1]{2}(){}{\n\n#1}",
        r"\DeclarePairedDelimiterX\twice[1]\{\}{\ifblank{#1}{\cdot}{2(#1)}}",
        r"\NewDocumentCommand{\twice}{m}{2(#1)}",
    ],
)
def test_macros_made_with_packages(definition, verdicts):
    assert verdicts(definition + r" $\twice{a + b} = 2a + 2b$", "a.tex") == ["proved"]


@pytest.mark.parametrize(
    ("settings", "text"),
    [("_quarto.yml", "include-in-header: [a.tex]"), ("_output.yml", "in_header: a.tex")],
)
def test_a_page_takes_the_macros_of_its_book(settings, text, tmp_path, verdicts):
    (tmp_path / "a.tex").write_text(r"\newcommand{\two}{2}")
    page = r"$a + a = \two a$"
    assert verdicts(page, "page.qmd") == ["unreadable"]
    assert verdicts(f"---\n{text}\n---\n{page}", "page.qmd") == ["proved"]
    (tmp_path / settings).write_text(text)
    assert verdicts(page, "page.qmd") == ["proved"]


def test_missing_macros_are_pointed_out(tmp_path):
    (path := tmp_path / "a.md").write_text(r"$\vx = 1$, $\vx = 2$ and $\vy = 3$")
    assert r"\vx, \vy. If another file defines them" in " ".join(str(derive.check(path)).split())


def test_a_remark_ends_its_row(verdicts):
    rows = r"a + a = 2a & \parbox{1cm}{Add.} \\ (a + 1)^2 & \parbox{1cm}{Expand.} \\ = a^2 + 2a + 1"
    assert verdicts(rf"\begin{{align}} {rows} \end{{align}}", "a.tex") == ["proved", "proved"]
