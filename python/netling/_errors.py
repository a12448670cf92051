"""What Netling raises and warns of. Trouble with a file is an OSError."""


class Error(Exception):
    """Netling refused or failed. `file`, `row` (from 1) and `column` give the place, if any."""

    __module__ = "netling"
    file: str | None = None
    row: int | None = None
    column: str | None = None


class OptionError(Error, ValueError):
    """An unknown option, a value out of range, or options that conflict."""

    __module__ = "netling"


class DataError(Error, ValueError):
    """A table or a model file that cannot be used."""

    __module__ = "netling"


class DivergedError(Error, ArithmeticError):
    """Training ran away."""

    __module__ = "netling"


class DataWarning(UserWarning):
    """A fit left out some columns or rows."""

    __module__ = "netling"


class NotFittedError(Error, ValueError, AttributeError):
    """An estimator has no model yet. Where scikit-learn is in use, its own is raised instead."""
