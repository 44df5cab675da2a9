"""Which treatment a file's own evidence supports, and what it cannot tell. After Rose (2013), 5.2."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from irtcore.caching import once_for_each
from irtcore.comparing import evidence
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.finding import bic_ranking
from irtcore.data.category_use import category_use
from irtcore.data.missingness import Missingness, describe_missingness
from irtcore.data.responses import Responses
from irtcore.data.tetrachoric import IndicatorStructure, indicator_structure
from irtcore.docstrings import lists_fields
from irtcore.fitting.fit import Fit
from irtcore.messages import Message, Remedy
from irtcore.models.catalogue import CATALOGUE
from irtcore.models.entries import Treatment
from irtcore.models.styles import STYLES
from irtcore.wording import counted, signed

_LITTLE = 0.02
"""A share of missing cells too small to move a model that ignores them."""
_NOTABLE = 0.01
_WEAK = 0.1
_FEW_PERSONS = 300
_missingness, _category_use = once_for_each(describe_missingness), once_for_each(category_use)
"""Most sections of a report ask for the advice, and these read all the data."""


@lists_fields
@dataclass(frozen=True, repr=False)
class Advice:
    """What `advise` returns. Each line is a `Message`, which keeps its kind, its numbers and its remedies."""

    recommended: str
    """A model's name. It is one of those fitted, unless none of them is defensible."""
    headline: Message
    """The recommendation, in a sentence."""
    evidence: tuple[Message, ...]
    """The facts in the data that support it."""
    cautions: tuple[Message, ...]
    """What the data cannot tell."""

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"- {line}" for line in (*self.evidence, *self.cautions))])


def advise(data: Responses, fits: Comparison | Mapping[str, Fit] | None = None) -> Advice:
    """Recommend a treatment or a rating model, from the evidence in the data and in any fits of them.

    `fits` is a comparison, or a dictionary of fits by label. A relation is claimed only if a test at the 1%
    level finds it.

    >>> advice = irtcore.advise(data, comparison)
    >>> advice.recommended, advice.headline.remedies
    """
    fitted = dict(fits.fits if isinstance(fits, Comparison) else fits or {})
    of_ratings = {label: fit for label, fit in fitted.items() if fit.model.of_ratings}
    if of_ratings or (data.kind == "rating" and not fitted):
        return _advise_on_styles(data, of_ratings)
    refused = fits.refused if isinstance(fits, Comparison) else {}
    return _advise_on_missing(data, list(fitted.values()), refused)


def _fit_too(model: str, fits: list[Fit]) -> Remedy:
    names = dict.fromkeys([*(fit.model.name for fit in fits if fit.model.name in CATALOGUE), model])
    return Remedy(f"Fit “{CATALOGUE[model].label}”{' too' * bool(fits)}", {"models": list(names)})


def _advise_on_missing(data: Responses, fits: list[Fit], refused: Mapping[str, str]) -> Advice:
    missing = _missingness(data)
    given = 1 - missing.overall["not administered"]
    omitted, not_reached = missing.overall[["omitted", "not reached"]] / given
    structure = indicator_structure(data)
    latent = _latent_correlation(fits) if structure.n_dimensions else np.nan
    significant = evidence.goes_with_ability(data, missing)
    related = significant and (abs(missing.score_correlation) > _WEAK / 2 or abs(latent) > 2 * _WEAK)

    if not missing.rate:
        model, why = "ignore", "every item that was given has an answer"
    elif missing.rate < _LITTLE:
        model, why = "ignore", "so little is missing that modelling it would add next to nothing"
    elif not related:
        amount = "little" if significant else "no clear"
        model, why = "ignore", f"how much a person leaves out shows {amount} relation to their ability"
    elif min(omitted, not_reached) >= _NOTABLE and structure.n_dimensions:
        model, why = "joint", "blanks go with ability, and skipping and running out of time both occur"
    elif not_reached > omitted or not structure.n_dimensions or data.n_persons < _FEW_PERSONS:
        model = "latent-regression"
        why = "blanks go with ability, and the omissions are too few or too scattered for a model"
    else:
        model, why = "between", "omissions go with ability, so ignoring them is not safe"
    if model == "ignore" and evidence.goes_with_covariates(data, missing):
        model, why = "latent-regression", "the covariates predict which answers a person lacks"

    if model == "ignore" and not missing.rate:
        text = "Nothing that was administered is missing, so there is no treatment to choose."
        recommended, headline = model, Message("nothing-missing", text)
    else:
        recommended, headline = _recommendation(model, why, fits, refused)
    found = _evidence(data, missing, structure, latent, significant) if missing.rate else ()
    cautions = list(_cautions(data, missing, structure, model))
    if model == "ignore" and missing.rate >= _LITTLE and not significant and data.n_persons < _FEW_PERSONS:
        text = f"With {counted(data.n_persons, 'person')}, even a marked relation to ability can be missed."
        fitted = any(fit.model == CATALOGUE["latent-regression"] for fit in fits)
        cautions.insert(
            0, Message("few-persons", text, [] if fitted else [_fit_too("latent-regression", fits)])
        )
    return Advice(recommended, headline, tuple(found), tuple(cautions))


