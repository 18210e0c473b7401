"""The example tables that ship with the package, and where each comes from."""

from pathlib import Path

_SLIDES = "university lecture slides on regression"
_SIMULATED = "simulated; it describes nothing real"

CREDITS = {
    "bread": _SIMULATED,
    "clinic": _SIMULATED,
    "commute": _SIMULATED,
    "death_penalty": _SLIDES,
    "fuel": _SIMULATED,
    "happiness": _SLIDES,
    "hours": "Wikipedia's article on logistic regression",
    "house": f"{_SLIDES}; three lost values of rooms are reconstructed from the printed fit",
    "income_bins": _SLIDES,
    "kwatts": _SLIDES,
    "parabola": _SLIDES,
    "plants": _SIMULATED,
    "ratings": _SIMULATED,
    "renewals": _SIMULATED,
    "returns": _SIMULATED,
    "sunspots": "NOAA's National Geophysical Data Center, by way of statsmodels; public domain",
    "tire": "Tamhane and Dunlop, Statistics and Data Analysis",
    "tumor": _SLIDES,
}


def bundled_path(name: str) -> Path | None:
    """The file of the data set called `tire` or `tire.csv`, if there is one."""
    stem = name.removesuffix(".csv")
    return Path(__file__).with_name(f"{stem}.csv") if stem in CREDITS else None
