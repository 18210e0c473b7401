"""What linear and nonlinear least-squares fits have in common."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.generated import error_variance, normal_mle, prediction
from numeric.inference import NAN, LikelihoodEstimates, Prediction, interval
from numeric.inputs import floats, positive_weights
from numeric.primitives import Array


def normal_log_likelihood(sse: float, n: int, weights: Array | None) -> float:
    if not sse:
        return NAN
    change_of_scale = 0.0 if weights is None else np.log(weights).sum() / 2
    return float(normal_mle.maximum_log_likelihood(sse, n) + change_of_scale)


@dataclass(frozen=True, eq=False)
class SquaresFit(LikelihoodEstimates):
    df: int
    sse: float

    @property
    def perfect(self) -> bool:
        """Whether the residuals are only rounding. Then SSE is 0, and every test is undefined."""
        return self.sse == 0

    @property
    def mse(self) -> float:
        if not self.df:
            return NAN
        return float(error_variance.mean_square_error(self.sse, self.n, len(self.coef)))

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.mse))

    def _prediction(
        self, mean: Array, h: Array, level: float, weights: ArrayLike, extrapolates: Array | None
    ) -> Prediction:
        given = floats(weights, "weights")
        w = positive_weights(np.full(len(mean), given) if given.ndim == 0 else given, len(mean))
        se = np.sqrt(prediction.mean_variance(self.mse, h))
        se_new = np.sqrt(prediction.new_variance(self.mse, h, w))
        confidence, new = (interval(mean, error, level, self.df) for error in (se, se_new))
        return Prediction(mean, se, confidence, new, extrapolates, level)
