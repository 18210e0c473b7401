"""The outside programs that check our output. A test that needs a missing one is skipped."""

import re
import shutil
import subprocess

import pytest


def needs(*programs):
    missing = not all(map(shutil.which, programs))
    return pytest.mark.skipif(missing, reason=f"needs {' and '.join(programs)}")


def text_of(pdf):
    run = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True)
    return " ".join(run.stdout.decode().split())


def pdflatex(source):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", source.name]
    run = subprocess.run(command, cwd=source.parent, capture_output=True, check=False)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log[-1500:]
    assert all(float(by) < 10 for by in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log))
    return text_of(source.with_suffix(".pdf"))
