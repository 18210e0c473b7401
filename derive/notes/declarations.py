"""What a sentence says of its names apart from equations: shapes, laws and properties."""

import re

from derive.core.expr import Name, Sym
from derive.notation.printer import latex
from derive.notes import cues
from derive.notes.entries import Entry
from derive.notes.links import Link
from derive.notes.models import model_with_mean, sample_of, standard_model
from derive.notes.scope import Reach, Scope
from derive.notes.sentences import Sentence
from derive.notes.spelling import head_of, key_of, keys, mentions, respelt

_SIZE = r"\(?\s*([a-zA-Z\d](?:\s*[-+]\s*\d)?)\s*\)?"
_DIMENSIONS = re.compile(rf"{_SIZE}\s*\\times\s*{_SIZE}")
_SPACE = re.compile(rf"\\\w+ ?\{{? ?R ?\}}? ?\^ ?\{{? ?{_SIZE}(?:\s*\\times\s*{_SIZE})? ?\}}?")
_FORMULA = re.compile(r"\$([^$]*)\$")
_LISTED = re.compile(r"\$([A-Za-z])_\{?1\}?\$.{0,30}dots.{0,8}\$\1_\{?n\b")
_MOMENT_IN_WORDS = re.compile(r"\b(mean|expectation|expected value|variance) \$([^$=~<>]+)\$")
_ERROR_VARIANCE = re.compile(
    r"\berrors?\b[^.;]*\b(?:ha(?:s|ve)|with|and)(?: \w+){0,3} "
    r"(?:co)?variances?(?: matrix)? \$([^$=~<>]+)\$"
)
_OF_ONE_NAME = re.compile(
    r"(?:\\\w+ ?|[{} ])*(E|V|[Vv]ar|[Cc]ov)[} ]*(?:\\left|\\[bB]igl?)? ?[(\[]"
    r"(.*?)(?:(?:\\mid|\|).*?)?(?:\\right|\\[bB]igr?)? ?[)\]]"
)
_MODEL_NAMES = {"x", "y", "X", "n", "i", "j", "beta", "epsilon", "sigma", "I"}


def read_words(sentence: Sentence, scope: Scope, line: int) -> None:
    words = sentence.words
    if cues.RELEASING.search(words):
        scope.lapse("paragraph", "section")
    if cues.GENERAL.search(words):
        scope.conditions = [each for each in scope.conditions if not each.lapsed]
    if "$" in words:
        _shapes(sentence.text, scope, line)
        _properties(sentence, scope, line)
        _sample(sentence, scope, line)
        _errors(sentence, scope, line)
    reach: Reach = "paragraph" if cues.CONDITIONAL.search(words) else "model"
    if cues.NORMAL.search(words):
        scope.suppose("normal", "normal", reach, line)
    if cues.INDEPENDENT.search(words):
        scope.suppose("independent", "independent", "paragraph", line)
        scope.independent.update(*map(keys, _FORMULA.findall(sentence.text)))
    family = cues.FAMILY.search(words)
    is_sampling = scope.model is None or scope.model.kind == "sample"
    if family and is_sampling and re.search(r"distribut|sample|i\.?i\.?d|draw|independent", words):
        if not any(family[0][:4] in law.text.lower() for law in scope.laws.values()):
            scope.laws = {}
            scope.unread_law = f"the distribution on line {line} is given in words"


def _shapes(text: str, scope: Scope, line: int) -> None:
    """In "X is an n × p matrix", or "the n × p matrix X"."""
    parts = _FORMULA.split(text)
    for place in range(1, len(parts), 2):
        if not (size := _DIMENSIONS.fullmatch(parts[place].strip())):
            continue
        before, after = parts[place - 1], parts[place + 1]
        subject = ""
        if place + 2 < len(parts) and re.fullmatch(r"[\w -]{0,30}(matrix|vector),? ", after):
            subject = parts[place + 2].partition("=")[0] if " and " not in after else ""
        if place > 2 and re.fullmatch(
            r",? ?(is|be|has|an?|the|of|denotes?|\()[\w (-]{0,40}", before
        ):
            subject = parts[place - 2]
        declare_shape(subject.strip(), size[1], size[2], scope, line)


