"""Which of several fits is checked, and how the effect of DIF stands beside that of the choice of model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from irtcore.comparing.advice import advise
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.group_comparison import compare_groups
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.fitting.checks import findings
from irtcore.fitting.checks.dif import dif
from irtcore.messages import Message
from irtcore.models.options import check_choice


def checked_model(comparison: Comparison, reference: str | None = None) -> str:
    """Return the label of the fit that the advice recommends; or else `reference`; or else the first."""
    fits = comparison.fits
    recommended = advise(comparison.data, comparison).recommended if len(fits) > 1 else None
    labels = (label for label, fit in fits.items() if fit.model.name == recommended)
    return next(labels, reference or next(iter(fits)))


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class DifComparison(Displayed):
    """What `compare_dif` returns. An effect is the largest change of a group difference, in total SDs."""

    model: str
    """The label of the model under which the items were tested."""
    items: pd.DataFrame
    """The table of `irtcore.dif` under that model."""
    models: pd.Series
    """The effect of taking each other model in its place."""
    of_ratings: bool
    """Whether the models are rating models."""

    @property
    def failure(self) -> Message | None:
        """Which items have DIF, if any."""
        return findings.of_dif(self.items)

    @property
    def summary(self) -> Message:
        """The largest effect of an item, beside the largest of a model."""
        return findings.dif_beside_models(self.items, self.models, self.of_ratings)

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        return [self.summary, ("Items", self.items)]


def compare_dif(
    comparison: Comparison, model: str | None = None, *, progress: Callable[[int], object] | None = None
) -> DifComparison:
    """Test every item for DIF under one model, and set its effect on the groups beside the other models'.

    `model` is a label, by default that of the recommended model. `progress` is as in `dif`.

    >>> irtcore.compare_dif(comparison, "ignore").summary
    """
    model = model or checked_model(comparison)
    check_choice("model", model, tuple(comparison.fits))
    items, others = (
        dif(comparison[model], progress=progress),
        [one for one in comparison.fits if one != model],
    )
    effects = pd.Series(np.nan, pd.Index(others, name="model"), name="gap_change")
    for scale in comparison[model].abilities if others else ():
        groups = compare_groups(comparison, model, dimension=scale)
        changes = groups.differences["difference"]
        changes = changes[~changes.index.isin(groups.small_groups, "group")].groupby("model")
        effects[:] = np.fmax(effects, (changes.max() - changes.min()).reindex(others))
    return DifComparison(model, items, effects.dropna(), comparison.of_ratings)
