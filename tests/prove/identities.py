"""Strategies for true identities in the oracle's language, and for slips in them."""

from functools import reduce

from hypothesis import strategies as st

MU, SIGMA = r"\mu", r"\sigma"


def times(*factors):
    return reduce(lambda a, b: ("*", a, b), factors)


def total(body, index="i", low=1, high="n"):
    return ("sum", body, index, low, high)


def square(u):
    return ("^", u, 2)


def swapped(formula, old, new):
    if isinstance(formula, tuple):
        return (formula[0], *(swapped(part, old, new) for part in formula[1:]))
    return new if formula == old else formula


def built(leaves, binary="+-*", unary=(), most=3):
    def grown(parts):
        pairs = st.tuples(st.sampled_from(binary), parts, parts)
        return pairs | st.tuples(st.sampled_from(unary), parts) if unary else pairs

    return st.recursive(st.sampled_from(leaves), grown, max_leaves=most)


X_I, Y_I, W_I = (("at", column, "i") for column in "xyw")
MEAN = ("/", total(("at", "x", "k"), "k"), "n")
constants = built(["a", "b", 2, 3, "n"], most=2)
summands = built([X_I, Y_I, X_I, "a", 2, MEAN, "i"])


@st.composite
def sums(draw):
    f, g, c = draw(summands), draw(summands), draw(constants)
    f_j, g_j = swapped(f, "i", "j"), swapped(g, "i", "j")
    mean = ("/", total(f_j, "j"), "n")
    spread = ("-", times("n", total(times(f, g))), times(total(f), total(g)))
    return draw(st.sampled_from([
        (total(("+", times(c, f), g)), ("+", times(c, total(f)), total(g_j, "j"))),
        (total(times(("-", f, mean), g)), ("/", spread, "n")),
        (total(total(times(f, g_j), "j")), times(total(g), total(f))),
        (total(total(times(("-", f, f_j), ("-", g, g_j)), "j")), times(2, spread)),
        (total(square(("-", f, c))),
         ("+", total(square(("-", f, mean))), times("n", square(("-", mean, c))))),
    ]))  # fmt: skip


@st.composite
def shifted_limits(draw):
    f, shift = (
        draw(built([X_I, Y_I, "a", "i", ("at", "x", ("-", "i", 1))])),
        draw(st.integers(1, 2)),
    )
    first, last, before = (swapped(f, "i", at) for at in (1, "n", ("-", "i", 1)))
    moved = total(swapped(f, "i", ("-", "i", shift)), "i", 1 + shift, ("+", "n", shift))
    return draw(st.sampled_from([
        (total(f), moved),
        (total(f), ("+", first, total(f, low=2))),
        (total(f, high=("-", "n", 1)), ("-", total(f), last)),
        (total(("-", f, before), low=2), ("-", last, first)),
    ]))  # fmt: skip


@st.composite
def moments(draw):
    statistics = built([("at", "x", 1), ("at", "x", 2), MEAN, total(times(W_I, X_I)), "a"], most=2)
    u, v, c = draw(statistics), draw(statistics), draw(constants)
    f = draw(built([X_I, "a", MU]))
    return draw(st.sampled_from([
        (("Var", u), ("-", ("E", square(u)), square(("E", u)))),
        (("Var", ("+", times(c, u), v)),
         ("+", ("+", times(square(c), ("Var", u)), ("Var", v)), times(2, c, ("Cov", u, v)))),
        (("Var", total(f)), times("n", ("Var", swapped(f, "i", 1)))),
        (("E", square(("-", MEAN, c))), ("+", ("/", square(SIGMA), "n"), square(("-", MU, c)))),
        (("Cov", total(times(W_I, X_I)), times(c, MEAN)),
         ("/", times(c, square(SIGMA), total(W_I)), "n")),
    ]))  # fmt: skip


@st.composite
def matrices(draw):
    p, q, r = (draw(built(["A", "B", "C"], unary=("T",), most=2)) for _ in range(3))
    return draw(st.sampled_from([
        (("T", times(p, q)), times(("T", q), ("T", p))),
        (("tr", times(p, q, r)), ("tr", times(r, p, q))),
        (times(("+", p, q), r), ("+", times(p, r), times(q, r))),
        (("inv", times(p, q)), times(("inv", q), ("inv", p))),
        (("det", times(p, ("T", q))), times(("det", q), ("det", p))),
        (("-", ("inv", p), ("inv", q)), times(("inv", p), ("-", q, p), ("inv", q))),
    ]))  # fmt: skip


def slope(formula):
    match formula:
        case ("+" | "-" as sign, u, v):
            return (sign, slope(u), slope(v))
        case ("*", u, v):
            return ("+", times(slope(u), v), times(u, slope(v)))
        case ("/", u, v):
            return ("/", ("-", times(slope(u), v), times(u, slope(v))), square(v))
        case ("exp", u):
            return times(slope(u), formula)
        case ("log", u):
            return ("/", slope(u), u)
    return int(formula == "a")


@st.composite
def derivatives(draw):
    inner = draw(built(["a", "a", "b", X_I, 2], "+-*/"))
    f = draw(st.sampled_from([inner, ("log", inner), ("exp", inner)]))
    f = (draw(st.sampled_from("+*/")), f, draw(built(["a", Y_I], most=2)))
    return ("d", total(f)), total(slope(f))


@st.composite
def logs_and_roots(draw):
    u, v = (draw(built(["a", "b", 2, ("at", "x", 1)], "+-*/", most=2)) for _ in range(2))
    return draw(st.sampled_from([
        (("log", times(u, v)), ("+", ("log", u), ("log", v))),
        (("log", square(u)), times(2, ("log", ("abs", u)))),
        (("exp", ("-", u, v)), ("/", ("exp", u), ("exp", v))),
        (("log", ("exp", u)), u),
        (("sqrt", times(square(u), v)), times(("abs", u), ("sqrt", v))),
        (("sqrt", ("/", u, v)), ("/", ("sqrt", u), ("sqrt", v))),
        (("abs", times(u, v)), times(("abs", u), ("abs", v))),
    ]))  # fmt: skip


_CONFUSED = {
    "+": "-", "-": "+", "E": "Var", "Var": "E", "T": "inv", "inv": "T", "tr": "det", "det": "tr",
    "a": "b", "b": "a", "A": "B", "B": "C", "C": "A", MU: SIGMA, SIGMA: MU,
    "n": ("-", "n", 1), "j": "i",
}  # fmt: skip


def slips(formula):
    """Every formula that is one slip away."""
    if not isinstance(formula, tuple):
        if isinstance(formula, int) or formula in _CONFUSED:
            yield formula + 1 if isinstance(formula, int) else _CONFUSED[formula]
        return
    operator, *parts = formula
    if operator in _CONFUSED:
        yield (_CONFUSED[operator], *parts)
    if operator in ("abs", "sqrt", "T", "inv", "^"):
        yield parts[0]
    if operator in ("*", "/", "-"):
        yield (operator, *parts[::-1])
    if operator == "at":
        if not isinstance(parts[1], int):
            yield ("at", "x" if parts[0] == "w" else "w", parts[1])
        return
    for place, part in enumerate(parts):
        if (operator, place) != ("sum", 1):
            for slip in slips(part):
                yield (operator, *parts[:place], slip, *parts[place + 1 :])
