"""Three or more equations that are linear in as many unknowns, solved in matrices."""

from collections.abc import Sequence

import sympy

from derive.core.context import Definition, Fact
from derive.core.expr import (
    MINUS_ONE,
    ZERO,
    Entry,
    Expr,
    Grid,
    Name,
    Pow,
    Relation,
    Sum,
    Sym,
    add,
    as_expr,
    call,
)
from derive.core.shapes import shape_of
from derive.core.tree import names
from derive.methods.sampling import SampleModel
from derive.methods.symbolic import Atoms, Symbolic, bounded
from derive.steps.working import Equation, Working

_SMALLEST_BLOCK = 3


def solve_linear_block(
    work: Working, model: SampleModel, equations: Sequence[Equation], unknowns: Sequence[Expr]
) -> dict[Expr, Equation]:
    """The solutions by unknown, or none. Equation k belongs to unknown k."""
    if len(unknowns) < _SMALLEST_BLOCK:
        return {}
    atoms = model.atoms()
    rows = {
        unknown: (equation, row)
        for unknown, equation in zip(unknowns, equations, strict=True)
        if (row := bounded(lambda e=equation: _linear(e, atoms, unknowns))) is not None  # type: ignore[misc]
    }
    targets = [atoms.of(unknown) for unknown in rows]
    others = [atoms.of(unknown) for unknown in unknowns if unknown not in rows]
    if len(rows) < _SMALLEST_BLOCK or any(row.has(*others) for _, row in rows.values()):
        return {}
    left, right = sympy.linear_eq_to_matrix([row for _, row in rows.values()], targets)
    lines = []
    for (equation, _), cells, value in zip(rows.values(), left.tolist(), right, strict=True):
        terms = (atoms.tree(cell * target) for cell, target in zip(cells, targets, strict=True))
        line = Relation(add(*terms), "=", atoms.tree(value))
        lines.append(work.show(line, "Sum term by term, and rearrange.", equation))
    sides = []
    for letters, cells, words in (("AB", left, "coefficients"), ("cd", right, "right sides")):
        grid = Grid(tuple(tuple(map(atoms.tree, row)) for row in cells.tolist()))
        sides.append(Sym(model.unused(*map(Name, letters)), (), shape_of(grid)))
        work.define(Definition(sides[-1], grid), f"The {words} of these linear equations.")
    regular = Relation(call("det", sides[0]), "!=", ZERO)
    work.context = work.context.assuming(Fact(regular, "no term of the model is redundant"))
    solution = Pow(sides[0], MINUS_ONE) * sides[1]
    column = Grid(tuple((unknown,) for unknown in rows))
    work.show(
        Relation(sides[0] * column, "=", sides[1]), "The same equations, in matrices.", *lines
    )
    # The last step holds whatever the entries are.
    work.set_aside(*sides)
    reason = "So this solves them. An invertible matrix allows no other solution."
    work.show(Relation(sides[0] * solution, "=", sides[1]), reason)
    work.state(Relation(column, "=", solution), "The estimates are that solution.")
    work.restore(*sides)
    return {
        unknown: Equation(work, Relation(unknown, "=", Entry(solution, (as_expr(k),))), True)
        for k, unknown in enumerate(rows, 1)
    }


def _linear(equation: Equation, atoms: Atoms, unknowns: Sequence[Expr]) -> Symbolic | None:
    def holds_unknown(expr: Expr) -> bool:
        return any(names(unknown) <= names(expr) for unknown in unknowns)

    targets = [atoms.of(unknown) for unknown in unknowns]
    value = atoms.opened(equation.left - equation.right, holds_unknown)
    row = sympy.expand(sympy.numer(sympy.together(value)))
    sums = (tree for atom in row.free_symbols if isinstance(tree := atoms.trees[atom], Sum))
    if any(map(holds_unknown, sums)) or not row.is_polynomial(*targets):
        return None
    if sympy.total_degree(row, *targets) != 1:
        return None
    return row if row.xreplace(dict.fromkeys(targets, 0)).could_extract_minus_sign() else -row
