"""The standard models. Every standard name is defined here, once."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from derive.contexts.building import (
    aliasing,
    declaring,
    defining,
    matrix,
    ranging,
    requiring,
    saying,
    with_laws,
)
from derive.core.context import Autoregression, Context, IndependentRows
from derive.core.errors import NotationError
from derive.core.expr import ONE, TWO, Expr, N, Name, symbol
from derive.notation.reader import read_expression

X, Y, EPSILON = Name("x"), Name("y"), Name("epsilon")
ROW, P = symbol("i"), symbol("p")
# In logistic regression p is taken, so the number of columns needs another letter.
LOGISTIC_COLUMNS = symbol("K")


def standard_context(name: str) -> Context:
    if name not in _BUILDERS:
        raise NotationError(f"There is no context '{name}'. Choose from {', '.join(_BUILDERS)}.")
    return _BUILDERS[name]()


def context_names() -> list[str]:
    return list(_BUILDERS)


@cache
def general() -> Context:
    return Context("general")


@cache
def columns() -> Context:
    """Two columns of data and their summaries, with no model."""
    context = ranging(declaring(Context("columns"), "x_i", "y_i", "n", "x_0"), "ij", ONE, N)
    context = defining(
        context,
        r"\bar x = \frac1n \sum x_i",
        r"\bar y = \frac1n \sum y_i",
        r"S_{xx} = \sum (x_i - \bar x)^2",
        r"S_{xy} = \sum (x_i - \bar x)(y_i - \bar y)",
        r"S_{yy} = \sum (y_i - \bar y)^2",
        r"s_x^2 = S_{xx}/(n - 1)",
        r"s_y^2 = S_{yy}/(n - 1)",
        r"s_{xy} = S_{xy}/(n - 1)",
        r"r = S_{xy}/\sqrt{S_{xx} S_{yy}}",
    )
    spellings = {
        "S_xx": "S_XX SS_xx SS_XX SS_x SS_X SST_x",
        "S_xy": "S_XY S_yx S_YX SS_xy SS_XY",
        "S_yy": "S_YY SS_yy SS_YY SS_y SS_Y",
        "s_x": "s_X S_x S_X",
        "s_y": "s_Y S_y S_Y",
        "s_xy": "s_XY s_yx",
        "r": "r_xy r_XY r_yx",
    }
    return aliasing(context, spellings)


def _with_noise(context: Context) -> Context:
    return requiring(declaring(context, "sigma", "mu_3", "mu_4"), "sigma > 0")


def _central_moments(context: Context, *others: int) -> tuple[tuple[tuple[int, ...], Expr], ...]:
    moments = enumerate(("sigma^2", "mu_3", "mu_4"), 2)
    return tuple(((power, *others), read_expression(text, context)) for power, text in moments)


def errors_about(context: Context, mean: str, column: Name = Y) -> IndependentRows:
    """Independent observations with this mean and the context's σ², μ₃ and μ₄."""
    means = (read_expression(mean, context),)
    return IndependentRows(
        (column,), None if column.label else ROW, means, _central_moments(context)
    )


@cache
def sample() -> Context:
    context = declaring(_with_noise(columns()), "mu", "mu_y", "sigma_y", "sigma_xy")
    means = tuple(read_expression(text, context) for text in ("mu", "mu_y"))
    joint = (
        ((1, 1), read_expression("sigma_xy", context)),
        ((0, 2), read_expression("sigma_y^2", context)),
    )
    law = IndependentRows((X, Y), ROW, means, _central_moments(context, 0) + joint)
    context = defining(
        requiring(with_laws(context, law), "sigma_y > 0"),
        r"s^2 = S_{xx}/(n - 1)",
        r"\hat\mu = \bar x",
        r"\hat\sigma^2 = S_{xx}/n",
        r"\rho = \sigma_{xy}/(\sigma \sigma_y)",
        _STANDARD_ERROR,
    )
    spellings = {
        "mu": "mu_x mu_X",
        "mu_y": "mu_Y",
        "sigma": "sigma_x sigma_X",
        "sigma_y": "sigma_Y",
        "sigma_xy": "sigma_XY sigma_yx",
        "rho": "rho_xy rho_XY",
        "s": "S",
        "se": _ESTIMATED_SE,
    }
    return saying(
        aliasing(replace(context, name="sample"), spellings),
        "The pairs (xᵢ, yᵢ) are independent and identically distributed; "
        "xᵢ has mean μ and variance σ².",
        "s² has divisor n − 1.",
        "σ̂² has divisor n.",
    )


_ESTIMATED_SE = r"SE \hat{se} \hat{SE}"
_STANDARD_ERROR = r"se(u) = \frac{s}{\sigma} \sqrt{Var(u)}"


