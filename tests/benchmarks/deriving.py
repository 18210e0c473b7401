"""Deriving, in Python."""

from statistics import median

import derive
from tests.benchmarks.timing import once, shown

MODELS = {
    "least_squares": [
        "y_i = b x_i^2",
        "y_i = a + b log(x_i)",
        "y_i = a exp(b x_i)",
        "y_i = a + b x_i + c z_i",
    ],
    "maximum_likelihood": [
        "x_i ~ Exponential(lambda)",
        "x_i ~ Geometric(p)",
        "x_i ~ Normal(mu, sigma^2)",
        "y_i ~ Poisson(exp(a + b x_i))",
    ],
    "method_of_moments": ["x_i ~ Uniform(0, theta)", "x_i ~ Beta(a, b)"],
}


def rows():
    yield "Job", "Time"
    derive.maximum_likelihood("x_i ~ Poisson(lambda)")  # pays for the imports
    for method, models in MODELS.items():
        for model in models:
            yield f"`{method}({model!r})`", shown(once(lambda: getattr(derive, method)(model)))
    seconds = {name: once(lambda: derive.topic(name)) for name in derive.topics()}
    slowest = max(seconds, key=seconds.get)
    yield "The median topic", shown(median(seconds.values()))
    yield f"The slowest topic, `{slowest}`", shown(seconds[slowest])
    yield f"All {len(seconds)} topics", shown(sum(seconds.values()))
