"""Text that is nearly right: a real example with a few pieces added, dropped or swapped."""

import os
import re

from hypothesis import settings
from hypothesis import strategies as st

_WORDS = (
    r"x y a b n i j p X H I e s r t 0 1 2 0.5 x_i y_i x_1 \beta \beta_1 \sigma \epsilon_i \theta "
    r"\hat \bar \sum \sum_{i=1}^n \prod \int_0^1 dx \max_i \frac \sqrt \log \exp \partial \infty "
    r"\dots \cdot \mathbf \text \left( \right) \begin{pmatrix} \end{pmatrix} \\ & E Var Cov tr "
    r"det diag SSE ( ) [ ] { } | ^ _ ' ! + - * / = < \le \ne ~ , ; . % $ ² ᵢ ̂ Σ ٣ ∂"
)
MATHS = [*_WORDS.split(), " ", "\n", "\0"]


def cases(usual):
    return settings(max_examples=usual * int(os.environ.get("DERIVE_FUZZ_FACTOR", "1")))


@st.composite
def spoilt(draw, examples, pieces):
    tokens = re.findall(r"\\[A-Za-z]+|[A-Za-z]+|.", draw(st.sampled_from(examples)), re.DOTALL)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(tokens)))
        added = draw(st.lists(st.sampled_from([*pieces, *tokens]), max_size=2))
        tokens[start : start + draw(st.integers(0, 2))] = added
    return "".join(tokens)
