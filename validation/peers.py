"""Our fits beside other programs' fits of the same files, which are stored in tests/reference."""

import numpy as np

from tests.models.references import QUANTITIES, fit_for, stored
from tests.models.test_references import RATINGS
from validation.markdown import document, number, table

TOLERANCE = 0.01
LOGLIK_TOLERANCE = 0.05
_KINDS = ("Parameters", "Scores", "Standard errors")


def section() -> str:
    return document(
        "## Agreement with TAM and mirt",
        "The files in `tests/reference/` are simulated, and the other programs fitted them on dense grids "
        f"at tight tolerances. Fits agree if the log-likelihoods are within {LOGLIK_TOLERANCE} and all else "
        f"within {TOLERANCE}. The tables give the largest absolute difference of each kind. A fit named "
        "`treatment/slopes` is of `omissions.csv` (2,000 persons, 30 items), and `two_groups` is that file "
        "split in two. `ratings_short.csv` has 1,000 persons and 10 items. `guessing.csv` has 2,000 persons "
        "and 20 three-parameter items, with guessing estimated under its Beta(5, 17) prior or fixed at 0.2. "
        "`graded.csv` has 1,000 persons and 10 graded items.",
        "Against TAM 4.3-25 and sirt 4.2:",
        _fits_table("omissions"),
        "Against R's mirt, whose standard errors, like ours, are from the full information matrix:",
        _fits_table("mirt"),
        "For `guessing/estimated`, mirt was given the three-parameter item as one of the user's own, with "
        "the prior `beta`. Under its prior `expbeta`, version 1.46.1 takes the derivative by g for that by "
        "logit g, which makes the prior about six times too strong.",
        "Rating models, by log-likelihood. For `ratings.csv` (500 persons, two traits of 25 items) no R "
        "package integrates accurately enough, so the reference is a separate program's adaptive "
        "quadrature:",
        _ratings_table(),
    )


def _kind(quantity: str) -> str:
    if "_se" in quantity or quantity.startswith("eap_sd"):
        return "Standard errors"
    return "Scores" if quantity.startswith(("eap", "wml")) else "Parameters"


def _fits_table(name: str) -> str:
    rows = []
    for key, theirs in stored(name).items():
        fit = fit_for(key)
        gaps: dict[str, list[float]] = {}
        for quantity in theirs.keys() - {"loglik"}:
            ours = np.ravel(QUANTITIES[quantity](fit))
            gaps.setdefault(_kind(quantity), []).extend(abs(ours - np.ravel(theirs[quantity])))
        largest = {kind: np.max(own) for kind, own in gaps.items()}
        agree = abs(fit.loglik - theirs["loglik"]) <= LOGLIK_TOLERANCE and all(
            gap <= TOLERANCE for gap in largest.values()
        )
        cells = [number(largest[kind], 4) if kind in largest else "" for kind in _KINDS]
        rows.append([f"`{key}`", number(theirs["loglik"]), number(fit.loglik), *cells, _verdict(agree)])
    return table(("Fit", "Their log-likelihood", "Ours", *_KINDS, "Agree"), rows)


def _ratings_table() -> str:
    rows = []
    for key, (loglik, tolerance, _) in RATINGS.items():
        ours = fit_for(key).loglik
        source = "TAM" if key.startswith("ratings_short") else "adaptive quadrature"
        numbers = number(loglik, 2), number(ours, 2), f"{tolerance:g}"
        rows.append([f"`{key}`", source, *numbers, _verdict(abs(ours - loglik) <= tolerance)])
    return table(("Fit", "Reference", "Its log-likelihood", "Ours", "Tolerance", "Agree"), rows)


def _verdict(agree: bool) -> str:
    return "yes" if agree else "**no**"
