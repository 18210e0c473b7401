"""A word and its subscript as a symbol: is the subscript a label (β₁) or an index (x₁)?"""

from __future__ import annotations

import re
from string import ascii_letters
from typing import TYPE_CHECKING

from derive.core.expr import (
    ONE,
    ZERO,
    Apply,
    Const,
    Entry,
    Expr,
    Extreme,
    Filled,
    N,
    Name,
    Num,
    Sum,
    Sym,
    Unit,
    call,
    symbol,
)  # fmt: skip
from derive.notation.glossary import names_in
from derive.notation.sizes import UNKNOWN
from derive.notation.syntax import Chain, Group, Item, Word, factors_of, parts_of, run_of, spelling
from derive.notation.vocabulary import GREEK, LABELS

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver

_COLUMNS = {*ascii_letters, "epsilon"} - {"R"}
INDEX_LETTERS = "ijklmnt"
# The label of a name whose index is in parentheses: the order statistic x_(i), the deleted b_(i).
PARENTHESISED = "()"


def named(resolver: Resolver, word: Word, subscript: Item | None) -> Expr:
    glossary = resolver.glossary
    plain = Name(word.text, "", word.accent)
    whole = Name(word.text, _label_text(subscript), word.accent)
    if subscript and whole.label and glossary.has(standard := glossary.standard(whole, 0), 0):
        return _symbol(resolver, standard, (), word)
    if not glossary.knows(plain) and (special := _special(resolver, word, subscript)):
        return special
    if subscript and (spread := _spread(resolver, word, subscript)):
        return spread
    if word.accent == "bar" and whole.label == "n":  # the mean of n observations
        subscript = None
    label, indices = _label_and_indices(resolver, plain, subscript) if subscript else ("", ())
    name = Name(word.text, label, word.accent)
    return _symbol(resolver, glossary.standard(name, len(indices)), indices, word)


def adjusted_r_squared(resolver: Resolver, item: Item) -> Expr | None:
    """It may be negative, so it cannot be defined as the square of anything."""
    word, glossary = item.core, resolver.glossary
    if item.text != "R" or not isinstance(word, Word) or resolver.naming:
        return None
    name = Name("R", spelling(item.script("_")), word.accent)
    is_adjusted = name in (Name("R", "", "bar"), *(Name("R", a) for a in ("a", "adj", "Adj")))
    is_square = spelling(item.script("^")) == "2" and len(item.scripts) == 1 + bool(name.label)
    if is_adjusted and is_square and not glossary.knows(name) and Name("MSE") in glossary.defined:
        is_centred = Name("y", "", "bar") in names_in(glossary.context.meaning(symbol("SST")) or N)
        return resolver.expression("1 - MSE/(SST/(n - 1))" if is_centred else "1 - MSE/(SST/n)")
    return None


def _label_text(subscript: Item | None) -> str:
    if subscript is None:
        return ""
    if inner := _in_parentheses(subscript):
        return f"({''.join(item.text for item in run_of(inner[0]))})"
    if given := _given_label(subscript):
        return given
    spelt = ["".join(spelling(item) for item in run_of(part)) for part in parts_of(subscript)]
    return ",".join(spelt) if all(spelt) and (len(spelt) > 1 or spelling(subscript)) else ""


def _given_label(subscript: Item) -> str:
    """In r_{xy·z}, r_{12·3} and s_{y·x}, the dot means "given", and is no product."""
    run = factors_of(subscript)
    dots = [item for item in run if item.joint == "*"]
    if len(dots) != 1 or any(item.scripts or item.joint == "/" or not item.text for item in run):
        return ""
    label = "".join("." * (item.joint == "*") + item.text for item in run)
    return "" if set(label) & set(INDEX_LETTERS + "h") else label


def _in_parentheses(subscript: Item) -> tuple[Chain, ...]:
    """The i of x_{(i)}. Plain text's x_(t-1) has no braces, and is an ordinary index."""
    parts = parts_of(subscript)
    run = run_of(parts[0]) if len(parts) == 1 else ()
    if len(run) == 1 and run[0] is not subscript and isinstance(group := run[0].core, Group):
        return group.parts if group.bracket == "(" else ()
    return ()


