"""Each rule gives the line that a book gives. Building the line has the checker prove it too."""

import pytest

from derive.contexts.standard import standard_context
from derive.notation.printer import pretty
from derive.steps import rules as r
from derive.steps.systems import solve_system
from derive.steps.working import Working

REWRITES = [
    ("general", "(a + b)^2", [r.expand()], "a^2 + 2 a b + b^2"),
    ("general", "a (b + c) - (d - a)", [r.expand()], "a b + a c - d + a"),
    ("general", "(a + b)(c + d)", [r.expand("c")], "c (a + b) + d (a + b)"),
    ("general", "a + 2 b - 3 a + b", [r.collect()], "3 b - 2 a"),
    ("general", "a x + c + b x", [r.collect("x")], "x (a + b) + c"),
    ("general", "2 a b + 4 a c", [r.factor()], "2 a (b + 2 c)"),
    ("general", "a^2 - b^2", [r.factor()], "(a - b)(a + b)"),
    ("general", "(a^2 b)/(a c)", [r.cancel()], "(a b)/c"),
    ("general", "1 - (a - b)/a", [r.simplify()], "b/a"),
    ("general", "x^2 - 2 a x + c", [r.complete_square("x")], "(x - a)^2 + c - a^2"),
    ("general", "a + b + c", [r.reorder(2)], "c + a + b"),
    ("general", "(a^2 - b)/(a^2 - 1)", [r.ascending()], "(b - a^2)/(1 - a^2)"),
    ("general", "c (a - 1)(a + 1)", [r.difference_of_squares()], "c (a^2 - 1)"),
    ("general", "1/(1 + a) + 1/(1 - a)", [r.lowest_terms()], "2/(1 - a^2)"),
    ("general", "(a + b)/a", [r.compare_with(1)], "1 + b/a"),
    ("general", r"\sqrt{a^2 (1 + b^2)}", [r.split_roots()], r"|a| \sqrt{1 + b^2}"),
    ("general", r"\sqrt{a} c \sqrt{b}", [r.merge_roots()], r"c \sqrt{a b}"),
    ("general", "expit(-a)", [r.expit_as_fraction()], r"1/(1 + \exp(a))"),
    ("ar1", r"(\phi^h)^2", [r.multiply_exponents()], r"\phi^{2 h}"),
    ("ar", r"\gamma_{-2} + \rho_{-1} + x_{-1}", [r.positive_lags()], r"\gamma_2 + \rho_1 + x_{-1}"),
    ("sample", r"\sum_{i=2}^n (x_{i-1} - x_i)", [r.telescope()], "x_1 - x_n"),
    ("general", "[k^2]_{k=1}^2", [r.write_entries()], "[1; 4]"),
    ("sample", r"Var(\sum x_i)", [r.all_pairs("j")], r"\sum_i \sum_j Cov(x_i, x_j)"),
    (
        "sample",
        r"\sum_i \sum_j x_i x_j",
        [r.split_diagonal()],
        r"\sum x_i^2 + 2 \sum_{i=2}^n \sum_{j=1}^{i-1} x_i x_j",
    ),
    ("sample", r"\sum (2 x_i - c)", [r.split_sums()], r"\sum 2 x_i - \sum c"),
    ("sample", r"\sum (2 x_i - c)", [r.distribute_sums()], r"2 \sum x_i - n c"),
    ("sample", r"\sum x_i/c", [r.pull_constants()], r"\frac1c \sum x_i"),
    ("sample", r"a \sum x_i - \sum y_i", [r.merge_sums()], r"\sum (a x_i - y_i)"),
    ("general", r"\sum_{j=1}^2 a_j", [r.write_out()], r"a_1 + a_2"),
    ("sample", r"c + \sum x_i^2 - n \bar x^2", [r.fold("S_xx")], "c + S_xx"),
    ("sample", r"\sum x_i (y_i - \bar y)", [r.fold("S_xy")], "S_xy"),
    ("sample", r"c \sum x_i", [r.fold(r"\bar x")], r"n c \bar x"),
    ("sample", r"\sum (x_i - \bar x)^2", [r.fold("s^2")], "(n - 1) s^2"),
    ("sample", r"c + \bar y \sum (x_i - \bar x)", [r.vanish()], "c"),
    ("sample", r"c + \sum x_i (c - c)", [r.vanish()], "c"),
    ("simple", r"c S_{xy}/S_{xx}", [r.absorb(r"\hat\beta_1")], r"\hat\beta_1 c"),
    ("simple", r"\hat\beta_0", [r.unfold()], r"\bar y - \hat\beta_1 \bar x"),
    (
        "general",
        r"\frac{d}{da} (a^3 + a \exp(2 a))",
        [r.differentiate()],
        r"3 a^2 + \exp(2 a) + 2 a \exp(2 a)",
    ),
    ("general", r"\frac{d}{da} \log(1 + a^2)", [r.differentiate()], r"(2 a)/(1 + a^2)"),
    (
        "sample",
        r"\frac{\partial}{\partial \sigma^2} (\log \sigma^2 + c/\sigma^2)",
        [r.differentiate()],
        r"1/\sigma^2 - c/\sigma^4",
    ),
    (
        "logistic",
        r"\frac{\partial p_i}{\partial \beta_1}",
        [r.differentiate(), r.fold("p_i")],
        "x_i p_i (1 - p_i)",
    ),
    (
        "multiple",
        r"\frac{\partial}{\partial \beta} (y - X\beta)'(y - X\beta)",
        [r.differentiate()],
        r"-2 X'(y - X\beta)",
    ),
    (
        "multiple",
        r"\frac{\partial}{\partial \beta} \sum (y_i - x_i'\beta)^2",
        [r.differentiate(), r.pull_constants(), r.to_matrices()],
        r"-2 X'(y - X\beta)",
    ),
    (
        "sample",
        r"\log \prod \frac{1}{\sigma} \exp(-x_i/\sigma)",
        [r.expand_logs()],
        r"\sum (-\log \sigma - x_i/\sigma)",
    ),
    ("sample", r"\log \sigma - 2 \log \sigma_y", [r.combine_logs()], r"\log(\sigma/\sigma_y^2)"),
    ("general", r"\exp(a) \exp(b - a)", [r.combine_powers()], r"\exp(b)"),
    ("multiple", "H'", [r.unfold(), r.transposes(), r.fold("H")], "H"),
    ("multiple", "H H", [r.unfold(), r.cancel_inverses()], "X (X'X)^{-1} X'"),
    ("multiple", "H_{ij}", [r.as_product()], r"\mathsf{e}_i' H \mathsf{e}_j"),
    ("multiple", "[X'y]_1", [r.entry_as_sum()], r"\sum X_{i1} y_i"),
    ("general", "a h/(1 - h)^2 - a/(1 - h)^2", [r.simplify()], "-a/(1 - h)"),
    ("multiple", "y - H y", [r.factor()], "(I - H) y"),
    ("multiple", "(I - H)'(I - H)", [r.expand(), r.symmetry(), r.fold("H"), r.collect()], "I - H"),
    (
        "multiple",
        "tr(H)",
        [r.unfold(), r.cycle_trace(), r.cancel_inverses(), r.trace_of_identity()],
        "p",
    ),
    ("multiple", "tr(I - 2 H)", [r.trace_linearity(), r.trace_of_identity()], "n - 2 tr(H)"),
    ("multiple", r"\sum x_i x_i'", [r.to_matrices()], "X'X"),
    ("multiple", r"\sum e_i^2", [r.to_matrices()], "e'e"),
    ("multiple", "y'e", [r.to_sums()], r"\sum y_i e_i"),
    (
        "multiple",
        r"E[\epsilon' H \epsilon]",
        [r.as_trace(), r.cycle_trace(), r.linearity(), r.moments()],
        r"tr(\sigma^2 H)",
    ),
    ("multiple", r"Var(H y)", [r.bilinearity()], "H Var(y) H'"),
    (
        "sample",
        r"E[c + 2 \sum x_i]",
        [r.linearity(), r.moments(), r.sum_constants()],
        r"c + 2 n \mu",
    ),
    (
        "sample",
        r"Var(\bar x)",
        [r.unfold(), r.bilinearity(), r.independence(), r.moments(), r.sum_constants()],
        r"\sigma^2/n",
    ),
    ("sample", "Var(x_i - y_i)", [r.bilinearity()], "Var(x_i) + Var(y_i) - 2 Cov(x_i, y_i)"),
    ("sample", "Cov(a x_i + b, y_i)", [r.bilinearity(), r.moments()], r"a \sigma_{xy}"),
    ("sample", "E[x_i^2]", [r.mean_square(), r.moments()], r"\sigma^2 + \mu^2"),
    ("sample", "Var(x_i)", [r.variance_as_means()], "E[x_i^2] - E[x_i]^2"),
    ("simple", r"Var(\hat\beta_1)", [r.work_out()], r"\sigma^2/S_xx"),
]

