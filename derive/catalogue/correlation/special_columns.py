"""Pearson's r where the columns are ranks, and where one of them marks two groups."""

from derive.catalogue.correlation.pearson import varying_columns
from derive.catalogue.index import topic
from derive.contexts.building import requiring
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working

_SEVERAL, _TWO_GROUPS = "there are at least two cases", "neither group is empty"
_COMPUTING_FORMULA = r.together(
    r.unfold("S_xx", "S_xy"),
    r.expand(),
    r.distribute_sums(),
    r.unfold(r"\bar x", r"\bar y"),
    r.collect(),
    reason="The computing formula.",
)


@topic("spearman", "the formula in rank differences is Pearson's r on untied ranks", place=4)
def spearman() -> Derivation:
    work = Working(
        "Spearman's rank correlation",
        requiring(varying_columns(_SEVERAL, _SEVERAL), "n > 1", _SEVERAL),
        why="Ranks measure any steadily rising or falling relation, and an outlier cannot move"
        " them far. The well-known formula in their differences is only Pearson's $r$.",
        uses=["pearson"],
    )
    work.given(
        "$x_i$ and $y_i$ are the ranks of case $i$ on two variables.",
        r"There are no ties, so each column holds the numbers $1, \dots, n$ in some order.",
    )
    work.section("The spread of the ranks")
    spread = _spread_of_ranks(work)
    reason = "The $y_i$ are the same numbers as the $x_i$."
    alike = [work.suppose(rf"\sum y_i{power} = \sum x_i{power}", reason) for power in ("", "^2")]
    same_mean = work.show(r"\bar y = \bar x", "So they have the same mean.", alike[0])
    same_spread = work.show("S_yy = S_xx", "And they have the same spread.", *alike)
    work.section("The differences of the ranks")
    work.define("d_i = x_i - y_i", "How far the two rankings disagree on case $i$.")
    squares = work.chain(r"S_xx - 2 S_xy + S_yy").apply(
        r.together(r.unfold(), r.merge_sums(), reason="Write the three sums as one."),
        r.factor().inside().because("Each term is the square of a difference."),
        r.together(r.substitute(same_mean), r.cancel(), reason="The two means cancel."),
        r.fold("d_i").because("Definition of $d_i$.").key(),
    )
    products = squares.equation().apply(
        r.move_left("S_xy").fine(),
        r.divide_by_coefficient("S_xy").key(),
    )
    work.section("Pearson's r on the ranks")
    work.recall("r", "The correlation.").chain().apply(
        r.substitute(products).fine(),
        r.together(
            r.substitute(same_spread), r.collect(), r.split_roots(), reason="The spreads are equal."
        ),
        r.expand().because("Divide term by term."),
        r.together(
            r.substitute(spread), r.cancel(), reason="Put in the spread of the ranks."
        ).key(),
    ).result("r")
    work.require(r"\sum x_i^2 = \sum_{k=1}^n k^2", "there are no ties")
    work.say(
        "With ties the spread is smaller and the formula fails. Use Pearson's $r$ on mid-ranks."
    )
    return work.finish()


def _spread_of_ranks(work: Working) -> Chain:
    totals = []
    for power, noun in (("", "whole numbers"), ("^2", "squares")):
        ranks = rf"\sum x_i{power} = \sum_{{k=1}}^n k{power}"
        line = work.suppose(ranks, "The same terms in another order.").chain()
        reason = f"The sum of the first $n$ {noun}."
        totals.append(line.apply(r.together(r.evaluate_sums(), r.simplify(), reason=reason).key()))
    return work.chain("S_xx").apply(
        _COMPUTING_FORMULA,
        r.substitute(*totals).because("Put in the two totals."),
        r.together(r.simplify(), r.difference_of_squares(), reason="Simplify.").key(),
    )


@topic("point-biserial", "the formula in two group means is Pearson's r", place=5)
def point_biserial() -> Derivation:
    work = Working(
        "The point-biserial correlation",
        requiring(varying_columns(_TWO_GROUPS), "n > 1", _TWO_GROUPS),
        why="The correlation of a measurement with a yes-or-no variable is a scaled difference of"
        " two means. So comparing two groups and testing a correlation are one thing.",
        uses=["pearson"],
    )
    work.given(
        "$x_i$ is 1 for a case in one group and 0 for a case in the other; $y_i$ is measured."
    )
    work.section("The two groups")
    binary = work.suppose("x_i^2 = x_i", "Both 0 and 1 are their own squares.")
    work.require(binary.relation, "each $x_i$ is 0 or 1")
    ones = work.define(r"n_1 = \sum x_i", "The size of group 1.")
    work.define("n_0 = n - n_1", "The size of group 0.")
    for size in ("n_0", "n_1"):
        work.context = requiring(work.context, f"{size} > 0", _TWO_GROUPS)
    first = work.define(r"\bar y_1 = \frac{1}{n_1} \sum x_i y_i", "The mean of group 1.")
    second = work.define(r"\bar y_0 = \frac{1}{n_0} \sum (1 - x_i) y_i", "The mean of group 0.")
    total = r.at_once(r.multiply_both("n_1"), r.swap_sides(), reason="The total of group 1.")
    first = first.apply(total)
    opened = r.together(r.expand(), r.distribute_sums())
    whole = second.apply(
        r.at_once(r.multiply_both("n_0"), opened, reason="The total of group 0."),
        r.at_once(r.substitute(first), r.move_left("y_i"), reason="So this is the whole total."),
    )
    work.section("The sums of squares and products")
    counted = r.substitute(ones, backwards=True)
    named = r.together(r.simplify(), r.fold("n_0"), reason="Factorise, with $n - n_1 = n_0$.")
    spread = work.chain("S_xx").apply(
        _COMPUTING_FORMULA, r.substitute(binary), counted, named.key()
    )
    products = work.chain("S_xy").apply(
        _COMPUTING_FORMULA,
        r.together(counted, r.substitute(first, whole), reason="Put in the totals of the groups."),
        r.together(
            r.unfold("n_0"), r.simplify(), r.fold("n_0"), reason="Factorise, with $n - n_1 = n_0$."
        ).key(),
    )
    work.section("Pearson's r")
    variance = work.show(
        "S_yy = (n - 1) s_y^2", "Let $s_y$ be the standard deviation of all the $y_i$."
    )
    work.recall("r", "The correlation.").chain().apply(
        r.substitute(products, spread, variance).because("Put in the three sums."),
        r.together(r.split_roots(), r.merge_roots(), reason="Cancel.").key(),
    ).result("r")
    return work.finish()
