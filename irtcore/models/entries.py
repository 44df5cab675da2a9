"""What a catalogue entry says. A model is a description; nothing branches on its name.

The fields with a few named values are read only in this package. All other code asks an entry questions.
"""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args, get_origin

from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError
from irtcore.wording import listing


@dataclass(frozen=True, kw_only=True, repr=False)
class Model:
    """The questions that every entry answers. An entry is a `Treatment` or a `RatingModel`."""

    name: str
    """The name by which results and messages call it."""
    label: str = ""
    """Its name in tables and plots; by default `name`."""
    source: str = ""
    """The publication that it follows."""
    summary: str = ""
    """What the model does and assumes, in a sentence or two."""
    equation: str = ""
    """Its equation, in LaTeX."""
    phrase: str = ""
    """What a sentence calls it, such as "ignoring omissions". By default "the … model", from the label."""
    options: tuple[str, ...] = ()
    """The options that it takes besides those of its kind. They follow from the other fields."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise ModelError(f"A model's name must be text, and {self.name!r} is not.")
        for field in fields(self):
            value, place = getattr(self, field.name), f"In the model {self.name}, {field.name}"
            if get_origin(field.type) is Literal and value not in get_args(field.type):
                choices = listing(map(repr, get_args(field.type)), most=9, last="or")
                raise ModelError(f"{place} is {value!r}. Choose {choices}.")
            if get_origin(field.type) is tuple:
                if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
                    raise ModelError(f"{place} must be a list of names, and {value!r} is not.")
                object.__setattr__(self, field.name, tuple(value))
            elif field.type in (str, bool) and type(value) is not field.type:
                kind = "text" if field.type is str else "True or False"
                raise ModelError(f"{place} must be {kind}, and {value!r} is not.")
        if conflict := next((reason for reason, holds in self._conflicts().items() if holds), None):
            raise ModelError(f"The model {self.name} cannot be fitted: {conflict}.")
        own = tuple(name for names, needed in self._needs().items() if needed for name in names.split())
        object.__setattr__(self, "options", own)
        object.__setattr__(self, "label", self.label or self.name)
        object.__setattr__(self, "phrase", self.phrase or f"the {self.label.lower()} model")

    def changes(self) -> dict[str, Any]:
        """Return its name, and the fields that differ from their defaults."""
        # The usual phrase follows from the label.
        usual, labelled = type(self)(name=self.name), type(self)(name=self.name, label=self.label)
        defaults = {**vars(usual), "phrase": labelled.phrase, "options": self.options}
        changed = {name: value for name, value in vars(self).items() if value != defaults[name]}
        return {"name": self.name, **changed}

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.changes().items())
        return f"irtcore.{type(self).__name__}({given})"

    def _needs(self) -> dict[str, bool]:
        """Return names of options, each with whether this model uses it."""
        return {}

    def _conflicts(self) -> dict[str, bool]:
        """Return the ways in which fields can contradict each other, each with whether these do."""
        return {"it must be a Treatment or a RatingModel": True}

    @property
    def all_options(self) -> tuple[str, ...]:
        """All options of `fit` that it takes."""
        return ("slopes", *self.options, "conditioned", "fixed_items", "scaling_constant")

    @property
    def of_ratings(self) -> bool:
        """Whether it is a rating model."""
        return False

    @property
    def has_thresholds(self) -> bool:
        """Whether an item is a run of thresholds between its categories, with a slope for each step."""
        return True

    @property
    def is_cumulative(self) -> bool:
        """Whether a threshold divides all lower categories from all higher ones, as in a graded model."""
        return False

    @property
    def item_form(self) -> str:
        """ "adjacent", "cumulative" or "tree". Two models' item parameters compare only if this is equal."""
        return "cumulative" if self.is_cumulative else "adjacent" if self.has_thresholds else "tree"

    @property
    def allows_guessing(self) -> bool:
        """Whether its items may have a guessing parameter."""
        return False

    @property
    def has_shifts(self) -> bool:
        """Whether its fits give threshold shifts and scoring weights, which are 0 if it has no styles."""
        return self.of_ratings and self.has_thresholds

    @property
    def has_classes(self) -> bool:
        """Whether persons fall into latent classes: those of a mixture, or the levels of a style."""
        return False

    @property
    def slopes_by_category(self) -> bool:
        """Whether each category of an item has its own slope."""
        return False

    @property
    def slopes_by_style(self) -> bool:
        """Whether the items' slopes on the styles are estimated apart from those on the traits."""
        return False

    @property
    def reports_propensity(self) -> bool:
        """Whether the response indicators measure only a propensity, which is reported as it is."""
        return False

    @property
    def needs_truth(self) -> bool:
        """Whether it fits the answers that went missing too, which only a simulation knows."""
        return False

    @property
    def drops_persons(self) -> bool:
        """Whether it leaves out every person who has a missing answer."""
        return False


