"""Greek letters, accents, and the raised and lowered characters of Unicode."""

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
# Sigma is bold, to tell a covariance matrix from a sum.
GREEK = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠ𝚺ΥΦΨΩℓ", strict=True))
COMBINING = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}

_LOWERED = dict(
    zip("0123456789+−=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_RAISED = dict(zip("0123456789+−abcdhijklmnprstxy", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵃᵇᶜᵈʰⁱʲᵏˡᵐⁿᵖʳˢᵗˣʸ", strict=True))


def lowered(text: str) -> str | None:
    """`text` in subscript characters, if Unicode has them all."""
    return _translated(text, _LOWERED)


def raised(text: str) -> str | None:
    return _translated(text, _RAISED)


def subscript(text: str) -> str:
    tight = text.replace(" ", "")
    return lowered(tight) or (f"_{tight}" if len(tight) == 1 else f"_{{{tight}}}")


def superscript(text: str) -> str:
    return raised(text) or (f"^{text}" if len(text) == 1 else f"^({text})")


def _translated(text: str, table: dict[str, str]) -> str | None:
    tight = text.replace(" ", "")
    return "".join(map(table.__getitem__, tight)) if set(tight) <= table.keys() else None
