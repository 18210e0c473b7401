"""`assume`: relations, distributions, and assumptions in words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.contexts import laws
from derive.contexts.building import declaring, saying
from derive.contexts.letting import require_modest_size, resized, with_shapes
from derive.contexts.restating import restated
from derive.core.context import Context, Definition, Fact
from derive.core.errors import NotationError
from derive.core.expr import ONE, Expr, Stack, Sym, call
from derive.notation.printer import latex, pretty
from derive.notation.reader import parse, read, read_distribution, read_expression
from derive.notation.vocabulary import GREEK

# What each adjective says of a matrix `A`.
_MATRIX_FACTS = {
    "symmetric": "{A}' = {A}",
    "idempotent": "{A} {A} = {A}",
    "positive definite": "{A} > 0",
    "positive semidefinite": "{A} >= 0",
    "negative definite": "{A} < 0",
    "negative semidefinite": "{A} <= 0",
    "invertible": r"\det({A}) \ne 0",
    "orthogonal": "{A}' {A} = I = {A} {A}'",
    "full rank": r"\det({A}' {A}) > 0",
}
_SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonzero": r"\ne 0"}
_SYNONYMS = {
    "normality": "normal", "gaussian": "normal", "normally distributed": "normal",
    "independence": "independent", "i.i.d.": "iid", "nonsingular": "invertible",
    "full column rank": "full rank", "positive semi-definite": "positive semidefinite",
    "fixed": "constant", "nonrandom": "constant", "non-random": "constant",
    "non-negative": "nonnegative", "non-zero": "nonzero", "non-singular": "invertible",
}  # fmt: skip
_LAWS = ("normal", "independent", "iid", "uncorrelated", "constant", "random")
_OF_MATRICES = (*_MATRIX_FACTS, "diagonal")
_ADJECTIVES = sorted([*_OF_MATRICES, *_SIGNS, *_SYNONYMS, *_LAWS], key=len, reverse=True)
_ADJECTIVE = re.compile(rf"(?<![\w\\{{])({'|'.join(map(re.escape, _ADJECTIVES))})(?![\w(}}])", re.I)
_FILLER = re.compile(
    r"(?<![\w\\])(and|is|are|has|of|the|errors?|matrix|mutually|jointly)\b|\$", re.I
)
SIZED = re.compile(r"(.+?)\s+is\s+(.+?)\s*(?:\bby\b|\\times|×)\s*(.+)")
_PERPENDICULAR = re.compile(r"\\perp(?:\s*\\!)*(?:\s*\\perp)?|\\indep|⊥|⫫")


def with_assumptions(context: Context, texts: Sequence[str]) -> Context:
    """Assumptions that hold together: each may overrule the model, but none another."""
    settled: laws.Settled = set()
    for text in sorted(texts, key=_turn):
        context = with_assumption(context, text, settled)
    return context


def _turn(text: str) -> tuple[bool, bool]:
    """Independence gives a sequence a law; a distribution, then single moments, fill it in."""
    return not re.search("independent|iid", text), not re.search(r"[~∼]|\\sim", text)


def with_assumption(context: Context, text: str, settled: laws.Settled | None = None) -> Context:
    """Add a relation or a chain, a distribution, or words such as `A symmetric` and `normal`."""
    settled = set() if settled is None else settled
    if sized := SIZED.fullmatch(text.strip()):
        return _with_size(context, *sized.groups())
    if clauses := _in_words(text):
        for subjects, adjectives in clauses:
            _require_one_reading(text, subjects, adjectives)
            for adjective in adjectives:
                context = _described(context, subjects, adjective)
        return saying(context, *["⊥ is independence."] * bool(_PERPENDICULAR.search(text)))
    if "sim" in parse(text).signs:
        return laws.with_distribution(context, read_distribution(text, context), text, settled)
    if not parse(text).signs:
        raise NotationError(
            f"The assumption '{text}' is not understood. Give a relation such as 'x_i > 0', "
            f"a distribution, or one of: {', '.join([*_LAWS, *_OF_MATRICES])}."
        )
    return _with_relations(context, text, settled=settled)


def formulas_in(text: str) -> list[str]:
    """The mathematics in an assumption, without its words."""
    if sized := SIZED.fullmatch(text.strip()):
        return [sized[1]]
    clauses = _in_words(text)
    return [subject for subjects, _ in clauses for subject in subjects] if clauses else [text]


def _in_words(text: str) -> list[tuple[list[str], list[str]]]:
    """Each clause's subjects and adjectives: `A symmetric and B idempotent` has two clauses."""
    if _PERPENDICULAR.search(text):
        text = _PERPENDICULAR.sub(",", text) + " independent"
    if re.search(r"[=<>~≤≥∼]|\\(sim|le|ge)", text):
        return []
    clauses: list[tuple[list[str], list[str]]] = []
    subjects: list[str] = []
    for place, piece in enumerate(_ADJECTIVE.split(text)):
        if place % 2 == 0:
            parts = re.split(r",(?![^{]*\})", _FILLER.sub(",", piece))
            subjects = [part.strip() for part in parts if part.strip(" .")]
            continue
        if subjects or not clauses:
            clauses.append((subjects, []))
        clauses[-1][1].append(_SYNONYMS.get(piece.lower(), piece.lower()))
    if subjects and clauses:  # as in `symmetric A`, and `X is independent of Y`
        if len(clauses) > 1:
            raise NotationError(f"In '{text}', it is not clear what is said of what. Split it up.")
        clauses[0][0].extend(subjects)
    return clauses


