"""Every model of a comparison held against one of them, or against the truth."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from irtcore.caching import cached_property
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.movers import Movers, movers
from irtcore.errors import ModelError
from irtcore.fitting.fit import Fit
from irtcore.models.options import check_choice
from irtcore.results.recovery import unit


@dataclass(frozen=True, eq=False)
class Overview:
    """Persons are scored only when a table needs them, and then once."""

    comparison: Comparison
    reference: str
    dimension: str | None = None
    """The ability or trait on which persons are compared; None for the first."""
    method: str = "eap"
    """How they are scored."""
    _moves: dict[str, Movers] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(
        comparison: Comparison,
        reference: str | None = None,
        dimension: str | None = None,
        method: str = "eap",
    ) -> "Overview":
        """Return the overview against `reference`, by default the first fit."""
        if not comparison.fits:
            raise ModelError(f"No model could be fitted. {' '.join(comparison.refused.values())}")
        reference = reference or next(iter(comparison.fits))
        check_choice("reference", reference, tuple(comparison.fits))
        if dimension is not None:
            check_choice("dimension", dimension, comparison[reference].abilities)
        return Overview(comparison, reference, dimension, method)

    @property
    def others(self) -> tuple[str, ...]:
        return tuple(label for label in self.comparison.fits if label != self.reference)

    def other(self, label: str | None) -> str:
        """Return this label of a model other than the reference, or by default the first such."""
        if not self.others:
            raise ModelError("It takes two models to see who moves. Compare another.")
        check_choice("second", label or self.others[0], self.others)
        return label or self.others[0]

    def movers(self, label: str) -> Movers:
        if label not in self._moves:
            fits = self.comparison.fits
            self._moves[label] = movers(fits[self.reference], fits[label], self.dimension, self.method)
        return self._moves[label]

    @property
    def moves(self) -> dict[str, Movers]:
        """For each other model that scores some of the same persons."""
        moves = {}
        for label in self.others:
            with suppress(ModelError):
                moves[label] = self.movers(label)
        return moves

    @property
    def difficulty_changes(self) -> tuple[pd.Series, pd.DataFrame]:
        """The reference's difficulties, and each other model's less those."""
        items = self.comparison.items
        return items[self.reference], items.drop(columns=self.reference).sub(items[self.reference], axis=0)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The summary, with mean_difficulty, reliability, correlation, share_moved and at_boundary."""
        fits, moves = self.comparison.fits, self.moves
        columns = {
            "mean_difficulty": self.comparison.items.mean(),
            "reliability": {
                label: fit.reliability(self.method)[self.dimension or fit.abilities[0]]
                for label, fit in fits.items()
            },
            "correlation": {label: moved.correlation for label, moved in moves.items()},
            "share_moved": {label: moved.share_moved for label, moved in moves.items()},
        }
        return self.comparison.summary.assign(
            **{name: pd.Series(values, dtype=float) for name, values in columns.items()},
            at_boundary=[fit.at_boundary for fit in fits.values()],
        )


def difficulty_errors(comparison: Comparison) -> tuple[pd.Series, pd.DataFrame]:
    """Return a simulated sample's true difficulties, and each model's estimates less those, in true units."""
    sample = comparison.sample
    assert sample is not None
    true, sd = sample.items["difficulty"], sample.groups["sd"].iloc[0]
    errors = {
        label: fit.items["difficulty"] / unit(sample.items, sd, fit, sample.abilities[0]) - true
        for label, fit in comparison.fits.items()
    }
    return true, pd.DataFrame(errors, true.index)


def latent_spread(fit: Fit) -> pd.DataFrame:
    """Return each dimension's SD, in the first column, and its correlations, in the first group."""
    sds = pd.Series(np.sqrt(np.diag(fit.covariance)), fit.covariance.index, name="SD")
    return pd.concat([sds, fit.correlation], axis=1)
