import re

import pytest

import derive
from derive.cli import main

FEW = ["sample-mean", "sample-variance"]


def test_every_topic_is_linked_and_no_link_is_broken(tmp_path):
    book = derive.book(tmp_path / "new" / "site")
    pages = {file.name: file.read_text(encoding="utf-8") for file in book.files}
    links = {name: set(re.findall(r'<a href="([^"]*)"', text)) for name, text in pages.items()}
    assert links["index.html"] >= {f"{name}.html" for name in derive.topics()}
    for name, targets in links.items():
        for file, _, anchor in (target.partition("#") for target in targets):
            assert f'id="{anchor}"' * bool(anchor) in pages[file or name]
    for name in derive.topics():
        for used in derive.topic(name).record.uses:
            assert f"{used}.html" in links[f"{name}.html"]
            assert f"{name}.html" in links[f"{used}.html"]


def test_it_replaces_only_its_own_pages(tmp_path):
    (tmp_path / "notes.html").write_text("mine")
    assert main(["book", *FEW, "-o", str(tmp_path)]) == 0
    before = (tmp_path / "sample-mean.html").read_bytes()
    derive.book(tmp_path, topics=FEW[:1])
    assert (tmp_path / "sample-mean.html").read_bytes() != before
    assert (tmp_path / "sample-variance.html").exists()
    assert (tmp_path / "notes.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", "sample-variance.html"])
def test_another_file_of_the_same_name_stops_it_before_it_writes(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(derive.DeriveError, match=name):
        derive.book(tmp_path, topics=FEW)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_an_edited_page_is_kept(tmp_path):
    contents = derive.book(tmp_path, topics=FEW).files[0]
    contents.write_bytes(edited := contents.read_bytes().replace(b"</h1>", b" 101</h1>"))
    with pytest.raises(derive.DeriveError, match="edited since"):
        derive.book(tmp_path, topics=FEW)
    assert contents.read_bytes() == edited


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "site").write_text("mine")
    for name in ("site", "book.pdf"):
        with pytest.raises(derive.DeriveError, match="not a folder"):
            derive.book(tmp_path / name, topics=FEW)
