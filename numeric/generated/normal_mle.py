"""Maximum likelihood with normal errors: `derive show normal-mle`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def maximum_log_likelihood(SSE: Value, n: Value) -> Value:
    """ℓ̂ = −n(log(2π SSE/n) + 1)/2, by the result “maximum”."""
    return -(n * (np.log(2 * np.pi * SSE / n) + 1) / 2)
