"""What can be told from a formula's text alone, before any name has a meaning."""

import re
from dataclasses import dataclass
from functools import lru_cache

from derive.core.errors import DeriveError
from derive.core.expr import Name
from derive.notation.parser import parse
from derive.notation.syntax import Chain, Group, Item, Table, Word, lone_side, run_of
from derive.notation.usage import Mention, usage_of

_INDEX = re.compile(r"[ijklt]+|[ijkltn]\d*[ijk]?|\d[ijt]")
_SQUARED_NAMES = {"s", "S", "sigma", "R", "r", "chi", "tau", "omega", "eta"}
_MOMENT = re.compile(
    r"(?<![A-Za-z])(([Vv]ar|[Cc]ov|[Cc]orr?|SD|sd|SE|se|[Bb]ias|E)(?![A-Za-z])"
    r"|V\}? ?(\\left)?[(\[])"
)
_DERIVATIVE = re.compile(
    r"\\partial|\\nabla|\\[dt]?frac ?\{ ?(\\\w+\{)?d(?![a-z]{2})|\bd[^ ]* ?/ ?d"
    r"|(?<![)XZ])'(\\left)?\( ?(\\hat ?)?[\\{}\w]+ ?(\\right)?\)"
)
_METHOD = (
    r"(?:\\(?:text\w*|math\w+)\{ ?([A-Za-z]{2,}\d?) ?\}|(OLS|ols|MLE?|mle|[WG]?LS|[wg]ls|ridge|MM))"
)
# The data after the bar in L(θ | y) are left out as often as not.
_LIKELIHOOD = r"(?:\\ell|(?<![A-Za-z\\])[Ll]\}?) ?(?:\\left)?\("
_NORMAL_DENSITY = r"\\mathcal\{N\} ?(?:\\left)?\(([^(),;|]+)(?:;|\||\\mid\b)([^(),;|]+),"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?<![_\d])\^\{{{_METHOD}\}}(?!_)", r"_{\\text{\1\2}}"),
        # A size under a matrix that is written out, and the row of X as X_{i,*}.
        (r"(matrix\}|array\} ?\\right[)\]]) ?_ ?\{[^{}]*\\times[^{}]*\}", r"\1"),
        (r"(I\}?_)\{ ?([a-z]) ?(?:\\times|,)? ?\2 ?\}", r"\1\2"),
        (r"(1\}?_)\{([^{}]*)\\times ?1 ?\}", r"\1{\2}"),
        (r"(?:\\\w+\{X\}|X)_\{i, ?(?:\\ast|\*|:|\\cdot) ?\}(?![\^'])", r"\\mathbf{x}_i'"),
        (r"\^\{\(([in])\)\}(?!_)", r"_{\1}"),
        (r"(\d) ?\\%", r"\1/100"),
        (r"(?<![\d.,_{(])(\d{1,3}),(\d{3})(?:,(\d{3}))?(?![\d,])", r"\1\2\3"),
        # The response in Y | X = Xβ + ε.
        (
            r"^((?:\\\w+\{[yY]\}|[yY])(?:_i|_\{i\})?) ?(?:\||\\mid\b) ?(?:\\\w+\{|\()?[xX][^|=]*$",
            r"\1",
        ),
        (
            r"(\\d?frac ?\{ ?)\\delta\b((?:[^{}]|\{[^{}]*\})*\} ?\{ ?)\\delta\b",
            r"\1\\partial\2\\partial",
        ),
        (r"\\\$ ?(?=\d)", ""),
        (r"(\+ ?\\[lc]?dots) ?(?=[A-Za-z]|\\(?:hat|beta))", r"\1 + "),
        (r"\\(?:left|right)\.", ""),
        (
            rf"{_NORMAL_DENSITY} ?(\\sigma\^\{{?2\}}?) ?(?:\\right)?\)",
            r"\\frac{\\exp(-\\frac{(\1 - (\2))^2}{2 \3})}{\\sqrt{2 \\pi \3}}",
        ),
        (_NORMAL_DENSITY, r"\\mathrm{normal}(\1, \2,"),
        (r"\(\\#eq:[^()]*\)", ""),
        (r"(?<=\S) *(\\left)?[(\[] ?\\text\w*\{ ?[a-z]{2,}(?: [^{}]*|[a-z]{6} ?)\}[^=]*[)\]]$", ""),
        (r"(?<=_\{)(\w)\(([a-z] ?- ?1)\)(?=\})", r"\1,\2"),
        (r"(?<=_\{)\(([a-z] ?- ?1)\)(?=\})", r"\1"),
        (
            rf"({_LIKELIHOOD}[^();|]*)(?:;|\||\\mid\b)(?:[^()]|\([^()]*\))*?((?:\\right)?\))",
            r"\1\2",
        ),
    )
]


def respelt(text: str) -> str:
    """Habits of lecture notes in the reader's notation: a method as a superscript, 95%, 1,441."""
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    if re.search(r"\\(mathbf|boldsymbol|bm|bf)\b|dots", text) and not re.search(
        r"(?<![A-Za-z^])(?<!\^ )t\b", text
    ):
        text = re.sub(r"\^ ?t\b", r"^\\top ", text)
    return text


