"""A problem sheet for one topic. The same seed gives the same sheet, so it can be marked later."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from random import Random
from string import ascii_lowercase
from typing import Any

from derive.catalogue.index import derivation_of
from derive.contexts.reading import read_formula
from derive.core.context import Context, Definition
from derive.core.errors import DataError
from derive.core.expr import Expr, Name, Sym, as_expr
from derive.core.tree import substitute
from derive.prove.evaluator.given import Worksheet
from derive.steps.record import Derivation
from derive.teaching.exercising.excerpts import Blanks, Slip, blanks_and_slip
from derive.teaching.exercising.marking import LineNumberQuestion, NumberQuestion, Question
from derive.teaching.exercising.problems import PROBLEMS, Problem
from derive.teaching.exercising.samples import Sample

_PLACES, _MOST_DRAWS = 3, 5_000


@dataclass(frozen=True)
class Numbers:
    words: str
    sample: Sample
    questions: tuple[NumberQuestion, ...]
    # The names that the solutions use, beyond the standard ones.
    definitions: tuple[Definition, ...]


@dataclass(frozen=True)
class Sheet:
    derivation: Derivation
    seed: int
    parts: tuple[Numbers | Blanks | Slip, ...]

    @cached_property
    def questions(self) -> Mapping[str, Question]:
        """By their labels, such as "2a"."""
        return {
            f"{number}{letter}": question
            for number, part in enumerate(self.parts, 1)
            for letter, question in zip(ascii_lowercase, _questions(part), strict=False)
        }


@lru_cache(maxsize=64)
def sheet_for(topic: str, seed: int) -> Sheet:
    derivation = derivation_of(topic)
    problem, random = PROBLEMS.get(derivation.name), Random(f"{derivation.name} {seed}")
    parts = (_numbers(problem, random) if problem else None, *blanks_and_slip(derivation, random))
    return Sheet(derivation, seed, tuple(filter(None, parts)))


def _questions(part: Numbers | Blanks | Slip) -> tuple[Question, ...]:
    if isinstance(part, Slip):
        return LineNumberQuestion(part.number), part.question
    return part.questions


def _numbers(problem: Problem, random: Random) -> Numbers:
    """Draws tables until one has answers that are round, and neither zero nor alike."""
    read = [read_formula(a.formula, context=problem.context, let=problem.let) for a in problem.asks]
    for _ in range(_MOST_DRAWS):
        sample = problem.draw(random)
        values: list[Fraction] = []
        for ask, (formula, context, _) in zip(problem.asks, read, strict=True):
            value = _value(formula, context, sample)
            if value is None or _rounded(value) in (0, *filter(None, map(_rounded, values))):
                break
            if ask.round and _rounded(value) is None:
                break
            values.append(value)
        else:
            break
    else:
        raise AssertionError(f"no round answers to: {problem.words}")
    words = problem.words
    constants: dict[Expr, Expr] = {}
    for name, number in sample.constants.items():
        words = words.replace(f"{{{name}}}", str(number))
        constants[Sym(_name(name))] = as_expr(number)
    questions = tuple(
        NumberQuestion(
            ask.words,
            substitute(_spelt_out(formula, context), constants),
            _rounded(value) or value,
            _rounded(value) is not None,
        )
        for ask, (formula, context, _), value in zip(problem.asks, read, values, strict=True)
    )
    own = context.definitions[len(context.definitions) - len(problem.let) :]
    return Numbers(words, sample, questions, own)


def _spelt_out(formula: Expr, context: Context) -> Expr:
    return (isinstance(formula, Sym) and context.meaning(formula)) or formula


def _value(formula: Expr, context: Context, sample: Sample) -> Fraction | None:
    given: dict[Any, Any] = {_name(name): v for name, v in sample.constants.items()}
    if context.name == "multiple":
        design = next(sym for sym in context.symbols if sym.name == Name("X"))
        given |= {design: list(zip(*sample.design, strict=True)), Name("y"): sample.columns["y"]}
    elif not sample.outcomes:
        given |= {Name(name): column for name, column in sample.columns.items()}
    try:
        return Worksheet(context, given).value(formula).fraction
    except DataError:  # such as a leverage of 1, which leaves nothing to divide by
        return None


def _name(text: str) -> Name:
    base, _, label = text.partition("_")
    return Name(base, label)


def _rounded(value: Fraction) -> Fraction | None:
    """The short decimal that `value` is. A logarithm or a root leaves it a hair off."""
    short = round(value, _PLACES)
    return short if abs(short - value) < Fraction(1, 10**30) else None
