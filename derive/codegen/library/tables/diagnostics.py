"""Fit and diagnostics."""

from derive.codegen.library.routines import module, result, routine

MODULES = (
    module(
        "r-squared",
        routine("r_squared", result("R^2"), "SSR", "SST"),
        routine("adjusted", result("adjusted R^2"), "SSE", "SST", "df_E", "df_T"),
    ),
    module(
        "leverage",
        routine("leverage", result("h_ii from QR"), "Q"),
        routine("standardized", result("standardized residual"), "e_i", "h_{ii}", "s"),
    ),
    module(
        "leave-one-out",
        routine("deleted_error_sum", result("deleted SSE"), "SSE", "e_i", "h_i"),
        routine("cooks_distance", result("Cook's distance"), "r_i", "h_i", "p"),
    ),
    module(
        "partial-regression",
        routine(
            "extra_sum",
            result("extra sum of squares"),
            r"u: \tilde Z' y",
            r"solve: (\tilde Z' \tilde Z)^{-1}",
        ),
        routine("f_statistic", result("F"), "SS: SSE_R - SSE_F", "q", "MSE"),
    ),
    module(
        "collinearity",
        routine("variance_inflation", result("VIF from the inverse"), "S: S_{jj}", "c: c_{jj}"),
    ),
)
