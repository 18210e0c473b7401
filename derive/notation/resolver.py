"""From the syntax tree to a formula, by what the names mean in a context."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derive.core import expr as tree
from derive.core.expr import MINUS_ONE, ONE, ZERO, Add, Div, Expr, Mul, Name, Neg, Num, Pow, Sym
from derive.notation import derivatives, dots, functions, matrices, meanings, operators, symbols
from derive.notation.glossary import Form, Glossary
from derive.notation.kinds import USUALLY_SCALAR
from derive.notation.parser import parse
from derive.notation.printer import pretty
from derive.notation.sizes import UNKNOWN
from derive.notation.syntax import (
    Chain,
    Group,
    Item,
    Macro,
    Number,
    Script,
    Side,
    Table,
    UnreadableError,
    Word,
    spelling,
    top_level,
)
from derive.notation.usage import Usage

Run = Sequence[Item]
# Scripts, divisions and unbracketed functions nest a formula just as brackets do.
MAX_NESTING = 40
# Some spellings are written out, as Corr is, and so can multiply when they are nested.
MAX_PARTS = 10_000


class Resolver:
    def __init__(self, text: str, glossary: Glossary, usage: Usage) -> None:
        self.text, self.glossary, self.usage = text, glossary, usage
        self.readings: list[str] = []
        self.bold: set[Form] = set()
        # x_{2i} and x_{i2} are one name, so a formula that has both means something else.
        self.numbers_lead: dict[tuple[Name, str], bool] = {}
        self.scope = operators.Scope()
        # True while reading the left side of a definition, where a name is only itself.
        self.naming = False
        self._nesting = self._parts = 0

    def fail(self, problem: str, at: int) -> UnreadableError:
        return UnreadableError(problem, self.text, at)

    def note(self, reading: str) -> None:
        if reading not in self.readings:
            self.readings.append(reading)

    def is_index_letter(self, letter: str) -> bool:
        return len(letter) == 1 and (letter in symbols.INDEX_LETTERS or self.scope.binds(letter))

    def expression(self, text: str) -> Expr:
        """A formula of the reader's own, such as the meaning of S_zw."""
        return Resolver(text, self.glossary, Usage()).lone(parse(text))

    def lone(self, chain: Chain) -> Expr:
        if chain.signs:
            raise self.fail("A value is needed here, not a relation.", chain.sign_positions[0])
        return self.side(chain.sides[0])

    def argument(self, item: Item) -> Expr:
        return self.product((item,))

    def side(self, side: Side) -> Expr:
        terms: list[Expr] = []
        for term in side.terms:
            value = self.product(term.items)
            for _ in range(term.minuses):
                value = Neg(value)
            terms.append(value)
        if len(terms) > 1:
            terms = operators.extended(self, dots.filled_in(self, terms, tree.Sum, side.at))
        elif terms[0] == dots.DOTS:
            raise self.fail(dots.NO_PATTERN, side.at)
        return terms[0] if len(terms) == 1 else Add(tuple(terms))

    def product(self, items: Run) -> Expr:
        return self.run(derivatives.with_quotients(self.split(items)))

    def run(self, items: Run) -> Expr:
        """A product whose runs of letters are already split."""
        factors: list[Expr] = []
        place, outer = 0, self._nesting
        while place < len(items):
            if items[place].joint == "/" and factors:
                self.deepen(items[place].at)
                top = _multiplied(factors)
                bottom, place = self._divisor(items, place)
                factors = [Div(top, bottom)]
            else:
                if _is_dot_product(items, place):
                    factors[-1] = tree.Transpose(factors[-1])
                factor, place = self.factor(items, place)
                factors.append(factor)
        self._nesting = outer
        if len(factors) > 1:
            factors = dots.filled_in(self, factors, tree.Product, items[0].at)
        return _multiplied(factors)

    def deepen(self, at: int) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise self.fail("The formula is nested too deeply. Name its parts with `let`.", at)

    def spend(self, parts: int, at: int) -> None:
        self._parts += parts
        if self._parts > MAX_PARTS:
            raise self.fail("The formula has too many parts. Check it a piece at a time.", at)

    def split(self, items: Run) -> list[Item]:
        """AB is a product, unless the context has a name AB."""
        found: list[Item] = []
        for item in items:
            word = item.core
            if not isinstance(word, Word) or word.kind != "letters":
                found.append(item)
            elif self.naming or len(word.text) == 1 or self._is_one_name(word):
                found.append(replace(item, core=replace(word, kind="name")))
            else:
                if len(word.text) > 2:
                    self.note(f"{word.text} is read as the product {'·'.join(word.text)}")
                for place, letter in enumerate(word.text):
                    last = place == len(word.text) - 1
                    single = Word(letter, "name", word.accent if last else "", word.bold)
                    joint = "" if place else item.joint
                    found.append(Item(single, item.at + place, item.scripts * last, joint))
        return found

    def _is_one_name(self, word: Word) -> bool:
        return any(
            name.base == word.text for name in (*self.glossary.names, *self.glossary.aliases)
        )

    def _divisor(self, items: Run, place: int) -> tuple[Expr, int]:
        """Names that touch the divisor are part of it, as in 1/2σ²; a space ends it."""
        first = items[place]
        bottom, place = self.factor(items, place)
        factors = [bottom]
        while place < len(items) and _touches(first, items[place]):
            factor, place = self.factor(items, place)
            factors.append(factor)
        if len(factors) > 1:
            self.note(f"the whole of {pretty(_multiplied(factors))} is read as the divisor")
        elif place < len(items) and items[place].joint in ("", " "):
            self.note(f"only {pretty(bottom)} is read as the divisor, not what follows it")
        return _multiplied(factors), place

    def factor(self, items: Run, place: int) -> tuple[Expr, int]:
        """The factor that starts at `place`, and where the next one starts."""
        outer = self._nesting
        self.deepen(items[place].at)
        self.spend(1, items[place].at)
        found = self._factor(items, place)
        self._nesting = outer
        return found

    def _factor(self, items: Run, place: int) -> tuple[Expr, int]:
        item = items[place]
        match item.core:
            case Word(_, "dots"):
                return self.scripted(dots.DOTS, item), place + 1
            case Word("partial" | "nabla", "operator"):
                return derivatives.gradient(self, items, place)
            case Word(_, "operator"):
                return operators.ranged(self, items, place)
            case Word() as word:
                called = functions.called(self, items, place)
                return called or (self.name(item, word), place + 1)
            case Macro("frac") if derivative := derivatives.quotient(self, items, place):
                return derivative
            case Macro() as macro:
                if place and _is_mixed_number(items[place - 1], item, macro):
                    raise self.fail("Put + or a product sign before this fraction.", item.at)
                value = meanings.expanded(self, macro, item)
            case Number() as number:
                if place and _runs_into(items[place - 1], item):
                    raise self.fail("Two numbers stand side by side. Put a sign between.", item.at)
                return self._number(item, number), place + 1
            case Group() as group:
                return matrices.bracket(self, item, group), place + 1
            case Table(rows):
                value = matrices.table(self, rows, item.at)
        return self.scripted(value, item), place + 1

    def name(self, item: Item, word: Word) -> Expr:
        item = _with_indexed_exponent(item, word)
        subscript = item.script("_")
        others = list(item.scripts)
        if subscript:
            others.remove(Script("_", subscript))
        if word.text in ("e", "euler") and not (subscript or word.bold or word.accent):
            power = others[0].body if others and others[0].mark == "^" else None
            has_residuals = word.text == "e" and self.glossary.has(Name("e"), 1)
            is_squared = has_residuals and spelling(power) == "2" and self.scope.bare_sums  # Σe²
            if power and not is_squared and not self._transposes(power, has_residuals):
                value = tree.call("exp", self.argument(power))
                return self.scripted(value, replace(item, scripts=tuple(others[1:])))
        if adjusted := symbols.adjusted_r_squared(self, item):
            return adjusted
        value = symbols.named(self, word, subscript)
        return self.scripted(value, replace(item, scripts=tuple(others)))

    def _number(self, item: Item, number: Number) -> Expr:
        decimal = not number.text.isdigit()
        value = Num(Fraction(number.text), number.text if decimal else "")
        size, power = item.script("_"), item.script("^")
        turned = Script("'") in item.scripts or (power and power.text in ("T", "top"))
        if number.text == "11" and (turned or number.bold):
            ones = symbols.filled(ONE, UNKNOWN)
            return ones * self.scripted(ones, item)
        if value in (ZERO, ONE) and (number.bold or size or turned):
            vector = symbols.filled(value, self.argument(size) if size else UNKNOWN)
            rest = tuple(script for script in item.scripts if script.mark != "_")
            return self.scripted(vector, replace(item, scripts=rest))
        return self.scripted(value, item)

    def scripted(self, value: Expr, item: Item) -> Expr:
        """`value` with the powers, transposes, factorials and subscripts of `item`."""
        outer, raised = self._nesting, False
        for script in item.scripts:
            self.deepen(item.at)
            if script.mark == "'":
                value = tree.Transpose(value)
            elif script.mark == "!":
                if item.scripts.count(script) > 1:
                    raise self.fail("A double factorial cannot be checked.", item.at)
                value = tree.call("factorial", value)
            elif script.mark == "%":
                if not isinstance(value, Num):
                    raise self.fail("A per cent sign can follow only a number.", item.at)
                value = value / 100
            elif script.body is None:
                raise self.fail(f"A {script.mark} can go only on a name.", item.at)
            elif script.mark == "_":
                value = matrices.entry(self, value, script.body)
            elif raised and isinstance(value, Pow):
                raise self.fail("Two powers in a row need brackets.", script.body.at)
            else:
                value, raised = self._raised(value, script.body), True
        self._nesting = outer
        return value

    def _raised(self, base: Expr, power: Item) -> Expr:
        is_number = isinstance(base, Sym) and not base.shape and base.name.base in USUALLY_SCALAR
        may_turn = not (isinstance(base, Num) or is_number)
        if self._transposes(power, may_turn):
            return tree.Transpose(base)
        exponent = self.argument(power)
        for letter in ("T", "top"):
            if exponent == Neg(tree.symbol(letter)) and letter not in self.usage.letters:
                return tree.Transpose(Pow(base, MINUS_ONE))
        inner = top_level(power)[0]
        if inner is not power and isinstance(inner.core, Group) and isinstance(exponent, Sym | Num):
            raise self.fail("A superscript in brackets labels an iterate, not a power.", power.at)
        return Pow(base, exponent)

    def _transposes(self, power: Item, may_turn: bool) -> bool:
        if power.scripts or power.text not in ("top", "T", "t"):
            return False
        if power.text == "t":
            bases = {mention.name for mention in self.usage.mentions}
            has_matrices = self.usage.matrices or any(map(self.glossary.matrix, bases))
            return may_turn and bool(has_matrices) and "t" not in self.usage.letters
        return power.text == "top" or "T" not in self.usage.letters


