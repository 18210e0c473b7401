"""The errors that a user's input can cause."""


class DeriveError(ValueError):
    """Bad input. The message says what, where and what to try."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of our frames, which would not help."""
        return [f"{type(self).__name__}: {self}"]


class NotationError(DeriveError):
    """A formula that cannot be read."""


class ModelError(DeriveError):
    """A model from which no estimator can be derived."""


class DataError(DeriveError):
    """A table that cannot be read, or that does not fit the model."""


class ShapeError(DeriveError):
    """Matrices whose shapes do not conform."""


class OutOfReachError(Exception):
    """The algebra or the evaluator cannot go on. The message is the reason for `undecided`."""
