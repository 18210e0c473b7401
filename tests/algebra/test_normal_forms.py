"""A normal form has the value of its input. The oracle is the evaluator, which is independent."""

import pytest
from hypothesis import strategies as st

from derive.algebra.inequalities import evident_signs, searched_signs
from derive.algebra.normal import Algebra, with_enough_atoms
from derive.algebra.signs import ALLOWED
from derive.algebra.tidy import worked_out
from derive.algebra.tidy.spelling import with_plain_indices
from derive.core.budget import Budget
from derive.core.expr import ONE, ZERO, Derivative, Mul, N, Name, Relation, Sym, call
from tests.algebra.checking import agreements, checked_share
from tests.algebra.formulas import CONTEXT, P, any_matrix, matrices, scalars

BASIC = ("add", "mul", "neg", "square", "sum")
COEFFICIENTS = Sym(Name("c"), (), (P, ONE))
KINDS = {
    "sums": scalars(4),
    "limits": scalars(3, kinds=(*BASIC, "partial", "partial", "shifted")),
    "quotients": scalars(3, kinds=("add", "mul", "div", "div", "sum")),
    "functions": scalars(3, kinds=(*BASIC, "div", "power", "call", "call", "product")),
    "derivatives": scalars(3, kinds=(*BASIC, "div", "power", "call", "derivative", "derivative")),
    "means": scalars(3).map(lambda expr: call("E", expr)),
    "covariances": st.tuples(scalars(2), scalars(2)).map(lambda pair: call("Cov", *pair)),
    "matrices": any_matrix(),
    "matrix means": any_matrix(2).map(lambda expr: call("E", expr)),
    "gradients": st.tuples(matrices(ONE, P, 3), matrices(ONE, ONE, 2)).map(
        lambda pair: Derivative(Mul((pair[1], Mul((pair[0], COEFFICIENTS)))), COEFFICIENTS)
    ),
}


def analysed(expr, question):
    def answer(capacity):
        algebra = Algebra(CONTEXT, capacity, Budget(1))
        algebra.facts.prepare(expr)
        found = question(algebra)
        return found, CONTEXT.assuming(*(c.source for c in algebra.facts.conditions if not c.spans))

    return with_enough_atoms(answer)


@pytest.mark.parametrize("kind", KINDS)
def test_a_normal_form_has_the_value_of_its_input(kind):
    def check(expr):
        form, context = analysed(expr, lambda algebra: algebra.value(expr).expr)
        return agreements(Relation(expr, "=", with_plain_indices(form)), context)

    assert checked_share(KINDS[kind], check) > 0.4


@pytest.mark.parametrize("kind", ["sums", "functions", "matrices"])
def test_a_tidied_form_has_the_value_of_its_input(kind):
    def check(expr):
        form = worked_out(expr, CONTEXT, budget=Budget(1))
        return agreements(Relation(expr, "=", form), analysed(expr, lambda _: None)[1])

    assert checked_share(KINDS[kind], check) > 0.4


@pytest.mark.parametrize(
    "formulas",
    [
        scalars(
            3, kinds=("add", "mul", "neg", "square", "square", "sum", "partial", "div", "call")
        ),
        matrices(ONE, ONE, 3),
        matrices(N, ONE, 2).map(lambda column: Mul((column.T, column)) - 1),
    ],
)
def test_a_sign_that_is_found_is_right(formulas):
    def check(expr):
        def signs(algebra):
            return evident_signs(algebra, expr) & searched_signs(algebra, algebra.scalar(expr))

        found, context = analysed(expr, signs)
        claims = [
            Relation(expr, sign, ZERO) for sign, allowed in ALLOWED.items() if found <= allowed
        ]
        return any([agreements(claim, context) for claim in claims])  # noqa: C419

    assert checked_share(formulas, check) > 0
