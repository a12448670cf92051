"""Debian's fuzzylite, timed by its own clock, and a set of rules in its language and in FCL."""

import subprocess
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from harness.library import Array
from harness.machine import tool


@dataclass(frozen=True)
class RuleGrid:
    """A rule for each combination of the inputs' terms. All variables run from 0 to 1."""

    inputs: int
    terms: int
    output: str  # "clipped", "scaled" or "singleton"

    def __str__(self) -> str:
        return f"{self.terms**self.inputs} rules, {self.output} terms"

    def names(self) -> list[str]:
        return [f"x{number}" for number in range(self.inputs)]

    def _triangles(self) -> list[str]:
        steps = np.arange(-1, self.terms + 1) / (self.terms - 1)
        return [" ".join(map(str, steps[term : term + 3])) for term in range(self.terms)]

    def _singletons(self) -> list[str]:
        return [triangle.split()[1] for triangle in self._triangles()]

    def _rules(self) -> list[str]:
        rules = []
        for terms in product(range(self.terms), repeat=self.inputs):
            condition = " and ".join(f"x{number} is t{term}" for number, term in enumerate(terms))
            rules.append(f"if {condition} then y is t{sum(terms) % self.terms}")
        return rules

    def fcl(self) -> str:
        shapes = [f"TERM t{n} := TRIAN {x};" for n, x in enumerate(self._triangles())]
        lines = ["FUNCTION_BLOCK grid", f"VAR_INPUT {', '.join(self.names())} : REAL; END_VAR"]
        lines += ["VAR_OUTPUT y : REAL; END_VAR"]
        for name in self.names():
            lines += [f"FUZZIFY {name}", *shapes, "END_FUZZIFY"]
        if self.output == "singleton":
            shapes = [f"TERM t{n} := {x};" for n, x in enumerate(self._singletons())]
        lines += ["DEFUZZIFY y", *shapes, "RANGE := (0 .. 1);", "END_DEFUZZIFY", "RULEBLOCK all"]
        lines += [
            {"clipped": "", "scaled": "ACT : PROD;", "singleton": "ACCU : NSUM;"}[self.output]
        ]
        lines += [f"RULE {number} : {rule};" for number, rule in enumerate(self._rules())]
        return "\n".join([*lines, "END_RULEBLOCK", "END_FUNCTION_BLOCK"])

    def fll(self, resolution: str = "") -> str:
        shapes = [f"term: t{n} Triangle {x}" for n, x in enumerate(self._triangles())]
        lines = ["Engine: grid"]
        for name in self.names():
            lines += [f"InputVariable: {name}", "range: 0 1", *shapes]
        lines += ["OutputVariable: y", "range: 0 1"]
        if self.output == "singleton":
            lines += [f"term: t{n} Constant {x}" for n, x in enumerate(self._singletons())]
            lines += ["defuzzifier: WeightedAverage"]
        else:
            lines += [*shapes, "aggregation: Maximum", f"defuzzifier: Centroid {resolution}"]
        implication = "AlgebraicProduct" if self.output == "scaled" else "Minimum"
        lines += ["RuleBlock: all", "conjunction: Minimum", f"implication: {implication}"]
        return "\n".join([*lines, "activation: General", *(f"rule: {x}" for x in self._rules())])


def _run(engine: str, rows: Array, folder: Path, arguments: str) -> str:
    (folder / "rules.fll").write_text(engine + "\n")
    np.savetxt(folder / "rows.fld", rows)
    command = [tool("fuzzylite"), *arguments.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def seconds_per_row(grid: RuleGrid, rows: Array, folder: Path) -> float:
    """At its default resolution, without its start or any reading: the median of five runs."""
    cells = _run(grid.fll(), rows, folder, "benchmark rules.fll rows.fld 5").split()
    return float(np.median(np.array(cells[-5:], float))) / 1e9 / len(rows)


def fine_outputs(grid: RuleGrid, rows: Array, folder: Path) -> Array:
    arguments = "-i rules.fll -of fld -d rows.fld -o out.fld -decimals 9 -dheader false"
    _run(grid.fll("100000"), rows, folder, arguments)
    return np.loadtxt(folder / "out.fld")[:, -1]