def _with_anova(context: Context, error_df: str, model_df: str) -> Context:
    """What follows from SSE, SSR and SST in any linear model."""
    context = defining(
        context,
        f"MSE = SSE/({error_df})",
        f"MSR = SSR/({model_df})" if model_df != "1" else "MSR = SSR",
        "s^2 = MSE",
        r"\hat\sigma^2 = MSE",
        "R^2 = SSR/SST",
        "F = MSR/MSE",
        _STANDARD_ERROR,
    )
    spellings = {
        "SST": "TSS SSTO SSTot SStot SS_tot SS_Tot SS_T SS_total SS_Total SS_TOT",
        "SSR": "ESS SSReg SSreg SSM SS_reg SS_Reg SS_R SS_REG SS_model SS_regression",
        "SSE": "RSS SSRes SSres SS_res SS_Res SS_E SS_RES SS_err SS_error SS_Error SS_{residual}",
        "MSE": "MSRes MS_res MS_Res MS_E",
        "MSR": "MSReg MS_reg MS_Reg MS_R",
        "s": "s_e RSE s_{y|x} s_{Y|X} S_{y|x} s_{y*x} s_{Y*X} S_{y*x}",
        "sigma": "sigma_epsilon",
        r"\hat\sigma": r"\hat\sigma_\epsilon \hat\sigma_e",
        "se": _ESTIMATED_SE,
        "e": r"\hat\epsilon \hat{e} \hat{u}",
    }
    return saying(
        aliasing(context, spellings),
        "SSR is the explained sum of squares.",
        f"s² = MSE = SSE/({error_df.replace('-', '−')}).",
        "σ̂² = MSE.",
    )


@cache
def simple() -> Context:
    context = declaring(_with_noise(columns()), "beta_0", "beta_1", "x_h")
    context = with_laws(context, errors_about(context, "beta_0 + beta_1 x_i"))
    context = defining(
        requiring(context, "S_xx > 0", "the $x_i$ are not all equal ($S_{xx} > 0$)"),
        r"\epsilon_i = y_i - \beta_0 - \beta_1 x_i",
        r"\hat\beta_1 = S_{xy}/S_{xx}",
        r"\hat\beta_0 = \bar y - \hat\beta_1 \bar x",
        r"\hat y_i = \hat\beta_0 + \hat\beta_1 x_i",
        r"\hat y_0 = \hat\beta_0 + \hat\beta_1 x_0",
        r"\hat y_h = \hat\beta_0 + \hat\beta_1 x_h",
        r"e_i = y_i - \hat y_i",
        r"h_{ij} = \frac1n + \frac{(x_i - \bar x)(x_j - \bar x)}{S_{xx}}",
        r"h_i = h_{ii}",
        r"SST = \sum (y_i - \bar y)^2",
        r"SSR = \sum (\hat y_i - \bar y)^2",
        r"SSE = \sum (y_i - \hat y_i)^2",
    )
    model = "yᵢ = β₀ + β₁xᵢ + εᵢ, with x fixed and independent errors of mean 0 and variance σ²."
    context = aliasing(context, {r"\hat\beta_0": "b_0", r"\hat\beta_1": "b_1"})
    return _with_anova(saying(replace(context, name="simple"), model), "n - 2", "1")


def _with_design(context: Context, width: Expr, *, intercept: bool) -> Context:
    shaped = matrix("X", N, width), matrix("y", N), matrix("beta", width)
    context = ranging(declaring(context, *shaped, "n"), "ij", ONE, N)
    context = requiring(context, r"\det(X'X) > 0", r"$\mathbf{X}$ has full column rank")
    if intercept:
        context = requiring(
            context, r"X \mathsf{e}_1 = \mathbf{1}", r"$\mathbf{X}$ has a column of ones"
        )
    return defining(context, r"x_i = X' \mathsf{e}_i", r"\bar y = \frac1n \mathbf{1}' y")


@cache
def multiple(*, intercept: bool = True) -> Context:
    """Without an intercept, SST and SSR are not centred."""
    context = _with_design(declaring(_with_noise(Context("multiple")), P), P, intercept=intercept)
    context = with_laws(context, errors_about(context, r"[X\beta]_i"))
    centred = r"({0} - \bar y \mathbf{{1}})" if intercept else "{0}"
    total, explained = centred.format("y"), centred.format(r"\hat y")
    context = defining(
        context,
        r"\epsilon = y - X\beta",
        r"\hat\beta = (X'X)^{-1} X' y",
        r"H = X (X'X)^{-1} X'",
        r"\hat y = X \hat\beta",
        r"e = y - \hat y",
        r"h_i = H_{ii}",
        f"SST = {total}'{total}",
        f"SSR = {explained}'{explained}",
        r"SSE = e'e",
    )
    ones = ", including a column of ones" if intercept else ""
    model = (
        f"y = Xβ + ε, with X a fixed n×p matrix of full rank{ones}, "
        "and independent errors of mean 0 and variance σ²."
    )
    context = saying(aliasing(context, {r"\hat\beta": r"b \hat\beta_{OLS} \hat\beta_{ols}"}), model)
    return _with_anova(context, "n - p", "p - 1" if intercept else "p")


