"""What changes from one model to another, for whom and how surely, in a few plain sentences."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from irtcore.comparing.advice import Advice, advise
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.correlations import CorrelationComparison, compare_correlations
from irtcore.comparing.on_scale import ScaleResults, on_scale
from irtcore.comparing.pairing import EVERYONE, paired_fits
from irtcore.comparing.reporting_scale import with_interval, with_sign
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.intervals import Z_95
from irtcore.messages import Message
from irtcore.models.catalogue import CATALOGUE
from irtcore.models.options import check_choice
from irtcore.parallel import side_by_side
from irtcore.wording import counted, listing, signed

_FEWEST_IN_A_BAND = 10
_MOST_CUTS = 3


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Answer(Displayed):
    """What `answer` returns. Print it to read it whole."""

    question: str
    """The question that is answered, in a sentence."""
    findings: tuple[str, ...]
    """Sentences on what changes, the most important first."""
    doubts: tuple[str, ...]
    """Sentences on what could overturn the findings."""
    failures: tuple[Message, ...]
    """The checks of fit that `model` fails."""
    model: str
    """The label of the model that is compared with the reference, or of the only model."""
    results: ScaleResults
    """The tables of `on_scale`, for the scale that the findings are about."""
    correlations: CorrelationComparison | None
    """The result of `compare_correlations`, if the first finding is about correlations."""

    @property
    def verdict(self) -> str:
        """Whether the model passes its checks, in a sentence."""
        count = len(self.failures)
        outcome = (
            counted(count, "check of fit fails", "checks of fit fail") if count else "no check of fit fails"
        )
        indices = self.results.fits[self.model].model_fit()[["rmsea", "srmsr"]].dropna()
        told = " and ".join(f"{str(name).upper()} is {value:.3f}" for name, value in indices.items())
        return f"Under {self.model}, {outcome}." + f" {told}." * bool(told)

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return [self.question, *self.findings, self.results.case, *self.doubts, self.verdict, *self.failures]


def answer(
    comparison: Comparison,
    mean: float = 500,
    sd: float = 100,
    cuts: Sequence[float] = (),
    *,
    reference: str | None = None,
    model: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Answer:
    """Say in a few sentences what changes from one model to another, and what could overturn that result.

    - `mean`, `sd`, `cuts`: the reporting scale, as in `on_scale`.
    - `reference`: the label of the model from which changes are counted; by default the first.
    - `model`: the label of the model to move to; by default the recommended one, or else the next.
    - `progress`: a function that is called with the number of fits done. It may raise `Cancelled`.

    If the data have several scales, the answer is about the one on which a mean moves most.

    >>> print(irtcore.answer(comparison, mean=500, sd=100, cuts=[400]))
    """
    fits, reference = paired_fits(comparison, reference)
    advice = advise(comparison.data, comparison)
    recommended = advice.recommended
    others = [label for label in fits if label != reference]
    if model is None:
        model = min(others or [reference], key=lambda label: fits[label].model.name != recommended)
    check_choice("model", model, tuple(others or [reference]))
    scales = fits[reference].abilities

    def on(scale: str, cuts: Sequence[float] = ()) -> ScaleResults:
        return on_scale(
            fits, mean, sd, cuts, percentiles=(), reference=reference, dimension=scale, progress=progress
        )

    with side_by_side([lambda: fits[model].checks.failures], comparison.data.values.size) as checked:
        by_scale = [on(scale) for scale in scales] if len(scales) > 1 else []
        leading = (
            max(by_scale, key=lambda each: _largest_move(each, model)).dimension if by_scale else scales[0]
        )
        results = on(leading, cuts)
        on_persons = [*_on_persons(results, model)] if others else []
        failures = next(checked)
    of_correlations = False
    correlations = compare_correlations(fits, reference) if len(scales) > 1 and others else None
    if others:
        question = f"How do the results change if they are computed under {model} instead of {reference}?"
        findings = [
            *_on_means(results, model),
            *_on_order(by_scale or [results], model),
            *_on_cuts(results, model),
            *on_persons,
        ]
        if correlations and findings:
            findings[0] += f" This is on {results.dimension}, the scale where a mean moves most clearly."
        if correlations:
            changes = correlations.table.loc[model].loc[EVERYONE]
            of_correlations = bool(_established(changes).max() * sd >= _largest_move(results, model))
            findings.insert(0 if of_correlations else len(findings), correlations.sentence_on(model))
        if comparison.treatments_coincide:
            findings = [
                "Nothing changes: every item that was given has an answer, so the treatments coincide."
            ]
        findings = findings or [comparison.sentence]
    else:
        question, findings = f"What are the results under {model}?", [*_of_one_model(results)]
    doubts = _doubts(comparison, results, model, advice)
    told = correlations if of_correlations else None
    return Answer(question, (*findings,), (*doubts,), failures, model, results, told)


def _largest_move(results: ScaleResults, model: str) -> float:
    return float(_established(_large(results, model)).max())


def _established(rows: pd.DataFrame, start: float = 0.0) -> pd.Series:
    """Return how far each change lies from `start` at least. So a small group's noise leads no finding."""
    return (rows["change"] - start).abs() - Z_95 * rows["change_se"].fillna(0)


