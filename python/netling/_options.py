"""Python values as the library's options, and hearing from the library while it works."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from netling._errors import OptionError
from netling._library import CProgress, Handle, c_text, call, in_python_terms, lib, option_table
from netling._progress import Display

FLAG, INTEGER, NUMBER, CHOICE, TEXT, LIST, INPUT, OUTPUT = range(8)

# The context that the library also passes is of no use here.
_Watcher = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.POINTER(CProgress))


def _text(value: object) -> str:
    if value is None:  # one end of `bounds`
        return ""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return ",".join(f"{name}={_text(item)}" for name, item in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_text, value))
    return str(value)


def option_text(name: str, value: object) -> str:
    """What the command line would be given, or nothing for an option that is left alone."""
    if name not in option_table():
        raise OptionError(f"there is no option `{name}`")
    if isinstance(value, bool | np.bool_) and name != "toward":  # there it is a class
        return "yes" if value else "" if option_table()[name].type == FLAG else "no"
    if name == "hidden" and isinstance(value, tuple | list) and not value:
        return "0"
    if name == "within" and isinstance(value, Mapping):
        return _text({column: ":".join(map(_text, ends)) for column, ends in value.items()})
    if name in ("inputs", "ignore", "categorical", "group") and 0 in np.ravel(
        np.array(value, object)
    ):
        raise OptionError(f"`{name}` counts columns from 1, as the command line does, not from 0")
    return _text(value)


def option_value(name: str, text: str) -> object:
    """The reverse, for the options that a model file holds."""
    kind = option_table()[name].type
    if kind in (INTEGER, NUMBER) or name == "control":
        return int(float(text)) if kind == INTEGER else float(text)
    if name == "hidden" and text.replace(",", "").isdecimal() and text != "0":
        return tuple(map(int, text.split(",")))
    return text == "yes" if kind == FLAG else text


class Options(Handle):
    def __init__(self, values: Mapping[str, object]) -> None:
        super().__init__(call(lib.netling_options_new), lib.netling_options_free)
        for name, value in values.items():
            self.set(name, value)

    def set(self, name: str, value: object) -> None:
        """Adds to a list, and replaces anything else."""
        if text := option_text(name, value):
            call(lib.netling_options_set, self, option_table()[name].name, c_text(text))


def _listen(
    hear: Callable[[CProgress], None], raised: list[BaseException]
) -> Generator[bool, Any, None]:
    """Python runs a signal's handler on entering a function, before any `try` in it, and ctypes
    would drop the KeyboardInterrupt. A generator is resumed inside its `try`."""
    while True:
        try:
            while True:
                hear((yield not raised).contents)
        except GeneratorExit:
            return
        except BaseException as exception:
            raised.append(exception)


@contextmanager
def watched(
    values: Mapping[str, object], verbose: bool = False, notes: list[str] | None = None
) -> Iterator[Options]:
    """Options for a call that Ctrl-C can stop. Its notes are added to `notes`."""
    options = Options(values)
    # Only the main thread gets signals, and listening means waiting for the GIL.
    if not verbose and notes is None and threading.current_thread() is not threading.main_thread():
        yield options
        return
    display = Display(sys.stderr, verbose)

    def hear(progress: CProgress) -> None:
        if not progress.note:
            display.progress(progress)
            return
        note = in_python_terms(progress.note)
        display.note(note)
        if notes is not None:
            notes.append(note)

    raised: list[BaseException] = []
    listener = _listen(hear, raised)
    next(listener)
    watcher = _Watcher(listener.send)
    lib.netling_options_watch(options, watcher, None)
    try:
        yield options
    finally:
        display.clear()
        if raised:
            raise raised[0] from None
