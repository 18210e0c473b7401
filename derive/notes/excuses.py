"""Readings that a document does not intend but has not ruled out. They prevent a refutation."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.contexts.rivals import rival_claims
from derive.core.expr import Expr, Name, Relation
from derive.core.tree import free_symbols, substitute
from derive.notation.glossary import Glossary
from derive.notes import cues
from derive.notes.entries import Entry, assumption, folded
from derive.notes.models import with_width
from derive.notes.spelling import Head, is_transposed, keys
from derive.notes.weighing import Attempt, Entries, Setting, attempted


def excuse(setting: Setting, text: str, failing: Attempt) -> str:
    """A reading that is not intended, but not ruled out, under which the link holds."""
    active = setting.conditions(text, lapsed=False)
    for condition in setting.conditions(text, lapsed=True):
        if condition not in active and setting.supposing(text, (*active, condition)).seems_true:
            return f"it holds if {condition.text}, as on line {condition.line}"
    every = setting.conditions(text, lapsed=True)
    if len(every) > len(active) + 1 and setting.supposing(text, every).seems_true:
        return f"it holds if what was supposed from line {every[0].line} on is still meant"
    for entry in setting.loose:
        if entry.doubtful and (entry.kind == "let" or entry.section < setting.scope.section):
            usual = tuple(e for e in setting.loose if e is not entry)
            if any(
                setting.attempt(text, usual + more).seems_true for more in ((), tuple(entry.pinned))
            ):
                return f"it holds without what is said on line {entry.line}"
    for words, facts in _unspoken(setting, text):
        if setting.attempt(text, setting.loose + active + facts).seems_true:
            return f"it holds if {words}"
    if not setting.has_moments and (hatted := _with_hats(failing)) and hatted.seems_true:
        return "it holds if the coefficients stand for their estimates"
    for words, rival in rivals(setting, failing):
        if rival.seems_true:
            return f"it holds with {words}"
    for width in _widths(setting):
        if attempted(text, with_width(setting.model, width), setting.loose + active).seems_true:
            return f"it holds if X has {width} columns"
    return ""


def _widths(setting: Setting) -> list[str]:
    """How many columns X may have, by the letters in the link and in the definitions behind it."""
    if setting.model.context.name != "multiple" or setting.scope.width:
        return []
    used = frozenset().union(*map(keys, setting.texts)) - setting.scope.definitions.keys()
    letters = [letter for letter in "kKdD" if Name(letter) in used]
    return [letter + more for letter in letters for more in ("", " + 1")]


def rivals(setting: Setting, attempt: Attempt) -> Iterator[tuple[str, Attempt]]:
    """Other books' conventions for names that the author has not defined."""
    if not attempt.claim:
        return
    own = {entry.head.key for entry in setting.entries if entry.head}
    old = set(attempt.claim.context.definitions)
    for words, claim in rival_claims(attempt.claim):
        new = [each.head.name for each in claim.context.definitions[-1:] if each not in old]
        is_settled = new[0] in own if new else bool(setting.scope.width)
        if not is_settled and words not in setting.scope.ruled_out:
            yield words, Attempt(claim)


def _unspoken(setting: Setting, text: str) -> Iterator[tuple[str, Entries]]:
    """Conditions that notes give in words, or leave to be understood."""
    words, used = setting.scope.section_words, keys(text)
    if re.search(r"_\{?[^ ]?j", text) and re.search(r"_\{?i", text):
        yield "i ≠ j", (assumption(r"i \ne j"),)
    if setting.model.kind == "series":
        for lag in (letter for letter in "kh" if Name(letter) in used):
            yield f"the lag {lag} is not negative", (assumption(rf"{lag} \ge 0"),)
    if setting.model.kind in ("scalar", "sample"):
        if cues.CENTRED.search(words):
            yield "the predictor is centred", (assumption(r"\bar x = 0"),)
            yield "the data are centred", (assumption(r"\bar x = 0"), assumption(r"\bar y = 0"))
        if setting.has_moments and cues.NULL_WORDS.search(words):
            yield "the slope is zero", (assumption(r"\beta_1 = 0"),)
    if (
        Name("e") in used
        and setting.model.noise == Name("epsilon")
        and Name("e") not in setting.scope.definitions
    ):
        error = r"e = \epsilon" if setting.model.kind == "matrix" else r"e_i = \epsilon_i"
        yield "e is the error, not the residual", (Entry("let", error, Head(Name("e"), False)),)
    if Name("e") in used and setting.model.noise == Name("e"):
        yield "e is the residual, not the error", (e_as_residual(setting),)
    if setting.has_moments:
        yield "the distribution is normal", (assumption("normal"),)
        if len(used & setting.scope.independent) > 1:
            yield "its variables are independent", (assumption("independent"),)
    if setting.model.kind in ("matrix", "general", "logistic") or is_transposed(text):
        known = Glossary(folded(setting.model, setting.loose).context)
        square = [
            k.base
            for k in sorted(used, key=repr)
            if re.fullmatch("[A-W]|Sigma|Omega", k.base)
            and not k.label
            and k not in known.defined
            and k.base not in "EIJ"
        ]
        if (square and cues.SYMMETRIC.search(words)) or {"Sigma", "Omega", "V", "W"} & set(square):
            names = [f"\\{base}" if base[1:] else base for base in square]
            yield (
                "the matrices are symmetric",
                tuple(assumption(f"{name} symmetric") for name in names),
            )


def e_as_residual(setting: Setting) -> Entry:
    """Where e is the model's error the residual is ê, but notes use one letter for both."""
    text = r"e = \hat e" if setting.model.kind == "matrix" else r"e_i = \hat e_i"
    return Entry("let", text, Head(Name("e"), False))


def _with_hats(attempt: Attempt) -> Attempt | None:
    """The link with β̂ for β, on each side that has no estimate of its own."""
    if not attempt.claim:
        return None
    context, relation = attempt.claim.context, attempt.claim.links[0]
    hats = {sym: replace(sym, name=replace(sym.name, accent="hat")) for sym in context.symbols}
    hats = {
        sym: hat
        for sym, hat in hats.items()
        if not sym.indices and sym.name.base != "y" and context.meaning(hat)
    }
    swaps: dict[Expr, Expr] = dict(hats.items())
    left, right = (
        side if free_symbols(side) & set(hats.values()) else substitute(side, swaps)
        for side in (relation.left, relation.right)
    )
    new = Relation(left, "=", right)
    return Attempt(replace(attempt.claim, links=(new,))) if new != relation else None
