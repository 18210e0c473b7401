"""The sheet on which an example is worked. Its formulas all come from the derivation."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from derive.core.context import Context, Fact
from derive.core.expr import Call, Expr, Filled, Mul, Neg, Num, Relation, as_expr, as_number
from derive.core.tree import map_children
from derive.notation.printer import latex
from derive.notation.printer.layout import Roughly
from derive.render.page import Block, Line, Maths, Prose, Steps, Table, Text, Verbatim
from derive.render.pages.derivation import condition_text
from derive.render.plots.canvas import Plot, unquoted
from derive.steps.record import Derivation
from derive.worked.filling import Known, UnboundError, as_tree, can_be_shown, is_exact, key_of
from derive.worked.numerals import (
    DIGITS,
    are_equal,
    in_column,
    in_words,
    short_fraction,
    total,
    written,
)

_MOST_ROWS, _FIRST_ROWS, _LAST_ROWS = 20, 7, 3
_MOST_COLUMNS = 12
_MOST_NUMBERS = 13
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": are_equal, "!=": lambda a, b: ~are_equal(a, b), "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


@dataclass(frozen=True)
class Calculation:
    """`value` is the fit's own where it has one. `from_formula` is what the formula gives."""

    name: str
    latex: str
    value: Any
    from_formula: Any


@dataclass(frozen=True)
class Check:
    condition: Text
    evidence: Text
    holds: bool


