"""Random sets of fuzzy rules, written both for Netling and for fuzzylite."""

import shutil
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest

OUTPUT_RANGE = (-20, 80)
THEIR_NAMES = {
    "MIN": "Minimum",
    "MAX": "Maximum",
    "PROD": "AlgebraicProduct",
    "ASUM": "AlgebraicSum",
    "BDIF": "BoundedDifference",
    "BSUM": "BoundedSum",
    "NSUM": "UnboundedSum",  # the standard's, which scales the whole sum and so moves no centre
    "COG": "Centroid 100000",
    "COA": "Bisector 100000",
    "LM": "SmallestOfMaximum 100000",
    "RM": "LargestOfMaximum 100000",
    "COGS": "WeightedAverage",
}


def random_term(random, least, most):
    """As FCL and as FLL. Some reach past the range."""
    margin = (most - least) / 10
    x = np.sort(random.uniform(least - margin, most + margin, 4)).round(2)
    kind = random.integers(4)
    if kind == 0:
        return f"TRIAN {x[0]} {x[1]} {x[3]}", f"Triangle {x[0]} {x[1]} {x[3]}"
    if kind < 3:
        corners = " ".join(map(str, x if kind == 1 else x[[0, 0, 2, 3]]))
        return f"TRAPE {corners}", f"Trapezoid {corners}"
    points = list(zip(x, random.permutation([0, 0.3, 1, 0.8]), strict=True))
    return (
        " ".join(f"({x}, {y})" for x, y in points),
        "Discrete " + " ".join(f"{x} {y}" for x, y in points),
    )


def random_condition(random, depth=2):
    if depth == 0 or random.random() < 0.2:
        negation = "not " if random.random() < 0.2 else ""
        return f"{random.choice(['a', 'b', 'c'])} is {negation}t{random.integers(3)}"
    left, right = random_condition(random, depth - 1), random_condition(random, depth - 1)
    joined = f"{left} {random.choice(['and', 'and', 'or'])} {right}"
    return f"( {joined} )" if random.random() < 0.5 else joined


@dataclass
class RuleSet:
    seed: int
    conjunction: str = "MIN"
    disjunction: str = "MAX"
    activation: str = "MIN"
    accumulation: str = "MAX"
    method: str = "COG"

    def __post_init__(self):
        random = np.random.default_rng(self.seed)
        self.inputs = {name: [random_term(random, 0, 10) for _ in range(3)] for name in "abc"}
        self.terms = [random_term(random, *OUTPUT_RANGE) for _ in range(5)]
        if self.method == "COGS":
            self.terms = [(x, f"Constant {x}") for x in random.uniform(*OUTPUT_RANGE, 5).round(2)]
        self.rules = [
            f"if {random_condition(random)} then y is t{random.integers(5)}"
            + random.choice(["", " with 0.6"])
            for _ in range(7)
        ]

    def fcl(self):
        def terms(pairs):
            return "".join(f"TERM t{n} := {ours};\n" for n, (ours, _) in enumerate(pairs))

        inputs = [f"FUZZIFY {name}\n{terms(x)}END_FUZZIFY\n" for name, x in self.inputs.items()]
        rules = [f"RULE {number} : {rule};\n" for number, rule in enumerate(self.rules, 1)]
        return f"""FUNCTION_BLOCK random
            VAR_INPUT a, b, c : REAL; END_VAR VAR_OUTPUT y : REAL; END_VAR
            {"".join(inputs)}
            DEFUZZIFY y {terms(self.terms)} METHOD : {self.method};
            RANGE := ({OUTPUT_RANGE[0]}..{OUTPUT_RANGE[1]}); END_DEFUZZIFY
            RULEBLOCK only AND : {self.conjunction}; OR : {self.disjunction};
            ACT : {self.activation}; ACCU : {self.accumulation};
            {"".join(rules)} END_RULEBLOCK END_FUNCTION_BLOCK"""

    def fll(self):
        def terms(pairs):
            return [f"term: t{n} {theirs}" for n, (_, theirs) in enumerate(pairs)]

        lines = ["Engine: random"]
        for name, pairs in self.inputs.items():
            lines += [f"InputVariable: {name}", "range: 0 10", *terms(pairs)]
        lines += ["OutputVariable: y", "range: {} {}".format(*OUTPUT_RANGE), *terms(self.terms)]
        lines += [f"aggregation: {THEIR_NAMES[self.accumulation]}"]
        lines += [f"defuzzifier: {THEIR_NAMES[self.method]}", "default: nan", "RuleBlock: only"]
        lines += [f"conjunction: {THEIR_NAMES[self.conjunction]}"]
        lines += [f"disjunction: {THEIR_NAMES[self.disjunction]}"]
        lines += [f"implication: {THEIR_NAMES[self.activation]}", "activation: General"]
        return "\n".join([*lines, *(f"rule: {rule}" for rule in self.rules), ""])

    def by_fuzzylite(self, rows, folder):
        if not shutil.which("fuzzylite"):
            pytest.skip("fuzzylite is not installed")
        (folder / "rules.fll").write_text(self.fll())
        np.savetxt(folder / "rows.fld", rows)
        command = "fuzzylite -i rules.fll -of fld -d rows.fld -o out.fld -decimals 6 -dheader false"
        subprocess.run(command.split(), cwd=folder, check=True)
        return np.loadtxt(folder / "out.fld")[:, -1]
