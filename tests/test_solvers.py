"""What the solvers find, against NumPy, the textbooks and NIST's certified fits."""

import re

import numpy as np
import pytest
import samples
from samples import numbers, rmse

ALL_ROWS = ("--control", 0)


def with_ones(*columns):
    return np.column_stack([*columns, np.ones(len(columns[0]))])


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
def test_lm_with_no_hidden_layer_is_least_squares(netling, weighted):
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 2000)) * [[1], [300], [0.01]] + [[0], [1e4], [5]]
    b += 500 * a
    targets = np.column_stack([2 * a - b / 100 + 50 * c, a * a]) + random.normal(size=(2000, 2))
    weights = random.uniform(0, 3, 2000) if weighted else np.ones(2000)
    table = {"a": a, "b": b, "c": c, "w": weights, "y": targets[:, 0], "z": targets[:, 1]}
    options = ("--weight", "w") if weighted else ("--ignore", "w")
    netling.fit(table, "--target", "y,z", "--hidden", 0, "--solver", "lm", *ALL_ROWS, *options)

    design, roots = with_ones(a, b, c), np.sqrt(weights)[:, None]
    expected = design @ np.linalg.lstsq(design * roots, targets * roots, rcond=None)[0]
    rows = netling.predict(table)
    found = np.column_stack([numbers(rows, "y_pred"), numbers(rows, "z_pred")])
    assert (np.abs(found - expected) / targets.std(axis=0)).max() < 1e-3


def test_lm_with_no_hidden_layer_on_two_classes_is_logistic_regression(netling):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 400))
    y = (a - 2 * b + random.logistic(size=400) > 0).astype(int)
    netling.fit({"a": a, "b": b, "y": y}, "--hidden", 0, "--solver", "lm", *ALL_ROWS)

    design, coefficients = with_ones(a, b), np.zeros(3)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-design @ coefficients))
        hessian = design.T * (chance * (1 - chance)) @ design
        coefficients += np.linalg.solve(hessian, design.T @ (y - chance))
    assert numbers(netling.predict({"a": a, "b": b}), "p_1") == pytest.approx(chance, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_bayes_is_nearer_the_sine_than_the_noise_is(netling, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(-np.pi, np.pi, 100)
    noise = random.normal(0, 0.2, 100)
    table = {"x": x, "y": np.sin(x) + noise}
    report = netling.fit(table, "--hidden", 40, "--solver", "bayes", *ALL_ROWS)
    grid = np.linspace(x.min(), x.max(), 200)
    assert rmse(numbers(netling.predict({"x": grid}), "y_pred"), np.sin(grid)) < noise.std() / 2
    assert 3 < report["effective_weights"] < 30 < report["networks"][0]["weights"]


@pytest.mark.parametrize(("name", "units"), [("Hahn1", 6), ("Gauss3", 8), ("Thurber", 4)])
def test_lm_matches_the_certified_residuals_of_nist(netling, real_data, name, units):
    path = real_data(f"wild/{name}.dat")
    certified = float(re.search(r"Residual Standard Deviation: +(\S+)", path.read_text())[1])
    report = netling.json("fit", path, "--hidden", units, "--solver", "lm", *ALL_ROWS)
    rows, weights = report["rows"], report["networks"][0]["weights"]
    assert weights <= rows / 2
    assert report["train"]["rmse"] * np.sqrt(rows / (rows - weights)) < 1.1 * certified


@pytest.mark.parametrize("control", [0, 0.2, "control.csv"])
def test_a_table_too_large_to_copy_gives_the_same_weights(netling, control):
    random = np.random.default_rng(0)
    a, b, w = random.uniform(0.1, 2, (3, 700))
    kind = random.integers(60, size=700)
    table = {"a": a, "b": [None, *b[1:]], "kind": [f"k{n}" for n in kind], "w": w}
    table["y"] = np.sin(3 * a) * b + kind / 60
    netling.write("control.csv", {name: cells[:99] for name, cells in table.items()})
    small = netling.write("small.csv", table)
    # Rows with no target take no part in the fit, but a copy would need room for them.
    netling.write("large.csv", small.read_text() + "1,1,k0,1,\n" * 40_000)
    options = (
        "--hidden",
        3,
        "--solver",
        "lm",
        "--epochs",
        4,
        "--weight",
        "w",
        "--control",
        control,
    )
    netling("fit", "small.csv", "-o", "small.netling", *options, "--threads", 1)
    netling("fit", "large.csv", "-o", "large.netling", *options, "--threads", 3)
    assert netling.weights("large.netling").tobytes() == netling.weights("small.netling").tobytes()


def test_lm_is_not_misled_where_a_few_rows_hold_most_of_the_curvature(netling):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 6000))
    table = {"a": a, "b": b, "y": (np.sin(3 * a) > b).astype(int)}
    options = ("--hidden", 6, "--solver", "lm", "--epochs", 200, "--restarts", 4, *ALL_ROWS)
    assert netling.fit(table, *options)["train"]["log_loss"] < 5e-5


