"""What `derive show` writes must pass `derive check`. Topics take the two formats in turn."""

import derive


def is_ticked(lines, number, ending):
    """Whether the handout marks as proved the step whose link is on this line."""
    if ending == "tex":
        return (
            lines[number - 1].lstrip().startswith(r"\stepnumber") and "checkmark" in lines[number]
        )
    return lines[number - 2] == "$$" and lines[number - 4].startswith("✓")


def test_handouts_are_proved_again(tmp_path):
    verdicts = []
    for place, name in enumerate(derive.topics()):
        ending = ("md", "tex")[place % 2]
        derive.topic(name).save(path := tmp_path / f"{name}.{ending}")
        report = derive.check(path)
        assert report.exit_status == 0, str(report)
        lines = path.read_text(encoding="utf-8").split("\n")
        findings = report.to_dict()["findings"]
        verdicts += [f["verdict"] for f in findings if is_ticked(lines, f["line"], ending)]
    assert verdicts.count("proved") >= 0.9 * len(verdicts) > 0
