"""Differential item functioning, by the likelihood ratio of freeing one item at a time."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from irtcore.arrays import Floats, Ints
from irtcore.data.selection import select
from irtcore.engine.threads import numerics
from irtcore.errors import ModelError
from irtcore.fitting.checks.freeing import free_item
from irtcore.fitting.checks.refitting import refit
from irtcore.fitting.checks.scored_items import FEWEST_ANSWERS, ScoredItems
from irtcore.fitting.fit import Fit
from irtcore.fitting.sampling_errors import SamplingErrors
from irtcore.fitting.solution import Solution


@numerics
def dif(
    fit: Fit, items: str | Sequence[str] | None = None, *, progress: Callable[[int], object] | None = None
) -> pd.DataFrame:
    """Test whether each item works alike in all groups. The model is fitted again for every item.

    The item gets its own parameters in each group, and all other items stay the same for everyone. Guessing
    stays shared, and a fixed item is freed in its thresholds. The columns are:

    - `statistic`, `df` and `p` of the likelihood ratio, and `p_holm`, corrected for the number of items. With
      weights, clusters or fractions of credit, the test has Rao and Scott's correction.
    - `difficulty_range`: from the group for which the item is easiest to the `hardest_for`, in logits.
    - `change_<group>`: what freeing the item does to the group's mean on the item's scale, in total SDs from
      the mean of all groups; and `gap_change`, the largest change of a difference between two groups.

    A group is freed only if 30 of its persons answered the item, and an item with no two such groups has NaN.
    `items` names those to test, or gives patterns. `progress` is called with the number of items done.

    >>> irtcore.dif(fit, ["I01", "I02"]).sort_values("gap_change", ascending=False)
    """
    specification, scored = fit.specification, ScoredItems(fit.specification)
    if len(specification.groups) < 2:
        raise ModelError(
            "DIF compares groups, and these responses have only one. Read them with a group column."
        )
    tested = specification.items if items is None else select(items, specification.items)
    answered = (scored.scores(slice(None)) >= 0) & (specification.observations.weights > 0)[:, None]
    counts = np.array([answered[scored.group == g].sum(axis=0) for g in range(len(specification.groups))])
    rows = []
    for done, name in enumerate(tested):
        if progress is not None:
            progress(done)
        item = specification.items.index(name)
        groups = np.flatnonzero(counts[:, item] >= FEWEST_ANSWERS)
        rows.append(_test(fit, scored, item, groups) if len(groups) > 1 else {})
    changes = [f"change_{group}" for group in specification.groups]
    columns = ["statistic", "df", "p", "p_holm", "difficulty_range", "hardest_for", "gap_change", *changes]
    table = pd.DataFrame(rows, pd.Index(tested, name="item"), columns)
    table = table.astype({name: float for name in columns if name != "hardest_for"})
    return table.assign(p_holm=_holm(table["p"]))


def _test(fit: Fit, scored: ScoredItems, item: int, groups: Ints) -> dict[str, object]:
    freed = free_item(scored, fit.estimate.free, item, groups[1:])
    (likelihood, free, statistic), df = refit(fit.estimate, freed), len(freed.contrasts)
    solution = Solution(freed.specification, free, fit.sampling.solution.population_weights)
    if fit.sampling.from_information:
        p = chdtrc(df, statistic)
    else:
        sampling = SamplingErrors(fit.data, solution, likelihood)
        effects = sampling.design_effects(freed.contrasts)
        statistic /= effects.mean()
        # Satterthwaite's degrees of freedom, and those of the design (Thomas & Rao 1987).
        adjusted = effects.sum() ** 2 / (effects @ effects)
        p = fdtrc(adjusted, adjusted * max(sampling.units.count - len(groups), 1), statistic / df)
        if sampling.unvaried_groups[groups].any():
            p = np.nan
    ability, names = scored.ability[item], fit.specification.groups
    change = _standardised(solution, ability) - _standardised(fit.sampling.solution, ability)
    difficulties = _difficulties(solution, freed.rows, ability)
    large = [name not in fit.data.small_groups for name in names]
    return {
        "statistic": statistic,
        "df": df,
        "p": p,
        "difficulty_range": np.ptp(difficulties),
        "hardest_for": names[groups[difficulties.argmax()]],
        "gap_change": np.ptp(change[large]),
        **{f"change_{name}": value for name, value in zip(names, change, strict=True)},
    }


def _standardised(solution: Solution, ability: int) -> Floats:
    """Return the groups' means, in total SDs from the mean of all."""
    shares = solution.population_weights.reshape(len(solution.specification.groups), -1).sum(axis=1)
    means, covariances = solution.marginals
    centred = means[:, ability] - np.average(means[:, ability], weights=shares)
    return centred / np.sqrt(np.average(covariances[:, ability, ability] + centred**2, weights=shares))


def _difficulties(solution: Solution, rows: Ints, ability: int) -> Floats:
    """Return the mean threshold of each of the engine's `rows`, which are copies of one item."""
    specification = solution.specification
    low, high = np.flatnonzero(specification.structure.possible[rows[0], : specification.n_scores])[[0, -1]]
    slopes, intercepts = solution.slopes[rows, :, ability], solution.intercepts[rows]
    floor = 0 if rows[0] in specification.structure.guessed else intercepts[:, low]
    return (floor - intercepts[:, high]) / abs(slopes[:, high] - slopes[:, low]).clip(1e-9)


def _holm(p: pd.Series) -> pd.Series:
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)