def _recommendation(model: str, why: str, fits: list[Fit], refused: Mapping[str, str]) -> tuple[str, Message]:
    """Recommend the model that the evidence calls for, or else the nearest to it that was fitted."""
    usable = [fit.model for fit in fits if fit.converged]
    wanted, label = CATALOGUE[model], f"“{CATALOGUE[model].label}”"
    if not fits or wanted in usable:
        remedies = [] if fits else [_fit_too(model, [])]
        return model, Message("treatment", f"The most defensible treatment is {label}: {why}.", remedies)
    failed = model in refused or any(fit.model == wanted for fit in fits)
    remedies = [] if failed else [_fit_too(model, fits)]
    absent = "could not be fitted" if failed else "was not fitted"
    stand_ins = [
        entry
        for entry in usable
        if isinstance(entry, Treatment) and (entry.has_propensity or entry.has_regression or entry.has_strata)
    ]
    if not stand_ins:
        text = (
            f"The evidence supports none of the treatments fitted. It supports {label}, which {absent}: "
            f"{why}."
        )
        return model, Message("treatment-not-fitted", text, remedies, wanted=model)
    assert isinstance(wanted, Treatment)
    nearest = max(
        stand_ins,
        key=lambda entry: (
            entry.has_propensity == wanted.has_propensity,
            entry.has_regression == wanted.has_regression,
            not entry.answer_dependent,
        ),
    )
    text = (
        f"Of the treatments fitted, “{nearest.label}” is the most defensible. The evidence points "
        f"to {label}, "
        f"which {absent}: {why}."
    )
    return nearest.name, Message("nearest-treatment", text, remedies, wanted=model)


def _latent_correlation(fits: list[Fit]) -> float:
    for fit in fits:
        plain = fit.model.reports_propensity and len(fit.dimensions) == len(fit.abilities) + 1 == 2
        if plain and fit.converged and fit.covariance.iloc[1, 1] > _WEAK / 2:
            return float(fit.correlation.iloc[0, 1])
    return np.nan


def _evidence(
    data: Responses, missing: Missingness, structure: IndicatorStructure, latent: float, significant: bool
) -> Iterator[Message]:
    given = 1 - missing.overall["not administered"]
    omitted, not_reached = missing.overall[["omitted", "not reached"]] / given
    yield Message(
        "share-missing",
        f"Of the cells administered, {omitted:.1%} are omitted and {not_reached:.1%} not reached; "
        f"{missing.complete_share:.0%} of the persons answered everything.",
        omitted=omitted,
        not_reached=not_reached,
    )
    several = len(missing.by_group) > 1
    if np.isfinite(observed := missing.score_correlation):
        chance = "Within groups, that" if several else "That"
        yield Message(
            "score-correlation",
            f"A person's share missing correlates {signed(observed)} with their score on the items answered."
            + ("" if significant else f" {chance} could be chance."),
            correlation=observed,
            significant=significant,
        )
    if np.isfinite(latent):
        where = f" in the group {missing.by_group.index[0]}" if several else ""
        text = f"Ability and the propensity to answer correlate {signed(latent)}{where}."
        yield Message("latent-correlation", text, correlation=latent)
    if abs(with_easiness := evidence.correlation_over_items(missing)) > 0.3:
        which = "Harder" if with_easiness < 0 else "Easier"
        text = f"{which} items are omitted more often (r = {abs(with_easiness):.2f} over the items)."
        yield Message("item-correlation", text, correlation=with_easiness)
    rates = (missing.by_group["omitted"] + missing.by_group["not reached"]).drop(list(data.small_groups))
    if rates.max() - rates.min() > _NOTABLE and evidence.groups_differ(data, missing):
        yield Message(
            "group-rates",
            f"The share missing runs from {rates.min():.1%} in {rates.idxmin()} to {rates.max():.1%} in "
            f"{rates.idxmax()}, so the treatment bears on the comparison of groups.",
            rates=rates.to_dict(),
        )
    if len(structure.eigenvalues) > 2:
        first, second = structure.eigenvalues.iloc[:2]
        count = structure.n_dimensions
        found = {0: "no common propensity", 1: "one propensity"}.get(count, f"{count} propensities")
        yield Message(
            "propensities",
            f"The omissions suggest {found}. The first two eigenvalues of their correlations are "
            f"{signed(first, 1)} and {signed(second, 1)}.",
            count=count,
        )


