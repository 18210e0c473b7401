"""Parts of a derivation, with lines left blank or with one slip planted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from random import Random

from derive.contexts.building import reached
from derive.core.budget import Budget
from derive.core.claim import Counterexample
from derive.core.expr import Add, Apply, Expr, Num, Relation, Sym
from derive.core.tree import names, walk
from derive.notation.printer import latex
from derive.prove.edits import length, local_edits
from derive.prove.evaluator.trial import try_relation
from derive.prove.repairs import clumsiness, vocabulary_of
from derive.steps.record import Derivation, Step
from derive.teaching.exercising.marking import LineQuestion, marked

_BLANKS, _LEAST_LINES, _MOST_LINES, _MOST_ATTEMPTS = 3, 5, 12, 12
# Dearer edits are slips that nobody makes. A longer line is a test of typing.
_DEAREST_SLIP, _LONGEST_ANSWER = 2.35, 60
_SECONDS = 2.0


@dataclass(frozen=True)
class Passage:
    """A line that starts afresh and those that go on from it, after any prose that leads to it."""

    section: str
    prose: tuple[str, ...]
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Excerpt:
    """Neighbouring passages, and the earlier lines and definitions that they rely on."""

    given: tuple[Relation, ...]
    passages: tuple[Passage, ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for passage in self.passages for step in passage.steps)


@dataclass(frozen=True)
class Blanks:
    excerpt: Excerpt
    questions: tuple[LineQuestion, ...]


@dataclass(frozen=True)
class Slip:
    """The step of `question` is printed as `planted`, which fails on the `counterexample`."""

    excerpt: Excerpt
    question: LineQuestion
    planted: Relation
    counterexample: Counterexample

    @property
    def number(self) -> int:
        return next(k for k, step in enumerate(self.excerpt.steps, 1) if step is self.question.step)


def blanks_and_slip(derivation: Derivation, random: Random) -> tuple[Blanks | None, Slip | None]:
    """The two are set in different passages, so that neither shows the other's answer."""
    passages = list(_passages(derivation.at_detail("normal")))
    order = random.sample(range(len(passages)), len(passages))
    # A lone line gives too little to go on.
    order.sort(key=lambda place: len(passages[place].steps) < 2)
    askable = cache(lambda place: list(islice(_askable(passages[place], random), 2)))
    first = next((place for place in order if askable(place)), None)
    if first is None:
        return None, None

    def blanks_within(free: range, slip: Slip | None) -> Blanks:
        span = _around(first, passages, free, 2 * _LEAST_LINES)
        found = ((k, askable(k)[0]) for k in order if k in span and askable(k))
        hidden = (pair for pair in found if not (slip and _gives_away(slip.excerpt, pair[1])))
        chosen = dict(islice(hidden, _BLANKS))
        span = range(span.start, max(chosen, default=first) + 1)
        return Blanks(_excerpt(passages, span), tuple(chosen[k] for k in sorted(chosen)))

    for place, question in ((k, q) for k in order if k != first for q in askable(k)):
        if planted := _planted(question, random):
            is_earlier = place < first
            free = range(first) if is_earlier else range(first + 1, len(passages))
            span = _around(place, passages, free)
            slip = Slip(_excerpt(passages, span), question, *planted)
            rest = range(span.stop, len(passages)) if is_earlier else range(span.start)
            blanks = blanks_within(rest, slip)
            if blanks.questions and not _gives_away(blanks.excerpt, question):
                return blanks, slip
    return blanks_within(range(len(passages)), None), None


def _gives_away(excerpt: Excerpt, question: LineQuestion) -> bool:
    answer = question.expected
    is_quoted = any(f"${latex(question.relation)}$" in step.reason for step in excerpt.steps)
    return is_quoted or any(answer in (line, line.right) for line in excerpt.given)


def _passages(derivation: Derivation) -> Iterator[Passage]:
    for section in derivation.sections:
        found: list[Passage] = []
        prose: list[str] = []
        for item in section.items:
            if isinstance(item, str):
                prose.append(item)
            elif found and (item.continues or item.follows):
                found[-1] = replace(found[-1], steps=(*found[-1].steps, item))
            else:
                found.append(Passage(section.title, tuple(prose), (item,)))
                prose = []
        yield from found


def _around(
    place: int, passages: Sequence[Passage], free: range, least: int = _LEAST_LINES
) -> range:
    """The passage with its neighbours: those of its own section, and others if it is short."""

    def lines(span: range) -> int:
        return sum(len(passages[k].steps) for k in span)

    span = range(place, place + 1)
    while True:
        wider = [
            (passages[k].section != passages[place].section, k)
            for k in (span.start - 1, span.stop)
            if k in free and lines(span) + len(passages[k].steps) <= _MOST_LINES
        ]
        if not wider or (min(wider)[0] and lines(span) >= least):
            return span
        span = range(min(span.start, min(wider)[1]), max(span.stop, min(wider)[1] + 1))


