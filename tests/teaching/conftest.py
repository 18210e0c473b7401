import matplotlib
import pytest


@pytest.fixture
def pyplot(monkeypatch):
    """Plots open no window, and are closed afterwards."""
    matplotlib.use("agg")
    from matplotlib import pyplot

    monkeypatch.setattr(pyplot, "show", lambda: None)
    yield pyplot
    pyplot.close("all")
