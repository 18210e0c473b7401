"""A model of independent observations, as likelihood and moments both take it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from derive.contexts.families import Family
from derive.core.context import Context, Definition, Fact, IndexRange
from derive.core.expr import ONE, ZERO, Apply, Expr, Name, Pow, Relation, Sum, Sym, as_number, call
from derive.core.tree import free_symbols, map_children, names, substitute
from derive.core.wording import with_and
from derive.methods.symbolic import Atoms
from derive.notation.printer import latex
from derive.prove.prover import Proof, prove
from derive.steps.checking import distinct_conditions
from derive.steps.record import Derivation, Distributed, Estimator, Parameter
from derive.steps.terms import tidy
from derive.steps.working import Working

_IN_RANGE = "each estimate is in its parameter's range"
_POSITIVE = "the density is positive at each observation"


@dataclass(frozen=True)
class SampleModel:
    """Row i has this density. In `facts` the smaller side is on the left."""

    response: Sym
    # The number of rows: n, unless the model uses that letter.
    size: Sym
    density: Expr
    facts: tuple[Relation, ...]
    parameters: tuple[Parameter, ...]
    covariates: tuple[Sym, ...]
    constants: tuple[Sym, ...]
    whole_numbers: tuple[Sym, ...] = ()
    family: Family | None = None
    arguments: tuple[Expr, ...] = ()
    mean: Expr | None = None
    variance: Expr | None = None
    # Arguments that have a name of their own in the density, such as p_i.
    links: tuple[Definition, ...] = ()
    # What was not stated and had to be inferred, in words.
    readings: tuple[str, ...] = ()
    # x_i and β, if the scalar β stands for the product x_i′β of two vectors.
    predictor: tuple[Sym, Sym] | None = None

    @property
    def name(self) -> str:
        return f"the {self.family.name} model" if self.family else "a given density"

    @property
    def index(self) -> Sym:
        (index,) = self.response.indices
        assert isinstance(index, Sym)
        return index

    @property
    def symbols(self) -> tuple[Expr, ...]:
        return tuple(parameter.symbol for parameter in self.parameters)

    @property
    def discrete(self) -> bool:
        return self.response in self.whole_numbers

    @cached_property
    def support(self) -> tuple[Expr | None, Expr | None]:
        """The least and the greatest value of the response, where it has them."""
        lows = [f.left for f in self.facts if f.right == self.response and "<" in f.comparison]
        highs = [f.right for f in self.facts if f.left == self.response and "<" in f.comparison]
        return self._tightest(lows), self._tightest(highs)

    def _tightest(self, ends: list[Expr]) -> Expr | None:
        return max(ends, key=lambda end: (self.varies(end), len(names(end))), default=None)

    @property
    def context(self) -> Context:
        facts = tuple(Fact(as_usual(fact)) for fact in self.facts)
        some_rows = Fact(Relation(self.size, ">=", ONE))
        return Context(facts=(*facts, some_rows), ranges=(IndexRange(self.index, ONE, self.size),))

    def total(self, body: Expr) -> Sum:
        return Sum(body, self.index, ONE, self.size)

    def unlinked(self, expr: Expr) -> Expr:
        for link in reversed(self.links):
            expr = substitute(expr, {link.head: link.body})
        return expr

    def varies(self, expr: Expr) -> bool:
        """Whether a parameter is in the formula, or behind a name in it."""
        moving = {link.head.name for link in self.links}.union(*map(names, self.symbols))
        return not moving.isdisjoint(names(expr))

    def is_random(self, expr: Expr) -> bool:
        return self.response.name in names(expr)

    def hatted(self, expr: Expr) -> Expr:
        """The formula at the estimates."""
        return substitute(expr, {base(p.symbol): base(p.estimate) for p in self.parameters})

    def unhatted(self, expr: Expr) -> Expr:
        return substitute(expr, {base(p.estimate): base(p.symbol) for p in self.parameters})

    def atoms(self) -> Atoms:
        """A converter to SymPy that knows what the facts plainly make positive."""
        positive: set[Expr] = {self.size}
        chances = (link.head for link in self.links if link.head.name.base == "p")
        positive.update(part for chance in chances for part in (chance, 1 - chance))
        for _ in range(2):
            for fact in (fact for fact in self.facts if "<" in fact.comparison):
                number = as_number(fact.left)
                if fact.left in positive or (number is not None and number >= 0):
                    positive.add(fact.right)
                if fact.left != ZERO:
                    positive.add(tidy(fact.right - fact.left))
        for column in (self.response, *self.covariates):
            mean = Sym(replace(column.name, accent="bar"))
            positive |= {
                of for part, of in ((column, mean), (1 - column, 1 - mean)) if part in positive
            }
        powers = [*self.symbols, *(parameter.estimate for parameter in self.parameters)]
        return Atoms([*positive, *map(self.hatted, positive)], powers, self.response)

    def domains(self) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
        """The facts about the data alone, and those with a parameter."""
        facts = [(Fact(as_usual(f)), self.varies(f.left - f.right)) for f in self.facts]
        return tuple(f for f, varies in facts if not varies), tuple(f for f, v in facts if v)

    def unused(self, *choices: Name) -> Name:
        """The first of these names that the model does not use."""
        syms = (self.response, *self.covariates, *self.constants, *map(base, self.symbols))
        taken = {sym.name for sym in syms} | {link.head.name for link in self.links}
        taken |= {sym.name for sym in self.predictor or ()}
        spare = replace(choices[0], accent="tilde")
        return next((name for name in choices if name not in taken), spare)

    def introduce(self, work: Working) -> Apply:
        """States the model at the head of a derivation, and gives the name of its density."""
        known = [f"${latex(sym)}$" for sym in (*self.covariates, *self.constants)]
        rows = f"${latex(self.response)}$ for ${latex(self.index)} = 1, \\dots, {latex(self.size)}$"
        work.given(f"The observations {rows} are independent.")
        if self.family:
            work.given(f"The family is {self.family.signature}.")
        if known:
            work.given(f"Known and fixed: {', '.join(known)}.")
        if ranges := [fact.words or f"${latex(fact.relation)}$" for fact in self._ranges()]:
            work.given(f"The model holds where {with_and(ranges)}.")
        work.given(*self.readings)
        work.section("The model")
        if self.family:
            law = Distributed(self.response, self.family.name, self.arguments)
            work.model(law, "The distribution of one observation.")
        for link in self.links:
            linear = any(sym.shape for sym in free_symbols(link.body))
            work.define(link, "The linear predictor." if linear else "It changes from row to row.")
        head = Apply(self.unused(Name("f"), Name("g")), (self.response,))
        kind = "probability" if self.discrete else "density"
        work.model(Relation(head, "=", self.density), f"The {kind} of one observation.")
        return head

    def _ranges(self) -> list[Fact]:
        """The facts about the data and the parameters, with two bounds on one name joined."""
        facts = [
            Relation(self.unlinked(f.left), f.comparison, self.unlinked(f.right))
            for f in self.facts
            if free_symbols(f.left - f.right)
        ]
        words: dict[Relation, str] = {}
        for low, high in permutations((f for f in facts if "<" in f.comparison), 2):
            if (
                free_symbols(low.right)
                and low.right == high.left
                and words.keys().isdisjoint((low, high))
            ):
                words[low] = words[high] = f"${latex((low, high))}$"
                if low.right in self.whole_numbers and (low, high) == _binary(low.right):
                    words[low] = words[high] = f"each ${latex(low.right)}$ is 0 or 1"
        joined = {words.get(f) or f: Fact(as_usual(f), words.get(f, "")) for f in facts}
        return list(joined.values())

    def finish(self, work: Working, estimator: Estimator) -> Derivation:
        """Its conditions are the model's facts, and what the proofs needed beyond those."""
        derivation = work.finish(closed_form=bool(estimator.formulas), estimator=estimator)
        stated = self.context.facts
        more = [fact for fact in derivation.conditions if fact not in stated]
        for fact in [fact for fact in more if not fact.words]:
            others = tuple(other for other in more if other is not fact)
            proof = prove(fact.relation, replace(work.context, laws=(), facts=stated + others))
            if isinstance(proof, Proof) and set(proof.conditions) <= {*stated, *others}:
                more.remove(fact)
        worded = (
            replace(f, words=_POSITIVE) if self._is_density(f.relation.left) else f for f in more
        )
        return replace(derivation, conditions=(*self._ranges(), *distinct_conditions(worded)))

    def _is_density(self, expr: Expr) -> bool:
        """That of one row, or the likelihood."""
        return expr == self.density or (
            isinstance(expr, Apply) and expr.name == self.unused(Name("L"))
        )

    def assume_at_estimates(self, work: Working) -> None:
        """The estimates lie in the parameters' range. That is tested on the data."""
        plain = (as_usual(f) for f in self.facts if not self.is_random(f.left - f.right))
        moved = (Relation(self.hatted(f.left), f.comparison, self.hatted(f.right)) for f in plain)
        known = {fact.relation for fact in work.context.facts}
        work.context = work.context.assuming(*(Fact(f, _IN_RANGE) for f in moved if f not in known))


