"""What `derive show` writes must pass `derive check`. Topics take the two formats in turn."""

import derive


def test_handouts_are_proved_again(tmp_path):
    steps = proved = 0
    for place, name in enumerate(derive.topics()):
        derivation, path = derive.topic(name), tmp_path / f"{name}.{('md', 'tex')[place % 2]}"
        derivation.save(path)
        report = derive.check(path)
        assert report.exit_status == 0, str(report)
        shown = derivation.to_dict()["steps"]
        count = sum(step["status"] == "proved" and "=" in step["latex"] for step in shown)
        steps += count
        proved += min(count, report.to_dict()["summary"]["proved"])
    assert proved >= 0.9 * steps