def sigmoid(sums):
    return 1 / (1 + np.exp(-sums))


CLASSIC = (
    *("--hidden", 2, "--activation", "sigmoid", "--output", "sigmoid", "--scale", "none"),
    *("--solver", "sgd", "--batch", 1),
)


def classic_weights(netling, *options):
    """The hidden and the output layer's weights after a fit to XOR, each with its biases last."""
    netling.fit(samples.XOR, *CLASSIC, *options)
    flat = netling.weights("model.netling").astype(float)
    return [np.column_stack([flat[3:7].reshape(2, 2), flat[:2]]), np.append(flat[7:], flat[2])]


@pytest.mark.parametrize("flat_spot", [0, 0.1])
def test_sgd_row_by_row_is_the_backpropagation_of_the_textbooks(netling, flat_spot):
    lower, upper = classic_weights(netling, "--epochs", 1, "--rate", 1e-12)
    lower_change = upper_change = 0
    for a, b, target in 20 * list(zip(*samples.XOR.values(), strict=True)):
        inputs = np.array([a, b, 1])
        hidden = sigmoid(lower @ inputs)
        output = sigmoid(upper @ [*hidden, 1])
        delta = (target - output) * (output * (1 - output) + flat_spot)
        deltas = delta * upper[:2] * (hidden * (1 - hidden) + flat_spot)
        upper_change = 0.5 * delta * np.append(hidden, 1) + 0.8 * upper_change
        lower_change = 0.5 * np.outer(deltas, inputs) + 0.8 * lower_change
        lower, upper = lower + lower_change, upper + upper_change

    options = ("--epochs", 20, "--rate", 0.5, "--momentum", 0.8, "--flat-spot", flat_spot)
    found = classic_weights(netling, *options, "--no-shuffle")
    assert found[0] == pytest.approx(lower, abs=1e-4)
    assert found[1] == pytest.approx(upper, abs=1e-4)
    assert classic_weights(netling, *options)[1] != pytest.approx(upper, abs=1e-3)


def test_xor_needs_a_hidden_layer(netling):
    options = (*CLASSIC, "--rate", 0.5, "--goal", 0.1, "--restarts", 3)
    assert netling.fit(samples.XOR, *options)["stopped"] == "goal"
    assert netling.fit(samples.XOR, *options, "--hidden", 0)["stopped"] == "epochs"


@pytest.mark.parametrize(
    ("options", "solver"),
    [
        (("--hidden", 6), "lm"),
        (("--hidden", "64,64"), "adam"),
        (("--hidden", 6, "--activation", "relu"), "adam"),
        (("--hidden", 6, "--batch", 8), "adam"),
    ],
)
def test_a_solver_is_picked_and_named(fitted, options, solver):
    result = fitted("fit", "train.csv", "--epochs", 2, *options)
    assert f"({solver}) for this network" in result.stderr
    assert f"trained by {solver}." in result.stdout


@pytest.mark.parametrize("solver", ["lm", "bayes"])
def test_a_network_too_large_for_lm_is_refused_with_a_solver_that_fits(fitted, solver):
    options = ("fit", "train.csv", "--hidden", "2000,2000", "--epochs", 1, "--solver")
    message = fitted.error(*options, solver, status=2)
    assert re.search(r"need [\d.]+ GB of memory.*--solver lbfgs or adam", message)
    assert fitted.files() == {"train.csv", "model.netling"}


def test_adam_learns_from_the_start_of_an_endless_schedule(fitted):
    options = ("--hidden", 8, "--solver", "adam", "--epochs", 10**9, "--goal", 2 * samples.NOISE)
    report = fitted.json("fit", "train.csv", *options)
    assert report["stopped"] == "goal"
    assert report["epochs"] < 500
