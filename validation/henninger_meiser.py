"""Henninger & Meiser's findings, each judged by differences between models on the same samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import linregress

from irtcore.study.results import StudyResults, describe_fits
from validation.markdown import document, number, table, with_error

BASELINE, WEAKEST = "pcm", "random-threshold"
INDEPENDENT, CORRELATED = ("random-threshold", "mnrm"), ("category-preference", "mpcm")
STYLE_MODELS = (*INDEPENDENT, *CORRELATED)
LEVEL = "style_correlation"
_Z_99 = 2.576


@dataclass(frozen=True)
class Contrast:
    label: str
    estimate: float
    error: float
    expected_sign: int = 1

    @property
    def verdict(self) -> str:
        z = self.expected_sign * self.estimate / self.error
        return "confirmed" if z > _Z_99 else "**contradicted**" if z < -_Z_99 else "**not found**"


def mean_of(label: str, differences: pd.Series) -> Contrast:
    """Return the mean over the levels, whose error comes from the variation within each."""
    levels = differences.groupby(LEVEL)
    return Contrast(label, levels.mean().mean(), np.sqrt((levels.sem() ** 2).sum()) / levels.ngroups)


def trend_of(label: str, values: pd.Series, expected_sign: int, power: int = 2) -> Contrast:
    """Return the change from a correlation of 0 to one of .5, by least squares on its power."""
    values = values.dropna()
    line = linregress((values.index.get_level_values(LEVEL) / 0.5) ** power, values)
    return Contrast(label, line.slope, line.stderr, expected_sign)


def section(results: StudyResults) -> str:
    by_sample = results.fits.set_index([LEVEL, "replication", "model"])
    traits, shifts, bias = (
        by_sample[name].unstack()[results.study.labels]
        for name in ("ability_correlation", "shift_correlation", "ability_bias")
    )
    rivals = [model for model in STYLE_MODELS if model != WEAKEST]
    findings = {
        "Every style model recovers the traits better than `pcm`": [
            mean_of(f"`{model}` − `{BASELINE}`", traits[model] - traits[BASELINE]) for model in STYLE_MODELS
        ],
        f"`{WEAKEST}` recovers the shifts worst": [
            mean_of(f"`{model}` − `{WEAKEST}`", shifts[model] - shifts[WEAKEST]) for model in rivals
        ],
        "and, of the style models, the traits too": [
            mean_of(f"`{model}` − `{WEAKEST}`", traits[model] - traits[WEAKEST]) for model in rivals
        ],
        "Shifts are recovered less well than traits": [
            mean_of(f"`{model}`: traits − shifts", traits[model] - shifts[model]) for model in STYLE_MODELS
        ],
        "Recovery of shifts falls with the correlation's size where it is fixed at 0": [
            trend_of(f"`{model}`: at ±.5 − at 0", shifts[model], -1) for model in INDEPENDENT
        ],
        "and rises where it is estimated": [
            trend_of(f"`{model}`: at ±.5 − at 0", shifts[model], 1) for model in CORRELATED
        ],
        "so the second kind gains on the first": [
            trend_of(f"`{free}` − `{fixed}`: at ±.5 − at 0", shifts[free] - shifts[fixed], 1)
            for free in CORRELATED
            for fixed in INDEPENDENT
        ],
        "`pcm` overestimates traits at negative correlations, and the reverse": [
            trend_of("bias of `pcm`: at +.5 − at 0", bias[BASELINE], -1, power=1)
        ],
    }
    rows = [
        ["" if place else finding, one.label, with_error(one.estimate, one.error), one.verdict]
        for finding, contrasts in findings.items()
        for place, one in enumerate(contrasts)
    ]
    return document(
        "## Henninger & Meiser's simulation study",
        "500 persons, two traits of 25 five-category items, and one extreme style; "
        f"{results.study.replications} replications at each of five correlations between the style and the "
        f"traits. {describe_fits(*results.counts)}",
        "Mean correlation of the EAPs with the true traits:",
        _by_level(traits),
        "And with the true shifts δ₁ and δ₄:",
        _by_level(shifts[list(STYLE_MODELS)]),
        _levels_reached(traits),
        "Models are compared on the same samples. A finding is confirmed if its contrast has the published "
        f"sign by more than {_Z_99:.2f} Monte Carlo errors, which is the 1% level.",
        table(("Finding", "Contrast", "Ours ± error", "Verdict"), rows),
        _biases(results, by_sample),
    )


def _by_level(values: pd.DataFrame) -> str:
    means = values.groupby(LEVEL).mean().T
    headings = ["Model", *(number(level, 2) for level in means.columns)]
    return table(
        headings, ([f"`{model}`", *(number(value, 4) for value in row)] for model, row in means.iterrows())
    )


def _levels_reached(traits: pd.DataFrame) -> str:
    means = traits.groupby(LEVEL).mean()
    lowest = means[BASELINE].min()
    spread = np.ptp(means[list(STYLE_MODELS)], axis=1).max()
    verdict = "confirmed" if round(lowest, 2) == 0.95 else "**contradicted**"
    return (
        f"That `{BASELINE}` still reaches about .95 is {verdict}: its lowest mean is {number(lowest)}. On "
        f"the traits, the style models differ by at most {number(spread, 4)}, so their ranking is judged on "
        "the shifts."
    )


def _biases(results: StudyResults, by_sample: pd.DataFrame) -> str:
    names = ["ability_bias", "shift_1_bias", "shift_4_bias"]
    cells = results.summary[results.summary["measure"].isin(names)]
    largest = cells.loc[cells["estimate"].abs().idxmax()]
    apart = max(np.ptp(by_sample[name].unstack()[list(STYLE_MODELS)], axis=1).mean() for name in names)
    return (
        "The paper also reports small mean biases that differ between models. Here the largest mean bias "
        "of a trait or shift, for any model at any level, is "
        f"{with_error(largest['estimate'], largest['mc_error'])}, and on one sample the style models' "
        f"biases lie {number(apart, 4)} apart on average. At the maximum of the likelihood the EAPs average "
        "0, so a sample's mean bias is its true mean with the sign reversed, whatever the model. The "
        "paper's fits used quasi-Monte Carlo integration, whose error is the probable cause of its biases."
    )
