"""Each result of the last three chapters, against a value found without it."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.regression.linear_model import yule_walker
from statsmodels.stats.stattools import durbin_watson
from statsmodels.tools.numdiff import approx_fprime, approx_hess3
from statsmodels.tsa.arima_process import arma2ma, arma_acovf
from statsmodels.tsa.stattools import acovf, pacf_yw

import derive
from derive.catalogue.index import derivation_of
from derive.contexts.building import matrix
from derive.core.context import Definition
from derive.core.expr import ONE, Name, Relation, Sym, Unit, as_expr, symbol
from derive.core.tree import substitute
from derive.prove.evaluator.given import value_of
from derive.steps.record import Distributed

x = np.array([0.5, 1.0, 2.0, 2.5, 4.0, 5.0, 8.0, 3.0])
y = np.array([1.0, 3.0, 2.0, 6.0, 5.0, 9.0, 11.0, 4.5])
n = len(x)
X = np.column_stack([np.ones(n), x])
series = np.array([3.0, 5.0, 8.0, 6.5, 4.0, 1.0, 2.0, 4.5, 7.0, 9.0, 6.0, 2.5])


class Results:
    """The results of a topic, evaluated on data. It notes which have been looked at."""

    def __init__(self, name):
        self.record = derivation_of(name)
        self.statements = {result.name: result.statement for result in self.record.results}
        self.unseen = set(self.statements)
        self.values, self.indices, self.definitions = {}, {}, ()

    def given(self, indices=None, **values):
        self.indices = {symbol(k): as_expr(value) for k, value in (indices or {}).items()}
        self.values = {Name(*name.split("_")): value for name, value in values.items()}

    def value(self, name, side="right"):
        self.unseen.discard(name)
        statement = self.statements[name]
        law = isinstance(statement, Distributed)
        expr = statement.parameters[-1] if law else getattr(statement, side)
        ending = (step for step in self.record.steps if _ends_like(step.statement, statement))
        context = next(ending, self.record).context.defining(*self.definitions)
        found = value_of(substitute(expr, self.indices), context, self.values)
        return np.array([[float(cell) for cell in row] for row in found.rows]).squeeze()

    def are(self, expected, rel=1e-9):
        for name, value in expected.items():
            assert self.value(name) == pytest.approx(value, rel=rel, abs=rel * 1e-2), name


def _ends_like(line, result):
    both = isinstance(line, Relation) and isinstance(result, Relation)
    return line.right is result.right if both else line is result


@pytest.fixture
def topic():
    """Opens a topic. The test fails unless it looks at every result."""
    opened = []
    yield lambda name: opened.append(Results(name)) or opened[-1]
    for results in opened:
        assert not results.unseen
        assert derive.topic(results.record.name).results


def test_yule_walker(topic):
    results, gamma = topic("yule-walker"), acovf(series)
    autocovariances = {symbol("gamma", k): value for k, value in enumerate(gamma[:5])}
    fits = {p: yule_walker(series, p, method="mle", inv=True) for p in (1, 2, 3)}
    for p in (1, 2, 3):
        phi, sigma, inverse = fits[p]
        results.given({"k": 2}, x=series, n=len(series), p=p, phi=phi, sigma=sigma)
        results.values |= autocovariances
        if p < 3:
            results.are({f"phi_{j} of order {p}": value for j, value in enumerate(phi, 1)})
            results.are({f"sigma^2 of order {p}": sigma**2})
    assert results.value("system", "left") == pytest.approx(gamma[1:4])
    results.are({"gamma_k": gamma[2], "rho_k": gamma[2] / gamma[0], "phi": phi})
    results.are({"sigma^2": sigma**2, "sample autocovariance": gamma[2]})
    results.are({"Cov(phi)": sigma**2 * inverse / len(series)})


def test_ar_forecast(topic):
    results, gamma = topic("ar-forecast"), arma_acovf([1, -0.6], [1], 4, sigma2=2.25)
    model = sm.tsa.ARIMA(series, order=(1, 0, 0), trend="n")
    ahead = model.filter([0.6, 2.25]).get_forecast(3)
    results.given({"k": 3, "h": 3, "t": len(series)}, x=series, phi=0.6, sigma=1.5)
    results.are({"gamma_0": gamma[0], "rho_k": gamma[3] / gamma[0]})
    results.are({"forecast of order 1": ahead.predicted_mean[-1]})
    results.are({"error variance of order 1": ahead.var_pred_mean[-1]})

    results.given()
    results.values = {symbol("gamma", k): value for k, value in enumerate(acovf(series)[:3])}
    results.are({"partial autocorrelation": pacf_yw(series, 2, method="mle")[2]})

    phi = [0.5, -0.3]
    fit = sm.tsa.SARIMAX(series, order=(2, 0, 0), trend="c").filter([4.0, *phi, 2.25])
    results.given({"h": 3, "t": len(series) + 1}, z=series, c=4.0, p=2, phi=phi, sigma=1.5)
    weights = arma2ma([1, -0.5, 0.3], [1], 3)
    results.values |= {symbol("psi", j): weight for j, weight in enumerate(weights)}
    results.are({"forecast": fit.forecast(1)[0], "mean": fit.forecast(200)[-1]})
    results.are({"error variance": fit.get_forecast(3).var_pred_mean[-1]})


def test_autocorrelated_errors(topic):
    results, rho = topic("autocorrelated-errors"), 0.6
    errors = y - 1.0 - 2.0 * x
    covariance = arma_acovf([1, -rho], [1], n, sigma2=2.25)[abs(np.subtract(*np.indices((n, n))))]
    slope = np.linalg.pinv(X)[1]
    e = sm.OLS(y, X).fit().resid
    # The whitening matrix that uses only the rows before.
    whitened = 1.5 * np.linalg.solve(np.linalg.cholesky(covariance), y)
    results.given({"t": 4}, x=x, epsilon=errors, e=e, beta_0=1, beta_1=2, rho=rho, sigma=1.5)
    results.are({"E(b_1)": slope @ X @ [1, 2], "Var(b_1)": slope @ covariance @ slope})
    results.are({"Durbin-Watson": durbin_watson(e), "d": durbin_watson(e)})
    results.are({"d in large samples": 2 - 2 * sm.tsa.acf(e, nlags=1)[1]})
    results.are({"quasi-difference": whitened[3], "transformed model": whitened[3]})
    results.are({"first row": whitened[0], "rho": sm.OLS(e[1:], e[:-1]).fit().params[0]})


def test_pearson(topic):
    results, r = topic("pearson"), stats.pearsonr(x, y).statistic
    results.given(x=x, y=y, a=3, b=-2, c=1, d=0.5)
    results.are({"r": r, "computing formula": r, "bound": 1})
    results.are({"invariance": stats.pearsonr(3 - 2 * x, 1 + 0.5 * y).statistic})
    assert results.value("bound", "left") == pytest.approx(r**2)


def test_correlation_test(topic):
    results = topic("correlation-test")
    results.given(x=x, y=y)
    results.are({"t": sm.OLS(y, X).fit().tvalues[1]})


def test_fisher_z(topic):
    results, test = topic("fisher-z"), stats.pearsonr(x, y)
    low, high = test.confidence_interval(0.95)
    results.given(r=test.statistic, n=n, c=stats.norm.ppf(0.975))
    results.are({"z": np.arctanh(test.statistic), "lower limit": low, "upper limit": high})
    results.given(z=np.arctanh(test.statistic), n=40)
    results.are({"r": test.statistic})
    draws = np.random.default_rng(0).normal(size=(2, 20000, 40))
    simulated = stats.pearsonr(draws[0], draws[0] + 2 * draws[1], axis=1).statistic
    results.are({"se(z)": np.arctanh(simulated).std()}, rel=0.015)


def test_bivariate_normal(topic):
    results = topic("bivariate-normal")
    law = stats.multivariate_normal([1, -2], [[4, 2.4], [2.4, 9]])
    grid = np.linspace(-40, 40, 2001)

    def given_x(at):
        density = law.pdf(np.column_stack([np.full_like(grid, at), grid]))
        mean = np.average(grid, weights=density)
        return mean, np.average((grid - mean) ** 2, weights=density)

    mean, variance = given_x(2.5)
    results.given(x=2.5, mu_x=1, mu_y=-2, sigma_x=2, sigma_y=3, rho=0.4)
    results.are({"conditional mean": mean, "conditional variance": variance})
    results.are({"slope": given_x(3.5)[0] - mean, "regression to the mean": (mean + 2) / 3})


def test_spearman(topic):
    results = topic("spearman")
    results.given(x=stats.rankdata(x), y=stats.rankdata(y))
    results.are({"r": stats.spearmanr(x, y).statistic})


def test_point_biserial(topic):
    results, group = topic("point-biserial"), [0, 1, 0, 1, 1, 1, 1, 0]
    results.given(x=group, y=y)
    results.are({"r": stats.pointbiserialr(group, y).statistic})


def test_chi_square(topic):
    results, table = topic("chi-square"), np.array([[12, 5, 9, 3], [4, 14, 6, 8], [7, 2, 11, 10]])
    test = stats.chi2_contingency(table)
    results.given({"i": 2, "j": 3}, k=3, m=4)
    results.values |= {symbol("O", i + 1, j + 1): count for (i, j), count in np.ndenumerate(table)}
    results.are({"expected count": test.expected_freq[1, 2], "chi^2": test.statistic})
    results.are({"law": test.dof, "V": stats.contingency.association(table)})
    perfect = np.diag(table.sum(axis=1))
    results.are({"bound": stats.chi2_contingency(perfect).statistic})

    results.given(a=12, b=5, c=4, d=14)
    codes = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [12, 5, 4, 14], axis=0)
    results.are({"phi": stats.pearsonr(*codes.T).statistic})
    plain = stats.chi2_contingency(table[:2, :2], correction=False)
    results.are({"two by two": plain.statistic})


def test_tetrachoric(topic):
    results = topic("tetrachoric")
    both = stats.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]]).cdf([0, 0])
    results.given(a=both, b=0.5 - both, c=0.5 - both, d=both, rho=0.6)
    assert results.value("at even margins", "left") == pytest.approx(0.6, rel=1e-4)
    results.are({"cosine formula": 0.6}, rel=1e-4)


def test_odds_ratio(topic):
    results = topic("odds-ratio")

    def chance(at):
        return special.expit(-1.5 + 0.8 * at)

    results.given(eta=0.3)
    results.are({"inverse of the logit": special.expit(0.3)})
    results.given(beta_0=-1.5, beta_1=0.8, x=3, b=10)
    ratio = chance(4) / (1 - chance(4)) / (chance(3) / (1 - chance(3)))
    results.are({"odds ratio": ratio, "other base": np.log10(ratio)})
    results.are({"median point": optimize.brentq(lambda at: chance(at) - 0.5, -9, 9)})
    results.are({"slope": (chance(3 + 1e-5) - chance(3 - 1e-5)) / 2e-5}, rel=1e-7)


def test_grouped_logistic(topic):
    results, beta = topic("grouped-logistic"), np.array([-0.5, 0.2])
    trials, wins = np.array([5, 8, 6, 9, 4, 7, 5, 900]), np.array([1, 3, 2, 5, 3, 4, 4, 470])
    model = sm.GLM(np.column_stack([wins, trials - wins]), X, sm.families.Binomial())
    results.given({"i": 8}, X=X, q=2, y=wins, m=trials, beta=beta, c=0.5)
    ways = np.log(special.comb(trials, wins)).sum()
    results.are({"log-likelihood": model.loglike(beta) - ways})
    results.are({"gradient": model.score(beta), "Hessian": model.hessian(beta)})
    # Against a row of equal counts, the log odds ratio is the logit.
    corrected = sm.stats.Table2x2([[470.5, 430.5], [1e18, 1e18]])
    results.are({"empirical logit": corrected.log_oddsratio})
    results.are({"variance of the empirical logit": corrected.log_oddsratio_se**2})
    counts, chance = np.arange(1, 900), special.expit(X[-1] @ beta)
    results.values[Name("p")] = special.expit(X @ beta)
    exact = np.cov(
        special.logit(counts / 900), aweights=stats.binom.pmf(counts, 900, chance), ddof=0
    )
    results.are({"Var(logit)": exact}, rel=0.01)


def test_irls(topic):
    results, outcome = topic("irls"), np.array([0, 1, 0, 1, 0, 1, 1, 0])
    model, guess = sm.Logit(outcome, X), np.array([-0.5, 0.2])
    step = guess - np.linalg.solve(model.hessian(guess), model.score(guess))
    chance = model.predict(guess)
    results.given(X=X, K=2, y=outcome, beta=guess)
    results.are({"weighted least squares": step, "Newton step": step})
    working = sm.WLS(results.value("working response"), X, weights=chance * (1 - chance))
    assert working.fit().params == pytest.approx(step)
    fit = model.fit(disp=False)
    results.given({"j": 2}, X=X, K=2, y=outcome, beta=fit.params, beta__hat=fit.params)
    results.are({"Cov(beta)": fit.cov_params(), "standard error": fit.bse[1]})
    results.are({"Wald statistic": fit.tvalues[1]})


def test_multinomial(topic):
    results, classes = topic("multinomial"), np.array([0, 1, 2, 1, 0, 2, 2, 1])
    model, free = sm.MNLogit(classes, X), np.array([[0.3, -0.4], [-0.1, 0.2]])
    flat, chances = free.ravel("F"), model.predict(free)
    B, k, q = matrix("B", symbol("q"), symbol("m")), symbol("k"), symbol("q")
    results.definitions = (Definition(Sym(Name("beta"), (k,), (q, ONE)), B * Unit(k, symbol("m"))),)
    rates = np.array([1.0, -2.0, 0.5])
    for other in (2, 3):
        coefficients = np.column_stack([[0, 0], free])
        results.given({"i": 4, "k": 2, "l": other}, X=X, B=coefficients, u=rates, n=n, q=2, m=3)
        results.values |= {
            symbol("y", i + 1, j + 1): hit for (i, j), hit in np.ndenumerate(np.eye(3)[classes])
        }
        results.are({"Hessian": model.hessian(flat)[:2, 2 * other - 4 : 2 * other - 2]})
    results.are({"probabilities": chances[3, 1], "log-odds": np.log(chances[3, 1] / chances[3, 2])})
    results.are({"log-likelihood": model.loglike(flat), "gradient": model.score(flat)[:2]})
    spread = np.cov(rates, aweights=chances[3], ddof=0)
    assert results.value("concavity", "left") == pytest.approx(spread)


def test_ordinal(topic):
    results, design = topic("ordinal"), np.column_stack([x, y])
    model = OrderedModel([0, 1, 2, 1, 0, 2, 2, 1], design, distr="logit")
    point, shift = np.array([0.3, -0.2, 0.9, -0.7]), np.array([1.0, 2.0])

    def theirs(at):
        """Their thresholds are the first, and the log of the gap to the next."""
        return np.array([*at[:2], at[3], np.log(at[2] - at[3])])

    def of_case(at):
        return model.loglikeobs(theirs(at))[3]

    def at_most_second(row):
        return model.predict(theirs(point), row[None], which="cumprob")[0, 1]

    results.given(k=2, x=design[3], beta=point[:2], theta=point[:1:-1], d=shift, q=2)
    here, moved = at_most_second(design[3]), at_most_second(design[3] + shift)
    results.are({"cumulative probability": here, "probability": np.exp(of_case(point))})
    results.are({"odds ratio": moved / (1 - moved) / (here / (1 - here))})
    results.are({"log-likelihood": of_case(point)})
    gradient, hessian = approx_fprime(point, of_case, centered=True), approx_hess3(point, of_case)
    places = [("beta", slice(2)), ("theta_k", 2), ("theta_{k-1}", 3)]
    for count, (first, row) in enumerate(places):
        results.are({f"gradient({first})": gradient[row]}, rel=1e-7)
        for second, column in places[count:]:
            results.are({f"Hessian({first}, {second})": hessian[row, column]}, rel=1e-4)
