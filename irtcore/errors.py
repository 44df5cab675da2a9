"""The errors that the library raises. Each message names the place, the cause and the remedy.

Where the remedy is an option, the error is raised with a `Message`, which `str(error)` returns.
"""


class DataError(ValueError):
    """The data, or the description of how to read or generate them, cannot be used."""


class ModelError(ValueError):
    """The model is unknown, has a wrong option, or is not identified for these data."""


class Cancelled(Exception):
    """Raised by a progress callback, or the check of `cancellable`, to stop the work that called it."""
