"""The Gauss–Newton method: `derive show gauss-newton`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Solve, Value


def step(r: Value, solve: Solve) -> Value:
    """δ̂ = (J′J)⁻¹J′r, by the result “step”.

    Here `solve(v)` is (J′J)⁻¹J′v.
    """
    return solve(r)
