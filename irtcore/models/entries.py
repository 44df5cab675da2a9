"""What a catalogue entry says. A model is a description; nothing branches on its name."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    label: str
    source: str
    summary: str
    """What the model does and assumes, in a sentence or two."""
    equation: str
    """In LaTeX."""
    options: tuple[str, ...] = ()
    """The options that it takes besides those of its kind."""

    @property
    def all_options(self) -> tuple[str, ...]:
        return ("slopes", *self.options)


@dataclass(frozen=True, kw_only=True)
class Treatment(Model):
    """A way of dealing with missing answers to test items."""

    omitted: Literal[
        "restored", "ignored", "wrong", "credit", "item-mean", "person-mean", "category", "dropped"
    ] = "ignored"
    """What becomes of an omitted cell, or with "dropped" of its person."""
    indicators: Literal["none", "ability", "propensity", "ability-and-propensity"] = "none"
    """What the response indicators load on."""
    coordinates: Literal["propensity", "difference", "residual"] = "propensity"
    """How the second kind of dimension is reported."""
    background: Literal["none", "regression", "strata", "reached"] = "none"
    """What the latent distribution depends on, besides the group."""
    answer_dependent: bool = False
    """Whether an indicator depends on the answer itself."""

    @property
    def all_options(self) -> tuple[str, ...]:
        return (*super().all_options, "score_not_reached", "fixed_items")


@dataclass(frozen=True, kw_only=True)
class RatingModel(Model):
    """A model for rating items, as a set of constraints on person-specific threshold shifts."""

    slopes: Literal["choice", "equal", "free", "category"] = "choice"
    """Slopes on the trait: as the option says, always 1, always one per item, or one per category."""
    thresholds: Literal["item", "shared", "class", "class-scaled"] = "item"
    """Free per item; an item location plus steps shared by the items; free per item and latent class; or
    with each class's distances a linear function of the first class's."""
    shifts: Literal["none", "threshold", "preference", "fixed", "estimated", "dispersion", "tree"] = "none"
    """The style dimensions: one per threshold; one per category but the first, summing to 0; one per style
    with fixed weights; with estimated weights; a factor on the thresholds' spread; or a tree's nodes."""
    style_slopes: Literal["one", "trait", "common", "item"] = "one"
    """1; the item's slope on its trait; one free slope for all items; or one per item and style."""
    style_distribution: Literal["free", "independent", "levels", "levels-with-trait"] = "free"
    """Normal with Σ free; normal and independent of all else; or three levels, by which the trait's mean
    may or may not vary."""
    default_styles: tuple[str, ...] = ("ers",)