def declare_shape(subject: str, rows: str, columns: str, scope: Scope, line: int) -> None:
    head = head_of(subject)
    if not head or head.arguments or head.indexed:
        return
    if head.key == Name("X"):
        scope.width = (
            " ".join(re.findall(r"\S", columns))
            if rows == "n" and not columns.isdigit()
            else scope.width
        )
    elif (
        head.key.base not in _MODEL_NAMES
        and head.key.base not in "He"
        and not scope.definition(head)
    ):
        rows, columns = (" ".join(re.findall(r"\S", size)) for size in (rows, columns))
        scope.shapes[head.key] = Entry("assume", f"{subject} is {rows} by {columns}", line=line)


def read_membership(subject: str, space: str, scope: Scope, line: int) -> None:
    if found := _SPACE.fullmatch(space):
        declare_shape(subject, found[1], found[2] or "1", scope, line)
    elif "{" in space.replace("\\mathbb{", "") and (head := head_of(subject)) and head.indexed:
        scope.clouded[head.key] = f"takes only certain values (line {line})"


def _properties(sentence: Sentence, scope: Scope, line: int) -> None:
    words = sentence.words
    for text in _FORMULA.findall(sentence.text):
        head = head_of(text)
        if not head or head.arguments or head.key.base in _MODEL_NAMES - {"beta"} | {"unit"}:
            continue
        key, entry = head.key, scope.definition(head)
        introduced = re.search(rf"[Ll]et \${re.escape(text)}\$ (be|denote)", sentence.text)
        if entry and introduced and entry.section < scope.section and not entry.echo:
            scope.forget(head)
            entry = None
        if scope.definitions.get(key) or key.base in ("beta", "H", "e"):
            continue
        if key.base[0].isupper() and not head.indexed:
            for adjective in ("symmetric", "idempotent"):
                pattern = cues.SYMMETRIC if adjective == "symmetric" else re.compile(adjective)
                if pattern.search(words):
                    reach: Reach = "section" if cues.CONDITIONAL.search(words) else "model"
                    scope.suppose(f"{text} {adjective}", f"{key} {adjective}", reach, line)
        before, _, after = sentence.text.partition(f"${text}$")
        nearby = f"{before.rpartition('$')[2][-40:]} {_FORMULA.sub('$', after)[:70]}".lower()
        if (found := cues.PROPERTY.search(nearby)) and found[0] != "idempotent":
            scope.clouded[key] = f"is described in words ('{found[0]}', line {line})"


def _sample(sentence: Sentence, scope: Scope, line: int) -> None:
    """In "X₁, …, Xₙ are independent, with mean θ and variance v"."""
    listed = _LISTED.search(sentence.text)
    is_drawn = cues.INDEPENDENT.search(sentence.words) or "sample" in sentence.words
    moments = _MOMENT_IN_WORDS.findall(sentence.text)
    has_regressor = re.search(r"\\beta|x_.*\$.*y_|y_.*\$.*x_", sentence.text, re.IGNORECASE)
    column = listed[1].lower() if listed and is_drawn and not has_regressor else ""
    if (
        not column
        and moments
        and not has_regressor
        and not re.search("error|noise", sentence.words)
    ):
        named = re.search(r"\$([xyXY])_\{?i\}?\$ (?:be|are|is)", sentence.text)
        column = named[1].lower() if named else ""
    if column in tuple("xyzuvw"):
        scope.adopt(sample_of(column))
        scope.laws, scope.unread_law = {}, ""
        for moment, value in moments:
            function = "Var" if moment == "variance" else "E"
            state_law(
                f"{function} {column}", f"{function}({column}_i) = {respelt(value)}", scope, line
            )


def _errors(sentence: Sentence, scope: Scope, line: int) -> None:
    """In "the errors have variance τ²"."""
    found = _ERROR_VARIANCE.search(sentence.text)
    if not found or not scope.model or scope.model.kind not in ("scalar", "matrix"):
        return
    if keys(found[1]) - {Name("sigma"), Name("I")} or "_i" in found[1] or "Var noise" in scope.laws:
        is_matrix = scope.model.kind == "matrix" and any(
            k.base[0].isupper() for k in keys(found[1])
        )
        noise = latex(Sym(scope.model.noise)) + ("" if is_matrix else "_i")
        state_law("Var noise", f"Var({noise}) = {found[1]}", scope, line)


