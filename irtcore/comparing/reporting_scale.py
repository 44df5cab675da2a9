"""The units in which results are published, and numbers worded in them."""

import math
from dataclasses import dataclass

import numpy as np

from irtcore.errors import ModelError
from irtcore.intervals import Z_95
from irtcore.wording import signed


@dataclass(frozen=True)
class ReportingScale:
    """The mean and SD of all persons under the baseline, and the cuts between levels, from the lowest."""

    mean: float = 500.0
    sd: float = 100.0
    cuts: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        try:
            mean, sd, cuts = float(self.mean), float(self.sd), np.unique(np.asarray(self.cuts, float))
        except (TypeError, ValueError) as error:
            raise ModelError("The mean, SD and cuts of a reporting scale must be numbers.") from error
        if not (np.isfinite([mean, sd, *cuts]).all() and sd > 0):
            raise ModelError(
                f"A reporting scale needs finite numbers and an SD above 0, such as mean 500 and SD 100. "
                f"This one has mean {mean:g} and SD {sd:g}."
            )
        for name, value in (("mean", mean), ("sd", sd), ("cuts", tuple(cuts.tolist()))):
            object.__setattr__(self, name, value)

    @property
    def unit(self) -> str:
        return "SDs" if self.sd == 1 else "points"

    @property
    def digits(self) -> int:
        """The decimals that show a thousandth of an SD."""
        return max(0, 3 - math.floor(math.log10(self.sd)))

    @property
    def above(self) -> dict[str, float]:
        """The cuts, by the names of their columns."""
        return {f"above_{cut:.12g}": cut for cut in self.cuts}


def with_sign(value: float, digits: int) -> str:
    return "+" * bool(round(value, digits) > 0) + signed(value, digits)


def with_interval(change: float, error: float, digits: int, unit: str = "") -> str:
    """Return "+3.1 points (95% interval +1.0 to +5.2)"."""
    text = f"{with_sign(change, digits)} {unit}".rstrip()
    if not np.isfinite(error):
        return f"{text} (with no standard error)"
    low, high = (with_sign(change + side * Z_95 * error, digits) for side in (-1, 1))
    return f"{text} (95% interval {low} to {high})"
