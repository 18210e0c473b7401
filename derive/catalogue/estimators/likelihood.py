"""Maximum likelihood for the normal line, and the Cramér–Rao bound."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, requiring, with_laws
from derive.core.context import Context, Definition, JointLaw
from derive.core.expr import ONE, ZERO, Apply, Expr, Name, Relation, Sym, call, symbol
from derive.methods.likelihood.engine import maximise
from derive.methods.likelihood.information import with_law
from derive.methods.sample_reading import read_sample_model
from derive.methods.sampling import base
from derive.steps import rules as r
from derive.steps.record import Derivation, Estimator
from derive.steps.terms import negated
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Stated, Working


@topic("normal-mle", "maximum likelihood equals least squares; σ̂² = SSE/n", place=4)
def normal_mle() -> Derivation:
    model = read_sample_model(
        r"y_i ~ N(\beta_0 + \beta_1 x_i, \sigma^2)", ["beta_0", "beta_1", "sigma^2"]
    )
    work = Working(
        "Maximum likelihood with normal errors",
        model.context,
        why="With normal errors the likelihood depends on the coefficients only through the sum of"
        " squared errors. So the most likely line is the least-squares line.",
        uses=["sse-minimization", "error-variance"],
    )
    estimator = maximise(work, model, inference=False)
    assert estimator.objective is not None
    work.section(
        "It is least squares",
        r"The first two likelihood equations are the normal equations, whatever $\sigma^2$ is. So"
        " the coefficients are those of least squares.",
    )
    work.define(r"SSE = \sum (y_i - \hat\beta_0 - \hat\beta_1 x_i)^2", "The least sum of squares.")
    work.context = requiring(work.context, "SSE > 0", r"the fit is not exact ($\mathrm{SSE} > 0$)")
    (solved,) = (f for f in estimator.formulas if f.left == work.read(r"\hat\sigma^2"))
    variance = work.chain(solved.left).apply(
        r.together(
            r.substitute(Stated(solved, supposed=False)),
            r.fold("SSE"),
            r.cancel(),
            reason=r"Definition of $\mathrm{SSE}$.",
        ).key()
    )
    variance.result("sigma^2 from SSE")
    work.require("S_xx > 0", "the $x_i$ are not all equal ($S_{xx} > 0$)")
    work.section("The greatest likelihood")
    # These steps need only σ̂² = SSE/n, whatever the estimates stand for.
    estimates = [base(parameter.estimate) for parameter in model.parameters]
    work.set_aside(*estimates)
    greatest = Definition(Sym(Name("ell", accent="hat")), model.hatted(estimator.objective))
    work.define(greatest, "The log-likelihood at the estimates.").chain().apply(
        r.fold("SSE").fine(),
        r.together(r.substitute(variance), r.cancel()),
        r.together(r.factor(), r.combine_logs()),
    ).result("maximum", "The information criteria AIC and BIC start from this.")
    work.restore(*estimates)
    work.section("The estimated variance is biased")
    with_law(work, model)
    work.chain(call("E", variance.left)).apply(
        r.substitute(variance).fine(),
        r.linearity(),
        r.moments().because("As in the topic error-variance."),
    ).result("E(sigma^2)", "Too small on average, by less as the sample grows.")
    return model.finish(work, estimator)


@topic("cramer-rao", "score, information, the bound, and an estimator that attains it", place=5)
def cramer_rao() -> Derivation:
    model = read_sample_model(r"x_i ~ Poisson(\lambda)", ["lambda"])
    general = with_laws(declaring(Context(), "T", "U", "theta"), JointLaw((Name("T"), Name("U"))))
    work = Working(
        "The Cramér–Rao bound",
        general,
        why="The data hold only so much information about a parameter, and that puts a floor under"
        " the variance of every unbiased estimator. One that reaches the floor cannot be improved.",
        uses=["sample-mean"],
    )
    work.given(
        r"$T$ is an unbiased estimator of $\theta$, and $U = \partial\ell/\partial\theta$ is the"
        " score: the slope of the log-likelihood.",
        r"The model is regular: its support does not depend on $\theta$, and derivatives by"
        r" $\theta$ may be taken under the integral.",
        "The example is a Poisson sample.",
    )
    _the_bound(work)
    work.context = model.context
    estimator = maximise(work, model, inference=False)
    work.section("The information in a Poisson sample")
    with_law(work, model)
    _attained(work, _poisson_information(work, estimator))
    return model.finish(work, estimator)


def _information(work: Working, parameter: Expr) -> Chain:
    head = Apply(Name("I"), (parameter,))
    reason = "The Fisher information is the variance of the score."
    return work.define(Definition(head, work.read("Var(U)")), reason).chain()


def _the_bound(work: Working) -> None:
    work.section("The score and the information")
    centred = work.cite(Theorem.SCORE_MEAN, "E[U] = 0")
    information = _information(work, work.read("theta"))
    work.context = work.context.assuming(Relation(information.left, ">", ZERO))
    work.say(r"The mean of $T$ is $\theta$, whose derivative is 1.")
    moved = work.cite(Theorem.UNDER_THE_INTEGRAL, "E[T U] = 1")
    between = work.chain("Cov(T, U)").apply(
        r.variance_as_means(),
        r.together(r.substitute(moved, centred), r.cancel()).because("The two means above."),
    )
    work.section("The bound", "Take from $T$ the part that moves with the score.")
    spread = call("Var", work.read("T") - work.read("U") / information.left)
    rest = work.chain(spread).apply(
        r.bilinearity(),
        r.together(r.substitute(between), r.substitute(information, backwards=True)).fine(),
        r.cancel(),
    )
    work.show(Relation(spread, ">=", ZERO), "No variance is negative.").apply(
        r.substitute(rest).because("Its value above."), r.move_left("T")
    ).result("bound", "For every unbiased estimator.")
    work.say(r"Equality holds exactly when $T - \theta$ is a multiple of the score.")
    work.say("Next comes the bound for a Poisson sample, and an estimator that attains it.")


def _poisson_information(work: Working, estimator: Estimator) -> Chain:
    work.define(Definition(symbol("U"), estimator.score[0]), "The score of the whole sample.")
    opened, known = r.unfold("U").fine(), r.moments().fine()
    work.chain("E[U]").apply(
        opened,
        r.linearity(),
        known,
        r.together(r.sum_constants(), r.cancel()).because("As in any regular model."),
    )
    information = _information(work, estimator.parameters[0].symbol).apply(
        opened, r.bilinearity(), r.independence(), known, r.sum_constants()
    )
    work.say("Minus the mean of the second derivative gives the same, as in any regular model.")
    work.chain(call("E", negated(estimator.hessian[0][0]))).apply(
        r.linearity(), known, r.sum_constants()
    )
    return information.result("information", "For a Poisson sample.")


def _attained(work: Working, information: Chain) -> None:
    work.section("The sample mean attains the bound")
    opened = r.together(r.unfold(r"\hat\lambda"), r.unfold(r"\bar x")).fine()
    known = r.moments().fine()
    mean = work.chain(r"E[\hat\lambda]").apply(opened, r.linearity(), known, r.sum_constants())
    mean.result("E(lambda)", "It is unbiased.")
    variance = work.chain(r"Var(\hat\lambda)").apply(
        opened, r.bilinearity().fine(), r.independence(), known, r.sum_constants().key()
    )
    variance.result("Var(lambda)")
    bound = r.leading_to(ONE / information.left, "This is the inverse of the information.")
    variance.apply(bound).result("efficiency", "It attains the bound.")
