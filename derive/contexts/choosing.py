"""Which standard context a formula is written in, judged by the names that it uses."""

from collections.abc import Sequence

from derive.contexts.extras import completed
from derive.contexts.standard import standard_context
from derive.core.context import Context
from derive.core.expr import Name
from derive.notation.syntax import Chain, Group, Item, Table, Word, items_in, top_level
from derive.notation.usage import Mention, Usage, usage_of

_ANOVA = ("SS", "MS", "RSS", "TSS", "ESS", "RSE")


def chosen_context(context: str | Context | None, chains: Sequence[Chain]) -> Context:
    """The named or inferred context, with the rarer standard names that the formulas call for."""
    usage = usage_of(chains)
    if isinstance(context, Context):
        return completed(context, usage)
    name = context or inferred_name(chains)
    if not context and name == "sample" and _is_a_rule_for_moments(chains, usage):
        name = "general"
    if name == "logistic" and (_has_design(usage) or _any(usage, "W beta", bare=True)):
        name = "logistic-matrix"
    return completed(standard_context(name), usage)


def inferred_name(chains: Sequence[Chain]) -> str:
    """`simple` wins over `multiple` where both fit; `general` has no model at all."""
    usage = usage_of(chains)
    items = [item for chain in chains for item in items_in(chain)]
    words = {item.text for item in items}
    coefficients = _any(usage, "beta") or any(_is(m, "b") and _numbered(m) for m in usage.mentions)
    if series := _series(usage, coefficients):
        return series
    has_design = _has_design(usage) or _has_error_vector(usage, words)
    if _is_logistic(usage, words, coefficients, has_design):
        return "logistic"
    is_regression = coefficients or _has_anova(usage) or any(map(_is_fitted, usage.mentions))
    is_regression |= any(isinstance(item.core, Group) and item.core.given for item in items)
    is_regression |= _any(usage, "t", bare=True) and _any(usage, "r", bare=True)
    wide = any(_is(m, "beta b") and m.subscript not in (("0",), ("1",), ()) for m in usage.mentions)
    is_written_out = any(isinstance(item.core, Table) for item in items)
    if has_design and is_written_out and not wide and _any(usage, "x"):
        return "simple"
    if has_design or (is_regression and (wide or _any(usage, "p", bare=True))):
        return "multiple"
    if is_regression and not _is_plain_algebra(usage):
        return "simple"
    sums_columns = (
        words & {"sum", "prod", "mean"} and _any(usage, "x y X Y") and "=" not in _signs(items)
    )
    is_sampled = sums_columns or any(map(_is_sampled, usage.mentions)) or any(map(_is_mean, items))
    return "sample" if is_sampled else "general"


def _is_mean(item: Item) -> bool:
    """x̄ may stand in a subscript alone, as in σ_x̄."""
    return isinstance(item.core, Word) and item.core.accent == "bar" and item.text in tuple("xyXY")


def _is_a_rule_for_moments(chains: Sequence[Chain], usage: Usage) -> bool:
    """Var(ΣXᵢ) = ΣVar(Xᵢ) names nothing of a sample, and so must not be taken to be about one."""
    items = [item for chain in chains for item in items_in(chain)]
    scripts = (script.body for item in items for script in item.scripts)
    in_scripts = {id(item) for script in scripts for item in top_level(script)}
    words = [item.text for item in items if id(item) not in in_scripts]
    is_of_sample = "n" in words or _any(usage, "x y mu sigma rho s S SS r")
    is_plain = not any(m.name.accent for m in usage.mentions) and not any(
        "sim" in chain.signs for chain in chains
    )
    return is_plain and not is_of_sample and not {"E", "Var", "Cov"}.isdisjoint(words)


def _signs(items: list[Item]) -> set[str]:
    """The relations in brackets, such as the = of a sum's limits."""
    groups = (item.core for item in items if isinstance(item.core, Group))
    return {sign for group in groups for part in group.parts for sign in part.signs}


def _is_logistic(usage: Usage, words: set[str], coefficients: bool, has_design: bool) -> bool:
    if _any(usage, "sigma epsilon H s") or _has_anova(usage):
        return False
    if any(_is(m, "p pi") and m.subscript[:1] in (("i",), ("j",)) for m in usage.mentions):
        return True
    if words & {"logit", "expit", "ell"} and (coefficients or has_design):
        return True
    has_both = _any(usage, "p pi", bare=True) and _any(usage, "y", bare=True)
    return (
        has_design and has_both and not _any(usage, "n e", bare=True) and not _has_residuals(usage)
    )


