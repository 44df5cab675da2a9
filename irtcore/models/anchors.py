"""Items whose parameters are given: what a bank's columns mean, and whether they agree with the data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats, Ints
from irtcore.data.responses import Responses
from irtcore.errors import ModelError
from irtcore.messages import Message, Remedy
from irtcore.models.entries import Model
from irtcore.models.options import Options, no_guessing
from irtcore.wording import counted, listing

ROUNDING = 0.011
"""How far two columns may disagree, since a bank may give only two decimals."""
_OF_OMISSIONS = ("omission_slope", "omission_intercept", "threshold")
"""These describe omitting. The last is γ in a simulation's table, and is never used."""
_USUAL_NAMES = {
    **dict.fromkeys(("a", "a1", "alpha", "slope"), "discrimination"),
    **dict.fromkeys(("b", "beta", "location"), "difficulty"),
    **dict.fromkeys(("c", "g"), "guessing"),
}


@dataclass(frozen=True, eq=False)
class Anchors:
    """Arrays cover all of the data's items. The other items' rows are not to be used."""

    fixed: Bools
    slopes: Floats
    """(item, category, ability), as if no item were reversed."""
    intercepts: Floats
    """(item, category), -inf where a category is impossible."""
    table: pd.DataFrame
    """The bank's columns in the data's order, with every slope times the scaling constant."""
    unmatched: tuple[str, ...]
    """The bank's items that the data lack."""

    def column(self, name: str) -> Floats:
        return _column(self.table, name)

    def rows(self, items: Ints) -> "Anchors":
        arrays = self.fixed[items], self.slopes[items], self.intercepts[items]
        return Anchors(*arrays, self.table.iloc[items], self.unmatched)

    @property
    def has_unit_slopes(self) -> bool:
        steps = np.diff(self.slopes[self.fixed], axis=1)[np.isfinite(self.intercepts[self.fixed, 1:])]
        return bool(np.allclose(steps[steps != 0], 1))

    def notes(self, usable: Bools, *, free_slopes: bool) -> list[str]:
        """Say how many items were fixed, estimated and unmatched."""
        n_fixed, n_free = int((self.fixed & usable).sum()), int((usable & ~self.fixed).sum())
        unmatched = f" ({listing(self.unmatched)})" if self.unmatched else ""
        text = (
            f"{counted(n_fixed, 'item')} fixed, {n_free:,} estimated, and {len(self.unmatched):,} in the "
            f"bank unmatched in the data{unmatched}."
        )
        notes: list[str] = [
            Message("fixed-items", text, fixed=n_fixed, estimated=n_free, unmatched=len(self.unmatched))
        ]
        if n_free and not free_slopes and not self.has_unit_slopes:
            text = "The fixed items have slopes of their own, but those of the other items are held at 1."
            notes.append(Message("held-slopes", text, [Remedy("Estimate them", {"slopes": "free"})]))
        return notes


