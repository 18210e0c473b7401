"""Least squares in matrices, for any n and p."""

from dataclasses import replace

from derive.core.context import Definition, Fact, RandomVector
from derive.core.expr import (
    MINUS_ONE,
    ZERO,
    Apply,
    Derivative,
    Filled,
    N,
    Name,
    Pow,
    Relation,
    Sym,
    call,
    mul,
)
from derive.core.shapes import shape_of
from derive.methods.least_squares.model import ERROR_NAMES, SCALE_NAMES, SquaresModel
from derive.notation.printer import latex
from derive.steps import rules as r
from derive.steps.checking import holds
from derive.steps.record import Estimator
from derive.steps.rules.calculus import derivative
from derive.steps.terms import product, zero_like
from derive.steps.working import Chain, Equation, Working

_SQUARES = "A sum of squares is never negative"
_VARIANCE_RULE = r"$\operatorname{Var}(Au) = A \operatorname{Var}(u) A'$."


class MatrixSquares:
    """The parts of the derivation, to be called in this order."""

    gradient: Chain
    equation: Equation
    solution: Equation

    def __init__(self, work: Working, model: SquaresModel):
        self.work, self.model = work, model
        (self._variable,), (self._estimate,) = model.symbols, model.estimates
        name = model.fresh(work.context, *map(Name, model.criterion_letters))
        self._criterion = Apply(name, model.symbols)

    def objective(self) -> Chain:
        self._expanded = self._defined().chain().apply(r.expand(), r.merge_transposes())
        return self._expanded

    def solve_briefly(self) -> Equation:
        """All the parts up to `solve`, for a reader who has seen the gradient worked out."""
        context = self.work.context
        opened = r.together(r.expand(), r.merge_transposes()).rewrite(
            self._defined().right, context
        )
        slope = derivative(opened, self._variable, context)
        self.gradient = self.work.chain(Derivative(self._criterion, self._variable)).apply(
            r.leading_to(slope, "As in the topic normal-equations.")
        )
        self.set_to_zero()
        return self.solve()

    def _defined(self) -> Equation:
        definition = Definition(self._criterion, self.model.objective)
        return self.work.define(definition, self.model.objective_words)

    def differentiate(self) -> Chain:
        self.gradient = self.work.chain(Derivative(self._criterion, self._variable)).apply(
            r.substitute(self._expanded).because("The expansion above.").fine(), r.differentiate()
        )
        return self.gradient

    def set_to_zero(self) -> Equation:
        slope = self.model.at([self._estimate], self.gradient.right)
        reason = f"At the minimum, ${latex(self._estimate)}$, the gradient is zero."
        self.equation = self.work.suppose(Relation(slope, "=", zero_like(slope)), reason).apply(
            r.drop_constant_factor(self._estimate).fine(),
            r.move_left(self._estimate).key(),
            r.collect(self._estimate).left(),
        )
        return self.equation

    def solve(self) -> Equation:
        model = self.model
        (design,) = model.columns
        if model.penalty:
            gram = derivative(self.equation.left, self._estimate.T, self.work.context)
            words = f"${latex(gram)}$ is invertible"
        else:
            gram, words = design.T * design, f"${latex(design)}$ has full column rank"
        regular = Fact(Relation(call("det", gram), "!=", ZERO), words)
        if not (model.penalty and holds(regular.relation, self.work.context)):
            self.work.context = self.work.context.assuming(regular)
        self.solution = self.equation.apply(r.divide_by_coefficient(self._estimate).key())
        self.work.adopt(self.solution)
        return self.solution

    def prove_minimum(self) -> Chain:
        """The Hessian, and that it is positive definite."""
        work, model = self.work, self.model
        name = model.fresh(work.context, Name("v"), Name("u"))
        direction = Sym(name, (), shape_of(self._variable))
        work.section(
            "Why it is a minimum",
            "The objective is quadratic, so its curvature is the same everywhere. Try it in any"
            f" direction ${latex(direction)}$.",
        )
        hessian = work.chain(Derivative(self.gradient.left, self._variable.T)).apply(
            r.substitute(self.gradient).because("The gradient above.").fine(), r.differentiate()
        )
        (design,) = model.columns
        image = product(design, direction)
        weights = [model.weight] if model.weight else []
        length = mul(image.T, *weights, image) if weights else call("norm", image) ** 2
        turned = Relation(product(direction.T, design.T), "=", image.T)
        sign = f"${latex(weights[0])}$ is positive definite" if weights else _SQUARES
        work.chain(product(direction.T, hessian.right, direction)).apply(
            r.expand(),
            r.fold(length).because(f"Since ${latex(turned)}$."),
            r.sign(">=", f"{sign}."),
        )
        positive = Relation(hessian.right, ">", zero_like(hessian.right))
        work.show(positive, "It is also invertible, so it is positive definite.")
        work.say("So the solution of the normal equations is the one global minimum.")
        return hessian

    def sampling(self) -> tuple[Chain, Chain]:
        """The estimator's mean and covariance matrix, under the model."""
        work, model = self.work, self.model
        noise = Sym(model.fresh(work.context, *ERROR_NAMES), (), shape_of(model.response))
        variance = Sym(model.fresh(work.context, *SCALE_NAMES)) ** 2
        spread = Pow(model.weight, MINUS_ONE) if model.weight else Filled("identity", (N, N))
        law = RandomVector(noise, zero_like(noise), product(variance, spread))
        work.context = replace(work.context, laws=(*work.context.laws, law))
        work.section(
            "Mean and variance",
            f"Now let the errors ${latex(noise)}$ be random, with mean zero and covariance matrix"
            f" ${latex(law.covariance)}$, and let the design be fixed.",
        )
        assert isinstance(model.response, Sym)
        work.context = work.context.defining(Definition(model.response, model.mean + noise))
        work.model(Relation(model.response, "=", model.mean + noise), "The model.")
        opened = r.unfold(self._estimate)
        mean = work.chain(call("E", self._estimate)).apply(
            opened.fine(), r.linearity(), r.moments(), r.cancel_inverses()
        )
        covariance = work.chain(call("Var", self._estimate)).apply(
            opened.fine(),
            r.together(r.bilinearity(), r.symmetry(), reason=_VARIANCE_RULE),
            r.moments(),
            r.cancel_inverses(),
        )
        return mean, covariance

    def estimator(self) -> Estimator:
        least = self.model.at([self._estimate], self.model.objective)
        statistic = Definition(Sym(self._criterion.name), least)
        return self.model.estimator(self.work.context, [self.solution.relation], [statistic])
