"""The words, commands and signs that the reader knows."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _spellings(**meanings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell"
)
GREEK_LETTERS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩℓ", _GREEK_NAMES.split(), strict=True))
GREEK = {name: name for name in GREEK_LETTERS.values()} | _spellings(
    epsilon="varepsilon eps", phi="varphi", theta="vartheta", rho="varrho", infinity="infty oo inf",
    top="top intercal",
)  # fmt: skip

FUNCTIONS = _spellings(
    exp="exp Exp", log="log ln Log", sqrt="sqrt", abs="abs", logit="logit Logit",
    expit="expit sigmoid logistic", sin="sin", cos="cos", tan="tan", asin="asin arcsin",
    acos="acos arccos", atan="atan arctan", tanh="tanh", atanh="atanh artanh arctanh",
    sinh="sinh", cosh="cosh", factorial="factorial", digamma="digamma", trigamma="trigamma",
    binomial="choose binom", tr="tr Tr trace Trace", det="det Det", diag="diag Diag", norm="norm",
    Var="Var var VAR", Cov="Cov cov COV", Corr="Corr corr Cor cor", SD="SD sd Sd",
    bias="bias Bias", inv="inv solve", transpose="transpose", mean="mean", diff="diff",
    Pr="Pr Prob", crossprod="crossprod",
)  # fmt: skip
# Known by name only, so that none is taken for a product of letters.
UNSUPPORTED = _words(
    "lim rank argmin argmax arg sup plim sign sgn vec median med mode cot sec csc erf skew Skew "
    "kurt Kurt"
)
FUNCTIONS |= {name: name for name in UNSUPPORTED}
OPERATORS = _spellings(
    sum="sum Sum", prod="prod Prod product", int="int", max="max", min="min", partial="partial",
    nabla="nabla grad",
)  # fmt: skip
ACRONYMS = _words("TSS RSS ESS RMSE RSE AIC BIC VIF PRESS DW MLE OLS se Se SE df")
PROSE = _words(
    "for and where if all with since so then is or when because by of the as iff we thus hence "
    "otherwise every each"
)
LABELS = _words("res reg tot err adj new ols OLS Res Reg Tot max min mle MLE")

ACCENTS = _spellings(hat="hat widehat", bar="bar overline widebar", tilde="tilde widetilde")
FRACTIONS = _spellings(frac="frac dfrac tfrac cfrac nicefrac sfrac", binom="binom dbinom tbinom")
UPRIGHT_E = {"mathsf": "unit", "mathrm": "euler", "rm": "euler", "text": "euler"}
BOLD_FONTS = _words("mathbf boldsymbol bm pmb textbf vec underline mathbbm mathds bold symbf")
UPRIGHT_FONTS = _words(
    "mathrm text textnormal textup textrm operatorname mathsf textsf mbox textit mathit texttt"
)
OTHER_FONTS = _words("mathbb Bbb mathcal mathscr mathnormal")
WRAPPERS = _words("boxed cancel mathop ensuremath smash underbrace overbrace substack")
ANNOTATIONS = _words("label tag color hspace vspace phantom vphantom hphantom")
LAYOUT = _words(
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm limits "
    "nolimits displaystyle textstyle scriptstyle nonumber notag"
)
SPACES = _words(", ; : ! > thinspace enspace space") | {" ", "\n"}
MATRICES = _words("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix array")
DISPLAYS = _words("equation align aligned split gather gathered eqnarray multline displaymath")

RELATIONS = {
    "=": "=", "==": "=", "<": "<", ">": ">", "<=": "<=", ">=": ">=", "!=": "!=", ":=": ":=",
    "~": "sim", "~=": "approx", r"\le": "<=", r"\leq": "<=", r"\leqslant": "<=", r"\ge": ">=",
    r"\geq": ">=", r"\geqslant": ">=", r"\lt": "<", r"\gt": ">", r"\ne": "!=", r"\neq": "!=",
    r"\equiv": ":=", r"\coloneqq": ":=", r"\triangleq": ":=", r"\approx": "approx",
    r"\simeq": "approx", r"\doteq": "approx", r"\sim": "sim", r"\propto": "propto",
    r"\succ": ">", r"\succeq": ">=", r"\prec": "<", r"\preceq": "<=",
}  # fmt: skip

# Signs that are one token: its type in the grammar, and its value.
SIGNS = {sign: ("RELATION", meaning) for sign, meaning in RELATIONS.items()} | {
    sign: token
    for token, signs in {
        ("SIGN", "+"): "+",
        ("SIGN", "-"): "-",
        ("TIMES", "*"): r"* @ %*% \cdot \times \ast \centerdot",
        ("TIMES", "/"): r"/ \div",
        ("MARK", "'"): r"' \prime",
        ("MARK", "!"): "!",
        ("MARK", "%"): r"% \%",
        ("_COMMA", ","): ",",
        ("_SEMICOLON", ";"): ";",
        ("_GIVEN", "|"): r"\mid",
        ("INFIX", "frac"): r"\over",
        ("INFIX", "binom"): r"\choose",
        ("OPEN", "("): "(",
        ("CLOSE", "("): ")",
        ("OPEN", "["): r"[ \lbrack",
        ("CLOSE", "["): r"] \rbrack",
        ("OPEN", "{"): r"\{ \lbrace",
        ("CLOSE", "{"): r"\} \rbrace",
        ("OPEN", "<"): r"\langle",
        ("CLOSE", "<"): r"\rangle",
        ("OPEN", "|"): r"\lvert",
        ("CLOSE", "|"): r"\rvert",
        ("OPEN", "||"): r"\lVert",
        ("CLOSE", "||"): r"\rVert",
        ("BAR", "|"): r"| \vert",
        ("BAR", "||"): r"|| \| \Vert",
    }.items()
    for sign in signs.split()
}

UNICODE_SIGNS = {letter: "\\" + name for letter, name in GREEK_LETTERS.items()} | {
    "−": "-", "–": "-", "—": "-", "‐": "-", "·": "*", "⋅": "*", "×": "*", "∗": "*", "∙": "*",
    "÷": "/", "⁄": "/", "∕": "/", "′": "'", "’": "'", "″": "''", "≤": r"\le", "⩽": r"\le",
    "≥": r"\ge", "⩾": r"\ge", "≠": r"\ne", "≈": r"\approx", "≡": r"\equiv", "≔": ":=",
    "∼": r"\sim", "∝": r"\propto", "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∂": r"\partial",
    "∇": r"\nabla", "√": r"\surd", "∞": r"\infty", "‖": r"\|", "∥": r"\|", "∣": "|",
    "…": r"\dots", "⋯": r"\dots", "⊤": r"\top", "⟨": r"\langle", "⟩": r"\rangle",
    "ϵ": r"\epsilon", "ɛ": r"\epsilon", "ϕ": r"\phi", "ϑ": r"\theta", "µ": r"\mu",
    "𝖾": r"\mathsf{e}", "≻": ">", "⪰": ">=",
    "½": r"\frac12", "¼": r"\frac14", "¾": r"\frac34", "⅓": r"\frac13",
}  # fmt: skip
COMBINING_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde"}
