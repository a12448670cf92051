"""Help, and what a wrong command line is told."""

import re

import pytest
from samples import XOR

COMMANDS = [
    "inspect",
    "fit",
    "show",
    "predict",
    "score",
    "curve",
    "report",
    "studio",
    "map",
    "grid",
    "simulate",
    "forecast",
    "suggest",
    "label",
    "study",
    "serve",
    "export",
    "import",
]


def test_the_overview_lists_every_command(netling):
    overview = netling("--help").stdout
    assert re.findall(r"^  (\w+)  ", overview, re.MULTILINE) == COMMANDS
    assert netling.error(status=2) == overview


def test_version(netling):
    assert re.fullmatch(r"netling \d+\.\d+\.\d+\n", netling("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_fits_a_terminal(netling, command):
    text = netling(command, "--help").stdout
    assert re.search(f"Example:\n(  .*\n)*  netling {command} ", text)
    assert all(f"  --{name}" in text for name in ["json", "quiet", "threads", "seed"])
    assert max(map(len, text.splitlines())) <= 80
    assert netling("help", command).stdout == text


def test_help_shows_only_the_commands_own_options_with_their_defaults(netling):
    assert "(default standard)" in " ".join(netling("fit", "--help").stdout.split())
    assert "--effort" not in netling("predict", "--help").stdout


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("fti xor.csv", "did you mean fit?"),
        ("frobnicate", 'there is no command "frobnicate"\n'),
        ("fit", "fit needs DATA"),
        ("fit xor.csv more.csv", '"more.csv" is one too many'),
        ("fit xor.csv --hiden 3", "did you mean --hidden?"),
        ("fit xor.csv --cat a", "did you mean --categorical?"),
        ("fit xor.csv -target y", "write --target"),
        ("fit xor.csv -x", "has no option -x"),
        ("fit xor.csv --target", "--target needs a value"),
        ("fit xor.csv --target --json", "--target needs a value"),
        ("fit xor.csv -o", "-o needs a file name"),
        ("fit xor.csv --epochs 0", "--epochs takes a whole number"),
        ("fit xor.csv --solver newton", "adam|sgd"),
        ("fit xor.csv --hidden many", "--hidden"),
        ("fit xor.csv --json=no", "takes no value"),
        ("fit xor.csv -o - --json", "--json needs standard output"),
        ("fit xor.csv -o same --history same", "both go to same"),
        ("fit xor.csv -o same --held-out ./same", "both go to same"),
        ("show m -o out", "has no option -o"),
        ("predict m xor.csv --hidden 3", "predict has no option --hidden"),
        ("predict m xor.csv --output out.csv", "did you mean -o?"),
        ("predict - -", "only one file"),
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(netling, line, advice):
    netling.write("xor.csv", XOR)
    result = netling(*line.split(), status=2)
    assert advice in result.stderr
    assert result.stdout == ""
    assert netling.files() == {"xor.csv"}


def test_options_may_use_an_equals_sign_or_come_first(netling):
    netling.write("-odd.csv", XOR)
    report = netling("fit", "--json", "--target=a", "--hidden", 2, "--", "-odd.csv")
    assert '"model": "-odd-a.netling"' in report.stdout


def test_a_value_may_be_negative(netling):
    netling.write("t.csv", "a,y\n1,2\n-5,3\n4,5\n")
    assert netling.json("inspect", "t.csv", "--na", -5)["columns"][0]["missing"] == 1


@pytest.mark.parametrize("command", ["inspect", "fit", "show"])
def test_a_missing_file_exits_with_1_and_is_named(netling, command):
    result = netling(command, "absent.csv", "--json", status=1)
    assert "absent.csv" in result.stderr
    assert result.stdout == ""
