"""Exports in ONNX Runtime, and both directions from Python."""

import runpy
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import ROOT, plots

import netling

sys.path.append(str(ROOT / "tests"))
import exported
import fann

Program = runpy.run_path(ROOT / "tests" / "conftest.py")["Netling"]


def run_onnx(path, columns):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    answers = session.run(None, {name: np.array(x) for name, x in columns.items()})
    return dict(zip((x.name for x in session.get_outputs()), answers, strict=True))


@pytest.mark.parametrize("kind", exported.MODELS)
def test_onnx_runtime_answers_as_predict_does(kind):
    program = Program(Path.cwd())
    table = exported.MODELS[kind](program)
    report = program.json("export", "model.netling", "-o", "model.onnx")
    answers = run_onnx("model.onnx", exported.raw_inputs(table, report["inputs"]))
    assert list(answers) == report["outputs"]
    exported.assert_same_answers(program, table, list(answers.values()))


def test_an_estimator_exports_itself(model):
    X, y = plots(50, seed=1)
    assert model.export("model.onnx", bare=True)["outputs"] == ["y_pred"]
    answers = run_onnx("model.onnx", X.to_dict("list"))
    np.testing.assert_allclose(answers["y_pred"], model.predict(X), atol=1e-4 * y.std())
    assert model.export(Path("crop.c"))["prefix"] == "crop"
    with pytest.raises(netling.OptionError, match=r"\.onnx or \.c"):
        model.export("model.pmml")


def test_an_imported_network_predicts_and_learns_on():
    net = fann.create("sparse", [2, 8, 1], 0.7)
    fann.lib.fann_set_activation_function_hidden(net, 11)
    fann.lib.fann_save(net, b"saved.net")
    X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    model = netling.import_model("saved.net")
    np.testing.assert_allclose(model.predict(X), fann.run_saved(b"saved.net", X)[:, 0], atol=1e-5)

    y = 0.5 + 0.3 * X[:, 0]
    model.set_params(epochs=100, rate=0.02)
    assert model.score(X, y) < 0.5
    assert model.partial_fit(X, y).score(X, y) > 0.98
    named = netling.import_model("saved.net", inputs=["a", "b"], target="c")
    assert (named.model_.inputs, named.model_.targets) == (["a", "b"], ["c"])
