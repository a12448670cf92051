"""What reaches a terminal: a live line, and no control sequence from anyone's file."""

import os
import pty
import re
import signal
import termios

import pytest
from samples import ENDLESS, QUICK, species

HOSTILE = "\x1b]0;owned\x07\x9b2J"
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.fixture
def terminal():
    """The two ends of a terminal 60 columns wide: the screen's, then the program's."""
    ends = pty.openpty()
    termios.tcsetwinsize(ends[1], (24, 60))
    yield ends
    for end in ends:
        os.close(end)


def test_a_terminal_gets_one_live_line_that_fits_it(fitted, terminal):
    screen, device = terminal
    environment = {**os.environ, "TERM": "xterm"}
    with fitted.start("fit", "train.csv", *ENDLESS, stderr=device, env=environment) as fit:
        shown = b""
        while fit.poll() is None and shown.count(b"\x1b[K") < 8:
            shown += os.read(screen, 4096)
        fit.send_signal(signal.SIGINT)
    lines = re.findall("\r([^\r\n]*)\x1b\\[K", shown.decode(errors="replace"))
    assert re.match(r"training .*epoch \d+  error [\d.]+ [▁-█]", lines[-1])
    assert max(map(len, lines)) < 60


def test_a_model_is_not_sent_to_a_terminal(fitted, terminal):
    assert "not text" in fitted.error("fit", "train.csv", "-o", "-", stdout=terminal[1], status=2)


def test_names_from_files_cannot_control_the_terminal(netling):
    table = {name + HOSTILE: values for name, values in species().items()}
    table["kind" + HOSTILE] = [kind + HOSTILE for kind in table["kind" + HOSTILE]]
    netling.write("odd.csv", {"same" + HOSTILE: [1] * 300, **table})
    netling.write("other.csv", "p,q\n1,2\n")
    results = [
        netling("inspect", "odd.csv"),
        netling("fit", "odd.csv", "-o", "m", *QUICK),
        netling("show", "m"),
        netling("show", "m", "--json"),
        netling("score", "m", "odd.csv"),
        netling("predict", "m", "other.csv", status=1),
    ]
    for result in results:
        assert "owned" in result.stdout + result.stderr
        assert not CONTROL.search(result.stdout + result.stderr)


@pytest.mark.parametrize("line", ["predict model.netling train.csv", "curve model.netling soil"])
def test_cells_cannot_control_the_terminal_but_reach_a_file_unchanged(netling, terminal, line):
    screen, device = terminal
    netling.fit({"soil": ["clay" + HOSTILE, "sand"] * 5, "y": range(10)}, "--hidden", 0)
    assert HOSTILE in netling(*line.split()).stdout
    netling(*line.split(), stdout=device)
    shown = os.read(screen, 4096).decode()
    assert "owned" in shown
    assert not CONTROL.search(shown.replace("\r\n", "\n"))
