"""Least squares."""

from derive.codegen.library.routines import meaning, module, result, routine
from derive.steps import rules as r

_B = r"b: \hat\beta"

MODULES = (
    module(
        "sse-minimization",
        routine("s_xx", meaning("S_xx"), "x_i", r"\bar x"),
        routine("s_xy", meaning("S_xy"), "x_i", "y_i", r"\bar x", r"\bar y"),
        routine("slope", result("b_1"), "S_xy", "S_xx"),
        routine("intercept", result("b_0"), r"\bar y", "b_1", r"\bar x"),
    ),
    module(
        "normal-equations",
        routine("coefficients", result("beta"), "Xty: X'y", "solve: (X'X)^{-1}"),
        routine("residuals", meaning("e"), "y", "X", _B),
    ),
    module(
        "anova-identity",
        routine("fitted", meaning(r"\hat y"), "X", _B),
        routine("error_sum", meaning("SSE"), "e"),
        routine(
            "error_sum_from_products",
            meaning("SSE"),
            "yty: y'y",
            _B,
            "Xty: X'y",
            rules=(
                r.unfold("e"),
                r.unfold(r"\hat y"),
                r.expand(),
                r.transposes(),
                r.merge_transposes(),
                r.fold("X'y").term(-1),
                r.collect(),
            ),
        ),
        routine("total_sum", result("SST"), "SSR", "SSE"),
    ),
    module(
        "weighted-least-squares",
        routine("weighted", result("transformed response"), "y_i", "w_i"),
    ),
    module(
        "multivariate-regression",
        routine("residual_covariance", result("residual covariance"), "E", "n", "p"),
    ),
    module("gauss-newton", routine("step", result("step"), "r", "solve: (J'J)^{-1} J'")),
)
