"""A model with a vector of coefficients, which enter only through η_i = x_i′β.

One row's log-likelihood is differentiated by η_i, and the chain rule gives the sums and matrices.
"""

from dataclasses import replace

from derive.contexts.building import declaring
from derive.core.context import Definition, Fact
from derive.core.errors import ModelError, OutOfReachError
from derive.core.expr import (
    ONE,
    ZERO,
    Derivative,
    Entry,
    Expr,
    Name,
    Relation,
    Stack,
    Sum,
    Sym,
    Unit,
    call,
    symbol,
)
from derive.core.shapes import shape_of
from derive.core.tree import free_symbols, names, substitute, walk
from derive.methods.likelihood.boundary import has_corner, sets_support
from derive.methods.likelihood.curvature import CONCAVE, weighted_squares
from derive.methods.likelihood.engine import NEWTON, WHY, stationary
from derive.methods.likelihood.information import (
    bounds,
    information,
    mean_of_row,
    with_law,
)
from derive.methods.likelihood.score import hessian, log_likelihood, score, with_named_slopes
from derive.methods.sampling import SampleModel, base
from derive.notation.printer import latex, pretty
from derive.steps import rules as r
from derive.steps.dependence import mentions
from derive.steps.record import Derivation, Estimator, Parameter
from derive.steps.terms import Term, negated, product, zero_like
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Equation, Stated, Working


def vector_derivation(model: SampleModel) -> Derivation:
    return _Regression(model).derivation()