def _multiplied(factors: list[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))


def _runs_into(first: Item, second: Item) -> bool:
    if not isinstance(first.core, Number) or first.scripts or second.joint in ("*", "/"):
        return False
    is_vector = getattr(second.core, "bold", False) or (second.text == "1" and second.scripts)
    return not (first.core.bold or is_vector)


def _is_mixed_number(whole: Item, item: Item, macro: Macro) -> bool:
    """2½ is two and a half at school, and one in a derivation."""
    parts = [whole, *macro.args]
    is_plain = all(part.text.isdigit() and not part.scripts for part in parts)
    return is_plain and macro.name == "frac" and not item.joint


def _is_dot_product(items: Run, place: int) -> bool:
    """𝐚·𝐛, with nothing before it that could take 𝐚 as its factor."""

    def is_vector(item: Item) -> bool:
        is_bold = isinstance(item.core, Word) and item.core.bold and item.text.islower()
        return is_bold and all(script.mark == "_" for script in item.scripts)

    def is_number(item: Item) -> bool:
        return isinstance(item.core, Number | Macro) and not item.scripts

    if not place or items[place].joint != "*" or not all(map(is_number, items[: place - 1])):
        return False
    return is_vector(items[place - 1]) and is_vector(items[place])


def _touches(first: Item, item: Item) -> bool:
    def is_name(core: object) -> bool:
        return isinstance(core, Word) and core.kind == "name" and core.text != "E"

    starts = is_name(first.core) or isinstance(first.core, Number)
    is_root = isinstance(item.core, Macro) and item.core.name == "sqrt"
    return starts and not item.joint and (is_name(item.core) or is_root)


def _with_indexed_exponent(item: Item, word: Word) -> Item:
    """In plain text's p^y_i and e^x_i, the index belongs to the exponent."""
    if [script.mark for script in item.scripts[:2]] != ["^", "_"]:
        return item
    power = item.scripts[0].body
    assert power
    if power.text not in ("x", "y") and (word.text != "e" or power.text in ("2", "T", "top")):
        return item
    indexed = Script("^", replace(power, scripts=item.scripts[1:2]))
    return replace(item, scripts=(indexed, *item.scripts[2:]))
