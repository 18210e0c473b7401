"""The record of a derivation. Only `derive.steps.working` makes steps, and it checks each one.

All prose here is plain text with inline maths as $latex$.
"""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from derive.core.context import Context, Definition, Fact
from derive.core.errors import DeriveError
from derive.core.expr import Comparison, Expr, Relation, Sym

Status: TypeAlias = Literal["proved", "definition", "assumption", "cited", "approximation"]
Detail: TypeAlias = Literal["brief", "normal", "full"]
DETAILS: tuple[Detail, ...] = ("brief", "normal", "full")


@dataclass(frozen=True)
class Distributed:
    """`subject` ~ family(parameters), or in large samples only.

    The family is "N", "chi2", "t", "F", or a name that is printed upright, such as "Poisson".
    """

    subject: Expr
    family: str
    parameters: tuple[Expr, ...]
    asymptotic: bool = False


@dataclass(frozen=True)
class Independent:
    first: Expr
    second: Expr


Statement: TypeAlias = Relation | Distributed | Independent


@dataclass(frozen=True)
class Expansion:
    """Two formulas agree, with their derivatives up to `order`, where `variables` are `centres`."""

    variables: tuple[Expr, ...]
    centres: tuple[Expr, ...]
    order: int


@dataclass(frozen=True)
class Step:
    """One line. With status "approximation", its `=` is printed as ≈.

    A step that `continues` a chain has the right side of the line above as its left side, so only
    its right side is printed. One that `follows` is an equation deduced from the line above.
    `detail` is the lowest level at which the line is shown.
    """

    statement: Statement
    reason: str
    status: Status
    # What the names meant here. Its facts include the `premises`.
    context: Context
    detail: Detail = "normal"
    continues: bool = False
    follows: bool = False
    # The earlier lines from which this one was proved.
    premises: tuple[Relation, ...] = ()
    # What an approximation leaves out: a term, or all beyond a Taylor polynomial.
    dropped: Expr | Expansion | None = None


@dataclass(frozen=True)
class Section:
    """A heading, and in reading order its steps and its paragraphs of prose."""

    title: str
    items: tuple[Step | str, ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(item for item in self.items if isinstance(item, Step))


@dataclass(frozen=True)
class Conclusion:
    """A named result. `name` is a plain key, such as "b_1" or "Var(b_1)"."""

    name: str
    statement: Statement
    remark: str = ""
    approximate: bool = False


@dataclass(frozen=True)
class Parameter:
    """`given` is the name as the user typed it. `symbol` may be a power (σ²) or a vector (β)."""

    given: str
    symbol: Expr
    # The estimator's own symbol, such as β̂₁.
    estimate: Expr
    # A formula in the data and the estimates.
    standard_error: Expr | None = None


@dataclass(frozen=True)
class Estimator:
    """All that is needed to compute a model's estimates. `context` defines names such as S_xx.

    An explicit estimator has `formulas`: an equation `estimate = formula` for each parameter, each
    using only the data and those before it. Otherwise the estimates are found numerically, from
    the remaining fields, which are formulas in the parameters' `symbol`s.
    """

    method: Literal["least squares", "maximum likelihood", "moments"]
    parameters: tuple[Parameter, ...]
    # Columns as they are written (x_i, or the matrix X), and scalars supplied with the data.
    columns: tuple[Sym, ...]
    constants: tuple[Sym, ...]
    context: Context
    formulas: tuple[Relation, ...] = ()
    # Least squares minimises it; maximum likelihood maximises it.
    objective: Expr | None = None
    # The estimating equations `score[k] = 0`, and `hessian[k][l]` = ∂score[k]/∂parameter l.
    score: tuple[Expr, ...] = ()
    hessian: tuple[tuple[Expr, ...], ...] = ()
    # Least squares only: objective = Σ weight·residual² + penalty, for row i. `jacobian[k]` is the
    # derivative of the fitted value of row i by parameter k: a column of the design, if linear.
    residual: Expr | None = None
    jacobian: tuple[Expr, ...] = ()
    weight: Expr | None = None
    penalty: Expr | None = None
    # Maximum likelihood only: the expected information of the whole sample.
    information: tuple[tuple[Expr, ...], ...] = ()
    # Further quantities that were derived, in evaluation order: SSE, s².
    statistics: tuple[Definition, ...] = ()
    parameter_domain: tuple[Fact, ...] = ()
    data_domain: tuple[Fact, ...] = ()
    # The columns and constants that must be integers.
    whole_numbers: tuple[Sym, ...] = ()
    # η_i, if the first parameter is a vector β that enters only as η_i = x_i′β. The last column is
    # then the design. The score, the Hessian and the first entry of the information are those of
    # one row, by η_i.
    predictor: Sym | None = None


@dataclass(frozen=True)
class Derivation:
    """`name` is the topic's, or empty. `closed_form` is None where nothing is estimated."""

    name: str
    title: str
    # Why the result matters.
    motivation: str
    # The model and what is assumed, in words.
    assumptions: tuple[str, ...]
    sections: tuple[Section, ...]
    results: tuple[Conclusion, ...]
    conditions: tuple[Fact, ...]
    # What every name means at the end.
    context: Context
    # The topics that this one builds on, and the names of the theorems that it cites.
    uses: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    closed_form: bool | None = None
    estimator: Estimator | None = None

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for section in self.sections for step in section.steps)

    def at_detail(self, detail: str) -> "Derivation":
        """The same derivation, with each finer step folded into the line after it."""
        if detail not in DETAILS:
            raise DeriveError(f"There is no detail level {detail!r}. Try brief, normal or full.")
        shown = DETAILS[: DETAILS.index(detail) + 1]
        return replace(self, sections=tuple(_folded(section, shown) for section in self.sections))


def chained(first: Comparison, second: Comparison) -> Comparison:
    """How a compares with c, given how a compares with b and b with c."""
    if "=" in (first, second):
        return second if first == "=" else first
    if first[0] != second[0] or first == "!=":
        raise ValueError(f"a chain cannot have both {first} and {second}")
    return min(first, second, key=len)


def _folded(section: Section, shown: tuple[Detail, ...]) -> Section:
    items: list[Step | str] = []
    for item in section.items:
        above = items[-1] if items else None
        if isinstance(item, Step) and isinstance(above, Step) and _absorbs(item, above, shown):
            items[-1] = _merged(above, item)
        else:
            items.append(item)
    return Section(section.title, tuple(items))


def _absorbs(step: Step, above: Step, shown: tuple[Detail, ...]) -> bool:
    joined = step.continues or (step.follows and above.follows)
    return joined and above.detail not in shown and above.status == step.status == "proved"


def _merged(above: Step, step: Step) -> Step:
    statement, earlier = step.statement, above.statement
    if step.continues and isinstance(statement, Relation) and isinstance(earlier, Relation):
        comparison = chained(earlier.comparison, statement.comparison)
        statement = Relation(earlier.left, comparison, statement.right)
    repeated = step.reason in above.reason
    premises = above.premises + (step.premises if step.continues else ())
    return replace(
        step,
        statement=statement,
        reason=above.reason if repeated else f"{above.reason} {step.reason}",
        context=step.context.assuming(*above.premises),
        continues=above.continues,
        follows=above.follows,
        premises=tuple(dict.fromkeys(premises)),
    )
