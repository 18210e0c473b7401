"""Maximum likelihood and the method of moments, for a typed model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.api.derivation import Derivation
from derive.api.result import recorded
from derive.core.errors import ModelError, OutOfReachError
from derive.steps import record
from derive.steps.checking import StepError

if TYPE_CHECKING:
    from derive.methods.sampling import SampleModel

Listed: TypeAlias = str | Sequence[Any] | None


@recorded
def maximum_likelihood(model: Any, *, params: Listed = None, assume: Listed = None) -> Derivation:
    """The estimator of a named family, `x_i ~ Poisson(lambda)`, or of a density, `f(x) = …`.

    Indexed names are data columns. Without `params`, every other name in the model is a parameter.
    """
    from derive.methods.likelihood.procedure import likelihood_derivation

    return _derived(likelihood_derivation, model, params, assume)


@recorded
def method_of_moments(model: Any, *, params: Listed = None, assume: Listed = None) -> Derivation:
    """The estimator that matches one raw moment for each parameter of a family or a density."""
    from derive.methods.moments import moments_derivation

    return _derived(moments_derivation, model, params, assume)


def _derived(
    method: Callable[["SampleModel"], record.Derivation], model: Any, params: Listed, assume: Listed
) -> Derivation:
    from derive.methods.sample_reading import read_sample_model

    try:
        return Derivation(method(read_sample_model(model, params, assume)))
    except (StepError, OutOfReachError) as error:
        raise ModelError(
            f"This model is out of reach: {str(error).splitlines()[0]}. Try stating the sign of "
            "each name in the assumptions, or a simpler way to write the model."
        ) from None