def base(parameter: Expr) -> Sym:
    """σ, for σ or σ²."""
    found = parameter.base if isinstance(parameter, Pow) else parameter
    assert isinstance(found, Sym)
    return found


def _binary(name: Expr) -> tuple[Relation, Relation]:
    return Relation(ZERO, "<=", name), Relation(name, "<=", ONE)


def defining(parameter: Expr, formula: Expr) -> Definition:
    """σ̂² = v makes σ̂ the root of v."""
    return Definition(
        base(parameter), call("sqrt", formula) if parameter != base(parameter) else formula
    )


def smaller_first(fact: Relation) -> Relation:
    if ">" not in fact.comparison:
        return fact
    return Relation(fact.right, "<" if fact.comparison == ">" else "<=", fact.left)


def as_usual(fact: Relation) -> Relation:
    """θ > 0 in place of 0 < θ."""
    if "<" in fact.comparison and not free_symbols(fact.left):
        return Relation(fact.right, ">" if fact.comparison == "<" else ">=", fact.left)
    return fact


def renamed(expr: Expr, values: Iterable[tuple[Name, Expr]]) -> Expr:
    """Every use of each name is replaced, even inside a sum over its index."""
    table = dict(values)

    def visit(node: Expr) -> Expr:
        found = table.get(node.name) if isinstance(node, Sym) else None
        return found or map_children(node, visit)

    return visit(expr)
