"""FANN's RPROP in single precision, through ctypes."""

import ctypes
import time
from ctypes import c_float, c_uint, c_void_p
from ctypes.util import find_library
from functools import cache
from tempfile import NamedTemporaryFile

import numpy as np

from harness.race import NEVER, Race
from harness.settings import UnavailableError

# From FANN's enumerations.
LINEAR, SIGMOID_SYMMETRIC, TRAIN_RPROP, ERRORFUNC_LINEAR = 0, 5, 2, 0


@cache
def _fann() -> ctypes.CDLL:
    name = find_library("floatfann")
    if name is None:
        raise UnavailableError("FANN is not installed (Debian: libfann-dev)")
    fann = ctypes.CDLL(name)
    fann.fann_create_standard_array.restype = c_void_p
    fann.fann_read_train_from_file.restype = c_void_p
    fann.fann_train_epoch.restype = c_float
    return fann


def _training_data(race: Race) -> c_void_p:
    rows, inputs = race.sample.x.shape
    with NamedTemporaryFile() as file:
        cells = np.column_stack([race.sample.x, race.sample.y])
        np.savetxt(file.name, cells, "%.9g", header=f"{rows} {inputs} 1", comments="")
        return c_void_p(_fann().fann_read_train_from_file(file.name.encode()))


def _network(race: Race, seed: int) -> c_void_p:
    fann = _fann()
    widths = (c_uint * 3)(race.sample.x.shape[1], race.units, 1)
    network = c_void_p(fann.fann_create_standard_array(3, widths))
    fann.fann_set_activation_function_hidden(network, SIGMOID_SYMMETRIC)
    fann.fann_set_activation_function_output(network, LINEAR)
    fann.fann_set_training_algorithm(network, TRAIN_RPROP)
    fann.fann_set_train_error_function(network, ERRORFUNC_LINEAR)
    ctypes.CDLL(None).srand(seed)
    fann.fann_randomize_weights(network, c_float(-1), c_float(1))
    return network


def seconds_to_goal(race: Race, seed: int) -> float:
    race = race.standardised()
    fann, data, network = _fann(), _training_data(race), _network(race, seed)
    try:
        start = time.perf_counter()
        while time.perf_counter() - start < race.limit:
            if fann.fann_train_epoch(network, data) <= race.goal**2:
                return time.perf_counter() - start
        return NEVER
    finally:
        fann.fann_destroy(network)
        fann.fann_destroy_train(data)


def version() -> str:
    return f"FANN ({_fann()._name})"
