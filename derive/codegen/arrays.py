"""Arrays whose axes are labelled, so that broadcasting and contraction follow from the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from derive.codegen.operations import Code, operation

# Axes are laid out in increasing order: the batch, then open indices, then a matrix's own two.
Axis: TypeAlias = int
BATCH, FIRST_INDEX, INNER, ROW, COLUMN = 0, 1, 1000, 1001, 1002


@dataclass(frozen=True)
class Array:
    code: Code
    axes: tuple[Axis, ...] = ()


def elementwise(form: str, *arrays: Array) -> Array:
    axes = all_axes(arrays)
    return Array(operation(form, *(aligned(array, axes) for array in arrays)), axes)


def all_axes(arrays: Sequence[Array]) -> tuple[Axis, ...]:
    return tuple(sorted({axis for array in arrays for axis in array.axes}))


def aligned(array: Array, axes: tuple[Axis, ...]) -> Code:
    """Code that broadcasts correctly against an array with these axes."""
    code = _in_order(array, tuple(axis for axis in axes if axis in array.axes))
    if not array.axes:
        return code
    first = min(map(axes.index, array.axes))
    slots = [":" if axis in array.axes else "None" for axis in axes[first:]]
    return operation(f"{{}}[{', '.join(slots)}]", code) if "None" in slots else code


def _in_order(array: Array, axes: tuple[Axis, ...]) -> Code:
    if array.axes == axes:
        return array.code
    if len(axes) == 2:
        return operation("{}.T", array.code)
    return operation(f"{{}}.transpose{tuple(map(array.axes.index, axes))}", array.code)


def relabelled(array: Array, labels: Mapping[Axis, Axis]) -> Array:
    """The same numbers under new labels. Two axes that get one label give their diagonal."""
    axes = tuple(labels.get(axis, axis) for axis in array.axes)
    if len(set(axes)) == len(axes):
        return Array(array.code, axes)
    return _einsum([Array(array.code, axes)], tuple(sorted(set(axes))))


def reduced(method: str, array: Array, axis: Axis) -> Array:
    """`sum`, `mean`, `prod`, `max` or `min` along one axis."""
    where = f"axis={array.axes.index(axis)}" if len(array.axes) > 1 else ""
    rest = tuple(other for other in array.axes if other != axis)
    return Array(operation(f"{{}}.{method}({where})", array.code), rest)


def contracted(left: Array, right: Array, axis: Axis) -> Array:
    """The sum of the product along an axis that both have, without forming the product."""
    before = tuple(other for other in left.axes if other != axis)
    after = tuple(other for other in right.axes if other != axis)
    if len(before) > 1 or len(after) > 1 or set(before) & set(after):
        return _einsum([left, right], tuple(sorted({*before, *after})))
    operands = _in_order(left, (*before, axis)), _in_order(right, (axis, *after))
    return Array(operation("@", *operands), before + after)


def stacked(arrays: Sequence[Array], axis: Axis) -> Array:
    """Arrays side by side along a new axis."""
    axes = all_axes(arrays)
    slots = ", ".join(["{}"] * len(arrays))
    if all(array.axes == axes for array in arrays):
        form = f"np.array([{slots}])"
    else:
        form = f"np.array(np.broadcast_arrays({slots}))"
    return Array(operation(form, *(aligned(array, axes) for array in arrays)), (axis, *axes))


def _einsum(arrays: Sequence[Array], result: tuple[Axis, ...]) -> Array:
    letters = dict(zip(all_axes(arrays), "ijklmnopqrs", strict=False))
    inputs = ",".join("".join(letters[axis] for axis in array.axes) for array in arrays)
    output = "".join(letters[axis] for axis in result)
    form = f'np.einsum("{inputs}->{output}"{", {}" * len(arrays)})'
    return Array(operation(form, *(array.code for array in arrays)), result)