def _special(resolver: Resolver, word: Word, subscript: Item | None) -> Expr | None:
    """Constants and matrices that need no definition."""
    if word.accent:
        return None
    if word.text in ("I", "J"):
        size = resolver.argument(subscript) if subscript else UNKNOWN
        return Filled("identity" if word.text == "I" else "ones", (size, size))
    if (
        word.text == "O"
        and subscript is None
        and (word.bold or any(resolver.glossary.shapes.values()))
    ):
        return Filled("zeros", (UNKNOWN, UNKNOWN))
    if subscript is None:
        if word.text == "infinity" or (word.text == "pi" and not word.bold):
            return Const("pi" if word.text == "pi" else "infinity")
        return call("exp", ONE) if word.text == "euler" else None
    if word.text == "unit":
        return Unit(resolver.argument(subscript), UNKNOWN)
    if word.text == "delta" and not resolver.naming:
        label, indices = _label_and_indices(resolver, Name("delta"), subscript)
        indices = (resolver.expression(label), *indices) if label.isdigit() else indices
        is_kronecker = len(indices) == 2 and (not label or label.isdigit())
        return call("delta", *indices) if is_kronecker else None
    return None


def _spread(resolver: Resolver, word: Word, subscript: Item) -> Expr | None:
    """s_{b₁} and σ_{x̄}: the estimated and the true standard deviation of a statistic."""
    run = factors_of(subscript)
    if word.text not in ("s", "S", "sigma") or len(run) != 1 or resolver.naming:
        return None
    if not isinstance(inner := run[0].core, Word) or not (inner.accent or inner.text == "b"):
        return None
    if run[0].label == "yhat" and not run[0].scripts:  # also the spread of all the fitted values
        return None
    statistic = resolver.argument(subscript)
    is_true = word.text == "sigma" and not word.accent
    return call("sqrt", call("Var", statistic)) if is_true else Apply(Name("se"), (statistic,))


def _pieces(resolver: Resolver, subscript: Item) -> list[str | Expr]:
    """A subscript as letters, numbers and words, with formulas such as t − 1 already read."""
    pieces: list[str | Expr] = []
    for part in parts_of(subscript):
        run = run_of(part)
        if not run or not all(item.text and not item.scripts for item in run):
            pieces.append(resolver.lone(part))
        elif len(run) == 2 and run[0].text.isdigit() and run[1].text in ("k", "n", "h", "m"):
            pieces.append(resolver.lone(part))  # γ_{2k}
        elif any(item.joint in ("*", "/") for item in run):
            pieces.append(resolver.lone(part))
        else:
            for item in run:
                is_indices = all(map(resolver.is_index_letter, item.label))
                pieces += list(item.text) if is_indices else [item.label]
    return pieces


def _label_and_indices(
    resolver: Resolver, name: Name, subscript: Item
) -> tuple[str, tuple[Expr, ...]]:
    glossary = resolver.glossary
    if inner := _in_parentheses(subscript):
        return PARENTHESISED, tuple(map(resolver.lone, inner))
    if given := _given_label(subscript):
        return given, ()
    if len(run := factors_of(subscript)) == 2 and isinstance(run[1].core, Group):  # ŷ_{i(i)}
        if resolver.is_index_letter(run[0].text):
            return PARENTHESISED, tuple(map(resolver.argument, run))
    pieces = _pieces(resolver, subscript)
    owner = glossary.standard(name, 1)
    two_indices = glossary.has(glossary.standard(name, 2), 2) or name in resolver.usage.matrices
    if two_indices and len(pieces) == 1 and isinstance(pair := pieces[0], str) and len(pair) == 2:
        is_pair = (
            pair not in GREEK
            and "0" not in pair
            and (name.base in "hH" or not glossary.has(owner, 1))
        )
        pieces = list(pair) if is_pair else pieces
    is_entry = two_indices and len(pieces) == 2
    is_sequence = glossary.has(owner, 1) or name in resolver.usage.sequences
    labels: list[str] = []
    indices: list[Expr] = []
    for piece in pieces:
        if not isinstance(piece, str):
            indices.append(piece)
        elif piece.isdigit():
            counts = piece != "0" or owner in glossary.series or resolver.usage.counts_from_zero
            if is_entry or (is_sequence and counts and len(pieces) == 1):
                indices.append(resolver.expression(piece))
            else:
                labels.append(piece)
        elif resolver.is_index_letter(piece) or _indexes(resolver, owner, piece, is_entry):
            indices.append(symbol(piece))
        else:
            labels.append(piece)
    if len(labels) == 1 == len(indices) and labels[0].isdigit():
        leads = pieces[0] == labels[0]
        if resolver.numbers_lead.setdefault((name, labels[0]), leads) != leads:
            problem = "This number stands before the index in one place and after it in another."
            raise resolver.fail(
                f"{problem} For entries of a matrix, write [A]_{{1j}}.", subscript.at
            )
    return ("," if len(parts_of(subscript)) > 1 else "").join(labels), tuple(indices)


