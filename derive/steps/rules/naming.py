"""Rules that go between names and what they stand for, and that use earlier results."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations

from derive.algebra.equivalence import equivalent
from derive.algebra.unfolding import unfolded
from derive.core.context import Context
from derive.core.expr import (
    Add,
    Apply,
    Derivative,
    Div,
    Expr,
    Mul,
    N,
    Name,
    Neg,
    Pow,
    Relation,
    Sum,
    Sym,
    add,
    is_call,
    mul,
)
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import children, free_symbols, names, walk
from derive.core.tree import substitute as put
from derive.notation.printer import latex
from derive.steps.dependence import stands_for
from derive.steps.rules.rule import (
    Formula,
    Known,
    Rule,
    formula,
    listed,
    quotable,
    remembered_equivalence,
)
from derive.steps.terms import (
    Term,
    everywhere,
    is_zero,
    product,
    rebuilt,
    spelling,
    spliced,
    zero_like,
)

# What a part comes to, if it is the one that is looked for.
_Matcher = Callable[[Expr], Expr | None]


def unfold(*which: Formula) -> Rule:
    """Replaces these names, or with none given every defined name, by their definitions."""

    def opened(expr: Expr, context: Context, found: list[Expr]) -> Expr:
        wanted = {_name_of(formula(name, context)) for name in which}

        def visit(node: Expr) -> Expr:
            chosen = not which or _name_of(node) in wanted
            if chosen and (body := stands_for(node, context)) is not None:
                found.append(node)
                return body
            if isinstance(node, Derivative):
                return Derivative(visit(node.body), node.variable)
            return spliced(node, visit)

        return visit(expr)

    def reason(before: Expr, _: Expr, context: Context) -> str:
        found: list[Expr] = []
        opened(before, context, found)
        heads = [Sym(use.name) if isinstance(use, Apply) else use for use in found]
        return f"Definition of {listed(heads)}."

    return Rule(lambda expr, context: opened(expr, context, []), reason=reason)


def absorb(name: Formula) -> Rule:
    """With k = a/b, the term a·c/b becomes k·c, wherever its factors stand."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        head = formula(name, context)
        assert isinstance(head, Sym | Apply)
        body = Term.of(context.meaning(head) or head)

        def change(node: Expr) -> Expr:
            if not isinstance(node, Mul | Div):
                return node
            term = Term.of(node)
            held = {spelling(base): power for base, power in term.powers}
            if any(held.get(spelling(base), 0) / power < 1 for base, power in body.powers):
                return node
            return (Term.of(head) * term / body).expr

        return everywhere(expr, change)

    return Rule(rewrite, reason=lambda _, __, c: f"Definition of ${latex(formula(name, c))}$.")


def _name_of(use: Expr) -> Name | None:
    head = use.base if isinstance(use, Pow) else use
    return head.name if isinstance(head, Sym | Apply) else None


def fold(*targets: Formula) -> Rule:
    """Writes each part that equals a target, or n or n − 1 times it, as that: Σx_i becomes n x̄.

    A part is a subformula, some terms of a sum or a run of factors, however it is spelt.
    """

    def folded(expr: Expr, context: Context, found: list[Relation]) -> Expr:
        for given in targets:
            target = formula(given, context)
            expr = _replaced(expr, _multiple_of(target, context), found, tidily=True)
        return expr

    return _recognising(folded)


def _recognising(replaced: Callable[[Expr, Context, list[Relation]], Expr]) -> Rule:
    @lru_cache(maxsize=4)
    def outcome(expr: Expr, context: Context) -> tuple[Expr, list[Relation]]:
        found: list[Relation] = []
        return replaced(expr, context, found), found

    def reason(before: Expr, _: Expr, context: Context) -> str:
        _, found = outcome(before, context)
        if quotable(found):
            return f"Since {listed(found)}."
        return f"Recognise {listed([relation.right for relation in found])}."

    return Rule(lambda expr, context: outcome(expr, context)[0], reason=reason)


def substitute(*lines: Known, backwards: bool = False) -> Rule:
    """Replaces the left side of each earlier line by its right side, for any index."""

    def replaced(expr: Expr, context: Context, found: list[Relation]) -> Expr:
        for line in lines:
            old, new = line.relation.left, line.relation.right
            old, new = (new, old) if backwards else (old, new)
            expr = _replaced(expr, _spelt_as(old, new), found, tidily=False)
        return expr

    def reason(before: Expr, _: Expr, context: Context) -> str:
        found: list[Relation] = []
        replaced(before, context, found)
        if quotable(found):
            return f"Substitute {listed(found)}."
        if quotable(relation.left for relation in found):
            return f"Substitute for {listed([relation.left for relation in found])}."
        return "Substitute the result above."

    return Rule(lambda expr, context: replaced(expr, context, []), reason=reason, premises=lines)


def known(*identities: Relation) -> Rule:
    """Like `fold`, and quicker, where the way in which each part is spelt is known."""

    def replaced(expr: Expr, _: Context, found: list[Relation]) -> Expr:
        for identity in identities:
            expr = _replaced(expr, _spelt_as(identity.left, identity.right), found, tidily=True)
        return expr

    return _recognising(replaced)


