"""Sums, products, extremes and integrals: their index, their limits, and where they end."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derive.core import expr as tree
from derive.core.expr import ONE, Add, Expr, Mul, N, Name, Neg, Product, Sum, Sym, call, symbol
from derive.core.tree import free_symbols, fresh_index, map_children, substitute, walk
from derive.notation.indices import free_indices, positions, with_row_index
from derive.notation.printer import pretty
from derive.notation.syntax import Chain, Group, Item, Side, Word, parts_of, run_of, top_level

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver, Run


@dataclass
class Scope:
    """The sums around the place being read."""

    bound: list[Sym] = field(default_factory=list)
    bare_sums: int = 0
    # Unbracketed sums, by identity. A later term that uses the index belongs to them.
    unclosed: dict[int, Expr] = field(default_factory=dict)
    # The letters that Σ_{j≠i} and Σ_{i<j} run over too, unless the formula uses them outside.
    paired: set[Sym] = field(default_factory=set)
    outside: set[Sym] = field(default_factory=set)

    def binds(self, letter: str) -> bool:
        return symbol(letter) in self.bound

    def fixes(self, index: Sym) -> bool:
        return index in self.bound or index in self.outside


@dataclass(frozen=True)
class Range:
    index: Sym
    low: Expr = ONE
    high: Expr | None = None
    skipped: Expr | None = None


def ranged(resolver: Resolver, items: Run, place: int) -> tuple[Expr, int]:
    item, rest = items[place], items[place + 1 :]
    if not rest or rest[0].joint in ("*", "/"):
        raise resolver.fail("Something to run over should follow this sign.", item.at)
    if "".join(script.mark for script in item.scripts) not in ("", "_", "^", "_^", "^_"):
        raise resolver.fail("Only limits can go on this sign.", item.at)
    if item.text == "int":
        return _integral(resolver, items, place)
    group = rest[0].core
    if isinstance(group, Group) and len(group.parts) > 1 and not item.scripts:
        return resolver.scripted(_listed(resolver, item, group), rest[0]), place + 2
    ranges = _ranges(resolver, item)
    scope = resolver.scope
    scope.bound += [each.index for each in ranges]
    scope.bare_sums += not ranges
    body, used, closed = _body(resolver, item, rest, ranges)
    scope.bare_sums -= not ranges
    del scope.bound[len(scope.bound) - len(ranges) :]
    if not ranges:
        high = item.script("^")
        if resolver.glossary.has(Name("y"), 1) and symbol("i") not in free_symbols(body):
            body = with_row_index(body, resolver.glossary)
        ranges = [
            Range(_bare_index(resolver, body), ONE, resolver.argument(high) if high else None)
        ]
    for each in reversed(ranges):
        body = _over(resolver, item, body, each)
        if not closed:
            scope.unclosed[id(body)] = body
    return (resolver.scripted(body, closed) if closed else body), place + 1 + used


def _over(resolver: Resolver, item: Item, body: Expr, each: Range) -> Expr:
    if item.text in ("max", "min") and not each.high:
        if each.index not in free_indices(body, resolver.glossary):
            problem = f"{item.text} can run only over an index, not over all values of a variable."
            raise resolver.fail(problem, item.at)
    high = each.high or _length(resolver, body, each.index)
    if each.skipped:
        if item.text != "sum":
            raise resolver.fail("Only a sum can leave out one index.", item.at)
        body = (1 - call("delta", each.index, each.skipped)) * body
    index = each.index
    if resolver.glossary.has(index.name, 0):  # a sum over r must not meet the correlation r
        index = fresh_index(body, *resolver.scope.bound)
        body = substitute(body, {each.index: index})
    elif index.name.base not in ("i", "j"):  # no definition may hide these two
        body = _showing(resolver, body, index)
    if item.text in ("max", "min"):
        return tree.Extreme(body, index, each.low, high, "max" if item.text == "max" else "min")
    return (Sum if item.text == "sum" else Product)(body, index, each.low, high)


def _showing(resolver: Resolver, expr: Expr, variable: Sym) -> Expr:
    """`expr` with each name written out that hides `variable`, as q = k² does in Σ_k q."""
    if isinstance(expr, Sym) and variable not in free_symbols(expr):
        if meaning := resolver.glossary.context.meaning(expr):
            if variable in free_symbols(shown := _showing(resolver, meaning, variable)):
                return shown
    return map_children(expr, lambda child: _showing(resolver, child, variable))


def _length(resolver: Resolver, body: Expr, index: Sym) -> Expr:
    """A sum without limits runs over the observations, or over the coefficients it indexes."""
    sizes = {size for at, size in positions(body, resolver.glossary) if at == index and size}
    return sizes.pop() if len(sizes) == 1 else N


def _body(
    resolver: Resolver, item: Item, rest: Run, ranges: list[Range]
) -> tuple[Expr, int, Item | None]:
    """The summand, how many items it takes, and the bracket that closes it in sum(x)."""
    first = rest[0]
    called = resolver.text[item.at : item.at + 1].isalpha() and resolver.text[item.at].isascii()
    if called and not item.scripts and not first.joint and isinstance(first.core, Group):
        if not _continues(resolver, first, rest[1:]):
            return resolver.argument(replace(first, scripts=())), 1, first
        resolver.note(f"{item.text}(…) is read as running over the rest of its term")
    own = {each.index for each in ranges} or {symbol("i")}
    for place, later in enumerate(rest[1:], 1):
        follows_operator = _is_operator(rest[place - 1]) or _is_function(rest[place - 1])
        if _is_operator(later) and not follows_operator:
            if _starts_afresh(resolver, item, later, own, rest[place:]):
                return resolver.run(rest[:place]), place, None
            break
    return resolver.run(rest), len(rest), None


def _is_operator(item: Item) -> bool:
    return isinstance(item.core, Word) and item.core.kind == "operator"


def _is_function(item: Item) -> bool:
    return isinstance(item.core, Word) and item.core.kind == "function"


def _index_letters(items: Run) -> set[str]:
    """The letters in subscripts, up to any sum that binds them again."""
    letters: set[str] = set()
    rebound: set[str] = set()
    for item in items:
        below = item.script("_")
        if _is_operator(item) and item.text not in ("partial", "nabla"):
            rebound.add(_first_letter(below))
        typed = {letter for inner in top_level(below) for letter in inner.text}
        letters |= (typed | {item.text} | _letters_inside(item)) - rebound
    return letters


def _letters_inside(item: Item) -> set[str]:
    core = item.core
    inner = [script.body for script in item.scripts if script.body and script.mark == "^"]
    runs: list[Run] = [[each] for each in (*inner, *getattr(core, "args", ()))]
    if isinstance(core, Group):
        runs += [term.items for part in core.parts for side in part.sides for term in side.terms]
    return set().union(*map(_index_letters, runs))


def _first_letter(below: Item | None) -> str:
    return top_level(below)[0].text if below else "i"


def _starts_afresh(resolver: Resolver, item: Item, later: Item, own: set[Sym], rest: Run) -> bool:
    """Σx Σy is a product of sums, but in Σ_i x_i Σ_j h_ij the second is inside the first."""
    if later.text in ("partial", "nabla"):
        return False
    letters = {index.name.base for index in own}
    if letters & _index_letters(rest):
        return False
    return item.text != "sum" or later.joint == "/" or _first_letter(later.script("_")) in letters


def _continues(resolver: Resolver, group: Item, rest: Run) -> bool:
    """Whether sum(…) is the sign Σ before a bracket, as in sum(x_i − xbar)^2, not a call."""
    assert isinstance(group.core, Group)
    needs_brackets = len(group.core.parts[0].sides[0].terms) > 1
    needs_brackets &= ("sum", "(") not in resolver.usage.holds_powers
    return (needs_brackets and bool(group.scripts)) or "i" in _index_letters(rest)


def _bare_index(resolver: Resolver, body: Expr) -> Sym:
    scope = resolver.scope
    free = [index for index in free_indices(body, resolver.glossary) if index.name.base != "n"]
    choices = [index for index in free if not scope.fixes(index)] or free
    if len(choices) < 2:
        return choices[0] if choices else symbol("i")
    choices.sort(key=lambda index: ("ijtkl" + index.name.base).index(index.name.base))
    index = choices[-1 if scope.bare_sums else 0]
    if not scope.bare_sums:
        resolver.note(f"the sum without an index is read as running over {pretty(index)}")
    return index


def _listed(resolver: Resolver, item: Item, group: Group) -> Expr:
    """sum(x_i, i, 1, n), and SymPy's Sum(x_i, (i, 1, n))."""
    body, *limits = group.parts
    run = run_of(limits[0])
    if len(limits) == 1 and len(run) == 1 and isinstance(run[0].core, Group):
        limits = list(run[0].core.parts)
    if len(limits) != 3 or item.text in ("max", "min"):
        raise resolver.fail(rf"Write this with an index, as in \{item.text}_i x_i.", item.at)
    index = _index(resolver, limits[0].sides[0])
    resolver.scope.bound.append(index)
    value = resolver.lone(body)
    resolver.scope.bound.pop()
    return _over(resolver, item, value, Range(index, *map(resolver.lone, limits[1:])))


