"""A page as LaTeX: a whole article, or a fragment that needs only standard packages."""

from collections.abc import Iterable
from dataclasses import dataclass

from derive.render import page as blocks
from derive.render.breaking import columns, latex_width
from derive.render.formats import Options
from derive.render.lines import STATUS_WORDS, in_latex, set_lines
from derive.render.mathml import mathml
from derive.render.page import Block, Line, Page, Table, Text, spans
from derive.render.writers.latex_text import UNICODE_MACRO, as_maths, as_text
from derive.render.writers.terminal import fitted_widths, plain

_PREAMBLE = r"""\documentclass[11pt,a4paper,fleqn]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage[margin=2.4cm]{geometry}
\usepackage{amsmath,amssymb,booktabs,graphicx,longtable}
\setcounter{MaxMatrixCols}{100}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\emergencystretch}{3em}
\AtBeginDocument{\setlength{\abovedisplayskip}{6pt}\setlength{\belowdisplayskip}{6pt}}"""
_NEEDS = r"% Needs \usepackage[T1]{fontenc}\usepackage{amsmath,amssymb,booktabs,graphicx,longtable}"
_STEP_MACROS = r"""\providecommand{\stepnumber}[1]{\makebox[2em][l]{#1}}
\providecommand{\stepreason}[1]%
  {\llap{\parbox{0.3\linewidth}{\raggedright\footnotesize\strut#1\strut}}}"""
_FIT_MACRO = r"""\providecommand{\stepfit}[1]%
  {\resizebox{\ifdim\width>.85\linewidth.85\linewidth\else\width\fi}{!}{$\displaystyle{}#1$}}"""
_SOMETIMES = {r"\stepfit": _FIT_MACRO, r"\unicodecharacter": UNICODE_MACRO}
# Ems in a line of our own article, and of a standard one.
_WIDTH, _FRAGMENT_WIDTH = 41, 32
_CHARACTERS_PER_EM = 2
_ROWS_ON_A_PAGE = 36


def write(page: Page, options: Options) -> str:
    setter = _Setter(options, _FRAGMENT_WIDTH if options.fragment else _WIDTH)
    title = _inline(page.title)
    head = rf"\section*{{{title}}}" if options.fragment else rf"{{\LARGE\bfseries {title}\par}}"
    parts = [head, _inline(page.subtitle), *map(setter.block, page.blocks)]
    body = "\n\n".join(filter(None, parts))
    macros = [_STEP_MACROS, *(macro for name, macro in _SOMETIMES.items() if name in body)]
    if options.fragment:
        return "\n".join([_NEEDS, *macros, body, ""])
    return "\n".join([_PREAMBLE, *macros, r"\begin{document}", "", body, "", r"\end{document}", ""])