def _indexes(resolver: Resolver, owner: Name, letter: str, is_entry: bool) -> bool:
    """An unusual letter is an index of a time series, or the last index of a sequence (φ_p)."""
    if len(letter) > 1 or letter in LABELS:
        return False
    if is_entry or owner in resolver.glossary.series or letter in resolver.usage.limits:
        return True
    return letter in "pq" and (resolver.glossary.has(owner, 1) or owner in resolver.usage.sequences)


def _symbol(resolver: Resolver, name: Name, indices: tuple[Expr, ...], word: Word) -> Expr:
    glossary, form = resolver.glossary, (name, len(indices))
    if form in glossary.shapes:
        return Sym(name, indices, glossary.shapes[form])
    if not indices and name in glossary.functions:
        return Sym(name, (), glossary.functions[name].shape)
    for matrix in (name, Name(name.base.upper(), name.label, name.accent)):
        if len(indices) == 2 and (shape := glossary.matrix(matrix)) and shape[1] != ONE:
            return Entry(Sym(matrix, (), shape), indices)
    if not resolver.naming and (summary := _summary(resolver, name, indices)):
        return summary
    if word.bold:
        resolver.bold.add(form)
    return Sym(name, indices)


def _summary(resolver: Resolver, name: Name, indices: tuple[Expr, ...]) -> Expr | None:
    """The mean, sums of squares or extremes of a column for which the context has no name."""
    base, label = name.base, name.label
    if label == PARENTHESISED and not name.accent and indices in ((ONE,), (N,)):
        i, column = symbol("i"), resolver.glossary.standard(Name(base), 1)
        return Extreme(Sym(column, (i,)), i, ONE, N, "min" if indices == (ONE,) else "max")
    if indices or resolver.glossary.knows(name):
        return None
    if name.accent == "bar" and not label and base in _COLUMNS:
        i, column = symbol("i"), resolver.glossary.standard(Name(base), 1)
        return Sum(_symbol(resolver, column, (i,), Word(base)), i, ONE, N) / N
    if name.accent or label == "yhat" or not re.fullmatch("(yhat|[u-z])+", label):
        return None
    columns = re.findall(r"\\hat y|.", label.replace("yhat", r"\hat y"))
    u, v = columns[0], columns[-1]
    formulas = {
        ("S", 2): rf"\sum ({u}_i - \bar{{{u}}})({v}_i - \bar{{{v}}})",
        ("s", 1): rf"\sqrt{{S_{{{u}{u}}}/(n - 1)}}",
        ("s", 2): rf"S_{{{u}{v}}}/(n - 1)",
        ("r", 2): rf"S_{{{u}{v}}}/\sqrt{{S_{{{u}{u}}} S_{{{v}{v}}}}}",
    }
    formula = formulas.get((base, len(columns)))
    has_rows = any(resolver.glossary.shapes.get((Name(letter), 1)) for letter in columns)
    return resolver.expression(formula) if formula and not has_rows else None


def applied(resolver: Resolver, name: Name, args: tuple[Expr, ...]) -> Apply:
    head = resolver.glossary.functions.get(name)
    return Apply(name, args, head.shape if head else None)


def filled(number: Num, size: Expr) -> Expr:
    """A bold or subscripted 0 or 1."""
    return Filled("zeros", (size, UNKNOWN)) if number == ZERO else Filled("ones", (size, ONE))
