"""The mean and variance of estimators that are linear in the responses."""

from dataclasses import replace

from derive.algebra.tidy import worked_out
from derive.core.context import Definition, IndependentRows
from derive.core.expr import ONE, ZERO, Add, Expr, Name, Relation, Sum, Sym, call
from derive.core.tree import substitute
from derive.methods.least_squares.model import ERROR_NAMES, SCALE_NAMES
from derive.methods.least_squares.sum_form import SumSquares
from derive.notation.printer import latex
from derive.steps import rules as r
from derive.steps.dependence import depends_on
from derive.steps.terms import Term, product, quotient, tidy, total
from derive.steps.working import Chain


def sampling(squares: SumSquares) -> list[tuple[Chain, Chain]]:
    """Writes each estimator as Σ k_i y_i, and takes its mean and its variance from that."""
    work, model = squares.work, squares.model
    response = model.response
    assert isinstance(response, Sym)
    noise = Sym(model.fresh(work.context, *ERROR_NAMES), (model.index,))
    variance = quotient(Sym(model.fresh(work.context, *SCALE_NAMES)) ** 2, model.weight or ONE)
    work.section(
        "Mean and variance",
        f"Now let the errors ${latex(noise)}$ be independent, with mean zero and variance"
        f" ${latex(variance)}$, and let the predictors be fixed. Each estimator is linear in"
        f" the ${latex(response)}$.",
    )
    multipliers: dict[Expr, Expr] = {}
    forms = [_linear_form(squares, line.left, multipliers) for line in squares.solutions]
    law = IndependentRows(
        (noise.name,), model.index, (ZERO,), (((2,), variance),), identical=not model.weight
    )
    work.context = replace(work.context, laws=(*work.context.laws, law))
    work.context = work.context.defining(Definition(response, model.mean + noise))
    work.model(Relation(response, "=", model.mean + noise), "The model.")
    work.adopt(*forms)
    named = list(multipliers.values())
    return [_moments(squares, form.left, named, again=form is not forms[0]) for form in forms]


def _moments(
    squares: SumSquares, estimate: Expr, multipliers: list[Expr], *, again: bool
) -> tuple[Chain, Chain]:
    work = squares.work

    def worked(moment: Expr, *steps: r.Rule) -> Chain:
        # Until the sums are put in, the steps hold for any fixed multipliers.
        work.set_aside(*multipliers)
        opened = r.unfold(estimate).because("The linear form above.").fine()
        at_once = r.together(opened, *steps, reason="The same steps as above.")
        chain = work.chain(moment).apply(at_once if again else (opened, steps))
        work.restore(*multipliers)
        return squares.without_letters(chain.apply(r.evaluate_sums()))

    spread = r.together(r.expand(), r.distribute_sums(), reason="Take the parameters outside.")
    return worked(call("E", estimate), r.linearity(), r.moments(), spread), worked(
        call("Var", estimate),
        r.bilinearity().because("A constant term adds no variance.").fine(),
        r.independence(),
        r.bilinearity(),
        r.moments(),
        r.pull_constants().fine(),
    )


def _linear_form(squares: SumSquares, estimate: Expr, multipliers: dict[Expr, Expr]) -> Chain:
    work, model = squares.work, squares.model
    response, context = model.response, work.context

    def multiplier(expr: Expr) -> Expr:
        """The coefficient of one response in a formula that is linear in them all."""
        if expr in multipliers:
            return multipliers[expr]
        if not depends_on(expr, response, context):
            return ZERO
        if isinstance(expr, Sym):
            return multiplier(context.meaning(expr) or expr) if expr != response else ONE
        if isinstance(expr, Add):
            return total(map(multiplier, expr.terms))
        if isinstance(expr, Sum):
            # A centred column sums to zero, so the response's own mean drops out.
            means = squares.centring.means if squares.centring else {}
            return multiplier(tidy(substitute(expr.body, {means.get(response, ZERO): ZERO})))
        outer, inner, _ = Term.of(expr).around(lambda base: depends_on(base, response, context))
        return (outer * Term.of(multiplier(inner.expr))).expr

    letters = map(Name, "kcmqr")
    head = Sym(model.fresh(context, *letters), (model.index,))
    reason = f"The multiplier of ${latex(response)}$ in ${latex(estimate)}$."
    work.define(Definition(head, multiplier(estimate)), reason)
    multipliers[estimate] = head
    weighted = model.summed(product(head, response))
    rest = ZERO if not model.penalty else worked_out(estimate - weighted, work.context)
    rule = r.leading_to(total([weighted, rest]), "Gather the terms in each response.")
    return work.chain(estimate).apply(rule)
