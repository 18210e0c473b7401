"""The estimators and tests of a regression course, on arrays. See docs/numeric.md."""

from numeric.comparison import f_test, likelihood_ratio_test
from numeric.contingency import ChiSquare, Tetrachoric, chi_square, cramers_v, crosstab, tetrachoric
from numeric.correlation import (
    Correlation,
    correlation_matrix,
    covariance_matrix,
    pearson,
    point_biserial,
    spearman,
)
from numeric.errors import (
    CollinearityError,
    ConvergenceError,
    InputError,
    NumericError,
    SeparationError,
)
from numeric.extended import Extended
from numeric.fitters.binary import (
    Confusion,
    EmpiricalLogits,
    LogisticFit,
    empirical_logits,
    logistic,
)
from numeric.fitters.categorical import CategoricalFit, ManyClassFit
from numeric.fitters.gauss_newton import NonlinearFit, nonlinear
from numeric.fitters.linear import AnovaRow, Line, LinearFit, MultivariateFit, multivariate, ols
from numeric.fitters.many_classes import multinomial, ordinal
from numeric.fitters.serial_errors import SerialFit, ar1_errors
from numeric.fitters.series import (
    AutoregressiveFit,
    Correlogram,
    Forecast,
    acf,
    autoregression,
    pacf,
    yule_walker,
)
from numeric.fitters.squares import SquaresFit
from numeric.inference import Estimates, LikelihoodEstimates, Prediction, TestResult
from numeric.newton import Iterate, Maximum, maximize
from numeric.sample_tests import (
    anderson_darling,
    cramer_von_mises,
    jarque_bera,
    kolmogorov_smirnov,
    normality_tests,
    shapiro_wilk,
    sign_test,
    signed_rank_test,
    t_test,
)

__all__ = [
    "AnovaRow",
    "AutoregressiveFit",
    "CategoricalFit",
    "ChiSquare",
    "CollinearityError",
    "Confusion",
    "ConvergenceError",
    "Correlation",
    "Correlogram",
    "EmpiricalLogits",
    "Estimates",
    "Extended",
    "Forecast",
    "InputError",
    "Iterate",
    "LikelihoodEstimates",
    "Line",
    "LinearFit",
    "LogisticFit",
    "ManyClassFit",
    "Maximum",
    "MultivariateFit",
    "NonlinearFit",
    "NumericError",
    "Prediction",
    "SeparationError",
    "SerialFit",
    "SquaresFit",
    "TestResult",
    "Tetrachoric",
    "acf",
    "anderson_darling",
    "ar1_errors",
    "autoregression",
    "chi_square",
    "correlation_matrix",
    "covariance_matrix",
    "cramer_von_mises",
    "cramers_v",
    "crosstab",
    "empirical_logits",
    "f_test",
    "jarque_bera",
    "kolmogorov_smirnov",
    "likelihood_ratio_test",
    "logistic",
    "maximize",
    "multinomial",
    "multivariate",
    "nonlinear",
    "normality_tests",
    "ols",
    "ordinal",
    "pacf",
    "pearson",
    "point_biserial",
    "shapiro_wilk",
    "sign_test",
    "signed_rank_test",
    "spearman",
    "t_test",
    "tetrachoric",
    "yule_walker",
]
