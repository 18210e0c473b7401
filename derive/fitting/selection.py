"""Backward, forward and stepwise selection. A term enters or leaves with all its columns."""

import math
from dataclasses import dataclass, field, replace

import numeric
from derive.core.errors import ModelError
from derive.core.wording import listing
from derive.fitting.figures import Figure, Findings, checked_share, labels
from derive.fitting.regression import Regression, Sample
from derive.fitting.terms import Formula, Term, term_name

DIRECTIONS = ("backward", "forward", "stepwise")
CRITERIA = ("aic", "bic", "p")


@dataclass(frozen=True)
class _Move:
    action: str
    formula: Formula
    score: float
    test: numeric.TestResult | None = None


@dataclass(frozen=True)
class _Search:
    sample: Sample
    scope: Formula
    criterion: str
    alpha: float
    refused: dict[Term, str] = field(default_factory=dict)

    def score(self, model: Regression) -> float:
        if getattr(model.estimates, "perfect", False):
            return -math.inf
        return float(model.estimates.bic if self.criterion == "bic" else model.estimates.aic)

    def removals(self, model: Regression) -> list[_Move]:
        moves = []
        for term in model.formula.droppable():
            smaller = self.sample.fit(self.scope.keeping(set(model.formula.terms) - {term}))
            test = model.against(smaller)
            moves.append(_Move(f"− {term_name(term)}", smaller.formula, self.score(smaller), test))
        return moves

    def additions(self, model: Regression) -> list[_Move]:
        moves = []
        outside = [term for term in self.scope.terms if term not in model.formula.terms]
        for term in outside:
            if any(set(margin) < set(term) for margin in outside):
                continue
            try:
                larger = self.sample.fit(self.scope.keeping([*model.formula.terms, term]))
            except numeric.NumericError as error:
                self.refused[term] = str(error)
                continue
            test = larger.against(model)
            moves.append(_Move(f"+ {term_name(term)}", larger.formula, self.score(larger), test))
        return moves

    def best_move(self, model: Regression, direction: str, seen: set[Formula]) -> _Move | None:
        removals = self.removals(model) if direction != "forward" else []
        can_grow = direction != "backward" and self.score(model) > -math.inf
        additions = self.additions(model) if can_grow else []
        removals, additions = (
            [m for m in ms if m.formula not in seen] for ms in (removals, additions)
        )
        if self.criterion != "p":
            # Among perfect fits, the smaller is the better.
            now = self.score(model)
            better = [m for m in removals if m.score <= now] + [
                m for m in additions if m.score < now
            ]
            return min(better, key=lambda move: move.score, default=None)
        if weak := [move for move in removals if _p(move) > self.alpha]:
            return max(weak, key=_p)
        strong = [move for move in additions if _p(move) < self.alpha]
        return min(strong, key=lambda move: (_p(move), move.score), default=None)


def _p(move: _Move) -> float:
    """A perfect fit has no p-value: a term that completes it enters, and a spare one leaves."""
    assert move.test
    if not math.isnan(move.test.p):
        return move.test.p
    is_needed = (move.score == -math.inf) == move.action.startswith("+")
    return 0.0 if is_needed else 1.0


def select_terms(
    sample: Sample, scope: Formula, direction: str, criterion: str | None, alpha: float | None
) -> Regression:
    """Forward and stepwise selection start from the intercept; backward from all of `scope`."""
    direction = "stepwise" if direction == "both" else direction
    criterion = str(criterion or ("aic" if alpha is None else "p")).lower()
    if direction not in DIRECTIONS or criterion not in CRITERIA:
        raise ModelError(f"select is one of {listing(DIRECTIONS)}; criterion, {listing(CRITERIA)}.")
    if alpha is not None and criterion != "p":
        raise ModelError("alpha is the threshold of the criterion p. Leave one of the two out.")
    if sample.kind == "multivariate":
        raise ModelError("Selection takes one response. Select for each on its own.")
    if direction != "backward" and not scope.intercept:
        raise ModelError(
            f"A {direction} selection starts from the intercept. Keep it, or go backward."
        )
    alpha = checked_share("alpha", 0.05 if alpha is None else alpha)
    search = _Search(sample, scope, criterion, alpha)
    model = sample.fit(scope if direction == "backward" else scope.keeping([]))
    moves = [_Move("start", model.formula, search.score(model))]
    while move := search.best_move(model, direction, {done.formula for done in moves}):
        moves.append(move)
        model = sample.fit(move.formula)
    passed_over = [term for term in search.refused if term not in model.formula.terms]
    notes = [f"{term_name(term)} could not enter. {search.refused[term]}" for term in passed_over]
    return replace(model, selection=_trace(moves, direction, search, notes))


def _trace(moves: list[_Move], direction: str, search: _Search, notes: list[str]) -> Findings:
    score = "bic" if search.criterion == "bic" else "aic"
    rule = f"p-values at {search.alpha:g}" if search.criterion == "p" else score.upper()
    statistic = "F" if search.sample.kind == "ols" else "LR χ²"
    columns = (
        labels("step", (move.action for move in moves), "Step"),
        Figure(score, score.upper(), [move.score for move in moves]),
        Figure("value", statistic, [move.test.value if move.test else None for move in moves]),
        Figure("p", "p", [move.test.p if move.test else None for move in moves], "p"),
        labels("model", (str(move.formula) for move in moves), "Model"),
    )
    caution = "The chosen model's p-values take no account of the selection, and are too small."
    title = f"{direction.capitalize()} selection by {rule}"
    return Findings("selection", title, columns, (*notes, caution), ("partial-regression",))
