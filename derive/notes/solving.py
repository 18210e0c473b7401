"""An equation being solved: each row must follow from the conditions that came before it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from derive.core.context import Context
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import Derivative, Name, Pow, Sym, Transpose
from derive.core.tree import walk
from derive.notation.printer import latex
from derive.notation.reader import read
from derive.notes import cues
from derive.notes.entries import Entry, assumption
from derive.notes.links import Link
from derive.notes.scope import formula_in
from derive.notes.spelling import (
    Head,
    has_derivative,
    has_moments,
    head_of,
    is_number,
    is_zero,
    keys,
)
from derive.notes.weighing import Attempt, Entries, Setting

MOST_ROWS = 6


class Solving:
    """The unknowns of the latest objective, its slopes, and the rows accepted so far."""

    def __init__(self) -> None:
        self.unknowns: list[Name] = []
        # For each unknown, an equation that says that the objective is flat in it.
        self.slopes: dict[Name, Entry] = {}
        self.rows: list[Entry] = []
        self._worked_out: set[Entry] = set()
        self.objective = ""
        # The estimates that have been given a formula.
        self.solved: set[Name] = set()
        # Every argument of the objective is known, so its slopes settle the solution.
        self.is_complete = False
        self.is_open = False
        # A row was refuted or not read, and later rows may only be repeating its fault.
        self.spoilt = ""

    def start(self, name: str, head: Head, arguments: list[str]) -> None:
        """The author has defined a function, which may be what is minimised."""
        self.restart()
        self.unknowns, self.objective, self.is_complete = list(head.arguments), name, True
        for key, argument in zip(head.arguments, arguments, strict=True):
            self.slopes[key] = assumption(rf"\frac{{\partial {name}}}{{\partial {argument}}} = 0")

    def restart(self) -> None:
        self.unknowns, self.slopes, self.rows, self.solved = [], {}, [], set()
        self._worked_out = set()
        self.objective = self.spoilt = ""
        self.is_complete = self.is_open = False

    def see(self, side: str) -> None:
        """Note the variables by which `side` differentiates."""
        body, variables = _differentiated(side)
        if not variables:
            return
        is_same = set(variables) <= set(self.unknowns) or body == self.objective
        if not is_same and not any(replace(v, accent="hat") in self.unknowns for v in variables):
            self.restart()
        if body and not self.is_complete:
            self.objective = body
        self.unknowns += [name for name in dict.fromkeys(variables) if name not in self.unknowns]
        if len(variables) == 1 and body:
            self.slopes[variables[0]] = assumption(f"{side} = 0")

    def simplify(self, derivative: str, worked: str) -> None:
        """A slope that has been worked out, with proof, is a quicker premise in that form."""
        body, variables = _differentiated(derivative)
        if body and len(variables) == 1 and variables[0] in self.slopes and not is_number(worked):
            self.slopes[variables[0]] = assumption(f"{worked} = 0")

    def concerns(self, link: Link) -> bool:
        """Whether the link could be a row: it is about an unknown, or about its estimate."""
        if has_moments(link.text):
            return False
        open_names = keys(link.text) - self.solved
        head = head_of(link.left)
        is_renamed = head is not None and head.key in open_names and self.renamed(link) is not None
        return is_renamed or any(map(self._unknown_behind, open_names))

    def _unknown_behind(self, key: Name) -> Name | None:
        if key in self.unknowns:
            return key
        plain = replace(key, accent="")
        options = [plain, Name("b", key.label)] if key.base == "beta" else [plain]
        options += [Name("beta", key.label)] if key == Name("b", key.label) else []
        is_estimate = key.accent in ("hat", "star", "tilde") or (key.base == "b" and key.label)
        return next((o for o in options if is_estimate and o in self.unknowns), None)

    def renamed(self, link: Link) -> Name | None:
        """The unknown that a new name on the left estimates, as β̂_ridge does b."""
        head = head_of(link.left)
        if not head or head.indexed or head.key.accent not in ("hat", "tilde", "star"):
            return None
        if self._unknown_behind(head.key):
            return None
        bases = {head.key.base, {"beta": "b"}.get(head.key.base)}
        alike = [name for name in self.unknowns if name.base in bases and not name.label]
        return alike[0] if len(alike) == 1 and not head.key.label.isdigit() else None

    def attempts(
        self, link: Link, setting: Setting, text: str
    ) -> Iterator[tuple[Entries, Attempt]]:
        """The row from as few premises as will do. The last attempt has them all."""
        slopes, rows = tuple(self.slopes.values()), tuple(self.rows)
        choices = [*((row,) for row in rows[::-1]), rows, *((s,) for s in slopes), rows + slopes]
        if self.is_complete and not self.spoilt:
            choices[-1:] = [slopes] if not rows else [slopes, rows + slopes]
        for premises in dict.fromkeys(filter(None, choices)):
            yield premises, self.assuming(link, setting, text, premises)

    def assuming(
        self, link: Link, setting: Setting, text: str, premises: Entries, *, lapsed: bool = False
    ) -> Attempt:
        texts = [link.text, text, *(each.text for each in premises)]
        behind = setting.scope.behind(texts)
        used = frozenset().union(*map(keys, texts), *(e.uses for e in behind if e.kind == "let"))
        hats = {key: self._unknown_behind(key) for key in sorted(used, key=repr)}
        if unknown := self.renamed(link):
            hats[_head(link.left).key] = unknown
        estimates = {key: name for key, name in hats.items() if name and name != key}
        entries = setting.freeing([*self.unknowns, *estimates], behind)
        named = tuple(_standing_for(key, name) for key, name in estimates.items())
        shaped = setting.scope.behind([each.text for each in premises])
        first = tuple(
            e
            for e in entries
            if e.kind in ("free", "other") or (e in shaped and not e.uses & estimates.keys())
        )
        rest = tuple(e for e in entries if e not in first)
        supposed = tuple(
            each
            for each in setting.conditions(text, lapsed=lapsed)
            if (names := keys(formula_in(each.text))) & used and names.isdisjoint(self.unknowns)
        )
        # The premises give the unknowns their shapes, which the estimates then take.
        early = tuple(
            each
            for each in premises
            if each.uses.isdisjoint(estimates) and set(shaped).isdisjoint(rest)
        )
        late = tuple(each for each in premises if each not in early)
        return setting.attempt(text, first + early + named + rest + supposed + late)

    def accept(self, text: str, source: Entry | None = None) -> None:
        """A row that was worked out gives way to its next form. Fewer premises are quicker."""
        kept = [row for row in self.rows if row is not source or row not in self._worked_out]
        self.rows = [*kept[-MOST_ROWS:], assumption(text)]
        if source:
            self._worked_out.add(self.rows[-1])


def _head(text: str) -> Head:
    head = head_of(text)
    assert head
    return head


@lru_cache(maxsize=256)
def _standing_for(estimate: Name, unknown: Name) -> Entry:
    return Entry("let", f"{latex(Sym(estimate))} = {latex(Sym(unknown))}", Head(estimate, False))


@lru_cache(maxsize=1024)
def _differentiated(side: str) -> tuple[str, tuple[Name, ...]]:
    """What is differentiated, if the whole side is a derivative, and every variable, as typed."""
    if not has_derivative(side):
        return "", ()
    try:
        expr = read(side, Context()).sides[0]
    except (DeriveError, OutOfReachError):
        below = re.findall(r"\}\s*\{\s*(?:\\partial|d)(.*?)\}(?:[^_^]|$)", side)
        return "", tuple(
            key
            for text in below[:1]
            for key in keys(text + "}" * (text.count("{") - text.count("}")))
        )
    variables = []
    for node in walk(expr):
        if isinstance(node, Derivative):
            inner = node.variable
            inner = (
                inner.base
                if isinstance(inner, Pow)
                else inner.arg
                if isinstance(inner, Transpose)
                else inner
            )
            variables += [inner.name] if isinstance(inner, Sym) else []
    if not isinstance(expr, Derivative):
        return "", tuple(variables)
    body = expr.body
    return (latex(Sym(body.name)) if hasattr(body, "name") else latex(body)), tuple(variables)


def sets_to_zero(link: Link) -> bool:
    """Whether the link equates a derivative, or what it came to, with zero."""
    if not (is_zero(link.right) or is_zero(link.left)):
        return False
    return link.sign == "set=" or any(map(has_derivative, link.sides))


def announces(words: str) -> bool:
    return bool(cues.SOLVING.search(words))
