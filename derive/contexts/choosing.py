"""Which standard context a formula is written in, judged by the names that it uses."""

from collections.abc import Sequence
from dataclasses import replace

from derive.contexts.building import declaring, defining, requiring, saying, with_laws
from derive.contexts.standard import P, errors_about, standard_context
from derive.core.context import Context, Definition
from derive.core.expr import ONE, Entry, Name, Sym, as_expr
from derive.notation.glossary import Glossary
from derive.notation.syntax import Chain, Group, items_in
from derive.notation.usage import Mention, Usage, usage_of

_ANOVA = ("SS", "MS", "RSS", "TSS", "ESS", "RSE")


def chosen_context(context: str | Context | None, chains: Sequence[Chain]) -> Context:
    """The named or inferred context, with the rarer standard names that the formulas call for."""
    usage = usage_of(chains)
    if isinstance(context, Context):
        return completed(context, usage)
    name = context or inferred_name(chains)
    if name == "logistic" and (_has_design(usage) or _any(usage, "W beta", bare=True)):
        name = "logistic-matrix"
    return completed(standard_context(name), usage)


def inferred_name(chains: Sequence[Chain]) -> str:
    usage = usage_of(chains)
    items = [item for chain in chains for item in items_in(chain)]
    coefficients = _any(usage, "beta") or any(_is(m, "b") and _numbered(m) for m in usage.mentions)
    if series := _series(usage, coefficients):
        return series
    has_design = _has_design(usage)
    is_linked = any(item.text in ("logit", "expit") for item in items) and coefficients
    has_chances = any(
        _is(m, "p pi") and m.subscript[:1] in (("i",), ("j",)) for m in usage.mentions
    )
    fits_chances = has_design and _any(usage, "p pi", bare=True) and _any(usage, "y", bare=True)
    is_least_squares = _any(usage, "sigma e epsilon H s") or _has_anova(usage)
    likelihood = _any(usage, "ell") and coefficients
    if (has_chances or is_linked or likelihood or fits_chances) and not is_least_squares:
        if has_chances or likelihood or is_linked or not _any(usage, "n", bare=True):
            return "logistic"
    is_regression = coefficients or _has_anova(usage) or any(map(_is_fitted, usage.mentions))
    is_regression |= any(isinstance(item.core, Group) and item.core.given for item in items)
    wide = any(_is(m, "beta b") and m.subscript not in (("0",), ("1",), ()) for m in usage.mentions)
    if has_design or (is_regression and (wide or _any(usage, "p", bare=True))):
        return "multiple"
    if is_regression and not _is_plain_algebra(usage):
        return "simple"
    return "sample" if any(map(_is_sampled, usage.mentions)) else "general"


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
        return _is(mention, "e epsilon") or (_is(mention, "y Y u") and mention.name.accent == "hat")
    if mention.subscript:
        return _is(mention, "e epsilon h") or (_is(mention, "R") and mention.subscript == ("adj",))
    return _is(mention, "R F")


def _is_plain_algebra(usage: Usage) -> bool:
    """A bare β beside α, as in a Beta distribution's mean, is no coefficient."""
    return all(m.name == Name(m.name.base) and not m.subscript for m in usage.mentions) and not (
        _has_anova(usage) or _any(usage, "R F")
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
    return (is_turned and not _any(usage, "mu")) or (has_x and any(_is(m, "beta") for m in bare))


def _series(usage: Usage, coefficients: bool) -> str:
    lags = {m.subscript for m in usage.mentions if _is(m, "phi")}
    lagged = any(_is(m, "x X y Y") and "t" in m.subscript for m in usage.mentions)
    moments = any(_is(m, "gamma rho") and (m.subscript or m.called) for m in usage.mentions)
    moments &= not any(
        _is(m, "rho") and "".join(m.subscript).lower() == "xy" for m in usage.mentions
    )
    if coefficients or not ((lags and (lagged or moments)) or (moments and not _any(usage, "x y"))):
        return "ar" if lagged and moments and not coefficients else ""
    if lags and lags <= {(), ("1",)} and not _any(usage, "p"):
        return "ar1"
    return "ar2" if lags and lags <= {("1",), ("2",)} else "ar"


def completed(context: Context, usage: Usage) -> Context:
    """Names that would get in the way if they were always defined: t, y₀, and β₂ in y = Xβ + ε."""
    glossary = Glossary(context)
    wanted = {
        Name(m.name.base.replace("Y", "y"), "".join(m.subscript), m.name.accent)
        for m in usage.mentions
    }
    wanted = {name for name in wanted if not glossary.knows(name)}
    if context.name not in ("simple", "multiple") or Name("SSE") not in glossary.defined:
        return context
    is_index = any("t" in m.subscript for m in usage.mentions) or "t" not in usage.letters
    if context.name == "simple" and Name("t") in wanted and not is_index:
        context = defining(context, r"t = \hat\beta_1/\sqrt{MSE/S_{xx}}")
        context = saying(context, "t is the statistic for the hypothesis β₁ = 0.")
    if context.name == "multiple":
        context = _with_numbered_coefficients(context, wanted)
        if wanted & {Name("x", "0"), Name("y", "0"), Name("y", "0", "hat")}:
            context = declaring(context, Sym(Name("x", "0"), (), (P, ONE)))
            context = defining(context, r"\hat y_0 = x_0'\hat\beta")
    if wanted & {Name("y", "0"), Name("epsilon", "0")}:
        mean = r"\beta_0 + \beta_1 x_0" if context.name == "simple" else r"x_0'\beta"
        context = with_laws(context, errors_about(context, mean, Name("y", "0")))
        context = defining(context, rf"\epsilon_0 = y_0 - ({mean})")
        words = "the new observation y₀ is independent of the data"
        context = requiring(context, "Cov(y_0, y_1) = 0", words)
    return context


def _with_numbered_coefficients(context: Context, wanted: set[Name]) -> Context:
    """β₀ is the intercept, so β₁ is the second entry of β."""
    numbers = {int(n.label) for n in wanted if n.base in ("beta", "b") and n.label.isdigit()}
    if not numbers or max(numbers) > 99:
        return context
    for number in sorted(numbers):
        for accent in ("", "hat"):
            vector = Sym(Name("beta", "", accent), (), (P, ONE))
            head = Sym(Name("beta", str(number), accent))
            context = context.defining(Definition(head, Entry(vector, (as_expr(number + 1),))))
        context = replace(context, aliases=(*context.aliases, (Name("b", str(number)), head.name)))
    if max(numbers):
        context = requiring(context, f"p >= {max(numbers) + 1}")
    return saying(context, "β₀ is the intercept, and so the first entry of β.")
