"""Proving inequalities: from the way a formula is written, or by a sum of squares."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from derive.algebra.definiteness import definiteness, flanked
from derive.algebra.field import Scalar
from derive.algebra.gram import in_orthogonal_coordinates
from derive.algebra.inverses import is_known_invertible
from derive.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    plus,
    raised,
    sign_of,
    times,
)  # fmt: skip
from derive.algebra.unfolding import meaning
from derive.core.expr import (
    MINUS_ONE,
    Add,
    Apply,
    Call,
    Const,
    Div,
    Expr,
    Mul,
    Neg,
    Pow,
    Sum,
    Sym,
    as_number,
)
from derive.core.tree import free_symbols, substitute

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_SQUARES_COMPLETED = 4
MAX_TERMS_SEARCHED = 400


def evident_signs(algebra: Algebra, expr: Expr) -> Signs:
    """The signs of a scalar, or of a matrix's quadratic form, as far as its structure shows."""
    if isinstance(expr, Call) and expr.function == "det":
        matrix = algebra.value(expr.args[0])
        form = evident_signs(algebra, expr.args[0])
        signs = form if form <= NONNEGATIVE else ANY
        if form == NEGATIVE or (not matrix.is_scalar and is_known_invertible(algebra, matrix)):
            signs &= NONZERO
        return signs & algebra.signs.of(algebra.scalar(expr))
    signs = definiteness(algebra, algebra.value(expr))
    return signs if len(signs) == 1 else signs & _by_structure(algebra, expr)


def _by_structure(algebra: Algebra, expr: Expr) -> Signs:
    match expr:
        case Sym() | Apply() if (body := meaning(expr, algebra.context)) is not None:
            return evident_signs(algebra, body)
        case Neg(arg):
            return times(evident_signs(algebra, arg), NEGATIVE)
        case Add():
            signs = NULL
            for term in _uncancelled(algebra, expr):
                if (signs := plus(signs, evident_signs(algebra, term))) == ANY:
                    break
            return signs
        case Div(top, bottom):
            return times(evident_signs(algebra, top), evident_signs(algebra, bottom) - NULL)
        case Mul():
            return _of_product(algebra, _factors(expr))
        case Pow(base, exponent) if (power := as_number(exponent)) and power.denominator == 1:
            inner = evident_signs(algebra, base)
            return raised(inner, int(power)) if inner != ANY or power == -1 else ANY
        case Sum(body, index, low, high) if high != Const("infinity"):
            first, last = algebra.scalar(low), algebra.scalar(high)
            dummy = algebra.indices.dummy(first, last, free_symbols(expr))
            signs = evident_signs(algebra, substitute(body, {index: dummy}))
            count = algebra.signs.of(last - first + 1)
            return times(signs, count) if count <= NONNEGATIVE and signs != NONZERO else ANY
        case Call("Var" | "norm" | "sqrt" | "abs"):
            return NONNEGATIVE
        case Call("E" | "tr", (arg,)):
            signs = evident_signs(algebra, arg)
            return ANY if signs == NONZERO else signs
    return ANY


def _uncancelled(algebra: Algebra, expr: Expr) -> list[Expr]:
    """The terms of a sum, without the pairs that cancel."""
    kept: list[Expr] = []
    for term in _terms(expr):
        opposite = (-algebra.value(term)).key
        twin = next((other for other in kept if algebra.value(other).key == opposite), None)
        if twin is None:
            kept.append(term)
        else:
            kept.remove(twin)
    return kept


def _terms(expr: Expr) -> list[Expr]:
    if isinstance(expr, Neg):
        return [Neg(term) for term in _terms(expr.arg)]
    return [t for term in expr.terms for t in _terms(term)] if isinstance(expr, Add) else [expr]


def _factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, Neg):
        return [MINUS_ONE, *_factors(expr.arg)]
    return [f for one in expr.factors for f in _factors(one)] if isinstance(expr, Mul) else [expr]


