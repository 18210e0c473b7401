"""Each format reduced to prose and TeX: code and comments are blanked, and nothing moves."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from derive.notes.sources import (
    CODE,
    DIRECTIVE,
    HEADING,
    MAX_TEXT_LENGTH,
    DocumentError,
    Located,
)

LATEX = frozenset({".tex", ".ltx", ".rnw"})
MARKDOWN = frozenset({".md", ".markdown", ".rmd", ".qmd"})
ENDINGS = LATEX | MARKDOWN | {".ipynb"}
INCLUDABLE = LATEX | MARKDOWN | {".sty"}

_TEX_NOISE = re.compile(
    r"""
      \\begin\{(?P<code>[vV]erbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|filecontents\*?
        |Highlighting|S?input|S?output|Schunk|py(?:code|block))\} .*? (?:\\end\{(?P=code)\}|\Z)
    | ^<<[^\n]*>>= .*? (?:^@|\Z)
    | \\iffalse\b .*? (?:\\fi\b|\Z)
    | \\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[]) [^\n]*? (?P=mark)
    | \\(?:url|href|lstinline)\{[^{}\n]*\}
    | (?P<computed>\\Sexpr\{[^{}\n]*\})
    | (?P<escaped>\\[\\%])
    | %+[ \t]*derive:(?P<directive>[^\n]*)
    | %[^\n]*\n?
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MARKDOWN_NOISE = re.compile(
    r"""
      (?P<escaped>\\[`%])
    | <!--\s*derive:(?P<directive>[^\n]*?)-->
    | <!-- .*? (?:-->|\Z)
    | <(?P<code>pre|code|script|style)\b [^<]*+ (?:<(?!/?(?P=code)) [^<]*+)*+ </(?P=code)>
    | \$`(?P<github>[^`\n]+)`\$
    | </?(?:div|span|center)\b [^<>$\n]* >
    | (?P<leanpub>\{/?\$\$\})
    | \{\{<\s*include\s+(?P<included>[^\s>]+)\s*>\}\}
    | (?P<computed>(?<!`)(?P<ticks>`{1,3})(?!`) (?:[^\n]|\n(?!\s*\n)){1,2000}? (?P=ticks))
    | \]\((?:https?:|/|\#)[^\s()]*\)
    """,
    re.VERBOSE | re.DOTALL,
)
_PROSE_FENCE = re.compile(
    r"\{(admonition|note|tip|hint|important|warning|margin|prf:\w+|theorem|lemma|proof|definition"
    r"|example|exercise|solution|corollary|proposition|block2?|=latex|=tex)\b"
)


def prepared(path: Path, located: Located) -> Located:
    ending = path.suffix.lower()
    if ending == ".ipynb":
        located = _markdown_cells(path, located)
    if len(located.text) > MAX_TEXT_LENGTH:
        raise DocumentError(
            f"{path} has more than {MAX_TEXT_LENGTH:,} characters of text. Split it into chapters."
        )
    if ending in MARKDOWN or ending == ".ipynb":
        text = "\f".join(map(_without_code_blocks, located.text.split("\f"))).replace("\f", "\n")
        return Located(_MARKDOWN_NOISE.sub(_quietened, text), located.origins)
    return Located(_TEX_NOISE.sub(_quietened, located.text), located.origins)


def _quietened(found: re.Match[str]) -> str:
    """A stand-in of the same length."""
    parts = found.groupdict()
    if parts["escaped"]:
        return found[0]
    if parts["directive"] is not None:
        kept = DIRECTIVE + parts["directive"] + "\n"
    elif parts.get("github"):
        kept = f"\\({parts['github']}\\)"
    elif parts.get("leanpub"):
        kept = "\\)" if "/" in found[0] else "\\("
    elif parts.get("included"):
        kept = f"\\input{{{parts['included']}}}"
    else:
        kept = CODE if parts["computed"] else ""
    return kept.ljust(len(found[0]))


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["inline", "html_block"]).use(front_matter_plugin)


def _without_code_blocks(text: str) -> str:
    lines = text.split("\n")

    def change(start: int, end: int, edit: Callable[[str], str]) -> None:
        lines[start:end] = [edit(line).ljust(len(line)) for line in lines[start:end]]

    dollars, counted = 0, 0
    for block in _block_parser().parse(text):
        if block.map is None:
            continue
        start, end = block.map
        dollars += sum(line.count("$$") for line in lines[counted:start])
        counted = max(counted, start)
        # Markdown takes a lone = in a display for an underline, and an indented row for code.
        in_display = dollars % 2 or (block.markup in ("=", "-") and "$$" in lines[start])
        if block.type == "front_matter":
            change(
                start, end, lambda line: line if re.search(r"\\(\w*command|def|Decl)", line) else ""
            )
        elif block.type == "fence" and block.info.strip() in ("math", "{math}"):
            change(start, start + 1, lambda _: "\\[")
            change(start + 1, end - 1, lambda line: "" if line.lstrip()[:1] == ":" else line)
            change(end - 1, end, lambda _: "\\]")
        elif block.type == "fence" and _PROSE_FENCE.match(block.info.strip()):
            inner = _without_code_blocks("\n".join(lines[start + 1 : end - 1]))
            if end - start > 2:
                lines[start + 1 : end - 1] = inner.split("\n")
            change(start, start + 1, lambda _: "")
            change(end - 1, end, lambda _: "")
        elif block.type == "fence" or (block.type == "code_block" and not in_display):
            change(start, end, lambda _: "")
        elif block.type == "blockquote_open":
            change(start, end, lambda line: re.sub(r"^(\s*)>", r"\1 ", line))
        elif block.type == "heading_open" and not in_display:
            last = start if block.markup[0] == "#" else end - 1
            change(last, last + 1, lambda line: re.sub("[#=-]", HEADING, line, count=1))
    return "\n".join(lines)[: len(text)]


class _PlacedString(str):
    """A JSON string that knows the span of its spelling."""

    span: tuple[int, int]


def _placed_string(document: str, start: int, strict: bool) -> tuple[str, int]:
    value, end = scanstring(document, start, strict)
    placed = _PlacedString(value)
    placed.span = (start, end - 1)
    return placed, end


_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")


def _markdown_cells(path: Path, located: Located) -> Located:
    """The text cells, with form feeds between them. Origins point into the notebook's JSON."""
    texts: list[str] = []
    origins: list[int] = []
    for cell in _cell_sources(path, located.text):
        for line in cell:
            texts.append(line.replace("\r", " "))
            spelt = _JSON_CHARACTER.finditer(located.text, *line.span)
            origins.extend(located.origins[found.start()] for found in spelt)
        texts.append("\n\f")
        origins.extend([located.origins[0]] * 2)
    return Located("".join(texts), origins)


def _cell_sources(path: Path, text: str) -> Iterator[list[_PlacedString]]:
    decoder = json.JSONDecoder()
    decoder.parse_string = _placed_string  # type: ignore[attr-defined]
    decoder.scan_once = py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        for cell in decoder.decode(text)["cells"]:
            if cell["cell_type"] == "markdown":
                lines = [cell["source"]] if isinstance(cell["source"], str) else cell["source"]
                yield [line for line in lines if isinstance(line, _PlacedString)]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        where = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise DocumentError(
            f"{path} is not a Jupyter notebook{where}. Open it in Jupyter and save it again."
        ) from None
