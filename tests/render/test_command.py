import json
import os
import subprocess
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest

import derive
from derive import cli
from derive.cli.options import add_reading_options
from derive.core.errors import NotationError
from derive.render.page import Page, Prose, Verbatim
from tests.render.samples import Shown


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)


@pytest.fixture
def command(monkeypatch):
    """Puts a function of the parsed arguments in the place of `derive verify`."""

    def add_arguments(parser):
        parser.add_argument("claim")
        add_reading_options(parser)

    def install(run):
        module = SimpleNamespace(add_arguments=add_arguments, run=run)
        monkeypatch.setitem(sys.modules, "derive.cli.verify_command", module)

    return install


def echo(arguments):
    return Shown(Page(Verbatim(arguments.claim), (Prose(Verbatim(str(arguments.assume))),)))


def raising(error):
    def run(arguments):
        raise error

    return run


def test_help_lists_every_command_and_imports_nothing_heavy():
    run = python("-X", "importtime", "-m", "derive", "--help")
    assert all(name.encode() in run.stdout for name in cli.COMMANDS)
    assert b"argparse" in run.stderr
    assert not any(name in run.stderr for name in (b"sympy", b"numpy", b"flint", b"lark"))


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([name, "--help"])
    assert f"usage: derive {name}" in capsys.readouterr().out


@pytest.mark.parametrize("name", derive.__all__)
def test_every_public_name_resolves(name):
    value = getattr(derive, name)
    assert getattr(import_module(value.__module__), name) is value


def test_version(capsys):
    assert cli.main(["--version"]) == 0
    assert capsys.readouterr().out.startswith("derive 0.")


def test_a_mistyped_command_gets_a_suggestion(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["verfy", "a = a"])
    assert "Did you mean 'verify'?" in capsys.readouterr().err


@pytest.mark.parametrize("claim", ["-x=-x", "-h_ii<0", "-x", "-o=-o", "--x=x", "-1 = -1"])
def test_a_formula_may_start_with_a_minus(command, capsys, claim):
    command(echo)
    assert cli.main(["verify", "--assume", "-a<0", claim, "--assume=-b<0"]) == 0
    assert capsys.readouterr().out.splitlines()[::3] == [claim, "['-a<0', '-b<0']"]


def test_output_options(command, capsys, tmp_path):
    command(echo)
    cli.main(["verify", "a", "--format", "json"])
    assert json.loads(capsys.readouterr().out) == {"title": "β"}
    cli.main(["verify", "a", "--format", "tex", "--fragment"])
    assert capsys.readouterr().out.startswith("% Needs")
    cli.main(["verify", "a", "-o", str(tmp_path / "a.md")])
    assert (tmp_path / "a.md").read_text().startswith("# a")
    assert capsys.readouterr().out == ""


def test_bad_input_is_one_short_message(command, capsys):
    command(raising(NotationError("No closing bracket.")))
    assert cli.main(["verify", "(a"]) == 2
    assert capsys.readouterr() == ("", "derive: No closing bracket.\n")


def test_an_error_of_numeric_is_bad_input_too(command, capsys):
    command(lambda arguments: import_module("numeric").ols([1, 1, 1], [1, 2, 3]))
    assert cli.main(["verify", "a"]) == 2
    assert capsys.readouterr().err.startswith("derive: ")


def test_a_bug_is_not_mistaken_for_a_refutation(command, capsys):
    command(raising(ValueError("a bug")))
    assert cli.main(["verify", "a"]) == cli.INTERNAL_ERROR
    assert "Traceback" in capsys.readouterr().err


def test_ctrl_c_ends_quietly(command, capsys):
    command(raising(KeyboardInterrupt()))
    assert cli.main(["verify", "a"]) == 130
    assert capsys.readouterr() == ("", "")


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "derive", "list"]
    run = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


def test_a_console_without_unicode_gets_the_formula_spelt_out():
    script = (
        "from derive.cli import console; console.tolerate_any_encoding();"
        f"print({'β̂₁ = Σ(xᵢ − x̄)²yᵢ/xₜ₋₁ ≤ (X′X)⁻¹ȳ + Xλβ̂θ'!a})"
    )
    shown = python("-c", script, PYTHONIOENCODING="ascii").stdout.decode().strip()
    assert shown == (
        "betahat_1 = sum (x_i - xbar)^2 y_i/x_(t-1) <= (X'X)^(-1) ybar + X lambda betahat theta"
    )
