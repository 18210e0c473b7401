"""Fit and diagnostics."""

from derive.codegen.library.routines import module, result, routine, when
from derive.steps import rules as r

MODULES = (
    module(
        "r-squared",
        routine("r_squared", result("R^2"), "SSR", "SST"),
        routine("adjusted", result("adjusted R^2"), "SSE", "SST", "df_E", "df_T"),
    ),
    module(
        "leverage",
        routine(
            "leverage",
            when(result("h_ii in matrices"), "(X'X)^{-1} = I"),
            "X",
            rules=(r.to_sums(),),
        ),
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
            when(result("extra sum of squares"), r"(\tilde Z' \tilde Z)^{-1} = I"),
            r"u: \tilde Z' y",
        ),
        routine("f_statistic", result("F"), "SS: SSE_R - SSE_F", "q", "MSE"),
    ),
    module(
        "collinearity",
        routine("variance_inflation", result("VIF from the inverse"), "S: S_{jj}", "c: c_{jj}"),
    ),
)
