"""A page as a Jupyter notebook: a cell for each section, then the code that makes it again."""

import json

from derive.render.formats import Options
from derive.render.page import Heading, Page
from derive.render.writers import markdown

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def write(page: Page, options: Options) -> str:
    sections = [markdown.title_of(page)]
    for block in page.blocks:
        if isinstance(block, Heading):
            sections.append([])
        sections[-1].append(markdown.block(block))
    cells = [_cell("markdown", "\n\n".join(section)) for section in sections if section]
    if options.code:
        cells.append(_cell("markdown", "## Run it yourself"))
        cells.append(_cell("code", options.code) | {"execution_count": None, "outputs": []})
    cells = [cell | {"id": f"cell-{place}"} for place, cell in enumerate(cells, 1)]
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cell(kind: str, source: str) -> dict[str, object]:
    return {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True)}
