"""The chi-square statistic of a table of counts, and the measures of association made from it."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, defining, ranging, requiring
from derive.core.context import Context, Definition
from derive.core.expr import ONE, Expr, Sum, call, symbol
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Equation, Working

_CELLS = r"\sum_{i=1}^k \sum_{j=1}^m"
_FILLED = "no row or column is empty"
_TOTALS = {"N": "a + b + c + d", "R_1": "a + b", "R_2": "c + d", "C_1": "a + c", "C_2": "b + d"}
_IN_CELLS = r.together(r.unfold(*_TOTALS), r.simplify(), r.fold("D", *_TOTALS))


@topic("chi-square", "expected counts; χ² = nφ² for a 2×2 table; Cramér's V", place=6)
def chi_square() -> Derivation:
    context = declaring(Context("table"), "O_{ij}", "k", "m")
    context = ranging(ranging(context, "i", ONE, symbol("k")), "j", ONE, symbol("m"))
    work = Working(
        "The chi-square test of independence",
        context,
        why="Two classifications are related if their table of counts is far from the one that"
        " independence predicts. The distance gives a test, and rescaled it gives a correlation.",
        uses=["pearson"],
    )
    work.given(
        r"Independent cases are sorted into a table of $k$ rows and $m$ columns, with $k \le m$."
        " $O_{ij}$ is the count in row $i$ and column $j$."
    )
    _cramers_v(work, *_statistic(work))
    general = work.context
    _two_by_two(work)
    work.context = general
    return work.finish()


def _statistic(work: Working) -> tuple[Equation, Chain]:
    work.section("The expected counts")
    work.define(r"R_i = \sum_{j=1}^m O_{ij}", "The total of row $i$.")
    work.define(r"C_j = \sum_{i=1}^k O_{ij}", "The total of column $j$.")
    work.define(r"N = \sum_{i=1}^k R_i", "The number of cases.")
    for total in ("R_i", "C_j", "N"):
        work.context = requiring(work.context, f"{total} > 0", _FILLED)
    expected = work.define(
        r"E_{ij} = R_i C_j/N",
        "Under independence a cell has the chance of its row, estimated by $R_i/N$, times that of"
        " its column, $C_j/N$. Multiply by $N$.",
    ).result("expected count")
    work.chain(r"\sum_{j=1}^m E_{ij}").apply(
        r.unfold("E_{ij}").fine(),
        r.pull_constants(),
        r.together(
            r.fold("N").at(Sum),
            r.cancel(),
            reason="The columns add up to $N$, so each row keeps its total.",
        ).key(),
    )
    work.section("The statistic")
    statistic = work.define(
        rf"X^2 = {_CELLS} \frac{{(O_{{ij}} - E_{{ij}})^2}}{{E_{{ij}}}}",
        "Each squared gap is measured against its expected count.",
    )
    statistic.result("chi^2")
    short = statistic.chain().apply(
        r.expand(),
        r.distribute_sums().fine(),
        r.together(
            r.fold("N").at(Sum),
            r.collect(),
            reason="The observed and the expected counts each add up to $N$.",
        ).key(),
    )
    freedom = work.chain("(k m - 1) - (k - 1) - (m - 1)").apply(
        r.simplify().because("The free cells, less the estimated chances of the rows and columns.")
    )
    law = work.distributed("X^2", "chi2", freedom.right, asymptotic=True)
    work.result("law", work.cite(Theorem.PEARSON_CHI_SQUARE, law, freedom), "Under independence.")
    return expected, short


def _cramers_v(work: Working, expected: Equation, statistic: Chain) -> None:
    work.section("Cramér's V", "The statistic grows with the number of cases. How large can it be?")
    ratios = statistic.equation().apply(
        r.together(
            r.substitute(expected), r.pull_constants(), reason="Put in the expected counts."
        ),
        r.move_left("O_{ij}").fine(),
        r.divide_both("N"),
    )
    totals = [work.read(total) for total in ("R_i", "C_j", "N", "E_{ij}")]
    work.set_aside(*totals)
    counts = [
        work.suppose(r"O_{ij} \ge 0", "No count is negative."),
        work.suppose(r"O_{ij} \le C_j", "No count is above the total of its column."),
    ]
    work.require(counts[0].relation, "no count is negative")
    slack = work.chain(rf"{_CELLS} \frac{{O_{{ij}} (C_j - O_{{ij}})}}{{R_i C_j}}").apply(
        r.sign(">=", "So no term is negative.").using(*counts).key()
    )
    work.restore(*totals)
    shares = work.chain(r"\sum_{i=1}^k \frac{1}{R_i} \sum_{j=1}^m O_{ij}").apply(
        r.together(
            r.fold("R_i").at(_is_over_columns),
            r.cancel(),
            r.sum_constants(),
            reason="The shares in each row add up to 1.",
        ),
    )
    slack.equation().apply(
        r.together(r.expand(), r.distribute_sums(), reason="Multiply out."),
        r.substitute(shares, ratios).because("Put in the two sums."),
        r.at_once(
            r.multiply_both("N"),
            r.expand(),
            r.move_left("X"),
            r.factor(),
            reason="Multiply by $N$, and rearrange.",
        ).key(),
    ).result("bound")
    work.require("k > 1", "for $V$, there are at least two rows")
    work.define(r"V = \sqrt{\frac{X^2}{N (k - 1)}}", "So this lies between 0 and 1.").result("V")


def _is_over_columns(part: Expr) -> bool:
    return isinstance(part, Sum) and part.index == symbol("j")


def _two_by_two(work: Working) -> None:
    work.section(
        "A two-by-two table", "Let the first row hold $a$ and $b$, and the second $c$ and $d$."
    )
    work.context = declaring(Context("table"), *"abcd")
    for name, cells in _TOTALS.items():
        context = defining(work.context, f"{name} = {cells}")
        work.context = requiring(context, f"{name} > 0", _FILLED)
    work.define("D = a d - b c", "The difference of the cross products.")
    margins = {"a": "R_1 C_1", "b": "R_1 C_2", "c": "R_2 C_1", "d": "R_2 C_2"}
    gaps = [
        work.chain(f"{cell} - {both}/N").apply(_IN_CELLS.because(f"The gap in cell ${cell}$."))
        for cell, both in margins.items()
    ]
    _phi(work, gaps[0])
    work.section("The statistic of a two-by-two table")
    parts = (rf"\frac{{({cell} - {both}/N)^2}}{{{both}/N}}" for cell, both in margins.items())
    statistic = work.define(f"X^2 = {' + '.join(parts)}", "One term for each cell.")
    statistic.chain().apply(
        r.together(r.substitute(*gaps), r.factor(), reason="Every gap has the same square."),
        _IN_CELLS.because("Use a common denominator. The rows, and the columns, add up to $N$."),
        r.fold(r"N \phi^2").because(r"Recognise the square of $\phi$.").key(),
    ).result("two by two", r"For a two-by-two table, where $V = |\phi|$.")


def _phi(work: Working, gap: Chain) -> None:
    work.section(
        "The phi coefficient",
        "Code the first row as $x = 1$, the first column as $y = 1$, and the others as 0. Then"
        " $S_{xy}$ is the gap in cell $a$.",
    )
    spreads = [
        work.chain(f"{total} - {total}^2/N").apply(
            _IN_CELLS.because(f"This is $S_{{{letters}}}$, by the computing formula.")
        )
        for total, letters in (("R_1", "xx"), ("C_1", "yy"))
    ]
    correlation = gap.left / call("sqrt", spreads[0].left * spreads[1].left)
    phi = work.define(Definition(symbol("phi"), correlation), "Pearson's $r$ of the codes.")
    phi.chain().apply(
        r.substitute(gap, *spreads).because("Put in the gap and the spreads.").fine(),
        r.together(r.split_roots(), r.merge_roots(), reason="Cancel $N$."),
        r.unfold("D", *_TOTALS).because("In the cells.").key(),
    ).result("phi", "For a two-by-two table.")
