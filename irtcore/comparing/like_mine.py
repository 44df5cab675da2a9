"""A design made from a real file's fit: the same test, but with a truth that is known."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit, ndtri

from irtcore.arrays import Bools, Floats, Ints
from irtcore.comparing.comparison import options_for
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.errors import DataError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit as fit_model
from irtcore.models.entries import RatingModel
from irtcore.simulation.groups import is_reserved
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.style import StyleDesign
from irtcore.simulation.style_dimensions import LOG_SPREAD
from irtcore.simulation.style_items import pattern_moments

_FARTHEST = 7.0
"""Parameters that ran to a boundary are held here. It is also the γ of an item that nobody omitted."""
_LEAST_SLOPE = 0.05
_MOST_BOOKLETS = 200
_MOST_PLANNED = 5000
_OF_ITEMS = ("slopes", "propensities", "omissions", "guessing", "guessing_prior")


def design_like(fit: Fit, n_persons: int | None = None) -> MissingDesign | StyleDesign:
    """Return a design with this fit's items, groups and latent distribution.

    A treatment that does not model the propensity to answer is first refitted as `between`. A rating model
    with classes, levels, a tree or nominal slopes is refitted as `mpcm`, and one that recodes omissions to
    the midpoint gets a propensity instead. Every group gets the first one's correlations, and its SDs of
    propensities and styles. Items, scales and groups keep their names. Groups of fewer than 10 persons are
    left out. Difficulties are measured from the first group's mean, even if fixed items put that away from 0.
    `n_persons` is by default that of the data.

    >>> irtcore.design_like(fit).replace(missing=0.3).simulate(seed=1)
    """
    n_persons = n_persons or max(fit.data.n_persons, 10)
    if isinstance(fit.model, RatingModel):
        model = fit.model
        if fit.options.get("omissions") == "midpoint":
            options: dict[str, Any] = {**fit.options, "omissions": "between"}
            fit = fit_model(fit.data, model, **options)
        return _style_design(fit if _carries_over(model) else _refit(fit, "mpcm"), n_persons)
    return _missing_design(fit if fit.model.reports_propensity else _refit(fit, "between"), n_persons)


def design_of_answers(data: Responses, options: Mapping[str, Any]) -> MissingDesign:
    """Return a design like a test, of at most 5,000 persons. `options` say what form the items have."""
    if data.kind == "rating":
        raise DataError("Only a test with right and wrong answers can be planned, and these are ratings.")
    kept = {name: options[name] for name in _OF_ITEMS if name in options}
    fitted = fit_model(data, "between", **options_for("between", kept))
    return _missing_design(fitted, min(max(data.n_persons, 10), _MOST_PLANNED))


def _carries_over(model: RatingModel) -> bool:
    return model.has_shifts and not (model.has_classes or model.slopes_by_category)


def _refit(fit: Fit, model: str) -> Fit:
    kept = {name: fit.options.get(name) for name in _OF_ITEMS}
    if "guessing" in fit.items and fit.fixed_items:
        kept["guessing"] = fit.items["guessing"]
    return fit_model(fit.data, model, **options_for(model, kept))


def _sds(fit: Fit) -> Floats:
    return np.sqrt(np.diag(fit.covariance))


def _correlations(fit: Fit) -> Floats:
    """Return the fit's correlations, with 0 for a dimension that has no variance."""
    sds = _sds(fit).clip(1e-6)
    matrix = (fit.covariance.to_numpy() / np.outer(sds, sds)).clip(-1, 1)
    np.fill_diagonal(matrix, 1)
    return matrix


