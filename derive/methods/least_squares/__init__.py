"""Least squares for any model. Topics call the same parts that a typed model goes through."""

from derive.methods.least_squares.matrix_form import MatrixSquares
from derive.methods.least_squares.model import SquaresModel
from derive.methods.least_squares.procedure import derive_least_squares
from derive.methods.least_squares.reading import read_model
from derive.methods.least_squares.sum_form import SumSquares

__all__ = ["MatrixSquares", "SquaresModel", "SumSquares", "derive_least_squares", "read_model"]
