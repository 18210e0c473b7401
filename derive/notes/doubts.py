"""Reasons not to call a failing link a slip: names and conditions that were not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from derive.algebra.unfolding import unfolded
from derive.contexts.building import reached
from derive.contexts.randomness import law_of, moments_in
from derive.core.claim import Claim
from derive.core.expr import (
    TWO,
    Apply,
    Call,
    Div,
    Expr,
    Extreme,
    N,
    Name,
    Num,
    Pow,
    Relation,
    Sum,
    Sym,
)
from derive.core.tree import children, substitute, walk
from derive.notation.glossary import Glossary
from derive.notation.printer import pretty
from derive.notation.vocabulary import GREEK
from derive.notes import cues
from derive.notes.entries import leaves
from derive.notes.links import Link
from derive.notes.spelling import head_of, key_of, keys, mentions
from derive.notes.weighing import Attempt, Setting
from derive.prove.rounded import has_decimals

_CLOSENESS = 0.7
_WORKED_OUT = re.compile(r"with (a factor .{6,}|.{8,} (added|subtracted|on the right))")
_PLAIN_SUMMARIES = {
    Name("x", "", "bar"),
    Name("y", "", "bar"),
    *(Name("S", s) for s in ("xx", "xy", "yy")),
}
_LOOSE_LETTERS = {"r", "s", "F", "t", "rho", "h", "L", "ell", "W", "eta", "se", "mu", "sigma"}


@dataclass(frozen=True)
class Doubt:
    """A `slight` one gives way to a small edit that mends the link. Others do not."""

    words: str
    slight: bool = False
    # It stands even if the link is wrong in a chain whose ends agree.
    lasting: bool = False


def doubts(link: Link, setting: Setting, attempt: Attempt, *, trusted: bool) -> Iterator[Doubt]:
    """`trusted` says that another link of the chain was proved, so it is being read rightly."""
    assert attempt.claim
    yield from in_the_words(link, setting)
    yield from in_the_names(attempt.claim, link, setting, trusted=trusted)
    for entry in attempt.unread:
        if not entry.text.isalpha() and (
            entry.kind == "let" or setting.has_moments or entry.uses & keys(link.text)
        ):
            yield Doubt(f"line {entry.line} may bear on it, but could not be read in this model")
    for reading in attempt.claim.readings:
        if re.search("as the divisor|as applying to", reading):
            yield Doubt(f"it is ambiguous: {reading}")
        elif re.match(r"(Var|Cov|SD)\([xy, ]+\) is read as", reading) and N.name in keys(link.text):
            yield Doubt(f"{reading}, and some books divide by n")
    if setting.has_moments:
        yield from _in_the_law(attempt.claim, setting, trusted=trusted)


def in_the_words(link: Link, setting: Setting) -> Iterator[Doubt]:
    before, scope = link.said.before, setting.scope
    if found := cues.DENYING.search(link.sentence):
        yield Doubt(f"it may be false on purpose ('{found[0]}')", lasting=True)
    if any(side.is_wrapped for side in link.said.statement.sides[link.position :][:2]):
        yield Doubt("two rows were read as one product, and may be separate", lasting=True)
    if "~" in link.said.statement.signs[: link.position]:
        yield Doubt("its sides are distributions, which are not compared", lasting=True)
    if link.said.after.rstrip(" )").endswith("?"):
        yield Doubt("it is asked, not claimed")
    if found := cues.ROUGH.search(link.sentence):
        yield Doubt(f"it may be meant as an approximation ('{found[0]}')")
    if scope.is_summary and scope.has_changed:
        yield Doubt("a summary may repeat a result from under other definitions or conditions")
    if link.is_alone and not link.said.displayed and head_of(link.left) and head_of(link.right):
        if not any(head.key.accent for side in link.sides if (head := head_of(side))):
            yield Doubt("two names may be set equal, not claimed to be")
    if not link.beside_supposition:
        clause = f"{before} $ {link.said.after.partition('$')[0]}"
        if found := cues.CONDITIONAL.search(clause) or cues.SUPPOSING.search(before):
            is_slight = found[0] not in ("if", "when", "whenever", "unless", "iff")
            yield Doubt(f"it may rest on a condition given in words ('{found[0]}')", is_slight)
    if found := cues.SPECIAL_DESIGN.search(scope.section_words):
        is_own = any(entry.kind == "let" and not entry.echo for entry in setting.entries)
        is_near = cues.SPECIAL_DESIGN.search(scope.paragraph_words) and not is_own
        yield Doubt(f"it may rest on a special design ('{found[0]}')", not is_near)


def in_the_names(claim: Claim, link: Link, setting: Setting, *, trusted: bool) -> Iterator[Doubt]:
    scope, context, relation = setting.scope, claim.context, claim.links[0]
    model = Glossary(setting.model.context)
    used = frozenset().union(*map(keys, [link.text, *setting.texts[len(setting.sides) :]]))
    for name in sorted(used & scope.clouded.keys(), key=repr):
        yield Doubt(f"{pretty(Sym(name))} {scope.clouded[name]}", lasting=True)
    left, right = (
        {u.name: u for u in leaves([side], context)} for side in (relation.left, relation.right)
    )
    in_laws = {name for law in scope.laws.values() for name in law.uses}
    called = {m.name: m.arguments for m in mentions(link.text) if m.called}
    for name, arguments in called.items():
        if name.base in ("MSE", "SE", "se", "SSE", "RSS", "SSR") and name not in scope.definitions:
            is_usual = name.base.lower() == "se" and arguments == ("beta",) and setting.is_stated
            is_usual = is_usual and not cues.OTHER_ERRORS.search(scope.section_words)
            words = f"{name.base}(…) has no definition that could be read"
            yield Doubt(words, slight=is_usual, lasting=not is_usual)
    found = leaves((relation.left, relation.right), context)
    indexed = {use.name for use in found if isinstance(use, Sym) and use.indices}
    for name in setting.freed:  # p(y) is the joint density, though p(yᵢ) was defined
        if name in indexed and Sym(name) in found:
            yield Doubt(f"{pretty(Sym(name))} may stand for all its values", lasting=True)
    means = miswritten_means(claim, setting)
    for name, use in (left | right).items():
        is_shared = name in left and name in right
        is_known = name in scope.variables or name in setting.freed or name in in_laws
        if name == N.name or name in means:
            continue
        if model.has(name, len(use.indices) if isinstance(use, Sym) else 0):
            is_data = name.base in ("x", "y", "X") and not name.label
            if not (
                is_shared
                or is_data
                or is_known
                or setting.has_moments
                or setting.model.kind == "series"
            ):
                yield Doubt(
                    f"{pretty(use)} is on one side only, and may stand for its estimate", True
                )
        elif is_known:
            continue
        elif not is_shared or is_definite(use) or (name in called and name.base in "pPhmFGqQ"):
            yield Doubt(f"{pretty(use)} has no definition that could be read", lasting=True)
        elif not trusted and (use.shape or children(use) or name.base[0].isupper()):
            yield Doubt(f"something may be assumed of {pretty(use)}", True)
    for name in sorted(keys(link.text) & scope.unsettled.keys() - {Name("E"), Name("V")}, key=repr):
        line, section = scope.unsettled[name]
        if scope.section - section < 2:
            yield Doubt(f"line {line} shows that {pretty(Sym(name))} means more than was read")
    for mention in mentions(link.text) if setting.has_moments else ():
        is_per_row = list(scope.definitions.get(key_of(mention), ())) == [True]
        if is_per_row and not mention.subscript and setting.model.kind != "matrix":
            yield Doubt(f"{pretty(Sym(mention.name))} is defined only with an index", lasting=True)
    has_regression = any(name.base in ("b", "beta") and not model.knows(name) for name in used)
    if scope.model and scope.model.kind == "series" and (has_regression or not setting.is_stated):
        yield Doubt("the model of the series was not read whole", lasting=True)
    yield from _in_the_standard_names(claim, setting, model)
    rows = [m for m in mentions(link.text) if m.name.base in ("x", "X") and len(m.subscript) == 1]
    if setting.model.kind == "matrix" and any(m.subscript != ("i",) for m in rows):
        yield Doubt("a numbered x may be a row or a column of X", lasting=True)
    stated = {
        int(n)
        for text in (
            *setting.texts[len(setting.sides) :],
            *(law.text for law in scope.laws.values()),
        )
        for n in re.findall(r"\d{1,9}", text)
    }
    lone = _numbers(relation.left) ^ _numbers(relation.right)
    if has_decimals(relation, context):
        yield Doubt("it has decimals, which may be rounded or come from data", lasting=True)
    elif any(number.value > 4 and number.value not in stated for number in lone):
        yield Doubt("it has numbers that may come from data or from the text", trusted)


def miswritten_means(claim: Claim, setting: Setting) -> set[Name]:
    """The x̂ or ŷ that has no meaning here, if the link holds with x̄ or ȳ in its place."""
    relation = claim.links[0]
    written = setting.scope.mentioned.union(*map(keys, setting.sides))
    swaps: dict[Expr, Expr] = {
        leaf: Sym(replace(leaf.name, accent="bar"))
        for leaf in leaves((relation.left, relation.right), claim.context)
        if leaf in (Sym(Name("x", "", "hat")), Sym(Name("y", "", "hat")))
    }
    if not swaps or not any(name.accent == "bar" for name in written):
        return set()
    mended = Relation(substitute(relation.left, swaps), "=", substitute(relation.right, swaps))
    is_mended = Attempt(replace(claim, links=(mended,))).seems_true
    return {Name(base, "", "hat") for base in "xy"} if is_mended else set()


def is_definite(use: Sym | Apply) -> bool:
    """Whether its spelling says that the name stands for something definite."""
    name = use.name
    is_word = len(name.base) > 1 and name.base not in GREEK
    return (
        isinstance(use, Apply)
        or is_word
        or bool(name.accent or (name.label and not name.label.isdigit()))
    )


def _numbers(side: Expr) -> set[Num]:
    return {node for node in walk(side) if isinstance(node, Num)}


def _in_the_standard_names(claim: Claim, setting: Setting, model: Glossary) -> Iterator[Doubt]:
    sides = (claim.links[0].left, claim.links[0].right)
    own = {entry.head.key for entry in setting.entries if entry.head}
    texts = frozenset().union(*map(keys, setting.texts))
    written = {model.aliases.get(key, key) for key in texts - own}
    borrowed = [
        use.name
        for use in reached(sides, claim.context)
        if use.name in written and use.name in model.defined and use.name not in setting.freed
    ]
    other_method = cues.OTHER_METHOD.search(setting.scope.section_words)
    for name in borrowed:
        words = f"{pretty(Sym(name))} is not defined in the document"
        if name in _PLAIN_SUMMARIES or setting.model.kind == "series":
            continue
        if other_method and setting.model.kind != "logistic":
            yield Doubt(f"{words}, which speaks of '{other_method[0]}'")
        elif name.base in _LOOSE_LETTERS or not setting.is_stated:
            yield Doubt(words, True)
    limits = {node.high for side in sides for node in walk(side) if isinstance(node, Sum)}
    if limits - {N} and any(use.name == N.name for use in reached(sides, claim.context)):
        yield Doubt("its sums do not all run to n", True)
    has_width = not texts.isdisjoint(keys(setting.scope.width or "p"))
    if setting.scope.model and not setting.scope.model.understood and (borrowed or has_width):
        is_slight = set(borrowed) <= _PLAIN_SUMMARIES and not has_width
        yield Doubt("the model equation was not understood", is_slight)


def _in_the_law(claim: Claim, setting: Setting, *, trusted: bool) -> Iterator[Doubt]:
    scope = setting.scope
    if scope.unread_law:
        yield Doubt(scope.unread_law)
    if found := cues.OTHER_ERRORS.search(scope.section_words):
        if setting.model.kind != "series" and not scope.laws:
            yield Doubt(f"the errors may not be the standard ones ('{found[0]}')")
    if scope.has_two_moments and _needs_more_than_two_moments(claim):
        yield Doubt("only the mean and the variance of the distribution were read")
    if idle := idle_moment(claim):
        yield Doubt(idle)
    if not setting.is_stated and setting.model.kind != "general":
        has_law = scope.laws or {Name("sigma"), Name("mu")} & scope.mentioned
        yield Doubt("the document states no model for it", bool(has_law))
    if setting.model.kind == "sample" and not any("sim" in law.text for law in scope.laws.values()):
        stated = {about.split()[0] for about in scope.laws}
        for moment, letter in (("E", "mu"), ("Var", "sigma")):
            if moment not in stated and Name(letter) not in scope.mentioned:
                yield Doubt("the moments of the sample are not given", trusted)
    if setting.model.kind == "general" and not trusted:
        yield Doubt("something may be assumed of its random variables", True)


def _needs_more_than_two_moments(claim: Claim) -> bool:
    relation, context = claim.links[0], claim.context
    for moment in moments_in([relation.left, relation.right], context):
        for node in (
            node for argument in moment.args for node in walk(unfolded(argument, context))
        ):
            is_square = isinstance(node, Pow) and node.exponent == TWO and moment.function == "E"
            inner = node.bottom if isinstance(node, Div) else node
            if isinstance(node, Pow | Div | Call | Extreme) and not is_square:
                if any(law_of(leaf.name, context) for leaf in leaves([inner], context)):
                    return True
    return False


def idle_moment(claim: Claim) -> str:
    """Var(x) of fixed x is zero, where the author means a random x or a sample variance."""
    relation, context = claim.links[0], claim.context
    for moment in moments_in([relation.left, relation.right], context):
        for argument in moment.args:
            found = leaves([argument], context)
            has_data = any(leaf.name.base in ("x", "X") for leaf in found)
            if has_data and not any(law_of(leaf.name, context) for leaf in found):
                return f"{pretty(moment)} may mean something else, as the model holds x fixed"
    return ""


def has_small_repair(attempt: Attempt) -> bool:
    """Whether an edit of the size of a slip of the pen makes the link true."""
    repair = attempt.repair
    if not repair or not attempt.relation or _WORKED_OUT.fullmatch(repair.edit):
        return False
    old, new = attempt.relation, repair.links[0]
    pairs = [(pretty(a), pretty(b)) for a, b in ((old.left, new.left), (old.right, new.right))]
    return all(
        SequenceMatcher(None, a, b).ratio() >= _CLOSENESS
        or sorted(re.findall(r"\w", a)) == sorted(re.findall(r"\w", b))
        or (max(len(a), len(b)) < 7 and bool(set(a) & set(b)))
        for a, b in pairs
    )
