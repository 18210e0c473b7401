"""The builder of a derivation. A step is recorded as proved only with the checker's proof."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import overload

from derive.contexts.reading import with_assumption
from derive.core.context import Context, Definition, Fact
from derive.core.errors import OutOfReachError
from derive.core.expr import Apply, Expr, Relation, Sym, is_call
from derive.notation.printer import latex
from derive.notation.reader import read, read_chain, read_definition, read_name
from derive.steps.checking import StepError, check, distinct_conditions
from derive.steps.dependence import stands_for
from derive.steps.lines import Chain, Equation, Line, Stated, any_approximate
from derive.steps.record import (
    Conclusion,
    Derivation,
    Distributed,
    Estimator,
    Independent,
    Section,
    Statement,
    Step,
)
from derive.steps.rules.rule import Formula, Known, formula, remembered_equivalence
from derive.steps.theorems import Theorem

__all__ = ["Chain", "Equation", "Line", "Stated", "Trial", "Working"]


@dataclass
class Trial:
    failed: bool = False


class Working:
    """A derivation being written. Formulas are given as text in the usual notation, or as trees."""

    def __init__(self, title: str, context: Context, *, why: str = "", uses: Sequence[str] = ()):
        self.context = context
        self._title, self._why, self._uses = title, why, tuple(uses)
        self._assumptions: list[str] = []
        self._sections: list[tuple[str, list[Step | str]]] = []
        self._results: list[Conclusion] = []
        self._conditions: list[Fact] = []
        self._cites: list[str] = []
        self._aside: list[Definition] = []

    def read(self, given: Formula) -> Expr:
        return formula(given, self.context)

    def read_relation(self, given: str | Relation) -> Relation:
        if isinstance(given, Relation):
            return given
        (relation,) = read_chain(given, self.context)
        return relation

    def tex(self, given: Formula) -> str:
        """A formula for prose, in the same type as the steps: bold matrices, upright names."""
        if isinstance(given, str):
            reading = read(given, self.context)
            return f"${latex(reading.links or reading.sides[0])}$"
        return f"${latex(self.read(given))}$"

    def given(self, *assumptions: str) -> None:
        """The model and its assumptions in words, for the head of the page."""
        self._assumptions += assumptions

    def section(self, title: str, prose: str = "") -> None:
        self._sections.append((title, [prose] if prose else []))

    def say(self, prose: str) -> None:
        self._items.append(prose)

    def declare(self, name: str, rows: Formula, columns: Formula = 1) -> None:
        """A free vector or matrix of this shape. Scalars and columns of data need no declaring."""
        head = read_name(name)
        assert isinstance(head, Sym)
        shaped = replace(head, shape=(self.read(rows), self.read(columns)))
        self.context = replace(self.context, symbols=(*self.context.symbols, shaped))

    def define(self, given: str | Definition, reason: str) -> Equation:
        """A new name, which stands for its formula from here on."""
        definition = read_definition(given, self.context) if isinstance(given, str) else given
        self.context = self.context.defining(definition)
        relation = Relation(definition.head, "=", definition.body)
        if isinstance(given, str) and is_call(definition.body, "sqrt"):
            return self.recall(given.partition("=")[0].rstrip(": "), reason)
        self.state(relation, reason)
        return Equation(self, relation)

    def recall(self, name: Formula, reason: str) -> Equation:
        """Shows the definition that the context gives to a name."""
        head = self.read(name)
        body = stands_for(head, self.context)
        if body is None:
            raise StepError(f"{latex(head)} has no definition.")
        self.state(Relation(head, "=", body), reason)
        return Equation(self, Relation(head, "=", body))

    def state(self, relation: Relation, reason: str) -> None:
        """Shows what a piece of notation means, such as a mean as an integral. No proof uses it."""
        self._items.append(Step(relation, reason, "definition", self.context, "brief"))

    def assume(self, given: str | Relation, reason: str, *, words: str = "") -> Equation:
        """A fact that holds from here on. A proof that uses it lists it as a condition."""
        relation = self.read_relation(given)
        self.context = self.context.assuming(Fact(relation, words))
        self._items.append(Step(relation, reason, "assumption", self.context, "brief"))
        return Equation(self, relation)

    def assume_quietly(self, text: str) -> None:
        """An assumption as `verify` takes it, such as "normal", with no line of its own."""
        self.context = with_assumption(self.context, text)

    @overload
    def model(self, statement: str | Relation, reason: str) -> Equation: ...
    @overload
    def model(self, statement: Distributed | Independent, reason: str) -> Stated: ...
    def model(self, statement: str | Statement, reason: str) -> Equation | Stated:
        """Shows a model that the context holds already, such as y_i = β₀ + β₁x_i + ε_i."""
        shown = self.read_relation(statement) if isinstance(statement, str) else statement
        self._items.append(Step(shown, reason, "assumption", self.context, "brief"))
        return Equation(self, shown) if isinstance(shown, Relation) else Stated(shown)

    def suppose(self, given: str | Relation, reason: str) -> Equation:
        """An equation to solve. Only the steps that name it as a premise may use it."""
        relation = self.read_relation(given)
        self._items.append(Step(relation, reason, "assumption", self.context, "brief"))
        return Equation(self, relation, supposed=True)

    def require(self, given: str | Relation, words: str = "") -> None:
        """A condition of the results that no proof needs, such as a curvature to test on data."""
        self._conditions.append(Fact(self.read_relation(given), words))

    def require_value(self, given: Formula) -> tuple[Fact, ...]:
        """Adds the conditions under which a formula has a value, such as x_i ≠ 0 for 1/x_i."""
        expr = self.read(given)
        (proof,) = check(Step(Relation(expr, "=", expr), "It has a value.", "proved", self.context))
        self._conditions += proof.conditions
        return proof.conditions

    def chain(self, start: Formula) -> Chain:
        """Begins `start = … = …`. Nothing is shown until a rule changes it."""
        expr = self.read(start)
        return Chain(self, Relation(expr, "=", expr))

    def show(self, given: str | Relation, reason: str, *using: Known) -> Equation:
        """A line that the checker proves outright, or from the lines named."""
        relation = self.read_relation(given)
        supposed = self.prove(Step(relation, reason, "proved", self.context, "brief"), using)
        return Equation(self, relation, supposed, any_approximate(*using))

    def cite(
        self, theorem: Theorem, statement: str | Statement, *premises: Line | Stated
    ) -> Stated:
        """A conclusion that rests on a listed theorem, whose premises are earlier lines."""
        shown = self.read_relation(statement) if isinstance(statement, str) else statement

        def same(one: Expr, other: Expr) -> bool:
            return one == other or remembered_equivalence(one, other, self.context)

        if not theorem.fits((shown, *(line.statement for line in premises)), same):
            raise StepError(f"This does not follow by {theorem.title} from the premises given.")
        again = theorem.title in self._cites
        reason = f"By {theorem.title}." if again else f"By {theorem.title}. {theorem.says}"
        self._items.append(Step(shown, reason, "cited", self.context, "brief"))
        self._cites.append(theorem.title)
        return Stated(shown)

    def distributed(
        self, subject: Formula, family: str, *parameters: Formula, asymptotic: bool = False
    ) -> Distributed:
        """The statement `subject` ~ family(parameters), to cite or to state as the model."""
        values = tuple(map(self.read, parameters))
        return Distributed(self.read(subject), family, values, asymptotic)

    def adopt(self, *solutions: Line) -> None:
        """Makes each solved equation `name = formula` the name's definition from here on."""
        for line in solutions:
            if not isinstance(line.left, Sym | Apply):
                raise StepError(f"{latex(line.left)} is not a name, so it cannot be defined.")
            self.context = self.context.defining(Definition(line.left, line.right))

    def set_aside(self, *heads: Expr) -> None:
        """Treats these defined names as free, for steps that hold whatever they stand for."""
        hidden = [d for d in self.context.definitions if d.head in heads]
        self._aside += hidden
        kept = tuple(d for d in self.context.definitions if d not in hidden)
        symbols = (*self.context.symbols, *(d.head for d in hidden if isinstance(d.head, Sym)))
        self.context = replace(self.context, definitions=kept, symbols=symbols)

    def restore(self, *heads: Expr) -> None:
        self.context = self.context.defining(*(d for d in self._aside if d.head in heads))
        self._aside = [d for d in self._aside if d.head not in heads]

    @property
    def whole_context(self) -> Context:
        """The context with the definitions that were set aside."""
        return replace(self.context, definitions=(*self._aside, *self.context.definitions))

    def result(self, name: str, line: Line | Stated, remark: str = "") -> None:
        approximate = isinstance(line, Line) and line.approximate
        self._results.append(Conclusion(name, line.statement, remark, approximate))

    def approximate_result(self, name: str, left: Expr, right: Expr, remark: str = "") -> None:
        """`left ≈ right`, where `right` is exact for a limit law or for an expansion above."""
        self._results.append(Conclusion(name, Relation(left, "=", right), remark, True))

    def finish(
        self, *, closed_form: bool | None = None, estimator: Estimator | None = None
    ) -> Derivation:
        return Derivation(
            name="",
            title=self._title,
            motivation=self._why,
            assumptions=tuple(self._assumptions),
            sections=tuple(Section(title, tuple(items)) for title, items in self._sections),
            results=tuple(self._results),
            conditions=distinct_conditions(self._conditions),
            context=self.whole_context,
            uses=self._uses,
            cites=tuple(dict.fromkeys(self._cites)),
            closed_form=closed_form,
            estimator=estimator,
        )

    @contextmanager
    def tentatively(self) -> Iterator[Trial]:
        """For an optional part: if a step in it fails, all that it added is taken back."""
        trial, before = Trial(), {name: copy(value) for name, value in vars(self).items()}
        before["_sections"] = [(title, list(items)) for title, items in self._sections]
        context = self.context
        try:
            yield trial
        except (StepError, OutOfReachError):
            vars(self).update(before, context=context)
            trial.failed = True

    def prove(self, step: Step, using: Sequence[Known]) -> bool:
        """Records a step with the checker's proof, and says whether it rests on a supposition.

        Lines that hold outright become premises only if the checker cannot do without them.
        """
        needed = [line for line in using if line.supposed]
        try:
            self._prove_from(step, needed)
        except StepError:
            if len(needed) == len(using):
                raise
            self._prove_from(step, using)
        return bool(needed)

    @property
    def last_step(self) -> Step | None:
        return self._items[-1] if self._items and isinstance(self._items[-1], Step) else None

    def _prove_from(self, step: Step, lines: Sequence[Known]) -> None:
        premises = tuple(dict.fromkeys(line.relation for line in lines))
        step = replace(step, premises=premises, context=self.context.assuming(*premises))
        if any_approximate(*lines):
            step = replace(step, status="approximation")
        for proof in check(step):
            self._conditions += (fact for fact in proof.conditions if fact.relation not in premises)
        self._items.append(step)

    @property
    def _items(self) -> list[Step | str]:
        if not self._sections:
            self.section("")
        return self._sections[-1][1]
