"""Sampling theory and estimator theory."""

from derive.codegen.library.routines import module, result, routine

_VARIANCE, _LEVERAGE = r"sigma2: \sigma^2", "h_0: x_0'(X'X)^{-1} x_0"
_ESTIMATE, _ERROR = r"b: \hat\beta_k", r"se: se(\hat\beta_k)"

MODULES = (
    module(
        "ols-covariance",
        routine("covariance", result("Cov(beta)"), _VARIANCE, "solve: (X'X)^{-1}"),
    ),
    module("error-variance", routine("mean_square_error", result("s^2"), "SSE", "n", "p")),
    module(
        "t-and-f",
        routine("pivot", result("t"), _ESTIMATE, r"\beta_k", _ERROR),
        routine("lower_limit", result("lower limit"), _ESTIMATE, "t: t^*", _ERROR),
        routine("upper_limit", result("upper limit"), _ESTIMATE, "t: t^*", _ERROR),
    ),
    module(
        "prediction",
        routine("mean_variance", result("Var(mean) in matrices"), _VARIANCE, _LEVERAGE),
        routine("new_variance", result("Var(new) with a weight"), _VARIANCE, _LEVERAGE, "w_0"),
    ),
    module("normal-mle", routine("maximum_log_likelihood", result("maximum"), "SSE", "n")),
)