def _of_product(algebra: Algebra, factors: list[Expr]) -> Signs:
    """Scalars multiply their signs. Matrices must read B′AB."""
    signs, chain, matrices = POSITIVE, [], algebra.matrices
    for factor in factors:
        if algebra.value(factor).is_scalar:
            signs = times(signs, evident_signs(algebra, factor))
        else:
            chain.append(factor)
    values = [algebra.value(factor) for factor in chain]
    if any(a.columns != b.rows for a, b in pairwise(values)):
        return ANY
    for cut in range(1, len(chain)):  # the flanks may be written with different numbers of factors
        left = matrices.transpose(matrices.product(*values[:cut]))
        for start in range(cut, len(chain)):
            if matrices.product(*values[start:]).key == left.key:
                inner = (
                    evident_signs(algebra, Mul((*chain[cut:start],))) if start > cut else POSITIVE
                )
                return ANY if inner >= NONZERO else times(signs, flanked(algebra, left, inner))
    if len(chain) > 1:
        return ANY
    return times(signs, evident_signs(algebra, chain[0])) if chain else signs


def searched_signs(algebra: Algebra, value: Scalar, depth: int = MAX_SQUARES_COMPLETED) -> Signs:
    """The signs of a scalar, with each factor written as a sum of squares where that is found."""
    constant, factors = algebra.field.factors(value)
    signs = sign_of(constant)
    for factor, power in factors:
        known = algebra.signs.of(factor)
        if power % 2 and known >= NONZERO and depth and len(factor.terms) <= MAX_TERMS_SEARCHED:
            known &= _of_polynomial(algebra, factor, depth)
        signs = times(signs, raised(known, power))
    return signs & algebra.signs.of(value)


def _of_polynomial(algebra: Algebra, poly: Scalar, depth: int) -> Signs:
    field = algebra.field
    for root in (atom for atom in poly.atoms if field.root_degree.get(atom) == 2):
        # a + b has the sign of whichever of the two is the larger in size.
        plain = poly.coefficients(root).get(0, field.zero)
        for larger, smaller in ((plain, poly - plain), (poly - plain, plain)):
            signs = searched_signs(algebra, larger, depth - 1)
            if not signs >= NONZERO:
                margin = searched_signs(algebra, larger * larger - smaller * smaller, depth)
                if margin <= NONNEGATIVE:
                    return signs - NULL if margin == POSITIVE else signs | NULL
    for moved in in_orthogonal_coordinates(algebra, poly) if depth == MAX_SQUARES_COMPLETED else ():
        if not (signs := searched_signs(algebra, moved, depth - 1)) >= NONZERO:
            return signs
    slacks = [atom for atom in poly.atoms if algebra.signs.of(field.generator(atom)) <= NONNEGATIVE]
    if len(parts := poly.collected(slacks)) > 1:
        signs = NULL
        for powers, coefficient in parts.items():
            weight = algebra.signs.of(field.monomial(powers))
            signs = plus(signs, times(weight, searched_signs(algebra, coefficient, depth - 1)))
        if not signs >= NONZERO:
            return signs
    for atom in reversed(poly.atoms):
        if max(coefficients := poly.coefficients(atom)) == 2:
            a, b, c = (coefficients.get(k, field.zero) for k in (2, 1, 0))
            signs = _of_quadratic(algebra, a, b, c, depth)
            if not signs >= NONZERO:
                return signs
    return ANY


def _of_quadratic(algebra: Algebra, a: Scalar, b: Scalar, c: Scalar, depth: int) -> Signs:
    """av² + bv + c keeps the sign of a when b² ≤ 4ac."""
    signs = searched_signs(algebra, a, depth - 1)
    if 0 in signs:
        signs = plus(signs, searched_signs(algebra, c, depth - 1)) | NULL
    if signs >= NONZERO:
        return ANY
    margin = searched_signs(algebra, a * c * 4 - b * b, depth - 1)
    if margin == POSITIVE:
        return signs - NULL
    return signs | NULL if margin <= NONNEGATIVE else ANY
