"""The page of a correlation, or of another measure of association."""

from collections.abc import Sequence

from derive.core.wording import counted, listing
from derive.fitting.association import Association
from derive.render.page import Page, Verbatim
from derive.render.pages.findings import derivation_pointer, findings_blocks

_TITLES = {
    "pearson": "Pearson's correlation",
    "spearman": "Spearman's rank correlation",
    "covariance": "Covariance",
    "point-biserial": "Point-biserial correlation",
    "chi-square": "χ² test",
    "cramers-v": "Cramér's V",
    "tetrachoric": "Tetrachoric correlation",
}


def correlation_page(association: Association, topics: Sequence[str]) -> Page:
    table, several = association.table, len(association.findings) > 1
    blocks = [b for one in association.findings for b in findings_blocks(one, titled=several)]
    title = f"{_TITLES[association.method]}: {listing(association.columns, 6)}"
    source = " ".join(
        [f"Data: {table.source}, {counted(association.n, 'observation')}.", *table.notes]
    )
    return Page(Verbatim(title), (*blocks, *derivation_pointer(topics)), Verbatim(source))