def _letter(side: Side) -> Sym | None:
    run = run_of(Chain((side,)))
    if len(run) == 1 and isinstance(run[0].core, Word) and not run[0].scripts:
        is_letter = len(run[0].text) == 1 or run[0].core.kind == "name"
        return symbol(run[0].text) if is_letter else None
    return None


def _index(resolver: Resolver, side: Side) -> Sym:
    if index := _letter(side):
        return index
    raise resolver.fail("An index should be one letter, as in i = 1.", side.at)


def _ranges(resolver: Resolver, item: Item) -> list[Range]:
    below, above = item.script("_"), item.script("^")
    if below is None:
        return []
    if isinstance(below.core, Group) and below.core.bracket == "(":  # sum_(i=1)^n
        below = replace(below, core=replace(below.core, bracket=""))
    high = resolver.argument(above) if above else None
    ranges: dict[Sym, Range] = {}
    for part in parts_of(below):
        if not part.signs and below.text.isdigit():
            ranges[symbol("i")] = Range(symbol("i"), resolver.argument(below), high)
        elif not part.signs:
            letters = "".join(each.text for each in run_of(part))
            if len(letters) == 2 and set(letters) <= set("ijkl"):
                ranges |= {symbol(letter): Range(symbol(letter), ONE, high) for letter in letters}
            else:
                index = _index(resolver, part.sides[0])
                ranges[index] = Range(index, ONE, high)
        elif part.signs == ("=",):
            index, low = _index(resolver, part.sides[0]), resolver.side(part.sides[1])
            unstarted = [old for old, each in ranges.items() if each.low is ONE]  # i, j = 1
            ranges |= {each: Range(each, low, high) for each in (*unstarted, index)}
        elif part.signs == ("!=",):
            _leave_out(resolver, part, ranges, high)
        else:
            ranges |= {each.index: each for each in _ordered(resolver, part, high)}
    return list(ranges.values())


