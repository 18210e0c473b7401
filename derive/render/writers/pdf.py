"""A page as a PDF, set by Typst. No TeX is needed."""

import re
from collections.abc import Iterable
from importlib.resources import files

from derive.core.errors import DeriveError
from derive.render import page as blocks
from derive.render.formats import Options
from derive.render.lines import STATUS_WORDS, SetLine, in_latex, set_lines
from derive.render.page import Block, Page, Table, Text, spans
from derive.render.writers.terminal import plain
from derive.render.writers.typst_maths import glyphs, quoted, typst_maths

_WIDTH = 41  # ems


def write(page: Page, options: Options) -> bytes:
    try:
        import typst
    except ImportError:
        raise DeriveError(
            "A PDF needs the pdf extra. Run `pip install typst`, or save as .html and print that."
        ) from None
    return typst.compile(source(page).encode(), format="pdf")


def source(page: Page) -> str:
    style = files(__package__).joinpath("handout.typ").read_text(encoding="utf-8")
    head = [
        f"#set document(title: {quoted(plain(page.title))}, date: none)",
        f"#headline({_content(page.title)}, {_content(page.subtitle)})",
    ]
    return "\n\n".join([style, *head, *map(_block, page.blocks)])


def _content(text: Text) -> str:
    return "[" + "".join(map(_span, spans(text))) + "]"


def _span(span: blocks.Span) -> str:
    match span:
        case blocks.Maths(maths):
            return f"${typst_maths(in_latex(maths))}$"
        case blocks.Strong(inner):
            return f"#strong({_content(inner)});"
        case blocks.Link(inner):
            return f"#{_content(inner)};"
        case blocks.Code(text):
            return f"#raw({quoted(text)});"
    # The text font cannot place a bar or a hat over every letter, and x̄ must not lose its bar.
    pieces = re.split("(.[\u0302-\u0304])", span.text.replace("\n", " "))
    return "".join(
        f"$accent({glyphs(piece[0])}, {glyphs(piece[1])})$" if place % 2 else f"#{quoted(piece)};"
        for place, piece in enumerate(pieces)
    )


def _block(block: Block) -> str:
    match block:
        case blocks.Heading(text, level):
            return f"#heading(level: {level}, {_content(text)})"
        case blocks.Prose(text):
            return f"#{_content(text)}"
        case blocks.Steps(lines):
            return "\n".join(map(_step, set_lines(lines, _WIDTH)))
        case blocks.Table():
            return _table(block)
        case blocks.Preformatted(text, language):
            return f"#raw({quoted(text.rstrip())}, block: true, lang: {quoted(language or 'txt')})"
        case blocks.Figure(draw, caption):
            picture = f'image(bytes({quoted(draw("svg").decode())}), format: "svg", width: 72%)'
            return f"#figure({picture}, caption: {_content(caption)}, numbering: none)"
        case blocks.Items(items, numbered):
            return f"#{'enum' if numbered else 'list'}(indent: 0.5em, {_listed(items)})"
        case blocks.Callout(title, inner, tone):
            body = "\n\n".join(map(_block, inner))
            return f'#callout("{tone}", {_content(title)})[\n{body}\n]'


def _listed(texts: Iterable[Text]) -> str:
    return ", ".join(map(_content, texts))


def _step(set_line: SetLine) -> str:
    line, rows, beside = set_line
    status = f'"{line.status}", "{STATUS_WORDS[line.status].capitalize()}."' if line.status else ""
    reason = f"reason({status or 'none, none'}, {_content(line.reason)})"
    formulas = ", ".join("$ " + typst_maths(rf"\displaystyle {row}") + " $" for row in rows)
    settings = [
        f'"({line.number})"' if line.number else "none",
        reason if line.is_explained else "none",
        f"beside: {str(beside).lower()}, afresh: {str(line.starts_afresh).lower()}",
    ]
    return f"#step({', '.join(settings)}, {formulas})"


def _table(table: Table) -> str:
    rule = "table.hline(stroke: 0.4pt)"
    cells = [f"table.header({_listed(table.header)}, {rule})"] if table.header else []
    cells += map(_listed, table.rows)
    cells += [rule, _listed(table.footer)] if table.footer else []
    sides = "".join("left, " if side == "l" else "right, " for side in table.alignment)
    return f"#data({_content(table.caption)}, ({sides}), {len(table.rows)}, {', '.join(cells)})"