def _large(results: ScaleResults, model: str) -> pd.DataFrame:
    """Return a model's rows, without the groups that are too small to lead a finding."""
    return results.table.loc[model].drop(list(results.fits[model].data.small_groups), errors="ignore")


def _of_one_model(results: ScaleResults) -> Iterator[str]:
    means, digits = _large(results, results.reference)["mean"].drop(EVERYONE), results.scale.digits
    if len(means) > 1:
        yield (
            f"The groups' means run from {signed(means.min(), digits)} {results.scale.unit} for "
            f"{means.idxmin()} to {signed(means.max(), digits)} for {means.idxmax()}."
        )
    everyone = results.table.loc[results.reference].loc[EVERYONE]
    for name, cut in list(results.scale.above.items())[:_MOST_CUTS]:
        yield f"{everyone[name]:.1%} of all persons are above {cut:g}."
    yield f"Only {results.reference} was fitted, so nothing is compared."


def _on_means(results: ScaleResults, model: str) -> Iterator[str]:
    rows, digits, unit = _large(results, model), results.scale.digits, results.scale.unit

    def change(group: str) -> str:
        return with_interval(rows["change"][group], rows["change_se"][group], digits, unit)

    if results.shared_scale:
        yield (
            f"The mean of all persons goes from {results.scale.mean:g} to "
            f"{signed(rows['mean'][EVERYONE], digits)}, a change of {change(EVERYONE)}."
        )
    changes = rows["change"].drop(EVERYONE)
    if len(changes) < 2:
        return
    if len(changes) == 2 and not results.shared_scale:
        gaps = _gaps_of_large(results, model)
        (gap, _, moved, error), pair = gaps.iloc[0], gaps.index[0]
        sign = -1 if gap < moved else 1
        ahead, behind = pair[::sign]
        yield (
            f"The lead of {ahead} over {behind} goes from {signed(sign * (gap - moved), digits)} to "
            f"{signed(sign * gap, digits)}, a change of {with_interval(sign * moved, error, digits, unit)}."
        )
        return
    most = _established(rows.drop(EVERYONE)).idxmax()
    other = _established(rows.drop([EVERYONE, most]), changes[most]).idxmax()
    clearly = " clearly" * (most != changes.abs().idxmax())
    against = "" if results.shared_scale else " against that of all persons"
    yield (
        f"The mean of {most} moves most{clearly}{against}, by {change(most)}. That of {other} moves by "
        f"{change(other)}."
    )


def _gaps_of_large(results: ScaleResults, model: str) -> pd.DataFrame:
    gaps, groups = results.gaps, _large(results, model).index
    of_model = gaps.index.isin([model], "model")
    return gaps[of_model & gaps.index.isin(groups, "group") & gaps.index.isin(groups, "other")].droplevel(0)


