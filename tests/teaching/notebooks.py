"""The notebook of each example script. Running this module writes them."""

import json
import re
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPTS = sorted(EXAMPLES.glob("*.py"))


def notebook_of(script):
    _, *parts = re.split(r"^# %%( \[markdown\])?\n", script.read_text(encoding="utf-8"), flags=re.M)
    cells = []
    for number, (is_prose, text) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        cell = {"id": f"cell-{number}", "metadata": {}}
        if is_prose:
            cell |= {"cell_type": "markdown", "source": re.sub(r"(?m)^# ?", "", text.strip())}
        else:
            # A result is typeset when it is displayed. Plain text is still printed.
            source = re.sub(r"(?m)^print\((?!f?\"|.*read_text)", "display(", text.strip())
            cell |= {"cell_type": "code", "source": source, "outputs": [], "execution_count": None}
        cells.append(cell)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    for path in SCRIPTS:
        path.with_suffix(".ipynb").write_text(notebook_of(path), encoding="utf-8")
