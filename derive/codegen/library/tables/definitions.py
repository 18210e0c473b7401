"""Statistics that are merely defined. These are the only formulas that the table spells out."""

from derive.codegen.library.forms import with_complement
from derive.codegen.library.routines import defined, module, routine
from derive.contexts.building import declaring, matrix
from derive.core.context import Context
from derive.core.expr import symbol

_Q = symbol("q")
_NAMES = declaring(
    Context("definitions"),
    *("AIC", "BIC", "SS", "MS", "df", "CV", "LM", "S_xy", "ell", "ell_0", "ell_1", "m", "p", "y"),
    r"\bar y",
    *(matrix("d", _Q), matrix("V", _Q, _Q)),
)
_LOGLIK = r"loglik: \ell"

MODULES = (
    module(
        "",
        routine("aic", defined(r"AIC = 2k - 2\ell", _NAMES), _LOGLIK, "k"),
        routine("bic", defined(r"BIC = k \log n - 2\ell", _NAMES), _LOGLIK, "k", "n"),
        routine("sample_covariance", defined("s_xy = S_xy/(n - 1)", _NAMES), "S_xy", "n"),
        routine("mean_square", defined("MS = SS/df", _NAMES), "SS", "df"),
        routine("coefficient_of_variation", defined(r"CV = s/|\bar y|", _NAMES), "s", r"\bar y"),
        routine(
            "likelihood_ratio",
            defined(r"G = 2(\ell_1 - \ell_0)", _NAMES),
            r"loglik_1: \ell_1",
            r"loglik_0: \ell_0",
        ),
        routine(
            "saturated_log_likelihood",
            defined(r"\ell = c \log(c/n)", _NAMES),
            "counts: c",
            "total: n",
        ),
        routine("wald", defined("W = d' V^{-1} d", _NAMES), "d", "solve: V^{-1}"),
        routine("breusch_pagan", defined("LM = n R^2", _NAMES), "n", "R2: R^2"),
        routine(
            "pearson_residual",
            defined(r"r = (y - m p)/\sqrt{m p (1 - p)}", _NAMES),
            *("y", "m", "p", "q: 1 - p"),
            rules=(with_complement("p"),),
        ),
        routine(
            "unit_deviance",
            defined(
                r"D = 2(\ell_1 - \ell_0)",
                _NAMES,
                where=(
                    r"p = expit(\eta)",
                    r"\ell_1 = y \log(y/m) + (m - y) \log((m - y)/m)",
                    r"\ell_0 = y \log p + (m - y) \log(1 - p)",
                ),
            ),
            *("y", "m", r"\eta"),
        ),
    ),
)
