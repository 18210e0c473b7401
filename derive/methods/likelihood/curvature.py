"""The second-order check: proved where the algebra can, and otherwise left to test on the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy

from derive.core.context import Fact
from derive.core.errors import OutOfReachError
from derive.core.expr import ZERO, Call, Expr, Filled, Grid, Name, Relation, Sum, Sym, call, terms
from derive.core.shapes import shape_of
from derive.core.tree import walk
from derive.methods.isolating import neat
from derive.methods.likelihood.score import factorised, weights_first
from derive.methods.sampling import SampleModel
from derive.methods.symbolic import Symbolic, bounded
from derive.steps import rules as r
from derive.steps.terms import Term, product, signed_terms, total
from derive.steps.working import Equation, Working

Matrix = tuple[tuple[Expr, ...], ...]
_LARGEST_PROVED = 3
_WEIGHTED = "Each term is a positive weight times a square."
CONCAVE = "So the log-likelihood is concave, and any root of the score is a global maximum."


@dataclass(frozen=True)
class Split:
    """A formula as `steady + Σ_k multiples[k]·score[k]`, in which only the scores are random."""

    steady: Expr
    multiples: tuple[Expr, ...]


def split_by_score(
    model: SampleModel, formulas: Sequence[Expr], score: Sequence[Expr]
) -> list[Split]:
    """Possible in an exponential family, where each random sum is a combination of the scores."""
    atoms = model.atoms()

    def work() -> list[Split]:
        slopes = [atoms.opened(slope, model.is_random) for slope in score]
        values = [atoms.opened(formula, model.is_random) for formula in formulas]
        present = sympy.Tuple(*slopes, *values).free_symbols
        random = sorted((a for a in present if model.is_random(atoms.trees[a])), key=str)
        marks = [sympy.Dummy() for _ in slopes]
        try:
            solutions = sympy.linsolve([s - m for s, m in zip(slopes, marks, strict=True)], random)
        except ValueError:
            solutions = []
        known = next((dict(zip(random, s, strict=True)) for s in solutions), {})
        return [parts(value.xreplace(known), marks, random) for value in values]

    def parts(value: Symbolic, marks: list[Symbolic], random: list[Symbolic]) -> Split:
        pieces = [value.xreplace(dict.fromkeys(marks, 0)), *(value.diff(mark) for mark in marks)]
        pieces = [neat(sympy.powsimp(sympy.expand(piece))) for piece in pieces]
        if any(piece.has(*marks, *random) for piece in pieces):
            raise OutOfReachError("it is not a combination of the scores")
        return Split(atoms.tree(pieces[0]), tuple(map(atoms.tree, pieces[1:])))

    return bounded(work)


def as_formula(matrix: Matrix) -> Expr:
    return Grid(matrix) if matrix[1:] else matrix[0][0]


def mapped(matrix: Matrix, values: Sequence[Expr]) -> Matrix:
    """A matrix of the same size with these entries, row by row."""
    cells = iter(values)
    return tuple(tuple(next(cells) for _ in row) for row in matrix)


def entries(matrix: Matrix) -> list[Expr]:
    return [cell for row in matrix for cell in row]


def at_solution(
    work: Working, model: SampleModel, hessian: Matrix, equations: Sequence[Equation]
) -> tuple[Fact, ...]:
    """Shows that a root of the score is a maximum. Gives what remains to test on the data."""
    if len(hessian) > _LARGEST_PROVED:
        return _left_to_test(work, hessian)
    there = mapped(hessian, [model.hatted(cell) for cell in entries(hessian)])
    with work.tentatively():
        score = [model.unhatted(equation.left) for equation in equations]
        splits = split_by_score(model, entries(hessian), score)
        # Entry by entry, since the whole matrix is too wide for a page.
        simpler: dict[Expr, Expr] = {}
        for cell, split in dict(zip(entries(there), splits, strict=True)).items():
            if model.is_random(cell):
                used = (e for e, c in zip(equations, split.multiples, strict=True) if c != ZERO)
                reason = "At the estimate the score is zero, which removes the sums."
                rule = r.leading_to(model.hatted(split.steady), reason).using(*used)
                simpler[cell] = work.chain(cell).apply(rule).right
        there = mapped(there, [simpler.get(cell, cell) for cell in entries(there)])
    with work.tentatively() as trial:
        _negative_definite(work, model, there)
    return _left_to_test(work, hessian) if trial.failed else ()


def _negative_definite(work: Working, model: SampleModel, matrix: Matrix) -> None:
    if not matrix[1:]:
        work.chain(matrix[0][0]).apply(r.sign("<", "So the estimate is a maximum.").key())
        return
    for block in _blocks(matrix):
        if block[2:]:
            raise OutOfReachError("the block is too large")
        work.show(Relation(block[0][0], "<", ZERO), "A diagonal entry is negative.")
        if block[1:]:
            atoms = model.atoms()
            (a, b), (c, d) = ([atoms.of(cell) for cell in row] for row in block)
            minor = atoms.tree(neat(a * d - b * c))
            work.chain(call("det", Grid(block))).apply(
                r.leading_to(minor, "Multiply out."),
                r.sign(">", "The determinant of its block is positive."),
            )
    work.say("So the Hessian is negative definite at the estimate, which is a maximum.")


def _blocks(matrix: Matrix) -> list[Matrix]:
    """The blocks on the diagonal, outside which all is zero."""
    for cut in range(1, len(matrix)):
        if all(cell == ZERO for row in matrix[:cut] for cell in row[cut:]):
            first = tuple(row[:cut] for row in matrix[:cut])
            return [first, *_blocks(tuple(row[cut:] for row in matrix[cut:]))]
    return [matrix]


def everywhere_concave(
    work: Working, model: SampleModel, hessian: Matrix, name: Expr
) -> tuple[Fact, ...]:
    """Shows concavity, if v′Hv is minus a sum of weighted squares. Gives what remains to test."""
    with work.tentatively() as trial:
        if hessian[1:]:
            _quadratic_form(work, model, hessian, name)
        else:
            work.chain(hessian[0][0]).apply(r.sign("<=", "It is never positive.").key())
        work.say(CONCAVE)
    return _left_to_test(work, hessian) if trial.failed else ()


def _quadratic_form(work: Working, model: SampleModel, hessian: Matrix, name: Expr) -> None:
    letter = model.unused(Name("v"), Name("d"), Name("u")).base
    v = [Sym(Name(letter, str(k))) for k in range(len(hessian))]
    summand = []
    for k, row in enumerate(hessian):
        for m, cell in enumerate(row):
            for term in signed_terms(cell):
                sums = [base for base in term.bases if isinstance(base, Sum)]
                if len(sums) != 1 or any(
                    isinstance(n, Call) and model.varies(n) for n in walk(cell)
                ):
                    raise OutOfReachError("the Hessian is not one sum")
                summand.append(term / Term.of(sums[0]) * Term.of(product(sums[0].body, v[k], v[m])))
    direction = Grid(tuple((entry,) for entry in v))
    body = factorised(total(summand), model)
    if any(power % 2 and terms(base)[2:] for base, power in Term.of(body).powers):
        raise OutOfReachError("the weight has no evident sign")
    squares = r.pull_constants().rewrite(model.total(body), work.context)
    work.chain(direction.T * name * direction).apply(
        r.leading_to(
            weights_first(squares, model),
            "For any direction, multiply out and factorise.",
        ).key(),
        r.sign("<=", _WEIGHTED).key(),
    )


def weighted_squares(work: Working, curvature: Expr, weight: Expr, rows: Sum, letter: Name) -> None:
    """Shows that v′X′WXv ≥ 0, where `rows` is Σ x_i over the rows of the design."""
    direction = Sym(letter, (), shape_of(rows.body))
    squares = replace(rows, body=weight * (rows.body.T * direction) ** 2)
    work.chain(product(direction.T, curvature, direction)).apply(
        r.leading_to(squares, "For any direction, write the form as a sum.").key(),
        r.sign(">=", _WEIGHTED).key(),
    )


def _left_to_test(work: Working, hessian: Matrix) -> tuple[Fact, ...]:
    formula = Grid(hessian)
    zero = Filled("zeros", shape_of(formula)) if hessian[1:] else ZERO
    words = (
        "the Hessian is negative definite" if hessian[1:] else "the second derivative is negative"
    )
    fact = Fact(Relation(formula, "<", zero), f"{words} at the estimate")
    work.say(f"A root of the score is a maximum if {words} there. That is tested on the data.")
    work.require(fact.relation, fact.words)
    return (fact,)
