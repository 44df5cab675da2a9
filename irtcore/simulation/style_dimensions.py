"""The latent variables of a rating design: what they are called, how they score and how they are drawn."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from irtcore.arrays import Floats, Ints
from irtcore.errors import DataError, ModelError
from irtcore.models.ratings.parameters import LEVELS
from irtcore.models.ratings.styles import StyleSet, model_styles
from irtcore.models.styles import threshold_shifts
from irtcore.simulation.draws import lower_root

if TYPE_CHECKING:
    from irtcore.simulation.style import StyleDesign

LEVEL_SHARES = np.array([0.3, 0.4, 0.3])
LOG_SPREAD = 0.5
"""At strength 1, the SD of the log of a factor on the thresholds. It moves the outer ones by about 1."""


def given_styles(design: "StyleDesign") -> dict[str, tuple[float, ...] | None]:
    """Return the styles with fixed weights: None for a standard one, or else its weights."""
    styles = design.styles if "styles" in design.entry.options else None
    if isinstance(styles, str):
        styles = (styles,)
    elif styles is None:
        styles = design.entry.default_styles
    try:
        given = dict((style, None) if isinstance(style, str) else style for style in styles)
    except (TypeError, ValueError):
        given = {}
    if not given:
        raise DataError("styles needs at least one name of a style, or names with their weights.")
    return given


def styles_of(design: "StyleDesign") -> StyleSet:
    try:
        return model_styles(design.entry, design.n_categories, given_styles(design), design.n_styles)
    except ModelError as error:
        raise DataError(str(error)) from None


class DrawnPersons(NamedTuple):
    traits: Floats
    styles: Floats
    classes: Ints
    standard: Floats
    """The traits, and then the styles or the class, with mean 0 and variance 1 in each group."""


def _standardised(values: Floats, classes: Ints, shares: Floats, members: Ints) -> Floats:
    """Return the value of each person's class, standardised by its `shares` in their group: (1, person)."""
    mean = shares @ values
    sd = np.sqrt(shares @ values**2 - mean**2).clip(1e-12)
    return (values[classes] - mean[members])[None] / sd[members]