@dataclass(frozen=True)
class _Setter:
    options: Options
    width: int

    def block(self, block: Block) -> str:
        match block:
            case blocks.Heading(text, level):
                return rf"\{'sub' * min(level, 2)}section*{{{_inline(text)}}}"
            case blocks.Prose(text):
                return _inline(text)
            case blocks.Steps(lines):
                return self._steps(lines)
            case blocks.Table():
                return self._table(block)
            case blocks.Preformatted(text):
                rows = (as_text(row).replace(" ", "~") for row in text.rstrip().splitlines())
                body = "\\\\\n".join(rf"\mbox{{{row}}}" for row in rows)
                return _environment("flushleft", rf"\ttfamily\footnotesize {body}")
            case blocks.Figure(draw, caption):
                picture = ""
                if self.options.attach:
                    file = self.options.attach(draw("pdf"))
                    picture = rf"\includegraphics[width=0.72\linewidth]{{{file}}}\\*" + "\n"
                return _environment("center", rf"{picture}{{\small {_inline(caption)}}}")
            case blocks.Items(items, numbered):
                body = "\n".join(
                    [r"\setlength{\itemsep}{0pt}", *(rf"\item {_inline(i)}" for i in items)]
                )
                return _environment("enumerate" if numbered else "itemize", body) if items else ""
            case blocks.Callout(title, inner):
                return "\n\n".join([rf"\subsection*{{{_inline(title)}}}", *map(self.block, inner)])

    def _steps(self, lines: tuple[Line, ...]) -> str:
        body = ""
        for line, rows, beside in set_lines(lines, self.width):
            cells = [rf"& \mathopen{{}} {self._fitted(row)} &" for row in rows]
            label = f"({line.number})" if line.number else ""
            cells[0] = rf"\stepnumber{{{label}}} {cells[0]}"
            if line.is_explained and beside:
                cells[0] += f"\n    & \\stepreason{{{_reason(line)}}}"
            elif line.is_explained:
                cells.append(rf"& & & \stepreason{{{_reason(line)}}}")
            if body:
                body += " \\\\[1.2ex]\n" if line.starts_afresh else " \\\\\n"
            body += " \\\\*\n".join("  " + cell for cell in cells)
        return "{\\allowdisplaybreaks\\noindent\n" + _environment("flalign*", body) + "}"

    def _fitted(self, row: str) -> str:
        """A row that could not be broken is shrunk, if TeX finds it too wide."""
        may_overrun = latex_width("{}" + row) > 0.8 * self.width
        return rf"\stepfit{{{_maths(row)}}}" if may_overrun else _maths(row)

    def _table(self, table: Table) -> str:
        every = [row for row in (table.header, *table.rows, table.footer) if row]
        wanted = [max(columns(plain(c)) for c in column) for column in zip(*every, strict=True)]
        room = self.width * _CHARACTERS_PER_EM
        sizes = fitted_widths(wanted, table.alignment, room)
        sides = [
            side if size == full else rf"p{{{size / room:.2f}\linewidth}}"
            for side, size, full in zip(table.alignment, sizes, wanted, strict=False)
        ]
        is_long = len(every) > _ROWS_ON_A_PAGE
        rows = ["{" + "".join(sides) + "}", r"\toprule"]
        if table.header:
            rows += _row(table.header), r"\midrule\endhead" if is_long else r"\midrule"
        rows += map(_row, table.rows)
        rows += [r"\midrule", _row(table.footer)] if table.footer else []
        body = _environment(
            "longtable" if is_long else "tabular", "\n".join([*rows, r"\bottomrule"])
        )
        caption = _inline(table.caption) + "\\par\\smallskip\n" if table.caption else ""
        if is_long:
            return caption + body
        if sum(sizes) + 2 * len(sizes) > room:
            body = rf"\resizebox{{\linewidth}}{{!}}{{{body}}}"
        return (
            r"\noindent" + _environment("minipage", rf"{{\linewidth}}{caption}{body}") + r"\medskip"
        )


def _reason(line: Line) -> str:
    if line.status is None:
        return _inline(line.reason)
    word = STATUS_WORDS[line.status].capitalize()
    mark = r"\checkmark\ " if line.status == "proved" else rf"\textbf{{{word}.}} "
    return mark + _inline(line.reason)


def _environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"


def _row(cells: Iterable[Text]) -> str:
    # A row that starts with * would be taken for the starred form of the break above it.
    row = " & ".join(map(_inline, cells))
    return ("{}" if row.startswith("*") else "") + row + r" \\"


def _maths(latex: str) -> str:
    """What is not a formula is shown as text, so that it cannot run as TeX."""
    return as_maths(latex) if mathml(latex) else rf"\text{{{as_text(latex)}}}"


def _inline(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def _span(span: blocks.Span) -> str:
    match span:
        case blocks.Maths(maths):
            return f"${_maths(in_latex(maths))}$"
        case blocks.Strong(inner):
            return rf"\textbf{{{_inline(inner)}}}"
        case blocks.Link(inner):
            return _inline(inner)
        case blocks.Code(text):
            return rf"\texttt{{{as_text(text)}}}"
    return as_text(span.text)
