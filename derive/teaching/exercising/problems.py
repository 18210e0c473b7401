"""What each topic asks a student to work out from data."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from derive.teaching.exercising import samples
from derive.teaching.exercising.samples import Sample


@dataclass(frozen=True)
class Ask:
    """A root or a logarithm is not `round`, whatever the data."""

    words: str
    formula: str
    round: bool = True


@dataclass(frozen=True)
class Problem:
    """`{lambda}` in the words stands for the sample's constant of that name."""

    draw: Callable[[Random], Sample]
    words: str
    asks: tuple[Ask, ...]
    context: str = "simple"
    let: tuple[str, ...] = ()


_SXX, _SXY, _SYY = (Ask(f"$S_{{{pair}}}$", f"S_{pair}") for pair in ("xx", "xy", "yy"))
_SLOPE, _INTERCEPT = Ask("the slope", "b_1"), Ask("the intercept", "b_0")
_SST, _SSR, _SSE, _MSR, _MSE = (Ask(name, name) for name in ("SST", "SSR", "SSE", "MSR", "MSE"))
_R, _R2, _F = Ask("the correlation $r$", "r"), Ask("$R^2$", "R^2"), Ask("the $F$ statistic", "F")
_MEAN, _S2 = Ask(r"the mean $\bar x$", "xbar"), Ask("the sample variance $s^2$", "s^2")
_H11, _E1 = Ask("the leverage of the first point", "h_{1,1}"), Ask("its residual", "e_1")
_ODDS = Ask("the odds of $y = 1$ at $x = 0$", "b/a"), Ask("the odds at $x = 1$", "d/c")
_ODDS_RATIO = Ask("the odds ratio", "(a d)/(b c)")
_LAGS = (
    r"g_0 = \frac1n \sum (x_i - \bar x)^2",
    r"g_1 = \frac1n \sum_{i=2}^n (x_i - \bar x)(x_{i-1} - \bar x)",
)
_PHI = Ask(r"the Yule–Walker estimate of $\phi$", "g_1/g_0")
_Z = (r"\bar z = \frac1n \sum z_i", r"S_{xz} = \sum (x_i - \bar x)(z_i - \bar z)")

_LINE = "Fit a straight line of $y$ on $x$ by least squares."
_PLANE = "Fit $y = b_0 + b_1 x + b_2 z$ by least squares."
_SAMPLE = "These values are a random sample."
_PAIRS = "These pairs are a random sample."
_COUNTS = "The table counts cases by $x$ and by $y$."
_LOGISTIC = rf"{_COUNTS} The model is $\operatorname{{logit}} P(y = 1) = \beta_0 + \beta_1 x$."
_SERIES = "Fit an AR(1) model to this series. Autocovariances subtract the mean and divide by $n$."


def _line(*asks: Ask) -> Problem:
    return Problem(samples.line, _LINE, asks)


def _pairs(*asks: Ask) -> Problem:
    return Problem(samples.pairs, _PAIRS, asks, "sample")


def _sample(*asks: Ask, words: str = _SAMPLE) -> Problem:
    return Problem(samples.one_column, words, asks, "sample")


def _counts(words: str, *asks: Ask) -> Problem:
    return Problem(samples.two_by_two, words, asks, "general")


def _coefficients(*numbers: int) -> tuple[Ask, ...]:
    return tuple(Ask(f"$b_{k}$", f"b_{k}") for k in numbers)


