"""Transposes, inverses and traces, and the way between sums and matrices."""

from dataclasses import replace

from derive.algebra.equivalence import equivalent
from derive.core.context import Context
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    Add,
    Call,
    Div,
    Entry,
    Expr,
    Filled,
    Mul,
    Neg,
    Pow,
    Stack,
    Sum,
    Sym,
    Transpose,
    Unit,
    call,
    mul,
    terms,
)
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import free_symbols, fresh_index
from derive.steps.rules.rule import Formula, Rule, formula, on_each_part
from derive.steps.terms import Term, everywhere, is_identity, merged, spelling, total


def transposed(expr: Expr) -> Expr:
    """expr′, with the transpose pushed down to the symbols."""
    match expr:
        case Transpose(arg):
            return arg
        case Add(parts):
            return Add(tuple(map(_turned, parts)))
        case Mul() | Neg() | Div():
            term = Term.of(expr)
            return replace(term, matrices=tuple(map(_turned, term.matrices[::-1]))).expr
        case _ if is_scalar(expr):
            return expr
        case Pow(base, exponent):
            return Pow(transposed(base), exponent)
        case Sum(body):
            return replace(expr, body=transposed(body))
        case Call("diag" | "Var"):
            return expr
        case Filled(kind, shape) if kind != "ones" or shape[0] == shape[1]:
            return Filled(kind, shape[::-1])
    return Transpose(expr)


def _turned(part: Expr) -> Expr:
    """A bracket stays whole: (y − Xβ)′."""
    return Transpose(part) if isinstance(part, Add) and not is_scalar(part) else transposed(part)


def symmetries_used(expr: Expr, context: Context) -> Expr:
    """Without the transposes of the names and brackets that are symmetric."""

    def plain(node: Expr) -> Expr:
        match node:
            case Transpose(Sym() | Add() as arg) if shape_of(arg) == shape_of(node):
                return arg if equivalent(node, arg, context) else node
        return node

    return everywhere(expr, plain)


def transposes() -> Rule:
    """(AB)′ = B′A′, (A + B)′ = A′ + B′, (A⁻¹)′ = (A′)⁻¹ and A″ = A."""

    def pushed(node: Expr) -> Expr:
        return transposed(node.arg) if isinstance(node, Transpose) else node

    reason = "Transpose term by term, and reverse the order of each product."
    return on_each_part(pushed, reason)


def symmetry() -> Rule:
    return Rule(symmetries_used, reason="A symmetric matrix is its own transpose.")


