"""A cached property that holds no lock.

Python 3.11's has one lock for all instances of a class, so one visitor's slow result would hold up
everyone's.
"""

import functools
from contextlib import nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()
