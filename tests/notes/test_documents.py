import tomllib
from pathlib import Path

import pytest

import derive

FOLDER = Path(__file__).parent / "documents"
DOCUMENTS = tomllib.loads((FOLDER / "slips.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_correct_notes_raise_no_alarm(name):
    summary = derive.check(FOLDER / name).to_dict()["summary"]
    assert summary["refuted"] == summary["unreadable"] == 0
    assert summary["proved"] >= DOCUMENTS[name]["proved"]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_slip_is_one_finding_on_its_line(name, check_text):
    lines = (FOLDER / name).read_text(encoding="utf-8").split("\n")
    for line, old, new in DOCUMENTS[name]["slips"]:
        assert old in lines[line - 1]
        lines[line - 1] = lines[line - 1].replace(old, new)
    findings = check_text("\n".join(lines), name)
    refuted = [finding["line"] for finding in findings if finding["verdict"] == "refuted"]
    assert refuted == [line for line, _, _ in DOCUMENTS[name]["slips"]]