def read_anchors(
    model: Model,
    options: Options,
    data: Responses,
    top: Ints,
    loads: Mapping[str, Bools],
    further: Sequence[str] = (),
) -> Anchors | None:
    """Turn a bank into logits. `top` counts each item's steps, and `further` are the model's own columns."""
    if (bank := options.fixed_items) is None:
        return None
    _check_names(bank.index, data.items)
    fixed, unmatched = np.isin(data.items, bank.index), tuple(bank.index.difference(data.items, sort=False))
    table = bank.reindex(list(data.items)).dropna(axis=1, how="all")
    _check_columns(model, table, [*(f"discrimination_{name}" for name in loads), *further])
    _check_guessing(model, table, top)
    _refuse(
        table,
        _differ(_column(table, "reversed"), np.isin(data.items, list(data.reverse))),
        "another keying than it has in the data. Name the reversed items with reverse.",
    )

    form, suited = ("adjacent-category", "gpcm") if model.is_cumulative else ("cumulative", "grm")
    _refuse(
        table,
        _differ(_column(table, "cumulative"), np.full(len(top), model.is_cumulative)) & (top > 1),
        f"{form} thresholds, which have another form than those of {model.name}. Choose a model such as "
        f"{suited}.",
    )

    on = np.column_stack(list(loads.values()))
    fixed &= on.any(axis=1)
    beyond, simple = np.arange(top.max()) >= top[:, None], on.sum(axis=1) == 1
    slopes = _step_slopes(model, table, fixed, on, list(loads), beyond)
    units = np.where(simple[:, None], slopes.sum(axis=2), 1.0)
    thresholds = _thresholds(table, fixed, beyond, units)
    if model.is_cumulative:
        _refuse(
            table,
            fixed & ((np.diff(units * thresholds) <= 0) & ~beyond[:, 1:]).any(axis=1),
            f"thresholds that do not rise, as those of {model.name} must. If the bank is of a partial credit "
            "model, choose gpcm.",
        )
    scale = options.scaling_constant
    scaled = [name for name in table if re.search(r"^discrimination|_slope$|^omission_", name)]
    return Anchors(
        fixed,
        np.cumulative_sum(scale * slopes, axis=1, include_initial=True),
        np.cumulative_sum(
            np.where(beyond, -np.inf, -scale * units * thresholds), axis=1, include_initial=True
        ),
        table.assign(**{name: scale * table[name] for name in scaled}),
        unmatched,
    )


def _column(table: pd.DataFrame, name: str) -> Floats:
    return table[name].to_numpy(float) if name in table else np.full(len(table), np.nan)


def _numbered(table: pd.DataFrame, word: str, beyond: Bools) -> Floats:
    """Return the columns word_1, word_2 and so on: (item, step)."""
    n_steps = (~beyond).sum(axis=1)
    for name in table.filter(regex=rf"^{word}_\d+$"):
        _refuse(
            table,
            table[name].notna().to_numpy() & (int(name.rpartition("_")[2]) > n_steps),
            f"a {name}, but in the data it has too few categories for that. Name them all with categories.",
        )
    return np.column_stack([_column(table, f"{word}_{k + 1}") for k in range(beyond.shape[1])])


def _either(first: Floats, second: Floats | float) -> Floats:
    return np.where(np.isnan(first), second, first)


def _differ(first: Floats, second: Floats | Bools) -> Bools:
    return ~(np.isclose(first, second, rtol=0, atol=ROUNDING) | np.isnan(first) | np.isnan(second))


def _refuse(table: pd.DataFrame, bad: Bools, what: str) -> None:
    if bad.any():
        raise ModelError(f"The item bank gives {listing(table.index[bad])} {what}")


def _check_guessing(model: Model, table: pd.DataFrame, top: Ints) -> None:
    guessing = np.nan_to_num(_column(table, "guessing"))
    if not model.allows_guessing:
        _refuse(table, guessing != 0, f"a guessing parameter. {no_guessing(model)}")
    _refuse(table, (guessing < 0) | (guessing >= 1), "a guessing parameter that is not from 0 to below 1.")
    _refuse(
        table,
        (guessing != 0) & (top > 1),
        "a guessing parameter, but in the data it can earn partial credit. Make the guessing 0 or blank.",
    )


def _check_names(given: pd.Index, items: tuple[str, ...]) -> None:
    spelled = {item.casefold(): item for item in items if item not in given}
    for name in given.difference(items, sort=False):
        if name.casefold() in spelled:
            raise ModelError(
                f"The item bank has the item {name}, which the data call {spelled[name.casefold()]}. "
                "Spell the names alike."
            )
    if not given.isin(items).any():
        raise ModelError(
            f"fixed_items must be indexed by the item's name, or have a column called item. It names "
            f"{listing(given, 3) or 'nothing'}, and the data have {listing(items, 3)}."
        )


