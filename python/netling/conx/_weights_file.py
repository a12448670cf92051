"""Reading the numbers of a Conx weights file, in any of its forms."""

import math
import pickletools

from netling.conx._parts import NetworkError

_NUMBERS = {"FLOAT", "BINFLOAT", "INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1"}
_LIST = {"PROTO", "FRAME", "MARK", "LIST", "EMPTY_LIST", "APPEND", "APPENDS", "STOP"}
_MEMOS = {"PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE"}


def _unpickle(content: bytes) -> list[float]:
    """Only reads the instructions of a pickle, since following them could run anything."""
    numbers = []
    for instruction, value, _ in pickletools.genops(content):
        if instruction.name in _NUMBERS and value is not None:
            numbers.append(float(value))
        elif instruction.name not in _LIST | _MEMOS:
            raise ValueError("this pickle holds more than a flat list of numbers")
    return numbers


def read_weights(content: bytes, name: str) -> list[float]:
    lines = (line.partition(b"#")[0] for line in content.splitlines())
    try:
        if content.startswith((b"(", b"]", b"\x80")):
            numbers = _unpickle(content)
        else:
            numbers = [float(word) for line in lines for word in line.split()]
    except (ValueError, OverflowError) as error:
        raise NetworkError(f"{name} is not a weights file: {error}") from None
    if not all(map(math.isfinite, numbers)):
        raise NetworkError(f"{name} holds a weight that is not a finite number")
    return numbers