def _group_settings(fit: Fit, **by_group: Floats) -> dict[str, Any]:
    """Return the settings for groups and scales. `by_group` are means with any origin: (group, ...)."""
    scale_sds = _sds(fit)[: len(fit.abilities)].clip(_LEAST_SLOPE)
    settings: dict[str, Any] = {} if np.allclose(scale_sds, 1, atol=1e-3) else {"scale_sds": scale_sds}
    if len(fit.abilities) > 1:
        settings["scale_names"] = [f"{name} scale" if is_reserved(name) else name for name in fit.abilities]
    kept = ~fit.groups.index.isin(fit.data.small_groups)
    if kept.sum() < 2:
        return settings
    sds = fit.groups["sd"].to_numpy()[kept].clip(_LEAST_SLOPE)
    return settings | {
        "n_groups": int(kept.sum()),
        "group_names": [str(name) for name in fit.groups.index[kept]],
        "group_shares": fit.group_sizes.to_numpy()[kept],
        "group_sds": sds / sds[0],
        **{name: means[kept] - means[kept][0] for name, means in by_group.items()},
    }


def _for_one(means: Floats) -> Floats:
    """Return (group, dimension) as it is, or as (group,) if there is one dimension."""
    return means[:, 0] if means.shape[1] == 1 else means


def _means(fit: Fit, dimensions: tuple[str, ...]) -> Floats:
    """(group, dimension)."""
    means = [fit.groups_on(name)["mean"].to_numpy() for name in dimensions]
    return np.reshape(means, (len(dimensions), len(fit.groups))).T


def _origin(fit: Fit, dimensions: tuple[str, ...]) -> Floats:
    """Return the means of the first group that the design keeps."""
    return _means(fit, dimensions)[(~fit.groups.index.isin(fit.data.small_groups)).argmax()]


def _usable_items(fit: Fit) -> tuple[pd.DataFrame, Ints]:
    """Return the items whose parameters are defined, and their columns in the data.

    A design's first group has the mean 0, so their difficulties and thresholds are measured from its mean.
    """
    items = fit.items[np.isfinite(fit.items["difficulty"]) & (fit.items["discrimination"] > _LEAST_SLOPE)]
    if len(items) < 2:
        raise DataError(
            "Fewer than two items rise with the ability or trait, so there is no test to simulate."
        )
    ability = fit.loadings.loc[items.index, list(fit.abilities)].abs().to_numpy().argmax(axis=1)
    places = items.filter(regex=r"^(difficulty|threshold_\d+)$")
    keys = np.where(items.index.isin(fit.data.reverse), -1, 1)
    items = items.assign(**places.sub(keys * _origin(fit, fit.abilities)[ability], axis=0))
    return items, pd.Index(fit.data.items).get_indexer(items.index)


def _missing_design(fit: Fit, n_persons: int) -> MissingDesign:
    (items, columns), n_abilities = _usable_items(fit), len(fit.abilities)
    values = fit.data.values[:, columns]
    thresholds = items.filter(regex=r"^threshold_\d+$").to_numpy()
    difficulty = items["difficulty"].to_numpy()
    settings: dict[str, Any] = {"difficulties": difficulty.clip(-_FARTHEST, _FARTHEST), "missing": 0.0}
    if thresholds.size:
        settings["steps"] = [
            row[~np.isnan(row)].clip(-_FARTHEST, _FARTHEST) for row in thresholds - difficulty[:, None]
        ]
    if "guessing" in items and items["guessing"].any():
        settings["guessings"] = items["guessing"].clip(0, 0.9)
    if n_abilities > 1:
        settings["item_loadings"] = fit.loadings.loc[items.index, list(fit.abilities)].round(12)
    elif not np.allclose(items["discrimination"], 1):
        settings["discriminations"] = items["discrimination"]
    means = {"group_abilities": _for_one(_means(fit, fit.abilities))}

    correlations, propensities = _correlations(fit), fit.dimensions[n_abilities:]
    if propensities:
        sds = _sds(fit)[n_abilities:]
        rates = (values == OMITTED).sum(axis=0) / (values >= OMITTED).sum(axis=0)
        settings |= _indicator_settings(fit, pd.Series(rates, items.index), sds)
        settings["missing"] = min(rates.mean(), 0.95)
        means["group_propensities"] = _for_one(_means(fit, propensities) / sds.clip(_LEAST_SLOPE))
    else:
        correlations = np.pad(correlations, (0, 1))
        correlations[-1, -1] = 1
    between = correlations[:n_abilities, n_abilities:]
    settings["correlation"] = between.flat[abs(between).argmax()]
    if len(correlations) > 2:
        settings["correlation_pattern"] = correlations

    given = values != NOT_ADMINISTERED
    if not given.all():
        settings |= {"administration": "booklets", "booklets": _booklets(given)}
    stopped = (values == NOT_REACHED).any(axis=1)
    if stopped.any():
        settings["not_reached"] = min((values == NOT_REACHED).sum() / given.sum(), 0.6)
        settings["speed_correlation"], means["group_speeds"] = _speed(fit, stopped)
    settings["item_names"] = items.index
    return MissingDesign(n_persons=n_persons, n_items=len(items), **settings, **_group_settings(fit, **means))


