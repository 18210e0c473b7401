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

# The response and then the predictors, for a worked example that is given no model.
USUAL_COLUMNS = {
    "bread": ("volume", "flour", "oven"),
    "clinic": ("systolic", "age", "weight", "pulse"),
    "commute": ("mode", "distance", "income"),
    "death_penalty": ("white", "black", "year"),
    "fuel": ("litres", "distance", "idle"),
    "house": ("price", "size", "rooms"),
    "plants": ("height", "water", "soil"),
    "ratings": ("rating", "wait", "portion"),
    "renewals": ("renewed", "visits", "plan"),
    "returns": ("stock", "market"),
}


def bundled_path(name: str) -> Path | None:
    """The file of the data set called `tire` or `tire.csv`, if there is one."""
    stem = name.removesuffix(".csv")
    return Path(__file__).with_name(f"{stem}.csv") if stem in CREDITS else None
