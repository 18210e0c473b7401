"""From a model to its whole derivation, by the route that suits it."""

from derive.core.errors import ModelError
from derive.methods.likelihood.engine import WHY, maximise
from derive.methods.likelihood.vector import vector_derivation
from derive.methods.sampling import SampleModel
from derive.steps.record import Derivation
from derive.steps.working import Working


def likelihood_derivation(model: SampleModel) -> Derivation:
    if model.family and model.family.count and model.varies(model.arguments[0]):
        raise ModelError("The number of trials must be known. Leave it out of the parameters.")
    if model.predictor:
        return vector_derivation(model)
    work = Working(f"Maximum likelihood for {model.name}", model.context, why=WHY)
    return model.finish(work, maximise(work, model))
