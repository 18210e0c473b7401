"""Derivatives as a book works them: under the sum, by the chain rule, and by vectors."""

from dataclasses import replace
from fractions import Fraction

from derive.algebra import calculus
from derive.algebra.tidy import worked_out
from derive.core.context import Context
from derive.core.expr import (
    ONE,
    Add,
    Apply,
    Call,
    Derivative,
    Expr,
    Filled,
    Mul,
    Name,
    Pow,
    Sum,
    Sym,
    Transpose,
    call,
    mul,
)
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import free_symbols, fresh_index, rename_index, substitute, walk
from derive.steps.dependence import depends_on
from derive.steps.record import Expansion
from derive.steps.rules.matrices import symmetries_used, transposed
from derive.steps.rules.rule import Known, Rule
from derive.steps.terms import (
    Term,
    everywhere,
    merged,
    product,
    signed_terms,
    spelling,
    spliced,
    tidy,
    total,
    zero_like,
)


def under_sum() -> Rule:
    """Moves each derivative inside sums and past constant factors."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        def moved(node: Expr) -> Expr:
            if not isinstance(node, Derivative):
                return node
            body, variable = node.body, node.variable
            if not depends_on(body, variable, context):
                return zero_like(node)
            if isinstance(body, Add):
                return total(moved(Derivative(term, variable)) for term in body.terms)
            if isinstance(body, Sum):
                return replace(body, body=moved(Derivative(body.body, variable)))
            term = Term.of(body)
            constant = term.scalar.without(lambda base: depends_on(base, variable, context))
            if constant == Term():
                return node
            return (constant * Term.of(moved(Derivative((term / constant).expr, variable)))).expr

        return everywhere(expr, moved)

    return Rule(rewrite, reason="Differentiate term by term.")


def differentiate(*known: Known) -> Rule:
    """Works out each derivative. Those in the `known` lines are used as they stand."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        def change(node: Expr) -> Expr:
            if not isinstance(node, Derivative):
                return node
            return derivative(node.body, node.variable, context, known)

        return everywhere(expr, change)

    def reason(before: Expr, _: Expr, context: Context) -> str:
        found = [node for node in walk(before) if isinstance(node, Derivative)]
        if any(not is_scalar(node.variable) for node in found):
            if any(_is_composite(node, context) for node in found):
                return "Chain rule; the gradient of $a'v$ is $a$."
            if any(is_scalar(node.body) for node in found):
                return "The gradient of $v'a$ is $a$, and of $v'Av$ is $2Av$ for symmetric $A$."
            return "The derivative of $Av$ by $v'$ is $A$."
        composite = any(_is_composite(node, context) for node in found)
        return "Chain rule." if composite else "Differentiate."

    return Rule(rewrite, reason=reason, premises=known)