@dataclass
class Sheet:
    """Names are given as LaTeX. In a sentence, <x> stands for one of the `words`."""

    derivation: Derivation
    words: dict[str, Any] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    calculations: list[Calculation] = field(default_factory=list)
    meaning: list[Text] = field(default_factory=list)
    # The plots for the page. `spare_plots` are drawn only on request.
    plots: dict[str, Plot] = field(default_factory=dict)
    spare_plots: dict[str, Plot] = field(default_factory=dict)
    # Tests of what the topic assumes about the errors.
    tests: list[Check] = field(default_factory=list)
    # Conditions that are rules of thumb, and not the derivation's own.
    guides: list[Check] = field(default_factory=list)
    _values: dict[str, Any] = field(default_factory=dict)
    # The names whose values came from a formula, and so change with what goes into it.
    _worked_out: set[str] = field(default_factory=set)
    _findings: dict[str, tuple[bool, Text]] = field(default_factory=dict)

    def let(self, values: Mapping[str, Any]) -> None:
        self._values |= {key_of(name): np.asarray(v, float)[()] for name, v in values.items()}
        self._worked_out -= set(map(key_of, values))

    def forget(self, *names: str) -> None:
        for name in names:
            self._values.pop(key_of(name), None)

    def say(self, template: str, **words: Any) -> None:
        """A paragraph. "$x$ is <x>" is left out of it if the column's name is x."""
        for letter, name in (self.words | words).items():
            if len(letter) == 1 and isinstance(name, str) and name == letter:
                naming = rf"\$(?:{name}|\\mathbf{{{name}}})\$ is <{name}>"
                template = re.sub(
                    rf"{naming}(,? and |, (with mean )?)|,? and {naming}|{naming}", "", template
                )
        if template := re.sub(r"^Here \. ?", "", template):
            self.blocks.append(Prose(self.text(template, **words)))

    def interpret(self, template: str, **words: Any) -> None:
        self.meaning.append(self.text(template, **words))

    def text(self, template: str, **words: Any) -> Text:
        words = self.words | words
        parts = enumerate(re.split(r"<(\w+)>", template))
        return tuple(_word(words[part]) if place % 2 else part for place, part in parts)

    def show(self, *kinds: str) -> None:
        self.plots |= {kind: self.spare_plots[kind] for kind in kinds if kind in self.spare_plots}

    def table(
        self,
        columns: Mapping[str, Any],
        *,
        untotalled: Sequence[str] = (),
        index: str = "i",
        including: int = 0,
    ) -> None:
        """The table that a student builds, with its totals. Its columns become known.

        A long one is cut to its ends and the row `including`. NaN is an empty cell.
        """
        self.let(columns)
        values = {name: self._values[key_of(name)] for name in columns}
        n = len(next(iter(values.values())))
        rows = sorted({*_shown_rows(n), including})
        cells = [[f"{row + 1}" for row in rows] + ["Σ"]]
        for name, column in values.items():
            last = np.nan if name in untotalled else total(column)
            cells.append(in_column([*column[rows].tolist(), float(last)]))
        *lines, footer = (tuple(map(Verbatim, row)) for row in zip(*cells, strict=True))
        header, body = tuple(map(Maths, [index, *columns])), _with_gaps(lines, rows)
        has_totals = len(untotalled) < len(columns)
        self.blocks.append(Table(header, body, "", "r" * len(cells), footer * has_totals))

    def listing(
        self,
        corner: Text,
        labels: Sequence[str],
        columns: Mapping[Any, Any],
        *,
        aligned: bool = False,
    ) -> None:
        """A table with a row for each of some terms, groups or steps."""
        rows = _shown_rows(len(labels))
        shown = dict(list(columns.items())[:_MOST_COLUMNS])
        cells = [[labels[row] for row in rows]]
        for column in shown.values():
            values = np.asarray(column, float)[rows]
            is_even = aligned or _are_alike(values)
            cells.append(in_column(values.tolist(), each=not aligned) if is_even else _each(values))
        body = _with_gaps([tuple(map(Verbatim, row)) for row in zip(*cells, strict=True)], rows)
        cut = f"The first {len(shown)} of {len(columns)} columns." * (len(shown) < len(columns))
        self.blocks.append(Table((corner, *shown), body, cut))

    def result(self, name: str, remark: Text = "", *, row: int | None = None, key: str = "") -> Any:
        """Works out one of the derivation's results, and gives its value."""
        return self._work(key or name, self._result(name), remark, row)

    def defined(
        self, left: str, remark: Text = "", *, row: int | None = None, by: Context | None = None
    ) -> Any:
        """Works out a name by its definition: in the derivation, or in the context `by`."""
        known = Known(self._values, row)
        for relation in self._definitions(by):
            if key_of(relation.left) == key_of(left):
                try:
                    known.value(relation.right)
                except UnboundError:
                    continue
                return self._work(in_plain(left), relation, remark, row)
        raise UnboundError(f"{self.derivation.name} has no definition of {left} that has a value")

    def confirm(self, name: str, remark: Text = "") -> Any:
        """Works out the left side of a result, which must come to its right side."""
        stated = self._result(name)
        start = stated.left if isinstance(stated.right, Num | Filled) else stated.right
        return self._work(name, Relation(start, "=", stated.left), remark, None)

    def equation(self, name: str) -> None:
        """A result with numbers for all that is known so far, and its unknowns left in."""
        stated, known = self._result(name), Known(self._values)
        left, right = (
            _numbers_first(known.filled(side, DIGITS + 2)) for side in (stated.left, stated.right)
        )
        self._add(Line(Relation(left, stated.comparison, right)))

    def record(self, name: str, value: Any) -> None:
        """A figure that the page gives in a table or a sentence."""
        self.calculations.append(Calculation(name, "", value, value))

    def found(self, condition: str, holds: bool | np.bool_, evidence: Text) -> None:
        """Settles the conditions that have this left side, or these words."""
        is_words = any(condition == fact.words for fact in self.derivation.conditions)
        key = condition if is_words else key_of(condition)
        self._findings[key] = bool(holds), evidence

    def checks(self) -> tuple[list[Check], bool]:
        """The derivation's conditions on these data, and whether it has others."""
        tested, others = {}, False
        for fact in self.derivation.conditions:
            try:
                tested[condition_text(fact)] = Check(condition_text(fact), *self._tested(fact))
            except UnboundError:
                others = True
        return [*tested.values(), *self.guides, *self.tests], others

    def _tested(self, fact: Fact) -> tuple[Text, bool]:
        stated, known = fact.relation, Known(self._values)
        if finding := self._findings.get(fact.words) or self._findings.get(key_of(stated.left)):
            return finding[1], finding[0]
        left, right = known.value(stated.left), known.value(stated.right)
        holds = bool(np.all(_COMPARISONS[stated.comparison](left, right)))
        if stated.comparison == "=" and np.ndim(left) == 1:
            return "in every row" if holds else "not in every row", holds
        sides = [(stated.left, left), (stated.right, right)]
        shown = [_evidence(side, value) for side, value in sides if [*known.parts(side)]]
        shown = shown or [_evidence(*sides[0])]
        return (shown[0], ", ", shown[1]) if shown[1:] else shown[0], holds

    def _result(self, name: str) -> Relation:
        for conclusion in self.derivation.results:
            if conclusion.name == name and isinstance(conclusion.statement, Relation):
                return conclusion.statement
        raise UnboundError(f"{self.derivation.name} has no result {name}")

    def _definitions(self, context: Context | None) -> Iterator[Relation]:
        steps = () if context else self.derivation.steps
        for step in steps:
            if step.status == "definition" and isinstance(step.statement, Relation):
                yield step.statement
        for one in [context] if context else dict.fromkeys(step.context for step in steps):
            for entry in one.definitions:
                yield Relation(entry.head, "=", entry.body)
                if isinstance(entry.body, Call) and entry.body.function == "sqrt":
                    yield Relation(entry.head**2, "=", entry.body.args[0])

    def _work(self, name: str, stated: Relation, remark: Text, row: int | None) -> Any:
        known, formula = Known(self._values, row), stated.right
        value = from_formula = known.value(formula)
        if stated.comparison == "=":
            if stated.left in known and key_of(stated.left) not in self._worked_out:
                value = known.value(stated.left)
            elif row is None:
                self._values[key_of(stated.left)] = value
                self._worked_out.add(key_of(stated.left))
        chain = [stated] * (stated.left != formula)
        if not np.isfinite(value).all():
            remark = "Undefined on these data."
        elif can_be_shown(value):
            chain += _arithmetic(formula, known, value)
        shown = tuple(chain) or formula
        self._add(Line(shown, self.text(remark) if remark and isinstance(remark, str) else remark))
        self.calculations.append(Calculation(name, latex(shown), value, from_formula))
        return value

    def _add(self, line: Line) -> None:
        above = self.blocks.pop() if self.blocks and isinstance(self.blocks[-1], Steps) else None
        self.blocks.append(Steps((*(above.lines if isinstance(above, Steps) else ()), line)))


