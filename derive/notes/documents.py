"""From paths to findings: which files make up which documents."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from derive.notes.findings import Finding, Proofreading
from derive.notes.formats import ENDINGS, LATEX
from derive.notes.macros import Expander, Macro
from derive.notes.passages import passages
from derive.notes.proofreader import Proofreader
from derive.notes.sentences import sentences
from derive.notes.sources import DocumentError, Sources, Token

# Called with the file in hand, the sentences done and the sentences in all.
Progress = Callable[[str, int, int], None]

_GENERATED_FOLDERS = {"node_modules", "venv", "site-packages", "renv"}
_SETTINGS = ("_quarto.yml", "_output.yml", "_bookdown.yml")
_HEADER_FILE = re.compile(r"(?<![\w./-])(?:[\w./-]{1,200}\.(?:tex|sty)|_[\w-]{1,99}\.qmd)\b")
_UNKNOWN_COMMAND = re.compile(r"The command (\\\w+) is not known")
_BUILD_FOLDERS = {"_build", "_site", "_book", "_freeze"}


@dataclass(frozen=True)
class _Document:
    path: Path
    sources: Sources
    tokens: list[Token]
    missing: list[str]


def proofread(
    paths: Sequence[Path], macro_files: Sequence[Path] = (), progress: Progress | None = None
) -> Proofreading:
    named = {path.resolve(): path for path in _files(paths)}
    macros = {name: macro for file in macro_files for name, macro in _macros_of(file).items()}
    documents = [_document(path, macros) for path in named.values()]
    findings: list[Finding] = []
    files: list[str] = []
    warnings: list[str] = []
    for document in _outermost(documents):
        markdown = document.path.suffix.lower() not in LATEX
        listed = sentences(passages(document.tokens, markdown=markdown))
        reader = Proofreader(document.sources)
        for done, sentence in enumerate(listed):
            if progress:
                progress(str(document.path), done, len(listed))
            reader.take(sentence)
        findings += reader.findings
        files += map(str, document.sources.paths)
        warnings += [
            f"{document.path} includes {name}, which was not found." for name in document.missing
        ]
    warnings += _missing_macros(findings)
    return Proofreading(tuple(findings), tuple(dict.fromkeys(files)), tuple(warnings))


def _missing_macros(findings: list[Finding]) -> list[str]:
    found = (_UNKNOWN_COMMAND.match(finding.ruling.reason) for finding in findings)
    counts = Counter(each[1] for each in found if each)
    if counts.total() < max(3, len(findings) / 10):
        return []
    names = ", ".join(name for name, _ in counts.most_common(3))
    return [
        f"{counts.total()} links use commands that are not known, such as {names}. "
        "If another file defines them, name it with --macros."
    ]


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    endings = ".tex, .md, .Rmd, .qmd or .ipynb"
    for path in paths:
        if path.is_dir():
            if not (found := list(_in_folder(path))):
                raise DocumentError(f"There is no {endings} file in {path}.")
            yield from found
        elif not path.is_file():
            raise DocumentError(f"There is no file or folder {path}. Check the path.")
        elif path.suffix.lower() not in ENDINGS:
            raise DocumentError(f"Cannot check {path}. Give its source: a {endings} file.")
        else:
            yield path


def _in_folder(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise DocumentError(f"Cannot read {folder}: {error.strerror}.") from None
    for path in entries:
        if path.name.startswith(".") or path.name in _GENERATED_FOLDERS | _BUILD_FOLDERS:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _in_folder(path)
        elif path.suffix.lower() in ENDINGS and path.is_file():
            yield path


def _document(path: Path, macros: Mapping[str, Macro]) -> _Document:
    expander = Expander(Sources())
    expander.macros.update(macros)
    is_latex = path.suffix.lower() in LATEX
    expander.macros.update(_inherited_macros(path) if is_latex else _project_macros(path))
    tokens = expander.read(path)
    return _Document(path, expander.sources, tokens, expander.missing)


def _macros_of(path: Path) -> dict[str, Macro]:
    expander = Expander(Sources())
    expander.read(path, preamble_only=True)
    return expander.macros


def _inherited_macros(chapter: Path) -> dict[str, Macro]:
    """The macros of the main file that includes a chapter, from beside it or one folder up."""
    if "\\documentclass" in Sources().read(chapter).text:
        return {}
    included = re.compile(
        rf"^[^%\n]*\\(input|include)\{{([^}}]*/)?{re.escape(chapter.stem)}(\.tex)?\}}", re.M
    )
    folder = chapter.absolute().parent
    for main in (*sorted(folder.glob("*.tex")), *sorted(folder.parent.glob("*.tex"))):
        with suppress(DocumentError):
            text = Sources().read(main).text
            if "\\documentclass" in text and included.search(text):
                return _macros_of(main)
    return {}


def _project_macros(page: Path) -> dict[str, Macro]:
    """The macros of the files that a page's front matter, or its book's settings, include."""
    folder = page.absolute().parent
    settings = [above / name for above in (folder, *folder.parents[:2]) for name in _SETTINGS]
    macros: dict[str, Macro] = {}
    for file in (*filter(Path.is_file, settings), page):
        text = Sources().read(file).text
        if file is page:
            text = text.partition("\n---")[0] if text.startswith("---") else ""
        names = _HEADER_FILE.findall(re.sub(r"#.*", "", text))
        for name in ["index.Rmd"] if file.name == "_bookdown.yml" else names:
            with suppress(DocumentError):
                macros |= _macros_of(file.parent / name)
    return macros


def _outermost(documents: list[_Document]) -> list[_Document]:
    """A file that another includes is checked there, where its macros and names have meaning."""
    covered: set[Path] = set()
    kept = []
    for document in sorted(documents, key=lambda document: -len(document.sources.paths)):
        if document.path.resolve() not in covered:
            kept.append(document.path)
            covered.update(path.resolve() for path in document.sources.paths)
    return [document for document in documents if document.path in kept]