def chain_rule() -> Rule:
    """Like `differentiate`, but the inner derivative of each power is left as its own factor."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        match expr:
            case Derivative(Pow(Add() as inner) as body, variable) if is_scalar(variable):
                if not depends_on(body.exponent, variable, context):
                    outer = product(body.exponent, tidy(Pow(inner, tidy(body.exponent - 1))))
                    return mul(outer, derivative(inner, variable, context))
            case Derivative(body, variable):
                return derivative(body, variable, context)
        return spliced(expr, lambda child: rewrite(child, context))

    return Rule(rewrite, reason="Chain rule.")


def _is_composite(node: Derivative, context: Context) -> bool:
    insides = [
        part.base if isinstance(part, Pow) else part.args[0]
        for part in walk(node.body)
        if isinstance(part, Pow | Call)
    ]
    return any(
        not isinstance(inside, Sym) and depends_on(inside, node.variable, context)
        for inside in insides
    )


def derivative(body: Expr, variable: Expr, context: Context, known: tuple[Known, ...] = ()) -> Expr:
    """The derivative, tidily written. Names that depend on the variable are unfolded."""
    return _Differentiator(variable, context, known).of(body)


class _Differentiator:
    def __init__(self, variable: Expr, context: Context, known: tuple[Known, ...]):
        self._variable, self._context = variable, context
        self._known = {spelling(line.relation.left): line.relation.right for line in known}

    def _varies(self, expr: Expr) -> bool:
        return depends_on(expr, self._variable, self._context)

    def of(self, body: Expr) -> Expr:
        whole = Derivative(body, self._variable)
        if spelling(whole) in self._known:
            return self._known[spelling(whole)]
        if not self._varies(body):
            return zero_like(whole)
        if isinstance(body, Add):
            return total(
                merged(t for part in body.terms for t in signed_terms(self.of(part))), whole
            )
        if isinstance(body, Sum) and body.index in free_symbols(self._variable):
            return self.of(rename_index(body, body.index, fresh_index(whole)))
        if isinstance(body, Sum) and not isinstance(inner := self.of(body.body), Derivative):
            return replace(body, body=inner)
        if isinstance(body, Sym | Apply) and (meaning := self._context.meaning(body)):
            return self.of(meaning)
        term = Term.of(body)
        parts = [self._by_power(term, base, power) for base, power in term.powers]
        parts += [self._by_matrix(term, place) for place in range(len(term.matrices))]
        if None in parts:
            return worked_out(whole, self._context)
        return total(merged(part for part in parts if part and part.number), whole)

    def _by_power(self, term: Term, base: Expr, power: int) -> Term | None:
        """The product rule's term for one scalar factor."""
        if not self._varies(base):
            return Term(Fraction(0))
        inner = self._of_factor(base)
        if inner is None:
            return None
        outer = term * Term(Fraction(power)) / Term.of(base)
        if is_scalar(self._variable) or is_scalar(term.expr):
            return outer * Term.of(inner)
        return outer * Term.of(inner) if isinstance(self._variable, Transpose) else None

    def _of_factor(self, base: Expr) -> Expr | None:
        variable = self._variable
        if spelling(Derivative(base, variable)) in self._known:
            return self.of(base)
        match base:
            case Sym() if base == variable:
                return ONE
            case Sym() if isinstance(variable, Pow) and base == variable.base:
                return tidy(base / (variable.exponent * variable))
            case Sym() | Apply() if self._context.meaning(base) is None:
                return None
            case Add() | Sum() | Sym() | Apply() | Mul():
                return self.of(base)
            case Pow(inner, exponent):
                by_base = product(exponent, Pow(inner, tidy(exponent - 1)), self.of(inner))
                return total([by_base, product(base, call("log", inner), self.of(exponent))])
            case Call(function, (inner,)) if is_scalar(inner) and function not in ("E", "Var"):
                return product(_outer_derivative(base), self.of(inner))
        return None

    def _by_matrix(self, term: Term, place: int) -> Term | None:
        """The product rule's term for one matrix factor."""
        before, matrix, after = (
            term.matrices[:place],
            term.matrices[place],
            term.matrices[place + 1 :],
        )
        variable = self._variable
        if not self._varies(matrix):
            return Term(Fraction(0))
        if is_scalar(variable):
            if not isinstance(matrix, Add | Sum):
                return None
            return replace(term, matrices=before) * Term.of(self.of(matrix)) * Term(matrices=after)
        vector = variable.arg if isinstance(variable, Transpose) else variable
        if shape_of(vector)[1] != ONE or (before and after):
            return None
        if after:
            if not is_scalar(term.expr):
                return None
            before, matrix = (transposed(mul(ONE, *after)),), transposed(matrix)
        jacobian = self._jacobian(matrix, vector)
        if jacobian is None or not (is_scalar(term.expr) or isinstance(variable, Transpose)):
            return None
        row = product(*before, jacobian)
        shaped = row if isinstance(variable, Transpose) else transposed(row)
        return term.scalar * Term.of(symmetries_used(shaped, self._context))

    def _jacobian(self, column: Expr, vector: Expr) -> Expr | None:
        if column == vector:
            return Filled("identity", (shape_of(vector)[0],) * 2)
        match column, vector:
            case Sym(name, (mine,)), Sym(other, (its,)) if name == other:
                return call("delta", mine, its) * Filled("identity", (shape_of(vector)[0],) * 2)
        if isinstance(column, Add) or (isinstance(column, Sym) and self._context.meaning(column)):
            return derivative(column, Transpose(vector), self._context)
        return None


def _outer_derivative(applied: Call) -> Expr:
    """f′(u) for f(u)."""
    point = Sym(Name("point"))
    slope = calculus.differentiate(call(applied.function, point), point, Context())
    return tidy(substitute(tidy(slope), {point: applied.args[0]}))


def taylor_polynomial(expr: Expr, expansion: Expansion, context: Context) -> Expr:
    centre = dict(zip(expansion.variables, expansion.centres, strict=True))
    layer, parts = [(expr, Term())], []
    for degree in range(expansion.order + 1):
        if degree:
            layer = [
                (
                    transposed(derivative(slope, variable, context)),
                    step * Term.of(tidy(variable - value)) / Term(Fraction(degree)),
                )
                for slope, step in layer
                for variable, value in centre.items()
            ]
        for slope, step in layer:
            height = tidy(substitute(slope, centre))
            parts.append((Term.of(height) * step) if degree else height)
    return total(parts)