def _indicator_settings(fit: Fit, rates: pd.Series, sds: Floats) -> dict[str, Any]:
    """Return γ, the loadings and λ, for propensities of variance 1."""
    indicators = fit.indicators
    loadings = fit.loadings.iloc[len(fit.items) :, len(fit.abilities) :].set_axis(indicators.index) * sds
    simple = (loadings != 0).sum(axis=1) <= 1
    intercepts = indicators["difficulty"] * indicators["discrimination"].where(simple, 1)
    return {
        "thresholds": intercepts.reindex(rates.index).fillna(logit(rates)).clip(-_FARTHEST, _FARTHEST),
        "indicator_loadings": loadings.reindex(rates.index)
        .fillna(loadings.median())
        .clip(-_FARTHEST, _FARTHEST),
        "dependence": np.clip(fit.dependence or 0.0, -20, 20).round(9),
    }


def _booklets(given: Bools) -> Ints:
    """Return booklets that are about as frequent among themselves as in the data."""
    booklets, counts = np.unique(given[given.any(axis=1)], axis=0, return_counts=True)
    if len(counts) > _MOST_BOOKLETS or counts.max() > 1.5 * counts.min():
        quantiles = (np.arange(_MOST_BOOKLETS) + 0.5) / _MOST_BOOKLETS
        booklets = booklets[np.searchsorted(counts.cumsum(), quantiles * counts.sum())]
    return booklets.astype(int)


def _speed(fit: Fit, stopped: Bools) -> tuple[float, Floats]:
    """Return speed's correlation with ability, and its mean in each group, from who stopped early.

    If the slowest share p stop, their mean standardised ability is −r φ(Φ⁻¹(p)) / p. Their EAPs show that
    mean shrunken by their reliability.
    """
    members, ability = fit.members, fit.abilities[0]
    cuts = ndtri((np.bincount(members, stopped) + 0.5) / (np.bincount(members) + 1))
    scores = fit.scores("eap")
    mean, sd = (fit.groups[name].to_numpy()[members] for name in ("mean", "sd"))
    sd = sd.clip(_LEAST_SLOPE)
    standard = ((scores[ability].to_numpy() - mean) / sd)[stopped]
    reliability = 1 - np.nanmean((scores[f"{ability}_se"].to_numpy() / sd)[stopped] ** 2)
    density = np.exp(-(cuts[members] ** 2) / 2).sum() / np.sqrt(2 * np.pi)
    return float(np.clip(-np.nansum(standard) / max(reliability, 0.2) / density, -0.95, 0.95)), -cuts


