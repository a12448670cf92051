"""What is made from the option table: the reference page, the man page and completion."""

import os
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT
from test_usage import COMMANDS

SCRIPTS = ROOT / "app" / "cli" / "completions"
# How to start each shell, and to load its script.
SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source {SCRIPTS}/netling.bash"),
    "zsh": (["zsh", "-fi"], f"fpath+={SCRIPTS}; autoload compinit; compinit -uD"),
}
COMPLETED = {
    "fore": "forecast",
    "help simu": "help simulate",
    "fit --eff": "fit --effort",
    "fit --effort q": "fit --effort quick",
    "fit --effort=q": "fit --effort=quick",
    "fit --effort=quick pl": "fit --effort=quick plots.csv",
    "fit --quiet pl": "fit --quiet plots.csv",
    "fit --resume=pl": "fit --resume=plots.csv",
    "fit --rasters pl": "fit --rasters plots.csv",
    "fit --folds pl": "fit --folds pl",
    "predict --eff": "predict --eff",
    "grid sl": "grid slope",
    "grid slope --method n": "grid slope --method nearest",
    "suggest --method inv": "suggest --method invert",
}


def test_the_committed_reference_is_current(netling):
    advice = "run: build/netling --reference >docs/reference.md"
    assert (ROOT / "docs" / "reference.md").read_text() == netling("--reference").stdout, advice


def test_the_man_page_sets_without_warnings_and_has_every_option(netling):
    done = subprocess.run(
        ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rHY=0"],
        input=netling("--man-page").stdout,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert done.stderr == ""
    sections = dict(re.findall(r"^([A-Z ]+)\n((?:(?: .*)?\n)+)", done.stdout, re.MULTILINE))
    for command in COMMANDS:
        listed = (sections[command.upper()] + sections["SHARED OPTIONS"]).split()
        options = re.findall(r"^  (-\S+)", netling(command, "--help").stdout, re.MULTILINE)
        assert set(options) <= set(listed)


def test_completion_knows_every_operation_of_grid(netling):
    known = netling.error("grid", "none", "a.tif", status=2).split("there are")[1].split("\n")[0]
    offered = netling("--complete", "grid", "").stdout.split()
    assert set(offered) == set(re.findall(r"\w+", known)) - {"and"}


@pytest.mark.parametrize("words", [[], ["fti", ""], ["fit", "--", "--=", "--none=x"]])
def test_completion_is_silent_where_nothing_fits(netling, words):
    assert netling("--complete", *words).stdout == ""


@pytest.fixture
def in_folder(netling):
    """Settings that run a shell beside one file, with the program in reach."""
    netling.write("plots.csv", "")
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    home = netling.folder / "home"
    home.mkdir()
    return {"cwd": netling.folder, "env": {"PATH": path, "HOME": home, "TERM": "dumb"}}


@pytest.mark.optimised
@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key(in_folder, shell):
    """Types each line and a tab, then goes back to its start to have it written to a file."""
    command, loading = SHELLS[shell]
    keys = "".join(f"netling {typed}\t\x01echo >>home/lines \n" for typed in COMPLETED)
    keyboard, terminal = os.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(command, **streams, **in_folder, start_new_session=True) as process:
        os.close(terminal)
        os.write(keyboard, f"{loading}\n{keys}exit\n".encode())
        with pytest.raises(OSError, match="Input/output"):  # the shell has closed the terminal
            drain(keyboard)
        process.wait(10)
    os.close(keyboard)
    lines = (in_folder["cwd"] / "home" / "lines").read_text().splitlines()
    assert lines == [f"netling {line}" for line in COMPLETED.values()]


def drain(descriptor):
    while os.read(descriptor, 4096):
        pass


@pytest.mark.optimised
def test_fish(in_folder):
    asking = "".join(f"; complete -C 'netling {typed}'; echo ===" for typed in COMPLETED)
    command = ["fish", "--no-config", "-c", f"source {SCRIPTS}/netling.fish{asking}"]
    answers = subprocess.check_output(command, text=True, **in_folder).split("===\n")
    for (typed, line), answer in zip(COMPLETED.items(), answers, strict=False):
        offers = re.findall(r"^\S+", answer, re.MULTILINE)
        assert offers == ([] if line == typed else line.split()[-1:]), typed
