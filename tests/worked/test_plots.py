"""What the plots draw, and that pages hold them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from scipy import stats

import derive
from derive.data.bundled import bundled_path
from derive.render.plots.choosing import plots_of

NAME = "a_b & <c> 50% #1 $x$"
TIRE = pd.read_csv(bundled_path("tire"))


def drawn(result, kind=None):
    ax = Figure().subplots()
    assert result.plot(kind, ax) is ax
    return ax


@pytest.mark.parametrize(
    ("formula", "data", "options"),
    [
        ("depth ~ mileage", "tire", {}),
        ("y ~ x", {"x": [1, 2, 3], "y": [2, 4, 6]}, {}),
        ("price ~ size + rooms", "house", {"weights": "1/size"}),
        ("height ~ water * soil", "plants", {}),
        ("price ~ size + factor(rooms)", "house", {}),
        ("height ~ soil", "plants", {}),
        ("cbind(white, black) ~ year", "death_penalty", {}),
        ("white ~ year", "death_penalty", {"family": "ar"}),
        ("sunspots", "sunspots", {"order": 2}),
        ("depth = a*exp(-b*mileage)", "tire", {"start": {"a": 300, "b": 0.1}}),
        ("cbind(tumor, n - tumor) ~ conc", "tumor", {"family": "logistic"}),
        ("renewed ~ visits + plan", "renewals", {"family": "logistic"}),
        ("rating ~ wait", "ratings", {"family": "ordinal"}),
    ],
)
def test_every_plot_of_every_kind_of_fit_has_labelled_axes(formula, data, options):
    fit = derive.fit(formula, data, **options)
    axes = [drawn(fit, kind) for kind in plots_of(fit.model)]
    assert axes and all(ax.has_data() and ax.get_xlabel() and ax.get_ylabel() for ax in axes)


def test_the_bands_are_those_of_statsmodels():
    peer = smf.ols("depth ~ mileage", TIRE).fit().get_prediction(TIRE.tail(1))
    bands = drawn(derive.fit("depth ~ mileage", TIRE)).collections
    for band, is_new in zip(bands, (False, True), strict=True):
        x, y = band.get_paths()[0].vertices.T
        assert np.unique(y[x == 32]) == pytest.approx(peer.conf_int(obs=is_new)[0])


def test_the_contours_are_level_sets_of_the_sum_of_squares():
    (contours,) = drawn(derive.fit("depth ~ mileage", TIRE), "surface").collections
    for level, path in zip(contours.levels, contours.get_paths(), strict=True):
        sums = [((TIRE.depth - a - b * TIRE.mileage) ** 2).sum() for a, b in path.vertices[::9]]
        assert sums == pytest.approx([level] * len(sums), rel=0.01)


def test_the_normal_plot_pairs_sorted_residuals_with_quantiles():
    x, y = drawn(derive.fit("depth ~ mileage", TIRE), "qq").lines[0].get_data()
    assert y == pytest.approx(np.sort(smf.ols("depth ~ mileage", TIRE).fit().resid))
    assert x == pytest.approx(stats.norm.ppf((np.arange(1, 10) - 3 / 8) / 9.25))


def test_a_column_name_stays_text():
    data = {NAME: TIRE.mileage, "y": TIRE.depth}
    worked = derive.topic("sse-minimization", data=data)
    label = drawn(worked).xaxis.label
    assert label._preprocess_math(label.get_text()) == (NAME, False)
    page = worked.render("html")
    assert page.count("<img") == 2 and "<c>" not in page
    assert NAME in worked.to_dict()["example"]["interpretation"]


def test_a_fit_has_plots_on_its_page_and_none_in_the_terminal():
    fit = derive.fit("passed ~ hours", "hours", family="logistic")
    assert fit.render("markdown").count("data:image/png") == 2
    assert "Figure" not in str(fit)


def test_an_unknown_kind_lists_the_known():
    with pytest.raises(derive.DeriveError, match="Try forecast, acf, pacf"):
        derive.fit("sunspots", "sunspots", order=1).plot("anova")
    with pytest.raises(derive.DeriveError, match="no data"):
        derive.topic("normal-equations").plot()


def test_two_factors_get_a_line_of_cell_means_for_each_level():
    means = pd.read_csv(bundled_path("bread")).groupby(["oven", "flour"]).volume.mean()
    lines = drawn(derive.fit("volume ~ flour * oven", "bread")).lines[1::2]
    assert np.ravel([line.get_ydata() for line in lines]) == pytest.approx(means.to_numpy())


def test_influential_rows_have_their_numbers_in_the_table_of_diagnostics():
    fit = derive.fit("systolic ~ age + weight + pulse", "clinic")
    table = fit.diagnostics()
    worst = table.row[np.argsort(-table.cooks_d)[:3]]
    assert [int(text.get_text()) for text in drawn(fit, "influence").texts] == worst.tolist()


@pytest.mark.parametrize(
    ("ending", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_one_plot_is_saved_as_a_picture(tmp_path, ending, start):
    fit = derive.fit("depth ~ mileage", "tire")
    fit.save(path := tmp_path / f"plot.{ending}", plot="qq")
    assert path.read_bytes().startswith(start)
    assert (
        path.read_bytes() == fit.plots()["qq"].picture(ending) != fit.plots()["fit"].picture(ending)
    )


def test_the_ridge_trace_passes_through_the_worked_slopes():
    example = derive.topic("ridge", data="house", penalty=0.5)
    paths = [line.get_data() for line in drawn(example).lines if len(line.get_xdata()) > 2]
    at_penalty = [np.interp(0.5, *path) for path in paths]
    assert at_penalty == pytest.approx(example.values["beta"], rel=1e-3)


def test_the_fan_reaches_as_far_as_the_forecast_that_was_asked_for():
    fit = derive.fit("sunspots", "sunspots", order=2)
    forecast = fit.forecast(30)
    for result in (forecast, fit.including(forecast)):
        assert drawn(result).lines[-1].get_ydata()[1:] == pytest.approx(forecast.mean)
