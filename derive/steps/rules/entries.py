"""Single entries of matrices."""

from derive.core.expr import ONE, Entry, Expr, Mul, Stack, Sum, Transpose, Unit, add, mul
from derive.core.shapes import shape_of
from derive.core.tree import free_symbols, fresh_index, substitute
from derive.steps.rules.rule import Rule, on_each_part
from derive.steps.terms import Term, product


def as_product() -> Rule:
    """A_ij becomes eᵢ′Aeⱼ, and v_i becomes eᵢ′v, where eᵢ is a unit vector."""

    def picked(node: Expr) -> Expr:
        if not isinstance(node, Entry):
            return node
        row, *column = map(Unit, node.indices, shape_of(node.matrix))
        return mul(row.T, node.matrix, *column)

    return on_each_part(picked, "Unit vectors pick out an entry.")


def entry_as_sum() -> Rule:
    """[AB]_ij becomes Σ_k A_ik B_kj."""

    def summed(node: Expr) -> Expr:
        match node:
            case Entry(Mul() as whole, (row, *column)) if len(Term.of(whole).matrices) == 2:
                term, letters = Term.of(whole), (s for s in free_symbols(node) if not s.indices)
                index = fresh_index(add(*letters))
                first, second = term.matrices
                body = product(_entry(first, row, index), _entry(second, index, *column))
                return product(term.scalar.expr, Sum(body, index, ONE, shape_of(first)[1]))
        return node

    return on_each_part(summed, "Multiply a row by a column.")


def _entry(matrix: Expr, *indices: Expr) -> Expr:
    match matrix:
        case Transpose(arg) if len(indices) == 2:
            return _entry(arg, *indices[::-1])
        case Stack(body, row, column):
            return substitute(body, dict(zip(filter(None, (row, column)), indices, strict=True)))
    return Entry(matrix, indices)
