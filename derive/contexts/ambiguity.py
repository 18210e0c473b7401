"""Input that is refused, because the only reading open to us may not be the author's."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from derive.core.context import Context, Definition
from derive.core.errors import NotationError, ShapeError
from derive.core.expr import ONE, Call, Expr, Name, Sym, is_call
from derive.core.shapes import shape_of
from derive.core.tree import walk
from derive.notation.glossary import Glossary
from derive.notation.printer import pretty
from derive.notation.syntax import Chain, Group, items_in
from derive.notation.usage import usage_of

_COLUMNS = ("x", "y", "epsilon")


def require_one_spelling(formula: Chain, context: Context) -> None:
    """Whoever writes both Xᵢ and xᵢ, or xₜ and yₜ in an autoregression, means two things."""
    glossary, spellings = Glossary(context), dict[tuple[Name, int], Name]()
    groups = (item.core for item in items_in(formula) if isinstance(item.core, Group))
    given = usage_of(part for group in groups for part in group.given)  # as in E[Yᵢ | Xᵢ = xᵢ]
    for mention in Counter(usage_of([formula]).mentions) - Counter(given.mentions):
        name, indices = mention.name, int(bool(mention.subscript))
        target = glossary.standard(name, indices)
        if target.base not in _COLUMNS or not (indices or name.accent):
            continue
        if (other := spellings.setdefault((target, indices), name)) != name:
            raise NotationError(
                f"{pretty(Sym(other))} and {pretty(Sym(name))} are two spellings of one name in "
                f"the context '{context.name}'. Use one of them, or choose another letter and "
                "define it with `let`."
            )


def require_one_definition(definitions: Sequence[Definition]) -> None:
    bodies: dict[Expr, Expr] = {}
    for each in definitions:
        if bodies.setdefault(each.head, each.body) != each.body:
            raise NotationError(f"{pretty(each.head)} is defined twice. Keep one definition.")


def require_entrywise_functions(formulas: Sequence[Expr]) -> None:
    """Books give diag(A) and exp(A) meanings for a square A, so a clash of shapes shows nothing."""
    for node in (node for formula in formulas for node in walk(formula)):
        if isinstance(node, Call) and is_call(node, "diag", "exp", "log"):
            with suppress(ShapeError):
                rows, columns = shape_of(node.args[0])
                if rows == columns != ONE:
                    raise NotationError(
                        f"{pretty(node)} cannot be checked: {node.function} is known of numbers "
                        "and columns, not of square matrices."
                    )
