"""SymPy as a source of proposals. Nothing that comes from here is shown until it is checked."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

import sympy

from derive.core.budget import Budget
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    ONE,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Mul,
    N,
    Neg,
    Num,
    Pow,
    Sum,
    Sym,
    add,
    as_expr,
    as_number,
    call,
    mul,
)
from derive.core.tree import free_symbols

Symbolic: TypeAlias = sympy.Expr
_Value = TypeVar("_Value")


class Phi(sympy.Function):  # type: ignore[misc]
    """The standard normal distribution function."""

    def fdiff(self, argindex: int = 1) -> Symbolic:
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)


_FUNCTIONS: dict[Any, Any] = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sin", "cos", "tan", "tanh")},
    **{name: getattr(sympy, name) for name in ("asin", "acos", "atan", "atanh")},
    **{name: getattr(sympy, name) for name in ("factorial", "gamma", "binomial")},
    "abs": sympy.Abs,
    "Phi": Phi,
}
_COMPOSED: dict[str, Callable[[Symbolic], Symbolic]] = {
    "sqrt": sympy.sqrt,
    "expit": lambda u: 1 / (1 + sympy.exp(-u)),
    "logit": lambda u: sympy.log(u / (1 - u)),
    "digamma": lambda u: sympy.polygamma(0, u),
    "trigamma": lambda u: sympy.polygamma(1, u),
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_CALLS_PER_POLL, _HIGHEST_POWER = 4096, 12


class Atoms:
    """Converts both ways. Names, sums and whatever SymPy has no use for become plain symbols.

    A parameter such as σ² is one symbol, so σ is its root. A bracket is written so that the
    `leading` name has a plus sign, as in y − p, unless it is known to be positive as it is.
    """

    def __init__(
        self,
        positive: Iterable[Expr] = (),
        powers: Iterable[Expr] = (),
        leading: Expr | None = None,
    ) -> None:
        self._leading = leading
        # Which function calls to leave closed, so that SymPy does not multiply them out.
        self.closed: Callable[[Expr], bool] = lambda _: False
        self._positive = {N, *positive}
        self._powers = {power.base: power for power in powers if isinstance(power, Pow)}
        self._symbols: dict[Expr, Symbolic] = {}
        self.trees: dict[Symbolic, Expr] = {}

    def atom(self, expr: Expr) -> Symbolic:
        if expr not in self._symbols:
            positive = expr in self._positive or expr in self._powers.values()
            sign = {"positive": True} if positive else {"real": True}
            self._symbols[expr] = sympy.Symbol(f"s{len(self._symbols):03}", **sign)
            self.trees[self._symbols[expr]] = expr
        return self._symbols[expr]

    def of(self, expr: Expr) -> Symbolic:
        match expr:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Const(name):
                return sympy.pi if name == "pi" else sympy.oo
            case Sym() if expr in self._powers:
                power = self._powers[expr]
                return self.atom(power) ** (1 / self.of(power.exponent))
            case Neg(arg):
                return -self.of(arg)
            case Add(terms):
                return sympy.Add(*map(self.of, terms))
            case Mul(factors):
                return sympy.Mul(*map(self.of, factors))
            case Div(top, bottom):
                return self.of(top) / self.of(bottom)
            case Pow(base, exponent):
                return self.of(base) ** self.of(exponent)
            case Call() if self.closed(expr):
                pass
            case Call(name, args) if function := _FUNCTIONS.get(name) or _COMPOSED.get(name):
                return function(*map(self.of, args))
        return self.atom(expr)

    def opened(self, expr: Expr, wanted: Callable[[Expr], bool]) -> Symbolic:
        """Like `of`, with each wanted sum multiplied out and its constants taken outside."""
        value = self.of(expr)
        sums = {atom: self.trees[atom] for atom in sorted(value.free_symbols, key=str)}
        return value.xreplace(
            {
                atom: self.summed(self.of(total.body), total)
                for atom, total in sums.items()
                if isinstance(total, Sum) and wanted(total)
            }
        )

    def summed(self, body: Symbolic, like: Sum) -> Symbolic:
        """The sum of `body` over the rows of `like`, in sums that have no constant factor."""
        rows = [atom for atom in body.free_symbols if like.index in free_symbols(self.trees[atom])]
        total = sympy.S.Zero
        for term in multiplied_out(body, *rows) if rows else [body]:
            constant, row = factors_apart(term, *rows) if rows else (term, 1)
            whole = like.high if row == 1 else replace(like, body=self.tree(row))
            total += constant * self.of(whole)
        return total

    def tree(self, value: Symbolic) -> Expr:
        """`value` in the order of a book: numbers, names, then sums; a plus sign first."""
        if value in self.trees:
            return self.trees[value]
        if value.is_Integer:
            return as_expr(int(value))
        if value in (sympy.pi, sympy.oo):
            return Const("pi" if value is sympy.pi else "infinity")
        if value is sympy.E:
            return call("exp", ONE)
        if value.is_Add:
            return add(*map(self.tree, sorted(value.args, key=self._term_order)))
        if value.is_Mul or value.is_Pow or value.is_Rational or value is -sympy.oo:
            return self._quotient(value)
        if isinstance(value, sympy.polygamma) and value.args[0] in (0, 1):
            return call("trigamma" if value.args[0] else "digamma", self.tree(value.args[1]))
        if value.func in _NAMES:
            return call(_NAMES[value.func], *map(self.tree, value.args))
        raise OutOfReachError("the result has no form in this notation")

    def _quotient(self, value: Symbolic) -> Expr:
        coefficient, rest = value.as_coeff_Mul()
        if not coefficient.is_Rational:
            return Neg(Const("infinity"))
        sides: tuple[list[Expr], list[Expr]] = ([], [])
        roots: tuple[list[Symbolic], list[Symbolic]] = ([], [])
        for factor in sorted(sympy.Mul.make_args(rest), key=self._factor_order):
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.Integer(1))
            below = exponent.as_coeff_Mul()[0].is_negative
            negated = coefficient.is_negative and exponent == 1
            if base.is_Add and exponent.is_Integer and self._reads_backwards(base, negated):
                base, coefficient = -base, coefficient * (-1) ** exponent
            exponent = -exponent if below else exponent
            if exponent == sympy.S.Half and not isinstance(self.trees.get(base), Pow):
                roots[bool(below)].append(base)
            elif base != 1:
                sides[bool(below)].append(self._power(base, exponent))
        inside = sympy.Mul(*roots[0]) / sympy.Mul(*roots[1])
        # SymPy writes √(x/3) as √(3x)/3.
        shared = sympy.gcd(inside.as_coeff_Mul()[0].p, coefficient.q)
        inside, coefficient = inside / shared**2, coefficient * shared
        if inside != 1:
            below = sympy.numer(inside) == 1
            sides[below].append(call("sqrt", self.tree(1 / inside if below else inside)))
        top, bottom = (
            mul(*([Num(Fraction(count))] if count != 1 else []), *side)
            for count, side in zip((abs(coefficient.p), coefficient.q), sides, strict=True)
        )
        size = top if bottom == ONE else Div(top, bottom)
        return Neg(size) if coefficient.is_negative else size

    def _power(self, base: Symbolic, exponent: Symbolic) -> Expr:
        tree = self.tree(base)
        if base in self.trees and isinstance(tree, Pow) and as_number(tree.exponent):
            exponent, tree = exponent * self.of(tree.exponent), tree.base
        return tree if exponent == 1 else Pow(tree, self.tree(exponent))

    def _reads_backwards(self, total: Symbolic, negated: bool) -> bool:
        """Whether its negative is the one that books write: 1 − p, and not p − 1."""
        if all(term.could_extract_minus_sign() for term in total.args):
            return True
        if {self.tree(total), self.tree(-total)} & self._positive:
            return self.tree(total) not in self._positive
        led = [t for t in total.args if self._leading and t.has(self.atom(self._leading))]
        if led:
            return all(term.could_extract_minus_sign() for term in led)
        return negated and any(term.could_extract_minus_sign() for term in total.args)

    def _factor_order(self, factor: Symbolic) -> tuple[int, str]:
        base = factor.base if factor.is_Pow else factor
        tree = self.trees.get(base)
        tree = tree.base if isinstance(tree, Pow) else tree
        if isinstance(tree, Sym):
            rank = 1 if tree == N else 3 if tree.indices or tree.name.accent == "bar" else 2
        else:
            rank = 0 if base.is_number else 4 if base.is_Add else 5 if tree is None else 6
        return rank, str(base)

    def _term_order(self, term: Symbolic) -> tuple[bool, bool, list[str]]:
        names = sorted(map(str, term.free_symbols))
        return term.could_extract_minus_sign(), term.is_number, names


def multiplied_out(value: Symbolic, *containing: Symbolic) -> list[Symbolic]:
    """The terms, with only those brackets opened that hold one of these. No divisor is opened."""
    if not value.has(*containing):
        return [value]
    if value.is_Add:
        return [term for part in value.args for term in multiplied_out(part, *containing)]
    if value.is_Pow and value.exp.is_Integer and 1 < value.exp <= _HIGHEST_POWER:
        factors = [value.base] * int(value.exp)
    elif value.is_Mul:
        factors = list(value.args)
    else:
        return [value]
    products = [sympy.S.One]
    for factor in factors:
        terms = multiplied_out(factor, *containing)
        products = list(sympy.Add.make_args(sympy.Add(*(a * b for a in products for b in terms))))
    return products


def factors_apart(term: Symbolic, *symbols: Symbolic) -> tuple[Symbolic, Symbolic]:
    """The factor without these symbols and the one with them. Powers are split to that end."""
    split = sympy.expand_power_exp(sympy.expand_power_base(term))
    without, holding = split.as_independent(*symbols, as_Add=False)
    return without, sympy.powsimp(holding)


class _Overrun(BaseException):
    """Not an `Exception`, so that no handler inside SymPy swallows it."""


def bounded(work: Callable[[], _Value], seconds: float = 6.0) -> _Value:
    """Runs SymPy code within a limit on processor time, which is polled as it makes calls."""
    budget, calls = Budget(seconds), 0

    def poll(*_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % _CALLS_PER_POLL == 0 and budget.left < 0:
            raise _Overrun

    previous = sys.gettrace()
    sys.settrace(poll)
    try:
        return work()
    except _Overrun:
        raise OutOfReachError("the formula takes too long to work out") from None
    finally:
        sys.settrace(previous)
