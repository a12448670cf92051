"""The system's libfann, through ctypes: the outside answer for `netling import`."""

import ctypes
from ctypes import POINTER, c_float, c_uint, c_void_p
from ctypes.util import find_library

import numpy as np

lib = ctypes.CDLL(find_library("floatfann") or "libfloatfann.so")
for maker in ("standard_array", "shortcut_array", "sparse_array", "from_file"):
    getattr(lib, f"fann_create_{maker}").restype = c_void_p
lib.fann_read_train_from_file.restype = c_void_p
lib.fann_run.restype = POINTER(c_float)


def create(kind, sizes, *first):
    """A network with seeded weights. `kind` is standard, shortcut or sparse."""
    make = getattr(lib, f"fann_create_{kind}_array")
    net = c_void_p(make(*map(c_float, first), len(sizes), (c_uint * len(sizes))(*sizes)))
    ctypes.CDLL(None).srand(1)
    lib.fann_randomize_weights(net, c_float(-1), c_float(1))
    return net


def read_data(path):
    return c_void_p(lib.fann_read_train_from_file(bytes(path)))


def train(net, data, epochs=40):
    for _ in range(epochs):
        lib.fann_train_epoch(net, data)


def run_saved(path, inputs, scaled=False):
    """What FANN gives for each row, once it has read the file back."""
    net = c_void_p(lib.fann_create_from_file(bytes(path)))
    outputs = []
    for row in inputs:
        cells = (c_float * len(row))(*row)
        if scaled:
            lib.fann_scale_input(net, cells)
        found = lib.fann_run(net, cells)
        if scaled:
            lib.fann_descale_output(net, found)
        outputs.append(found[: lib.fann_get_num_output(net)])
    lib.fann_destroy(net)
    return np.array(outputs)