def _on_order(by_scale: Sequence[ScaleResults], model: str) -> Iterator[str]:
    """Tell the best established change that reverses two groups, on whichever scale."""
    gaps = pd.concat({each.dimension: _gaps_of_large(each, model) for each in by_scale})
    turned, scale = gaps[gaps["gap"] * (gaps["gap"] - gaps["change"]) < 0], by_scale[0].scale
    if gaps.empty:
        return
    if turned.empty:
        larger = "larger " * bool(by_scale[0].fits[model].data.small_groups)
        yield f"The {larger}groups keep their order{' on every scale' * (len(by_scale) > 1)}."
        return
    at = int(_established(turned).argmax())
    row, (dimension, *pair) = turned.iloc[at], turned.index[at]
    ahead, behind = pair[:: 1 if row["gap"] > 0 else -1]
    lead = with_interval(abs(row["gap"]), row["gap_se"], scale.digits, scale.unit)
    noise = ", which is within sampling noise" * bool(abs(row["gap"]) < Z_95 * row["gap_se"])
    where = f"On {dimension}, " * (len(by_scale) > 1)
    more = f" In all, there are {len(turned)} such changes of place." * (len(turned) > 1)
    yield f"{where}{ahead} passes {behind}, and then leads by {lead}{noise}.{more}"


def _on_cuts(results: ScaleResults, model: str) -> Iterator[str]:
    before, after = (results.table.loc[label].loc[EVERYONE] for label in (results.reference, model))
    for name, cut in list(results.scale.above.items())[:_MOST_CUTS]:
        moved, error = 100 * after[[f"{name}_change", f"{name}_change_se"]]
        change = with_interval(moved, error, 1, "percentage points")
        yield f"The share above {cut:g} goes from {before[name]:.1%} to {after[name]:.1%}: {change}."


def _on_persons(results: ScaleResults, model: str) -> Iterator[str]:
    digits, unit = results.scale.digits, results.scale.unit
    if not results.fits[model].model.of_ratings:
        bands = results.omission_changes(model).query(f"n >= {_FEWEST_IN_A_BAND}")
        if len(bands) > 1:
            least, most = bands.iloc[0], bands.iloc[-1]
            yield (
                f"The {most['share']:.1%} of persons who left {most.name} of their items unanswered move by "
                f"{with_interval(most['change'], most['change_se'], digits, unit)} on average. Those who "
                f"left {least.name} unanswered move by {with_sign(least['change'], digits)}."
            )
    if results.scale.cuts:
        everyone = results.group_changes(model, only_everyone=True).iloc[0]
        yield (
            f"By their own scores, {everyone['up']:.1%} of the persons move to a higher level, and "
            f"{everyone['down']:.1%} to a lower one."
        )


def _doubts(comparison: Comparison, results: ScaleResults, model: str, advice: Advice) -> Iterator[str]:
    data, fits, recommended = comparison.data, comparison.fits, advice.recommended
    if comparison.of_ratings:
        yield (
            "A style is told from a trait only by a model's assumptions. If extreme answers also express the "
            "trait, a model with styles removes some true differences."
        )
    elif not comparison.treatments_coincide:
        yield (
            "The data cannot show why an answer is missing. Each model makes its own assumption, and the "
            "intervals hold only the error of sampling."
        )
    yield from _other_models(results, model)
    if recommended not in {fits[label].model.name for label in (results.reference, model)}:
        yield f"The evidence in this file favours another model: {CATALOGUE[recommended].label}."
    if any("styles" in remedy.options for remedy in advice.headline.remedies):
        yield "The reversed items point to acquiescence, a style that none of these models allows for."
    if any(failure.kind == "item-misfit" for failure in fits[model].checks.failures) and (
        model in comparison.slopes_note.facts["equal"]
    ):
        yield "All items have the same slope, and some do not fit it. Free slopes may change the results."
    if data.replicates is None and data.clusters is None:
        yield (
            "The intervals assume that persons were sampled one by one. If whole schools or classes were "
            "sampled, they are too narrow."
        )
    yield from results.notes
    if comparison.refused:
        yield f"{listing(comparison.refused)} could not be fitted."


def _other_models(results: ScaleResults, model: str) -> Iterator[str]:
    rows = _large(results, model)
    changes, groups = rows["change"], rows.drop(EVERYONE)
    group = EVERYONE if results.shared_scale or groups.empty else _established(groups).idxmax()
    others: Mapping[str, float] = {
        label: results.table.loc[label]["change"][group]
        for label in results.fits
        if label not in (results.reference, model)
    }
    if others and changes.any():
        ends = dict.fromkeys(pick(others, key=others.__getitem__) for pick in (min, max))
        told = [f"{with_sign(others[label], results.scale.digits)} under {label}" for label in ends]
        whose, span = "all persons" if group == EVERYONE else group, " to ".join(told)
        yield f"The choice of model: the change for {whose} is {'from ' * (len(ends) > 1)}{span}."