class _Regression:
    def __init__(self, scalar: SampleModel) -> None:
        """In `scalar`, one parameter stands for the whole product x_i′β."""
        assert scalar.predictor
        row, stand_in = scalar.predictor
        if any(sets_support(p, scalar) or has_corner(p, scalar) for p in scalar.parameters):
            raise ModelError(
                "With a vector of coefficients the density must be smooth, and its support fixed."
            )
        (given,) = (p for p in scalar.parameters if p.symbol == stand_in)
        self._others = tuple(p for p in scalar.parameters if p is not given)
        column = Sym(scalar.unused(Name("p"), Name("K"), Name("q"))), ONE
        self._beta = replace(stand_in, shape=column)
        self._estimate = replace(base(given.estimate), shape=column)
        self._row = replace(row, shape=column)
        letter = replace(row.name, base=row.name.base.capitalize())
        self._design = Sym(scalar.unused(letter, Name("X")), (), (scalar.size, column[0]))
        self._eta = Sym(scalar.unused(Name("eta"), Name("zeta")), (scalar.index,))
        self._predictor = Definition(self._eta, self._row.T * self._beta)
        self._model = replace(
            _by_rows(scalar, stand_in, self._eta),
            parameters=(Parameter(given.given, self._beta, self._estimate), *self._others),
        )
        self._model = replace(self._model, links=(self._predictor, *self._model.links))
        context = declaring(self._model.context, self._design, self._beta)
        unit = Unit(scalar.index, scalar.size)
        self._work = Working(
            f"Maximum likelihood for {scalar.name}",
            context.defining(Definition(self._row, self._design.T * unit)),
            why=WHY,
        )

    def derivation(self) -> Derivation:
        work, eta = self._work, self._eta
        self._model.introduce(work)
        work.given(
            f"{work.tex(self._row.T)} is a row of the fixed design {work.tex(self._design)}."
        )
        # Until the chain rule, the steps hold whatever the linear predictor stands for.
        work.set_aside(eta)
        whole = log_likelihood(work, self._model).result("log-likelihood")
        slope, weight = self._one_row(whole)
        self._require_scales(slope.right)
        gradient = self._gradient(whole, slope)
        curvature = self._hessian(slope, weight)
        explicit = self._solved(slope, weight)
        if not explicit:
            self._newton_step(gradient, curvature)
            if not mentions(self._model.unlinked(weight.right), self._beta):
                work.say("The weights are fixed, so one step from any start reaches the maximum.")
        expected = self._information(weight, curvature)
        formulas, own = self._scale(whole)
        work.set_aside(eta)
        model = self._model
        data_domain, parameter_domain = model.domains()
        estimator = Estimator(
            method="maximum likelihood",
            parameters=model.parameters,
            columns=(model.response, *model.covariates, self._design),
            constants=model.constants,
            context=work.context,
            formulas=tuple(formulas),
            objective=whole.right,
            score=(slope.right,),
            hessian=((negated(weight.right),),),
            information=((expected, ZERO), (ZERO, own)) if own else ((expected,),),
            parameter_domain=parameter_domain,
            data_domain=data_domain,
            whole_numbers=model.whole_numbers,
            predictor=eta,
        )
        work.restore(eta)
        return replace(model.finish(work, estimator), closed_form=explicit)

    def _named(self, value: Expr, reason: str, *letters: str) -> Chain:
        head = Sym(self._model.unused(*map(Name, letters)), (self._model.index,))
        return self._work.define(Definition(head, value), reason).chain()

    def _one_row(self, whole: Chain) -> tuple[Chain, Chain]:
        """The slope and the curvature of a row's log-likelihood in its linear predictor."""
        work, eta = self._work, self._eta
        work.section("One row", f"Differentiate its term by the linear predictor ${latex(eta)}$.")
        assert isinstance(whole.right, Sum)
        term = self._named(whole.right.body, "The term of one row.", "ell")
        self._model = with_named_slopes(work, self._model, eta)
        first = score(work, self._model, term, (eta,))
        ((second,),) = hessian(work, self._model, first)
        work.restore(eta)
        return (
            self._named(first.score[0].right, "A name for the slope.", "u", "r").result("slope"),
            self._named(negated(second), "And for minus the curvature.", "w", "c").result("weight"),
        )

    def _require_scales(self, slope: Expr) -> None:
        """Another parameter may only scale the score, so that it does not move its root."""
        term, model = Term.of(slope), self._model
        rest = model.unlinked(term.only(lambda b: model.index in free_symbols(b)).expr)
        for parameter in self._others:
            if self._others[1:] or names(parameter.symbol) <= names(rest):
                raise self._only_a_scale()

    def _only_a_scale(self) -> ModelError:
        return ModelError(
            f"Beside the vector {pretty(self._beta)}, only a variance with a closed form can be "
            "estimated. For an intercept, put a column of ones in the design. Leave any other "
            "name out of the parameters, and give it with the data."
        )

    def _gradient(self, whole: Chain, slope: Chain) -> Chain:
        self._work.section("The score")
        reason = f"Chain rule: the gradient of ${latex(self._eta)}$ is ${latex(self._row)}$."
        self._define_column(slope)
        return (
            self._work.chain(Derivative(whole.left, self._beta))
            .apply(
                r.leading_to(self._model.total(slope.left * self._row), reason).key(),
                r.to_matrices(self._design),
            )
            .result("score")
        )

    def _stacked(self, entry: Expr) -> Stack:
        return Stack(entry, self._model.index, None, (self._model.size, ONE))

    def _define_column(self, slope: Chain) -> None:
        assert isinstance(slope.left, Sym)
        column = self._stacked(slope.right)
        self._work.define(
            Definition(Sym(slope.left.name, (), column.shape), column), "The slopes, as a column."
        )

    def _diagonal(self, entry: Expr, reason: str, *letters: str) -> Equation:
        size = self._model.size
        head = Sym(self._model.unused(*map(Name, letters)), (), (size, size))
        return self._work.define(Definition(head, call("diag", self._stacked(entry))), reason)

    def _hessian(self, slope: Chain, weight: Chain) -> Expr:
        """Shows it and its sign. Gives minus the Hessian."""
        work, model, row = self._work, self._model, self._row
        work.section("Is it a maximum?")
        weights = self._diagonal(weight.left, "The weights, on a diagonal.", "W", "C").left
        curvature = product(self._design.T, weights, self._design)
        own = work.chain(Derivative(slope.left * row, self._beta.T)).apply(
            r.leading_to(-product(weight.left, row, row.T), "Chain rule again, for one row.")
        )
        head = Sym(model.unused(Name("H"), Name("G")), (), shape_of(curvature))
        summed = Definition(head, -model.total(negated(own.right)))
        work.define(summed, "The Hessian adds these up.").chain().apply(
            r.leading_to(-curvature, "Write the sum as a product of matrices.")
        ).result("Hessian")
        with work.tentatively() as trial:
            work.show(Relation(weight.left, ">", ZERO), "Every weight is positive.")
            letter = model.unused(Name("v"), Name("d"))
            weighted_squares(work, curvature, weight.left, model.total(row), letter)
            work.say(CONCAVE)
        if trial.failed:
            work.say("A root of the score is a maximum if the Hessian is negative definite there.")
            work.require(
                Relation(curvature, ">", zero_like(curvature)),
                "the Hessian is negative definite at the estimate",
            )
        rank = Relation(call("det", self._design.T * self._design), ">", ZERO)
        words = f"{work.tex(self._design)} has full column rank"
        work.context = work.context.assuming(Fact(rank, words))
        work.require(rank, words)
        return curvature

    def _solved(self, slope: Chain, weight: Chain) -> bool:
        """Solves the equations if every row has one weight, so that they are linear."""
        work, model = self._work, self._model
        if model.index in free_symbols(weight.right):
            return False
        with work.tentatively() as trial:
            work.section("The likelihood equations")
            linear = work.chain(model.total(slope.left * self._row)).apply(
                r.together(r.substitute(slope), r.unfold(self._eta)),
                r.pull_constants().fine(),
                r.to_matrices(self._design),
            )
            if any(isinstance(n, Stack) and mentions(n, self._beta) for n in walk(linear.right)):
                raise OutOfReachError("the score is not a product of matrices")
            at_estimate = substitute(linear.right, {self._beta: self._estimate})
            reason = "At the maximum the score is zero."
            solved = work.suppose(Relation(at_estimate, "=", zero_like(at_estimate)), reason)
            solved.apply(r.solve_for(self._estimate)).result(model.parameters[0].given)
        return not trial.failed

    def _newton_step(self, gradient: Chain, curvature: Expr) -> None:
        self._work.section("Newton's method", NEWTON)
        step = Sym(self._model.unused(Name("delta"), Name("Delta")), (), self._beta.shape)
        reason = f"The step to add to the present value of ${latex(self._beta)}$."
        self._work.define(Definition(step, curvature**-1 * gradient.right), reason).result(
            "Newton step"
        )

    def _information(self, weight: Chain, curvature: Expr) -> Expr:
        """Shows the information and the standard errors. Gives a row's weight in it."""
        work, model, expected = self._work, self._model, weight.right
        work.section("Information and standard errors")
        reason = "Minus the mean of the Hessian, in which nothing here is random."
        if model.is_random(expected):
            with work.tentatively() as trial:
                with_law(work, model)
                mean = mean_of_row(expected, model)
                rule = r.leading_to(mean, "Expectation is linear. Put in the moments.")
                work.chain(call("E", weight.left)).apply(rule)
                weights = (
                    self._diagonal(mean, "The mean weights.", "M", "D").result("mean weights").left
                )
                expected, curvature = mean, product(self._design.T, weights, self._design)
                reason = "Minus the mean of the Hessian."
            if trial.failed:
                reason = "The observed information. Its mean is out of reach."
        head = Sym(model.unused(Name("J"), Name("F")), (), shape_of(curvature))
        line = work.define(Definition(head, curvature), reason).result("information")
        covariance, j = curvature**-1, symbol("j")
        if not model.is_random(expected):
            law = work.distributed(self._estimate, "N", self._beta, covariance, asymptotic=True)
            work.result("law", work.cite(Theorem.LIKELIHOOD_ASYMPTOTICS, law, line))
        error = Definition(symbol("se", j), call("sqrt", Entry(covariance, (j, j))))
        reason = "The standard error of coefficient $j$, with the estimates put in."
        work.define(error, reason).result("standard error")
        return expected

    def _scale(self, whole: Chain) -> tuple[list[Relation], Expr | None]:
        """The other parameter's formula and its information, where there is one."""
        if not self._others:
            return [], None
        work, model, (parameter,) = self._work, self._model, self._others
        work.section(
            f"The estimate of {pretty(parameter.symbol)}",
            f"It only scales the score of ${latex(self._beta)}$, so it does not move that estimate."
            f" From here on, ${latex(self._eta)}$ is at that estimate.",
        )
        heads = tuple(link.head for link in model.links if isinstance(link.head, Sym))
        rest = replace(
            model, parameters=self._others, covariates=(*model.covariates, *heads), links=()
        )
        work.set_aside(*heads)
        term = work.chain(whole.left).apply(
            r.together(r.substitute(whole), r.distribute_sums(), reason="Sum term by term.")
        )
        first = score(work, rest, term, rest.symbols)
        solved, second, _ = stationary(work, rest, first, self._others)
        if not solved:
            raise self._only_a_scale()
        work.result(parameter.given, Stated(solved[0]))
        line, expected = information(work, rest, first, second)
        bounds(work, rest, self._others, line, expected)
        work.restore(*heads)
        return solved, expected[0][0] if expected else negated(second[0][0])


def _by_rows(model: SampleModel, stand_in: Sym, eta: Sym) -> SampleModel:
    def put(expr: Expr) -> Expr:
        return substitute(expr, {stand_in: eta})

    return replace(
        model,
        density=put(model.density),
        facts=tuple(Relation(put(f.left), f.comparison, put(f.right)) for f in model.facts),
        arguments=tuple(map(put, model.arguments)),
        mean=model.mean and put(model.mean),
        variance=model.variance and put(model.variance),
        links=tuple(Definition(link.head, put(link.body)) for link in model.links),
    )
