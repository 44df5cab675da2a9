"""Who comes top: how much of the top tenth goes to the persons with the strongest style."""

import numpy as np

from irtcore.arrays import Floats

__all__ = ["top_share"]

TOP, STRONGEST = 1 / 10, 1 / 3
_TIE = 1e-7


def _membership(values: Floats, share: float) -> Floats:
    """Return 1 for the persons in the highest `share` and 0 for the rest. Those tied at the cut share it."""
    places = share * len(values)
    cut = np.sort(values)[-int(np.ceil(places))]
    above, tied = values > cut + _TIE, abs(values - cut) <= _TIE
    return above + tied * (places - above.sum()) / tied.sum()


def top_share(traits: Floats, styles: Floats) -> float:
    """Return the share of the top tenth in `traits` that belongs to the highest third in `styles`.

    It is about a third if the two are unrelated. Persons without a trait are left out. Ties are common, since
    all who give the highest answers get the same estimate, and are shared out evenly.

    >>> top_share(styles["pcm"].scores()["A"].to_numpy(), ratings.persons["ers"].to_numpy())
    """
    known = np.isfinite(traits)
    if not known.any():
        return np.nan
    top = _membership(traits[known], TOP)
    return float(top @ _membership(styles[known], STRONGEST) / top.sum())
