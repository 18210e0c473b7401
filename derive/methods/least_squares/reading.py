"""Reading a typed least-squares model, and refusing one that has no estimator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from derive.contexts.reading import as_text, with_assumption
from derive.core.context import Context, Fact, IndexRange
from derive.core.errors import ModelError
from derive.core.expr import (
    ONE,
    ZERO,
    Apply,
    Derivative,
    Expr,
    N,
    Name,
    Ranged,
    Sym,
    is_call,
    is_moment,
    symbol,
    terms,
)
from derive.core.shapes import is_scalar
from derive.core.tree import children, free_symbols, names, substitute, walk
from derive.methods.least_squares.identification import require_identified
from derive.methods.least_squares.model import ROW, SquaresModel, accented, definite
from derive.notation.printer import pretty
from derive.notation.reader import read, read_expression, read_name
from derive.steps.dependence import mentions
from derive.steps.record import Parameter
from derive.steps.terms import Term, total

MOST_PARAMETERS = 24
_ERRORS = ("epsilon", "varepsilon", "e")
_EXAMPLE = 'Write it as in "y_i = a + b x_i".'
_SIZE = symbol("p")


def read_model(
    model: Any,
    *,
    params: str | Sequence[Any] | None = None,
    weights: Any = None,
    penalty: Any = None,
    assume: str | Sequence[Any] | None = None,
) -> SquaresModel:
    """Formulas are text or SymPy objects. A trailing error term, such as + ε_i, is left out."""
    listed = params.replace(",", " ").split() if isinstance(params, str) else params or ()
    given = {_symbol_named(_text(name)): str(name) for name in listed}
    if len(given) < len(listed):
        raise ModelError("A parameter is listed twice. Name each once.")
    context = Context(symbols=tuple(given), ranges=(IndexRange(ROW, ONE, N),))
    response, mean = _sides(_text(model), context, given)
    unindexed = [sym for sym in _plain_symbols(mean * response) if mentions(mean, sym)]
    given = given or {sym: _typed(sym) for sym in unindexed if not _is_design(sym, mean)}
    if _is_matrix_model(response, mean, given):
        context, given = _with_shapes(response, mean, given, weights, penalty)
        response, mean = _sides(_text(model), context, given)
    else:
        context = replace(
            context, symbols=(*given, *sorted(free_symbols(mean - response) - {ROW}, key=repr))
        )
    weight, added = [
        None if part is None else read_expression(_text(part), context)
        for part in (weights, penalty)
    ]
    parameters = tuple(Parameter(text, sym, accented(sym, "hat")) for sym, text in given.items())
    found = SquaresModel(response, mean, parameters, context, weight, added)
    if not found.in_matrices:
        found = _by_rows(found)
    _require_well_formed(found)
    for text in [assume] if isinstance(assume, str) else assume or ():
        found = replace(found, context=with_assumption(found.context, _text(text)))
    if not found.in_matrices:
        require_identified(found)
    return replace(found, context=found.context.assuming(*_sign_facts(found)))


def _text(given: Any) -> str:
    return str(given) if isinstance(given, int | float) else as_text(given)


def _symbol_named(text: str) -> Sym:
    name = read_name(text)
    if not isinstance(name, Sym) or name.indices:
        raise ModelError(f"{text} cannot be a parameter. Use a plain name, such as b or beta_1.")
    return name


def _typed(sym: Sym) -> str:
    return sym.name.base + (f"_{sym.name.label}" if sym.name.label else "")


def _sides(text: str, context: Context, parameters: dict[Sym, str]) -> tuple[Expr, Expr]:
    if "~" in text or r"\sim" in text:
        raise ModelError(
            f"Least squares needs an equation with its parameters. {_EXAMPLE}"
            " To fit a formula such as y ~ x to a table, use `derive fit`."
        )
    reading = read(text, context)
    if reading.comparisons != ("=",):
        raise ModelError(f"A model is one equation. {_EXAMPLE}")
    response, mean = reading.sides
    if mentions(response, total(parameters)) and not mentions(mean, total(parameters)):
        response, mean = mean, response
    *others, last = terms(mean)
    if others and isinstance(last, Sym) and last.name.base in _ERRORS and last not in parameters:
        mean = total(others)
    return response, mean


def _plain_symbols(expr: Expr) -> list[Sym]:
    """The names without an index, in reading order."""
    indices = {part for sym in free_symbols(expr) for index in sym.indices for part in walk(index)}
    found = (node for node in walk(expr) if isinstance(node, Sym) and not node.indices)
    return [sym for sym in dict.fromkeys(found) if sym not in {*indices, N}]


def _is_design(sym: Sym, mean: Expr) -> bool:
    return sym.name == Name("X") and len(free_symbols(mean)) == 2 and len(terms(mean)) == 1


def _is_matrix_model(response: Expr, mean: Expr, parameters: dict[Sym, str]) -> bool:
    shaped = any(sym.shape for sym in free_symbols(mean))
    return shaped or any(_is_design(sym, mean) for sym in _plain_symbols(mean))


def _with_shapes(
    response: Expr, mean: Expr, parameters: dict[Sym, str], weights: Any, penalty: Any
) -> tuple[Context, dict[Sym, str]]:
    """y is n×1, X is n×p and β is p×1. A capital is n×n in the weights and p×p in the penalty."""
    unknown = {sym.name for sym in parameters}
    designs = names(mean) - unknown
    if len(unknown) != 1 or len(designs) != 1 or not isinstance(response, Sym) or response.indices:
        raise ModelError('A model in matrices has one vector of parameters, as in "y = X beta".')
    shapes = {unknown.pop(): (_SIZE, ONE), designs.pop(): (N, _SIZE), response.name: (N, ONE)}
    for part, size in ((weights, N), (penalty, _SIZE)):
        for name in names(read_expression(_text(part))) if part is not None else ():
            if name.base[0].isupper():
                shapes.setdefault(name, (size, size))
    symbols = tuple(Sym(name, (), shape) for name, shape in shapes.items())
    return Context(symbols=symbols), dict.fromkeys(symbols[:1], *parameters.values())


def _by_rows(model: SquaresModel) -> SquaresModel:
    """Every column is indexed by i. With no index written, all but the parameters are columns."""
    written = free_symbols(model.response * model.mean * (model.weight or ONE))
    indices = {sym.indices for sym in written if sym.indices}
    if not indices:
        columns = written - set(model.symbols)
        if not columns - free_symbols(model.response) and len(model.symbols) > 1:
            raise ModelError(f"Say which names are parameters, or index the columns. {_EXAMPLE}")
        renamed: dict[Expr, Expr] = {sym: Sym(sym.name, (ROW,)) for sym in columns}
    else:
        (index, *more), *rivals = indices
        if rivals or more or not isinstance(index, Sym):
            raise ModelError(
                "Every column needs the same single index. Give a lagged or grouped variable a"
                " name of its own, such as z_i."
            )
        renamed = {sym: Sym(sym.name, (ROW,)) for sym in written if sym.indices}
        if index in _bare_symbols(model.mean):
            if index == ROW:
                raise ModelError("The index i is used as data. Give it a column, such as t_i.")
            renamed[index] = Sym(index.name, (ROW,))
    response, mean = (substitute(side, renamed) for side in (model.response, model.mean))
    weight = model.weight and substitute(model.weight, renamed)
    kept = (renamed.get(sym, sym) for sym in model.context.symbols)
    context = replace(model.context, symbols=tuple(sym for sym in kept if isinstance(sym, Sym)))
    return replace(model, response=response, mean=mean, weight=weight, context=context)


def _bare_symbols(expr: Expr) -> set[Sym]:
    """The symbols that stand outside every subscript."""
    if isinstance(expr, Sym):
        return {expr}
    return set().union(*map(_bare_symbols, children(expr)))


def _require_well_formed(model: SquaresModel) -> None:
    if not model.parameters:
        raise ModelError(f"The model has no parameter to estimate. {_EXAMPLE}")
    if len(model.parameters) > MOST_PARAMETERS:
        raise ModelError(f'A model may have {MOST_PARAMETERS} parameters. Try "y = X beta".')
    for parameter in model.parameters:
        if not mentions(model.mean, parameter.symbol):
            raise ModelError(f"The parameter {parameter.given} is not in the model. Drop it.")
        for part, where in ((model.response, "left side"), (model.weight, "weights")):
            if part and mentions(part, parameter.symbol):
                raise ModelError(
                    f"The parameter {parameter.given} is in the {where}, which must be known."
                    " Move it to the right side, or use `derive mle`."
                )
    _require_smooth(model)
    if model.in_matrices:
        if not model.is_linear or not is_scalar(model.penalty or ZERO):
            raise ModelError("In matrices the model must be linear and the penalty quadratic.")
    elif not any(sym.indices for sym in free_symbols(model.response)):
        raise ModelError(f"The left side needs a data column. {_EXAMPLE}")
    elif model.penalty and any(sym.indices for sym in free_symbols(model.penalty)):
        raise ModelError("A penalty holds parameters and constants only, as in k b^2.")


def _require_smooth(model: SquaresModel) -> None:
    for node in (*walk(model.mean), *walk(model.penalty or ZERO), *walk(model.response)):
        # A summary of the predictors, such as x̄, is as fixed as they are.
        varying = isinstance(node, Ranged) and mentions(
            node, total([model.response, *model.symbols])
        )
        if varying or isinstance(node, Apply | Derivative) or is_moment(node):
            raise ModelError(f"A model cannot hold {pretty(node)}. Write out the formula of a row.")
        if is_call(node, "abs") and mentions(node, total(model.symbols)):
            raise ModelError(
                f"{pretty(node)} has no derivative at zero, so there are no normal equations."
                " Try a smooth term, such as a square."
            )


def _sign_facts(model: SquaresModel) -> list[Fact]:
    """Weights are positive, and the constants that scale a penalty are not negative."""
    facts = [definite(model.weight, ">")] if model.weight and free_symbols(model.weight) else []
    scales = [base for term in terms(model.penalty or ZERO) for base in Term.of(term).bases]
    known = [base for base in scales if isinstance(base, Sym) and base not in model.symbols]
    return facts + [definite(scale, ">=") for scale in dict.fromkeys(known)]
