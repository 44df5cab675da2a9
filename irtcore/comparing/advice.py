"""Which treatment a file's own evidence supports, and what it cannot tell. After Rose (2013), 5.2."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from irtcore.comparing.comparison import Comparison
from irtcore.data.category_use import category_use
from irtcore.data.missingness import Missingness, correlation, describe_missingness
from irtcore.data.responses import Responses
from irtcore.data.tetrachoric import indicator_structure
from irtcore.fitting.fit import Fit
from irtcore.models.catalogue import CATALOGUE
from irtcore.models.entries import RatingModel

_LITTLE = 0.02
"""A share of missing cells too small to move a model that ignores them."""
_NOTABLE = 0.01
_WEAK = 0.1


@dataclass(frozen=True, repr=False)
class Advice:
    recommended: str
    """A model's name in the catalogue."""
    headline: str
    evidence: tuple[str, ...]
    cautions: tuple[str, ...]

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"- {line}" for line in (*self.evidence, *self.cautions))])


def advise(data: Responses, fits: Comparison | Mapping[str, Fit] | None = None) -> Advice:
    """Weigh the evidence in the data, and in any fits of them."""
    fitted = list((fits.fits if isinstance(fits, Comparison) else fits or {}).values())
    of_ratings = [fit for fit in fitted if isinstance(fit.model, RatingModel)]
    if of_ratings or (data.kind == "rating" and not fitted):
        return _advise_on_styles(data, of_ratings)
    return _advise_on_missing(data, fitted)


def _named(model: str) -> str:
    return f"“{CATALOGUE[model].label}” (--models {model})"


def _advise_on_missing(data: Responses, fits: list[Fit]) -> Advice:
    missing = describe_missingness(data)
    given = 1 - missing.overall["not administered"]
    omitted, not_reached = missing.overall[["omitted", "not reached"]] / given
    cautions = []
    if given < 1:
        cautions.append(
            "Items not administered are left out under every treatment. That is right for booklets given at "
            "random or chosen by earlier answers; if something else chose them, it must be a covariate."
        )
    if not missing.rate:
        headline = "Nothing that was administered is missing, so there is no treatment to choose."
        return Advice("ignore", headline, (), tuple(cautions))

    structure = indicator_structure(data)
    latent = _latent_correlation(fits) if structure.n_dimensions else np.nan
    observed = missing.score_correlation
    related = abs(observed) > max(_WEAK / 2, 2.6 / np.sqrt(data.n_persons)) or abs(latent) > 2 * _WEAK
    evidence = [
        f"Of the cells administered, {omitted:.1%} are omitted and {not_reached:.1%} not reached; "
        f"{missing.complete_share:.0%} of the persons answered everything.",
        *_relations(missing, latent),
    ]
    if len(structure.eigenvalues) > 2:
        first, second = structure.eigenvalues.iloc[:2]
        found = {0: "no common propensity", 1: "one propensity"}.get(structure.n_dimensions)
        evidence.append(
            f"The response indicators' first two eigenvalues are {first:.1f} and {second:.1f}, "
            f"which suggests {found or f'{structure.n_dimensions} propensities'}."
        )

    if missing.rate < _LITTLE:
        model, why = "ignore", "so little is missing that modelling it would add next to nothing"
    elif not related:
        model, why = "ignore", "how much a person leaves out shows little relation to their ability"
    elif min(omitted, not_reached) >= _NOTABLE and structure.n_dimensions:
        model, why = (
            "joint",
            "missing answers go with ability, and skipping and running out of time both occur",
        )
    elif not_reached > omitted or not structure.n_dimensions or data.n_persons < 300:
        model = "latent-regression"
        why = "missing answers go with ability, and the omissions are too few or too scattered for a model"
    else:
        model, why = "between", "omissions go with ability, so ignoring them is not safe"
    if model == "ignore" and data.covariates is not None:
        model, why = "latent-regression", f"{why}, but the covariates may explain who was missing"
    if structure.n_dimensions > 1 and model in ("between", "joint"):
        cautions.append(
            "One propensity may be too few, which leaves part of the bias. Group the items by the "
            "indicators' loadings (--propensities), and see whether the results move."
        )
    if not not_reached and _rises_at_the_end(missing):
        cautions.append(
            "Omissions pile up at the end of the test, so some are probably items not reached, which need a "
            "treatment of their own (--not-reached trailing)."
        )
    cautions += [
        "The data cannot tell whether people skip the very items that they would get wrong. If they do, "
        "the truth lies toward scoring omissions wrong; the sensitivity curve shows what would change.",
        "Scoring omissions wrong or partly right mixes willingness to answer into the score. As a rule "
        "announced to test takers it may be fair, but it then measures more than ability.",
    ]
    return Advice(
        model, f"The most defensible treatment is {_named(model)}: {why}.", tuple(evidence), tuple(cautions)
    )


