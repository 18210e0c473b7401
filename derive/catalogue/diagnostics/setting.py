"""The linear model that the topics of this chapter start from."""

from dataclasses import replace

from derive.contexts.building import without_definitions
from derive.contexts.standard import multiple
from derive.core.context import Context

DESIGN = (
    r"The model is $\mathbf{y} = \mathbf{X}\boldsymbol{\beta} + \boldsymbol{\varepsilon}$, where"
    " the fixed design has $n$ rows and $p$ independent columns."
)
ERRORS = r"The errors are uncorrelated, with mean zero and variance $\sigma^2$."


def design_with(*names: str, intercept: bool = False) -> Context:
    """The linear model with only these standard names, which leaves the other letters free."""
    return replace(without_definitions(multiple(intercept=intercept), *names), aliases=())