def _check_columns(model: Model, table: pd.DataFrame, further: list[str]) -> None:
    known = ["difficulty", "discrimination", "guessing", *further]
    steps = ["threshold_1", "d_1"] if model.has_thresholds else []
    for name in table:
        stepwise = steps and re.fullmatch(r"(threshold|d|discrimination)_[1-9]\d*", name)
        if not (stepwise or name in (*known, "intercept", "reversed", "cumulative", *_OF_OMISSIONS)):
            alike = get_close_matches(name.lower(), [*known, *steps], 1)
            meant = _USUAL_NAMES.get(name.lower(), alike[0] if alike else None)
            raise ModelError(
                f"The item bank has the column {name}, which is no parameter of {model.name}. "
                + (f"If it means {meant}, rename it. " if meant else "")
                + f"The columns are item, {listing([*known, *steps], 9)}{', and so on' * bool(steps)}."
            )


def _step_slopes(
    model: Model, table: pd.DataFrame, fixed: Bools, on: Bools, abilities: list[str], beyond: Bools
) -> Floats:
    """Return (item, step, ability). A bank with no slopes at all has slopes of 1."""
    overall, by_step = _column(table, "discrimination"), _numbered(table, "discrimination", beyond)
    by_ability = np.column_stack([_column(table, f"discrimination_{name}") for name in abilities])
    _refuse(
        table,
        ((np.nan_to_num(by_ability) != 0) & ~on).any(axis=1),
        "a slope on a scale to which it does not belong. Name the scales as they are in the bank.",
    )
    simple, usual = on.sum(axis=1) == 1, np.nan if table.filter(regex="^discrimination").shape[1] else 1.0
    own = np.where(on, _either(by_ability, _either(overall, usual)[:, None]), 0.0)
    steps = np.where(beyond, 0.0, _either(by_step, own.sum(axis=1, keepdims=True)))
    slopes = np.where(simple[:, None, None], steps[..., None] * on[:, None], own[:, None])
    _refuse(table, fixed & ~np.isfinite(slopes).all(axis=(1, 2)), "no finite discrimination. Fill it in.")
    mean = steps.sum(axis=1) / (~beyond).sum(axis=1)
    _refuse(
        table,
        simple & _differ(overall, mean),
        "a discrimination that disagrees with its other slopes. Keep one form of them.",
    )
    if not model.slopes_by_category:
        _refuse(
            table,
            np.any(_differ(steps, mean[:, None]) & ~beyond, axis=1),
            f"a slope for each step, and {model.name} has one for each item. Choose a nominal model.",
        )
    return slopes


def _thresholds(table: pd.DataFrame, fixed: Bools, beyond: Bools, units: Floats) -> Floats:
    """Return b_k (item, step), from threshold_k, from the difficulty b and d_k = b − b_k, or from b alone."""
    units = np.where(beyond, 0.0, units)
    n_steps = (~beyond).sum(axis=1)
    unit = units.sum(axis=1) / n_steps
    unit[unit == 0] = np.nan
    difficulty, intercept = _column(table, "difficulty"), _column(table, "intercept")
    conflict = "that disagree. Correct one of them, or remove its column."
    _refuse(table, _differ(difficulty, intercept / unit), f"a difficulty and an intercept {conflict}")
    difficulty = _either(difficulty, intercept / unit)

    given, deviations = _numbered(table, "threshold", beyond), _numbered(table, "d", beyond)
    derived = difficulty[:, None] - deviations
    _refuse(table, np.any(_differ(given, derived), axis=1), f"threshold_k and d_k {conflict}")
    thresholds = _either(_either(given, derived), np.where(n_steps == 1, difficulty, np.nan)[:, None])
    thresholds[beyond] = 0
    _refuse(
        table,
        fixed & ~np.isfinite(thresholds).all(axis=1),
        "no finite difficulty, or not all its thresholds. Fill them in, or leave the item out of the table "
        "to have it estimated.",
    )
    mean = (units * thresholds).sum(axis=1) / n_steps / unit
    _refuse(
        table,
        _differ(difficulty, mean) & np.isnan(deviations).all(axis=1),
        "a difficulty that is not the mean of its thresholds. Correct one of them, or remove its column. "
        "Steps about the difficulty go in d_1, d_2 and so on.",
    )
    return thresholds
