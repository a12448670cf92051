"""netling import: networks that libfann trained and saved."""

import re
from ctypes import c_float

import fann
import numpy as np
import pytest
from samples import numbers

INPUTS = np.random.default_rng(0).uniform(-2, 2, (130, 3)).astype(np.float32).astype(float)
SHAPES = {"layered": ("standard",), "shortcut": ("shortcut",), "sparse": ("sparse", 0.5)}
LINEAR, SIGMOID_SYMMETRIC, ELLIOT = 0, 5, 10


def training_data(netling, inputs=INPUTS, scale=1):
    a, b, c = INPUTS.T
    targets = scale * np.column_stack([(1 + np.sin(a * b)) / 2, np.abs(c) / 2])
    lines = [" ".join(map(str, x)) for pair in zip(inputs, targets, strict=True) for x in pair]
    return fann.read_data(netling.write("pairs.train", "\n".join([f"{len(a)} 3 2", *lines, ""])))


def trained(netling, shape="layered"):
    kind, *rate = SHAPES[shape]
    net = fann.create(kind, [3, 7, 5, 2], *rate)
    fann.train(net, training_data(netling))
    return net


def save(netling, net):
    fann.lib.fann_save(net, bytes(netling.folder / "saved.net"))
    return netling.folder / "saved.net"


def imported_outputs(netling, inputs=INPUTS):
    netling("import", "saved.net", "-o", "model.netling")
    rows = netling.predict({f"x{at + 1}": x for at, x in enumerate(inputs.T)}, "--bare")
    return np.column_stack([numbers(rows, name) for name in rows[0] if name.endswith("_pred")])


def assert_like_fann(netling, net, inputs=INPUTS, scaled=False, unit=1):
    expected = fann.run_saved(save(netling, net), inputs, scaled)
    assert np.abs(imported_outputs(netling, inputs) - expected).max() <= 1e-5 * unit
    return expected


@pytest.mark.parametrize("shape", SHAPES)
def test_a_trained_network_gives_fanns_outputs(netling, shape):
    assert assert_like_fann(netling, trained(netling, shape)).std(axis=0).min() > 0.01


@pytest.mark.parametrize("function", range(18))
def test_every_activation_function(netling, function):
    net = fann.create("standard", [3, 6, 2])
    fann.lib.fann_set_activation_function_hidden(net, function)
    fann.lib.fann_set_activation_steepness_hidden(net, c_float(1.3))
    fann.lib.fann_set_activation_function_output(net, LINEAR)
    assert_like_fann(netling, net)


def test_cascade_training_and_neurons_of_their_own_kinds(netling):
    net = fann.create("shortcut", [3, 2])
    fann.lib.fann_cascadetrain_on_data(net, training_data(netling), 3, 0, c_float(0))
    fann.lib.fann_set_activation_function(net, ELLIOT, fann.lib.fann_get_num_layers(net) - 1, 1)
    assert_like_fann(netling, net)
    assert len(netling.json("show", "model.netling")["networks"][0]["layers"]) == 6


def test_sums_are_held_within_fanns_limit(netling):
    net = fann.create("standard", [3, 2])
    fann.lib.fann_set_activation_function_output(net, LINEAR)
    assert assert_like_fann(netling, net, 1024 * INPUTS, unit=300).max() == 300


def test_scaling_is_part_of_the_model(netling):
    inputs = (INPUTS * [1, 50, 0.1] + [3, 200, 0]).astype(np.float32).astype(float)
    data = training_data(netling, inputs, scale=10)
    net = fann.create("standard", [3, 6, 2])
    fann.lib.fann_set_activation_function_hidden(net, SIGMOID_SYMMETRIC)
    fann.lib.fann_set_activation_function_output(net, LINEAR)
    fann.lib.fann_set_scaling_params(net, data, *map(c_float, [-0.5, 1, 0, 1]))
    fann.lib.fann_scale_train(net, data)
    fann.train(net, data)
    assert assert_like_fann(netling, net, inputs, scaled=True, unit=10).max() > 5


@pytest.mark.parametrize("shape", ["robot", "thyroid", "building"])
def test_fanns_own_samples(netling, real_data, shape):
    path = real_data(f"fann/{shape}.train")
    _, inputs, outputs, *cells = map(float, path.read_text().split())
    rows = np.array(cells).reshape(-1, int(inputs + outputs))[:200, : int(inputs)]
    net = fann.create("standard", [int(inputs), 12, int(outputs)])
    fann.train(net, fann.read_data(path), 10)
    assert_like_fann(netling, net, rows)
    score = netling.json("score", "model.netling", path)
    assert score["rmse"] < 0.5
    assert score["coverage"] is None


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: re.sub(r"(?<!FLO_2)\.", ",", text),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        str.rstrip,
    ],
    ids=["decimal commas", "Windows", "no last line end"],
)
def test_other_spellings_of_the_file(netling, resave):
    path = save(netling, trained(netling))
    expected = imported_outputs(netling)
    netling.write("saved.net", resave(path.read_text()))
    assert (imported_outputs(netling) == expected).all()


def test_columns_can_be_named_and_there_are_no_intervals(netling):
    save(netling, trained(netling))
    assert "--inputs has 2 names" in netling.error("import", "saved.net", "--inputs=a,b", status=2)
    report = netling.json("import", "saved.net", "--inputs", "a,b,c", "--target", "p,q")
    assert report["model"] == "saved.netling"
    netling.write("new.csv", "c,b,a\n1,2,3\n")
    (row,) = netling.rows("predict", "saved.netling", "new.csv")
    assert (row["p_lo"], row["q_hi"], row["outside"]) == ("", "", "0")
    expected = fann.run_saved(netling.folder / "saved.net", [[3, 2, 1]])[0, 1]
    assert float(row["q_pred"]) == pytest.approx(expected, abs=1e-5)
    assert "imported from FANN" in netling("show", "saved.netling").stdout


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("FANN_FLO_2.1", "FANN_FIX_2.0", "fixed-point"),
        (r"layer_sizes=\d", "layer_sizes=999999999", "layer_sizes does not fit"),
        (r"layer_sizes=\d", "layer_sizes=5", "neurons has 63 numbers"),
        (r"\(4, 4,", "(4, 77,", "activation function 77"),
        (r"weight\)=\(0,", "weight)=(20,", "from neuron 20"),
        (r"weight\)=\(0, [^)]*", "weight)=(0, nan", 'holds "nan'),
        (r"(?s).{100}$", "", "cut short|finite number"),
        (r"connections \(", "links (", "no line for connections"),
    ],
)
def test_a_damaged_file_is_explained_and_nothing_is_written(netling, old, new, advice):
    path = save(netling, trained(netling))
    path.write_text(re.sub(old, new, path.read_text(), count=1))
    assert re.search(advice, netling.error("import", "saved.net"))
    assert netling.files() == {"pairs.train", "saved.net"}
