"""Reading a number as a student types it."""

import math
import re

THOUSANDS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?%?$"
"""A comma groups thousands here. Anywhere else it is a decimal comma."""


def typed_number(typed: str) -> float:
    """Read 0.25, 0,25, 25% or 2,000. Anything else is NaN."""
    plain = "".join(typed.split()).replace("−", "-")
    plain = plain.replace(",", "" if re.match(THOUSANDS, plain) else ".")
    try:
        return float(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
    except ValueError:
        return math.nan
