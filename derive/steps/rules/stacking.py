"""Between equations that hold for each index and one equation in vectors."""

from derive.core.context import Context
from derive.core.expr import (
    ONE,
    Expr,
    Grid,
    Relation,
    Stack,
    Sum,
    Sym,
    as_expr,
    as_number,
    mul,
    terms,
)
from derive.core.tree import free_symbols, substitute
from derive.notation.printer import latex
from derive.steps.rules.rule import EquationRule, Formula, Rule, formula, on_each_part
from derive.steps.terms import Term, tidy, total


def stack(index: Formula, size: Formula) -> EquationRule:
    """The equations for `index` from 1 to `size`, as one: Σ_j a_kj v_j becomes [a_kj]v."""

    def transform(line: Relation, context: Context) -> Relation:
        row, rows = formula(index, context), formula(size, context)
        assert isinstance(row, Sym)
        left, right = (
            total(_stacked(term, row, rows) for term in terms(side))
            for side in (line.left, line.right)
        )
        return Relation(left, line.comparison, right)

    def reason(_: Expr, __: Expr, context: Context) -> str:
        row, rows = (latex(formula(each, context)) for each in (index, size))
        return rf"Stack the equations for ${row} = 1, \dots, {rows}$."

    return EquationRule(transform, reason=reason)


def _stacked(entry: Expr, row: Sym, rows: Expr) -> Expr:
    outer, inner, _ = Term.of(entry).around(lambda base: row in free_symbols(base))
    match inner.expr:
        case Sum(body, column, low, columns) if low == ONE:
            weights, table, _ = Term.of(body).around(lambda base: row in free_symbols(base))
            matrix = Stack(table.expr, row, column, (rows, columns))
            whole = mul(matrix, _column(weights.expr, column, columns))
        case other:
            whole = _column(other, row, rows)
    return (outer * Term.of(whole)).expr


def _column(entry: Expr, index: Sym, size: Expr) -> Expr:
    if isinstance(entry, Sym) and entry.indices == (index,):
        return Sym(entry.name, (), (size, ONE))
    return Stack(entry, index, None, (size, ONE))


def write_entries() -> Rule:
    """A matrix given by a formula for its entries, with numbers for sizes, is written out."""

    def written(node: Expr) -> Expr:
        if not isinstance(node, Stack) or None in (sizes := [*map(as_number, node.shape)]):
            return node
        rows, columns = (range(1, int(size or 0) + 1) for size in sizes)

        def cell(row: int, column: int) -> Expr:
            places: dict[Expr, Expr] = {node.row: as_expr(row)}
            if node.column:
                places[node.column] = as_expr(column)
            return tidy(substitute(node.body, places))

        return Grid(tuple(tuple(cell(row, column) for column in columns) for row in rows))

    return on_each_part(written, "Write out the entries.")
