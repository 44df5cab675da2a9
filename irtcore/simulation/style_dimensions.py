"""The latent variables of a rating design: what they are called, how they score and how they are drawn."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr, ndtri

from irtcore.arrays import Floats, Ints
from irtcore.errors import DataError
from irtcore.models.styles import resolve_styles, style_weights, t_matrices, threshold_shifts
from irtcore.simulation.draws import lower_root
from irtcore.wording import numbered

if TYPE_CHECKING:
    from irtcore.simulation.style import StyleDesign

LEVEL_SHARES = np.array([0.3, 0.4, 0.3])
_LEVELS = np.array([-1.0, 0.0, 1.0])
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


def names(design: "StyleDesign") -> tuple[str, ...]:
    entry, n_categories = design.entry, design.n_categories
    match entry.shifts:
        case "threshold":
            return numbered("shift", n_categories - 1)
        case "preference":
            return numbered("preference", n_categories - 1)
        case "dispersion":
            return ("dispersion",)
        case "tree":
            return ("mrs",) * (n_categories % 2) + ("ers",) * (n_categories > 3)
        case "estimated":
            count = design.n_styles if "n_styles" in entry.options else 1
            if count > n_categories - 2:
                raise DataError(
                    f"{n_categories} categories leave room for {n_categories - 2} styles at most."
                )
            return numbered("style", count)
        case "fixed":
            styles = tuple(resolve_styles(given_styles(design), n_categories))
            if len(styles) > 1 and entry.style_distribution.startswith("levels"):
                raise DataError(f"{entry.name} has one style, and {len(styles)} were given. Choose one.")
            return styles
    return ()


class StyleDimensions:
    """Traits and styles in the scale that the model's fits use.

    A style whose slopes or weights are free has a fixed scale, and its strength is in `weights` or `slopes`.
    Otherwise the strength is its SD. Latent classes and levels are slices of a normal variable, so that
    persons change class one by one as the shares change.
    """

    def __init__(self, design: "StyleDesign") -> None:
        self.design, entry = design, design.entry
        self.names = names(design)
        self.has_classes = entry.thresholds.startswith("class")
        self.has_levels = entry.style_distribution.startswith("levels")
        self.may_correlate = bool(self.names) and entry.style_distribution in ("free", "levels-with-trait")
        count = len(self.names) or int(self.has_classes)
        self.strength = self._per_style("style_sd", np.ones(count))
        self.weights = self._weights()
        """(style, category), or None where the model has none."""

        self.slopes: Floats = np.ones(count)
        self.sds = self.strength
        if self.has_levels:
            self.sds = np.sqrt([LEVEL_SHARES @ _LEVELS**2])
        elif entry.shifts == "estimated" or entry.style_slopes == "item":
            self.sds = np.ones(count)
        elif entry.shifts == "dispersion":
            self.sds = LOG_SPREAD * self.strength
        if self.weights is not None:
            if entry.shifts == "estimated":
                self.weights = self.weights * (self.strength / self.sds)[:, None]
            elif entry.style_slopes == "common":
                self.slopes = self.strength / self.sds / (abs(threshold_shifts(self.weights)).max() or 1)
            elif entry.style_slopes == "item":
                self.slopes = self.strength

        extreme = self._toward_extremes(count)
        self.correlations = self._correlations(self._per_style("style_correlation", extreme))
        self.trait_means = design.group_means(design.group_traits, design.trait_gap)
        self.trait_sds = design.ability_sds(design.n_traits)
        gaps = np.outer(self._per_style("style_gap", extreme), np.linspace(0, 1, design.group_count))
        if entry.shifts == "dispersion":
            gaps *= LOG_SPREAD
        self.style_means = gaps + np.transpose(design.group_styles or 0.0)
        """(style, group). For classes and levels, of the normal variable behind them."""

    @property
    def class_shares(self) -> Floats:
        """The shares of the classes or levels in the first group."""
        if self.has_levels:
            return LEVEL_SHARES
        others = self.design.n_classes - 1
        return np.array([self.design.class_share, *[(1 - self.design.class_share) / others] * others])

    @property
    def covariance(self) -> Floats:
        sds = np.concatenate([self.trait_sds[:, 0], self.sds[: len(self.names)]])
        return self.correlations * np.outer(sds, sds)

    def persons(self, trait_noise: Floats, style_noise: Floats, members: Ints) -> tuple[Floats, Floats, Ints]:
        """Turn standard normal numbers into traits, styles and classes (all 0 where there are none).

        (trait, person), (style, person) -> (trait, person), (style, person), (person,)
        """
        n_traits = len(trait_noise)
        classes = np.zeros(len(members), int)
        if self.has_classes or self.has_levels:
            cuts = ndtri(self.class_shares.cumsum()[:-1])
            classes = np.searchsorted(cuts, style_noise[0] + self.style_means[0, members])
        if self.has_levels:
            styles = _LEVELS[classes][None]
            shares = np.diff(ndtr(cuts - self.style_means.T), prepend=0, append=1)
            mean = shares @ _LEVELS
            standard = (styles - mean[members]) / np.sqrt(shares @ _LEVELS**2 - mean**2)[members]
            along = self.correlations[:n_traits, n_traits:]
            within = self.correlations[:n_traits, :n_traits] - along @ along.T
            traits = along @ standard + lower_root(within) @ trait_noise
        else:
            count = len(self.names)
            latent = lower_root(self.correlations) @ np.concatenate([trait_noise, style_noise[:count]])
            traits = latent[:n_traits]
            styles = self.style_means[:count, members] + self.sds[:count, None] * latent[n_traits:]
        return self.trait_means[members] + self.trait_sds[:, members] * traits, styles, classes

    def features(self, styles: Floats, classes: Ints) -> Floats:
        """Return what a person's shifts are linear in: (feature, person)."""
        if self.has_classes:
            return np.eye(self.design.n_classes)[:, classes]
        return np.expm1(styles) if self.design.entry.shifts == "dispersion" else styles

    @property
    def feature_covariance(self) -> Floats:
        if self.has_classes:
            return np.diag(self.class_shares) - np.outer(self.class_shares, self.class_shares)
        styles = self.covariance[self.design.n_traits :, self.design.n_traits :]
        return np.expm1(styles) * np.exp(styles) if self.design.entry.shifts == "dispersion" else styles

    def _per_style(self, name: str, direction: Floats) -> Floats:
        value = getattr(self.design, name)
        if not isinstance(value, tuple):
            return value * direction
        if len(direction) and len(value) != len(direction):
            raise DataError(
                f"{name} has {len(value)} values, but the styles of {self.design.model} are "
                f"{', '.join(self.names) or 'its classes'}. Give one for each, or a single number."
            )
        return np.array(value[: len(direction)])

    def _weights(self) -> Floats | None:
        design = self.design
        match design.entry.shifts:
            case "threshold":
                return t_matrices(design.n_categories)["shifts"]
            case "preference":
                return t_matrices(design.n_categories)["sum-to-zero"]
            case "fixed":
                return np.array([*resolve_styles(given_styles(design), design.n_categories).values()])
            case "estimated" if design.style_weights:
                return np.array(design.style_weights, float)
            case "estimated":
                # Style d avoids category d, so its first d − 1 shifts are 0, as the fits require.
                weights = -np.eye(design.n_categories)[1 : len(self.names) + 1]
                weights[0] = style_weights("ers", design.n_categories) - 1
                return weights
        return None

    def _toward_extremes(self, count: int) -> Floats:
        """Return what a single number for the gap or the correlation means for each dimension.

        Where the dimensions are thresholds or categories, it refers to extreme responding.
        """
        extreme = style_weights("ers", self.design.n_categories)
        match self.design.entry.shifts:
            case "threshold":
                return threshold_shifts(extreme)
            case "preference":
                centred = extreme - extreme.mean()
                return centred[1:] / np.linalg.norm(centred) * np.sqrt((count + 1) / count)
            case "dispersion":
                return -np.ones(count)
        return -np.ones(count) if self.has_classes else np.ones(count)

    def _correlations(self, with_traits: Floats) -> Floats:
        design, count = self.design, len(self.names)
        if design.correlations:
            return np.array(design.correlations, float)
        n_traits = design.n_traits
        matrix = np.zeros((n_traits + count,) * 2)
        matrix[:n_traits, :n_traits] = design.trait_correlation
        if design.entry.shifts == "preference":
            # Likings that sum to 0 and treat all categories alike.
            matrix[n_traits:, n_traits:] = -1 / count
        if self.may_correlate:
            matrix[:n_traits, n_traits:] = with_traits
            matrix[n_traits:, :n_traits] = with_traits[:, None]
        np.fill_diagonal(matrix, 1)
        return matrix
