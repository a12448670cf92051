"""Writes netling/_parameters.py from the library's option table, for editors to read.

After changing an option: ./dev build && python python/write_parameters.py
"""

import textwrap
from pathlib import Path

from netling._library import COption, all_options, in_python_terms, python_name
from netling._options import CHOICE, FLAG, INPUT, INTEGER, LIST, NUMBER, OUTPUT, TEXT

DESTINATION = Path(__file__).parent / "netling" / "_parameters.py"
# These come from the arguments of `fit` and from the class; a background has no use for a y.
NOT_PARAMETERS = ("target", "weight", "task", "background", "cells")
TYPES = {
    FLAG: "bool",
    INTEGER: "int",
    NUMBER: "float",
    TEXT: "Text",
    LIST: "Text",
    INPUT: "Path",
    OUTPUT: "Path",
}
OWN_TYPES = {
    "control": "float | Path",
    "at": "Mapping[str, object]",
    "rasters": "Text | Mapping[str, Path]",
    "toward": "Text | Mapping[str, float]",
    "within": "Text | Mapping[str, tuple[object, object]]",
    "rules": "Text | Mapping[object, object]",
    "co": "Text | Mapping[str, object]",
}

OPENING = '''\
"""Written by python/write_parameters.py from the library's option table; do not edit."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from netling._library import Path

# What the command line takes with commas between may be a sequence.
Text = str | float | Sequence[str | float | Path | None]
'''


def type_of(name: str, option: COption) -> str:
    if option.type == CHOICE:
        words = ", ".join(f'"{word}"' for word in option.value.decode().split("|"))
        return "bool" if words == '"yes", "no"' else f"Literal[{words}]"
    return OWN_TYPES.get(name, TYPES[option.type])


def entry(name: str, option: COption) -> str:
    """In the manner of numpydoc."""
    kinds = {FLAG: "bool", INTEGER: "int", NUMBER: "float"}
    form = kinds.get(option.type) or option.value.decode()
    has_default = option.fallback and option.type != FLAG
    default = f", by default {option.fallback.decode()}" if has_default else ""
    words = in_python_terms(option.help)
    sentence = textwrap.fill(f"{words[0].upper()}{words[1:]}.", 86)
    return f"{name} : {form}{default}\n{textwrap.indent(sentence, '    ')}"


def options_of(command: str) -> dict[str, COption]:
    return {
        python_name(option.name.decode()): option
        for option in all_options()
        if {command, "*"} & set(option.commands.decode().split())
    }


def block(lines: list[str], depth: int) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)


def parameters_class(options: dict[str, COption]) -> str:
    arguments = [f"{name}: {type_of(name, x)} | None = None," for name, x in options.items()]
    entries = [entry(name, option) for name, option in options.items()]
    return f'''
class Parameters:
    def __init__(
        self,
        *,
{block(arguments, 2)}
        verbose: bool = False,
    ) -> None:
        """The options of `netling fit`. None leaves one to the library.

        A list with commas may be a sequence, as in hidden=(64, 32) or bounds=(0, None). COL is a
        column's name, or its number from 1.

        Parameters
        ----------
{block(entries, 2)}
        verbose : bool
            Show notes and progress on standard error.
        """
{block([f"self.{name} = {name}" for name in [*options, "verbose"]], 2)}
'''


def member(name: str, option: COption) -> str:
    """Wrapped as ruff would, where it is too long for a line."""
    kind = type_of(name, option)
    line = f"{name}: {kind} | None"
    return line if len(line) <= 96 else f"{name}: (\n    {kind}\n    | None\n)"


def typed_dict(title: str, options: dict[str, COption]) -> str:
    entries = [entry(name, option) for name, option in options.items()]
    return f'''
class {title}(TypedDict, total=False):
    """Parameters
    ----------
{block(entries, 1)}
    """

{block([member(name, option) for name, option in options.items()], 1)}
'''


def source() -> str:
    fitting = options_of("fit")
    reading = {name: option for name, option in fitting.items() if option.group == b"reading"}
    own = {name: x for name, x in fitting.items() if name not in (*reading, *NOT_PARAMETERS)}
    reading |= {name: fitting[name] for name in ("categorical", "cells", "seed", "threads")}
    others = {"Reading": reading, "Map": options_of("map"), "Grid": options_of("grid")}
    others["Simulate"] = {
        name: x for name, x in options_of("simulate").items() if name not in ("base", "report")
    }
    others["Point"] = {name: x for name, x in options_of("predict").items() if x.group == b"space"}
    omitted = {
        "Suggest": ("count", "pool"),
        "Study": ("report",),
        "Report": ("target", "categorical"),
    }
    for title, left_out in omitted.items():
        options = options_of(title.lower()).items()
        others[title] = {n: x for n, x in options if n not in left_out and x.group != b"reading"}
    dicts = [typed_dict(f"{title}Options", options) for title, options in others.items()]
    return "\n".join([OPENING, parameters_class(own), *dicts])


if __name__ == "__main__":
    DESTINATION.write_text(source())