def squeezed(text: str) -> str:
    return re.sub(r"[\s{}]", "", text)


def parsed(text: str) -> Chain | None:
    try:
        return parse(text)
    except DeriveError:
        return None


@lru_cache(maxsize=4096)
def mentions(text: str) -> tuple[Mention, ...]:
    chain = parsed(text)
    return tuple(usage_of([chain]).mentions) if chain else ()


def key_of(mention: Mention) -> Name:
    """The name without its indices. Capital X_i and Ȳ are the same names as x_i and ȳ."""
    name, below = mention.name, "".join(mention.subscript)
    is_data = name.base in ("X", "Y") and (below or name.accent or name.base == "Y")
    is_shifted = len(mention.subscript) > 1 and mention.subscript[0] in ("t", "k", "i")
    label = "" if is_shifted or _INDEX.fullmatch(below) else below
    if mention.subscript and not below:  # e_(i), and other subscripts in brackets
        label = "()"
    return Name(name.base.lower() if is_data else name.base, label, name.accent)


@lru_cache(maxsize=4096)
def keys(text: str) -> frozenset[Name]:
    return frozenset(map(key_of, mentions(text)))


def is_number(text: str) -> bool:
    """Whether it is plain arithmetic, which may use π and powers of e."""
    names = keys(re.sub(r"\\pi(?![a-z_])|(?<![a-z])e(?= ?\^)", "3", text))
    return not names and parsed(text) is not None


def has_moments(text: str) -> bool:
    return bool(_MOMENT.search(text))


def has_derivative(text: str) -> bool:
    return bool(_DERIVATIVE.search(text))


def is_transposed(text: str) -> bool:
    return any(mention.transposed for mention in mentions(text))


def spells_out(text: str) -> bool:
    """Whether it lists the entries of a vector or a matrix, with dots, or the members of a set."""
    is_list = re.match(r"(\\left|\\[bB]ig\w*)? ?([(\[]|\\begin\{(array|\w?matrix))", text)
    if is_list and re.search(r"dots|\.\.\.", text):
        return not re.search(r"\+ ?\\[lc]?dots", text)
    braced = text.replace("\\lbrace", "\\{").replace("\\rbrace", "\\}")
    return bool(re.match(r"(\\left)?\\\{(.*(:|\||\\mid|,).*|[^-+]{1,20})\\\}$", braced))


def numbers_its_parts(name: Name, text: str) -> bool:
    """Whether it is (b₀, b₁)′ or [X₁ X₂], for the name b or X."""
    chain = parsed(text)
    run = run_of(chain) if chain else ()
    core = run[0].core if len(run) == 1 else None
    is_list = isinstance(core, Table) or (isinstance(core, Group) and len(core.parts) > 1)
    return (
        is_list
        and all(
            m.subscript and (m.name.base.lower(), m.name.accent) == (name.base.lower(), name.accent)
            for m in mentions(text)
        )
        and bool(mentions(text))
    )


def is_zero(text: str) -> bool:
    return bool(re.fullmatch(r"(\\[a-z]+|[{ ])*0[} ]*(_.*)?", text))


def is_plain_constant(text: str) -> bool:
    """0, 1 or I: what a constraint usually has on its right."""
    return bool(re.fullmatch(r"(\\[a-z]+|[{ ])*[01I][} ]*(_\w|_\{[^{}]*\})?", text))


@dataclass(frozen=True)
class Head:
    """A side that could be the left of a definition: one name, or a function of names."""

    key: Name
    indexed: bool
    arguments: tuple[Name, ...] = ()


@lru_cache(maxsize=4096)
def head_of(text: str) -> Head | None:
    chain = parsed(text)
    items = run_of(chain) if chain else ()
    if not 0 < len(items) < 3 or not _is_name(items[0], several_letters=True):
        return None
    mention = _mention(items[0])
    key = key_of(mention)
    if len(items) == 1:
        return Head(key, bool(mention.subscript) and not key.label)
    group = items[1].core
    if not isinstance(group, Group) or group.bracket != "(" or items[1].scripts:
        return None
    arguments = [run_of(part) for part in group.parts + group.given]
    if key.base in ("E", "V", "P", "n") or items[0].script("^") or items[1].joint not in ("", " "):
        return None
    if not all(len(run) == 1 and _is_name(run[0]) for run in arguments):
        return None
    return Head(key, False, tuple(key_of(_mention(run[0])) for run in arguments))


def _is_name(item: Item, *, several_letters: bool = False) -> bool:
    word, power = item.core, item.script("^")
    if not isinstance(word, Word) or any(script.mark not in "_^" for script in item.scripts):
        return False
    if power and not (power.text == "2" and word.text in _SQUARED_NAMES):
        return False
    if word.kind == "letters" and len(word.text) > 1:
        return several_letters and len(word.text) > 2 and word.text.isupper() and not word.bold
    return word.kind in ("name", "letters")


def _mention(item: Item) -> Mention:
    """Of a run of letters, the last: that is how `keys` will find it again."""
    assert isinstance(item.core, Word)
    found = usage_of([Chain((lone_side(item),))]).mentions
    return found[len(item.text) - 1 if item.core.kind == "letters" else 0]
