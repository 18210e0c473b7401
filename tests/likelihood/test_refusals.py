import numpy as np
import pytest

import derive
from derive.core.errors import DeriveError, ModelError, OutOfReachError
from derive.methods import isolating, solving
from derive.methods.symbolic import bounded


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        ("y_i ~ Normal(a + b + c x_i, 1)", {}, "not identified"),
        ("x_i ~ Poisson(a b)", {}, "not identified"),
        ("x_i ~ Uniform(0, a b)", {}, "not identified"),
        ("f(x) = theta x^theta", {"assume": ["0 < x < 1", "theta > 0"]}, "not integrate to 1"),
        ("f(x) = exp(-x/theta)", {}, "not integrate to 1"),
        ("f(x) = theta/x", {"assume": "x > 1"}, "not integrate to 1"),
        ("x_i ~ Poison(m)", {}, "Did you mean Poisson"),
        ("x_i ~ Normal(m)", {}, r"Normal\(mean, variance\)"),
        ("x_i ~ Poisson(m)", {"params": "k"}, "k is not a parameter"),
        ("x_i ~ Poisson(3)", {}, "no parameter"),
        ("x_i ~ Normal(m, -1)", {}, "meet all the assumptions"),
        ("x_i ~ Uniform(t, t + 1)", {}, "not unique"),
        ("x_i ~ Binomial(m, p)", {"params": "m, p"}, "trials must be known"),
        ("x_i ~ Normal(a x_{i-1}, 1)", {}, "own distribution"),
        ("y_i = a + b x_i", {}, "least squares"),
        ("P(X = x) = binomial(m, x) p^x (1 - p)^(m - x)", {}, "not a known function"),
        ("f(x) = __import__('os')", {}, None),
    ],
)
def test_a_model_without_an_estimator_is_refused_with_the_cause(model, options, words):
    with pytest.raises(DeriveError, match=words):
        derive.maximum_likelihood(model, **options)


def test_a_moment_that_does_not_exist_is_refused():
    with pytest.raises(ModelError, match="Moment 1"):
        derive.method_of_moments("x_i ~ Cauchy(m, 1)")


def test_a_wrong_proposal_is_not_shown(monkeypatch):
    def doubled(*arguments):
        moves = isolating.isolating(*arguments)
        return [isolating.Move(moves[-1].left, 2 * moves[-1].right, "Wrong.", inverts=True)]

    monkeypatch.setattr(solving, "isolating", doubled)
    derivation = derive.maximum_likelihood("x_i ~ Exponential(r)")
    assert not any("Wrong" in step["reason"] for step in derivation.to_dict()["steps"])
    assert derivation.lambdify()([1, 2, 3])["r"] == pytest.approx(0.5)


def test_work_that_never_ends_is_stopped():
    def forever():
        while True:
            np.isscalar(1)

    with pytest.raises(OutOfReachError, match="too long"):
        bounded(forever, 0.01)