PROBLEMS = {
    "sse-minimization": _line(_SXX, _SXY, _SLOPE, _INTERCEPT, _SSE),
    "normal-equations": Problem(samples.plane, _PLANE, (*_coefficients(0, 1, 2), _SSE), "multiple"),
    "anova-identity": _line(_SLOPE, _SST, _SSR, _SSE),
    "two-regression-lines": Problem(
        samples.line,
        "Fit both regression lines by least squares.",
        (
            Ask("the slope of $y$ on $x$", "b_1"),
            Ask("the slope of $x$ on $y$", "S_xy/S_yy"),
            Ask("$r^2$", "r^2"),
        ),
    ),
    "through-origin": Problem(
        samples.line,
        "Fit $y = bx$, a line through the origin, by least squares.",
        (Ask("the slope", "c"), Ask("the sum of the residuals", "sum(y_i - c x_i)")),
        let=("c = sum(x_i y_i)/sum(x_i^2)",),
    ),
    "polynomial": Problem(
        samples.parabola,
        "Fit the parabola $y = b_0 + b_1 x + b_2 x^2$ by least squares.",
        (*_coefficients(0, 1, 2), _SSE),
        "multiple",
    ),
    "exponential-fit": Problem(
        samples.growth,
        r"Fit $y = a e^{bx}$ by least squares on $\log y$.",
        (Ask("the growth factor $e^b$", "exp(c)"), Ask("$a$", "exp(zbar - c xbar)")),
        let=("z_i = log(y_i)", *_Z, "c = S_xz/S_xx"),
    ),
    "log-transforms": Problem(
        samples.power_law,
        r"Fit a straight line of $\log y$ on $\log x$.",
        (Ask("the elasticity", "c"), Ask("the factor by which $y$ grows when $x$ doubles", "2^c")),
        let=(
            r"u_i = \log(x_i) - \frac1n \sum_j \log(x_j)",
            r"c = \sum u_i \log(y_i) / \sum u_i^2",
        ),
    ),
    "dummy-variables": Problem(
        samples.three_groups,
        "Fit $y = b_0 + b_1 u + b_2 v$, where $u$ marks group B and $v$ marks group C.",
        (*_coefficients(0, 1, 2), _SSE),
        "multiple",
    ),
    "interactions": Problem(
        samples.two_lines,
        "Fit $y = b_0 + b_1 x + b_2 d + b_3 x d$ by least squares.",
        (*_coefficients(1, 2, 3), Ask("the slope where $d = 1$", "b_1 + b_3")),
        "multiple",
    ),
    "weighted-least-squares": Problem(
        samples.weighted_line,
        "Fit a straight line of $y$ on $x$, with the weights $w$.",
        (
            Ask("the weighted mean of $x$", "m"),
            Ask("the slope", "c"),
            Ask("the intercept", "sum(w_i y_i)/sum(w_i) - c m"),
        ),
        let=("m = sum(w_i x_i)/sum(w_i)", "c = sum(w_i (x_i - m) y_i)/sum(w_i (x_i - m)^2)"),
    ),
    "ridge": Problem(
        samples.penalised_line,
        r"Centre $x$ and $y$, without scaling them, and fit a slope with $\lambda = {lambda}$.",
        (Ask("the least-squares slope", "b_1"), Ask("the ridge slope", "S_xy/(S_xx + lambda)")),
    ),
    "multivariate-regression": Problem(
        samples.two_responses,
        "Fit straight lines of both $y$ and $z$ on $x$.",
        (
            Ask("the slope for $y$", "b_1"),
            Ask("the slope for $z$", "S_xz/S_xx"),
            Ask("the residuals' covariance, with divisor $n - 2$", "sum(e_i z_i)/(n - 2)"),
        ),
        let=_Z,
    ),
    "gauss-newton": Problem(
        samples.slow_growth,
        "Fit $y = e^{bx}$ by Gauss–Newton, starting from $b = 0$.",
        (
            Ask("SSE at the start", "sum((y_i - 1)^2)"),
            Ask("$b$ after one full step", "sum(x_i (y_i - 1))/sum(x_i^2)"),
        ),
    ),
    "r-squared": _line(_SST, _SSE, _R2, Ask("adjusted $R^2$", "1 - MSE/(SST/(n - 1))")),
    "hat-matrix": _line(
        Ask("$h_{11}$", "h_{1,1}"),
        Ask("$h_{12}$", "h_{1,2}"),
        Ask(r"the trace of $\mathbf{H}$", "sum(h_ii)"),
        Ask(r"$\hat y_1$", "yhat_1"),
    ),
    "leverage": _line(
        _H11, _E1, _MSE, Ask("its standardized residual", "e_1/sqrt(MSE (1 - h_{1,1}))", False)
    ),
    "leave-one-out": _line(
        _H11, _E1, Ask("its residual from the line fitted without it", "e_1/(1 - h_{1,1})")
    ),
    "partial-regression": Problem(
        samples.plane,
        _PLANE,
        (
            *_coefficients(2),
            _SSE,
            Ask("the sum of squares that $z$ adds to $x$", "b_2^2/[(X'X)^{-1}]_{3,3}"),
        ),
        "multiple",
    ),
    "collinearity": Problem(
        samples.plane,
        "A model has the two predictors $x$ and $z$.",
        (Ask("$R^2$ of $z$ on $x$", "q"), Ask("the variance inflation factor", "1/(1 - q)")),
        let=(*_Z, "q = S_xz^2/(S_xx sum((z_i - zbar)^2))"),
    ),
    "slope-distribution": _line(
        _SLOPE,
        _MSE,
        Ask("the estimated variance of the slope", "MSE/S_xx"),
        Ask("the estimated variance of the intercept", "MSE (1/n + xbar^2/S_xx)"),
    ),
    "ols-covariance": Problem(
        samples.plane,
        _PLANE,
        (*_coefficients(2), _MSE, Ask("the estimated variance of $b_2$", "MSE [(X'X)^{-1}]_{3,3}")),
        "multiple",
    ),
    "error-variance": _line(_SLOPE, _SSE, Ask(r"the unbiased estimate of $\sigma^2$", "MSE")),
    "gauss-markov": Problem(
        samples.line,
        "A rival estimates the slope from the first and last points alone.",
        (
            Ask("the least-squares slope", "b_1"),
            Ask("the rival's slope", "(y_n - y_1)/(x_n - x_1)"),
            Ask("the rival's variance over that of least squares", "2 S_xx/(x_n - x_1)^2"),
        ),
    ),
    "t-and-f": _line(_MSR, _MSE, _F, Ask("the slope's $t$ statistic", "b_1/sqrt(MSE/S_xx)", False)),
    "prediction": Problem(
        samples.line_and_point,
        _LINE + " A new case has $x = {x_0}$.",
        (
            Ask("its predicted value", "yhat_0"),
            _MSE,
            Ask("the estimated variance of the fitted mean there", "MSE q"),
            Ask("the estimated variance of the prediction's error", "MSE (1 + q)"),
        ),
        let=("q = 1/n + (x_0 - xbar)^2/S_xx",),
    ),
    "omitted-variable": Problem(
        samples.plane,
        "The response depends on $x$ and $z$, but $z$ is left out of the fit.",
        (
            Ask("the slope of $y$ on $x$ alone", "b_1"),
            Ask("the slope of $z$ on $x$", "S_xz/S_xx"),
            Ask("the first slope's bias, if the true coefficient of $z$ is 3", "3 S_xz/S_xx"),
        ),
        let=_Z,
    ),
    "sample-mean": _sample(_MEAN, _S2, Ask("the estimated variance of the mean", "s^2/n")),
    "sample-variance": _sample(_MEAN, _SXX, _S2),
    "bias-variance": _sample(
        Ask(r"the unbiased estimate of $\sigma^2$", "s^2"),
        Ask("the maximum-likelihood estimate", "S_xx/n"),
        Ask("the multiple of $S_{xx}$ with the least mean squared error", "S_xx/(n + 1)"),
        words="These values are a random sample from a normal population.",
    ),
    "normal-mle": Problem(
        samples.line,
        "Fit a straight line with normal errors by maximum likelihood.",
        (_SLOPE, _INTERCEPT, Ask(r"the estimate of $\sigma^2$", "SSE/n")),
    ),
    "cramer-rao": _sample(
        Ask(r"the maximum-likelihood estimate of $\lambda$", "xbar"),
        Ask("the sample's information at that estimate", "n/xbar"),
        Ask("the Cramér–Rao bound there", "xbar/n"),
        words=r"These counts are a random sample from a Poisson distribution with mean $\lambda$.",
    ),
    "pearson": _pairs(_SXX, _SYY, _SXY, _R),
    "correlation-test": _pairs(
        _R, Ask(r"the $t$ statistic for $\rho = 0$", "r sqrt(n - 2)/sqrt(1 - r^2)", False)
    ),
    "fisher-z": _pairs(
        _R,
        Ask("Fisher's $z$", "atanh(r)", False),
        Ask("the approximate variance of $z$", "1/(n - 3)"),
    ),
    "bivariate-normal": _pairs(
        _R,
        Ask("the estimated slope of the mean of $y$ given $x$", "r s_y/s_x"),
        Ask("the variance of $y$ given $x$, as $s_y^2(1 - r^2)$", "s_y^2 (1 - r^2)"),
    ),
    "spearman": Problem(
        samples.ranks,
        "Two judges rank five entries.",
        (Ask(r"$\sum d_i^2$", "sum((x_i - y_i)^2)"), Ask("Spearman's coefficient", "r")),
    ),
    "point-biserial": Problem(
        samples.two_groups,
        "The column $x$ marks two groups.",
        (
            Ask("the mean of group 1 less that of group 0", "b_1"),
            _SYY,
            Ask("the point-biserial correlation", "r", False),
        ),
    ),
    "chi-square": _counts(
        _COUNTS,
        Ask("the first cell's expected count under independence", "(a + b)(a + c)/(a + b + c + d)"),
        Ask(
            r"$\chi^2$, without Yates's correction",
            "(a + b + c + d)(a d - b c)^2/((a + b)(c + d)(a + c)(b + d))",
        ),
    ),
    "tetrachoric": _counts(
        _COUNTS,
        _ODDS_RATIO,
        Ask("the cosine approximation", "cos(pi/(1 + sqrt(a d/(b c))))", False),
    ),
    "yule-walker": Problem(
        samples.series,
        _SERIES,
        (_MEAN, Ask(r"$\hat\gamma_0$", "g_0"), Ask(r"$\hat\gamma_1$", "g_1"), _PHI),
        "sample",
        _LAGS,
    ),
    "ar-forecast": Problem(
        samples.series,
        _SERIES,
        (
            _PHI,
            Ask("the forecast one step ahead", "xbar + (g_1/g_0)(x_n - xbar)"),
            Ask("the forecast two steps ahead", "xbar + (g_1/g_0)^2 (x_n - xbar)"),
        ),
        "sample",
        _LAGS,
    ),
    "autocorrelated-errors": Problem(
        samples.line,
        f"{_LINE} The rows are in order of time.",
        (_SLOPE, _SSE, Ask("the Durbin–Watson statistic", "sum_{i=2}^n (e_i - e_{i-1})^2/SSE")),
    ),
    "logistic": _counts(
        _LOGISTIC,
        Ask(r"the score for $\beta_0$ at $\beta_0 = \beta_1 = 0$", "b + d - (a + b + c + d)/2"),
        Ask(r"the score for $\beta_1$ there", "d - (c + d)/2"),
        Ask("the fitted probability at $x = 1$", "d/(c + d)"),
        Ask(r"the estimate of $e^{\beta_1}$", _ODDS_RATIO.formula),
    ),
    "odds-ratio": _counts(
        _LOGISTIC, *_ODDS, _ODDS_RATIO, Ask(r"$\hat\beta_1$", "log((d/c)/(b/a))", False)
    ),
    "grouped-logistic": _counts(
        _LOGISTIC,
        *_ODDS,
        Ask("the estimated variance of the log odds at $x = 1$, with nothing added", "1/c + 1/d"),
    ),
    "irls": _counts(
        _LOGISTIC + r" Start from $\beta_0 = \beta_1 = 0$.",
        Ask(r"$\beta_0$ after one step", "(b/(a + b) - 1/2)/(1/4)"),
        Ask(r"$\beta_1$ after one step", "(d/(c + d) - b/(a + b))/(1/4)"),
    ),
    "multinomial": Problem(
        samples.two_by_three,
        f"{_COUNTS} Fit a multinomial logit of $y$ on $x$, with class 1 as the baseline.",
        (
            Ask("the fitted probability of class 3 at $x = 1$", "g/(d + f + g)"),
            Ask("$e$ to the power of class 2's intercept", "b/a"),
            Ask("$e$ to the power of class 2's slope", "(f/d)/(b/a)"),
        ),
        "general",
    ),
    "ordinal": Problem(
        samples.two_by_three,
        f"{_COUNTS} Proportional odds would make the last two answers equal in the population.",
        (
            Ask(r"the odds of $y \le 1$ at $x = 0$", "a/(b + c)"),
            Ask("those odds over the same odds at $x = 1$", "(a/(b + c))/(d/(f + g))"),
            Ask(r"the same ratio for $y \le 2$", "((a + b)/c)/((d + f)/g)"),
        ),
        "general",
    ),
}
