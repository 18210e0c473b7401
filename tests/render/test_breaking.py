import re

from hypothesis import given
from hypothesis import strategies as st

from derive.core.expr import Relation, add
from derive.notation.printer import latex, pretty
from derive.render.breaking import latex_rows, latex_sides, unicode_rows, unicode_sides
from derive.render.mathml import mathml
from tests.render.samples import EVERY_NODE, a, b, c, total, x

long_relations = st.lists(st.sampled_from(EVERY_NODE), min_size=2, max_size=6).map(
    lambda terms: Relation(a, "=", b * add(*terms) - add(*terms) / c)
)


@given(long_relations, st.integers(30, 100))
def test_breaking_unicode_loses_nothing(relation, width):
    text = pretty(relation)
    assert "".join(unicode_rows(text, width, width)).replace(" ", "") == text.replace(" ", "")


@given(long_relations, st.integers(15, 40))
def test_every_row_of_latex_is_valid_and_no_sign_is_lost(relation, width):
    rows = latex_rows(latex(relation), width, width)
    assert all(map(mathml, rows))
    assert re.findall("[-+=]", "".join(rows)) == re.findall("[-+=]", latex(relation))


def test_a_line_breaks_outside_brackets_when_it_can():
    rows = unicode_rows("y = a(b + c + d) + e(f + g + h)", 26, 26)
    assert rows == ["y = a(b + c + d)", "+ e(f + g + h)"]


def test_the_equals_sign_of_a_limit_is_not_a_relation():
    relation = Relation(total(x), "<=", -a)
    assert latex_sides(latex(relation)) == (r"\sum_{i=1}^{n} x_i", r"\le -a")
    assert unicode_sides(pretty(relation)) == ("Σxᵢ", "≤ −a")
    assert latex_sides(latex(total(x))) == ("", r"\sum_{i=1}^{n} x_i")
