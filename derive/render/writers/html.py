"""A page as one HTML file with no script, which needs nothing from the network."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from urllib.parse import quote

from derive.render import page as blocks
from derive.render.breaking import Part, latex_parts, latex_sides, latex_width
from derive.render.formats import Options
from derive.render.lines import STATUS_WORDS, chains, in_latex
from derive.render.mathml import mathml
from derive.render.page import Block, Line, Page, Table, Text, spans
from derive.render.writers.font import font_face
from derive.render.writers.terminal import plain

# In ems: the widest stretch of maths that a phone shows whole, the widest that a printed page does,
# and the widest left side under whose end a chain is lined up.
_PHONE, _PRINTED, _LEFT = 17, 27, 9
_TICK = "✓"


def write(page: Page, options: Options) -> str:
    parts = [f"<h1>{_inline(page.title)}</h1>"]
    parts += [f'<p class="subtitle">{_inline(page.subtitle)}</p>'] if page.subtitle else []
    body = "\n".join([*parts, *map(_block, page.blocks)])
    sheet = files(__package__).joinpath("handout.css").read_text(encoding="utf-8")
    style = f"<style>\n{font_face(body)}\n{sheet}</style>"
    if options.fragment:
        return f'{style}\n<div class="derive">\n{body}\n</div>\n'
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(plain(page.title))}</title>
{style}
</head>
<body style="margin: 0">
<main class="derive">
{body}
</main>
</body>
</html>
"""


def _block(block: Block) -> str:
    match block:
        case blocks.Heading(text, level, anchor):
            tag, name = f"h{min(level + 1, 4)}", f' id="{escape(anchor)}"' if anchor else ""
            return f"<{tag}{name}>{_inline(text)}</{tag}>"
        case blocks.Prose(text):
            return f"<p>{_inline(text)}</p>"
        case blocks.Steps(lines):
            steps = "\n".join(step for chain in chains(lines) for step in _chain(chain))
            return f'<div class="steps">\n{steps}\n</div>'
        case blocks.Table():
            return _table(block)
        case blocks.Preformatted(text):
            return f"<pre>{escape(text.rstrip())}</pre>"
        case blocks.Figure(draw, caption):
            source = f"data:image/svg+xml;base64,{b64encode(draw('svg')).decode()}"
            picture = f'<img src="{source}" alt="{escape(plain(caption))}">'
            return f"<figure>{picture}<figcaption>{_inline(caption)}</figcaption></figure>"
        case blocks.Items(items, numbered):
            tag = "ol" if numbered else "ul"
            return f"<{tag}>" + "".join(f"<li>{_inline(i)}</li>\n" for i in items) + f"</{tag}>"
        case blocks.Callout(title, inner, tone):
            body = "\n".join([f'<p class="title">{_inline(title)}</p>', *map(_block, inner)])
            return f'<section class="callout {tone}">\n{body}\n</section>'


def _inline(text: Text) -> str:
    markup = "".join(map(_span, spans(text)))
    # A browser would break the line between a formula and its punctuation.
    return re.sub(
        r"(\(?<math>(?:(?!</math>).)*</math>[.,;:)]+|\(<math>.*?</math>)",
        r'<span class="word">\1</span>',
        markup,
    )


def _span(span: blocks.Span) -> str:
    match span:
        case blocks.Maths(maths):
            latex = in_latex(maths)
            if latex_width(latex) < _PHONE / 2:
                return _maths(latex)
            return "".join(_inline_part(part.text) for part in _parts(latex))
        case blocks.Strong(inner):
            return f"<strong>{_inline(inner)}</strong>"
        case blocks.Link(inner, target):
            return f'<a href="{quote(target, safe="/#")}">{_inline(inner)}</a>'
        case blocks.Code(text):
            return f"<code>{escape(text)}</code>"
    return escape(span.text)


def _maths(latex: str, *, display: bool = False) -> str:
    # Chromium does not enlarge a bracket that carries an exponent by itself.
    latex = re.sub(r"\\biggr[)\]](?=[\^'])", r"{\g<0>{}}", latex)
    return mathml(latex, display=display) or f"<code>{escape(latex)}</code>"