def _latent_correlation(fits: list[Fit]) -> float:
    for fit in fits:
        plain = getattr(fit.model, "coordinates", "") == "propensity"
        if plain and fit.converged and tuple(fit.dimensions) == ("ability", "propensity"):
            return float(fit.correlation.iloc[0, 1])
    return np.nan


def _relations(missing: Missingness, latent: float) -> Iterator[str]:
    if np.isfinite(missing.score_correlation):
        yield (
            f"A person's share missing correlates {missing.score_correlation:.2f} with their score on the "
            "items answered."
        )
    if np.isfinite(latent):
        which = " in the first group" if len(missing.by_group) > 1 else ""
        yield f"Ability and the propensity to answer correlate {latent:.2f}{which}."
    items = missing.by_item
    if abs(with_easiness := correlation(items["omitted"].to_numpy(), items["mean score"].to_numpy())) > 0.3:
        which = "Harder" if with_easiness < 0 else "Easier"
        yield f"{which} items are omitted more often (r = {abs(with_easiness):.2f} over the items)."
    rates = (missing.by_group["omitted"] + missing.by_group["not reached"]).dropna()
    if rates.max() - rates.min() > _NOTABLE:
        yield (
            f"The share missing runs from {rates.min():.1%} in {rates.idxmin()} to {rates.max():.1%} in "
            f"{rates.idxmax()}, so the treatment bears on the comparison of groups."
        )


def _rises_at_the_end(missing: Missingness) -> bool:
    rates = missing.by_position["omitted"].to_numpy()
    tail = max(3, len(rates) // 5)
    return len(rates) > 2 * tail and bool(
        (np.diff(rates[-tail:]) >= 0).all() and rates[-1] > 2 * rates[:-tail].mean()
    )


def _advise_on_styles(data: Responses, fits: list[Fit]) -> Advice:
    use = category_use(data)
    extreme = use.persons["extreme"].dropna()
    low, high = extreme.quantile([0.1, 0.9])
    evidence = [
        f"On average {extreme.mean():.0%} of a person's answers are in the end categories; the middle eight "
        f"in ten persons range from {low:.0%} to {high:.0%}."
    ]
    if data.groups is not None and len(data.groups.categories) > 1:
        by_group = use.persons["extreme"].groupby(np.asarray(data.groups)).mean()
        evidence.append(
            f"That share runs from {by_group.min():.0%} in {by_group.idxmin()} to {by_group.max():.0%} in "
            f"{by_group.idxmax()}."
        )
    cautions = [
        "The data cannot tell whether a liking for extreme answers is a habit or real intensity. "
        "Report the conclusions that hold with and without a style."
    ]
    if not data.reverse:
        cautions.append("No item is reverse-keyed, so acquiescence can hardly be told from the trait.")
    if len(data.scales) < 2:
        cautions.append(
            "With one scale a style rests on the same items as the trait; more scales pin it down."
        )

    ranked = sorted((fit for fit in fits if fit.converged), key=lambda fit: fit.bic)
    if len(ranked) < 2:
        model = "mpcm" if data.n_categories.min() > 2 else "pcm"
        headline = f"Start from {_named(model)}, and compare its BIC with that of another model."
    else:
        best, next_best = ranked[:2]
        model, lead = best.model.name, next_best.bic - best.bic
        headline = (
            f"Of the models fitted, {_named(model)} has the best support: its BIC is {lead:,.0f} below "
        )
        headline += f"that of “{next_best.model.label}”" + (", which is no clear lead." if lead < 6 else ".")
    return Advice(model, headline, tuple(evidence), tuple(cautions))
