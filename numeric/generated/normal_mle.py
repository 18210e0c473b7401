"""Formulas of the topic normal-mle.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def maximum_log_likelihood(SSE: Value, n: Value) -> Value:
    """ℓ = −(n/2)(log(2π SSE/n) + 1)."""
    return -n * (np.log(2 * np.pi * SSE / n) + 1) / 2
