"""Drawing a sample from a rating design."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from irtcore.arrays import Ints
from irtcore.data.responses import OMITTED, Responses
from irtcore.models.banks import with_form
from irtcore.simulation.draws import Draws, Seed, item_runs, pick
from irtcore.simulation.kernel import logistic
from irtcore.simulation.sample import Sample
from irtcore.simulation.style_items import GeneratedItems
from irtcore.wording import numbered

if TYPE_CHECKING:
    from irtcore.simulation.style import StyleDesign

_TRAIT, _STYLE, _ANSWER, _GAP, _PROPENSITY, _SKIP = range(6)


def simulate(design: "StyleDesign", seed: Seed) -> Sample:
    dimensions, items, draws, n = (
        design.dimensions,
        design.item_parameters(seed),
        Draws(seed),
        design.n_persons,
    )
    members = design.members(n)
    traits, styles, classes, standard = dimensions.persons(
        draws.normal(_TRAIT, design.n_traits, n), draws.normal(_STYLE, len(dimensions.strength), n), members
    )
    features = dimensions.features(styles, classes)

    if skipping := design.skipping:
        propensity = skipping.propensities(standard, draws.normal(_PROPENSITY, 1, n), members)

    complete = np.empty((n, design.n_items), np.int8)
    values = np.empty_like(complete)
    for run in item_runs(design.n_items, n * (design.n_categories - 1)):
        shape = (run.stop - run.start, n, run.start)
        answers = pick(items.probabilities(traits, features, run), draws.uniform(_ANSWER, *shape))
        complete[:, run] = answers.T
        if design.missing:
            answers[draws.uniform(_GAP, *shape) < design.missing] = OMITTED
        if skipping:
            answers[draws.uniform(_SKIP, *shape) > logistic(propensity - skipping.thresholds[run, None])] = (
                OMITTED
            )
        values[:, run] = answers.T

    names = design.trait_names + dimensions.names
    persons: dict[str, Any] = dict(zip(names, [*traits, *styles], strict=True))
    covariance = dimensions.covariance
    if skipping:
        persons["propensity"] = propensity
        names, covariance = (*names, "propensity"), skipping.covariance(covariance)
    if design.entry.has_shifts:
        shifts = items.shifts.mean(axis=1).T @ features
        for name, shift in zip(numbered("shift", len(shifts)), shifts, strict=True):
            persons.setdefault(name, shift)
    if design.entry.has_classes:
        persons["class"] = classes + 1
    groups = design.categorical(members)
    if groups is not None:
        persons["group"] = groups

    return Sample(
        responses=_responses(items, values, complete, groups),
        persons=pd.DataFrame(persons),
        items=with_form(items.table.copy(deep=False), design.entry),
        groups=design.group_table(dimensions.trait_means[0], dimensions.trait_sds[0]),
        covariance=pd.DataFrame(covariance, names, names),
        design=design,
        seed=seed,
        abilities=design.trait_names,
        propensities=("propensity",) if skipping else (),
        styles=dimensions.names,
        scoring_weights=None
        if dimensions.weights is None
        else pd.DataFrame(dimensions.weights, dimensions.names),
        classes=_class_table(design) if design.entry.has_classes else None,
        item_form=design.entry.item_form,
    )


def _responses(
    items: GeneratedItems, values: Ints, complete: Ints, groups: pd.Categorical | None
) -> Responses:
    design, names = items.design, np.array(items.names)
    scales = {trait: tuple(names[items.traits == t].tolist()) for t, trait in enumerate(design.trait_names)}
    return Responses(
        values=values,
        items=items.names,
        categories=(tuple(range(1, design.n_categories + 1)),) * design.n_items,
        kind="rating",
        scales=scales if len(scales) > 1 else {},
        reverse=frozenset(names[items.reverse].tolist()),
        groups=groups,
        complete=complete,
    )


def _class_table(design: "StyleDesign") -> pd.DataFrame:
    """Return each class's share of the first group, and the first trait's SD within it."""
    dimensions = design.dimensions
    shares = dimensions.class_shares
    explained = (dimensions.correlations[0, design.n_traits :] ** 2).sum()
    sd = dimensions.trait_sds[0, 0] * np.sqrt(1 - explained)
    return pd.DataFrame({"share": shares, "sd": sd}, pd.RangeIndex(1, len(shares) + 1, name="class"))
