"""The theorems that a derivation may cite without proof. Nothing else is taken on trust."""

from dataclasses import dataclass
from enum import Enum

from derive.steps import premises


@dataclass(frozen=True)
class _Cited:
    title: str
    says: str
    fits: premises.Check = premises.none_needed


class Theorem(_Cited, Enum):
    NORMAL_COMBINATION = (
        "linear combinations of normal variables",
        "A linear function of jointly normal variables is normal.",
        premises.two_moments,
    )
    NORMAL_INDEPENDENCE = (
        "independence of normal variables",
        "Jointly normal variables that are uncorrelated are independent, and so are functions of"
        " them.",
        premises.uncorrelated,
    )
    QUADRATIC_FORM = (
        "Cochran's theorem",
        r"If $z$ is standard normal and $A$ is symmetric and idempotent, then $z'Az$ is $\chi^2$"
        r" with $\operatorname{tr} A$ degrees of freedom.",
        premises.projection,
    )
    RESIDUAL_LAW = (
        "the law of the residual sum of squares",
        "The topic t-and-f derives it for normal errors and any design.",
    )
    STUDENT_RATIO = (
        "Student's ratio",
        r"A standard normal variable over the root of an independent $\chi^2_k/k$ is $t_k$.",
        premises.normal_over_chi,
    )
    VARIANCE_RATIO = (
        "the variance ratio",
        r"The ratio of independent $\chi^2$ variables, each over its degrees of freedom, is $F$.",
        premises.chi_over_chi,
    )
    CENTRAL_LIMIT = (
        "the central limit theorem",
        "A mean of many independent terms with one law and a finite variance is nearly normal.",
        premises.two_moments,
    )
    DELTA_METHOD = (
        "the delta method",
        "A smooth function of an asymptotically normal estimator is asymptotically normal, with"
        " its variance multiplied by the squared derivative.",
        premises.squared_slope,
    )
    LIKELIHOOD_ASYMPTOTICS = (
        "the large-sample law of maximum likelihood",
        "In a regular model the estimator is asymptotically normal about the true value, with the"
        " inverse of the information as its variance.",
        premises.inverse_information,
    )
    MANN_WALD = (
        "the Mann–Wald theorem",
        "In a stationary autoregression with independent noise of one law, the estimates that solve"
        " the sample equations are asymptotically normal.",
    )
    CORRELATION_LAW = (
        "the large-sample law of a correlation",
        "For independent pairs from a bivariate normal law, $r$ is asymptotically normal.",
    )
    FISHER_EXPANSION = (
        "Fisher's expansion",
        r"For normal pairs, this is the variance of $z$ up to terms in $1/n^3$.",
    )
    SHEPPARD = (
        "Sheppard's theorem",
        "It gives the probability that two correlated standard normal variables are both positive.",
        premises.cut_at_zero,
    )
    PEARSON_CHI_SQUARE = (
        "Pearson's theorem",
        r"If the model holds, the statistic is asymptotically $\chi^2$. Its degrees of freedom are"
        " the number of cells, less one, less the number of parameters estimated.",
        premises.counted_freedom,
    )
    CRAMER_RAO = (
        "the Cramér–Rao inequality",
        "In a regular model no unbiased estimator has a variance below the inverse information.",
        premises.inverse_information,
    )
    SCORE_MEAN = (
        "the score identity",
        "In a regular model the score has mean zero at the true value.",
    )
    UNDER_THE_INTEGRAL = (
        "differentiation under the integral",
        "In a regular model, the mean of a statistic times the score is the derivative of the"
        " statistic's mean.",
    )
    MEDIAN = (
        "the median's property",
        "A sum of absolute deviations is least at the median.",
        premises.negative_coefficient,
    )
    STANDARD_INTEGRAL = ("a standard integral", "The value is in any table of integrals.")
    STANDARD_SERIES = ("a standard series", "The value is in any table of series.")
    STANDARD_MOMENTS = (
        "the moments of a standard distribution",
        "They are in any table of distributions.",
    )
