"""Logistic regression."""

from derive.codegen.library.forms import entrywise, with_complement
from derive.codegen.library.routines import meaning, module, result, routine, when
from derive.steps import rules as r

_ETA, _Q = r"eta: x_i'\beta", "q: 1 - p_i"
_P_K, _Q_K = "p_k: p_{ik}", "q_k: 1 - p_{ik}"

MODULES = (
    module(
        "logistic",
        routine("linear_predictor", meaning(r"\eta"), "X", r"\beta"),
        routine("probability", meaning("p_i"), _ETA),
        routine("log_likelihood", result("log-likelihood in matrices"), "y_i", _ETA),
        routine(
            "gradient",
            result("gradient"),
            *("X", "y_i", "p_i", _Q),
            rules=(entrywise(), with_complement("p_i")),
        ),
        routine("hessian", result("Hessian"), "X", "p_i", _Q),
        routine(
            "newton_step",
            result("Newton step in matrices"),
            "gradient: X'(y - p)",
            "solve: (X'WX)^{-1}",
        ),
    ),
    module(
        "odds-ratio",
        routine("odds_ratio", result("odds ratio"), r"\beta_1"),
        routine("median_point", result("median point"), r"\beta_0", r"\beta_1"),
        routine("in_base", result("other base"), r"\beta_1", "base: b"),
    ),
    module(
        "grouped-logistic",
        routine("log_likelihood", result("log-likelihood"), "y_i", "m_i", _ETA),
        routine(
            "gradient",
            result("gradient"),
            *("X", "y_i", "m_i", "p_i", _Q),
            rules=(with_complement("p_i"),),
        ),
        routine("hessian", result("Hessian"), "X", "m_i", "p_i", _Q, rules=(r.to_matrices(),)),
        routine("empirical_logit", result("empirical logit"), "y_i", "m_i", "c"),
        routine(
            "empirical_logit_variance", result("variance of the empirical logit"), "y_i", "m_i", "c"
        ),
    ),
    module(
        "multinomial",
        routine("probabilities", result("probabilities"), r"\eta_{ij}"),
        routine("log_likelihood", result("log-likelihood"), "y_{ik}", r"\eta_{ik}"),
        routine(
            "gradient",
            result("gradient"),
            *("X", "y_k: y_{ik}", _P_K, _Q_K),
            rules=(with_complement("p_{ik}"),),
        ),
        routine(
            "diagonal_block",
            when(result("Hessian"), r"\delta_{kl} = 1", "l = k"),
            *("X", _P_K, _Q_K),
            rules=(r.to_matrices(),),
        ),
        routine(
            "off_diagonal_block",
            when(result("Hessian"), r"\delta_{kl} = 0"),
            *("X", _P_K, "p_l: p_{il}"),
            rules=(r.pull_constants(), r.to_matrices()),
        ),
    ),
    module("irls", routine("covariance", result("Cov(beta)"), "solve: (X'WX)^{-1}")),
)
