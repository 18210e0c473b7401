"""Whether a free name is a scalar, a column or a matrix, in order of likelihood."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from derive.core import expr as tree
from derive.core.expr import Add, Call, Expr, Filled, Mul, Neg, Pow, Sym, Transpose
from derive.core.tree import bound_indices, children, walk
from derive.notation.glossary import Form, Glossary, form_of

Kind: TypeAlias = Literal["scalar", "column", "matrix"]

USUALLY_SCALAR = {"n", "k", "m", "p", "lambda", "sigma", "rho", "tau", "phi", "kappa"}
_USUALLY_COLUMNS = {"b", "u", "v", "x", "y", "z"}
_USUALLY_RANDOM = {"U", "V", "X", "Y", "Z"}


def possible_kinds(
    formulas: Sequence[Expr], glossary: Glossary, bold: set[Form], *, is_claim: bool
) -> dict[Form, tuple[Kind, ...]]:
    """The names whose shape is open. A name that is transposed, say, is never a scalar."""
    nodes = [node for formula in formulas for node in walk(formula)]
    whole = {s for node in nodes for s in _whole_numbers(node)} | {tree.N}
    free = {
        form_of(node): None
        for node in nodes
        if isinstance(node, Sym) and node not in whole and not glossary.has(*form_of(node))
    }
    shaped = {form for node in nodes for form in _must_have_shape(node)} | bold
    shaped |= {form for form in free if form[0].base in ("Sigma", "Omega") and not form[1]}
    averaged = {
        form_of(inner)
        for node in nodes
        if isinstance(node, Call) and node.function in ("E", "Var", "Cov")
        for inner in walk(node)
        if isinstance(inner, Sym)
    }
    has_matrices = bool(shaped & free.keys()) or any(map(_shows_matrix, nodes))
    capitals = {form for form in free if _is_capital(form)}
    plain = {form for form in capitals if is_claim or form[0].base not in _USUALLY_RANDOM | {"W"}}
    if any(map(_is_bars, nodes)) and not any(_multiplies(node, capitals) for node in nodes):
        plain = set()  # |A − B| is a distance
    matrices = capitals if has_matrices else plain if len(plain) > 1 and not averaged else set()
    matrices -= {form for form in averaged if form[0].base in _USUALLY_RANDOM}
    beside, after = _neighbours(nodes, matrices | shaped)
    multiplied = {form for form in _neighbours(nodes, set())[1] if not (form[1] or form[0].label)}
    kinds: dict[Form, tuple[Kind, ...]] = {}
    for form in free:
        if form in matrices:
            fixed = form in shaped or (has_matrices and form in beside)
            kinds[form] = ("matrix", "column") if fixed else ("matrix", "scalar", "column")
        elif form in shaped:
            kinds[form] = ("column", "matrix")
        elif form in multiplied and form[0].base in _USUALLY_COLUMNS and has_matrices:
            kinds[form] = ("column",)  # as a scalar, y would make x′y = yx′ true
        elif form in after and form[0].base not in USUALLY_SCALAR and not form[1] and has_matrices:
            kinds[form] = ("column", "scalar")
        elif has_matrices and not form[1]:
            kinds[form] = (
                ("scalar", "column", "matrix") if form in capitals else ("scalar", "column")
            )
    return kinds


def _is_bars(node: Expr) -> bool:
    return isinstance(node, Call) and node.function == "abs"


def _multiplies(node: Expr, forms: set[Form]) -> bool:
    factors = node.factors if isinstance(node, Mul) else ()
    return sum(not forms.isdisjoint(_terms(factor)) for factor in factors) > 1


def _is_capital(form: Form) -> bool:
    base = form[0].base
    return not form[1] and base[0].isupper() and (len(base) == 1 or base[1:].islower())


def _whole_numbers(node: Expr) -> list[Expr]:
    """The names in a node's indices and limits."""
    if isinstance(node, Sym | tree.Entry):
        return [inner for index in node.indices for inner in walk(index)]
    if bound := bound_indices(node):
        return [*bound, *(inner for limit in children(node)[1:] for inner in walk(limit))]
    return []


def _terms(expr: Expr) -> list[Form]:
    if isinstance(expr, Add | Neg):
        return [form for child in children(expr) for form in _terms(child)]
    return [form_of(expr)] if isinstance(expr, Sym) else []


def _must_have_shape(node: Expr) -> list[Form]:
    if isinstance(node, Transpose | tree.Entry):
        return _terms(children(node)[0])
    if isinstance(node, Call) and node.function in ("norm", "diag", "tr", "det"):
        return _terms(node.args[0])
    return []


def _shows_matrix(node: Expr) -> bool:
    if isinstance(node, Call):
        return node.function in ("tr", "det", "norm", "diag")
    is_shaped = isinstance(node, Sym | tree.Apply) and node.shape is not None
    return is_shaped or isinstance(node, Transpose | Filled | tree.Grid | tree.Stack | tree.Unit)


def _neighbours(nodes: list[Expr], shaped: set[Form]) -> tuple[set[Form], set[Form]]:
    """The names that are multiplied by a matrix on either side, and those to the right of one."""

    def is_matrix(factor: Expr) -> bool:
        if isinstance(factor, Add | Neg | Pow):
            return any(map(is_matrix, children(factor)))
        if isinstance(factor, Sym):
            is_column = factor.shape is not None and factor.shape[1] == tree.ONE
            return not is_column and (bool(factor.shape) or form_of(factor) in shaped)
        return isinstance(factor, Transpose | tree.Grid) or (
            isinstance(factor, Mul) and is_matrix(factor.factors[-1])
        )

    beside: set[Form] = set()
    after: set[Form] = set()
    for node in nodes:
        for left, right in zip(children(node), children(node)[1:], strict=False):
            if isinstance(node, Mul) and is_matrix(left):
                after.update(_terms(right))
            if isinstance(node, Mul) and (is_matrix(right) or getattr(right, "shape", None)):
                beside.update(_terms(left))
    return beside | after, after
