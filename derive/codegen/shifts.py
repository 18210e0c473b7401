"""Columns whose origin can move, as x can in a + b x. A model is solved in centred columns."""

from dataclasses import dataclass
from functools import partial

import sympy

from derive.algebra.unfolding import unfolded
from derive.core.context import Context
from derive.core.errors import OutOfReachError
from derive.core.expr import Add, Expr, Name, Relation, Sym
from derive.core.tree import free_symbols, map_children, names, substitute, walk
from derive.methods.symbolic import Atoms, Symbolic, bounded
from derive.steps.checking import holds
from derive.steps.record import Estimator


@dataclass(frozen=True)
class Shift:
    """With `origins` taken off the `columns`, the same model has the parameters `moved`."""

    columns: tuple[Sym, ...]
    origins: tuple[Sym, ...]
    moved: tuple[Expr, ...]


def proved_shift(estimator: Estimator) -> Shift:
    symbols = tuple(parameter.symbol for parameter in estimator.parameters)
    shift = Shift((), (), symbols)
    if estimator.objective is None or len(estimator.columns) < 2:
        return shift
    objective = unfolded(estimator.objective, estimator.context)
    for column in estimator.columns:
        origin = Sym(Name(column.name.base, f"{column.name.label}origin"))
        change = _proposal(objective, column, origin, symbols)
        same = Relation(_moved(objective, column, origin), "=", substitute(objective, change))
        # The generated `shift` is given no data.
        plain = all(free_symbols(new) <= {origin, *symbols} for new in change.values())
        if change and plain and holds(same, Context()):
            moved = tuple(substitute(formula, change) for formula in shift.moved)
            shift = Shift((*shift.columns, column), (*shift.origins, origin), moved)
    return shift


def _moved(expr: Expr, column: Sym, origin: Sym) -> Expr:
    if isinstance(expr, Sym) and expr.name == column.name and expr.indices:
        return expr + origin
    return map_children(expr, lambda child: _moved(child, column, origin))


def _proposal(
    objective: Expr, column: Sym, origin: Sym, symbols: tuple[Expr, ...]
) -> dict[Expr, Expr]:
    """From the innermost sum of terms that holds both the column and a parameter."""
    for node in reversed([node for node in walk(objective) if isinstance(node, Add)]):
        present = [s for s in symbols if isinstance(s, Sym) and s.name in names(node)]
        if present and column.name in names(node):
            try:
                return bounded(partial(_absorbed, node, _moved(node, column, origin), present))
            except OutOfReachError:
                break
    return {}


def _absorbed(predictor: Expr, moved: Expr, parameters: list[Sym]) -> dict[Expr, Expr]:
    """The parameters for which `predictor` equals `moved`, matching like terms in the columns."""
    atoms = Atoms()
    unknowns = {atoms.of(parameter): sympy.Dummy() for parameter in parameters}
    gap = sympy.expand(atoms.of(predictor).xreplace(unknowns) - atoms.of(moved))
    rows = [atom for atom, tree in atoms.trees.items() if isinstance(tree, Sym) and tree.indices]
    equations: dict[Symbolic, Symbolic] = {}
    for term in sympy.Add.make_args(gap):
        coefficient, row_part = term.as_independent(*rows, as_Add=False)
        if row_part.has(*unknowns.values()):
            return {}
        equations[row_part] = equations.get(row_part, 0) + coefficient
    try:
        solutions = sympy.linsolve(list(equations.values()), list(unknowns.values()))
    except ValueError:  # not linear in the parameters
        return {}
    for solution in solutions:
        if not solution.has(*unknowns.values()):
            return dict(zip(parameters, map(atoms.tree, solution), strict=True))
    return {}