def _has_residuals(usage: Usage) -> bool:
    return any(m.name.accent == "hat" and _is(m, "y Y") for m in usage.mentions)


def _has_error_vector(usage: Usage, words: set[str]) -> bool:
    """e, ε or ŷ with no index, as in Var(e) and ‖ŷ‖; or Var(y) = σ²I."""
    bare = [m for m in usage.mentions if not m.subscript and not m.raised]
    if any(_is(m, "x") for m in bare) or any(
        m.subscript for m in usage.mentions if not _is(m, "I")
    ):
        return False
    averaged = words & {"E", "Var", "Cov"}
    errors = "epsilon" if any(_is(m, "e") and m.raised for m in usage.mentions) else "e epsilon"
    has_errors = any(_is(m, errors) or (_is(m, "y Y") and _any(usage, "I")) for m in bare)
    has_estimate = _any(usage, "b") and _any(usage, "beta")
    return _has_residuals(usage) or bool(averaged and (has_errors or has_estimate))


def _is(mention: Mention, bases: str) -> bool:
    return mention.name.base in bases.split()


def _any(usage: Usage, bases: str, *, bare: bool = False) -> bool:
    return any(_is(m, bases) and not (bare and m.subscript) for m in usage.mentions)


def _numbered(mention: Mention) -> bool:
    return len(mention.subscript) == 1 and mention.subscript[0].isdigit()


def _has_anova(usage: Usage) -> bool:
    plain_mse = any(_is(m, "theta") for m in usage.mentions)  # MSE(θ̂)
    bases = {
        m.name.base for m in usage.mentions if "".join(m.subscript).lower()[:1] not in ("x", "y")
    }
    return any(base.startswith(_ANOVA) for base in bases - ({"MSE"} if plain_mse else set()))


def _is_fitted(mention: Mention) -> bool:
    if mention.name.accent:
        return _is(mention, "e epsilon R") or (
            _is(mention, "y Y u") and mention.name.accent == "hat"
        )
    if mention.subscript:
        return _is(mention, "e epsilon h") or (_is(mention, "R") and mention.subscript == ("adj",))
    return _is(mention, "R F") and not mention.called


def _is_plain_algebra(usage: Usage) -> bool:
    """A bare β beside α, as in a Beta distribution's mean, is no coefficient."""
    return all(m.name == Name(m.name.base) and not m.subscript for m in usage.mentions) and not (
        _has_anova(usage) or _any(usage, "R F r")
    )


def _is_sampled(mention: Mention) -> bool:
    if _is(mention, "x y X Y"):
        return bool(mention.subscript) or mention.name.accent == "bar"
    if _is(mention, "mu sigma"):
        return mention.name.accent == "hat"
    return _is(mention, "s r") or (_is(mention, "S SS") and bool(mention.subscript))


def _has_design(usage: Usage) -> bool:
    bare = [m for m in usage.mentions if not m.subscript and m.name.accent != "bar"]
    if any(m.name in (Name("H"), Name("beta", "", "hat")) for m in bare):
        return True
    if any(_is(m, "e epsilon beta") and (m.transposed or m.bold) for m in bare):
        return True
    if any(_is(m, "x") and m.subscript and m.transposed for m in usage.mentions):
        return True
    has_x = any(_is(m, "X") for m in bare)
    is_turned = any(_is(m, "X") and (m.transposed or m.bold) for m in bare)
    return (is_turned and not _any(usage, "mu")) or (
        has_x and any(_is(m, "beta") for m in bare) and not _any(usage, "alpha")
    )


def _series(usage: Usage, coefficients: bool) -> str:
    lags = {m.subscript for m in usage.mentions if _is(m, "phi")}
    lagged = any(_is(m, "x X y Y") and "t" in m.subscript for m in usage.mentions)
    moments = any(_is(m, "gamma rho") and (m.subscript or m.called) for m in usage.mentions)
    moments &= not any(
        _is(m, "rho") and "".join(m.subscript).lower() == "xy" for m in usage.mentions
    )
    has_columns = any(_is(m, "x y") and not m.name.accent for m in usage.mentions)
    if coefficients or not ((lags and (lagged or moments)) or (moments and not has_columns)):
        return "ar" if lagged and moments and not coefficients else ""
    if lags and lags <= {(), ("1",)} and not _any(usage, "p"):
        return "ar1"
    return "ar2" if lags and lags <= {("1",), ("2",)} else "ar"
