import json
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.regression.linear_model import yule_walker
from statsmodels.stats.stattools import durbin_watson

import derive
from derive.cli import main
from derive.contexts.standard import standard_context
from derive.core.expr import Num
from derive.notation.printer import latex
from derive.notation.reader import read_chain, read_expression
from derive.prove.prover import Unproved, prove
from derive.render.breaking import columns
from derive.teaching.exercising.likeness import is_copy
from derive.teaching.exercising.marking import LineQuestion, NumberQuestion, marked


@pytest.mark.parametrize("name", derive.topics())
def test_every_topic_has_a_sheet_that_marks_itself(name):
    exercise = derive.exercise(name, seed=3)
    numbers, _, slip = exercise.problems.parts
    assert set(exercise.mark(exercise.answers).outcomes.values()) == {"right"}
    assert all((q.value * 1000).denominator == 1 for q in numbers.questions if q.is_exact)
    planted = slip.planted if slip.question.step.follows else slip.planted.right
    assert exercise.mark("3b", latex(planted)).outcomes["3b"] in ("wrong", "copied")
    assert isinstance(prove(slip.planted, slip.question.step.context), Unproved)
    for question in exercise.problems.questions.values():
        if isinstance(question, LineQuestion):
            assert marked(question, latex(question.shown[0])).outcome != "right"
    text = str(exercise)
    assert max(map(columns, text.splitlines())) <= 100
    assert not re.search(r"[\\$]", text)
    assert "✓" not in str(exercise.sheet)


def ols(formula, data):
    return smf.ols(formula, data).fit()


def logit(data):
    return smf.logit("y ~ x", data).fit(disp=0)


@pytest.mark.parametrize(
    ("name", "label", "oracle"),
    [
        ("sse-minimization", "1d", lambda d: ols("y ~ x", d).params.iloc[0]),
        ("normal-equations", "1c", lambda d: ols("y ~ x + z", d).params["z"]),
        ("through-origin", "1a", lambda d: ols("y ~ 0 + x", d).params["x"]),
        ("exponential-fit", "1b", lambda d: np.exp(ols("np.log(y) ~ x", d).params.iloc[0])),
        ("log-transforms", "1a", lambda d: ols("np.log(y) ~ np.log(x)", d).params.iloc[1]),
        ("interactions", "1c", lambda d: ols("y ~ x * d", d).params["x:d"]),
        ("weighted-least-squares", "1c", lambda d: np.polyfit(d.x, d.y, 1, w=d.w**0.5)[1]),
        ("r-squared", "1d", lambda d: ols("y ~ x", d).rsquared_adj),
        ("leave-one-out", "1c", lambda d: d.y[0] - ols("y ~ x", d[1:]).predict(d)[0]),
        ("partial-regression", "1c", lambda d: ols("y ~ x", d).ssr - ols("y ~ x + z", d).ssr),
        ("collinearity", "1b", lambda d: 1 / (1 - ols("z ~ x", d).rsquared)),
        ("slope-distribution", "1d", lambda d: ols("y ~ x", d).bse.iloc[0] ** 2),
        ("ols-covariance", "1c", lambda d: ols("y ~ x + z", d).bse["z"] ** 2),
        ("correlation-test", "1b", lambda d: ols("y ~ x", d).tvalues["x"]),
        ("spearman", "1b", lambda d: stats.spearmanr(d.x, d.y)[0]),
        ("chi-square", "1b", lambda d: stats.chi2_contingency(pd.crosstab(d.x, d.y), False)[0]),
        ("yule-walker", "1d", lambda d: yule_walker(d.x, 1, "mle")[0][0]),
        ("autocorrelated-errors", "1c", lambda d: durbin_watson(ols("y ~ x", d).resid)),
        ("odds-ratio", "1d", lambda d: logit(d).params["x"]),
        ("irls", "1b", lambda d: 4 * ols("y ~ x", d).params["x"]),
        ("multinomial", "1c", lambda d: np.exp(smf.mnlogit("y ~ x", d).fit(disp=0).params[0]["x"])),
    ],
)
def test_the_numbers_agree_with_other_software(name, label, oracle):
    exercise = derive.exercise(name, seed=3)
    value = exercise.problems.questions[label].value
    assert float(value) == pytest.approx(oracle(pd.DataFrame(exercise.data)), rel=1e-6)


