"""What a generated estimator runs on: its data read and checked, and its formulas put to work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.domain import Conditions, read_inputs, read_start
from numeric.errors import NumericError

Floats: TypeAlias = NDArray[np.float64]
# A generated function of the columns, the constants and, in most cases, the parameters.
Generated: TypeAlias = Callable[..., Any]

_SAMPLE_ROWS = 512
# A column is centred when its level is this many times its spread.
_FAR_FROM_ZERO = 8


class Estimates(dict[str, float]):
    """Estimates by parameter name. `se` and `cov` are worked out when they are first asked for."""

    def __init__(self, names: Sequence[str], values: Floats, cov: Callable[[], Floats]) -> None:
        super().__init__(zip(names, values.tolist(), strict=True))
        self._cov = cov

    @cached_property
    def cov(self) -> Floats:
        """In the order of the names; NaN where there is none, as at the edge of a support."""
        with np.errstate(all="ignore"):
            return self._cov()

    @property
    def se(self) -> dict[str, float]:
        return dict(zip(self, np.sqrt(np.diag(self.cov)).tolist(), strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimates, (list(self), np.array(list(self.values())), self.cov.copy)


@dataclass(frozen=True, kw_only=True)
class Model:
    """The names that an estimator takes and gives, and what must hold of them."""

    parameters: Sequence[str]
    columns: Sequence[str]
    constants: Sequence[str] = ()
    whole_numbers: Sequence[str] = ()
    data_conditions: Conditions = field(default_factory=Conditions)
    parameter_conditions: Conditions = field(default_factory=Conditions)
    # Columns whose origin can move, and the parameters after it has: shift(*by, *parameters).
    movable: Sequence[str] = ()
    shift: Generated | None = None


class Problem:
    """A model with its data. It works in columns centred where that saves digits."""

    def __init__(self, model: Model, data: Any) -> None:
        self.model = model
        self.given = read_inputs(data, model.columns, model.constants, model.whole_numbers)
        self.rows = len(self.given[0])
        if self.rows < len(model.parameters):
            raise NumericError(
                f"There are too few rows: {self.rows}, for {len(model.parameters)} parameters."
            )
        if fault := model.data_conditions.fault(*self.given):
            raise NumericError(f"The data do not fit the model, which needs {fault}.")
        self.inputs = list(self.given)
        self._centres = np.zeros(len(model.movable))
        for at, column in enumerate(map(model.columns.index, model.movable)):
            sample = np.sort(self.sample()[column])
            middle = sample[len(sample) // 2]
            if abs(middle) > _FAR_FROM_ZERO * (sample[-1] - sample[0]) / 4:
                self._centres[at], self.inputs[column] = middle, self.given[column] - middle

    def sample(self, rows: int = _SAMPLE_ROWS) -> list[Any]:
        """The inputs, with about this many evenly spaced rows."""
        step = max(1, self.rows // rows)
        return [value[::step].copy() if np.ndim(value) else value for value in self.inputs]

    def at(self, function: Generated) -> Callable[[Floats], Any]:
        return lambda theta: function(*self.inputs, *theta)

    def per_row(self, values: Sequence[Any]) -> Floats:
        """Formulas for row i as the columns of a matrix. A constant is repeated."""
        return np.array([np.broadcast_to(value, self.rows) for value in values], dtype=float).T

    def allows(self, theta: Floats, rows: int | None = None) -> bool:
        """Whether the parameters are in their range, for all rows or for the first few."""
        given = (value[:rows] if np.ndim(value) else value for value in self.given)
        return not self.model.parameter_conditions.fault(*given, *self._moved(theta, -1))

    def start(self, start: Mapping[str, float] | Sequence[float]) -> Floats:
        theta = read_start(start, self.model.parameters)
        if fault := self.model.parameter_conditions.fault(*self.given, *theta):
            raise NumericError(f"The start is outside the model, which needs {fault}.")
        return self._moved(theta, 1)

    def estimates(self, theta: Floats, cov: Callable[[], Floats]) -> Estimates:
        names, values = self.model.parameters, self._moved(theta, -1)
        for name in self._not_finite(values):
            raise NumericError(
                f"These data give no estimate of {name}: its formula divides by zero, overflows "
                "or takes the root of a negative number. Check for a constant column."
            )
        if fault := self.model.parameter_conditions.fault(*self.given, *values):
            raise NumericError(
                f"These data give no estimate inside the model, which needs {fault}."
            )

        def moved_back() -> Floats:
            if not self._centres.any():
                return cov()
            origin = self._moved(np.zeros(len(names)), -1)
            change = np.array([self._moved(unit, -1) - origin for unit in np.eye(len(names))])
            return np.asarray(change.T @ cov() @ change)

        return Estimates(names, values, moved_back)

    def _not_finite(self, values: Floats) -> Iterator[str]:
        pairs = zip(self.model.parameters, values, strict=True)
        return (name for name, value in pairs if not np.isfinite(value))

    def _moved(self, theta: Floats, direction: int) -> Floats:
        """The parameters for the centred columns (1), or back for the given ones (−1)."""
        if self.model.shift is None or not self._centres.any():
            return theta
        return np.array(self.model.shift(*(direction * self._centres), *theta), dtype=float)
