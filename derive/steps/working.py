"""The builder of a derivation. A step is recorded as proved only with the checker's proof."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from derive.contexts.reading import with_assumption
from derive.core.context import Context, Definition, Fact
from derive.core.expr import Expr, Relation
from derive.notation.printer import latex
from derive.notation.reader import read_chain, read_definition
from derive.steps.checking import StepError, check, distinct_conditions
from derive.steps.record import (
    Conclusion,
    Derivation,
    Distributed,
    Estimator,
    Section,
    Statement,
    Step,
    chained,
)
from derive.steps.rules.rule import Formula, Known, Rule, Rules, flattened, formula
from derive.steps.terms import flat, zero_like
from derive.steps.theorems import Theorem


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

    def read(self, given: Formula) -> Expr:
        return formula(given, self.context)

    def read_relation(self, given: str | Relation) -> Relation:
        if isinstance(given, Relation):
            return given
        (relation,) = read_chain(given, self.context)
        return relation

    def given(self, *assumptions: str) -> None:
        """The model and its assumptions in words, for the head of the page."""
        self._assumptions += assumptions

    def section(self, title: str, prose: str = "") -> None:
        self._sections.append((title, [prose] if prose else []))

    def say(self, prose: str) -> None:
        self._items.append(prose)

    def define(self, given: str | Definition, reason: str) -> "Equation":
        """A new name, which stands for its formula from here on."""
        definition = read_definition(given, self.context) if isinstance(given, str) else given
        self.context = self.context.defining(definition)
        relation = Relation(definition.head, "=", definition.body)
        self._note(Step(relation, reason, "definition", self.context, "brief"))
        return Equation(self, relation)

    def recall(self, name: Formula, reason: str) -> "Equation":
        """Shows the definition that the context gives to a name."""
        head = self.read(name)
        body = self.context.meaning(head)  # type: ignore[arg-type]
        if body is None:
            raise StepError(f"{latex(head)} has no definition.")
        self._note(Step(Relation(head, "=", body), reason, "definition", self.context, "brief"))
        return Equation(self, Relation(head, "=", body))

    def assume(self, given: str | Relation, reason: str, *, words: str = "") -> "Equation":
        """A fact that holds from here on. A proof that uses it lists it as a condition."""
        relation = self.read_relation(given)
        self.context = self.context.assuming(Fact(relation, words))
        self._note(Step(relation, reason, "assumption", self.context, "brief"))
        return Equation(self, relation)

    def assume_quietly(self, text: str) -> None:
        """An assumption as `verify` takes it, such as "normal", with no line of its own."""
        self.context = with_assumption(self.context, text)

    def model(self, statement: str | Statement, reason: str) -> "Stated":
        """Shows a model that the context holds already, such as y_i = β₀ + β₁x_i + ε_i."""
        shown = self.read_relation(statement) if isinstance(statement, str) else statement
        self._note(Step(shown, reason, "assumption", self.context, "brief"))
        return Stated(shown)

    def suppose(self, given: str | Relation, reason: str) -> "Equation":
        """An equation to solve. Only the steps that name it as a premise may use it."""
        relation = self.read_relation(given)
        self._note(Step(relation, reason, "assumption", self.context, "brief"))
        return Equation(self, relation, supposed=True)

    def require(self, given: str | Relation, words: str = "") -> None:
        """A condition of the results that no proof needs, such as a curvature to test on data."""
        self._conditions.append(Fact(self.read_relation(given), words))

    def chain(self, start: Formula) -> "Chain":
        """Begins `start = … = …`. Nothing is shown until a rule changes it."""
        expr = self.read(start)
        return Chain(self, Relation(expr, "=", expr))

    def show(self, given: str | Relation, reason: str, *using: Known) -> "Equation":
        """A line that the checker proves outright, or from the lines named."""
        relation = self.read_relation(given)
        supposed = self.prove(Step(relation, reason, "proved", self.context, "brief"), using)
        return Equation(self, relation, supposed)

    def cite(
        self, theorem: Theorem, statement: str | Statement, *premises: "Line | Stated"
    ) -> "Stated":
        """A conclusion that rests on a listed theorem, whose premises are earlier lines."""
        if len(premises) < theorem.premises:
            raise StepError(f"To cite {theorem.title}, show its {theorem.premises} premises first.")
        shown = self.read_relation(statement) if isinstance(statement, str) else statement
        reason = f"By {theorem.title}. {theorem.says}"
        self._note(Step(shown, reason, "cited", self.context, "brief"))
        self._cites.append(theorem.title)
        return Stated(shown)

    def distributed(
        self, subject: Formula, family: str, *parameters: Formula, asymptotic: bool = False
    ) -> Distributed:
        """The statement `subject` ~ family(parameters), to cite or to state as the model."""
        values = tuple(map(self.read, parameters))
        return Distributed(self.read(subject), family, values, asymptotic)

    def adopt(self, *solutions: "Line") -> None:
        """Makes each solved equation `name = formula` the name's definition from here on."""
        for line in solutions:
            self.context = self.context.defining(Definition(line.left, line.right))  # type: ignore[arg-type]

    def result(self, name: str, line: "Line | Stated", remark: str = "") -> None:
        approximate = isinstance(line, Line) and line.approximate
        self._results.append(Conclusion(name, line.statement, remark, approximate))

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
            context=self.context,
            uses=self._uses,
            cites=tuple(dict.fromkeys(self._cites)),
            closed_form=closed_form,
            estimator=estimator,
        )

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
        proof = check(step)
        self._conditions += (fact for fact in proof.conditions if fact.relation not in premises)
        self._note(step)

    def _note(self, step: Step) -> None:
        self._items.append(step)

    @property
    def _items(self) -> list[Step | str]:
        if not self._sections:
            self.section("")
        return self._sections[-1][1]