def state_law(about: str, text: str, scope: Scope, line: int) -> None:
    scope.laws.pop(about, None)
    scope.has_changed |= scope.has_used_law
    if about.startswith("Var") and scope.unread_law.endswith("in words"):
        scope.unread_law, scope.has_two_moments = "", True
    scope.laws[about] = Entry(
        "assume", text, line=line, section=scope.section, doubtful=scope.has_used_law
    )


def read_distribution(subject: str, law: str, scope: Scope, line: int) -> None:
    """`subject` ~ `law`: a model, the errors' law, or a result about a statistic, which is left."""
    head = head_of(subject)
    if not head or head.key.accent or scope.definition(head):
        return
    key, noise = head.key, scope.model.noise if scope.model else Name("epsilon")
    subject = re.sub(r"_\{?n\}?$", "_i", subject)
    law = re.sub(
        r"\\(text\w*|mathrm)\{ ?(i\.?i\.?d\.?|ind\.?) ?\}|\b(IID|iid)(?= ?N)|(?<=N)ID", "", law
    )
    inside = re.search(r"[(\[](.*)[)\]]", law.replace("\\left", "").replace("\\right", ""))
    parameters = inside[1] if inside else ""
    varies = any(m.subscript == ("i",) or m.name.base == "X" for m in mentions(f"({parameters})"))
    if key == noise or key == Name("epsilon"):
        if not (scope.model and scope.model.kind == "series"):
            is_normal = re.match(r"(\\\w+|[{ ])*N", law)
            spread = parameters.partition(",")[2]
            text = rf"{subject} \sim {law}" if is_normal else f"Var({subject}) = {spread}"
            state_law("Var noise", text, scope, line)
    elif key == Name("y") and varies:
        _conditional_model(subject, law, parameters, scope, line)
    elif key.base in tuple("xyz") and (head.indexed or key.label == "n"):
        if key.base == "x" and scope.model and scope.model.kind in ("scalar", "matrix"):
            if "dots" not in scope.paragraph_words and "$ $" not in scope.paragraph_words:
                scope.unread_law = f"line {line} makes the predictor random"
                return
        scope.adopt(sample_of(key.base))
        scope.laws, scope.unread_law = {}, ""
        state_law(f"Law {key.base}", rf"{key.base}_i \sim {law}", scope, line)
    elif key.base in tuple("XyZUVW") and not key.label:
        state_law(f"?Law {key}", rf"{subject} \sim {law}", scope, line)


def _conditional_model(subject: str, law: str, parameters: str, scope: Scope, line: int) -> None:
    mean, _, spread = parameters.partition(",")
    if re.search("Bern", law, re.IGNORECASE):
        scope.adopt(standard_model("logistic"))
    elif re.match(r"(\\\w+|[{ ])*N", law) and spread:
        is_mean_only = len(keys(mean)) == 1
        if not is_mean_only:
            scope.adopt(model_with_mean(mean, indexed="_" in subject))
            error = r"\epsilon_i" if "_" in subject else r"\epsilon"
            state_law("Var noise", rf"{error} \sim N(0, {spread})", scope, line)
        else:
            scope.unread_law = f"the means on line {line} were not read"
    else:
        scope.adopt(sample_of("y"))
        scope.laws, scope.unread_law = {}, ""
        state_law("Law y", rf"{subject} \sim {law}", scope, line)


def moment_of_one_name(link: Link) -> tuple[str, str] | None:
    """("Var", "u") for Var(u), Cov(u) or E(uu′) on the left."""
    found = _OF_ONE_NAME.fullmatch(link.left)
    if not found:
        return None
    function, inside = "E" if found[1] == "E" else "Var", found[2].strip()
    used = mentions(inside)
    if (
        function == "E"
        and len(used) == 2
        and used[1].transposed
        and key_of(used[0]) == key_of(used[1])
    ):
        half = re.match(r"(.+?) ?\{?\1", inside)
        return ("Var", half[1]) if half else None
    head = head_of(inside)
    return (function, inside) if head and not head.arguments and "^" not in inside else None
