"""The errors that data can cause. Each message says what, where and what to try."""

from collections.abc import Sequence


class NumericError(ValueError):
    """Data for which there is no right answer."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of our frames, which would not help."""
        return [f"{type(self).__name__}: {self}"]


class InputError(NumericError):
    """Arguments of the wrong shape, type or range."""


class CollinearityError(NumericError):
    """Columns whose coefficients cannot be told apart."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


class SeparationError(NumericError):
    """Outcomes that the predictors split without error, so that no finite estimate exists."""

    def __init__(self, message: str, columns: Sequence[str] = (), complete: bool = False) -> None:
        super().__init__(message)
        self.columns = tuple(columns)
        self.complete = complete


class ConvergenceError(NumericError):
    """An iteration that found no optimum."""


def listed(names: Sequence[str]) -> str:
    """'a', 'b' and 'c', for a message."""
    most = 8
    quoted = [f"'{name}'" for name in names[:most]]
    if len(names) > most:
        quoted.append(f"{len(names) - most} more")
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))
