"""What a document has said about its names, and the context that some of it adds up to.

An entry keeps the author's text, and is read again in whichever model a later link needs.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from typing import Literal

from derive.contexts.building import declaring, reached
from derive.contexts.extras import completed
from derive.contexts.reading import with_assumption, with_let
from derive.core.context import Context, Definition
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import Apply, Expr, Name, Sym
from derive.core.tree import bound_indices, map_children, walk
from derive.notation.glossary import Glossary
from derive.notation.reader import read_definition
from derive.notation.usage import usage_of
from derive.notes.models import Model, rewritten
from derive.notes.spelling import Head, keys, parsed

_serials = count()
# Other standard names follow these when they change: a new β̂ gives new residuals.
_FITTED = {"beta", "y", "p", "eta"}


@dataclass(eq=False)
class Entry:
    """A definition ("let"), an assumption, or the word that a name is a variable ("free")
    or is not the standard one ("other").

    `echo` names the model whose standard meaning a definition merely repeats.
    """

    kind: Literal["let", "assume", "free", "other"]
    text: str
    head: Head | None = None
    line: int = 0
    section: int = 0
    echo: str = ""
    # It differs from what the name meant before, and the document did not say so.
    doubtful: bool = False
    # The words for methods of fitting, such as "ridge", in its paragraph.
    methods: frozenset[str] = frozenset()
    # A refuted link comes straight from it.
    tainted: bool = False
    # Earlier definitions of the names in it, which have since been redefined.
    pinned: list["Entry"] = field(default_factory=list)
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def uses(self) -> frozenset[Name]:
        return keys(self.text)


@lru_cache(maxsize=256)
def assumption(text: str) -> Entry:
    """One entry for one text, so that the contexts made with it are found again."""
    return Entry("assume", text)


@dataclass(frozen=True)
class Folded:
    context: Context
    unread: tuple[Entry, ...] = ()


def leaves(formulas: Iterable[Expr], context: Context) -> list[Sym | Apply]:
    """The free names that remain once every definition is written out, indices aside."""
    formulas = list(formulas)
    uses = reached(formulas, context)
    bodies = [*formulas, *filter(None, map(context.meaning, uses))]
    indices = {each.index for each in context.ranges}
    indices.update(index for body in bodies for node in walk(body) for index in bound_indices(node))
    return [use for use in uses if use not in indices and context.meaning(use) is None]


@lru_cache(maxsize=2048)
def folded(model: Model, entries: tuple[Entry, ...]) -> Folded:
    if not entries:
        return Folded(model.context)
    before, entry = folded(model, entries[:-1]), entries[-1]
    try:
        return replace(before, context=_with_entry(before.context, entry, model))
    except (DeriveError, OutOfReachError):
        context = before.context
        if entry.kind == "let" and entry.head:
            context = _forgetting(context, entry.head.key)
        return Folded(context, (*before.unread, entry))


def _with_entry(context: Context, entry: Entry, model: Model) -> Context:
    if chain := parsed(entry.text):
        context = completed(context, usage_of([chain]))
    if entry.kind == "assume":
        return _assuming(context, entry.text, model)
    assert entry.head
    if entry.kind == "free":
        return _freeing(context, entry.head.key)
    if entry.kind == "other":
        return _forgetting(context, entry.head.key)
    glossary = Glossary(context)
    is_other_model = entry.echo != context.name and glossary.knows(entry.head.key)
    if entry.echo and (entry.head.key in glossary.names or is_other_model):
        return context
    return _redefining(context, entry.text)


def _assuming(context: Context, text: str, model: Model) -> Context:
    """Assumptions about errors are understood under the name ε."""
    if model.noise == Name("epsilon") or model.noise not in keys(text) or model.kind == "series":
        return with_assumption(context, text)
    swap = {model.noise: Name("epsilon"), Name("epsilon"): model.noise}

    def swapped(part: object) -> Name | None:
        return swap.get(part) if isinstance(part, Name) else None

    usual = rewritten(context, swapped)
    usual = replace(usual, aliases=(*usual.aliases, (model.noise, Name("epsilon"))))
    assumed = with_assumption(usual, text)
    return rewritten(replace(assumed, aliases=assumed.aliases[:-1]), swapped)


def _redefining(context: Context, text: str) -> Context:
    """What was defined from the old meaning keeps it: R² does not change with SSR."""
    head = read_definition(text, context).head
    old = [each for each in context.definitions if each.head.name == head.name]
    is_reshaped = any(each.head.shape != head.shape for each in old if _same_form(each.head, head))
    if is_reshaped:
        context = _forgetting(context, head.name)
    elif old and not (head.name.base in _FITTED and head.name.accent in ("hat", "")):
        context = _frozen(context, [each for each in old if _same_form(each.head, head)])
    return with_let(context, text)


def _same_form(old: Sym | Apply, new: Sym | Apply) -> bool:
    return len(getattr(old, "indices", ())) == len(getattr(new, "indices", ()))


def _frozen(context: Context, old: list[Definition]) -> Context:
    """The context without the `old` definitions, which are written out wherever they were used."""
    source = Context(definitions=tuple(old))

    def opened(expr: Expr) -> Expr:
        body = source.meaning(expr) if isinstance(expr, Sym | Apply) else None
        return map_children(expr, opened) if body is None else body

    def change(part: object) -> Expr | None:
        return opened(part) if isinstance(part, Expr) else None

    kept = tuple(replace(d, body=opened(d.body)) for d in context.definitions if d not in old)
    spelt = tuple(
        Definition(replace(each.head, name=alias), each.body)
        for alias, name in context.aliases
        for each in old[-1:]
        if each.head.name == name and alias not in {d.head.name for d in kept}
    )
    return replace(context, definitions=spelt + kept, facts=rewritten(context.facts, change))


def _freeing(context: Context, name: Name) -> Context:
    """The name as a variable. What is defined from it then varies with it."""
    heads = [each.head for each in context.definitions if each.head.name == name]
    context = replace(
        context,
        definitions=tuple(each for each in context.definitions if each.head.name != name),
        aliases=tuple(pair for pair in context.aliases if pair[0] != name),
    )
    return declaring(context, *(head for head in heads if isinstance(head, Sym)))


def _forgetting(context: Context, name: Name) -> Context:
    """The context without the name, and without what is defined from it."""
    kept = tuple(
        each
        for each in context.definitions
        if each.head.name != name and all(use.name != name for use in reached([each.body], context))
    )
    return replace(
        context,
        definitions=kept,
        aliases=tuple(pair for pair in context.aliases if name not in pair),
    )