def _skipping_settings(fit: Fit, items: pd.Index, values: Ints) -> dict[str, Any]:
    """Return how ratings are skipped. All indicators get the median slope, as the propensity's unit."""
    indicators, n_traits = fit.indicators, len(fit.abilities)
    slope, correlations = indicators["discrimination"].median(), _correlations(fit)[-1, :-1]
    intercepts = (indicators["difficulty"] * indicators["discrimination"]).reindex(items)
    return {
        "skipped": min((values == OMITTED).sum() / (values >= OMITTED).sum(), 0.9),
        "skip_thresholds": intercepts.fillna(-_FARTHEST).clip(-_FARTHEST, _FARTHEST),
        "propensity_sd": np.clip(slope * _sds(fit)[-1], 0, 6),
        "propensity_correlation": correlations[:n_traits],
        "propensity_style_correlation": correlations[n_traits:] if fit.styles else 0.0,
    }


def _style_design(fit: Fit, n_persons: int) -> StyleDesign:
    (items, columns), data, model = _usable_items(fit), fit.data, fit.model
    assert isinstance(model, RatingModel)
    counts = set(data.n_categories[columns].tolist())
    if len(counts) > 1:
        raise DataError("These items differ in their number of categories, and simulated ones cannot.")
    reverse = items.index.isin(data.reverse)
    # Between two categories that nobody chose there is no threshold, so its neighbours stand in.
    given = items.filter(regex=r"^threshold_\d+$").clip(-_FARTHEST, _FARTHEST)
    given = given.interpolate(axis=1, limit_direction="both").to_numpy()
    if model.stretches_thresholds:
        centres = given.mean(axis=1, keepdims=True)
        given = centres + (given - centres) * np.exp(_origin(fit, fit.styles))
    elif fit.styles:
        shifts = _origin(fit, fit.styles) @ np.diff(fit.scoring_weights)
        given = given - shifts / items[["discrimination"]].to_numpy()
    pattern = np.where(reverse[:, None], -given[:, ::-1], given)
    trait_of = {item: t for t, name in enumerate(fit.abilities) for item in data.scales.get(name, ())}

    n_traits = len(fit.abilities)
    styles, size = fit.styles, n_traits + len(fit.styles)
    sds = _sds(fit)[n_traits:size]
    settings: dict[str, Any] = {
        name: fit.options[name] for name in ("styles", "n_styles") if name in fit.options
    }
    if not np.allclose(items["discrimination"], 1):
        settings["discriminations"] = items["discrimination"]
    if model.estimates_weights:
        settings["style_weights"] = fit.scoring_weights
    elif model.style_slopes_by_item:
        sds = np.array([abs(items[f"discrimination_{style}"].mean()) for style in styles])
    elif model.stretches_thresholds:
        sds = sds / LOG_SPREAD
    means = {"group_traits": _for_one(_means(fit, fit.abilities))}
    if styles:
        settings["style_sd"] = sds.clip(0, 4)
        means["group_styles"] = _means(fit, styles)
    correlations, missing = _correlations(fit)[:size, :size], data.values[:, columns] < 0
    if fit.propensities:
        settings |= _skipping_settings(fit, items.index, data.values[:, columns])
        means["group_propensities"] = (
            _means(fit, fit.propensities)[:, 0] * fit.indicators["discrimination"].median()
        )
        missing &= data.values[:, columns] != OMITTED
    if n_traits > 1:
        settings["trait_correlation"] = correlations[np.triu_indices(n_traits, 1)].mean()
    if model.styles_correlate:
        settings["style_correlation"] = correlations[:n_traits, n_traits:].mean(axis=0)
    return StyleDesign(
        model=model,
        n_persons=n_persons,
        n_traits=n_traits,
        items_per_trait=int(np.clip(round(len(items) / n_traits), 2, 200)),
        n_categories=counts.pop(),
        item_names=tuple(items.index),
        item_traits=tuple(trait_of.get(item, 0) for item in items.index),
        reversed_items=tuple(reverse.tolist()),
        reversed_share=reverse.mean(),
        threshold_pattern=tuple(map(tuple, pattern)),
        correlations=tuple(map(tuple, correlations)),
        missing=min(missing.mean(), 0.9),
        **pattern_moments(pattern) | settings | _group_settings(fit, **means),
    )
