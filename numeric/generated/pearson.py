"""Formulas of the topic pearson.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def correlation(S_xy: Value, S_xx: Value, S_yy: Value) -> Value:
    """r = S_xy/√(S_xx S_yy)."""
    return S_xy / (np.sqrt(S_xx) * np.sqrt(S_yy))
