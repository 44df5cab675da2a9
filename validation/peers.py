"""Our fits beside other programs' fits of the same files, which are stored in tests/reference."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import irtcore
from validation.markdown import document, number, table
from validation.runs import REFERENCE

TOLERANCE = 0.01
LOGLIK_TOLERANCE = 0.05


def _first_ten(method: str, column: str) -> Callable[[irtcore.Fit], Any]:
    return lambda fit: fit.scores(method)[column].iloc[:10]


def _residual_variance(fit: irtcore.Fit) -> float:
    rates = (fit.data.values >= 0).mean(axis=1)
    return fit.covariance.iloc[0, 0] - fit.coefficients["ability"].iloc[-1] ** 2 * rates.var()


_QUANTITIES: Mapping[str, tuple[str, Callable[[irtcore.Fit], Any]]] = {
    "difficulty": ("Items", lambda fit: fit.items["difficulty"]),
    "discrimination": ("Items", lambda fit: fit.items["discrimination"]),
    "variance": ("Latent distribution", lambda fit: fit.covariance.iloc[0, 0]),
    "correlation": ("Latent distribution", lambda fit: fit.correlation.iloc[0, 1]),
    "slope_on_response_rate": ("Latent distribution", lambda fit: fit.coefficients["ability"].iloc[-1]),
    "residual_variance": ("Latent distribution", _residual_variance),
    "eap_first_10": ("Scores", _first_ten("eap", "ability")),
    "wml_first_10": ("Scores", _first_ten("wml", "ability")),
    "eap_reliability": ("Scores", lambda fit: fit.reliability().iloc[0]),
    "eap_sd_first_10": ("Standard errors", _first_ten("eap", "ability_se")),
    "wml_se_first_10": ("Standard errors", _first_ten("wml", "ability_se")),
    "difficulty_se": ("Standard errors", lambda fit: fit.item_errors["difficulty"]),
    "discrimination_se": ("Standard errors", lambda fit: fit.item_errors["discrimination"]),
}
_KINDS = tuple(dict.fromkeys(kind for kind, _ in _QUANTITIES.values()))

# File, model, where the reference is from, its log-likelihood, and how close ours must be.
_RATINGS = (
    ("ratings_short", "pcm", "TAM", -12248.48, 0.05),
    ("ratings_short", "mpcm", "TAM", -12089.41, 0.05),
    ("ratings", "pcm", "adaptive quadrature", -30331.62, 0.05),
    ("ratings", "mpcm", "adaptive quadrature", -29475.48, 0.2),
    ("ratings", "random-threshold", "adaptive quadrature", -29747.0, 2.0),
    ("ratings", "category-preference", "adaptive quadrature", -29473.0, 2.0),
)


def section() -> str:
    return document(
        "## Agreement with TAM and mirt",
        "The files in `tests/reference/` are simulated. The other programs' fits were made on dense grids "
        f"at tight tolerances. Fits agree if the log-likelihoods are within {LOGLIK_TOLERANCE} and all else "
        f"within {TOLERANCE}. The tables give the largest absolute difference of each kind.",
        "`omissions.csv` (2,000 persons, 30 items) against TAM 4.3-25 and sirt 4.2:",
        omissions_table("omissions.json"),
        "Against R's mirt, whose standard errors are also from the full information matrix:",
        omissions_table("mirt.json"),
        "`ratings_short.csv` (1,000 persons, 10 items) and `ratings.csv` (500 persons, two traits of 25 "
        "items). For the larger file no R package integrates accurately enough, so the reference is a "
        "separate program's adaptive quadrature:",
        ratings_table(),
    )


def omissions_table(name: str) -> str:
    data = irtcore.read_responses(REFERENCE / "omissions.csv")
    rows = []
    for key, theirs in json.loads((REFERENCE / name).read_text()).items():
        model, slopes = key.split("/")
        fit = irtcore.fit(data, model, slopes=slopes)
        largest = differences(fit, theirs)
        agree = abs(fit.loglik - theirs["loglik"]) <= LOGLIK_TOLERANCE and all(
            one <= TOLERANCE for one in largest.values()
        )
        cells = [number(largest[kind], 4) if kind in largest else "" for kind in _KINDS]
        rows.append(
            [
                f"`{model}`, {slopes} slopes",
                number(theirs["loglik"]),
                number(fit.loglik),
                *cells,
                _verdict(agree),
            ]
        )
    return table(("Fit", "Their log-likelihood", "Ours", *_KINDS, "Agree"), rows)


def differences(fit: irtcore.Fit, theirs: Mapping[str, Any]) -> dict[str, float]:
    largest: dict[str, float] = {}
    for name in theirs.keys() - {"loglik"}:
        kind, ours = _QUANTITIES[name]
        largest[kind] = np.max(
            [largest.get(kind, 0), np.abs(np.subtract(np.asarray(ours(fit)), theirs[name])).max()]
        )
    return largest


def ratings_table() -> str:
    rows = []
    for file, model, source, loglik, tolerance in _RATINGS:
        scales = {"a": "a*", "b": "b*"} if file == "ratings" else None
        data = irtcore.read_responses(REFERENCE / f"{file}.csv", scales=scales, reverse="*r")
        ours = irtcore.fit(data, model).loglik
        numbers = number(loglik, 2), number(ours, 2), f"{tolerance:g}"
        rows.append(
            [f"`{file}.csv`", f"`{model}`", source, *numbers, _verdict(abs(ours - loglik) <= tolerance)]
        )
    return table(("File", "Model", "Reference", "Its log-likelihood", "Ours", "Tolerance", "Agree"), rows)


def _verdict(agree: bool) -> str:
    return "yes" if agree else "**no**"
