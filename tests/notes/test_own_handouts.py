"""What `derive show` writes must pass `derive check`.

A few topics stand for the rest. Set DERIVE_ALL_HANDOUTS=1 to check them all, in both formats.
"""

import os

import pytest

import derive

ENDINGS = ("md", "tex")
SAMPLE = [
    ("sse-minimization", "md"),
    ("normal-equations", "tex"),
    ("through-origin", "tex"),
    ("hat-matrix", "md"),
    ("leverage", "tex"),
    ("slope-distribution", "md"),
    ("sample-variance", "tex"),
    ("spearman", "md"),
    ("logistic", "md"),
]


def is_ticked(lines, number, ending):
    """Whether the handout marks as proved the step whose link is on this line."""
    if ending == "tex":
        return (
            lines[number - 1].lstrip().startswith(r"\stepnumber") and "checkmark" in lines[number]
        )
    return lines[number - 2] == "$$" and lines[number - 4].startswith("✓")


def ticked_verdicts(name, ending, folder):
    derive.topic(name).save(path := folder / f"{name}.{ending}")
    report = derive.check(path)
    assert report.exit_status == 0, str(report)
    lines = path.read_text(encoding="utf-8").split("\n")
    findings = report.to_dict()["findings"]
    return [f["verdict"] for f in findings if is_ticked(lines, f["line"], ending)]


@pytest.mark.parametrize(("name", "ending"), SAMPLE)
def test_a_handout_is_proved_again(name, ending, tmp_path):
    verdicts = ticked_verdicts(name, ending, tmp_path)
    assert verdicts.count("proved") >= 0.9 * len(verdicts) > 0


@pytest.mark.parametrize("name", ["ar-forecast", "prediction"])
def test_a_step_whose_left_side_fills_a_row_starts_afresh(name, tmp_path):
    assert "unreadable" not in ticked_verdicts(name, "tex", tmp_path)


@pytest.mark.skipif(not os.environ.get("DERIVE_ALL_HANDOUTS"), reason="it takes minutes")
@pytest.mark.parametrize("ending", ENDINGS)
def test_every_handout_is_proved_again(ending, tmp_path):
    verdicts = [v for name in derive.topics() for v in ticked_verdicts(name, ending, tmp_path)]
    assert verdicts.count("proved") >= 0.9 * len(verdicts) > 0
