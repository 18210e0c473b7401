"""What is to be simulated: a statistic or an inequality, read in a model that can be drawn."""

from dataclasses import dataclass, replace
from functools import lru_cache

from derive.contexts.assuming import formulas_in
from derive.contexts.building import reached
from derive.contexts.choosing import inferred_name
from derive.contexts.reading import read_claim, read_formula, with_assumption
from derive.core.context import (
    Autoregression,
    Context,
    Definition,
    Fact,
    IndependentRows,
    JointLaw,
    Law,
)
from derive.core.errors import DeriveError
from derive.core.expr import Expr, Name, Relation
from derive.core.shapes import is_scalar
from derive.notation.glossary import Glossary
from derive.notation.indices import free_indices
from derive.notation.printer import pretty
from derive.notation.reader import Distribution, parse, read_distribution
from derive.notation.syntax import Chain
from derive.notation.usage import usage_of
from derive.teaching.simulating.noise import NORMAL, Noise

# The series contexts name only the population's quantities. These are the sample's.
_SERIES = (
    r"\bar x = \frac1n \sum_{t=1}^n x_t",
    r"s^2 = \frac{1}{n - 1} \sum_{t=1}^n (x_t - \bar x)^2",
    r"\hat\gamma_k = \frac1n \sum_{t=k+1}^n (x_t - \bar x)(x_{t-k} - \bar x)",
    r"r_k = \hat\gamma_k/\hat\gamma_0",
    r"\hat\rho_k = r_k",
)
_SAMPLE_NAMES = {
    "ar": _SERIES,
    "ar1": (*_SERIES, r"\hat\phi = r_1"),
    "ar2": (
        *_SERIES,
        r"\hat\phi_2 = (r_2 - r_1^2)/(1 - r_1^2)",
        r"\hat\phi_1 = r_1 (1 - \hat\phi_2)",
    ),
}


@dataclass(frozen=True)
class Question:
    """A `statistic`, or else the `event` that all the links of an inequality hold."""

    statistic: Expr | None
    event: tuple[Relation, ...]
    context: Context
    noise: Noise
    # The families that the user named, and the user's other assumptions and definitions.
    distributions: tuple[Distribution, ...]
    assumed: tuple[Fact, ...]
    definitions: tuple[Definition, ...]

    @property
    def sides(self) -> tuple[Expr, ...]:
        if self.statistic is not None:
            return (self.statistic,)
        return (self.event[0].left, *(link.right for link in self.event))


@lru_cache(maxsize=64)
def read_question(
    text: str,
    name: str | None,
    lets: tuple[str, ...],
    assumed: tuple[str, ...],
    noise: Noise | None,
) -> Question:
    name = name or _inferred([text, *lets, *(f for each in assumed for f in formulas_in(each))])
    own = len(lets)
    lets = (*_SAMPLE_NAMES.get(name, ()), *lets)
    statistic: Expr | None = None
    event: tuple[Relation, ...] = ()
    if parse(text).signs:
        claim = read_claim(text, context=name, let=lets, assume=assumed)
        event, context = claim.links, claim.context
        standard = read_claim(text, context=name, let=lets).context if assumed else context
    else:
        statistic, context, _ = read_formula(text, context=name, let=lets, assume=assumed)
        standard = read_formula(text, context=name, let=lets)[1] if assumed else context
    stated = (each for each in assumed if formulas_in(each) == [each])
    named = tuple(read_distribution(each, context) for each in stated if "sim" in parse(each).signs)
    facts = tuple(fact for fact in context.facts if fact not in standard.facts)
    definitions = standard.definitions[len(standard.definitions) - own :]
    question = Question(statistic, event, context, noise or NORMAL, named, facts, definitions)
    _require_one_number(question)
    return _with_noise(question, noise)


def random_names(law: Law) -> tuple[Name, ...]:
    match law:
        case IndependentRows():
            return law.columns
        case Autoregression():
            return law.series, law.noise
        case JointLaw():
            return law.variables
    return (law.vector.name,)


def is_random(expr: Expr, context: Context) -> bool:
    drawn = {name for law in context.laws for name in random_names(law)}
    return any(use.name in drawn and not context.meaning(use) for use in reached([expr], context))


def _inferred(texts: list[str]) -> str:
    chains = [parse(text) for text in texts]
    mentions = usage_of(chains).mentions
    if lags := {m.subscript for m in mentions if m.name == Name("phi", accent="hat")}:
        return "ar1" if lags == {()} else "ar2"
    has_lag = any(m.name.base in ("r", "rho", "gamma") and m.subscript for m in mentions)
    is_timed = any("t" in m.subscript for m in mentions)
    name = inferred_name(chains)
    if name == "sample" and any("sim" in c.signs and _has_x_and_y(c) for c in chains):
        return "general"  # In y_i ~ Normal(b x_i, 1), x is a fixed design.
    is_series = name in ("sample", "general", "ar") and not any(
        m.name.base == "y" for m in mentions
    )
    has_lag &= not any("y" in m.subscript or "xy" in m.subscript for m in mentions)
    has_order = any(m.name.base in ("p", "phi") for m in mentions)
    return "ar1" if is_series and (has_lag or is_timed) and not has_order else name


def _has_x_and_y(chain: Chain) -> bool:
    return {"x", "y"} <= {mention.name.base for mention in usage_of([chain]).mentions}


def _require_one_number(question: Question) -> None:
    context = question.context
    if any(link.comparison in ("=", "!=") for link in question.event):
        raise DeriveError(
            "Give one statistic, such as b_1, or an inequality whose chance is wanted. "
            "To check an equation, use `verify`; to name a statistic, use `let`."
        )
    for side in question.sides:
        if not is_scalar(side):
            raise DeriveError(f"{pretty(side)} is not one number. Choose an entry, such as b_1.")
        if loose := [i for i in free_indices(side, Glossary(context)) if pretty(i) not in "np"]:
            raise DeriveError(
                f"{pretty(side)} is a different number for each {pretty(loose[0])}. "
                f"Put a number in place of {pretty(loose[0])}, or sum over it."
            )
    if not any(is_random(side, context) for side in question.sides):
        shown = ", ".join(map(pretty, question.sides))
        raise DeriveError(
            f"Nothing in {shown} is random in the context '{context.name}', so it has no sampling "
            "distribution. Try a statistic such as xbar, s^2, r or b_1, or define one with `let`."
        )


def _with_noise(question: Question, noise: Noise | None) -> Question:
    """Normal errors are told to the algebra, which then knows all their moments."""
    context = question.context
    rows = [law for law in context.laws if isinstance(law, IndependentRows)]
    settled = [law.family for law in rows if law.family] + [
        d.family for d in question.distributions
    ]
    if noise and any(family != noise.name for family in settled):
        raise DeriveError(
            f"The model's distribution is settled already, so its errors cannot be {noise.name}. "
            "Leave out `errors`, or the assumption."
        )
    if question.noise is NORMAL and rows and not settled and len(rows) == len(context.laws):
        return replace(question, context=with_assumption(context, "normal"))
    return question
