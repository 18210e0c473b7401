"""Equations between words, turned into rewriting rules and completed as far as a bound allows."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.algebra.field import Scalar
from derive.algebra.words import Matrix, Terms, Word, accumulated, flipped
from derive.core.expr import Sym

if TYPE_CHECKING:
    from derive.algebra.matrices import Matrices

MAX_RULES = 80
MAX_OVERLAP = 9
MAX_CONSEQUENCES = 250


class Rules:
    def __init__(self, matrices: Matrices) -> None:
        self.matrices = matrices
        self.by_lead: dict[Word, Matrix] = {}
        self._lengths: set[int] = set()
        self._pending: deque[Matrix] = deque()
        self._completing = False

    def match(self, word: Word) -> tuple[int, Word] | None:
        """Where some rule's left side stands in `word`."""
        for length in sorted(self._lengths):
            for start in range(len(word) - length + 1):
                if (part := word[start : start + length]) in self.by_lead:
                    return start, part
        return None

    def add(self, zero: Matrix) -> None:
        """Take `zero` = 0 as known, with what follows where two rules overlap."""
        self._pending.append(zero)
        if self._completing:
            return
        self._completing = True
        try:
            for _ in range(MAX_CONSEQUENCES):
                if self._pending:
                    self._adopt(self.matrices.reduced(self._pending.popleft()))
        finally:
            self._pending.clear()
            self._completing = False

    def _adopt(self, zero: Matrix) -> None:
        if not zero.terms:
            return
        if zero.is_scalar:
            self.matrices.algebra.facts.equate(zero.scalar)
            return
        lead = zero.leading
        if not lead or len(self.by_lead) >= MAX_RULES or not self._may_divide(zero.terms[lead]):
            return
        rest = {word: c for word, c in zero.terms.items() if word != lead}
        factor = -(zero.terms[lead] ** -1)
        self.by_lead[lead] = Matrix(rest, zero.rows, zero.columns).scaled(factor)
        self._lengths.add(len(lead))
        if len(lead) == 1 and self.by_lead[lead].terms == {flipped(lead): lead[0].rows.field.one}:
            lead[0].flipped.flipped = lead[0].flipped  # symmetric, so flipping leaves it alone
        self.matrices.algebra.forget()
        self._pending.appendleft(self.matrices.flipped_as_written(zero))
        for other in list(self.by_lead):
            self._pending.extend(self._overlaps(lead, other))
            if other != lead:
                self._pending.extend(self._overlaps(other, lead))

    def _may_divide(self, coefficient: Scalar) -> bool:
        algebra = self.matrices.algebra
        if algebra.signs.is_nonzero(coefficient):
            return True
        # An identity that holds for all but a few values of a free constant holds, by continuity,
        # wherever it is defined. Assumed equations could pin the constant to one of those values.
        atoms = [algebra.field.exprs[atom] for atom in coefficient.atoms]
        free = all(isinstance(a, Sym) and a not in algebra.indices.whole for a in atoms)
        return free and not algebra.constrained

    def _overlaps(self, first: Word, second: Word) -> Iterator[Matrix]:
        """The difference between rewriting a word by one rule and by the other."""
        for start in range(len(first)):
            shared = first[start : start + len(second)]
            if shared != second[: len(shared)] or (first == second and not start):
                continue
            word = first + second[len(shared) :]
            if len(word) <= MAX_OVERLAP:
                terms = self.applied(word, 0, first)
                accumulated(terms, self.applied(word, start, second), -word[0].rows.field.one)
                yield Matrix(terms, word[0].rows, word[-1].columns)

    def applied(self, word: Word, start: int, lead: Word) -> Terms:
        before, after = word[:start], word[start + len(lead) :]
        return {before + middle + after: c for middle, c in self.by_lead[lead].terms.items()}
