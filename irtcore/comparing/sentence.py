"""What a comparison shows, in words: the worst distortion, then the best model if there is one."""

from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from irtcore.simulation.sample import Sample
from irtcore.wording import listing

if TYPE_CHECKING:
    from irtcore.comparing.comparison import Comparison

_Z = 3.0
"""Standard errors beyond which a difference is told. It is high because the largest of several is picked."""
_WORTH_TELLING = 0.05
"""Logits, or units of correlation or slope."""
_BETTER = 0.02
"""The share by which a winner's squared error must be the lower."""
_ASTRAY = 0.5
"""Scores whose claimed reliability is this far above the true one measure something else."""
_BIC_MARGIN = 10


def summarise(comparison: "Comparison") -> str:
    labels = [
        label for label, fit in comparison.fits.items() if getattr(fit.model, "omitted", "") != "restored"
    ]
    if not labels:
        if comparison.refused:
            return f"No model could be fitted. {next(iter(comparison.refused.values()))}"
        return (
            "Only the complete data have been fitted." if comparison.fits else "Nothing has been fitted yet."
        )
    if comparison.treatments_coincide:
        return "Nothing was omitted, so the treatments coincide."
    trusted = [label for label in labels if comparison.fits[label].converged]
    parts = []
    if trusted and comparison.sample is not None:
        parts = [_distortion(comparison, comparison.sample, trusted), _winner(comparison, trusted)]
    elif trusted:
        parts = [_best_fitting(comparison, trusted), _disagreement(comparison, trusted)]
    if failed := [_phrase(comparison, label) for label in labels if label not in trusted]:
        parts.append(f"{listing(failed)} did not converge")
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in parts if part)


def _phrase(comparison: "Comparison", label: str) -> str:
    model = comparison.fits[label].model
    return model.phrase if label == model.name else f"“{label}”"