def vanish(*lines: Known) -> Rule:
    """Drops the terms that are zero by these earlier lines."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        known = context.assuming(*(line.relation for line in lines if line.supposed))

        def visit(node: Expr) -> Expr:
            inner = rebuilt(node, visit) if not isinstance(node, Sym | Derivative) else node
            if isinstance(inner, Sum) and is_zero(inner.body):
                return inner.body
            if inner != node or not (isinstance(node, Sum | Mul) or is_call(node, "E", "Cov")):
                return inner
            zero = zero_like(node)
            return zero if equivalent(node, zero, known) else node

        return visit(expr)

    quoted = [line.relation for line in lines]
    reason = f"Since {listed(quoted)}." if quotable(quoted) else "Drop the terms that are zero."
    return Rule(rewrite, reason=reason, premises=lines)


def _replaced(expr: Expr, match: _Matcher, found: list[Relation], *, tidily: bool) -> Expr:
    """Every part that matches is replaced, the largest first."""

    def visit(node: Expr) -> Expr:
        for part, refill in _parts(node):
            if (new := match(part)) is not None:
                if spelling(new) == spelling(part):
                    break
                found.append(Relation(part, "=", new))
                whole = refill(new)
                if part is node:
                    return whole
                return visit(Term.of(whole).expr if tidily and isinstance(node, Mul) else whole)
        if isinstance(node, Sym):
            return node
        if isinstance(node, Derivative):
            return Derivative(visit(node.body), node.variable)
        return (rebuilt if tidily else spliced)(node, visit)

    return visit(expr)


def _parts(node: Expr) -> Iterator[tuple[Expr, Callable[[Expr], Expr]]]:
    """The node and groups of its terms or factors, each with the way to put something there."""
    yield node, lambda new: new
    if not isinstance(node, Add | Mul):
        return
    inside, join = children(node), add if isinstance(node, Add) else mul
    for size in range(len(inside) - 1, 1, -1):
        scattered = size == 2 or (size == 3 and len(inside) < 7)
        for places in combinations(range(len(inside)), size) if scattered else _runs(inside, size):
            chosen = [inside[k] for k in places]
            adjacent = places[-1] - places[0] < size
            if isinstance(node, Mul) and not (
                _conforms(chosen) if adjacent else all(map(is_scalar, chosen))
            ):
                continue

            def refill(new: Expr, places: tuple[int, ...] = places) -> Expr:
                rest = [part for k, part in enumerate(inside) if k not in places]
                return join(*rest[: places[0]], new, *rest[places[0] :])

            yield join(*chosen), refill


def _runs(parts: tuple[Expr, ...], size: int) -> Iterator[tuple[int, ...]]:
    return (tuple(range(start, start + size)) for start in range(len(parts) - size + 1))


def _conforms(factors: list[Expr]) -> bool:
    shapes = [shape_of(factor) for factor in factors if not is_scalar(factor)]
    return all(shapes[k][1] == shapes[k + 1][0] for k in range(len(shapes) - 1))


def _spelt_as(old: Expr, new: Expr) -> _Matcher:
    def match(part: Expr) -> Expr | None:
        for renaming in _renamings(old, part):
            if spelling(part) == spelling(put(old, renaming)):
                return put(new, renaming)
        return None

    return match


def _multiple_of(target: Expr, context: Context) -> _Matcher:
    """Looks for ±target, for n times it and for n − 1 times it."""
    opened = unfolded(target, context)
    needed = set() if isinstance(opened, Sym) else _column_names(opened)
    multiples = [Term(), -Term()]
    if is_scalar(target) and not _free_indices(target):
        multiples += [Term.of(N), Term.of(N - 1)]

    def match(part: Expr) -> Expr | None:
        if isinstance(part, Neg | Sym) or is_zero(part) or shape_of(part) != shape_of(target):
            return None
        if not needed <= names(part) | names(unfolded(part, context)):
            return None
        for renaming in _renamings(target, part):
            aim = put(target, renaming)
            if any(spelling(base) == spelling(aim) for base in Term.of(part).bases):
                return None
            for multiple in multiples:
                candidate = aim if multiple == Term() else product(multiple.expr, aim)
                if remembered_equivalence(part, candidate, context):
                    return candidate
        return None

    return match


def _column_names(expr: Expr) -> set[object]:
    return {sym.name for sym in free_symbols(expr) if sym.indices or sym.shape}


def _free_indices(expr: Expr) -> list[Expr]:
    """The indices of the members of sequences, other than those that a sum binds."""
    free = free_symbols(expr)
    found = [
        index
        for node in walk(expr)
        if isinstance(node, Sym)
        for index in node.indices
        if free_symbols(index) <= free
    ]
    return list(dict.fromkeys(found))


def _renamings(pattern: Expr, part: Expr) -> Iterator[dict[Expr, Expr]]:
    """No change, then each way to read a free index of the pattern as an index of the part."""
    yield {}
    own: list[Expr] = [index for index in _free_indices(pattern) if isinstance(index, Sym)]
    for old in own:
        yield from ({old: index} for index in _free_indices(part) if index != old)