SOLUTIONS = [
    ("general", "a x + b = c x", "x", "x = b/(c - a)"),
    ("sample", r"\frac1c \sum x_i - n = 0", "c", r"c = \frac1n \sum x_i"),
    ("sample", r"\sum (x_i - c)/\sigma^2 = 0", "c", r"c = \frac1n \sum x_i"),
    (
        "sample",
        r"-\frac{n}{2 \sigma^2} + \frac{S_xx}{2 \sigma^4} = 0",
        r"\sigma^2",
        r"\sigma^2 = S_xx/n",
    ),
    ("sample", r"-n/\sigma + S_xx/\sigma^3 = 0", r"\sigma", r"\sigma = \sqrt{S_xx/n}"),
    ("general", r"2 \log x = a", "x", r"x = \exp(a/2)"),
    ("multiple", "X'(y - X v) = 0", "v", "v = (X'X)^{-1} X'y"),
]


def working(context):
    return Working("Test", standard_context(context))


@pytest.mark.parametrize(("context", "start", "rules", "expected"), REWRITES)
def test_rewrite(context, start, rules, expected):
    work = working(context)
    assert pretty(work.chain(start).apply(rules).right) == pretty(work.read(expected))
    assert all(step.reason.endswith(".") for step in work.finish().steps)