def _leave_out(
    resolver: Resolver, part: Chain, ranges: dict[Sym, Range], high: Expr | None
) -> None:
    first, other = _index(resolver, part.sides[0]), resolver.side(part.sides[1])
    scope = resolver.scope
    if isinstance(other, Sym) and (other in ranges or (first not in ranges and scope.fixes(first))):
        first, other = other, first
    elif not ranges and _runs_too(resolver, other):
        assert isinstance(other, Sym)
        scope.paired |= {first, other}
        ranges[first] = Range(first, ONE, high)
        first, other = other, first
    ranges[first] = replace(ranges.get(first, Range(first, ONE, high)), skipped=other)


def _runs_too(resolver: Resolver, other: Expr) -> bool:
    scope = resolver.scope
    is_index = isinstance(other, Sym) and not other.indices and other.name.base in tuple("ijkl")
    return is_index and other not in (*scope.bound, *scope.outside) and not scope.bare_sums


def _ordered(resolver: Resolver, part: Chain, high: Expr | None) -> list[Range]:
    """i < j, 1 ≤ i ≤ n and 1 ≤ i < j ≤ n."""
    values, signs = [resolver.side(side) for side in part.sides], list(part.signs)
    first = values[0]
    if set(signs) <= {">", ">="}:
        values, signs = values[::-1], [sign.replace(">", "<") for sign in reversed(signs)]
    if not set(signs) <= {"<", "<="}:
        raise resolver.fail("These limits cannot be read. Write them as i = 1.", part.sides[0].at)
    if len(values) > 2:
        running = list(range(1, len(values) - 1))
    else:
        running = [place for place in (0, 1) if _runs_too(resolver, values[place])]
        running = running or [values.index(first)]
    ranges = []
    for place in running:
        index = values[place]
        if not isinstance(index, Sym) or index.indices:
            raise resolver.fail("An index should be one letter.", part.sides[0].at)
        low = values[place - 1] + 1 if place and signs[place - 1] == "<" else values[place - 1]
        last = running[-1] + 1
        top = high if last == len(values) else values[last]
        if top and last < len(values) and signs[last - 1] == "<":
            top = top - 1
        ranges.append(Range(index, low if place else ONE, top))
    if len(values) == len(ranges):
        resolver.scope.paired |= {each.index for each in ranges}
    return ranges


