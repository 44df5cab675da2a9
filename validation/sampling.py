"""Whether intervals cover in samples of schools, and whether a small group's errors are of the right size."""

import numpy as np

import irtcore
from tests.models.cluster_samples import N_ITEMS, coverage, small_group_sample
from validation.markdown import document, number, table

N_SAMPLES = 300
N_SMALL_SAMPLES = 200
_DESIGNS = {"cluster": "`cluster`", "jackknife": "`jackknife` zones", "none": "Weights alone"}


def section() -> str:
    rows = [
        [
            _DESIGNS.get(kind, f"Stored: {kind}"),
            *(f"{part.mean():.1%}" for part in np.split(covered, [N_ITEMS, N_ITEMS + 1], axis=1)),
        ]
        for kind, covered in coverage(range(N_SAMPLES)).items()
    ]
    return document(
        "## Standard errors in cluster samples",
        f"Each of {N_SAMPLES} samples has 120 schools of 10 pupils in two groups, with unequal weights and "
        f"{N_ITEMS} items. Schools differ in ability, in omitting and in how hard they find each item. The "
        "table gives how often an estimate lies within 1.96 standard errors of its value in a population of "
        "20,000 schools: the difficulties and the second group's mean under `ignore`, and the change of the "
        "groups' standardised difference from `ignore` to `incorrect`. The Monte Carlo error of a coverage "
        f"is about {np.sqrt(0.95 * 0.05 / N_SAMPLES):.0%}. The last row ignores the schools.",
        table(["Design as declared", "Difficulties", "Group mean", "Change"], rows),
        f"The next table is of a group of 20 persons beside one of 150, in {N_SMALL_SAMPLES} samples for "
        "each share omitted. It gives the change of their standardised difference from `ignore`: its mean "
        "paired standard error over its SD, and how often it lies within 1.96 standard errors of its mean. "
        "With so few persons the standard error is itself uncertain, so such intervals are "
        "somewhat too short.",
        table(["Omitted", "Change to", "SE / SD", "Coverage"], [*_small_group(1.5), *_small_group(3.0)]),
    )


def _small_group(answering: float) -> list[list[str]]:
    models, changes, omitted = ["incorrect", "between"], [], []
    for seed in range(N_SMALL_SAMPLES):
        data = small_group_sample(seed, answering=answering)
        gaps = irtcore.compare_groups(irtcore.compare(data, ["ignore", *models])).gaps
        changes.append(gaps.loc[models, ["change", "change_se"]].to_numpy())
        omitted.append((data.values < 0).mean())
    return [
        [
            f"{np.mean(omitted):.0%}",
            f"`{model}`",
            number(errors.mean() / estimates.std(ddof=1), 2),
            f"{(abs(estimates - estimates.mean()) < 1.96 * errors).mean():.1%}",
        ]
        for model, (estimates, errors) in zip(models, np.transpose(changes, (1, 2, 0)), strict=True)
    ]
