"""The checks of fit beside R's, their levels under true models, and what they find of planted faults."""

import numpy as np

import irtcore
from tests.checks.references import STORED, TOLERANCES, gaps
from tests.checks.samples import FAULTS, N_ITEMS, PLANTED, TRUE_MODELS, answers, outcomes, under_true_model
from validation.markdown import document, number, table

N_SAMPLES = 300
N_FAULTY_SAMPLES = 40
_COLUMNS = {
    "infit": "Infit",
    "outfit": "Outfit",
    "rmsd": "RMSD",
    "q3": "Q3",
    "c2": "C2",
    "rmsea": "RMSEA",
    "srmsr": "SRMSR",
    "statistic": "DIF",
}
_FAILURES = {"item-misfit": "Infit", "curve-misfit": "RMSD", "dependent-items": "Q3"}


def section() -> str:
    return document(
        "## Checks of fit",
        "The files `tests/reference/checks_*.csv` are simulated with misfit, dependence and DIF in them. "
        "The table gives the largest difference from TAM's infit, outfit and Q3, from CDM's RMSD, and from "
        "mirt's C2, RMSEA, SRMSR and likelihood ratio. They agree if C2 is within 1%, the likelihood ratio "
        "within 0.3, RMSEA and SRMSR within 0.001, the rest within 0.005, and the degrees of freedom are "
        "equal. For `guessing` and `gpcm`, mirt 1.46.1 has wrong derivatives in C2, which lower it by 1.5% "
        "and 4.4% here. Those two rows are against mirt with numerical derivatives. It has no C2 for "
        "booklets or modelled omissions, so `tests/checks` also holds ours to sums over all patterns.",
        table(["File, persons, model, slopes", *_COLUMNS.values(), "Agree"], map(_agreement, STORED)),
        f"Each true model has {N_SAMPLES} samples in two groups: 1,000 persons and {N_ITEMS} items, or 600 "
        "persons and 10 ratings, or the samples of schools above. The table gives how often a test rejects "
        f"at 5%, with a Monte Carlo error of {np.sqrt(0.95 * 0.05 / N_SAMPLES):.1%}, and how often any check "
        "fails. Samples in which C2 has no p-value are left out of its rate.",
        table(
            ["True model", "C2 rejects", "Mean C2 / df", "DIF rejects", "A check fails"],
            map(_level, TRUE_MODELS),
        ),
        f"Each planted fault has {N_FAULTY_SAMPLES} samples of 2,000 persons, fitted by the Rasch model. "
        "C2 and DIF are tests at 5%. The others count only if the check fails and names the item.",
        table(
            ["Fault", "Booklets", "C2", "DIF", *_FAILURES.values()],
            [_power(fault, booklets) for fault in FAULTS for booklets in (False, True)],
        ),
    )


def _agreement(key: str) -> list[str]:
    found = gaps(key)
    cells = [
        "" if name not in found else f"{found[name]:.2%}" if name == "c2" else number(found[name], 4)
        for name in _COLUMNS
    ]
    return [f"`{key}`", *cells, "yes" if all(found[name] <= TOLERANCES[name] for name in found) else "**no**"]


def _level(name: str) -> list[str]:
    whole, dif, ratio, failed = under_true_model(name, range(N_SAMPLES)).T
    tested = whole[np.isfinite(whole)]
    rate = f"{(tested < 0.05).mean():.1%}" if len(tested) else "no p-value"
    return [name, rate, number(np.nanmean(ratio), 2), f"{(dif < 0.05).mean():.1%}", f"{failed.mean():.1%}"]


def _power(fault: str, booklets: bool) -> list[str]:
    found = []
    for seed in range(N_FAULTY_SAMPLES):
        fit = irtcore.fit(answers(seed, 2000, booklets=booklets, **FAULTS[fault]), "ignore")
        naming = {each.kind for each in fit.checks.failures if PLANTED in each}
        found.append([*np.less(outcomes(fit, PLANTED)[:2], 0.05), *(kind in naming for kind in _FAILURES)])
    return [fault, "yes" if booklets else "no", *(f"{share:.0%}" for share in np.mean(found, axis=0))]
