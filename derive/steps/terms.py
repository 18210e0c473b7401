"""Taking formulas apart into terms and factors, and putting them back in a textbook's order."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from derive.core.expr import (
    MOMENTS,
    ONE,
    ZERO,
    Add,
    Call,
    Const,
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
    Ranged,
    Sum,
    Sym,
    add,
    as_expr,
    as_number,
    is_call,
    mul,
    terms,
    unsigned,
)
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import children, free_symbols, map_children, rename_index, walk, with_children

Change = Callable[[Expr], Expr]


@dataclass(frozen=True)
class Term:
    """number × scalars to whole powers × matrices in their order. Equal scalars are merged."""

    number: Fraction = Fraction(1)
    powers: tuple[tuple[Expr, int], ...] = ()
    matrices: tuple[Expr, ...] = ()

    @staticmethod
    @lru_cache(maxsize=1 << 12)
    def of(expr: Expr) -> "Term":
        match expr:
            case Num(value) if not expr.printed or value.denominator == 1:
                return Term(value)
            case Neg(arg):
                return -Term.of(arg)
            case Mul(factors):
                return Term.product(map(Term.of, factors))
            case Div(top, bottom):
                return Term.of(top) * Term.of(bottom) ** -1
            case Filled("zeros"):
                return Term(Fraction(0), (), (expr,))
            case Pow(base, exponent) if is_scalar(base):
                power = as_number(exponent)
                if power is not None and power.denominator == 1:
                    return Term.of(base) ** int(power)
        return Term(powers=((expr, 1),)) if is_scalar(expr) else Term(matrices=(expr,))

    @staticmethod
    def product(parts: Iterable["Term"]) -> "Term":
        number = Fraction(1)
        matrices: list[Expr] = []
        powers: dict[Hashable, tuple[Expr, int]] = {}
        for part in parts:
            number *= part.number
            matrices += part.matrices
            for base, power in part.powers:
                first, before = powers.get(spelling(base), (base, 0))
                powers[spelling(base)] = (first, before + power)
        term = Term(number, tuple(pair for pair in powers.values() if pair[1]), tuple(matrices))
        for base, power in term.powers:
            if isinstance(base, Call) and base.function == "sqrt" and power % 2 == 0:
                rest = term.without((base,).__contains__)
                return rest * Term.of(base.args[0]) ** (power // 2)
        return term

    def __mul__(self, other: "Term") -> "Term":
        return Term.product((self, other))

    def __truediv__(self, other: "Term") -> "Term":
        return self * other**-1

    def __neg__(self) -> "Term":
        return replace(self, number=-self.number)

    def __pow__(self, exponent: int) -> "Term":
        if not self.number and exponent < 0:
            return Term(powers=((ZERO, exponent),))
        powers = self.powers + (((mul(*self.matrices), 1),) if self.matrices else ())
        raised = tuple((base, power * exponent) for base, power in powers)
        return self if exponent == 1 else Term.product([Term(self.number**exponent, raised)])

    @property
    def scalar(self) -> "Term":
        return Term(self.number, self.powers)

    @property
    def bases(self) -> tuple[Expr, ...]:
        return (*(base for base, _ in self.powers), *self.matrices)

    @property
    def kind(self) -> Hashable:
        """Equal for like terms."""
        scalars = frozenset((spelling(base), power) for base, power in self.powers)
        return scalars, tuple(map(spelling, self._needed_matrices))

    @property
    def denominator(self) -> "Term":
        below = tuple((base, -power) for base, power in self.powers if power < 0)
        return Term(Fraction(self.number.denominator), below)

    def only(self, wanted: Callable[[Expr], bool]) -> "Term":
        """The scalar factors whose bases are wanted."""
        return Term(powers=tuple(pair for pair in self.powers if wanted(pair[0])))

    def without(self, unwanted: Callable[[Expr], bool]) -> "Term":
        return replace(self, powers=tuple(pair for pair in self.powers if not unwanted(pair[0])))

    def around(self, wanted: Callable[[Expr], bool]) -> tuple["Term", "Term", "Term"]:
        """Three terms with this product. The middle is the least that has every wanted factor."""
        places = [k for k, matrix in enumerate(self.matrices) if wanted(matrix)]
        start, stop = (places[0], places[-1] + 1) if places else (len(self.matrices),) * 2
        before, inside, after = (
            self.matrices[:start],
            self.matrices[start:stop],
            self.matrices[stop:],
        )
        outer = replace(self.without(wanted), matrices=before)
        return outer, replace(self.only(wanted), matrices=inside), Term(matrices=after)

    @property
    def expr(self) -> Expr:
        if not self.number:
            return zero_like(mul(*self.matrices))
        size = abs(self.number)
        top = _in_order([(base, power) for base, power in self.powers if power > 0])
        bottom = _in_order([(base, -power) for base, power in self.powers if power < 0])
        top = ([as_expr(size.numerator)] if size.numerator != 1 else []) + top
        bottom = ([as_expr(size.denominator)] if size.denominator != 1 else []) + bottom
        after = list(self._needed_matrices)
        if bottom and not any(_is_wide(node) for factor in bottom for node in walk(factor)):
            after = [factor for factor in top if _is_wide(factor)] + after
            top = [factor for factor in top if not _is_wide(factor)]
        whole = mul(Div(mul(*top), mul(*bottom)), *after) if bottom else mul(*top, *after)
        return whole if self.number > 0 else Neg(whole)

    @property
    def _needed_matrices(self) -> tuple[Expr, ...]:
        kept = tuple(matrix for matrix in self.matrices if not is_identity(matrix))
        if kept == self.matrices or shape_of(mul(*kept)) == shape_of(mul(*self.matrices)):
            return kept
        return (*kept, next(filter(is_identity, self.matrices)))


def signed_terms(expr: Expr) -> list[Term]:
    """The terms of a sum, with the brackets of a + (b + c) and a − (b + c) opened."""
    if isinstance(expr, Add):
        return [part for term in expr.terms for part in signed_terms(term)]
    if isinstance(expr, Neg):
        return [-term for term in signed_terms(expr.arg)]
    return [Term.of(expr)]


def total(parts: Iterable[Expr | Term], like: Expr = ZERO) -> Expr:
    """The sum without its zeros. If nothing is left, a zero with the shape of `like`."""
    written = [part.expr if isinstance(part, Term) else part for part in parts]
    kept = [part for part in written if not is_zero(part)]
    return add(*kept) if kept else zero_like(written[0] if written else like)


def product(*factors: Expr) -> Expr:
    return Term.product(map(Term.of, factors)).expr


def quotient(top: Expr, bottom: Expr) -> Expr:
    return (Term.of(top) / Term.of(bottom)).expr


def negated(expr: Expr) -> Expr:
    """−expr, term by term."""
    return total(term.arg if isinstance(term, Neg) else Neg(term) for term in terms(expr))


def merged(parts: Iterable[Term]) -> list[Term]:
    """Like terms added up, in the order of their first appearance."""
    found: dict[Hashable, Term] = {}
    for part in parts:
        first = found.get(part.kind)
        found[part.kind] = replace(first, number=first.number + part.number) if first else part
    return [term for term in found.values() if term.number]


def positive_first(expr: Expr) -> Expr:
    """b − a in place of −a + b."""
    parts = terms(expr)
    lead = next((k for k, part in enumerate(parts) if not isinstance(part, Neg)), 0)
    return add(parts[lead], *parts[:lead], *parts[lead + 1 :]) if lead else expr


def zero_like(expr: Expr) -> Expr:
    return ZERO if is_scalar(expr) else Filled("zeros", shape_of(expr))


def is_zero(expr: Expr) -> bool:
    if isinstance(expr, Neg):
        return is_zero(expr.arg)
    return expr == ZERO or (isinstance(expr, Filled) and expr.kind == "zeros")


def is_identity(expr: Expr) -> bool:
    return isinstance(expr, Filled) and expr.kind == "identity"


def spliced(expr: Expr, change: Change) -> Expr:
    """`expr` with its children changed. A sum put into a sum loses its brackets; so do products."""
    old = children(expr)
    new = tuple(map(change, old))
    if new == old:
        return expr
    if isinstance(expr, Add):
        pairs = zip(old, new, strict=True)
        return Add(tuple(t for a, b in pairs for t in ((b,) if isinstance(a, Add) else terms(b))))
    return mul(*new) if isinstance(expr, Mul) else with_children(expr, new)


def rebuilt(expr: Expr, change: Change) -> Expr:
    """Like `spliced`, and if anything changed, this node is tidied."""
    after = spliced(expr, change)
    match expr, after:
        case Neg(Sum() | Call()), Neg(Add() as opened):
            return negated(opened)
    return expr if after is expr else _settled(after)


def everywhere(expr: Expr, change: Change) -> Expr:
    """`change` applied to each part, innermost first."""
    return change(rebuilt(expr, lambda child: everywhere(child, change)))


def tidy(expr: Expr) -> Expr:
    """Without needless zeros, ones and signs, and with the factors of each term in order."""
    expr = map_children(expr, tidy)
    if isinstance(expr, Add):
        return total(merged(signed_terms(expr)), expr)
    return _settled(expr)


@lru_cache(maxsize=1 << 13)
def spelling(expr: Expr) -> Hashable:
    """Equal for formulas that differ only in the order of terms and scalars, or in index names."""
    if isinstance(expr, Add):
        return "+", frozenset((spelling(term), expr.terms.count(term)) for term in expr.terms)
    if isinstance(expr, Mul | Neg | Div):
        term = Term.of(expr)
        return term.number, term.kind
    if isinstance(expr, Ranged):
        depth = sum(isinstance(node, Ranged) for node in walk(expr))
        expr = rename_index(expr, expr.index, Sym(Name("index", str(depth))))
    inside = children(expr)
    if not inside:
        return expr
    return with_children(expr, (ZERO,) * len(inside)), tuple(map(spelling, inside))


def _settled(expr: Expr) -> Expr:
    match expr:
        case Add(parts):
            kept = tuple(part for part in parts if not is_zero(part))
            return Add(kept) if kept[1:] else total(kept, expr)
        case Pow(base, exponent) if exponent == ONE:
            return base
        case Pow(base, _) if isinstance(base, Div) or not is_scalar(base):
            return expr
        case Mul() | Neg() | Div() | Pow():
            return Term.of(expr).expr
        case Call("log", (arg,)) if arg == ONE:
            return ZERO
        case Call("exp", (arg,)) if arg == ZERO:
            return ONE
        case Call("sqrt", (arg,)) if arg in (ZERO, ONE):
            return arg
    return expr


def _is_wide(factor: Expr) -> bool:
    """Whether a book sets this after a fraction, as in (1/n) Σ x_i, and not on top of it."""
    return isinstance(factor, Ranged | Derivative) or is_call(factor, "log", "exp", "tr", *MOMENTS)


def _in_order(powers: list[tuple[Expr, int]]) -> list[Expr]:
    """n, then parameters, then statistics, then what has an index, then functions and sums."""
    plain = all(isinstance(base, Sym) for base, _ in powers if _rank(base) == 4)

    def place(pair: tuple[Expr, int]) -> tuple[int, str]:
        base, rank = pair[0], _rank(pair[0])
        if isinstance(base, Sum):
            return rank, repr(base)
        if not isinstance(base, Sym):
            # A deviation keeps its place, as in (x_i − x̄)y_i. Other brackets go last.
            deviation = rank == 4 and [type(unsigned(t)) for t in terms(base)] == [Sym, Sym]
            return rank, "~" if isinstance(base, Add) and not deviation else ""
        letter = base.name.base
        if rank == 3:
            return rank, letter.swapcase() + base.name.label  # x̄ before S_xx
        if rank == 4 and plain:
            return rank, "~" if letter in ("e", "epsilon") else letter + base.name.label
        return rank, ""

    ordered = sorted(powers, key=place)
    return [base if power == 1 else Pow(base, as_expr(power)) for base, power in ordered]


def _rank(base: Expr) -> int:
    symbols = free_symbols(base)
    if isinstance(base, Ranged | Derivative):
        return 6
    if any(
        isinstance(part, Call) and part.function != "sqrt" for part in map(unsigned, terms(base))
    ):
        return 5
    if isinstance(base, Const) or symbols <= {N} or (N in symbols and _is_count(base)):
        return 1
    if any(sym.indices and sym.name.base not in _COEFFICIENTS for sym in symbols):
        return 4
    statistic = not isinstance(base, Sym) or base.name.accent == "bar" or base.name.base.isupper()
    return 3 if statistic else 2


def _is_count(base: Expr) -> bool:
    return isinstance(base, Add) and all(
        isinstance(node, Add | Neg | Num) or (isinstance(node, Sym) and not node.indices)
        for node in walk(base)
    )


_COEFFICIENTS = ("beta", "phi", "theta", "alpha")
