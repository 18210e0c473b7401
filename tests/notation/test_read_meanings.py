"""Spellings that are easily taken for something else, by the verdicts that they lead to."""

import pytest

import derive


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"r_{y\hat y}^2 = R^2", "proved"),
        (r"S_{y\hat y} = SSR", "proved"),
        (r"S_{x\tilde y} = S_{xy}", "undecided"),
        (r"\mu_{\bar y} = \mu_y", "undecided"),
        ("Median(2x) = 2 Median(x)", "undecided"),
        ("P(A) + P(B) = P(A + B)", "undecided"),
        (r"\widehat{Cov}(x, y) = S_{xy}/(n - 1)", "proved"),
        (r"\mathbf a \cdot \mathbf b = \mathbf b' \mathbf a", "proved"),
        (r"x^{*T} x^* = \|x^*\|^2", "proved"),
    ],
)
def test_verdict(claim, verdict):
    assert derive.verify(claim).to_dict()["verdict"] == verdict