def step_question(words):
    """The line of the least-squares derivation with this reason, and the line above it."""
    steps = derive.topic("sse-minimization").record.at_detail("normal").steps
    place = next(k for k, step in enumerate(steps) if step.reason == words)
    above = steps[place - 1].statement
    return LineQuestion(steps[place], (above if steps[place].follows else above.right,))


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("-2 sum(y_i - b_0 - b_1 x_i)", "right"),
        (r"= 2\sum_{j=1}^n (b_1 x_j + b_0 - y_j)", "right"),
        ("2 n b_0 + 2 b_1 sum(x_i) - 2 sum(y_i)", "right"),
        ("2 sum(y_i - b_0 - b_1 x_i)", "wrong"),
        ("sum(2 (y_i - b_0 - b_1 x_i)(-1))", "copied"),
        ("n - n + sum_j (-2)(y_j - b_1 x_j - b_0)", "copied"),
        ("-2 sum(y_i - ", "unreadable"),
        ("", "unreadable"),
    ],
)
def test_a_line_is_marked_by_equivalence(answer, outcome):
    assert marked(step_question("Take the constants outside."), answer).outcome == outcome


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("sum(y_i) = n b_0 + b_1 sum(x_i)", "right"),
        ("b_0 + b_1 sum(x_i)/n = sum(y_i)/n", "right"),
        ("sum(y_i) = b_0 + b_1 sum(x_i)", "wrong"),
        ("0 = 0", "wrong"),
        ("sum(x_i + y_i) = sum(x_i) + sum(y_i)", "wrong"),
        ("n b_0", "wrong"),
        ("0 = 3 sum(y_i - b_0 - b_1 x_i)", "copied"),
    ],
)
def test_an_equation_must_say_as_much_as_the_line_above(answer, outcome):
    question = step_question("Sum term by term, with the constants outside.")
    assert question.step.follows
    assert marked(question, answer).outcome == outcome


@pytest.mark.parametrize(
    ("value", "answer", "outcome"),
    [
        ("5/8", "0.625", "right"),
        ("5/8", r"R^2 = \frac{10}{16}", "right"),
        ("5/8", "62.5%", "right"),
        ("5/8", "0.6", "wrong"),
        ("5/8", "-0.625", "wrong"),
        ("5/8", "R^2", "wrong"),
        ("5/8", "1/0", "unreadable"),
        ("-2/3", "−0.667", "right"),
        ("-2/3", "-0.666", "wrong"),
        ("1234", "1230", "wrong"),
    ],
)
def test_a_number_is_marked_by_its_value(value, answer, outcome):
    question = NumberQuestion("", read_expression("x"), Fraction(value), True)
    assert marked(question, answer).outcome == outcome


def test_a_copy_is_told_from_a_step():
    context = standard_context("simple")
    assert is_copy(*(read_expression(t, context) for t in ("(a + b)^2/2", "a b + (b^2 + a a)/2")))
    assert not is_copy(*(read_expression(t, context) for t in ("sum(2 x_i)", "2 sum(x_i)")))
    assert is_copy(*(read_chain(t, context)[0] for t in ("a = 2 b", "b - a/2 = 0")))


def test_a_seed_settles_the_sheet():
    sheets = [derive.exercise("sse-minimization", seed=seed).to_dict() for seed in range(6)]
    assert len({json.dumps(sheet["data"]) for sheet in sheets}) == 6
    assert len({sheet["answers"]["3b"] for sheet in sheets}) > 2
    derive.api.exercises.sheet_for.cache_clear()
    assert derive.exercise("SSE minimization", seed=2).to_dict() == sheets[2]


def test_the_sheet_is_saved_without_its_solutions(tmp_path):
    exercise = derive.exercise("sse-minimization")
    for part, shown, hidden in (
        ("sheet", "Which line", "The slip is in"),
        ("solutions", "The slip is in", "Which line"),
    ):
        file = tmp_path / f"{part}.ipynb"
        assert main(["exercise", "sse-minimization", f"--{part}", "-o", str(file)]) == 0
        text = file.read_text(encoding="utf-8")
        assert shown in text
        assert hidden not in text
        assert f"part='{part}'" in text
    assert "answers" not in exercise.sheet.to_dict()
    assert "worked through" in str(exercise.solutions)


def test_the_command_marks(capsys):
    answers = derive.exercise("sse-minimization", seed=9).answers
    start = ["exercise", "sse-minimization", "--seed", "9", "--answer", "2(a)", answers["2a"]]
    assert main([*start, "--answer", "1c", answers["1c"]]) == 0
    assert main([*start, "--answer", "1c", "-99.5"]) == 1
    assert "1 right of 2 answered" in capsys.readouterr().out
    assert main([*start, "--answer", "7z", "1"]) == 2
    assert "It has 1a" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("2531,53", "right"), ("2532", "right"), ("2531", "wrong"), ("2,532", "right")],
)
def test_a_number_may_be_whole_or_have_a_decimal_comma(answer, outcome):
    question = NumberQuestion("SSE", Num(Fraction(0)), Fraction("2531.53"), is_exact=True)
    assert marked(question, answer).outcome == outcome


@pytest.mark.parametrize(
    ("topic", "seed"),
    [
        ("polynomial", 1),
        ("ols-covariance", 1),
        ("grouped-logistic", 1),
        ("logistic", 2),
        ("irls", 3),
        ("multinomial", 3),
        ("r-squared", 1),
    ],
)
def test_solutions_show_no_rounding_noise_and_no_empty_naming(topic, seed):
    text = str(derive.exercise(topic, seed=seed).solutions)
    assert not re.search(r"e-1\d|10⁻¹[⁰¹²³⁴⁵⁶⁷⁸⁹]|\b([xy]) is \1\b", text)


def test_no_reason_in_one_problem_quotes_a_blank_of_another():
    sheet = " ".join(str(derive.exercise("slope-distribution", seed=1).sheet).split())
    assert "Σkᵢ = 0" in sheet
    assert "Σkᵢ = (" not in sheet