def _parts(latex: str) -> list[Part]:
    """Each part is set alone. An empty group keeps the space before its + or =."""
    first, *others = latex_parts(latex, _PHONE, _PRINTED)
    spaced = [Part("{}" + part.text, part.cost) for part in others]
    # As a part of its own, an empty left side would take the room of a hanging indent.
    return spaced if spaced and first.text.strip() == "{}" else [first, *spaced]


def _inline_part(latex: str) -> str:
    is_wide = latex_width(latex) > _PHONE
    return f'<span class="wide">{_maths(latex)}</span>' if is_wide else _maths(latex)


def _chain(chain: Sequence[Line]) -> Iterator[str]:
    left, _ = latex_sides(in_latex(chain[0].maths))
    if latex_width(left) > _LEFT:
        left = ""
    for line in chain:
        if not line.finer:
            yield _step(line, left, starts=line is chain[0])
            continue
        toggle = f"<details><summary>in {len(line.finer)} steps</summary></details>"
        finer = (_step(one, left, starts=not one.continues) for one in line.finer)
        summary = _step(line, left, starts=line is chain[0], toggle=toggle)
        yield f'<div class="fold">{summary}<div class="finer">{"".join(finer)}</div></div>'


def _step(line: Line, left: str, *, starts: bool, toggle: str = "") -> str:
    """`left` is the left side of the line's chain, if the chain lines up after it."""
    latex = in_latex(line.maths)
    own_left, rest = latex_sides(latex)
    if not starts:
        hidden = f'<span class="left ghost" aria-hidden="true">{_maths(left, display=True)}</span>'
        formula = (hidden if left else '<span class="indent"></span>') + _terms("{}" + rest)
    elif left and own_left == left:
        formula = f'<span class="left">{_maths(left, display=True)}</span>{_terms("{}" + rest)}'
    else:
        formula = _terms(latex)
    number = f'<span class="number">({line.number})</span>' if line.number else ""
    formula = f'<div class="formula">{number}{formula}</div>'
    if not line.is_explained:
        return f'<div class="step bare">{formula}</div>'
    why, gap = _inline(line.reason), " afresh" if line.starts_afresh else ""
    if max(latex_width(part.text) for part in _parts(latex)) + latex_width(left) > _PRINTED:
        gap += " stacked"
    if line.status:
        word = STATUS_WORDS[line.status]
        mark = _TICK if line.status == "proved" else word
        why = f'<span class="status" title="{word}">{mark}</span> {why}'
    reason = f'<div class="reason"><span class="why">{why}</span>{toggle}</div>'
    return f'<div class="step {line.status or ""}{gap}">{reason}{formula}</div>'


def _terms(latex: str) -> str:
    """The browser wraps at a relation sign; failing that between terms, and then inside one."""
    sides: list[list[list[str]]] = []
    for part in _parts(latex):
        if part.starts_side:
            sides.append([])
        if part.is_outermost:
            sides[-1].append([])
        sides[-1][-1].append(part.text)
    if len(sides) == 1:
        return _wrapping(map(_term, sides[0]))
    return _wrapping(_wrapping(map(_term, side)) for side in sides)


def _wrapping(pieces: Iterable[str]) -> str:
    return f'<span class="terms">{"".join(pieces)}</span>'


def _term(parts: list[str]) -> str:
    whole = parts[0] + "".join(part.removeprefix("{}") for part in parts[1:])
    if len(parts) == 1 or latex_width(whole) <= _PHONE:
        return _maths(whole, display=True)
    return _wrapping(_maths(part, display=True) for part in parts)


def _table(table: Table) -> str:
    def group(name: str, tag: str, rows: Iterable[Sequence[Text]]) -> str:
        body = "".join(f"<tr>{cells(tag, row)}</tr>\n" for row in rows if row)
        return f"<{name}>{body}</{name}>" if body else ""

    def cells(tag: str, row: Sequence[Text]) -> str:
        sided = zip(row, table.alignment, strict=True)
        return "".join(f'<{tag} class="{side}">{_inline(cell)}</{tag}>' for cell, side in sided)

    caption = f'<p class="caption">{_inline(table.caption)}</p>\n' if table.caption else ""
    body = group("thead", "th", [table.header]) + group("tbody", "td", table.rows)
    body += group("tfoot", "td", [table.footer])
    return f'{caption}<div class="table"><table>{body}</table></div>'
