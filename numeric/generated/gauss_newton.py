"""Formulas of the topic gauss-newton.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Solve, Value


def step(r: Value, solve: Solve) -> Value:
    """δ = −(J′J)⁻¹J′r for J = ∂r/∂θ, where solve(v) = (J′J)⁻¹J′v."""
    return -solve(r)