def _integral(resolver: Resolver, items: Run, place: int) -> tuple[Expr, int]:
    item = items[place]
    low, high = item.script("_"), item.script("^")
    if not (low and high):
        raise resolver.fail(r"An integral needs both limits, as in \int_0^1.", item.at)
    waiting = 0
    for end in range(place, len(items) - 1):
        waiting += (items[end].text == "int") - (items[end].text == "d" and not items[end].scripts)
        if not waiting:
            variable = resolver.argument(items[end + 1])
            if isinstance(variable, Sym):
                body = resolver.run(items[place + 1 : end]) if end > place + 1 else ONE
                limits = resolver.argument(low), resolver.argument(high)
                return tree.Integral(_showing(resolver, body, variable), variable, *limits), end + 2
    raise resolver.fail("This integral has no dx. Put brackets round a sum of terms.", item.at)


def extended(resolver: Resolver, terms: list[Expr]) -> list[Expr]:
    """A sum ends at + or −, unless a later term uses its index."""
    scope = resolver.scope
    if not scope.unclosed or scope.bare_sums:
        return terms
    free = [free_symbols(term) for term in terms]
    done: list[Expr] = []
    place = 0
    while place < len(terms):
        term, last = terms[place], place
        for trailing in _trailing_sums(term, scope):
            index = trailing.index
            if index not in scope.bound and not any(index in earlier for earlier in free[:place]):
                users = [k for k in range(place + 1, len(terms)) if index in free[k]]
                last = max([last, *users])
        if last > place:
            term = _with_terms(term, terms[place + 1 : last + 1], scope)
            resolver.note(f"the sum runs on while its index is used: {pretty(term)}")
        done.append(term)
        place = last + 1
    return done


def _trailing_sums(term: Expr, scope: Scope) -> list[Sum | Product]:
    while isinstance(term, Neg | Mul):
        term = term.arg if isinstance(term, Neg) else term.factors[-1]
    if isinstance(term, Sum | Product) and id(term) in scope.unclosed:
        return [term, *_trailing_sums(term.body, scope)]
    return []


def _with_terms(term: Expr, later: list[Expr], scope: Scope) -> Expr:
    if isinstance(term, Neg):
        return Neg(_with_terms(term.arg, later, scope))
    if isinstance(term, Mul):
        return Mul((*term.factors[:-1], _with_terms(term.factors[-1], later, scope)))
    assert isinstance(term, Sum | Product)
    used = free_symbols(Add(tuple(later)))
    if any(inner.index in used for inner in _trailing_sums(term.body, scope)):
        return replace(term, body=_with_terms(term.body, later, scope))
    return replace(term, body=Add((term.body, *later)))


def close(scope: Scope, value: Expr) -> None:
    """A bracket has ended every sum in `value`."""
    if scope.unclosed:
        for node in walk(value):
            scope.unclosed.pop(id(node), None)