def merge_transposes() -> Rule:
    """Adds up scalar terms that are each other's transposes, such as y′Xb and b′X′y."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        def joined(node: Expr) -> Expr:
            if not isinstance(node, Add) or not is_scalar(node):
                return node
            parts = [Term.of(term) for term in node.terms]
            for place, part in enumerate(parts):
                turned = Term.of(symmetries_used(transposed(part.expr), context))
                if any(turned.kind == later.kind for later in parts[place + 1 :]):
                    parts[place] = turned
            return node if len(merged(parts)) == len(parts) else total(merged(parts))

        return everywhere(expr, joined)

    return Rule(rewrite, reason=r"A $1 \times 1$ matrix equals its transpose.")


def cancel_inverses() -> Rule:
    return on_each_part(
        inverses_cancelled,
        "A matrix times its inverse is the identity.",
    )


def inverses_cancelled(node: Expr) -> Expr:
    if not isinstance(node, Mul):
        return node
    term = Term.of(node)
    chain = term.matrices
    for place, matrix in enumerate(chain):
        if not (isinstance(matrix, Pow) and matrix.exponent == MINUS_ONE):
            continue
        inverted = Term.of(matrix.base)
        size, scale = len(inverted.matrices), inverted.scalar
        for start, stop in ((place, place + size + 1), (place - size, place + 1)):
            beside = [chain[k] for k in range(max(start, 0), min(stop, len(chain))) if k != place]
            if list(map(spelling, beside)) == list(map(spelling, inverted.matrices)):
                left = (*chain[:start], Filled("identity", shape_of(matrix)), *chain[stop:])
                return inverses_cancelled((replace(term, matrices=left) / scale).expr)
    return node


def as_trace() -> Rule:
    """A 1×1 product is its own trace."""

    def traced(node: Expr) -> Expr:
        term = Term.of(node)
        if not (isinstance(node, Mul) and term.matrices and is_scalar(node)):
            return node
        return (term.scalar * Term.of(call("tr", mul(*term.matrices)))).expr

    return on_each_part(traced, r"A $1 \times 1$ matrix is its own trace.")


def cycle_trace(moved: int = 1) -> Rule:
    """Moves the first factors of each trace to the end; if `moved` is negative, the reverse."""

    def cycled(node: Expr) -> Expr:
        match node:
            case Call("tr", (Mul() as inside,)):
                term = Term.of(inside)
                turned = term.matrices[moved:] + term.matrices[:moved]
                return call("tr", replace(term, matrices=turned).expr)
        return node

    reason = r"$\operatorname{tr}(AB) = \operatorname{tr}(BA)$."
    return on_each_part(cycled, reason)


def trace_of_identity() -> Rule:
    def counted(node: Expr) -> Expr:
        match node:
            case Call("tr", (inside,)) if is_identity(inside):
                return shape_of(inside)[0]
            case Call("tr", (inside,)) if is_scalar(inside):
                return inside
        return node

    return on_each_part(counted, "The trace of an identity is its size.")


def to_matrices(*designs: Formula) -> Rule:
    """Σ u_i v_i becomes u′v, Σ r_i x_i becomes X′r, and Σ w_i x_i x_i′ becomes X′diag(w)X.

    x_i is a row of one of the `designs`, which are by default the context's own matrices.
    """

    def rewrite(expr: Expr, context: Context) -> Expr:
        known = [formula(design, context) for design in designs] or list(context.symbols)

        def change(node: Expr) -> Expr:
            if not isinstance(node, Sum) or node.low != ONE:
                return node
            return total(
                _Stacker(node, known, context).summed(Term.of(term)) for term in terms(node.body)
            )

        return everywhere(expr, change)

    return Rule(rewrite, reason="Write the sum as a product of matrices.")


class _Stacker:
    """Stacks what depends on the index of one sum into vectors and matrices."""

    def __init__(self, over: Sum, designs: list[Expr], context: Context):
        self._sum, self._context = over, context
        self._designs = [design for design in designs if shape_of(design)[0] == over.high]
        self._ones = Filled("ones", (over.high, ONE))

    def summed(self, term: Term) -> Expr:
        outer, inner, after = term.around(self._varies)
        rows = [self._design(matrix) for matrix in inner.matrices]
        weights = [base for base, power in inner.powers for _ in range(power)]
        if len(weights) > 2 or len(inner.powers) != len(inner.only(weights.__contains__).powers):
            weights = [inner.scalar.expr]
        if rows and rows[0] and rows[1:] in ([], rows[:1]):
            column = self._vector(inner.scalar.expr)
            middle = [call("diag", column)] if inner.powers else []
            core = [Transpose(rows[0]), *([*middle, rows[0]] if rows[1:] else [column])]
        elif rows:
            core = [Transpose(self._ones), self._vector(inner.expr)]
        else:
            first, second = [ONE, ONE, *weights][-2:]
            core = [Transpose(self._vector(first)), self._vector(second)]
        return (outer * Term(matrices=tuple(core)) * after).expr

    def _varies(self, expr: Expr) -> bool:
        return self._sum.index in free_symbols(expr)

    def _design(self, row: Expr) -> Expr | None:
        column = row.arg if isinstance(row, Transpose) else row
        unit = Unit(self._sum.index, self._sum.high)
        found = (d for d in self._designs if equivalent(column, d.T * unit, self._context))
        return next(found, None)

    def _vector(self, entry: Expr) -> Expr:
        """The column whose entry at the index is this."""
        if not self._varies(entry):
            return (Term.of(entry) * Term.of(self._ones)).expr
        match entry:
            case Sym(name, (self._sum.index,), None):
                return Sym(name, (), shape_of(self._ones))
            case Entry(vector, (self._sum.index,)):
                return vector
            case Add(parts):
                return Add(tuple(map(self._vector, parts)))
            case Call(function, (arg,)):
                return call(function, self._vector(arg))
        outer, inner, after = Term.of(entry).around(self._varies)
        if not inner.powers and len(inner.matrices) == 1 and not outer.matrices:
            design = self._design(inner.matrices[0])
            if design:
                return (outer * Term.of(design) * after).expr
        if not inner.matrices and inner.expr != entry:
            return (outer * Term.of(self._vector(inner.expr))).expr
        return Stack(entry, self._sum.index, None, shape_of(self._ones))


def to_sums() -> Rule:
    """u′v becomes Σ u_i v_i."""

    def entry(vector: Expr, index: Sym) -> Expr:
        match vector:
            case Sym(name, ()):
                return Sym(name, (index,))
            case Filled("ones"):
                return ONE
            case Add(parts):
                return Add(tuple(entry(part, index) for part in parts))
        term = Term.of(vector)
        if len(term.matrices) == 1 and term.matrices[0] != vector:
            return (term.scalar * Term.of(entry(term.matrices[0], index))).expr
        return Entry(vector, (index,))

    def change(node: Expr) -> Expr:
        term = Term.of(node)
        if not (isinstance(node, Mul) and len(term.matrices) > 1 and is_scalar(node)):
            return node
        row, *rest = term.matrices
        index = fresh_index(node)
        body = Term.of(entry(transposed(row), index)) * Term.of(entry(mul(*rest), index))
        return (term.scalar * Term.of(Sum(body.expr, index, ONE, shape_of(row)[1]))).expr

    return on_each_part(change, "Write the product as a sum.")