def _cautions(
    data: Responses, missing: Missingness, structure: IndicatorStructure, model: str
) -> Iterator[Message]:
    if missing.overall["not administered"]:
        yield Message(
            "not-administered",
            "Items not administered are left out under every treatment. That is right for booklets given at "
            "random or chosen by earlier answers; if something else chose them, it must be a covariate.",
        )
    if not missing.rate:
        return
    if structure.n_dimensions > 1 and CATALOGUE[model].reports_propensity:
        yield Message(
            "several-propensities",
            "One propensity may be too few, which leaves part of the bias.",
            [Remedy("Group the items by the indicators' loadings", {"propensities": ...})],
            count=structure.n_dimensions,
        )
    if not missing.overall["not reached"] and _rises_at_the_end(missing, data.n_persons):
        yield Message(
            "trailing-omissions",
            "Omissions pile up at the end of the test, so some are probably items not reached, which need a "
            "treatment of their own.",
            [Remedy("Read trailing omissions as not reached", {"not_reached": "trailing"})],
        )
    yield Message(
        "dependence-unknown",
        "The data cannot tell whether people skip the very items that they would get wrong. If they do, "
        "the truth lies toward scoring blanks wrong; the sensitivity curve shows what would change.",
    )
    yield Message(
        "scoring-rule",
        "Scoring blanks wrong or partly right mixes willingness to answer into the score. As a rule "
        "announced to test takers it may be fair, but it then measures more than ability.",
    )


def _rises_at_the_end(missing: Missingness, n_persons: int) -> bool:
    rates = missing.by_position["omitted"].to_numpy()
    tail = max(3, len(rates) // 5)
    if len(rates) <= 2 * tail:
        return False
    usual = rates[:-tail].mean()
    clear = rates[-1] - usual > max(usual, 3 * np.sqrt(rates[-1] / n_persons))
    return bool(clear and (np.diff(rates[-tail:]) >= 0).all())


def _advise_on_styles(data: Responses, fits: Mapping[str, Fit]) -> Advice:
    extreme = _category_use(data).persons["extreme"]
    low, high = extreme.quantile([0.1, 0.9])
    text = (
        f"On average {extreme.mean():.0%} of a person's answers are in the end categories; the middle eight "
        f"in ten persons range from {low:.0%} to {high:.0%}."
    )
    found = [Message("extreme-share", text, mean=extreme.mean(), low=low, high=high)]
    if data.groups is not None:
        by_group = extreme.groupby(np.asarray(data.groups)).mean().drop(list(data.small_groups)).dropna()
        if len(by_group) > 1:
            text = (
                f"That share runs from {by_group.min():.0%} in {by_group.idxmin()} to "
                f"{by_group.max():.0%} in "
                f"{by_group.idxmax()}."
            )
            found.append(Message("group-shares", text, shares=by_group.to_dict()))
    agreement, p = evidence.acquiescence(data)
    acquiesce = p < evidence.LEVEL and agreement > _WEAK
    if np.isfinite(agreement):
        text = (
            f"Agreeing with plain and reversed items alike correlates {signed(agreement)} between two halves "
            f"of the items, which {'points to' if acquiesce else 'is no clear sign of'} acquiescence."
        )
        found.append(Message("acquiescence", text, correlation=agreement, p=p))

    text = (
        "The data cannot tell whether a liking for extreme answers is a habit or real intensity. "
        "Report the conclusions that hold with and without a style."
    )
    cautions = [Message("habit-or-intensity", text)]
    if not data.reverse:
        text = "No item is reverse-keyed, so acquiescence can hardly be told from the trait."
        cautions.append(Message("no-reversed-items", text))
    if len(data.scales) < 2:
        text = "With one scale a style rests on the same items as the trait; more scales pin it down."
        cautions.append(Message("one-scale", text))
    return Advice(*_style_recommendation(data, fits, acquiesce), tuple(found), tuple(cautions))


def _style_recommendation(data: Responses, fits: Mapping[str, Fit], acquiesce: bool) -> tuple[str, Message]:
    usable = {label: fit for label, fit in fits.items() if fit.converged}
    has_styles, remedies = data.n_categories.min() > 2, []

    def named(label: str) -> str:
        return f"“{fits[label].model.label if label == fits[label].model.name else label}”"

    if ranking := bic_ranking(usable):
        kind, facts = ranking.kind, ranking.facts
        model, first, second = fits[facts["model"]].model.name, named(facts["model"]), named(facts["other"])
        text = (
            f"Of the models fitted, {first} has the best support: its BIC is {facts['lead']:,.0f} below that "
            f"of {second}."
            if kind == "bic-lead"
            else f"{first} and {second} have about the same support by BIC. The first is no more complex."
        )
    elif usable:
        label, fit = next(iter(usable.items()))
        kind, facts, model = "one-model", {}, fit.model.name
        text = f"There is no other fit of the same data against which to weigh {named(label)}."
        rival = "pcm" if fit.styles or fit.model.has_classes else "mpcm"
        remedies += [_fit_too(rival, [fit])] * bool(has_styles)
    else:
        kind, facts, model = "no-model", {}, "mpcm" if has_styles else "pcm"
        text = f"Start from “{CATALOGUE[model].label}”, and compare its BIC with that of another model."

    if acquiesce and has_styles and not any("ars" in fit.styles for fit in fits.values()):
        tried = [name for fit in fits.values() for name in fit.styles if name in STYLES]
        options = {
            **_fit_too("mpcm", list(fits.values())).options,
            "styles": [*dict.fromkeys(tried or ["ers"]), "ars"],
        }
        text += " The reversed items point to acquiescence, which has not been fitted."
        remedies = [Remedy("Add acquiescence to the styles", options)]
    return model, Message(kind, text, remedies, **facts)
