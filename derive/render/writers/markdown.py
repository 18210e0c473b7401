"""A page as Markdown with $maths$, as Jupyter, GitHub, Pandoc and Quarto read it."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from textwrap import indent
from urllib.parse import quote

from derive.render import page as blocks
from derive.render.breaking import latex_rows, latex_sides
from derive.render.formats import Options
from derive.render.lines import STATUS_WORDS, chains, in_latex
from derive.render.page import Block, Line, Page, Table, Text, spans

_WIDTH = 42  # ems
# Jupyter looks for dollar signs before it reads escapes, so that one goes as an entity.
_ESCAPES = {ord(sign): "\\" + sign for sign in "\\`*_[]#|~^"} | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "<span>&#36;</span>", "\n": " ", "\r": " "}
)


def write(page: Page, options: Options) -> str:
    return "\n\n".join([*title_of(page), *map(block, page.blocks)]) + "\n"


def title_of(page: Page) -> list[str]:
    return [mark + inline(text) for mark, text in (("# ", page.title), ("", page.subtitle)) if text]


def inline(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def block(content: Block) -> str:
    match content:
        case blocks.Heading(text, level, anchor):
            mark = f'<a id="{quote(anchor)}"></a>\n\n' if anchor else ""
            return f"{mark}{'#' * (level + 1)} {inline(text)}"
        case blocks.Prose(text):
            return _paragraph(text)
        case blocks.Steps(lines):
            return "\n\n".join(_steps(lines))
        case blocks.Table():
            return _table(content)
        case blocks.Preformatted(text, language):
            fence = _fence(text, 3)
            return f"{fence}{language}\n{text.rstrip()}\n{fence}"
        case blocks.Figure(draw, caption):
            picture = b64encode(draw("png")).decode()
            return f"![](data:image/png;base64,{picture})\n\n{_paragraph(caption)}"
        case blocks.Items(items, numbered):
            marks = (f"{k}." if numbered else "-" for k in range(1, len(items) + 1))
            return "\n".join(f"{m} {_paragraph(i)}" for m, i in zip(marks, items, strict=True))
        case blocks.Callout(title, inner):
            return "\n\n".join(
                [*([inline(blocks.Strong(title))] if title else []), *map(block, inner)]
            )


def _span(span: blocks.Span) -> str:
    match span:
        case blocks.Maths(maths):
            return f"${_tagless(in_latex(maths).strip())}$"
        case blocks.Strong(inner):
            return f"**{inline(inner).strip()}**"
        case blocks.Link(inner, target):
            return f"[{inline(inner)}]({quote(target, safe='/#')})"
        case blocks.Code(text):
            fence, gap = _fence(text, 1), " " if "`" in text else ""
            return fence + gap + " ".join(text.splitlines()) + gap + fence
    return span.text.translate(_ESCAPES)


def _tagless(latex: str) -> str:
    """A reader that knows no maths must not find an HTML tag in a name."""
    return re.sub("<(?=[A-Za-z/!?])", "<{}", latex)


def _paragraph(text: Text) -> str:
    """Text that starts like a list item is kept from becoming one."""
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] |---))", r"\1\\", inline(text).strip())


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _steps(lines: Iterable[Line]) -> Iterator[str]:
    for chain in chains(list(lines)):
        for line in chain:
            if line.status == "proved":
                yield f"✓ {inline(line.reason)}".strip()
            elif line.status:
                yield f"*{STATUS_WORDS[line.status].capitalize()}.* {inline(line.reason)}".strip()
            elif line.reason:
                yield _paragraph(line.reason)
            text = in_latex(line.maths)
            yield _display(text if line is chain[0] else "{} " + latex_sides(text)[1], line.number)


def _display(latex: str, number: int | None) -> str:
    first, *others = latex_rows(latex, _WIDTH, _WIDTH - 2)
    if others:
        rows = " \\\\\n".join([f"& {first}", *(rf"& \qquad {{}} {row}" for row in others)])
        first = f"\\begin{{aligned}}\n{indent(rows, '  ')}\n\\end{{aligned}}"
    tag = rf" \tag{{{number}}}" if number else ""
    return f"$$\n{_tagless(first)}{tag}\n$$"


def _table(table: Table) -> str:
    def row(cells: Iterable[Text]) -> str:
        return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", inline(c)) for c in cells) + " |"

    rule = "|" + "".join(":---|" if side == "l" else "---:|" for side in table.alignment)
    rows = [row(table.header or [""] * len(table.alignment)), rule, *map(row, table.rows)]
    if table.footer:
        rows.append(row(blocks.Strong(cell) if inline(cell) else "" for cell in table.footer))
    return (f"{_paragraph(table.caption)}\n\n" if table.caption else "") + "\n".join(rows)
