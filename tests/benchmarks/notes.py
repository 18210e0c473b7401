"""Checking notes."""

from pathlib import Path
from tempfile import TemporaryDirectory

import derive
from tests.benchmarks.timing import command, once, shown

# Each has two links. No two copies are alike, so nothing is answered from a cache.
CHAINS = [
    r"\sum (x_i - K)^2 = \sum x_i^2 - 2 \cdot K \sum x_i + n K^2 = S_{xx} + n (\bar x - K)^2",
    r"\mathrm{Var}(K \hat\beta_1) = K^2 \mathrm{Var}(\hat\beta_1) = K^2 \sigma^2 / S_{xx}",
    r"\sum (e_i + K) = \sum e_i + K n = K n",
    r"E[\hat\beta_0 + K \hat\beta_1] = E[\hat\beta_0] + K E[\hat\beta_1] = \beta_0 + K \beta_1",
]
MODEL = r"The model is $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$."


def document(links):
    chains = (CHAINS[k % len(CHAINS)].replace("K", str(k + 2)) for k in range(links // 2))
    return "\n\n".join([MODEL, *(f"Next,\n\n$${chain}$$" for chain in chains)])


def rows():
    yield "Links", "Proved", "Python", "Command"
    with TemporaryDirectory() as folder:
        for links in (20, 500, 5000):
            path, reports = Path(folder, f"{links}.md"), []
            path.write_text(document(links), "utf-8")
            inside = once(lambda: reports.append(derive.check(path)))
            proved = sum(f["verdict"] == "proved" for f in reports[0].to_dict()["findings"])
            yield links, proved, shown(inside), shown(once(command("check", path)))
