"""The model file, read with NumPy alone by the rules in docs/model-format.md."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from samples import blanked, numbers, plots

STORED = Path(__file__).parent / "stored"
# Each stored snapshot is from epoch 4 of 8. Its run, left alone, ended with these training and
# control errors, which a resumed one reaches only with all of the solver's state.
LAST_ERRORS = {
    "adam": (0.373989, 0.413249),
    "sgd": (0.351744, 0.394244),
    "rprop": (0.639578, 0.588749),
    "lbfgs": (0.263709, 0.199544),
    "lm": (0.069462, 0.113371),
    "bayes": (0.082057, 0.120442),
}
TYPES = {"F32": "<f4", "F64": "<f8"}
ACTIVATIONS = {
    "linear": lambda x: x,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "silu": lambda x: x / (1 + np.exp(-x)),
}


def read(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    metadata = header.pop("__metadata__")
    checksum = metadata["crc32"].encode()
    assert zlib.crc32(content.split(checksum, 1)[1]) == int(checksum, 16)
    arrays = {
        name: np.frombuffer(content[start:][slice(*entry["data_offsets"])], TYPES[entry["dtype"]])
        for name, entry in header.items()
    }
    return json.loads(metadata["model"]), arrays


def encode(model, arrays, row):
    dense, positions = [], []
    for index, feature in enumerate(model["encoding"]["features"]):
        column = model["schema"][feature["column"]]
        cell, kind, table = row[column["name"]], feature["kind"], arrays.get(f"feature.{index}")
        level = column["levels"].index(cell) if cell in column.get("levels", ()) else None
        if kind == "number":
            z = feature["missing"]
            if cell is not None:
                z = (cell - feature["centre"]) * feature["scale"]
            dense.append(z / np.hypot(1, z / feature["limit"]) if feature["limit"] else z)
        elif kind == "level":
            dense.append(feature["missing"] if level is None else level == feature["level"])
        elif kind == "missing":
            dense.append(cell is None)
        elif kind == "rank":
            positions.append(np.interp(dense[-1], table, np.arange(len(table))))
        else:
            positions.append(0 if level is None else table[level])
    return np.array(dense + positions, float)


def run(member, weights, features):
    sizes = [layer["size"] for layer in member["layers"]]
    units = sizes[member["lookup_layer"]] if member["lookups"] else 0
    lengths = [sizes[source] * sizes[to] for source, to in member["connections"]]
    lengths.append(-sum(sizes[1:] + lengths) % 16)
    lengths += [entries * units for _, entries, _ in member["lookups"]]
    parts = iter(np.split(weights.astype(float), np.cumsum(sizes[1:] + lengths)))
    sums = [features[: sizes[0]], *(next(parts) for _ in sizes[1:])]
    matrices = [next(parts).reshape(sizes[to], -1) for _, to in member["connections"]]
    next(parts)  # the padding
    for feature, entries, scale in member["lookups"]:
        table = next(parts).reshape(entries, units)
        nearness = np.maximum(1 - abs(np.arange(entries) - features[feature] * scale), 0)
        sums[member["lookup_layer"]] += nearness @ table
    for (source, to), matrix in zip(member["connections"], matrices, strict=True):
        sums[to] += matrix @ ACTIVATIONS[member["layers"][source]["activation"]](sums[source])
    return sums[-1][0]


def predict(path, table):
    model, arrays = read(path)
    outputs = []
    for cells in zip(*table.values(), strict=True):
        features = encode(model, arrays, dict(zip(table, cells, strict=True)))
        outputs.append(
            sum(
                member["share"] * run(member, arrays[f"member.{index}"], features)
                for index, member in enumerate(model["members"])
            )
        )
    return model["targets"][0]["centre"] + model["targets"][0]["scale"] * np.array(outputs)


def mixed(rows, seed):
    table = plots(rows, seed)
    site = np.random.default_rng(seed).integers(0, 40 + seed, rows)
    extra = {"a": blanked(table["a"], range(0, rows, 9)), "y": table["y"] + site % 3}
    return {"site": [f"s{number}" for number in site], **table, **extra}


@pytest.mark.parametrize("options", [("--folds", 2), ("--hidden", "5,3", "--epochs", 5)])
def test_numpy_gets_the_same_predictions_from_the_file(netling, options):
    netling.fit(mixed(700, 0), *options)
    new = mixed(100, 5)
    expected = predict(netling.folder / "model.netling", new)
    assert numbers(netling.predict(new), "y_pred") == pytest.approx(expected, abs=1e-4)


def test_a_model_of_format_1_still_opens_and_predicts(netling):
    new = mixed(100, 5)
    netling.write("new.csv", new)
    rows = netling.rows("predict", STORED / "format-1.netling", "new.csv")
    expected = predict(STORED / "format-1.netling", new)
    assert numbers(rows, "y_pred") == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("solver", LAST_ERRORS)
def test_a_snapshot_of_format_1_still_predicts_and_resumes(netling, solver):
    snapshot, table = STORED / f"format-1-snapshot-{solver}.netling", STORED / "snapshot-rows.csv"
    rows = netling.rows("predict", snapshot, table)
    expected = predict(snapshot, {"a": numbers(rows, "a"), "soil": [row["soil"] for row in rows]})
    assert numbers(rows, "y_pred") == pytest.approx(expected, abs=1e-4)

    netling("fit", table, "--resume", snapshot, "--history", "history.csv", "-o", "model.netling")
    history = np.loadtxt(netling.folder / "history.csv", delimiter=",", skiprows=1)
    assert history[:4, 1:].ravel() == pytest.approx(read(snapshot)[1]["state.history"])
    assert history[-1] == pytest.approx([8, *LAST_ERRORS[solver]], rel=1e-3)


def version(path):
    return json.JSONDecoder().raw_decode(path.read_bytes()[8:].decode("latin-1"))[0][
        "__metadata__"
    ]["version"]


@pytest.mark.parametrize(
    ("options", "expected"), [((), "1"), (("--lags", 2), "2"), (("--recurrent",), "2")]
)
def test_only_new_kinds_of_model_have_the_new_version(netling, options, expected):
    netling.fit(plots(40), "--hidden", 2, "--epochs", 1, *options)
    assert version(netling.folder / "model.netling") == expected


def test_stored_rules_still_open_and_predict(netling):
    assert version(STORED / "format-2-rules.netling") == "2"
    netling.write("new.csv", {"temperature": [14], "depth": [80]})
    rows = netling.rows("predict", STORED / "format-2-rules.netling", "new.csv")
    assert numbers(rows, "quality_pred") == pytest.approx([(60 + 100 + 100) / 3])


@pytest.mark.parametrize("kind", ["lags", "recurrent"])
def test_a_stored_series_still_opens_and_forecasts(netling, kind):
    """Both were fitted to this wave, from t = 0 to 199."""
    wave = 10 + np.sin(np.arange(305) / 2)
    netling.write("past.csv", {"t": range(300), "y": wave[:300]})
    rows = netling.rows("forecast", STORED / f"format-2-{kind}.netling", "past.csv", "--steps", 5)
    assert numbers(rows, "t").tolist() == [300, 301, 302, 303, 304]
    assert numbers(rows, "y_pred") == pytest.approx(wave[300:], abs=0.1)
