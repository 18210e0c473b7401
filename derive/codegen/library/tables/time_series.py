"""Time series."""

from derive.codegen.library.routines import meaning, module, one_term, result, routine, solved

_VARIANCE, _SOLVE = r"sigma2: \sigma^2", r"solve: \Gamma^{-1}"

MODULES = (
    module(
        "yule-walker",
        routine(
            "autocovariance",
            result("sample autocovariance"),
            r"lagged_products: \sum_{t=1}^{n-k} (x_t - \bar x)(x_{t+k} - \bar x)",
            "n",
        ),
        routine("autocorrelation", meaning(r"\rho_k"), r"gamma_k: \gamma_k", r"gamma_0: \gamma_0"),
        routine("coefficients", result("phi"), r"\gamma", _SOLVE),
        routine("noise_variance", result("sigma^2"), r"gamma_0: \gamma_0", r"\phi", r"\gamma"),
        routine("covariance", result("Cov(phi)"), _VARIANCE, "n", _SOLVE),
    ),
    module(
        "ar-forecast",
        routine("next_value", result("forecast"), "c", r"\phi_j", "past: z_{t-j}"),
        routine("constant", solved(result("mean"), "c"), r"\mu", r"\phi_j"),
        routine("process_mean", result("mean"), "c", r"\phi_j"),
        routine("added_variance", one_term(result("error variance")), _VARIANCE, r"\psi_j"),
    ),
    module(
        "autocorrelated-errors",
        routine("durbin_watson", result("Durbin-Watson"), "e_t"),
        routine("lag_one_slope", result("rho"), "e_t"),
        routine(
            "quasi_difference", result("quasi-difference"), "y_t", "previous: y_{t-1}", r"\rho"
        ),
        routine("first_row", result("first row"), "y_1: y_1", r"\rho"),
    ),
)
