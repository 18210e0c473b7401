"""A failure, written out so that a reader can check it."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from derive.core.claim import Counterexample
from derive.core.context import Autoregression
from derive.core.expr import Expr, N, Name, Sym, as_expr, mul, symbol
from derive.notation.printer import pretty
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.laws import Chance, Variable
from derive.prove.evaluator.matrices import tabulate
from derive.prove.evaluator.numerals import listed, show, show_apart
from derive.prove.evaluator.reals import Scalar, is_zero, sign
from derive.prove.evaluator.search import Failure, Search
from derive.prove.evaluator.shrinking import coordinates_of
from derive.prove.evaluator.sources import Finite, Listed, Normal, Source

Row = tuple[str, str]


def described(failure: Failure, search: Search) -> Counterexample:
    data = failure.data
    read = coordinates_of(failure, search)
    scope = data.scope()
    search.failure_at(data, scope, failure.bound)
    sizes = sorted(filter(data.space.is_size, read), key=lambda key: key.name != N.name)
    rows = [(_name(key), show(read[key])) for key in sizes]
    if failure.sides is None:
        return Counterexample(tuple(rows), None, None, failure.misfit)
    rows += [(_name(Key(i)), show(x)) for i, x in failure.bound.items() if i in search.own_indices]
    numbers = {key: x for key, x in read.items() if key not in sizes}
    rows += _numbers(numbers)
    moments = [Key(name) for name in scope.glossary.moments if name in search.names]
    rows += [(_name(key), show(scope.lookup(key))) for key in moments]
    rows += _laws(scope.chance)
    outcomes = next((x for key, x in read.items() if key.kind == "outcomes"), None)
    remarks = []
    if outcomes is not None:
        remarks.append(f"Random names list their values in {outcomes} equally likely outcomes.")
    if len(scope.chance.variables) > 1:
        remarks.append("Draws from the laws listed are independent.")
    return Counterexample(tuple(rows), *show_apart(*failure.sides), " ".join(remarks))


def _name(key: Key) -> str:
    return pretty(Sym(key.name, tuple(map(as_expr, key.indices))))


def _numbers(read: Mapping[Key, Scalar]) -> Iterator[Row]:
    columns = {key.name for key in read if key.indices}

    def order(key: Key) -> tuple[object, ...]:
        return (
            not key.indices and key.name not in columns,
            repr(key.name),
            str(key.kind),
            key.indices,
            key.part[1:],
        )

    for (name, kind), group in groupby(sorted(read, key=order), lambda key: (key.name, key.kind)):
        keys = list(group)
        if not kind:
            yield from _sequence(name, {key.indices: read[key] for key in keys})
            continue
        for indices, members in groupby(keys, lambda key: key.indices):
            parts = {key.part[1:]: read[key] for key in members}
            label = _name(Key(name, indices))
            if kind == "cell":
                height, width = (int(max(part[axis] for part in parts)) for axis in (0, 1))
                table = tabulate(height, width, lambda *at, parts=parts: parts.get(at, 0))
                yield label, show(table)
            elif kind == "outcome":
                yield label, listed(parts.values())
            elif kind == "coefficient":
                for inputs in sorted(set(map(len, parts))):
                    terms = {powers: x for powers, x in parts.items() if len(powers) == inputs}
                    yield _function(Key(name, () if indices == (1, 1) else indices), terms)


def _sequence(name: Name, values: dict[tuple[int, ...], Scalar]) -> Iterator[Row]:
    """Members 1, 2, … as one list, and the others one by one."""
    length = next(k for k in range(len(values) + 1) if (k + 1,) not in values)
    if length > 1:
        label = pretty(Sym(name, (symbol("i"),))) if () in values else _name(Key(name))
        yield label, listed([values.pop((k + 1,)) for k in range(length)])
    yield from ((_name(Key(name, indices)), show(x)) for indices, x in values.items())


def _function(key: Key, coefficients: Mapping[tuple[str | int, ...], Scalar]) -> Row:
    inputs = len(next(iter(coefficients)))
    args = [symbol("t", *([k + 1] if inputs > 1 else [])) for k in range(inputs)]

    def monomial(degrees: tuple[str | int, ...]) -> Expr:
        pairs = zip(args, map(int, degrees), strict=True)
        return mul(*(t if degree == 1 else t**degree for t, degree in pairs if degree))

    terms = [(c, pretty(monomial(d)) if any(d) else "") for d, c in coefficients.items()]
    return f"{_name(key)}({', '.join(map(pretty, args))})", _combination(terms)


def _combination(terms: list[tuple[Scalar, str]]) -> str:
    text = ""
    for factor, name in terms:
        if not is_zero(factor):
            negative = sign(factor) == -1
            number = show(-factor if negative else factor)
            written = name if name and number == "1" else f"{number}·{name}" if name else number
            text += (" - " if negative else " + ") + written
    return text.removeprefix(" + ").replace(" - ", "-", text.startswith(" - ")) or "0"


def _law(source: Source) -> str:
    if isinstance(source, Normal):
        return f"normal with mean 0 and variance {show(source.variance)}"
    if isinstance(source, Listed):
        orders, moments = map(listed, zip(*sorted(source.moments.items()), strict=True))
        return f"as assumed; its central moments of orders {orders} are {moments}"
    if not isinstance(source, Finite):
        return f"Poisson with mean {show(source.mean)}"
    values, chances = zip(*source.table, strict=True)
    return f"{listed(values)} with probabilities {listed(chances)}"


def _laws(chance: Chance) -> Iterator[Row]:
    laws = chance.scope.glossary.laws
    by_name: dict[Name, dict[Key, Variable]] = {}
    for key, variable in chance.variables.items():
        by_name.setdefault(key.name, {})[key] = variable
    mixed = any(len(variable.loadings) != 1 for variable in chance.variables.values())
    mixed |= len(chance.variables) > len(chance.sources)
    terms: set[int] = set()
    for name, variables in by_name.items():
        if isinstance(law := laws[name], Autoregression):
            yield f"law of {_name(Key(law.noise))}", "normal"
        elif mixed:
            for key, variable in variables.items():
                terms |= variable.loadings.keys()
                parts = [(x, pretty(symbol("z", k + 1))) for k, x in variable.loadings.items()]
                yield _name(key), _combination([(variable.centre, ""), *parts])
        else:
            yield from _separate_laws(chance, variables)
    for text, group in groupby(sorted(terms), lambda k: _law(chance.sources[k])):
        yield "law of " + ", ".join(pretty(symbol("z", k + 1)) for k in group), text


def _separate_laws(chance: Chance, variables: Mapping[Key, Variable]) -> Iterator[Row]:
    """The law of each variable, less its mean where the means differ."""
    texts: dict[str, list[Key]] = {}
    centres = {show(variable.centre) for variable in variables.values()}
    for key, variable in variables.items():
        source = chance.sources[next(iter(variable.loadings))]
        if len(centres) == 1 and isinstance(source, Finite):
            source = Finite(tuple((x + variable.centre, p) for x, p in source.table))
        texts.setdefault(_law(source), []).append(key)
    for text, keys in texts.items():
        member = Sym(keys[0].name, (symbol("i"),)) if len(keys) == len(variables) > 1 else None
        names = [pretty(member)] if member else list(map(_name, keys))
        centred = centres != {"0"} and (len(centres) > 1 or text.startswith(("normal", "as")))
        yield "law of " + ", ".join(f"{x} − E[{x}]" if centred else x for x in names), text
