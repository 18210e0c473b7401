"""What names mean and what is assumed. Plain data, read by the algebra and the evaluator alike."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.core.expr import Apply, Entry, Expr, Name, Relation, Sym
from derive.core.tree import map_children, names, substitute


@dataclass(frozen=True)
class Definition:
    """`head` stands for `body`. Plain symbols among the head's indices or arguments are variables.

    Heads look like S_xx, k_i, h_ii (a repeated variable), H or ℓ(θ).
    """

    head: Sym | Apply
    body: Expr

    def applied_to(self, use: Sym | Apply) -> Expr | None:
        """What `use` stands for, if this defines it."""
        head = self.head
        if use.name != head.name:
            return None
        formal = head.indices if isinstance(head, Sym) else head.args
        actual = use.indices if isinstance(use, Sym) else use.args
        if isinstance(head, Apply) and isinstance(use, Sym):
            return None if actual else self.body  # ℓ is short for ℓ(θ)
        if type(use) is not type(head):
            return None
        if head.shape and not formal and actual and not use.shape:
            return Entry(self.body, actual)  # e_i is entry i of the defined vector e
        if len(formal) != len(actual) or bool(head.shape) != bool(use.shape):
            return None
        values: dict[Expr, Expr] = {}
        for variable, value in zip(formal, actual, strict=True):
            fixed = isinstance(head, Sym) and not isinstance(variable, Sym)
            if (variable if fixed else values.setdefault(variable, value)) != value:
                return None
        return substitute(self.body, {old: new for old, new in values.items() if old != new})


@dataclass(frozen=True)
class IndexRange:
    """A free index stands for every integer from `low` to `high`. None leaves that end open."""

    index: Sym
    low: Expr | None
    high: Expr | None


@dataclass(frozen=True)
class IndependentRows:
    """Random columns whose rows are independent of each other; plain scalars if `index` is None.

    `means[c]` is the mean of `columns[c]` in row `index`. `central` gives central moments of one
    row by their powers: for columns (x, y), the key (2, 0) is Var x_i and (1, 1) is Cov(x_i, y_i).
    A moment that is not listed is unknown. It is the same in every row if `identical`.

    A `family` settles all the moments: "normal" (jointly) from the means and covariances,
    "bernoulli" and "poisson" from the mean. Separate laws are independent of each other.
    """

    columns: tuple[Name, ...]
    index: Sym | None
    means: tuple[Expr, ...]
    central: tuple[tuple[tuple[int, ...], Expr], ...] = ()
    family: str = ""
    identical: bool = True


@dataclass(frozen=True)
class RandomVector:
    """A random vector of which only the mean vector and the covariance matrix are known."""

    vector: Sym
    mean: Expr
    covariance: Expr
    normal: bool = False


@dataclass(frozen=True)
class JointLaw:
    """Random scalars or columns with any joint law at all, even between rows."""

    variables: tuple[Name, ...]


@dataclass(frozen=True)
class Autoregression:
    """The stationary series x_t = Σ φ_j x_{t−j} + ε_t, of mean 0, with ε_t independent of the past.

    `coefficient` is φ_j as a formula in `lag`, for `lag` from 1 to `order`. For a fixed order whose
    coefficients have names of their own (φ; φ₁, φ₂), `coefficients` lists them instead.
    The sequence named `autocovariance` is Cov(x_t, x_{t−k}).
    """

    series: Name
    noise: Name
    variance: Expr
    autocovariance: Name
    order: Expr
    lag: Sym
    coefficient: Expr | None = None
    coefficients: tuple[Expr, ...] = ()


Law = IndependentRows | RandomVector | JointLaw | Autoregression


def variables_of(law: Law) -> tuple[Name, ...]:
    match law:
        case IndependentRows():
            return law.columns
        case RandomVector():
            return (law.vector.name,)
        case Autoregression():
            return (law.series, law.noise)
    return law.variables


@dataclass(frozen=True)
class Fact:
    """An assumption, and the words in which a result states it ("X has full column rank")."""

    relation: Relation
    words: str = ""


@dataclass(frozen=True)
class Context:
    """The meaning of a formula's names.

    A name with no definition and no law is free: a claim must hold for all its real values that
    meet the `facts`. The names in sizes and in the limits of sums are whole numbers, as are
    indices. Later definitions hide earlier ones, and no definition may lead back to itself.

    Matrix facts are relations too: det(X′X) > 0 is full rank, X·Unit(1, p) = 𝟏 is an intercept,
    A = A′ is symmetry, and `A > 0` with a matrix of zeros says that A is symmetric and positive
    definite (`>=`: semidefinite).
    """

    name: str = ""
    definitions: tuple[Definition, ...] = ()
    facts: tuple[Fact, ...] = ()
    laws: tuple[Law, ...] = ()
    ranges: tuple[IndexRange, ...] = ()
    # Free names whose kind is known, as they are written: x_i, β₁, X with its shape.
    symbols: tuple[Sym, ...] = ()
    # Other spellings, which the reader turns into the standard one: RSS for SSE, b₁ for β̂₁.
    aliases: tuple[tuple[Name, Name], ...] = ()
    # The model and the conventions in words, to print with a verdict.
    conventions: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def _by_name(self) -> dict[Name, list[Definition]]:
        table: dict[Name, list[Definition]] = {}
        for definition in reversed(self.definitions):
            table.setdefault(definition.head.name, []).append(definition)
        return table

    @cached_property
    def random_names(self) -> frozenset[Name]:
        return frozenset(name for law in self.laws for name in variables_of(law))

    def meaning(self, use: Sym | Apply) -> Expr | None:
        """One level of definition unfolded, or None for a free name."""
        for definition in self._by_name.get(use.name, ()):
            head = definition.head
            if isinstance(head, Apply) and isinstance(use, Apply) and head.args != use.args:
                # ℓ(a, b) also changes the p_i in which ℓ(β₀, β₁) is written.
                variables = set().union(*map(names, head.args))
                definition = Definition(head, self._exposing(definition.body, variables))
            if (body := definition.applied_to(use)) is not None:
                return body
        return None

    def _exposing(self, expr: Expr, variables: set[Name]) -> Expr:
        """`expr` with every name unfolded that depends on one of the `variables`."""
        if isinstance(expr, Sym | Apply) and expr.name not in variables:
            if (body := self.meaning(expr)) is not None:
                if names(exposed := self._exposing(body, variables)) & variables:
                    return exposed
        return map_children(expr, lambda child: self._exposing(child, variables))

    def defining(self, *definitions: Definition) -> "Context":
        return replace(self, definitions=self.definitions + definitions)

    def assuming(self, *facts: Fact | Relation) -> "Context":
        added = tuple(fact if isinstance(fact, Fact) else Fact(fact) for fact in facts)
        return replace(self, facts=self.facts + added)
