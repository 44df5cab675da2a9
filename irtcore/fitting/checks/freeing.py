"""A model in which one item has parameters of its own in each group."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.parameters import Parameters, slots_of
from irtcore.engine.structure import SKIPPED, Structure, Unseen
from irtcore.fitting.checks.scored_items import ScoredItems
from irtcore.models.specification import Specification


class FreedItem(NamedTuple):
    specification: Specification
    """Its parameters start at the estimates of the model in which the item is the same for all."""
    contrasts: Floats
    """(contrast, parameter): the differences between the groups that have been let in."""
    rows: Ints
    """The item's place among the engine's, and then that of its copy for each of the groups."""


def free_item(items: ScoredItems, free: Floats, item: int, groups: Ints) -> FreedItem:
    """Give each of `groups` a copy of the item, and leave the item itself to all others.

    A copy has its own value of each parameter that belongs to the item alone, except guessing. The copy of a
    fixed item has free intercepts.
    """
    specification = items.specification
    structure, old = specification.structure, specification.structure.parameters
    answer_rows, old_slots = items.answer_rows[item], slots_of(old)
    # Where answering depends on the answer, an item and its indicators make up one cell.
    rows = np.flatnonzero(items.item_of_row == item) if structure.unseen else answer_rows
    copies = structure.n_items + np.arange(len(groups) * len(rows)).reshape(len(groups), -1)
    _, n_categories, n_dimensions = old.shapes[0]
    parameters = Parameters(
        n_items=structure.n_items + copies.size,
        n_categories=n_categories,
        n_dimensions=n_dimensions,
        n_populations=structure.n_populations,
        n_classes=structure.n_classes,
        n_covariates=old_slots.regression.shape[2],
    )
    slots = parameters.slots
    guessing = old.first[np.isin(old.slot, old_slots.intercepts[:, list(structure.guessed), 0])] - 1
    is_own = np.isin(old.item, answer_rows) & ~np.isin(np.arange(len(free)), guessing)
    own = np.flatnonzero(is_own)
    parameters.free(
        free, item=np.where(np.isin(old.item, rows) & ~is_own, -1, old.item), population=old.population
    )
    places = [part[tuple(map(slice, shape))].ravel() for part, shape in zip(slots, old.shapes, strict=True)]
    parameters.add(np.concatenate(places)[old.slot], old.coefficient, old.first, old.second)

    differences: list[tuple[int, int]] = []
    for copy in copies:
        row_of = np.zeros(structure.n_items, np.intp)
        row_of[rows] = copy
        slot_of, factor = np.full(old.size, -1), np.arange(len(free) + 1)
        slot_of[old_slots.slopes[rows]] = slots.slopes[copy]
        slot_of[old_slots.intercepts[:, rows]] = slots.intercepts[:, copy]
        factor[own + 1] = parameters.free(free[own], item=row_of[old.item[own]])
        terms = slot_of[old.slot] >= 0
        parameters.add(
            slot_of[old.slot[terms]],
            old.coefficient[terms],
            factor[old.first[terms]],
            factor[old.second[terms]],
        )
        differences += zip(factor[own + 1], own + 1, strict=True)
        if not len(own):
            possible = structure.possible[answer_rows]
            place, category = np.nonzero(possible & (possible.cumsum(axis=1) > 1))
            shifts = parameters.free(0.0, item=row_of[answer_rows[place]])
            parameters.add(slots.intercepts[:, row_of[answer_rows[place]], category], 1.0, shifts)
            differences += [(shift, 0) for shift in shifts]

    identity = np.eye(parameters.n_free + 1)[:, 1:]
    contrasts = np.subtract(*identity[np.transpose(differences)])
    freed = replace(_with_copies(structure, rows, copies), parameters=parameters.finish(old.unit_variance))
    itself = copies[:, rows == answer_rows[0]].ravel()
    return FreedItem(_given_to(items, freed, rows, groups), contrasts, np.append(answer_rows[0], itself))


def _with_copies(structure: Structure, rows: Ints, copies: Ints) -> Structure:
    def extended(kind: tuple[int, ...]) -> tuple[int, ...]:
        return (*kind, *copies[:, np.isin(rows, kind)].ravel().tolist())

    if unseen := structure.unseen:
        own = np.isin(unseen.items, rows)
        hiding, gates = (copies[:, rows.searchsorted(each[own])] for each in unseen)
        unseen = Unseen(np.append(unseen.items, hiding), np.vstack([unseen.gates, *gates]))
    return replace(
        structure,
        possible=np.vstack([structure.possible, np.tile(structure.possible[rows], (len(copies), 1))]),
        guessed=extended(structure.guessed),
        graded=extended(structure.graded),
        unseen=unseen,
    )


def _given_to(items: ScoredItems, structure: Structure, rows: Ints, groups: Ints) -> Specification:
    """Move the groups' answers from the item to their copies of it."""
    specification = items.specification
    observations, skipped = specification.observations, np.int8(SKIPPED)
    source = np.append(np.arange(specification.structure.n_items), np.tile(rows, len(groups)))
    answers = observations.answers.take(source, axis=1)
    answers[np.ix_(np.isin(items.group, groups), rows)] = skipped
    answers[:, specification.structure.n_items :][items.group[:, None] != groups.repeat(len(rows))] = skipped
    credit, top = observations.credit, observations.top
    observations = replace(
        observations,
        answers=answers,
        credit=credit[source] if credit is not None and credit.ndim == 1 else credit,
        top=None if top is None else top[source],
    )
    dimensions = tuple(
        replace(each, direction=each.direction[source])
        if each.direction is not None and each.direction.ndim == 2 and len(each.direction) > 1
        else each
        for each in specification.dimensions
    )
    return replace(specification, structure=structure, observations=observations, dimensions=dimensions)