def _signed(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def _beyond_noise(
    comparison: "Comparison", labels: list[str], measure: str, noise: float, ideal: float = 0.0
) -> list[tuple[str, Mapping[str, float]]]:
    """Return the phrase and the measures of each model that is clearly off on one measure, the worst first.

    `noise` is about the measure's standard error if every person's true value were known.
    """
    sizes = {}
    for label in labels:
        measures = comparison.measures(label)
        # Unreliable scores and the persons that a model drops both add to the noise.
        share = (1 - measures["n_unscored"] / comparison.data.n_persons) * measures["reliability_true"]
        size = abs(measures.get(measure, np.nan) - ideal)
        if size > _WORTH_TELLING and size * np.sqrt(share) > _Z * noise:
            sizes[label] = size
    ordered = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return [(_phrase(comparison, label), comparison.measures(label)) for label in ordered]


def _distortion(comparison: "Comparison", sample: Sample, labels: list[str]) -> str:
    """Tell the first of these that some model gets wrong beyond noise: gap, correlation, style or items."""
    counts = np.bincount(sample.design.members(len(sample.persons)))
    mean_errors = sample.groups["sd"].to_numpy() / np.sqrt(counts)
    if found := _beyond_noise(comparison, labels, "gap_bias", np.hypot(mean_errors[0], mean_errors[-1])):
        who, measures = found[0]
        if measures["gap_true"] != 0 or len(counts) > 2:
            first, last = sample.groups.index[[0, -1]]
            truth, estimate = _signed(measures["gap_true"]), _signed(measures["gap"])
            return f"{who} turns the gap from group {first} to {last}, truly {truth}, into {estimate}"
        gap = f"{abs(measures['gap']):.2f} logits between equal groups"
        if len(found) == 1:
            return f"{who} invents a gap of {gap}"
        return f"{listing((who for who, _ in found), most=3)} invent a gap of up to {gap}"
    if found := _beyond_noise(comparison, labels, "trait_correlation_bias", counts[0] ** -0.5):
        who, measures = found[0]
        estimate = _signed(measures["trait_correlation"])
        truth = _signed(measures["trait_correlation"] - measures["trait_correlation_bias"])
        return f"{who} finds a correlation of {estimate} between traits that correlate {truth}"
    if not comparison.of_ratings:
        return _item_distortion(comparison, sample, labels, mean_errors[0])
    if found := _beyond_noise(comparison, labels, "style_error", len(sample.persons) ** -0.5):
        who, measures = found[0]
        return f"under {who}, style puts a typical trait off by {measures['style_error']:.2f} logits"
    return "style adds no clear error to the trait estimates"


def _item_distortion(comparison: "Comparison", sample: Sample, labels: list[str], origin_error: float) -> str:
    # A dimension that is not ability gives slopes near 0 and wild difficulties, whose mean says nothing.
    measured = {label: comparison.measures(label) for label in labels}
    astray = [
        label
        for label, own in measured.items()
        if own["reliability_claimed"] - own["reliability_true"] > _ASTRAY
    ]
    labels = [label for label in labels if label not in astray]
    # A right/wrong answer carries about 1/8 of a unit of information on its item's difficulty.
    item_error = np.sqrt(8 / len(sample.persons) / len(sample.items))
    for measure, items, noise in (
        ("difficulty_bias", "items", item_error),
        ("difficulty_bias_hard", "the hard block", item_error * np.sqrt(6)),
    ):
        if found := _beyond_noise(comparison, labels, measure, np.hypot(origin_error, noise)):
            who, bias = found[0][0], found[0][1][measure]
            size = f"{abs(bias):.{1 if abs(bias) > 0.5 else 2}f}"
            return f"{who} makes {items} look {size} logits {'harder' if bias > 0 else 'easier'}"
    spread = max(sample.items["difficulty"].to_numpy().std(), 1e-9)
    if found := _beyond_noise(comparison, labels, "difficulty_slope", 2 * item_error / spread, ideal=1.0):
        who, slope = found[0][0], found[0][1]["difficulty_slope"]
        verb = "stretches" if slope > 1 else "shrinks"
        return f"{who} {verb} the spread of difficulties to {slope:.0%} of the truth"
    if astray:
        claimed, real = (measured[astray[0]][f"reliability_{kind}"] for kind in ("claimed", "true"))
        return f"{_phrase(comparison, astray[0])} claims a reliability of {claimed:.2f}, and has {real:.2f}"
    return "the difficulties show no clear bias"


def _winner(comparison: "Comparison", labels: list[str]) -> str:
    """Compare squared errors of EAPs person by person, since every model scores the same persons."""
    errors = {}
    for label in labels:
        persons = comparison.estimates(label)
        squared = ((persons.estimate - persons.truth) ** 2).mean(axis=0)
        # A model that scores only a few, chosen persons is not in the race.
        if np.isfinite(squared).mean() > 0.9:
            errors[label] = squared
    if len(errors) < 2:
        return ""
    table = np.array([*errors.values()])
    table = table[:, np.isfinite(table).all(axis=0)]
    means = table.mean(axis=1)
    excess = table - table[means.argmin()]
    noise = excess.std(axis=1) / np.sqrt(table.shape[1])
    level = excess.mean(axis=1) <= np.maximum(_Z * noise, _BETTER * means.min())
    best = [_phrase(comparison, label) for label, tied in zip(errors, level, strict=True) if tied]
    what = "traits" if comparison.of_ratings else "abilities"
    if len(best) == 1:
        return f"{best[0]} comes closest to the true {what}"
    if level.all():
        return f"no {'model' if comparison.of_ratings else 'treatment'} is clearly closest to the true {what}"
    return f"{listing(best, most=3)} come about equally close to the true {what}"


def _best_fitting(comparison: "Comparison", labels: list[str]) -> str:
    if not comparison.of_ratings or len(labels) < 2:
        return ""
    first, second = sorted(labels, key=lambda label: comparison.fits[label].bic)[:2]
    margin = comparison.fits[second].bic - comparison.fits[first].bic
    if margin < _BIC_MARGIN:
        return f"{_phrase(comparison, first)} and {_phrase(comparison, second)} fit about equally well by BIC"
    return f"{_phrase(comparison, first)} fits best, with a BIC {margin:,.0f} below the next"


def _disagreement(comparison: "Comparison", labels: list[str]) -> str:
    """Without a truth, tell how far the estimates depend on the model."""
    if len(labels) < 2:
        return f"only {_phrase(comparison, labels[0])} has been fitted"
    kind = "model" if comparison.of_ratings else "treatment"
    means = comparison.groups.xs("mean", axis=1, level=1)[labels].dropna()
    if len(means) > 1:
        gaps = {
            pair: (means.loc[pair[0]] - means.loc[pair[1]]).to_numpy()
            for pair in combinations(means.index, 2)
        }
        reversal = {pair: min(gap.max(), -gap.min()) for pair, gap in gaps.items()}
        pair = max(reversal, key=reversal.__getitem__)
        if reversal[pair] <= 0:
            change = max(np.ptp(gap) for gap in gaps.values())
            return f"the groups keep their order under every {kind}, and no gap moves by over {change:.2f}"
        gap = gaps[pair]
        return (
            f"the estimates of {pair[0]} and {pair[1]} change places: {pair[0]} is {gap.max():.2f} logits "
            f"ahead by {_phrase(comparison, labels[gap.argmax()])}, and {-gap.min():.2f} behind by "
            f"{_phrase(comparison, labels[gap.argmin()])}"
        )
    difficulty = comparison.items[labels].dropna().mean()
    if comparison.of_ratings or difficulty.isna().any():
        return ""
    hardest, easiest = difficulty.idxmax(), difficulty.idxmin()
    difference = difficulty[hardest] - difficulty[easiest]
    if difference < _WORTH_TELLING:
        return f"the treatments agree on the mean difficulty to within {max(difference, 0.01):.2f} logits"
    return (
        f"{_phrase(comparison, hardest)} makes items look {difference:.2f} logits harder than "
        f"{_phrase(comparison, easiest)} does"
    )