def in_plain(name: str) -> str:
    r"""A key for JSON: \bar x gives "bar x", and S_{xx} gives "S_xx"."""
    return re.sub(r"[\\{}]", "", name)


def _word(value: Any) -> Text:
    if isinstance(value, str):
        return Verbatim(unquoted(value))
    return Verbatim(f"{value:,}" if isinstance(value, int) else in_words(float(value)))


def _shown_rows(n: int) -> list[int]:
    return [*range(n)] if n <= _MOST_ROWS else [*range(_FIRST_ROWS), *range(n - _LAST_ROWS, n)]


def _with_gaps(lines: list[tuple[Verbatim, ...]], rows: list[int]) -> tuple[tuple[Text, ...], ...]:
    body: list[tuple[Text, ...]] = []
    for line, row, above in zip(lines, rows, [-1, *rows], strict=False):
        body += [(Verbatim("…"),) * len(line)] * (row > above + 1) + [line]
    return tuple(body)


def _are_alike(values: Any) -> bool:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return not len(sizes) or bool(sizes.max() < 1000 * sizes.min())


def _each(values: Any) -> list[str]:
    return [written(value) if np.isfinite(value) else "" for value in values.tolist()]


def _link(left: Expr, right: Expr, *, exact: bool) -> Relation:
    return (Relation if exact else Roughly)(left, "=", right)


def _arithmetic(formula: Expr, known: Known, value: Any) -> Iterator[Relation]:
    """From a formula, through its numbers, to its value: as a fraction too, if that is short."""
    last, answer, exact = formula, as_tree(value, DIGITS), True
    parts = list(known.parts(formula))
    is_lookup = (formula.arg if isinstance(formula, Neg) else formula) in known
    if (
        not is_lookup
        and all(map(can_be_shown, parts))
        and sum(map(np.size, parts)) <= _MOST_NUMBERS
    ):
        filled = known.reproducing(formula, value, DIGITS)
        if latex(filled) not in (latex(answer), latex(formula)):
            exact = all(map(is_exact, parts))
            yield _link(last, filled, exact=exact)
            last = filled
    if exact and not np.ndim(value) and not is_exact(value) and (ratio := short_fraction(value)):
        if latex(fraction := as_expr(ratio)) != latex(last):
            yield _link(last, fraction, exact=True)
            last = fraction
    if not exact and not np.ndim(value):
        # Rounded inputs cannot give ten digits, even if the true answer has no more.
        answer = as_tree(float(f"{value:.{max(DIGITS, len(f'{abs(value):.0f}'))}g}"), DIGITS)
    yield _link(last, answer, exact=exact and is_exact(value))


def _numbers_first(expr: Expr) -> Expr:
    """b₁·810.5 as 810.5b₁."""
    if isinstance(expr, Mul):
        return Mul(tuple(sorted(expr.factors, key=lambda factor: as_number(factor) is None)))
    return map_children(expr, _numbers_first)


def _evidence(side: Expr, value: Any) -> Text:
    if np.ndim(value) == 0:
        if not np.isfinite(value):
            return Maths(side), " is undefined"
        return Maths(_link(side, as_tree(value, DIGITS), exact=is_exact(value)))
    low, high = (written(float(end), 4) for end in (np.nanmin(value), np.nanmax(value)))
    span = f" is always {low}" if low == high else f" runs from {low} to {high}"
    return Maths(side), Verbatim(span)
