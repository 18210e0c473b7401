"""The page of a simulation: the histogram, beside what the algebra says it should be."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import floor, isclose, log10, sqrt

import numpy as np

from derive.contexts.building import reached
from derive.core.expr import Entry, Expr, Name, Neg, Num, Relation, Sym, as_number
from derive.core.tree import map_children, walk
from derive.notation.printer import latex
from derive.notation.printer.layout import Roughly
from derive.render import page
from derive.render.page import Block, Callout, Heading, Items, Line, Maths, Page, Prose, Steps, Text
from derive.render.pages.findings import figure
from derive.render.plots.simulation import simulation_plots
from derive.teaching.simulating.experiment import Coverage, Derived, Estimate, Experiment
from derive.teaching.simulating.histogram import Histogram, histogram
from derive.teaching.simulating.moments import degree
from derive.teaching.simulating.noise import HEAVY_TAILED, Array
from derive.teaching.simulating.values import BETA, DESIGN, RHO, SIGMA_XY, P, X

_BARS_IN_TEXT, _LONGEST_BAR, _LONGEST_FORMULA, _MOST_LISTED = 14, 44, 70, 8
# A variance whose Monte Carlo error is this share of it has not settled.
_UNSETTLED = 0.2
_EIGHTHS = " ▏▎▍▌▋▊▉"


def simulation_page(experiment: Experiment) -> Page:
    statistic, coverage = experiment.question.statistic, experiment.coverage
    blocks: list[Block] = [Callout("Setting", (Items(tuple(_setting(experiment))),))]
    if statistic is not None:
        blocks += _distribution(experiment, statistic)
    if coverage:
        blocks += [Heading("Coverage")] if statistic is not None else []
        blocks += _coverage(experiment, coverage)
    title: Text = "The chance of an event"
    if statistic is not None:
        title = ("The sampling distribution of ", Maths(statistic))
    elif coverage and coverage.first is not None:
        title = "The real coverage of an interval"
    count, n = len(experiment.draws), experiment.values.n
    subtitle = f"{count:,} samples of size {n:,}, with seed {experiment.seed}"
    return Page(title, tuple(blocks), subtitle)


def _setting(experiment: Experiment) -> Iterator[Text]:
    question, context = experiment.question, experiment.question.context
    if context.name == "sample" and Name("y") not in experiment.used:
        yield r"The $x_i$ are independent, each with mean $\mu$ and variance $\sigma^2$."
    elif context.name != "general" and not _has_own_mean(experiment):
        yield context.conventions[0]
    if question.distributions:
        yield from (page.Verbatim(f"{each.printed}.") for each in question.distributions)
    elif context.name != "logistic":
        subject = "population is" if context.name == "sample" else "errors are"
        yield f"The {subject} {question.noise.words}."
    if any(use.name == Name("gamma", accent="hat") for use in reached(question.sides, context)):
        yield r"Sample autocovariances subtract $\bar x$ and divide by $n$, as Yule–Walker does."
    for definition in question.definitions:
        yield Maths(Relation(definition.head, "=", definition.body)), "."
    if stated := list(_true_values(experiment)):
        yield f"True values: {', '.join(stated)}."
    known, given = experiment.values.known, experiment.values.given
    if DESIGN in experiment.used:
        made = f"{experiment.values.p - 1} of standard normal numbers, drawn once"
        words = "as given" if DESIGN in given else f"a column of ones and {made}"
        yield rf"In every sample, $\mathbf{{X}}$ is {words}."
    elif X in experiment.used and X in known:
        yield f"In every sample, $x = {_listed(known[X])}$."


def _has_own_mean(experiment: Experiment) -> bool:
    """Whether a distribution for y has taken the place of the line."""
    named = (each.variable for each in experiment.question.distributions)
    is_named = any(isinstance(one, Sym) and one.name == Name("y") for one in named)
    return is_named and experiment.question.context.name == "simple"


def _true_values(experiment: Experiment) -> Iterator[str]:
    used = experiment.used | ({RHO} if SIGMA_XY in experiment.used else set())
    for name, value in experiment.values.known.items():
        is_entry = name.base == "beta" and name != BETA and experiment.values.p
        if name in used - {X, DESIGN, SIGMA_XY} and not is_entry:
            if name != P or not experiment.values.p:
                shown = f"({_listed(value)})" if value.ndim else _in_latex(float(value))
                yield f"${latex(Sym(name))} = {shown}$"


def _listed(numbers: Array) -> str:
    flat = numbers.ravel()
    if len(flat) <= _MOST_LISTED:
        return ", ".join(map(_in_latex, flat))
    return ", ".join([*map(_in_latex, flat[:3]), r"\dots", _in_latex(flat[-1])])


def _in_latex(number: float) -> str:
    digits, _, power = figure(number).replace("−", "-").partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


def _distribution(experiment: Experiment, statistic: Expr) -> Iterator[Block]:
    mean, variance = experiment.derived_mean, experiment.derived_variance
    bars = histogram(experiment.defined, _BARS_IN_TEXT)
    yield replace(simulation_plots(experiment)["histogram"].figure(), in_text=_in_text(bars))
    if undefined := len(experiment.draws) - len(experiment.defined):
        yield Prose(f"It is undefined in {undefined:,} samples, which are left out.")
    rows = [_row("Mean", experiment.mean, mean), _row("Variance", experiment.variance, variance)]
    spread = sqrt(experiment.variance.value)
    error = experiment.variance.error / (2 * spread) if spread else 0.0
    root = variance and replace(variance, value=sqrt(max(variance.value, 0)))
    rows.append(_row("Standard deviation", Estimate(spread, error), root))
    order = (0, 3, 1, 2) if mean or variance else (0, 1, 2)
    titles = ("", "Simulated", "Monte Carlo error", "Derived")
    header, *body = (tuple(row[k] for k in order) for row in (titles, *rows))
    yield page.Table(header, tuple(body))
    low, middle, high = (figure(q, 4) for q in np.quantile(experiment.defined, [0.025, 0.5, 0.975]))
    yield Prose(
        f"The median is {middle}, and 95% of the values lie between {low} and {high}. "
        "The Monte Carlo error is the standard error that comes from drawing only so many samples."
    )
    yield from _theory(experiment, statistic)


def _row(label: str, simulated: Estimate, derived: Derived | None) -> tuple[str, ...]:
    """The figures are rounded where the Monte Carlo error has its second digit."""
    numbers = (simulated.value, simulated.error, *([derived.value] if derived else []))
    places = 1 - floor(log10(simulated.error)) if simulated.error else 99
    if places > 7 or places < -7:
        cells = [figure(number, 2 if k == 1 else 4) for k, number in enumerate(numbers)]
    else:
        cells = [f"{round(k, places) + 0.0:.{max(places, 0)}f}".replace("-", "−") for k in numbers]
    return (label, *cells, *["none"] * (derived is None))


def _theory(experiment: Experiment, statistic: Expr) -> Iterator[Block]:
    moments = {
        "mean": (experiment.derived_mean, experiment.mean),
        "variance": (experiment.derived_variance, experiment.variance),
    }
    lines, remarks, gaps = [], [], []
    for name, (derived, simulated) in moments.items():
        if derived is None:
            continue
        formula = _numbered_from_zero(derived.relation.right)
        sides = [derived.relation.left]
        if as_number(formula) is None and sum(1 for _ in walk(formula)) <= _LONGEST_FORMULA:
            sides.append(formula)
        elif as_number(formula) is None:
            remarks.append(f"The formula for the {name} is too long to print.")
        lines.append(
            Line(_chain(sides, derived.value), "The formula holds for every $n$.", "proved")
        )
        if simulated.error:
            gaps.append(
                f"{abs(simulated.value - derived.value) / simulated.error:.1f} for the {name}"
            )
    if _is_constant(experiment):
        remarks.append("The statistic is the same in every sample: the spread is only rounding.")
    elif gaps:
        remarks.append(
            f"In Monte Carlo errors, the simulation is off by {' and '.join(gaps)}. "
            "Chance alone seldom gives more than 3."
        )
    if missing := " or ".join(name for name, (derived, _) in moments.items() if not derived):
        is_polynomial = degree(statistic, experiment.question.context) is not None
        why = "" if is_polynomial else ", which is not a polynomial in the data"
        remarks.append(f"The algebra has no formula for the {missing} of this statistic{why}.")
    is_heavy = experiment.question.noise is HEAVY_TAILED
    if is_heavy and (degree(statistic, experiment.question.context) or 0) > 1:
        remarks.append(
            "With tails this heavy the simulated variance settles slowly, and its Monte Carlo "
            "error is only a rough guide."
        )
    elif not lines and _is_unsettled(experiment):
        remarks.append(
            "A few extreme samples dominate the variance. It may not exist, nor the mean, so go by "
            "the median and the quantiles."
        )
    notes = (Prose(" ".join(remarks)),) if remarks else ()
    yield from [Callout("Derived", (Steps(tuple(lines)), *notes), "result")] if lines else notes


def _chain(sides: list[Expr], value: float) -> tuple[Relation, ...]:
    digits = figure(abs(value))
    size = Num(Fraction(digits), digits)
    last = Relation if isclose(size.value, abs(value), rel_tol=1e-12) else Roughly
    exact = (Relation(left, "=", right) for left, right in pairwise(sides))
    return *exact, last(sides[-1], "=", Neg(size) if value < 0 else size)


def _is_unsettled(experiment: Experiment) -> bool:
    """Among few samples, any variance is uncertain."""
    variance = experiment.variance
    return len(experiment.draws) >= 1000 and variance.error > _UNSETTLED * variance.value


def _is_constant(experiment: Experiment) -> bool:
    variance = experiment.derived_variance
    return variance is not None and as_number(variance.relation.right) == 0


def _numbered_from_zero(expr: Expr) -> Expr:
    """Entry 3 of β is the coefficient β₂, since β₀ is the intercept."""
    match expr:
        case Entry(Sym(name), (place,)) | Sym(name, (place,)) if name == BETA and as_number(place):
            return Sym(Name("beta", str((as_number(place) or 0) - 1)))
    return map_children(expr, _numbered_from_zero)


def _in_text(bars: Histogram) -> str:
    labels = bars.centres[:, None] if bars.lattice else np.c_[bars.edges[:-1], bars.edges[1:]]
    cells = _aligned(labels, bars.width)
    rows = []
    for label, count in zip(cells, bars.counts, strict=True):
        whole, part = divmod(round(8 * _LONGEST_BAR * count / bars.counts.max()), 8)
        bar = ("█" * whole + _EIGHTHS[part]).rstrip()
        rows.append(f"{' to '.join(label)} │{bar} {int(count):,}")
    if bars.beyond:
        rows.append(f"{'further out':>{len(' to '.join(cells[0]))}} │ {bars.beyond:,}")
    return "\n".join(rows)


def _aligned(numbers: Array, step: float) -> list[list[str]]:
    exact = (k for k in range(7) if np.allclose(numbers, numbers.round(k), 0, step / 200))
    places = next(exact, None) if step > 1e-6 and np.abs(numbers).max() < 1e9 else None
    form = ".4g" if places is None else f"z.{places}f"
    cells = [[format(number, form).replace("-", "−") for number in row] for row in numbers]
    width = max(len(cell) for row in cells for cell in row)
    return [[cell.rjust(width) for cell in row] for row in cells]


def _coverage(experiment: Experiment, coverage: Coverage) -> Iterator[Block]:
    interval, links = experiment.interval, coverage.links
    if interval:
        yield Prose(f"The {100 * interval.level:g}% {interval.name} is worked out in each sample:")
    sides = [_numbered_from_zero(s) for s in (links[0].left, *(link.right for link in links))]
    yield page.display(tuple(map(Relation, sides, (link.comparison for link in links), sides[1:])))
    share, error = (f"{100 * k:.2f}%" for k in (coverage.share.value, coverage.share.error))
    verb = "It holds" if coverage.first is None else "It covers its target"
    words = f"{verb} in {share} of the samples, with a Monte Carlo error of {error}."
    if interval and coverage.share.error:
        gap = (coverage.share.value - interval.level) / coverage.share.error
        side = "in line with" if abs(gap) < 3 else "below" if gap < 0 else "above"
        words += f" That is {side} the stated {100 * interval.level:g}%."
    if coverage.first is not None:
        order = 1 if links[0].comparison[0] == "<" else -1
        high, low = (f"{100 * k:.2f}%" for k in coverage.failures[::order])
        words += f" The interval is too high in {high}, and too low in {low}."
    if experiment.question.statistic is None and len(experiment.defined) < len(experiment.draws):
        words += f" Only the {len(experiment.defined):,} samples where it is defined are counted."
    yield Callout("Result", (Prose(words),), "result")
    if coverage.first is not None:
        yield simulation_plots(experiment)["intervals"].figure()
