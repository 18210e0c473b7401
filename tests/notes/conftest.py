import pytest

import derive


@pytest.fixture
def check_text(tmp_path):
    """The findings on a document with this text."""

    def check(text, name="notes.md"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return derive.check(path).to_dict()["findings"]

    return check


@pytest.fixture
def verdicts(check_text):
    return lambda *document: [finding["verdict"] for finding in check_text(*document)]
