"""What happens to a fit when one observation is left out."""

from dataclasses import replace

from derive.catalogue.diagnostics.setting import design_with
from derive.catalogue.index import topic
from derive.core.context import Definition
from derive.core.expr import Name, Sym, symbol
from derive.core.shapes import is_scalar, shape_of
from derive.notation.symbols import PARENTHESISED
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Equation, Working


@topic(
    "leave-one-out", "the deleted residual e/(1 − h) and Cook's distance, with no refit", place=4
)
def leave_one_out() -> Derivation:
    work = Working(
        "Leaving one observation out",
        design_with("x", r"\hat\beta", "H", r"\hat y", "e", "h", "SSE", "MSE", "s"),
        why="To see what one observation does to a fit, you could drop it and fit again, $n$ times"
        " over. There is no need: its residual and its leverage give the answers exactly.",
        uses=["normal-equations", "leverage"],
    )
    work.given(
        "The fit is by least squares, with $p$ coefficients. Row $i$ of the design, as a column, is"
        f" {work.tex('x_i')}.",
        "The subscript $(i)$ marks the fit without observation $i$.",
    )
    leverage = _leverage(work)
    change, deleted = _refit(work, leverage)
    distance = _distance(work, change, leverage)
    _cooks_distance(work, distance)
    _error_sum(work, distance, deleted)
    return work.finish()


def _define_deleted(work: Working, letter: str, name: Name, body: str, reason: str) -> Equation:
    """Defines a name with the subscript (i), which is then typed as `letter` with the index i."""
    meaning, marked = work.read(body), replace(name, label=PARENTHESISED)
    head = Sym(marked, (symbol("i"),), None if is_scalar(meaning) else shape_of(meaning))
    work.context = replace(work.context, aliases=(*work.context.aliases, (Name(letter), marked)))
    return work.define(Definition(head, meaning), reason)


def _leverage(work: Working) -> Equation:
    work.section("The fit without observation i")
    leverage = work.show("x_i'(X'X)^{-1} x_i = h_i", "The leverage.")
    work.assume("h_i < 1", "The other rows still determine every coefficient.")
    return leverage


def _refit(work: Working, leverage: Equation) -> tuple[Chain, Equation]:
    estimate = _define_deleted(
        work,
        "b",
        Name("beta", accent="hat"),
        "(X'X - x_i x_i')^{-1} (X'y - y_i x_i)",
        "Least squares, less the terms that row $i$ adds to each product.",
    )
    error = _define_deleted(
        work,
        "d",
        Name("e"),
        "y_i - x_i' b_i",
        "The deleted residual: its error in predicting $y_i$.",
    )
    equations = work.show(
        "(X'X - x_i x_i') b_i = X'y - y_i x_i", "The normal equations of the refit.", estimate
    )
    moved = equations.apply(
        r.expand(),
        r.add_to_both("x_i x_i' b_i"),
        r.fold("d_i x_i").because("Definition of $e_{(i)}$.").right().key(),
        r.multiply_both("(X'X)^{-1}").fine(),
        r.together(
            r.cancel_inverses(), r.fold(r"\hat\beta"), reason="Recognise the full fit."
        ).key(),
    )
    work.section("The deleted residual")
    named = r.together(r.fold("e_i"), r.substitute(leverage), reason="The residual and leverage.")
    deleted = error.apply(
        r.substitute(moved).because("Put the refit into the definition.").right(),
        r.expand().right(),
        named.right().key(),
        r.subtract_from_both("h_i d_i"),
        r.factor().fine(),
        r.divide_both("1 - h_i").key(),
    )
    deleted.result("deleted residual", "The sum of their squares is called PRESS.")
    change = work.chain(r"\hat\beta - b_i").apply(
        r.together(r.substitute(moved), r.cancel(), reason="The difference found above."),
        r.substitute(deleted),
    )
    return change.result("change in beta"), deleted


def _distance(work: Working, change: Chain, leverage: Equation) -> Chain:
    work.section("How far the fitted values move", "Take the sum of their squared changes.")
    return work.chain(r"(\hat\beta - b_i)' X'X (\hat\beta - b_i)").apply(
        r.together(r.substitute(change), r.transposes(), r.cancel(), reason="The change above."),
        r.cancel_inverses(),
        r.together(r.substitute(leverage), r.cancel(), reason="The leverage."),
    )


def _cooks_distance(work: Working, distance: Chain) -> None:
    work.section("Cook's distance")
    work.assume("n > p", "There is an error variance to estimate.")
    standardized = work.define(r"r_i = e_i/(s \sqrt{1 - h_i})", "The standardized residual.")
    residual = standardized.apply(r.multiply_both(r"s \sqrt{1 - h_i}"))
    work.define(
        r"D_i = \frac{(\hat\beta - b_i)' X'X (\hat\beta - b_i)}{p s^2}",
        "That movement, for each coefficient and in units of the error variance.",
    ).chain().apply(
        r.together(r.substitute(distance), r.cancel(), reason="The movement above.").key(),
        r.together(r.substitute(residual, backwards=True), r.cancel(), reason="In terms of $r_i$."),
    ).result("Cook's distance", "It is large when a large residual meets a high leverage.")


def _error_sum(work: Working, distance: Chain, deleted: Equation) -> None:
    work.section("The error sum without observation i")
    errors = work.show(
        r"y - X b_i = e + X (\hat\beta - b_i)", "The errors of the refit, on all $n$ rows."
    )
    remaining = _define_deleted(
        work,
        "Q",
        Name("SSE"),
        "(y - X b_i)'(y - X b_i) - d_i^2",
        "Their squares, less that of row $i$.",
    )
    remaining.chain().apply(
        r.substitute(errors).because("The errors above."),
        r.expand(keep=(r"\hat\beta - b_i",)),
        r.vanish().because("The residuals are orthogonal to the columns.").key(),
        r.together(r.fold("SSE"), r.substitute(distance, deleted), reason="The results above."),
        r.together(r.group("e_i"), r.simplify().term(1), reason="Use a common denominator."),
    ).result(
        "deleted SSE", "It gives an estimate of the error variance that row $i$ cannot inflate."
    )