def _with_bernoulli(context: Context, predictor: str, parameters: str) -> Context:
    context = defining(
        context,
        f"p_i = expit({predictor})",
        rf"\ell({parameters}) = \sum [y_i ({predictor}) - \log(1 + \exp({predictor}))]",
        rf"L({parameters}) = \exp(\ell({parameters}))",
    )
    law = IndependentRows((Y,), ROW, (read_expression("p_i", context),), family="bernoulli")
    context = replace(context, aliases=(*context.aliases, (Name("pi"), Name("p"))))
    return aliasing(with_laws(context, law), {"ell": "l"})


@cache
def logistic() -> Context:
    context = declaring(replace(columns(), name="logistic"), "beta_0", "beta_1")
    predictor = r"\beta_0 + \beta_1 x_i"
    context = _with_bernoulli(context, predictor, r"\beta_0, \beta_1")
    model = "The yᵢ are independent Bernoulli(pᵢ), with logit pᵢ = β₀ + β₁xᵢ."
    return saying(defining(context, rf"\eta_i = {predictor}"), model, _LIKELIHOOD)


@cache
def logistic_matrix() -> Context:
    context = _with_design(Context("logistic"), LOGISTIC_COLUMNS, intercept=True)
    context = defining(
        _with_bernoulli(declaring(context, LOGISTIC_COLUMNS), r"x_i'\beta", r"\beta"),
        r"\eta = X\beta",
        r"p = [expit(x_i'\beta)]_{i=1}^n",
        r"W = diag(p_i (1 - p_i))",
    )
    model = "The yᵢ are independent Bernoulli(pᵢ), with logit pᵢ = xᵢ′β; X is n×K, with rows xᵢ′."
    return saying(context, model, _LIKELIHOOD)


_LIKELIHOOD = "ℓ is the log-likelihood."


def _autoregression(name: str, equation: str, order: Expr, *coefficients: str) -> Context:
    context = requiring(declaring(Context(name), "sigma", *coefficients), "sigma > 0")
    values = tuple(read_expression(text, context) for text in coefficients)
    law = Autoregression(X, EPSILON, symbol("sigma") ** 2, Name("gamma"), order, symbol("j"))
    law = replace(law, coefficient=values[0]) if order == P else replace(law, coefficients=values)
    context = defining(with_laws(context, law), r"\rho_k = \gamma_k/\gamma_0")
    spellings = {"x": "y Y", "epsilon": "w e u Z", "sigma": "sigma_epsilon sigma_w sigma_e sigma_u"}
    return saying(
        aliasing(ranging(context, "tkh", None, None), spellings),
        f"{equation} is stationary with mean 0; εₜ has variance σ² and is independent of the past.",
    )


@cache
def ar1() -> Context:
    context = _autoregression("ar1", "xₜ = φxₜ₋₁ + εₜ", ONE, "phi")
    return aliasing(requiring(context, "-1 < phi < 1", _STATIONARY), {"phi": "phi_1"})


@cache
def ar2() -> Context:
    context = _autoregression("ar2", "xₜ = φ₁xₜ₋₁ + φ₂xₜ₋₂ + εₜ", TWO, "phi_1", "phi_2")
    for inequality in ("phi_1 + phi_2 < 1", "phi_2 - phi_1 < 1", "-1 < phi_2 < 1"):
        context = requiring(context, inequality, _STATIONARY)
    return context


@cache
def ar() -> Context:
    context = declaring(_autoregression("ar", "xₜ = φ₁xₜ₋₁ + … + φₚxₜ₋ₚ + εₜ", P, "phi_j"), P)
    return requiring(context, "gamma_0 > 0", _STATIONARY)


_STATIONARY = "the series is stationary"
_BUILDERS: dict[str, Callable[[], Context]] = {
    "general": general,
    "sample": sample,
    "simple": simple,
    "multiple": multiple,
    "logistic": logistic,
    "logistic-matrix": logistic_matrix,
    "ar1": ar1,
    "ar2": ar2,
    "ar": ar,
}
