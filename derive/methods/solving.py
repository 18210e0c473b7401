"""Estimating equations solved by elimination. SymPy proposes each line; the checker decides."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from graphlib import TopologicalSorter

import sympy

from derive.core.context import Definition
from derive.core.errors import OutOfReachError
from derive.core.expr import TWO, Div, Expr, Mul, Name, Pow, Relation, Sum, Sym, terms
from derive.core.tree import names, substitute
from derive.methods.isolating import REARRANGE, Move, isolating, neat
from derive.methods.linear_block import solve_linear_block
from derive.methods.sampling import SampleModel
from derive.methods.symbolic import Symbolic, bounded
from derive.notation.printer import latex
from derive.steps import rules
from derive.steps.rules.arithmetic import common_denominator
from derive.steps.terms import Term, everywhere, signed_terms, spelling
from derive.steps.working import Equation, Working

_TRIALS = 12


class Elimination:
    """Solves for as many of the unknowns as have a closed form."""

    def __init__(self, work: Working, model: SampleModel) -> None:
        self._work, self._model, self._atoms = work, model, model.atoms()
        self._solved: dict[Expr, Equation] = {}
        self._open: list[Expr] = []

    def solve(self, equations: Sequence[Equation], unknowns: Sequence[Expr]) -> list[Equation]:
        """`unknown = formula`, in an order in which they can be computed."""
        self._solved = solve_linear_block(self._work, self._model, equations, unknowns)
        pending = [e for e, u in zip(equations, unknowns, strict=True) if u not in self._solved]
        self._open = [unknown for unknown in unknowns if unknown not in self._solved]
        while self._open:
            with self._work.tentatively() as trial:
                equation, unknown, moves = bounded(partial(self._easiest, pending))
                self._solved[unknown] = self._shown(equation, unknown, moves)
            if trial.failed:
                break
            pending.remove(equation)
            self._open.remove(unknown)
        needs = {u: self._among(line.right, self._solved) for u, line in self._solved.items()}
        order = list(TopologicalSorter(needs).static_order())
        for unknown in () if self._open or self._model.covariates else order:
            self._substitute_back(unknown, needs[unknown])
        return [self._solved[unknown] for unknown in order]

    def _among(self, expr: Expr, unknowns: Sequence[Expr] | dict[Expr, Equation]) -> list[Expr]:
        return [unknown for unknown in unknowns if names(unknown) <= names(expr)]

    def _provisional(self) -> list[Equation]:
        """The solutions that still lead to an open unknown."""
        waiting = list(self._open)
        for unknown, line in reversed(self._solved.items()):
            waiting += [unknown] * bool(self._among(line.right, waiting))
        return [line for unknown, line in self._solved.items() if unknown in waiting]

    def _value(self, relation: Relation, unknown: Expr) -> Symbolic:
        atoms, waiting = self._atoms, self._provisional()
        moving = [unknown, *(line.left for line in waiting)]
        value = atoms.opened(relation.left - relation.right, lambda s: bool(self._among(s, moving)))
        for line in waiting:
            value = value.xreplace({atoms.of(line.left): atoms.of(line.right)})
        return value

    def _easiest(self, pending: Sequence[Equation]) -> tuple[Equation, Expr, list[Move]]:
        """The equation and unknown whose solution leaves the fewest other unknowns."""
        found: list[tuple[tuple[int, bool], int, tuple[Equation, Expr, list[Move]]]] = []
        for place, equation in enumerate(pending):
            own = self._open[min(place, len(self._open) - 1)]
            for unknown in sorted(self._open, key=lambda u: u != own):
                if moves := self._moves(equation, unknown):
                    answer = self._atoms.tree(moves[-1].right)
                    cost = len(self._among(answer, self._open)), any(m.inverts for m in moves)
                    found.append((cost, len(found), (equation, unknown, moves)))
                    if cost == (0, False):
                        return equation, unknown, moves
                    break
        if not found:
            raise OutOfReachError("there is no closed form")
        return min(found)[-1]

    def _moves(self, equation: Equation, unknown: Expr) -> list[Move] | None:
        value, target = self._value(equation.relation, unknown), self._atoms.of(unknown)
        hidden = [target, *(self._atoms.of(line.left) for line in self._provisional())]
        sums = (self._atoms.trees[atom] for atom in value.free_symbols)
        blocking = [self._atoms.trees[atom] for atom in hidden]
        if any(isinstance(total, Sum) and self._among(total, blocking) for total in sums):
            return None
        value = self._centred(value) if self._provisional() else value
        return isolating(value, target, partial(self._admissible, unknown))

    def _admissible(self, unknown: Expr, root: Symbolic) -> bool:
        """Whether this root meets the facts for some trial values of the statistics."""
        atoms, model = self._atoms, self._model
        facts = [
            f for f in model.facts if "<" in f.comparison and not model.is_random(f.left - f.right)
        ]
        gaps = sympy.Tuple(*(atoms.of(model.hatted(f.right - f.left)) for f in facts))
        for line in self._provisional():
            gaps = gaps.xreplace({atoms.of(line.left): atoms.of(line.right)})
        gaps = [gap.subs(atoms.of(unknown), root) for gap in gaps if gap.has(atoms.of(unknown))]
        free, draws = sorted(sympy.Tuple(*gaps).free_symbols, key=str), random.Random(0)
        trials = (
            {atom: sympy.Float(draws.uniform(0.1, 2)) for atom in free} for _ in range(_TRIALS)
        )
        return bool(gaps) and any(
            all(g.xreplace(t).evalf().is_positive for g in gaps) for t in trials
        )

    def _shown(self, equation: Equation, unknown: Expr, moves: list[Move]) -> Equation:
        # A sum of terms loses its common factor when its denominators are cleared.
        single = not terms(equation.left)[1:]
        line = equation.apply(rules.drop_constant_factor(unknown)) if single else equation
        used = [s for s in self._provisional() if self._among(line.left - line.right, [s.left])]
        for solution in self._provisional() if used else ():
            line = line.apply(rules.substitute(solution))
        if any(isinstance(s, Sum) and self._among(s, [unknown]) for s in self._sums(line)):
            opened = self._atoms.opened(line.left, lambda s: bool(self._among(s, [unknown])))
            reason = "Multiply out, and sum term by term."
            line = self._next(line, Move(opened, self._atoms.of(line.right), reason))
        for move in moves:
            line = self._next(line, move)
        with_means = neat(self._with_means(moves[-1].right))
        size = self._atoms.of(self._model.size)
        if moves[-1].right.has(size) and not with_means.has(size):
            line = self._next(line, Move(moves[-1].left, with_means, ""))
        return line

    def _sums(self, line: Equation) -> list[Expr]:
        return [self._atoms.trees[atom] for atom in self._atoms.of(line.left).free_symbols]

    def _next(self, line: Equation, move: Move) -> Equation:
        left, right = (_in_order(self._atoms.tree(side)) for side in (move.left, move.right))
        after = Relation(left, "=", right)
        if (spelling(after.left), spelling(after.right)) == (
            spelling(line.left),
            spelling(line.right),
        ):
            return line
        new = [
            d for d in self._statistics().values() if d.head.name in names(after.left - after.right)
        ]
        new = [d for d in new if self._work.context.meaning(d.head) is None]
        self._work.context = self._work.context.defining(*new)
        written = ", ".join(f"${latex(Relation(d.head, '=', d.body))}$" for d in new)
        reason = self._reason(line, after, move)
        reason = f"{reason} Write {written}." if new else reason or "In terms of the means."
        with self._work.tentatively() as trial:
            return line.apply(rules.EquationRule(lambda *_: after, reason=reason.strip()))
        if trial.failed and not move.inverts:
            raise OutOfReachError("a line of the solution is not proved")
        chosen = self._work.suppose(after, reason)
        back = (substitute(side, {after.left: after.right}) for side in (line.left, line.right))
        self._work.show(Relation(next(back), "=", next(back)), "Check it, by putting it back.")
        return chosen

    def _reason(self, line: Equation, after: Relation, move: Move) -> str:
        if move.divisor is not None:
            return f"Divide both sides by ${latex(_in_order(self._atoms.tree(move.divisor)))}$."
        before, now = (
            common_denominator(signed_terms(each.left - each.right)) != Term()
            for each in (line, after)
        )
        cleared = move.reason == REARRANGE and before and not now
        return "Clear the denominators, and rearrange." if cleared else move.reason

    def _substitute_back(self, unknown: Expr, needs: list[Expr]) -> None:
        """Where that leaves a formula no longer than before, as x̄²/v for x̄/θ̂."""
        atoms, line = self._atoms, self._solved[unknown]
        known = [self._solved[need] for need in needs]
        before = atoms.of(line.right)
        after = neat(before.xreplace({atoms.of(k.left): atoms.of(k.right) for k in known}))
        if known and after != before and sympy.count_ops(after) <= sympy.count_ops(before) + 4:
            relation = Relation(unknown, "=", atoms.tree(after))
            if not self._among(relation.right, needs):
                with self._work.tentatively():
                    put_in = rules.substitute(*known).right().fine()
                    self._solved[unknown] = line.apply(
                        put_in, rules.leading_to(relation.right, "Simplify.").right()
                    )

    def _statistics(self) -> dict[tuple[Sym, ...], Definition]:
        """The mean of each column, and the centred sums S_xx, S_xy of each pair."""
        model = self._model
        columns = (*model.covariates, model.response)
        found: dict[tuple[Sym, ...], Definition] = {(c,): mean_of(c, model) for c in columns}
        for place, first in enumerate(columns):
            for second in columns[place:]:
                one, other = (c - found[c,].head for c in (first, second))
                label = "".join(c.name.base + c.name.label for c in (first, second))
                body = one**2 if first == second else one * other
                found[first, second] = Definition(Sym(Name("S", label)), model.total(body))
        return found

    def _with_means(self, value: Symbolic) -> Symbolic:
        atoms, model = self._atoms, self._model
        size = atoms.of(model.size)
        columns = (*model.covariates, model.response)
        return value.xreplace(
            {atoms.of(model.total(c)): size * atoms.of(mean_of(c, model).head) for c in columns}
        )

    def _centred(self, value: Symbolic) -> Symbolic:
        """With Σx_i y_i = S_xy + n x̄ ȳ, if the means then cancel."""
        atoms, statistics = self._atoms, self._statistics()
        centred = {}
        for atom in value.free_symbols:
            match atoms.trees[atom]:
                case Sum(Pow(column, exponent)) if exponent == TWO:
                    pair: tuple[Expr, ...] = (column, column)
                case Sum(Mul(pair)):
                    pass
                case _:
                    continue
            for key, definition in statistics.items():
                if key in (pair, pair[::-1]):
                    means = sympy.Mul(*(atoms.of(statistics[c,].head) for c in key))
                    centred[atom] = atoms.of(definition.head) + atoms.of(self._model.size) * means
        after = self._with_means(value.xreplace(centred))
        top = sympy.expand(sympy.numer(sympy.together(after)))
        means = [atoms.of(d.head) for key, d in statistics.items() if len(key) == 1]
        return top if centred and not top.has(*means) else value


def _in_order(side: Expr) -> Expr:
    """With the factors of each term, and of each summand, in the order of the other lines."""
    return everywhere(side, lambda n: Term.of(n).expr if isinstance(n, Mul | Div) else n)


def mean_of(column: Sym, model: SampleModel) -> Definition:
    return Definition(Sym(replace(column.name, accent="bar")), 1 / model.size * model.total(column))
