import pytest

MODEL = r"The model is $y_i = \beta_0 + \beta_1 x_i + \epsilon_i$. "


def test_roles(check_text):
    findings = check_text(
        MODEL + r"Let $Q(c) = \sum (y_i - c)^2$. Then $\frac{dQ}{dc} = -2\sum (y_i - c) = 0$,"
        r" and so $c = \bar y$."
    )
    assert [(finding["role"], finding["verdict"]) for finding in findings] == [
        ("assumption", None),
        ("definition", None),
        ("claim", "proved"),
        ("condition", None),
        ("condition", "proved"),
    ]


def test_a_finding_has_a_counterexample_and_a_repair(check_text):
    finding = check_text(MODEL + r"So $Var(\hat\beta_1) = \sigma/S_{xx}$.")[-1]
    assert finding["counterexample"]["left"] != finding["counterexample"]["right"]
    assert r"\sigma^2" in finding["suggestion"]


@pytest.mark.parametrize(
    "text",
    [
        MODEL + r"So $R^2 = 1 - SSR/SST$.",
        MODEL + r"So $E[\hat\sigma^2] = \frac{n-2}{n}\sigma^2$.",
        MODEL + r"The predictor is centred. So $Var(\hat\beta_0) = \sigma^2/n$.",
        MODEL + r"The weighted fit has $\hat\beta_1 = \sum x_i^3 y_i/\sum x_i^4$.",
        MODEL + r"Under $H_0: \beta_1 = 0$, we have $E[SSR] = \sigma^2$.",
        MODEL + r"In the population, $\beta_1 = Cov(x_i, y_i)/Var(x_i)$.",
        MODEL + r"The fitted values are $\hat y_i = \beta_0 + \beta_1 x_i$.",
        MODEL + r"The fitted line is $\hat y_i = 1.5 + 2.25 x_i$.",
        r"With $y = X\beta + \epsilon$ and $p$ predictors, $tr(H) = p + 1$.",
        r"It is tempting to write $\sum x_i y_i = \sum x_i \sum y_i$.",
        r"Is $\sum x_i^2 = (\sum x_i)^2$?",
        r"If the data are all zeros and ones, $\sum x_i^2 = n \bar x$.",
        r"Let $P$ be an orthogonal projection. Then $(Py)'(Py) = y'Py$.",
        r"Let $w_i = \nosuch_i$. Then $\sum w_i (x_i + 1) = \sum w_i x_i$.",
        r"We have $\sum_{n=1}^N (x_n - \bar x)^2 = \sum_{n=1}^N x_n^2 - N \bar x^2$.",
        r"A loss can be $L(a) = a^2$, or $L(a) = |a|$.",
        r"Take $A = \{m\}$. It has no free parameter, so $|A| = 0$.",
        r"With $y = X\beta + \epsilon$, let $v = e'e/(n - k - 1)$. Then $E[v] = \sigma^2$.",
        r"Let $W = V^{-1/2}$. Then $x'W'Wx = x'V^{-1}x$.",
        r"$$(a+b)^2 = a^2 + 2ab + b^2 \\ (a - b)(a + b) \\ = a^2 - b^2$$",
        r"With $y = X\beta + e$, we get $e'e = y'y - b'X'y$.",
        r"Let $y = X\beta + Z\gamma + u$, where $X$ is $n \times k$. We know $\sum k = nk$. "
        r"Let $P = X(X'X)^{-1}X'$. So $tr(P) = k$.",
        MODEL + "Here $w$ is independent of $z$.\n# Next\n$$Var(w + z) = Var(w) + Var(z)$$",
        r"Ridge has $C(b) = (y - b)^2 + b^2$. The lasso has"
        + '\n\n<div id="next"></div>\n\n'
        + r"$$C(b) = (y - b)^2 + \sqrt{b^2}$$",
        MODEL + r"Let $x_i = z_i + w_i$. So $$Var(x) = Var(z + w)$$",
        r"We had $E[y_i] = x_{1i}\beta_1$. Now consider $E[y_i] = x_{1i}\beta_1 + x_{2i}\beta_2$.",
        r"A transpose is marked $\top$, or $T$.",
        MODEL + r"So $Var(y) = \frac1n \sum (y_i - \bar y)^2$.",
        r"Let $C = I$, $B = B^T = X^T X$.",
        r"Suppose $\sum x_i = \sum_{k=1}^n k = n(n + 1)/2$.",
        r"With $x_t = \phi x_{t-1} + w_t$, later values have $\gamma_k = \gamma_0 \phi^k$.",
        r"Let $p(y_i | m) = e^{-m y_i}$. So $$p(y | m) = \prod p(y_i | m) = e^{-m \sum y_i}$$",
        r"The columns are $PTS$ and $AST$.",
        r"Then $1/3 = 0.33$, $2 \times 0.33 = 0.67$ and $0.25 = 25\%$.",
    ],
)
def test_no_false_alarm(text, verdicts):
    assert "refuted" not in verdicts(text)


