"""Models to export, and the check that an export answers as `netling predict` does."""

import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import fann
import numpy as np
import samples
from samples import QUICK, blanked

AWKWARD = ['a "b" */ \\', "m² %s ??/", "outside", "_1", "int"]
SOILS = ['cl"ay\\', "sand ??/ */", "löss", "None", "%n"]


def day(number):
    return (datetime(2020, 1, 1) + timedelta(days=int(number))).date().isoformat()


def mixed(rows=400, seed=0):
    """Skewed, offset and coded numbers, categories and dates, some empty, under awkward names."""
    random = np.random.default_rng(seed)
    skewed, plain = random.lognormal(0, 4, rows), random.uniform(1, 9, rows)
    offset, days = random.normal(1.7e9, 100, rows), random.integers(0, 1500, rows)
    soil = random.integers(0, len(SOILS), rows)
    y = np.log(skewed) / 3 + np.sin(plain) + (offset - 1.7e9) / 100 + soil % 2 + np.sin(days / 58)
    plain[::17] = -9999
    soils, dates = [SOILS[x] for x in soil], [day(x) for x in days]
    columns = [
        blanked(x, range(at, rows, 13)) for at, x in enumerate([skewed, offset, soils, dates])
    ]
    return {**dict(zip(AWKWARD, [*columns, plain], strict=True)), "y": y}


def questions():
    """New rows, then an unknown category, a word for a missing one, a wild value, and no input."""
    table = {name: list(x) for name, x in samples.without(mixed(300, 1), "y").items()}
    table["outside"][20:22] = "peat", "NA"
    table[AWKWARD[0]][22] = 1e200
    for column in table.values():
        column[23] = None
    return table


def with_target(**targets):
    table = mixed()
    return {**samples.without(table, "y"), **{k: f(table["y"]) for k, f in targets.items()}}


def fitted(table, *options):
    def make(netling):
        netling.fit(table, "--threads", 1, *options)
        return questions()

    return make


def close_knots(netling):
    """Most values of so skewed an input lie within a few float32 steps of each other."""
    x = np.random.default_rng(0).lognormal(0, 4, 2000)
    netling.fit({"x": x, "y": np.sin(np.log(x))}, "--threads", 1, *QUICK)
    return {"x": list(x[:500] * 1.01)}


def imported(netling):
    """A shortcut network with a neuron of each of FANN's functions, and two output layers."""
    net = fann.create("shortcut", [3, 18, 2])
    for function in range(18):
        fann.lib.fann_set_activation_function(net, function, 1, function)
    fann.lib.fann_set_activation_function(net, 0, 2, 0)
    fann.lib.fann_save(net, bytes(netling.folder / "saved.net"))
    netling("import", "saved.net", "-o", "model.netling")
    inputs = np.random.default_rng(0).uniform(-5, 5, (3, 200))
    return {f"x{at + 1}": list(x) for at, x in enumerate(inputs)}


def built_by_hand(netling):
    """From netling_net_model, by the example that the build leaves beside the program."""
    example = Path(netling.command()[0]).parent / "examples" / "saddle"
    subprocess.run([example], cwd=netling.folder, check=True, stdout=subprocess.DEVNULL)
    (netling.folder / "saddle.netling").rename(netling.folder / "model.netling")
    return dict(zip("xy", np.random.default_rng(0).uniform(-3, 3, (2, 200)).tolist(), strict=True))


def three(y):
    return np.array(["low", 'm"id', "hïgh"])[np.digitize(y, [0, 1])]


BRIEF = ("--solver", "adam", "--epochs", 20)
MODELS = {
    "default": fitted(mixed(), *QUICK),
    "close knots": close_knots,
    "default classes": fitted(with_target(kind=three), *QUICK),
    "two classes": fitted(with_target(big=lambda y: y > 0.5), "--hidden", 5, *BRIEF),
    "sigmoid classes": fitted(with_target(k=three), "--hidden", 0, "--output", "sigmoid", *BRIEF),
    "log and bounds": fitted(
        with_target(y=np.exp),
        *("--hidden", "6,4", "--activation", "relu", "--transform", "log", "--bounds", "0.5,9"),
        *BRIEF,
    ),
    "two targets": fitted(
        with_target(y=lambda y: 1e9 + y, z=lambda y: 1e-9 * y**2),
        *("--target", "y,z", "--hidden", 7, "--activation", "sigmoid", *BRIEF),
    ),
    "built by hand": built_by_hand,
    "imported": imported,
}


def raw_inputs(table, inputs):
    """What an export takes: text for categories, and doubles for all else."""

    def cell(value, kind):
        if kind in ("category", "text"):
            return value or ""
        if kind == "date" and value:
            return datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp()
        return np.nan if value is None else value

    return {x["name"]: [cell(value, x["type"]) for value in table[x["name"]]] for x in inputs}


def assert_same_answers(netling, table, answers, *options):
    """To 1e-4 of each column's spread. `answers` has a list for each column of a prediction."""
    rows = netling.predict(table, *options)
    names = list(rows[0])[len(table) :]
    assert len(names) == len(answers)
    for name, found in zip(names, answers, strict=True):
        expected = [row[name] for row in rows]
        if isinstance(found[0], str):
            assert list(found) == expected
            continue
        expected = np.array([float(x or "nan") for x in expected])
        spread = 0 if np.isnan(expected).all() else np.nanstd(expected)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4 * spread, err_msg=name)