@pytest.mark.parametrize(("context", "equation", "unknown", "expected"), SOLUTIONS)
def test_solve(context, equation, unknown, expected):
    work = working(context)
    solved = work.suppose(equation, "Given.").apply(r.solve_for(unknown))
    assert pretty(solved.relation) == pretty(work.read_relation(expected))


def test_a_rule_acts_on_the_chosen_part_only():
    work = working("general")
    line = work.chain("(a + b)^2 + (c + d)^2").apply(r.expand().term(1))
    assert line.right == work.read("(a + b)^2 + c^2 + 2 c d + d^2")


def test_substitution_holds_for_any_index():
    work = working("simple")
    known = work.chain("e_i").apply(r.unfold("e_i"))
    assert work.chain("2 e_j").apply(r.substitute(known)).right == work.read(r"2 (y_j - \hat y_j)")


def test_an_equation_is_taken_from_another():
    work = working("general")
    first, second = (work.suppose(text, "Given.") for text in ("x + y = a", "y = b"))
    assert pretty(first.apply(r.subtract_equations(second)).relation) == "x = a − b"


def test_equations_for_each_index_are_stacked():
    work = working("ar")
    work.assume_quietly("k >= 1")
    line = work.show(r"\gamma_k = \sum_{j=1}^p \phi_j \gamma_{k-j}", "The recursion.")
    stacked = line.apply(r.stack("k", "p"))
    assert [pretty(side) for side in (stacked.left, stacked.right.factors[1])] == ["γ", "φ"]


def test_several_moves_on_an_equation_make_one_step():
    work = working("general")
    moves = r.at_once(r.multiply_both("c"), r.expand().left(), r.swap_sides(), reason="Clear.")
    line = work.suppose("(a + b)^2 = d/c", "Given.").apply(moves)
    assert pretty(line.left) == "d"
    assert [step.reason for step in work.finish().steps] == ["Given.", "Clear."]


def test_a_system_is_solved_by_elimination():
    work = working("general")
    equations = [work.suppose(text, "Given.") for text in ("x + y = a", "x - y = b")]
    solved = solve_system(equations, ["x", "y"], explicit=True)
    assert [pretty(line.relation) for line in solved] == ["y = (a − b)/2", "x = (a + b)/2"]


def test_covariances_of_both_sides_give_a_yule_walker_equation():
    work = working("ar1")
    model = work.model(r"x_t = \phi x_{t-1} + \epsilon_t", "The model.")
    line = model.apply(
        r.covariance_with("x_{t-1}"), r.bilinearity(), r.vanish(), r.autocovariances()
    )
    assert pretty(line.relation) == pretty(work.read_relation(r"\gamma_1 = \phi \gamma_0"))
