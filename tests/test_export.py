"""netling export to C. python/tests/test_exchange.py runs the same models in ONNX Runtime."""

import ctypes
import subprocess
from ctypes import c_char_p, c_double

import pytest
from exported import MODELS, assert_same_answers, raw_inputs

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-Wconversion", "-Wdouble-promotion"]


def compile_c(netling, *arguments):
    subprocess.run(["cc", "-std=c99", *STRICT, *arguments, "-lm"], cwd=netling.folder, check=True)


def names_in(library, symbol):
    first = ctypes.pointer(c_char_p.in_dll(library, symbol))
    names = []
    while first[len(names)] is not None:
        names.append(first[len(names)].decode())
    return names


def run_c(netling, table, *options):
    report = netling.json("export", "model.netling", "-o", "2 soils.c", *options)
    assert report["prefix"] == "model_2_soils"
    compile_c(netling, "-O1", "-shared", "-fPIC", "2 soils.c", "-o", "model.so")
    library = ctypes.CDLL(netling.folder / "model.so")
    category = library.model_2_soils_category
    category.restype = c_double
    inputs = raw_inputs(table, report["inputs"])
    assert names_in(library, "model_2_soils_input_names") == list(inputs)
    assert names_in(library, "model_2_soils_output_names") == report["outputs"]

    rows = []
    for row in zip(*inputs.values(), strict=True):
        cells = [category(at, x.encode()) if isinstance(x, str) else x for at, x in enumerate(row)]
        rows.append((c_double * len(report["outputs"]))())
        library.model_2_soils_predict((c_double * len(cells))(*cells), rows[-1])
    columns = [list(x) for x in zip(*rows, strict=True)]
    if classes := names_in(library, "model_2_soils_classes"):
        columns[0] = [classes[int(x)] if x >= 0 else "" for x in columns[0]]
    return columns


@pytest.mark.optimised
@pytest.mark.parametrize("kind", MODELS)
def test_the_c_file_answers_as_predict_does(netling, kind):
    table = MODELS[kind](netling)
    assert_same_answers(netling, table, run_c(netling, table))


def test_bare_leaves_out_the_interval_and_the_flag(fitted):
    table = {"a": [0.1, -0.7], "b": [0.5, None], "soil": ["clay", "sand"]}
    assert_same_answers(fitted, table, run_c(fitted, table, "--bare"), "--bare")
    assert fitted.json("export", "model.netling", "-o", "m.onnx", "--bare")["outputs"] == ["y_pred"]


@pytest.mark.optimised
def test_the_file_is_its_own_header(fitted):
    fitted("export", "model.netling", "-o", "crop.c")
    fitted.write(
        "main.c",
        """#define NETLING_DECLARATIONS_ONLY
        #include "crop.c"
        #include <stdio.h>
        int main(void) {
            double row[crop_inputs] = {0.5, 0, crop_category(2, "clay")}, answer[crop_outputs];
            crop_predict(row, answer);
            printf("%f", answer[0]);
        }\n""",
    )
    compile_c(fitted, "main.c", "crop.c", "-o", "main")
    assert float(subprocess.check_output(fitted.folder / "main")) == pytest.approx(1.84, abs=0.2)


@pytest.mark.parametrize("output", [(), ("-o", "model.txt"), ("-o", "model.netling")])
def test_the_output_must_name_a_format(fitted, output):
    before = fitted.files()
    fitted.error("export", "model.netling", *output, status=2)
    assert fitted.files() == before
