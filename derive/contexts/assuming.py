"""`assume`: relations, distributions, and assumptions in words."""

import re
from dataclasses import replace

from derive.contexts import laws
from derive.contexts.building import declaring, saying
from derive.contexts.letting import resized, with_shapes
from derive.core.context import Context, Definition, Fact
from derive.core.errors import NotationError
from derive.core.expr import ONE, Expr, Stack, Sym, call
from derive.notation.printer import latex, pretty
from derive.notation.reader import parse, read, read_distribution, read_expression

# What each adjective says of a matrix `A`.
_MATRIX_FACTS = {
    "symmetric": "{A}' = {A}",
    "idempotent": "{A} {A} = {A}",
    "positive definite": "{A} > 0",
    "positive semidefinite": "{A} >= 0",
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


def with_assumption(context: Context, text: str) -> Context:
    """Add a relation or a chain, a distribution, or words such as `A symmetric` and `normal`."""
    if sized := SIZED.fullmatch(text.strip()):
        return _with_size(context, *sized.groups())
    subjects, adjectives = _in_words(text)
    for adjective in adjectives:
        context = _described(context, subjects, adjective)
    if adjectives:
        return context
    if "sim" in parse(text).signs:
        return laws.with_distribution(context, read_distribution(text, context), text)
    if not parse(text).signs:
        raise NotationError(
            f"The assumption '{text}' is not understood. Give a relation such as 'x_i > 0', "
            f"a distribution, or one of: {', '.join([*_LAWS, *_OF_MATRICES])}."
        )
    return _with_relations(context, text)


def formulas_in(text: str) -> list[str]:
    """The mathematics in an assumption, without its words."""
    if sized := SIZED.fullmatch(text.strip()):
        return [sized[1]]
    subjects, adjectives = _in_words(text)
    return subjects if adjectives else [text]


def _in_words(text: str) -> tuple[list[str], list[str]]:
    if _PERPENDICULAR.search(text):
        text = _PERPENDICULAR.sub(",", text) + " independent"
    if re.search(r"[=<>~≤≥∼]|\\(sim|le|ge)", text):
        return [], []
    found = [word.lower() for word in _ADJECTIVE.findall(text)]
    rest = _FILLER.sub(",", _ADJECTIVE.sub(",", text))
    subjects = [part.strip() for part in re.split(r",(?![^{]*\})", rest) if part.strip(" .")]
    return subjects, [_SYNONYMS.get(word, word) for word in found]


def _with_relations(context: Context, text: str, words: str = "") -> Context:
    reading = read(text, context, resize=True, is_claim=False)
    context = with_shapes(resized(context, reading.resized), reading.sides)
    for link in reading.links:
        laws.require_within_the_model(context, link)
        context = laws.with_moment(context, link) or context.assuming(Fact(link, words))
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
