"""The method of moments: the model's first moments, set equal to the sample's."""

from collections.abc import Sequence
from dataclasses import replace

import sympy

from derive.contexts.building import with_laws
from derive.core.context import Definition, JointLaw
from derive.core.errors import ModelError
from derive.core.expr import Derivative, Expr, Name, Relation, Sym, call
from derive.methods.estimator_moments import mean_and_variance
from derive.methods.isolating import neat
from derive.methods.population import Moment, raw_moment
from derive.methods.sampling import SampleModel, as_usual, defining
from derive.methods.solving import Elimination, mean_of
from derive.steps import rules as r
from derive.steps.record import Derivation, Estimator
from derive.steps.rules.calculus import derivative
from derive.steps.theorems import Theorem
from derive.steps.working import Equation, Stated, Working

_WHY = "Sample moments approach the model's, so setting them equal gives a simple estimator."
_HIGHEST_ORDER = 4


def moments_derivation(model: SampleModel) -> Derivation:
    moments = _informative(model)
    needs = (need for moment in moments for need in moment.needs)
    model = replace(model, facts=tuple(dict.fromkeys((*model.facts, *needs))))
    work = Working(f"The method of moments for {model.name}", model.context, why=_WHY)
    model.introduce(work)
    variance = _population(work, model, moments)
    equations = _matched(work, model, moments, variance)

    work.section("Solving")
    solved = Elimination(work, model).solve(equations, [p.estimate for p in model.parameters])
    formulas = [line.relation for line in solved] if len(solved) == len(moments) else []
    for parameter in model.parameters:
        for formula in (f for f in formulas if f.left == parameter.estimate):
            work.result(parameter.given, Stated(formula))
    work.context = work.context.defining(*(defining(f.left, f.right) for f in formulas))

    x = model.response
    terms = [_power(x, moment.order) - moment.value for moment in moments]
    if variance is not None:
        terms[1] = (x - moments[0].value) ** 2 - variance
    score = tuple(map(model.total, terms))
    if formulas:
        for equation in equations:
            with work.tentatively():
                work.show(equation.relation, "Check: with these estimates the moments match.")
        mean_and_variance(work, model)
    else:
        work.say("No closed form was found, so Newton's method solves the equations.")
        for moment, equation in zip(moments, equations, strict=True):
            equation.result(f"equation {moment.order}")
        _show_slopes(work, model, moments)
    data_domain, parameter_domain = model.domains()
    estimator = Estimator(
        method="moments",
        parameters=model.parameters,
        columns=(x, *model.covariates),
        constants=model.constants,
        context=work.context,
        formulas=tuple(formulas),
        score=score,
        hessian=tuple(
            tuple(derivative(s, by, work.context) for by in model.symbols) for s in score
        ),
        # Unlike a likelihood, moments may give a support that leaves out an observation.
        parameter_domain=tuple(
            f for f in parameter_domain if not model.is_random(f.relation.left - f.relation.right)
        ),
        data_domain=data_domain,
        whole_numbers=model.whole_numbers,
    )
    return model.finish(work, estimator)


def _informative(model: SampleModel) -> list[Moment]:
    """One moment for each parameter, passing over any in which no parameter appears."""
    if model.predictor or (model.covariates and model.parameters[1:]):
        raise ModelError(
            "With covariates, the moments of the response alone settle only one parameter. "
            "Try maximum likelihood or least squares."
        )
    found: list[Moment] = []
    for order in range(1, _HIGHEST_ORDER + 1):
        if model.varies((moment := raw_moment(model, order)).value):
            found.append(moment)
        if len(found) == len(model.parameters):
            return found
    raise ModelError("The first moments do not determine the parameters. Try maximum likelihood.")


def _power(x: Expr, order: int) -> Expr:
    return x if order == 1 else x**order


def _population(work: Working, model: SampleModel, moments: Sequence[Moment]) -> Expr | None:
    """Shows the model's moments. Gives its variance, if the first two are matched."""
    work.section("The model's moments")
    if moments[-1].order > len(moments):
        work.say("A moment in which no parameter appears says nothing, so the next one is used.")
    x, means = model.response, []
    first_two = [moment.order for moment in moments[:2]] == [1, 2]
    for moment in moments:
        mean = call("E", _power(x, moment.order))
        for need in moment.needs:
            work.require(as_usual(need))
        if first_two and moment.order == 2 and model.variance is not None:
            work.cite(Theorem.STANDARD_MOMENTS, Relation(call("Var", x), "=", model.variance))
            return model.variance
        if moment.integral is not None:
            work.state(
                Relation(mean, "=", moment.integral), "A mean is an integral of the density."
            )
        work.cite(moment.theorem, Relation(moment.integral or mean, "=", moment.value))
        means.append(Stated(Relation(mean, "=", moment.value)))
    if not first_two:
        return None
    atoms, (first, second, *_) = model.atoms(), moments
    variance = atoms.tree(neat(sympy.expand(atoms.of(second.value - first.value**2))))
    fixed = work.context
    work.context = with_laws(fixed, JointLaw((x.name,)))
    work.chain(call("Var", x)).apply(
        r.variance_as_means().because("The mean square, less the squared mean."),
        r.substitute(*means).because("Put in the two moments."),
        r.leading_to(variance, "Simplify."),
    )
    work.context = fixed
    return variance


def _matched(
    work: Working, model: SampleModel, moments: Sequence[Moment], variance: Expr | None
) -> list[Equation]:
    work.section("The sample's moments")
    x, statistics = model.response, []
    for moment in moments:
        average = 1 / model.size * model.total(_power(x, moment.order))
        head = Sym(model.unused(Name("m", str(moment.order)), Name("M", str(moment.order))))
        definition = mean_of(x, model) if moment.order == 1 else Definition(head, average)
        statistics.append(work.define(definition, f"The sample's moment of order {moment.order}."))
    sides = [[moment.value, line.left] for moment, line in zip(moments, statistics, strict=True)]
    if variance is not None:
        mean, square = (line.left for line in statistics[:2])
        spread = 1 / model.size * model.total((x - mean) ** 2)
        head = Sym(model.unused(Name("v"), Name("V")))
        line = work.define(Definition(head, spread), "The variance, with the divisor of a mean.")
        line.chain().apply(
            r.expand().inside().fine(),
            r.distribute_sums(),
            r.leading_to(square - mean**2, "Recognise the two moments."),
        )
        work.say("So matching the first two moments is matching the mean and the variance.")
        sides[1] = [variance, head]
    work.section("The moment equations" if moments[1:] else "The moment equation")
    model.assume_at_estimates(work)
    equations = []
    for value, statistic in sides:
        left = model.hatted(model.unlinked(value))
        left = 1 / model.size * model.total(left) if model.covariates else left
        reason = "Set the model's value equal to the sample's."
        equations.append(work.suppose(Relation(left, "=", statistic), reason))
    return equations


def _show_slopes(work: Working, model: SampleModel, moments: Sequence[Moment]) -> None:
    work.section("Newton's method", "Each step solves the linear equations with these slopes.")
    for moment in moments:
        for symbol in model.symbols:
            work.chain(Derivative(moment.value, symbol)).apply(r.differentiate())
