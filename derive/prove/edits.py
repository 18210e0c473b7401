"""The slips that people make in formulas, each as the small edit that undoes it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from derive.core.errors import ShapeError
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Add,
    Call,
    Derivative,
    Div,
    Expr,
    Filled,
    Mul,
    N,
    Name,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    Transpose,
    add,
    as_expr,
    as_number,
    call,
    mul,
)
from derive.core.shapes import SCALAR, shape_of
from derive.core.tree import children, substitute, walk, with_children
from derive.notation.printer import pretty

_IN_PLACE = "with {} in place of {}"


@dataclass(frozen=True)
class Edit:
    """`new` for `old`, somewhere in a side. The cheaper of two edits is the likelier slip."""

    cost: float
    old: Expr
    new: Expr
    # Words for the edit, with {} for each formula of `about`; by default "new in place of old".
    template: str = ""
    about: tuple[Expr, ...] = ()
    # Whether it changes which quantity is spoken of, and not just its form.
    renames: bool = False

    @property
    def words(self) -> str:
        about = self.about if self.template else (self.new, self.old)
        return (self.template or _IN_PLACE).format(*map(pretty, about))


@dataclass(frozen=True)
class Vocabulary:
    """The names that an edit may bring in."""

    written: tuple[Sym, ...]
    standard: tuple[Sym, ...]
    sizes: tuple[Sym, ...]
    # Sums that the claim writes, one of which may belong where n stands.
    totals: tuple[Expr, ...]


def local_edits(side: Expr, words: Vocabulary) -> Iterator[tuple[Edit, Expr]]:
    """Each edit in one place, with the side as it becomes."""
    yield from ((edit, edit.new) for edit in _of_side(side, words))
    yield from _within(side, words)


def sweeping_edits(side: Expr, words: Vocabulary) -> Iterator[tuple[Edit, Expr]]:
    """Each edit of a name wherever it stands."""
    written = [node for node in walk(side) if isinstance(node, Sym)]
    for old in dict.fromkeys(sym for sym in written if written.count(sym) > 1):
        for edit in _of_name(old, words):
            template, about = f"{_IN_PLACE} throughout", (edit.new, old)
            everywhere = replace(edit, cost=edit.cost + 2, template=template, about=about)
            yield everywhere, substitute(side, {old: edit.new})
    brackets = [node for node in walk(side) if isinstance(node, Add) and length(node) < 6]
    for group in (written, brackets):
        for a, b in combinations(dict.fromkeys(group), 2):
            if _shape(a) == _shape(b) and len(children(a)) == len(children(b)):
                edit = Edit(3.5, a, b, "with {} and {} exchanged", (a, b), renames=True)
                yield edit, substitute(side, {a: b, b: a})


def _shape(expr: Expr) -> tuple[Expr, Expr] | None:
    """None where the shapes do not conform: such a formula needs repair more than any."""
    try:
        return shape_of(expr)
    except ShapeError:
        return None


def _is_scalar(expr: Expr) -> bool:
    return _shape(expr) == SCALAR


def _within(node: Expr, words: Vocabulary) -> Iterator[tuple[Edit, Expr]]:
    yield from ((edit, edit.new) for edit in _of_node(node, words))
    parts, is_short = children(node), length(node) <= 6
    for place, part in enumerate(parts):
        if isinstance(node, Derivative) and place:
            continue
        for edit, new in _within(part, words):
            whole = _tidied(with_children(node, (*parts[:place], new, *parts[place + 1 :])))
            if is_short and not edit.template and _needs_surroundings(edit.old, node):
                edit = replace(edit, old=node, new=whole)
            yield edit, whole


def _needs_surroundings(old: Expr, parent: Expr) -> bool:
    """To read “n − 2 in place of n − 1” says more than “2 in place of 1”."""
    return as_number(old) is not None or isinstance(parent, Sym)


def _tidied(node: Expr) -> Expr:
    match node:
        case Mul(factors):
            return mul(*(factor for factor in factors if factor != ONE))
        case Add(terms):
            return add(*(term for term in terms if as_number(term) != 0))
        case Div(top, bottom) | Pow(top, bottom) if bottom == ONE:
            return top
    return node


def negated(expr: Expr) -> Expr:
    match expr:
        case Neg(arg):
            return arg
        case Mul((Neg(first), *rest)):
            return mul(first, *rest)
        case Div(Neg(top), bottom):
            return Div(top, bottom)
    return Neg(expr)


def _of_node(node: Expr, words: Vocabulary) -> Iterator[Edit]:
    match node:
        case Num(value) if value.denominator == 1:
            for cost, new in ((1, value + 1), (1, value - 1), (2.5, value * 2), (2.5, value + 2)):
                if new >= 0 and new != value:
                    yield Edit(cost + 0.6, node, as_expr(new))
            yield from (Edit(2.8, node, size) for size in words.sizes)
        case Sym():
            yield from _of_name(node, words)
        case Add(terms):
            yield from _of_terms(node, terms, words)
        case Mul(factors):
            yield from _of_factors(node, factors)
        case Div(top, bottom):
            yield Edit(2.2, node, _tidied(Div(bottom, top)))
            yield Edit(2.6, node, top, "without the division by {}", (bottom,))
            yield Edit(3, node, mul(top, bottom))
            for edit in _with_factors(bottom, words):
                if not isinstance(edit.new, Div):
                    yield Edit(edit.cost, node, Div(top, edit.new), _IN_PLACE, (edit.new, bottom))
        case Pow(base, exponent):
            yield Edit(1.5, node, base)
            yield Edit(2.4, node, Pow(base, negated(exponent)))
            if isinstance(base, Sum):
                yield Edit(1.8, node, replace(base, body=Pow(base.body, exponent)))
        case Call("Var" | "E" as function, args):
            yield Edit(3, node, Call("E" if function == "Var" else "Var", args), renames=True)
        case Transpose(arg) | Call("sqrt" | "abs" | "log", (arg,)):
            yield Edit(2.3, node, arg)
        case Sum(Pow(base, exponent)):
            yield Edit(1.8, node, Pow(replace(node, body=base), exponent))
    if isinstance(node, Sum):
        yield from (
            replace(e, old=node, new=replace(node, body=e.new)) for e in _summand(node, words)
        )
    if isinstance(node, Sym | Add | Sum | Call | Mul | Filled):
        yield from _of_whole(node)


def _summand(node: Sum, words: Vocabulary) -> Iterator[Edit]:
    """A factor such as x_i that was lost inside a sum."""
    columns = {sym.name for sym in (*words.written, *words.standard) if len(sym.indices) == 1}
    for name in sorted(columns, key=repr):
        factor = Sym(name, (node.index,))
        yield Edit(3.6, node.body, mul(factor, node.body), "with a factor {} in the sum", (factor,))


def _of_whole(node: Expr) -> Iterator[Edit]:
    shape = _shape(node)
    if _is_scalar(node):
        yield Edit(1.9 if isinstance(node, Sym) else 2.4, node, Pow(node, TWO))
        yield Edit(3.2, node, call("sqrt", node))
        yield Edit(3.8, node, call("abs", node))
    else:
        yield Edit(2, node, Transpose(node))
        if shape and shape[0] == shape[1]:
            yield Edit(1.7, node, Pow(node, MINUS_ONE))


def _of_name(sym: Sym, words: Vocabulary) -> Iterator[Edit]:
    if sym in words.sizes:
        for cost, new in ((1.3, sym - 1), (1.4, sym + 1), (1.6, sym - 2)):
            yield Edit(cost, sym, new)
        yield from (Edit(2.4, sym, sym - other) for other in words.sizes if other != sym)
        yield from (Edit(3.3, sym, total) for total in words.totals)
    elif _is_scalar(sym) and not sym.indices and N in words.sizes:
        yield Edit(3.7, sym, Pow(sym, N))
    seen = {sym}
    for other in (*words.written, *words.standard):
        same_arity = len(other.indices) == len(sym.indices)
        variants = [other] if other in words.written or not other.indices else []
        if same_arity and sym.indices:
            variants.insert(0, replace(other, indices=sym.indices))
        for new in variants:
            kin = _are_kin(sym, new)
            if new.shape == sym.shape and new not in seen and (kin or other in words.written):
                seen.add(new)
                yield Edit(2.1 if kin else 2.7, sym, new, renames=True)
    for mean in words.standard:
        if mean.name == Name(sym.name.base, accent="bar") and mean != sym and not sym.shape:
            yield Edit(2.9, sym, sym - mean)


def _are_kin(a: Sym, b: Sym) -> bool:
    """Names that are easily confused: S_xx and S_xy, ȳ and ŷ, x̄ and ȳ, SSE and SST, γ_k and ρ_k."""
    first, second = a.name.base, b.name.base
    return (
        first == second
        or (len(first) == len(second) == 3 and first.isupper() and second.isupper())
        or (a.name.accent == b.name.accent == "bar")
        or (bool(a.indices) and a.indices == b.indices)
    )


def _of_terms(node: Expr, terms: tuple[Expr, ...], words: Vocabulary) -> Iterator[Edit]:
    def with_term(place: int, *new: Expr) -> Expr:
        return add(*terms[:place], *new, *terms[place + 1 :])

    if any(term in words.sizes for term in terms):
        yield from (Edit(1.25, node, node + step) for step in (MINUS_ONE, ONE))
    for place, term in enumerate(terms):
        is_minus = isinstance(term, Neg) or negated(term) != Neg(term)
        bare = negated(term) if is_minus else term
        flipped = with_term(place, negated(term))
        signs = "+ in place of −" if is_minus else "− in place of +"
        short = length(node) <= (5 if as_number(term) is None else 8)
        yield Edit(
            1 if place else 1.1,
            node,
            flipped,
            "" if short else f"with {signs} before {{}}",
            (bare,),
        )
        yield Edit(
            2.5 if as_number(term) is None else 1.2,
            node,
            with_term(place),
            "" if short else "without the term {}",
            (bare,),
        )
        for edit in _with_factors(bare, words):
            new = Neg(edit.new) if is_minus else edit.new
            yield Edit(edit.cost, node, with_term(place, new), _IN_PLACE, (edit.new, bare))


def _of_factors(node: Expr, factors: tuple[Expr, ...]) -> Iterator[Edit]:
    for place, factor in enumerate(factors):
        rest = mul(*factors[:place], *factors[place + 1 :])
        cost = 2 if as_number(factor) is None else 1.5
        yield Edit(cost, node, rest, "" if length(node) < 5 else "without the factor {}", (factor,))
        if _is_scalar(factor):
            yield Edit(3, node, Div(rest, factor))
        if place and not _is_scalar(pair := Mul(factors[place - 1 : place + 1])):
            yield Edit(
                2.6, node, mul(*factors[: place - 1], Pow(pair, MINUS_ONE), *factors[place + 1 :])
            )
    for start, end in permutations(range(len(factors)), 2):
        if factors[start] != factors[end] and len(factors) <= 8 and not _is_scalar(factors[start]):
            moved = list(factors)
            moved.insert(end, moved.pop(start))
            yield Edit(2.2 + abs(start - end) / 10, node, Mul(tuple(moved)))


def _with_factors(term: Expr, words: Vocabulary) -> Iterator[Edit]:
    if as_number(term) == 0 or (isinstance(term, Filled) and term.kind == "zeros"):
        return
    sigmas = [sym for sym in words.standard if sym.name == Name("sigma")]
    constants = [sym for sym in words.written if not (sym.indices or sym.shape or sym.name.accent)]
    numbers = [TWO] if as_number(term) is None else []
    factors = (*numbers, *words.sizes, *(sigma**2 for sigma in sigmas), N - 1)
    for place, factor in enumerate(dict.fromkeys(factors)):
        yield Edit(2.3 + place / 10, term, times(factor, term))
        yield Edit(2.35 + place / 10, term, _over(term, factor))
    defined = {sym.name for sym in words.standard}
    for constant in (sym for sym in constants if sym.name not in defined):
        yield Edit(3.1, term, times(constant, term))


def times(factor: Expr, term: Expr) -> Expr:
    """The product as one would write it: after a sign or a number, and on top of a fraction."""
    match term:
        case Neg(arg):
            return Neg(times(factor, arg))
        case Div(top, bottom):
            return Div(times(factor, top), bottom)
        case Mul((Div() | Neg() | Num() as first, *rest)):
            return mul(times(factor, first), *rest)
        case Num():
            return _tidied(mul(term, factor))
    return mul(factor, term)


def _over(term: Expr, factor: Expr) -> Expr:
    match term:
        case Neg(arg):
            return Neg(_over(arg, factor))
        case Div(top, bottom):
            return Div(top, times(factor, bottom))
        case Mul((Div() as first, *rest)):
            return mul(_over(first, factor), *rest)
    is_tall = not _is_scalar(term) or any(isinstance(node, Sum) for node in walk(term))
    return mul(Div(ONE, factor), term) if is_tall else Div(term, factor)


def _of_side(side: Expr, words: Vocabulary) -> Iterator[Edit]:
    yield Edit(1.2, side, negated(side), "with the opposite sign")
    yield from _with_factors(side, words)
    if _is_scalar(side):
        yield Edit(3.4, side, Div(ONE, side))
        yield Edit(3.4, side, ONE - side)
    if shape := _shape(side):
        yield Edit(3.5, side, ZERO if shape == SCALAR else Filled("zeros", shape), renames=True)
    if length(side) <= 2:
        for name in words.standard:
            if not name.indices and _shape(name) == shape:
                yield Edit(4, side, name, renames=True)
                if shape == SCALAR:
                    yield Edit(4.1, side, name**2, renames=True)


def length(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))