@lists_fields
@dataclass(frozen=True, kw_only=True, repr=False)
class Treatment(Model):
    """A way of dealing with missing answers to test items.

    An entry of your own goes wherever a model's name does:

    >>> mine = irtcore.Treatment(name="wrong-by-strata", omitted="wrong", background="strata")
    >>> irtcore.compare(data, ["incorrect", mine])
    """

    omitted: Literal[
        "restored", "ignored", "wrong", "credit", "item-mean", "person-mean", "category", "dropped"
    ] = "ignored"
    """What becomes of an omitted cell, or with "dropped" of its person."""
    indicators: Literal["none", "ability", "propensity", "ability-and-propensity"] = "none"
    """What the response indicators load on."""
    coordinates: Literal["propensity", "difference", "residual"] = "propensity"
    """Whether a propensity is reported as it is, as its difference from ability, or as its residual."""
    background: Literal["none", "regression", "strata", "reached"] = "none"
    """What the latent distribution depends on, besides the group."""
    answer_dependent: bool = False
    """Whether an indicator depends on the answer itself."""

    def _needs(self) -> dict[str, bool]:
        regressed = self.background == "regression"
        return {
            "credit n_options": self.omitted == "credit",
            "regress_on degree": regressed,
            "n_strata": self.has_strata,
            "dependence": self.answer_dependent,
            "propensities": self.has_propensity or regressed,
        }

    def _conflicts(self) -> dict[str, bool]:
        return {
            'with response indicators, omitted must be "ignored", or an omission would count twice': (
                self.has_indicators and self.omitted != "ignored"
            ),
            'answer_dependent and other coordinates need indicators="propensity"': (
                (self.answer_dependent or self.coordinates != "propensity")
                and self.indicators != "propensity"
            ),
            "the response rate cannot explain the response indicators that it is made of": (
                self.has_indicators and self.background in ("regression", "strata")
            ),
        }

    @property
    def all_options(self) -> tuple[str, ...]:
        guessing = ("guessing", "guessing_prior") if self.allows_guessing else ()
        return (*super().all_options, "score_not_reached", *guessing)

    @property
    def allows_guessing(self) -> bool:
        return not self.slopes_by_category

    @property
    def has_indicators(self) -> bool:
        """Whether it models which items were answered."""
        return self.indicators != "none"

    @property
    def has_propensity(self) -> bool:
        """Whether it has a latent propensity to answer."""
        return self.indicators in ("propensity", "ability-and-propensity")

    @property
    def reports_propensity(self) -> bool:
        return self.indicators == self.coordinates == "propensity"

    @property
    def has_strata(self) -> bool:
        """Whether the latent distribution differs between strata of the response rate."""
        return self.background == "strata"

    @property
    def has_regression(self) -> bool:
        """Whether the latent means are regressed on the response rate or the items reached."""
        return self.background in ("regression", "reached")

    @property
    def slopes_by_category(self) -> bool:
        return self.omitted == "category"

    @property
    def needs_truth(self) -> bool:
        return self.omitted == "restored"

    @property
    def drops_persons(self) -> bool:
        return self.omitted == "dropped"

    @property
    def fills_in(self) -> bool:
        """Whether it gives an omitted item a score that the person did not earn."""
        return self.omitted in ("wrong", "credit", "item-mean", "person-mean")

    @property
    def target_curve(self) -> str | None:
        """The column of `item_curves` that it tries to fit; None if that depends on the other items."""
        filled = {"restored": "true", "wrong": "incorrect", "credit": "partial", "item-mean": "item-mean"}
        if self.omitted == "person-mean":
            return None
        return "true" if self.answer_dependent else filled.get(self.omitted, "ignore")


