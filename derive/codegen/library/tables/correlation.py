"""Correlation."""

from derive.codegen.library.forms import separate_roots
from derive.codegen.library.routines import module, result, routine

MODULES = (
    module(
        "pearson",
        routine("correlation", result("r"), "S_xy", "S_xx", "S_yy", rules=(separate_roots(),)),
    ),
    module(
        "correlation-test",
        routine("t_statistic", result("t"), "r", "unexplained: 1 - r^2", "n"),
    ),
    module(
        "fisher-z",
        routine("z", result("z"), "r"),
        routine("correlation", result("r"), "z"),
        routine("standard_error", result("se(z)"), "n"),
    ),
    module(
        "chi-square",
        routine("expected", result("expected count"), "R_i", "C_j", "N"),
        routine("statistic", result("chi^2"), "observed: O_{ij}", "expected: E_{ij}"),
        routine("cramers_v", result("V"), "chi2: X^2", "N", "k"),
    ),
    module("tetrachoric", routine("cosine", result("cosine formula"), *"abcd")),
)