@dataclass(frozen=True)
class Stated:
    """A line that is cited or part of the model. If it is a relation, later steps may use it."""

    statement: Statement
    supposed: bool = True

    @property
    def relation(self) -> Relation:
        if not isinstance(self.statement, Relation):
            raise StepError("Only an equation or an inequality can be the premise of a proof.")
        return self.statement


@dataclass(frozen=True)
class Line:
    """What has been shown so far by a chain or an equation. Later rules take it as a premise."""

    work: Working
    relation: Relation
    supposed: bool = False
    approximate: bool = False

    @property
    def statement(self) -> Relation:
        return self.relation

    @property
    def left(self) -> Expr:
        return self.relation.left

    @property
    def right(self) -> Expr:
        return self.relation.right

    def result(self, name: str, remark: str = "") -> Self:
        self.work.result(name, self, remark)
        return self


@dataclass(frozen=True)
class Chain(Line):
    """`left = … = right`. Each rule rewrites the right side; one that changes nothing is skipped."""

    def apply(self, *rules: Rules) -> "Chain":
        chain = self
        for rule in flattened(rules):
            if not isinstance(rule, Rule):
                raise StepError("This rule needs an equation: call `.equation()` on the chain.")
            chain = chain._applied(rule)
        return chain

    def approximately(self, rule: Rule, reason: str) -> "Chain":
        """Goes on with what `rule` keeps. What it drops is worked out, proved and named."""
        raise NotImplementedError

    def equation(self) -> "Equation":
        """The two ends of the chain, as an equation to work on."""
        return Equation(self.work, self.relation, self.supposed, self.approximate)

    def set_to_zero(self, reason: str) -> "Equation":
        """Supposes that the end of the chain is zero, as a derivative is at an optimum."""
        return self.work.suppose(Relation(self.right, "=", zero_like(self.right)), reason)

    def _applied(self, rule: Rule) -> "Chain":
        work, before = self.work, self.right
        after = flat(rule.rewrite(before, work.context))
        if after == flat(before):
            return self
        above = work.last_step
        continues = (
            self.left is not before
            and above is not None
            and isinstance(above.statement, Relation)
            and above.statement.right is before
        )
        reason = rule.worded(before, after, work.context)
        link = Relation(before, rule.comparison, after)
        step = Step(link, reason, "proved", work.context, rule.detail, continues)
        supposed = work.prove(step, rule.premises) or self.supposed
        comparison = chained(self.relation.comparison, rule.comparison)
        return replace(self, relation=Relation(self.left, comparison, after), supposed=supposed)


@dataclass(frozen=True)
class Equation(Line):
    """An equation or inequality. Each next one is proved from it and from the rule's premises."""

    def apply(self, *rules: Rules) -> "Equation":
        line, work = self, self.work
        for rule in flattened(rules):
            before = line.relation
            if isinstance(rule, Rule):
                left, right = before.left, before.right
                left = left if rule.side == "right" else rule.rewrite(left, work.context)
                right = right if rule.side == "left" else rule.rewrite(right, work.context)
                after = Relation(left, before.comparison, right)
            else:
                after = rule.transform(before, work.context)
            after = Relation(flat(after.left), after.comparison, flat(after.right))
            if after == before:
                continue
            reason = rule.worded(before.left - before.right, after.left - after.right, work.context)
            follows = work.last_step is not None and work.last_step.statement is before
            step = Step(after, reason, "proved", work.context, rule.detail, follows=follows)
            supposed = work.prove(step, (line, *rule.premises))
            line = replace(line, relation=after, supposed=supposed)
        return line

    def chain(self) -> Chain:
        """Goes on from the right side, as `left = right = …`."""
        return Chain(self.work, self.relation, self.supposed, self.approximate)
