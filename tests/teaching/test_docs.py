"""Every command and Python snippet in the README and the docs runs, in the order of its page."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from derive.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELLS = ("sh", "bash", "shell", "console")
# Installing, testing and measuring. `derive generate` writes in the source tree, and has its tests.
LEFT_OUT = re.compile(
    r"\b(pip install|-m venv|git clone|pytest|tests[./]benchmarks|derive generate|pre-commit)\b"
    r"|\.ci/run|bin/activate"
)
# These report on a claim by their status, and the docs show false claims too.
JUDGES = ("verify", "check", "exercise")


def snippets(page):
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type == "fence" and token.info in ("python", *SHELLS):
            yield token.info, token.content, token.map[0] + 1


def commands(language, text):
    """Each command, with its continuation lines and any here-document."""
    if language == "console":
        text = "".join(re.findall(r"(?m)^\$ ((?:.*\\\n)*.*\n)", text))
    text = text.replace(".venv/bin/", "")
    for found in re.finditer(r"(?m)^.*<<'(\w+)'\n(?s:.*?)^\1$|^(?!#)(?:.*\\\n)*.+", text):
        parts = found[0].split(" && ") if LEFT_OUT.search(found[0]) else [found[0]]
        yield from (part for part in parts if not LEFT_OUT.search(part))


def run(command):
    """In this process, unless it needs a shell. Returns whether it ended as it should."""
    unquoted = re.sub(r"""'[^']*'|"[^"$`!]*"| #.*""", "", command)
    if command.startswith("derive ") and not re.search(r"[|&;<>()$`*!]", unquoted):
        _, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        return status == 0 or (arguments[0] in JUDGES and status in (1, 3))
    if not shutil.which("bash"):
        pytest.skip("this page needs a shell")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    strict = ["bash", "-eo", "pipefail", "-c", command]
    return subprocess.run(strict, env=os.environ | {"PATH": path}, timeout=300).returncode == 0


@pytest.mark.parametrize("page", [p for p in PAGES if any(snippets(p))], ids=lambda p: p.name)
def test_a_page_runs_as_written(page, tmp_path, monkeypatch, pyplot):
    # What a reader's clone has, and a page may name.
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    only_tables = shutil.ignore_patterns("*.py", "__pycache__")
    shutil.copytree(ROOT / "derive" / "data", tmp_path / "derive" / "data", ignore=only_tables)
    monkeypatch.chdir(tmp_path)
    names, failed = {"__name__": "__main__"}, []
    for language, text, line in snippets(page):
        if language == "python":
            exec(compile("\n" * line + text, str(page), "exec"), names)
        else:
            failed += [f"line {line}: {c}" for c in commands(language, text) if not run(c)]
    assert not failed


def test_a_broken_command_would_be_noticed():
    assert not run("derive show no-such-topic")
    assert not run("derive list --no-such-option")
    assert list(commands("sh", "pip install . && derive list\n# why\nderive \\\n list\n")) == [
        "derive list",
        "derive \\\n list",
    ]