class StyleDimensions:
    """Traits and styles in the scale that the model's fits use.

    A style whose slopes or weights are free has a fixed scale, and its strength is in `weights` or `slopes`.
    Otherwise the strength is its SD. Latent classes and levels are slices of a normal variable, so that
    persons change class one by one as the shares change.
    """

    def __init__(self, design: "StyleDesign") -> None:
        self.design = design
        self.entry = entry = design.entry
        styles = styles_of(design)
        self.names = styles.names
        count = len(self.names) or int(self.entry.is_mixture)
        self.strength = self.per_style("style_sd", np.ones(count))
        self.weights = styles.weights if entry.names_styles or styles.weights.any() else None
        if entry.estimates_weights and design.style_weights:
            self.weights = np.array(design.style_weights, float)
        """(style, category), or None where the model has none."""

        self.slopes: Floats = np.ones(count)
        self.sds = self.strength
        if self.entry.has_levels:
            self.sds = np.sqrt([LEVEL_SHARES @ LEVELS**2])
        elif entry.estimates_weights or entry.style_slopes_by_item:
            self.sds = np.ones(count)
        elif entry.stretches_thresholds:
            self.sds = LOG_SPREAD * self.strength
        if self.weights is not None:
            if entry.estimates_weights:
                self.weights = self.weights * (self.strength / self.sds)[:, None]
            elif entry.has_levels:
                self.slopes = self.strength / self.sds / (abs(threshold_shifts(self.weights)).max() or 1)
            elif entry.style_slopes_by_item:
                self.slopes = self.strength

        self.toward_extremes = extreme = -np.ones(1) if entry.is_mixture else styles.toward_extremes
        self.correlations = self._correlations(
            self.per_style("style_correlation", extreme), styles.correlation
        )
        self.trait_means = design.group_means(design.group_traits, design.trait_gap, design.n_traits)
        """(trait, group)"""
        self.trait_sds = design.ability_sds(design.n_traits)
        gaps = np.outer(self.per_style("style_gap", extreme), np.linspace(0, 1, design.group_count))
        if entry.stretches_thresholds:
            gaps *= LOG_SPREAD
        self.style_means = gaps + np.transpose(design.group_styles or 0.0)
        """(style, group). For classes and levels, of the normal variable behind them."""

    @property
    def class_shares(self) -> Floats:
        """The shares of the classes or levels in the first group."""
        if self.entry.has_levels:
            return LEVEL_SHARES
        others = self.design.n_classes - 1
        return np.array([self.design.class_share, *[(1 - self.design.class_share) / others] * others])

    @property
    def covariance(self) -> Floats:
        sds = np.concatenate([self.trait_sds[:, 0], self.sds[: len(self.names)]])
        return self.correlations * np.outer(sds, sds)

    def persons(self, trait_noise: Floats, style_noise: Floats, members: Ints) -> DrawnPersons:
        """Turn standard normal numbers into traits, styles and classes (all 0 where there are none).

        (trait, person), (style, person), (person,)
        """
        n_traits = len(trait_noise)
        classes = np.zeros(len(members), int)
        if self.entry.has_classes:
            cuts = ndtri(self.class_shares.cumsum()[:-1])
            classes = np.searchsorted(cuts, style_noise[0] + self.style_means[0, members])
        if self.entry.has_levels:
            styles = LEVELS[classes][None]
            standard = _standardised(LEVELS, classes, self._shares(cuts), members)
            along = self.correlations[:n_traits, n_traits:]
            within = self.correlations[:n_traits, :n_traits] - along @ along.T
            traits = along @ standard + lower_root(within) @ trait_noise
        else:
            count = len(self.names)
            latent = lower_root(self.correlations) @ np.concatenate([trait_noise, style_noise[:count]])
            traits, standard = latent[:n_traits], latent[n_traits:]
            if self.entry.is_mixture:
                standard = _standardised(np.arange(len(cuts) + 1.0), classes, self._shares(cuts), members)
            styles = self.style_means[:count, members] + self.sds[:count, None] * latent[n_traits:]
        scaled = self.trait_means[:, members] + self.trait_sds[:, members] * traits
        return DrawnPersons(scaled, styles, classes, np.concatenate([traits, standard]))

    def _shares(self, cuts: Floats) -> Floats:
        """(group, class)"""
        return np.diff(ndtr(cuts - self.style_means.T), prepend=0, append=1)

    def features(self, styles: Floats, classes: Ints) -> Floats:
        """Return what a person's shifts are linear in: (feature, person)."""
        if self.entry.is_mixture:
            return np.eye(self.design.n_classes)[:, classes]
        return np.expm1(styles) if self.entry.stretches_thresholds else styles

    @property
    def feature_covariance(self) -> Floats:
        if self.entry.is_mixture:
            return np.diag(self.class_shares) - np.outer(self.class_shares, self.class_shares)
        styles = self.covariance[self.design.n_traits :, self.design.n_traits :]
        return np.expm1(styles) * np.exp(styles) if self.entry.stretches_thresholds else styles

    def per_style(self, name: str, direction: Floats) -> Floats:
        value = getattr(self.design, name)
        if not isinstance(value, tuple):
            return value * direction
        if len(direction) and len(value) != len(direction):
            raise DataError(
                f"{name} has {len(value)} values, but the styles of {self.entry.name} are "
                f"{', '.join(self.names) or 'its classes'}. Give one for each, or a single number."
            )
        return np.array(value[: len(direction)])

    def _correlations(self, with_traits: Floats, among_styles: float) -> Floats:
        design, count = self.design, len(self.names)
        if design.correlations:
            return np.array(design.correlations, float)
        n_traits = design.n_traits
        matrix = np.zeros((n_traits + count,) * 2)
        matrix[:n_traits, :n_traits] = design.trait_correlation
        matrix[n_traits:, n_traits:] = among_styles
        if self.entry.styles_correlate:
            matrix[:n_traits, n_traits:] = with_traits
            matrix[n_traits:, :n_traits] = with_traits[:, None]
        np.fill_diagonal(matrix, 1)
        return matrix