def _require_one_reading(text: str, subjects: list[str], adjectives: list[str]) -> None:
    for words in (words for words in map(str.split, subjects) if words[1:]):
        if unknown := [w for w in words if re.fullmatch("[a-z-]{3,}", w) and w not in GREEK]:
            raise NotationError(f"In the assumption '{text}', '{unknown[0]}' is not understood.")
    is_one_sided = _PERPENDICULAR.search(text) or re.search(r"\bindependent of\b", text, re.I)
    if is_one_sided and len(subjects) > 2:
        raise NotationError(
            f"'{text}' does not make them all independent. "
            f"Give one pair at a time, or assume '{', '.join(subjects)} independent'."
        )
    if "orthogonal" in adjectives and len(subjects) > 1:
        raise NotationError(
            f"'{text}' has two meanings. Write {subjects[0]}'{subjects[1]} = 0, "
            "or say of one matrix at a time that it is orthogonal."
        )


def _with_relations(
    context: Context, text: str, words: str = "", settled: laws.Settled | None = None
) -> Context:
    settled = set() if settled is None else settled
    reading = read(text, context, resize=True, is_claim=False)
    context = with_shapes(resized(context, reading.resized), reading.sides)
    require_modest_size(reading.sides, context)
    for link in reading.links:
        laws.require_within_the_model(context, link)
        context = (
            laws.with_moment(context, link, settled)
            or restated(context, link, settled)
            or context.assuming(Fact(link, words))
        )
    return context


def _described(context: Context, subjects: list[str], adjective: str) -> Context:
    if adjective in _LAWS:
        return laws.described(context, [_name(context, each) for each in subjects], adjective)
    if not subjects:
        raise NotationError(f"Say what is {adjective}, as in 'A {adjective}'.")
    for subject in subjects:
        if adjective in _SIGNS:
            context = _with_relations(context, f"{subject} {_SIGNS[adjective]}")
            continue
        # Reading the determinant first makes a free name a matrix, and a square one.
        shaping = r"\det({A}' {A})" if adjective == "full rank" else r"\det({A} {A}') \det({A})"
        shaped = read(shaping.format(A=f"({subject})"), context, resize=True)
        context = with_shapes(resized(context, shaped.resized), shaped.sides)
        if adjective == "diagonal":
            context = _made_diagonal(context, _name(context, subject))
            continue
        said = "has full column rank" if adjective == "full rank" else f"is {adjective}"
        words = f"${latex(read_expression(subject, context))}$ {said}"
        context = _with_relations(context, _MATRIX_FACTS[adjective].format(A=f"({subject})"), words)
    return context


def _made_diagonal(context: Context, square: Sym) -> Context:
    """The matrix is defined by its diagonal entries, which are free."""
    if not square.shape or context.meaning(square):
        raise NotationError(f"Only a free matrix can be assumed diagonal, not {pretty(square)}.")
    entry = Sym(replace(square.name, label=square.name.label + "diag"), (laws.ROW,))
    body = call("diag", Stack(entry, laws.ROW, None, (square.shape[0], ONE)))
    context = declaring(context.defining(Definition(square, body)), entry)
    return saying(context, f"{pretty(square)} is diagonal, with entries {pretty(entry)}.")


def _name(context: Context, text: str) -> Sym:
    if not isinstance(name := read_expression(text, context), Sym):
        raise NotationError(f"'{text}' should be a name.")
    return name


def _with_size(context: Context, subject: str, rows: str, columns: str) -> Context:
    name = _name(context, subject)
    shape: tuple[Expr, Expr] = read_expression(rows, context), read_expression(columns, context)
    if name.shape not in (None, shape) or context.meaning(name):
        raise NotationError(f"{pretty(name)} has another shape already.")
    return declaring(context, replace(name, shape=None if shape == (ONE, ONE) else shape))
