"""Standard names that would get in the way if they were always defined, so are added when used."""

from dataclasses import replace

from derive.contexts.building import (
    aliasing,
    declaring,
    defining,
    matrix,
    requiring,
    saying,
    with_laws,
)
from derive.contexts.standard import P, errors_about
from derive.core.context import Context, Definition
from derive.core.expr import ONE, Entry, N, Name, Sym, as_expr
from derive.notation.glossary import Glossary
from derive.notation.reader import read_definition
from derive.notation.usage import Usage

_MOST_COEFFICIENTS = 100


def completed(context: Context, usage: Usage) -> Context:
    glossary = Glossary(context)
    written = {
        Name(m.name.base.replace("Y", "y"), "".join(m.subscript), m.name.accent)
        for m in usage.mentions
    }
    wanted = {name for name in written if not glossary.knows(name)}
    has_one_size = N.name not in written and "n" not in usage.limits
    is_random_count = any(m.name == Name("E") and m.arguments == ("N",) for m in usage.mentions)
    if Name("N") in wanted and glossary.knows(N.name) and has_one_size and not is_random_count:
        context = aliasing(context, {"n": "N"})
    sigmas = [m.arguments for m in usage.mentions if m.name == Name("sigma")]
    if Name("sigma") in wanted and all(sigmas) and any(_is_one_name(each) for each in sigmas):
        context = saying(defining(context, "sigma(u) = expit(u)"), "σ(…) is the logistic function.")
    bases = {m.name.base for m in usage.mentions}
    if usage.limits and "gamma" in bases and bases.isdisjoint(("phi", "psi", "theta", "sigma")):
        # In Var(Σwₜxₜ) = ΣΣwₛwₜγ(s − t), w is a weight and not the noise.
        context = replace(context, aliases=tuple(a for a in context.aliases if a[0] != Name("w")))
    if context.name not in ("simple", "multiple") or Name("SSE") not in glossary.defined:
        return context
    has_parameter = any(m.name == Name("beta") for m in usage.mentions)
    if Name("u", "i") in wanted and has_parameter and not glossary.knows(Name("u")):
        context = saying(aliasing(context, {"epsilon": "u"}), "uᵢ is the error εᵢ.")
    if context.name == "simple":
        context = _with_line_as_matrices(_with_t(context, usage, wanted), usage)
    else:
        context = _with_new_row(_with_numbered_coefficients(context, wanted), wanted)
    return _with_objective(_with_new_observation(context, wanted), usage, glossary)


def _is_one_name(arguments: tuple[str, ...] | None) -> bool:
    return arguments is not None and len(arguments) == 1 and arguments[0].isalpha()


def _with_t(context: Context, usage: Usage, wanted: set[Name]) -> Context:
    is_index = any("t" in m.subscript for m in usage.mentions) or "t" not in usage.letters
    if Name("t") not in wanted or is_index:
        return context
    context = defining(context, r"t = \hat\beta_1/\sqrt{MSE/S_{xx}}")
    return saying(context, "t is the statistic for the hypothesis β₁ = 0.")


def _with_line_as_matrices(context: Context, usage: Usage) -> Context:
    bare = {m.name.base for m in usage.mentions if not m.subscript}
    is_matrix = any(m.name == Name("X") and (m.transposed or m.bold) for m in usage.mentions)
    is_wanted = is_matrix or "H" in bare or bare >= {"X", "beta"}
    if not is_wanted or not Glossary(context).names.isdisjoint(map(Name, ("X", "H", "beta"))):
        return context
    context = defining(
        declaring(context, matrix("x", N), matrix("y", N)),
        r"X = [\mathbf{1}, x]",
        r"\beta = [\beta_0; \beta_1]",
        r"\hat\beta = [\hat\beta_0; \hat\beta_1]",
        r"H = X (X'X)^{-1} X'",
    )
    return saying(aliasing(context, {r"\hat\beta": "b"}), "X has the columns 𝟏 and x.")


def _with_numbered_coefficients(context: Context, wanted: set[Name]) -> Context:
    """β₀ is the intercept, so β₁ is the second entry of β."""
    labels = {name.label for name in wanted if name.base in ("beta", "b")}
    numbers = [number for number in range(_MOST_COEFFICIENTS) if str(number) in labels]
    for number in numbers:
        for accent in ("", "hat"):
            vector = Sym(Name("beta", "", accent), (), (P, ONE))
            head = Sym(Name("beta", str(number), accent))
            context = context.defining(Definition(head, Entry(vector, (as_expr(number + 1),))))
        context = aliasing(context, {rf"\hat\beta_{{{number}}}": f"b_{number}"})
    if numbers and numbers[-1]:
        context = requiring(context, f"p >= {numbers[-1] + 1}")
    return saying(context, *["β₀ is the intercept, the first entry of β."] * bool(numbers))


def _with_new_row(context: Context, wanted: set[Name]) -> Context:
    if wanted.isdisjoint({Name("x", "0"), Name("y", "0"), Name("y", "0", "hat"), _NEW_ERROR}):
        return context
    context = declaring(context, Sym(Name("x", "0"), (), (P, ONE)))
    return defining(context, r"\hat y_0 = x_0'\hat\beta")


_NEW_ERROR = Name("epsilon", "0")


def _with_new_observation(context: Context, wanted: set[Name]) -> Context:
    if wanted.isdisjoint({Name("y", "0"), _NEW_ERROR}):
        return context
    mean = r"\beta_0 + \beta_1 x_0" if context.name == "simple" else r"x_0'\beta"
    law = errors_about(context, mean, Name("y", "0"))
    context = defining(with_laws(context, law), rf"\epsilon_0 = y_0 - ({mean})")
    words = "the new observation $y_0$ is independent of the data"
    return requiring(context, "Cov(y_0, y_1) = 0", words)


def _with_objective(context: Context, usage: Usage, glossary: Glossary) -> Context:
    """SSE(β) is the sum that least squares minimises. SSE alone stays its least value."""
    calls = (m for m in usage.mentions if glossary.standard(m.name, 0) == Name("SSE"))
    is_called = any(m.arguments and set(m.arguments) <= {"a", "b", "beta"} for m in calls)
    if not is_called or Name("SSE") in glossary.functions:
        return context
    text = r"SSE(\beta) = (y - X\beta)'(y - X\beta)"
    if context.name == "simple":
        text = r"SSE(\beta_0, \beta_1) = \sum (y_i - \beta_0 - \beta_1 x_i)^2"
    return replace(context, definitions=(read_definition(text, context), *context.definitions))
