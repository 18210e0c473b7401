"""The maths font of an HTML page: STIX Two Math, cut down to the page's characters."""

import string
import unicodedata
from base64 import b64encode
from functools import lru_cache
from importlib.metadata import distribution
from io import BytesIO

from fontTools import subset
from fontTools.ttLib import TTFont

from derive.notation.printer.letters import GREEK

# A browser sets a lone letter in the italic alphabet for mathematics, which lies in this range.
_ITALICS = [*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C)]
# Cutting takes half a second, so the pages of a book share one cut that has the usual characters.
_USUAL = frozenset(
    string.printable
    + "".join(GREEK.values())
    + "ϕ√•−–’′∑∏∫∂∞≤≥≠≈∼⊥×⋅·∗‖✓ˆ¯˜\u0302\u2061\xa0𝐀𝐁𝐂𝐃𝐇𝐈𝐉𝐌𝐕𝐖𝐗𝐘𝐙𝐚𝐛𝐜𝐞𝐩𝐮𝐯𝐱𝐲𝐳𝟎𝟏𝜷𝜸𝜺𝝓𝚪"
)


def font_face(text: str) -> str:
    """The CSS rule that embeds the font under the name "Handout"."""
    return _font_face(_USUAL.union(text))


@lru_cache(maxsize=8)
def _font_face(characters: frozenset[str]) -> str:
    file = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    font = TTFont(str(file), lazy=True, recalcBBoxes=False, recalcTimestamp=False)
    italics = (code for code in _ITALICS if unicodedata.normalize("NFKC", chr(code)) in characters)
    # Name records 0, 13 and 14 are the copyright and the licence, which must travel with the font.
    options = subset.Options(hinting=False, layout_features=["ssty"], name_IDs=[0, 1, 2, 13, 14])
    options.drop_tables += ["GPOS", "FFTM"]
    # Chromium never asks for the script "math", under which the glyphs for scripts are filed.
    scripts = {record.ScriptTag: record for record in font["GSUB"].table.ScriptList.ScriptRecord}
    scripts["math"].ScriptTag = "DFLT"
    font["GSUB"].table.ScriptList.ScriptRecord = [scripts["math"]]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=[*map(ord, characters), *italics])
    subsetter.subset(font)
    # Browsers would hang the subscript of β lower than that of x, and lift the square of σ̂ higher.
    constants = font["MATH"].table.MathConstants
    constants.SubscriptBaselineDropMin.Value = 0
    constants.SuperscriptBaselineDropMax.Value = 360
    font.flavor = "woff"
    font.save(saved := BytesIO())
    source = f"url(data:font/woff;base64,{b64encode(saved.getvalue()).decode()})"
    return f"@font-face {{ font-family: Handout; src: {source}; }}"
