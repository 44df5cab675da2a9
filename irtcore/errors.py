"""The errors that the library raises. Each message names the place, the cause and the remedy.

Where the remedy is an option, the error is raised with a `Message`, which `str(error)` returns.
"""

import re

_ENDLESS = re.compile(r"(?<!\S)(\S{100})\S{300,}")


class DataError(ValueError):
    """The data, or the description of how to read or generate them, cannot be used."""

    def __init__(self, message: str) -> None:
        # A broken file can make a name of any length, which would bury the cause and the remedy.
        super().__init__(_ENDLESS.sub(r"\1…", message) if type(message) is str else message)


class ModelError(ValueError):
    """The model is unknown, has a wrong option, or is not identified for these data."""


class Cancelled(Exception):
    """Raised by a progress callback, or the check of `cancellable`, to stop the work that called it."""
