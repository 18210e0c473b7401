"""The estimator of a typed model, such as y_i = a + b/x_i, run on a table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from derive.core.errors import DataError, ModelError, NotationError
from derive.core.wording import listing
from derive.data.reading import read_table
from derive.data.table import Table, quoted
from derive.fitting.figures import Figure, Findings, labels
from derive.fitting.syntax import Named, Node, names_in, parse_formula
from derive.fitting.variables import Variables
from numeric.estimation import Estimates
from numeric.extended import rounded


def sources_of(wanted: Sequence[str], given: Mapping[str, object]) -> dict[str, Node]:
    """What stands for each name of the model: by default, the column of that name."""
    for name in given.keys() - set(wanted):
        raise ModelError(f"The model takes no {name} from the data, only {listing(wanted)}.")
    return {name: _source(str(given.get(name, name))) for name in wanted}


def _source(text: str) -> Node:
    """What is no expression is a column's name without its backticks."""
    try:
        return parse_formula(text).left
    except NotationError:
        return Named(text)


def estimated(
    estimate: Callable[[Mapping[str, Any]], Estimates],
    sources: Mapping[str, Node],
    constants: Sequence[str],
    data: Any,
    **layout: Any,
) -> tuple[Table, Findings]:
    """The rows that were used, and the estimates."""
    table = read_table(data, names_in(*sources.values()), **layout)
    for name, node in sources.items():
        if node == Named(name) and not table.has(name) and name not in table.constants:
            found_names = listing(map(quoted, table.names))
            raise DataError(
                f"The model needs {name}, and {table.source} has {found_names}. "
                f"Say what stands for it: --columns {name}=…, or columns={{...}} in Python."
            )
    variables = Variables(table.complete(Variables(table).columns(*sources.values())))
    values = {name: rounded(variables.numbers(node)) for name, node in sources.items()}
    for name in constants:
        if np.ptp(values[name]):
            raise DataError(f"{name} is one number in the model, but {sources[name]} varies.")
        values[name] = values[name][0]
    found = estimate(values)
    columns = (
        labels("terms", found),
        Figure("coef", "Estimate", list(found.values())),
        Figure("se", "Std. error", list(found.se.values())),
    )
    meant = [f"{name} is {node}" for name, node in sources.items() if node != Named(name)]
    notes = (f"Here {listing(meant)}.",) * bool(meant)
    return variables.table, Findings("estimates", "Estimates", columns, notes)