@pytest.mark.parametrize(
    ("link", "right", "wrong"),
    [
        ("So $1000/7 = @$.", "143", "134"),
        (r"So $5.0 \pm 2.0 \times 1.50 = 5.0 \pm @$.", "3.0", "4.0"),
        (
            r"With $y_i = x_i^T\beta + u_i$, we have $\sum x_i (y_i - @x_i^T\hat\beta) = 0$.",
            "",
            "2",
        ),
        (r"With $y = X\beta + e$, the residual is $e = y - \hat y$. So $@'e = 0$.", "X", "y"),
        (r"Let $f = c_1 z_1 + \dots + c_p z_p$. So $2f = @\sum_{j=1}^p c_j z_j$.", "2", "3"),
        (
            r"With $y = X\beta + \epsilon$, let $S(b) = e'e = (y - Xb)'(y - Xb)$. "
            r"So $\partial S(b)/\partial b = @2X'(y - Xb)$.",
            "-",
            "",
        ),
        (
            MODEL + r"Write $b = (b_0, b_1)'$. So $\sum (y_i - b_0 @ b_1 x_i)^2 = SSE$.",
            "-",
            "+",
        ),
        (
            r"So $\begin{bmatrix} 1 & \dots & 1 \\ x_1 & \dots & x_n \end{bmatrix}_{2 \times n} "
            r"\mathbf 1_n = \begin{bmatrix} n \\ @ \bar x \end{bmatrix}$.",
            "n",
            "",
        ),
        (
            r"With $y = X\beta + u$, $\partial(\bm r'\bm r)/\partial\bm r = @\mathbf r$.",
            "2",
            "3",
        ),
        (MODEL + r"The fit is $\hat y_i = 1.5 + 2.25 x_i$. So $\sum \hat y_i = @\bar y$.", "n", ""),
        (MODEL + r"So $\hat\beta_0 = \@ y - \hat\beta_1 \bar x$.", "bar", "hat"),
        (MODEL + r"So $\hat\beta_1 = Cor(X, Y) SD(@)/SD(X)$.", "Y", "X"),
        (
            r"Take $y = \lbrace y_1, \dots, y_n \rbrace$. So $S_{yy} = \sum y_i^2 - @\bar y^2$.",
            "n",
            "",
        ),
        (r"With $Y | X = X\beta + u$, $X'u = X'(y @ X\beta)$.", "-", "+"),
        (r"With $y = X\beta + u$, $Var(x'\hat\beta) = \sigma^@ x'(X'X)^{-1}x$.", "2", "4"),
        (r"So $\frac{\delta (a - c)^2}{\delta c} = @2(a - c)$.", "-", ""),
        (r"So $2/7 = @\%$.", "29", "27"),
        (r"So $10.0 \pm 1.96 \times 2.00 = (6.08, @)$.", "13.92", "14.92"),
        (MODEL + r"So $\sigma^2(\bar y) = \sigma^2/n@$.", "", "^2"),
        (MODEL + r"So $SE[\hat\beta_1]^2 = s^2/S_{@}$.", "xx", "yy"),
        (r"So $\mathbf u \cdot \mathbf u = \|\mathbf u\|^@$.", "2", "3"),
        (r"So $\mathcal{N}(0; 0, \sigma^2) = 1/\sqrt{@\pi\sigma^2}$.", "2", "4"),
        (r"Let $L_n(c) = \sum (y_i - c)^2$. So $dL_n/dc = @2\sum (y_i - c)$.", "-", ""),
        (r"With $y = X\beta + \epsilon$, we have $X'(y - @X\hat\beta) = 0$.", "", "2"),
    ],
)
def test_habits_of_notes_are_checked(link, right, wrong, verdicts):
    assert verdicts(link.replace("@", right))[-1] == "proved"
    assert verdicts(link.replace("@", wrong))[-1] == "refuted"


def test_the_authors_meaning_outlasts_its_section(verdicts):
    text = MODEL + "Let $\\hat\\sigma^2 = SSE/n$.\n\n# Bias\n\nSo $E[\\hat\\sigma^2] = \\sigma^2$."
    assert verdicts(text)[-1] == "undecided"


def test_a_later_section_may_go_back_to_the_standard_meaning(verdicts):
    text = MODEL + "Let $\\hat y_i = a + c x_i$.\n\n# Fit\n\n"
    text += r"Here $\hat y_i = \hat\beta_0 + \hat\beta_1 x_i$. So $\sum \hat y_i = n \bar y$."
    assert verdicts(text)[-1] == "proved"


def test_distributions_are_not_compared(check_text):
    (finding,) = check_text(r"So $z \sim N(a, 1) = N(a, 2)$.")
    assert "distributions" in finding["reason"]


def test_a_link_that_cannot_be_about_matrices_is_read_in_numbers(verdicts):
    text = r"With $y = X\beta + u$, suppose $\sum x_i^3 = 0$. So $x_i^j x_i = x_i^{j + 1}$."
    assert verdicts(text)[-1] == "proved"


def test_a_rival_reading_needs_no_definitions(check_text):
    (finding,) = check_text(r"So $\log(u/1000) = \log(u)/1000$.")
    assert finding["verdict"] == "refuted"