def _excerpt(passages: Sequence[Passage], span: range) -> Excerpt:
    chosen = tuple(passages[k] for k in span)
    steps = [step for passage in chosen for step in passage.steps]
    own = {relation for passage in chosen for relation in _conclusions(passage)}
    premises = [one for step in steps for one in step.premises if one not in own]
    stated = [step.statement for step in steps if isinstance(step.statement, Relation)]
    written = [
        side for relation in (*stated, *premises) for side in (relation.left, relation.right)
    ]
    used = {use.name for use in reached(written, steps[-1].context)}
    earlier = [step for passage in passages[: span.start] for step in passage.steps]
    definitions = [
        step.statement
        for step in earlier
        if step.status == "definition" and isinstance(step.statement, Relation)
        if (head := _head(step.statement.left)) and head.name in used
    ]
    facts = {fact.relation for step in steps for fact in step.context.facts}
    supposed = [step.statement for step in earlier if step.status == "assumption"]
    assumed = [one for one in supposed if isinstance(one, Relation) and one in facts]
    return Excerpt(tuple(dict.fromkeys([*definitions, *assumed, *premises])), chosen)


def _head(side: Expr) -> Sym | Apply | None:
    return next((node for node in walk(side) if isinstance(node, Sym | Apply)), None)


def _conclusions(passage: Passage) -> Iterator[Relation]:
    for step in passage.steps:
        if isinstance(relation := step.statement, Relation):
            if not step.continues:
                start = relation.left
            yield from (relation, replace(relation, left=start))


def _askable(passage: Passage, random: Random) -> Iterator[LineQuestion]:
    """The lines that can be asked for: their own answer, typed in, is marked right."""
    relations = [step.statement for step in passage.steps if isinstance(step.statement, Relation)]
    steps = random.sample(passage.steps, len(passage.steps))
    for step in sorted(steps, key=lambda step: step is passage.steps[-1]):
        relation = step.statement
        if step.status != "proved" or not isinstance(relation, Relation):
            continue
        others = [other for other in relations if other is not relation]
        if step.follows:
            question = LineQuestion(step, tuple(_conclusions(passage)))
            kept = (line for line in question.shown if line != relation)
            question = replace(question, shown=tuple(kept))
        else:
            sides = [relations[0].left, relation.left, *(other.right for other in others)]
            question = LineQuestion(step, tuple(sides))
        size = length(relation.right) + step.follows * length(relation.left)
        if relation.comparison == "=" and size <= _LONGEST_ANSWER and question.can_be_marked:
            if marked(question, latex(question.expected)).outcome == "right":
                yield question


def _planted(question: LineQuestion, random: Random) -> tuple[Relation, Counterexample] | None:
    true, context = question.relation, question.step.context
    words = vocabulary_of(true, context)
    candidates = [
        (replace(true, right=new) if side is true.right else replace(true, left=new), edit)
        for side in (true.right, true.left)[: 1 + question.step.follows]
        for edit, new in local_edits(side, words)
        if edit.cost <= _DEAREST_SLIP and _is_natural(side, new)
    ]
    candidates.sort(key=lambda pair: pair[1].cost + _minuses(pair[0]) + 1.5 * random.random())
    for false, _ in candidates[:_MOST_ATTEMPTS]:
        if clumsiness(false) <= clumsiness(true):
            trial = try_relation(false, context, thorough=True, budget=Budget(_SECONDS))
            if trial.counterexample and trial.counterexample.left is not None:
                return false, trial.counterexample
    return None


def _minuses(relation: Relation) -> int:
    """Minus signs in front of a side or a bracket. A new one is too easy to spot."""
    sides = (relation.left, relation.right)
    brackets = (node for side in sides for node in walk(side) if isinstance(node, Add))
    return 2 * sum(latex(part).startswith("-") for part in (*sides, *brackets))


def _is_natural(old: Expr, new: Expr) -> bool:
    """A slip brings in no new name, subscript, limit or zero, which would give it away."""

    def frame(side: Expr) -> set[object]:
        nodes = list(walk(side))
        zeros = {node for node in nodes if isinstance(node, Num) and not node.value}
        places = {
            getattr(node, part, None) for node in nodes for part in ("indices", "low", "high")
        }
        return {*names(side), *zeros, *places}

    return frame(new) <= frame(old)