@lists_fields
@dataclass(frozen=True, kw_only=True, repr=False)
class RatingModel(Model):
    """A model for rating items, as a set of constraints on person-specific threshold shifts.

    An entry of your own goes wherever a model's name does:

    >>> mine = irtcore.RatingModel(name="rsm-with-styles", thresholds="shared", shifts="fixed")
    >>> irtcore.fit(ratings, mine, styles=["ers"])
    """

    slopes: Literal["choice", "equal", "free", "category"] = "choice"
    """Slopes on the trait: as the option says, always 1, always one per item, or one per category."""
    thresholds: Literal["item", "shared", "class", "class-scaled"] = "item"
    """Free per item; an item location plus steps in logits that the items share; free per item and latent
    class; or with each class's distances a linear function of the first class's."""
    shifts: Literal["none", "threshold", "preference", "fixed", "estimated", "dispersion", "tree"] = "none"
    """The style dimensions: one per threshold; one per category but the first, summing to 0; one per style
    with fixed weights; with estimated weights; a factor on the thresholds' spread; or a tree's nodes."""
    style_slopes: Literal["one", "trait", "common", "item"] = "one"
    """1; the item's slope on its trait; one free slope for all items; or one per item and style."""
    style_distribution: Literal["free", "independent", "levels", "levels-with-trait"] = "free"
    """Normal with Σ free; normal and independent of all else; or three levels, by which the trait's mean
    may or may not vary."""
    default_styles: tuple[str, ...] = ("ers",)
    """The styles that are fitted if the option `styles` is not given."""
    link: Literal["adjacent", "cumulative"] = "adjacent"
    """Whether a threshold's logit is that of k against k − 1, or of k or more against less."""

    def _needs(self) -> dict[str, bool]:
        return {
            "styles": self.names_styles,
            "n_styles": self.estimates_weights and not self.has_levels,
            "n_classes": self.is_mixture,
            "n_starts seed": self.has_classes,
        }

    def _conflicts(self) -> dict[str, bool]:
        scaled, free_covariance = self.style_slopes != "one", self.style_distribution == "free"
        return {
            "a mixture's classes are its styles, so it takes no shifts": (
                self.is_mixture and self.shifts != "none"
            ),
            "style_slopes and style_distribution describe shifts, and it has none": (
                self.shifts == "none" and (scaled or not free_covariance)
            ),
            'a tree or a dispersion needs thresholds="item", and one slope for each item': (
                self.shifts in ("tree", "dispersion")
                and (self.thresholds != "item" or self.slopes_by_category or scaled)
            ),
            'link="cumulative" needs thresholds="item", one slope for each item, and no shifts but a '
            '"dispersion", since other shifts could put the thresholds out of order': self.is_cumulative
            and (
                self.thresholds != "item"
                or self.slopes_by_category
                or self.shifts not in ("none", "dispersion")
            ),
            'a tree needs style_distribution="free"': self.shifts == "tree" and not free_covariance,
            "shared or scaled thresholds need one slope for each item": (
                self.thresholds in ("shared", "class-scaled") and self.slopes_by_category
            ),
            'a style on levels needs shifts="estimated", or "fixed" with style_slopes "common" or "item"': (
                self.has_levels
                and not (self.estimates_weights or (self.names_styles and self.slopes_by_style))
            ),
            "estimated weights take no style_slopes, and must not correlate with the traits": (
                self.estimates_weights and (scaled or self.styles_correlate)
            ),
            'shifts of all thresholds can stand in for the trait, unless style_distribution="independent"': (
                self.shifts == "threshold" and free_covariance
            ),
            'style_slopes="trait" needs slopes="free"': self.slopes_shared_by_styles
            and self.slopes != "free",
            'style_slopes="common" needs a style on levels, since a normal one has its own variance': (
                self.style_slopes == "common" and not self.has_levels
            ),
            'style_slopes="item" needs shifts="fixed"': self.style_slopes_by_item and not self.names_styles,
        }

    @property
    def all_options(self) -> tuple[str, ...]:
        return (*super().all_options, "omissions")

    @property
    def of_ratings(self) -> bool:
        return True

    @property
    def has_thresholds(self) -> bool:
        return self.shifts != "tree"

    @property
    def is_cumulative(self) -> bool:
        return self.link == "cumulative"

    @property
    def shares_steps(self) -> bool:
        """Whether the items differ in location only."""
        return self.thresholds == "shared"

    @property
    def has_styles(self) -> bool:
        """Whether persons differ in anything but their traits."""
        return self.shifts != "none" or self.is_mixture

    @property
    def is_mixture(self) -> bool:
        """Whether the thresholds differ between latent classes."""
        return self.thresholds in ("class", "class-scaled")

    @property
    def locations_by_class(self) -> bool:
        """Whether the items' locations differ between latent classes too."""
        return self.thresholds == "class"

    @property
    def has_levels(self) -> bool:
        """Whether its style takes three levels, where others are normal."""
        return self.style_distribution in ("levels", "levels-with-trait")

    @property
    def has_classes(self) -> bool:
        return self.is_mixture or self.has_levels

    @property
    def names_styles(self) -> bool:
        """Whether its styles are named ones with fixed scoring weights."""
        return self.shifts == "fixed"

    @property
    def estimates_weights(self) -> bool:
        """Whether the scoring weights of its styles are estimated."""
        return self.shifts == "estimated"

    @property
    def has_distinct_styles(self) -> bool:
        """Whether each dimension is a style by itself, and not a threshold, a category or a spread."""
        return self.shifts in ("fixed", "estimated", "tree")

    @property
    def stretches_thresholds(self) -> bool:
        """Whether its style is the logarithm of a factor on the thresholds' spread."""
        return self.shifts == "dispersion"

    @property
    def styles_correlate(self) -> bool:
        """Whether it has style dimensions that may correlate with the traits."""
        return self.shifts != "none" and self.style_distribution in ("free", "levels-with-trait")

    @property
    def allows_free_slopes(self) -> bool:
        """Whether each item may have its own slope."""
        return self.slopes != "equal"

    @property
    def allows_equal_slopes(self) -> bool:
        """Whether all slopes may be 1."""
        return self.slopes in ("choice", "equal")

    @property
    def slopes_by_category(self) -> bool:
        return self.slopes == "category"

    @property
    def slopes_by_style(self) -> bool:
        return self.style_slopes in ("item", "common")

    @property
    def style_slopes_by_item(self) -> bool:
        """Whether each item has its own slope on each style."""
        return self.style_slopes == "item"

    @property
    def slopes_shared_by_styles(self) -> bool:
        """Whether an item's slope on its trait acts on the styles too."""
        return self.style_slopes == "trait"