def test_vectors_are_not_taken_for_numbers_to_find_a_proof(verdicts):
    text = r"With $y = X\beta + \epsilon$, we have $x_0 \beta x_i = x_i \beta x_0$."
    assert verdicts(text)[-1] != "proved"


def test_a_density_may_share_its_letter_with_the_number_of_columns(verdicts):
    text = r"With $y = X\beta + \epsilon$, let $p(\beta) = \exp(-\|y - X\beta\|^2)$. "
    assert verdicts(text + r"So $\log p(\beta) = -\epsilon'\epsilon$.")[-1] == "proved"


def test_the_authors_convention_is_the_only_one(verdicts):
    text = MODEL + r"Let $SSR = \sum e_i^2$. So $R^2 = 1 - SSR/SST$. Also $R^2 SST = SSR$."
    assert verdicts(text)[2:] == ["proved", "refuted"]


def test_a_summary_ends_with_its_slide(verdicts):
    text = r"Let $u = a$. Now let $u = 2a$. \begin{frame}{Recap} We saw. \end{frame}"
    text += r"\begin{frame}{More} So $(u + 1)^2 = 4a^2 + 1$. \end{frame}"
    assert verdicts(text, "slides.tex")[-1] == "refuted"


def test_a_name_can_be_redefined(verdicts):
    text = r"Let $u = 2a$, and $v = u + 1$. Now let $u = 3a$. So $2u = 6a$ and $2v = 4a + 2$."
    assert verdicts(text) == [None, None, None, "proved", "proved"]


def test_a_condition_ends_with_its_paragraph(verdicts):
    claim = r"$\sum x_i^2 = S_{xx}$"
    text = rf"When $\bar x = 0$, we get {claim}." + f"\n\nAlso {claim}.\n\n# More\n\nSo {claim}."
    assert verdicts(text) == [None, "proved", "undecided", "refuted"]


def test_a_mistyped_standard_formula_is_never_proved(verdicts):
    assert verdicts(MODEL + r"The slope is $\hat\beta_1 = S_{xy}/S_{yy}$.")[-1] == "refuted"
    assert verdicts(r"Let $S_{xx} = \sum (x_i + \bar x)^2$.") == ["undecided"]


def test_a_slip_in_a_definition_is_not_passed_in_silence(verdicts):
    right, wrong = (rf"$SSE = \sum (y_i {sign} \hat y_i)^2$" for sign in "-+")
    text = MODEL + f"We saw {right}. It is defined as {wrong}. Again, {wrong}."
    assert verdicts(text) == [None, "proved", "undecided", None]
    assert verdicts(MODEL + r"So $\hat\beta_1 = S_{xy}/Q$.")[-1] == "undecided"


def test_no_claim_is_its_own_premise(verdicts):
    assert "proved" not in verdicts(r"Here $\sum a_i = 1$. Therefore $\sum a_i = 1$.")
    assert "proved" not in verdicts(r"Suppose $\sum a_i = 1$. Therefore $\sum a_i = 1$.")


def test_a_slip_is_reported_once(verdicts):
    text = r"$$(a+b)^2 = a^2 + ab + b^2 = a^2 + 2ab + b^2$$ So $3(a+b)^2 = 3(a^2 + ab + b^2)$."
    assert verdicts(text) == ["refuted", "undecided", "undecided"]


def test_a_row_must_follow_from_the_one_before(verdicts):
    text = r"""Solve $$\sum (y_i - c x_i) = 0 \implies c \sum x_i = -\sum y_i
    \implies c = -\bar y/\bar x$$"""
    assert verdicts(text) == [None, "refuted", "undecided"]


def test_numbers_are_put_into_formulas(check_text):
    text = r"Here $S_{xy} = 6.2$ and $S_{xx} = 2.5$. So $b_1 = S_{xy}/S_{xx} = @/2.5 = 2.48$."
    right, wrong = (check_text(text.replace("@", figure))[-2:] for figure in ("6.2", "2.6"))
    assert [finding["verdict"] for finding in right] == ["proved", "proved"]
    assert [finding["verdict"] for finding in wrong] == ["refuted", "undecided"]
    assert wrong[0]["scope"] == "rounded"


@pytest.mark.parametrize(("name", "comment"), [("a.tex", "% {}\n"), ("a.md", "<!-- {} -->\n")])
def test_comments_to_the_checker(name, comment, verdicts):
    def after(instruction, text):
        return verdicts(comment.format(f"derive: {instruction}") + text, name)

    false = r"So $\sum x_i^2 = \sum (x_i - \bar x)^2$. "
    assert after("skip", false * 2) == [None, "refuted"]
    assert after("off", false + "\n" + comment.format("derive: on") + false) == [None, "refuted"]
    assert after(r"assume \bar x = 0", false) == ["proved"]
    assert after("let c = 2a", "So $c^2 + 1 = 4a^2 + 1$.") == ["proved"]
    assert after("context simple", r"So $Var(\bar x + \bar y) = \sigma^2/n$.") == ["proved"]
