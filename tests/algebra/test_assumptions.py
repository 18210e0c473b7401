"""Normal forms under assumed equations keep their value on data that meet them."""

import pytest

from derive.algebra.deciding import constrained, equations
from derive.algebra.normal import Algebra, with_enough_atoms
from derive.algebra.tidy.spelling import with_plain_indices
from derive.core.budget import Budget
from derive.core.expr import ONE, ZERO, Filled, N, Name, Relation, Sum, Sym, Unit, symbol
from tests.algebra.checking import agreements, checked_share
from tests.algebra.formulas import CONTEXT, FREE, A, B, P, any_matrix, scalars

SQUARE, OTHER = (Sym(Name(letter), (), (N, N)) for letter in "AB")
DESIGN, ANNIHILATOR = Sym(Name("X"), (), (N, P)), Sym(Name("G"), (), (P, N))
ROW = symbol("i")
X, Y = symbol("x", ROW), symbol("y", ROW)
RESIDUAL = Y - A - B * X

ABOUT_MATRICES = {
    "definite": [Relation(SQUARE, ">", Filled("zeros", (N, N)))],
    "symmetric": [Relation(SQUARE, "=", SQUARE.T), Relation(OTHER.T, "=", OTHER)],
    "idempotent": [Relation(SQUARE * SQUARE, "=", SQUARE)],
    "intercept": [Relation(DESIGN * Unit(ONE, P), "=", Filled("ones", (N, ONE)))],
    "orthogonal": [Relation(ANNIHILATOR * DESIGN, "=", Filled("zeros", (P, P)))],
}
ABOUT_COLUMNS = {
    "centred": [Relation(Sum(X, ROW, ONE, N), "=", ZERO)],
    "normal equations": [Relation(Sum(w * RESIDUAL, ROW, ONE, N), "=", ZERO) for w in (ONE, X)],
    "dummy": [Relation(symbol("x", FREE) ** 2, "=", symbol("x", FREE))],
    "positive": [Relation(symbol("x", FREE), ">", ZERO), Relation(A, "=", B + 1)],
}


@pytest.mark.parametrize("assumed", [*ABOUT_MATRICES, *ABOUT_COLUMNS])
def test_an_assumed_equation_changes_no_value(assumed):
    context = CONTEXT.assuming(*(ABOUT_MATRICES | ABOUT_COLUMNS)[assumed])

    def check(expr):
        def form(capacity):
            plain = Algebra(context, capacity, Budget(1))
            plain.facts.prepare(expr)
            return constrained(plain, equations(context)).value(expr).expr

        return agreements(Relation(expr, "=", with_plain_indices(with_enough_atoms(form))), context)

    kinds = ("add", "mul", "neg", "square", "sum", "sum", "div", "call")
    formulas = any_matrix() if assumed in ABOUT_MATRICES else scalars(3, kinds=kinds)
    assert checked_share(formulas, check) > 0.3
