"""The design of a test with missing answers.

(ξ, θ) normal;  P(Y_i = 1) = g_i + (1 − g_i) σ(α_i (ξ − β_i));  P(D_i = 1 | Y_i = y) = σ(θ − γ_i + λ y)
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from irtcore.arrays import Floats
from irtcore.caching import cached_property
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.simulation import missing_items
from irtcore.simulation.administration import ADMINISTRATIONS
from irtcore.simulation.draws import Seed, is_correlation_matrix, item_runs, stretch
from irtcore.simulation.groups import GroupedDesign
from irtcore.simulation.missing_process import MissingProcess
from irtcore.simulation.sample import Sample
from irtcore.simulation.settings import choice, number

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]

_PER_ITEM = (
    "difficulties",
    "thresholds",
    "discriminations",
    "guessings",
    "steps",
    "item_loadings",
    "indicator_loadings",
)


def _gap(label: str, what: str) -> Any:
    return number(0.0, label, f"The last group's mean {what} minus the first's.", (-5, 5), (-2, 2))


@lists_fields
@dataclass(frozen=True, kw_only=True, repr=False)
class MissingDesign(GroupedDesign):
    """A test in which persons omit items. The defaults are Example A of Rose (2013).

    With ξ the ability, θ the propensity to answer, Y an answer, and D = 1 if it is given:

        P(Y_i = 1)           = g + (1 − g) · σ(α_i (ξ − β_i))
        P(D_i = 1 | Y_i = y) = σ(θ − γ_i + λ·y)

    A setting that is None leaves the item vectors as they are: those given, or else Example A's, which are
    interpolated to other test lengths. A setting out of bounds raises `DataError`.

    >>> irtcore.MissingDesign(correlation=0.5, missing=0.3, propensity_gap=-1).simulate(seed=1)
    """

    n_persons: int = number(
        2000, "Persons", "How many take the test.", (10, 5_000_000), (100, 5000), 100, "N"
    )
    n_items: int = number(30, "Items", "How many items the test has.", (2, 1000), (5, 60), 1, "I")
    correlation: float = number(
        0.8,
        "Able persons answer more",
        "The correlation between ability and the propensity to answer.",
        (-1, 1),
        symbol="Cor(ξ, θ)",
    )
    missing: float | None = number(
        0.48,
        "Share missing",
        "The expected share of items omitted.",
        (0, 0.95),
        (0, 0.9),
        0.01,
        optional=True,
    )
    """It holds for all groups together, if everyone reached every item, and is met by shifting γ. With 0 the
    data are complete, and with None γ stays as given.
    """
    parameter_correlation: float | None = number(
        None,
        "Hard items skipped",
        "The correlation between an item's difficulty and how readily it is omitted.",
        (-1, 1),
        symbol="r(β, γ)",
    )
    dependence: float = number(
        0.0,
        "Wrong answers skipped",
        "How much likelier, in logits, a right answer is to be given than a wrong one.",
        (-20, 20),
        (-2, 8),
        0.1,
        "λ",
    )
    """For a partial-credit item, y is the score over its maximum."""

    difficulty_mean: float | None = number(
        None, "Mean difficulty", "How hard the test is as a whole.", (-8, 8), (-2, 2), symbol="M(β)"
    )
    difficulty_sd: float | None = number(
        None,
        "Spread of difficulty",
        "How much the items differ in difficulty.",
        (0, 8),
        (0.2, 2.5),
        0.05,
        "SD(β)",
    )
    threshold_sd: float | None = number(
        None, "Spread of skipping", "How much items differ in being omitted.", (0, 8), (0, 2.5), 0.05, "SD(γ)"
    )
    moved_item: int = number(0, "Item moved", "Its position, counted from 0.", (0, 999), (0, 59), 1)
    item_shift: float = number(
        0.0, "Item's threshold", "Makes the chosen item harder or easier.", (-8, 8), (-3, 3), symbol="Δβ"
    )
    discrimination_mean: float = number(
        1.0,
        "Mean discrimination",
        "How sharply items separate abilities.",
        (0.1, 5),
        (0.5, 2.5),
        0.05,
        "M(α)",
    )
    discrimination_spread: float = number(
        0.0,
        "Spread of discrimination",
        "Slopes lie evenly within this distance of their mean.",
        (0, 5),
        (0, 0.9),
        symbol="±α",
    )
    """They are dealt to the items in a fixed scrambled order."""
    three_category_share: float = number(0.0, "Partial-credit items", "The share scored 0, 1 or 2.", (0, 1))
    """Their thresholds lie at β ± 0.6."""
    guessing: float = number(
        0.0, "Guessing", "The chance of solving a right/wrong item by luck.", (0, 0.9), (0, 0.5), symbol="g"
    )
    """A list gives each item its own, and is kept as `guessings`."""

    ability_gap: float = _gap("Difference in ability", "ability")
    propensity_gap: float = _gap("Difference in willingness to answer", "propensity to answer")
    speed_gap: float = _gap("Difference in speed", "speed")

    administration: str = choice(
        "all",
        "Who gets which items",
        "All items; rotated booklets; or a common block that leads to an easy or a hard one.",
        ADMINISTRATIONS,
    )
    n_booklets: int = number(3, "Booklets", "Each holds two of this many blocks.", (3, 50), (3, 8), 1)
    covariate_correlation: float = number(
        0.7,
        "Covariate tracks ability",
        "The correlation between ability and the covariate that routes persons.",
        (-1, 1),
        symbol="r(Z, ξ)",
    )
    not_reached: float = number(
        0.0, "Share not reached", "The expected share of items that time cuts off.", (0, 0.6), (0, 0.5), 0.01
    )
    """One SD of speed is worth a quarter of a booklet."""
    speed_correlation: float = number(
        0.5, "Able persons are faster", "The correlation between speed and ability.", (-1, 1)
    )

    difficulties: Vector | None = None
    """β. For an item that loads on several abilities it is the intercept: the logit is a·ξ − β."""
    thresholds: Vector | None = None
    """γ, each item's tendency to be omitted."""
    discriminations: Vector | None = None
    """α, before `discrimination_mean` and `discrimination_spread` multiply it."""
    guessings: Vector | None = None
    """Each item's own g, to which `guessing` adds a further chance. A list given as `guessing` goes here."""
    steps: Matrix | None = None
    """For each item, its category thresholds minus its difficulty: (0,) if it is right or wrong."""
    item_loadings: Matrix | None = None
    """(item, ability): the loadings, for several abilities."""
    indicator_loadings: Matrix | None = None
    """(item, propensity): the response indicators' loadings, for several propensities."""
    correlation_pattern: Matrix | None = None
    """The correlations of the abilities, and then the propensities. The block between the two kinds is
    rescaled so that its largest entry is `correlation`.
    """
    booklets: Matrix | None = None
    """(booklet, item): 1 where the booklet holds the item. Used if the administration is "booklets"."""
    group_abilities: Vector | Matrix | None = None
    """Each group's mean ability, or (group, ability)."""
    group_propensities: Vector | Matrix | None = None
    """Each group's mean propensity to answer, or (group, propensity)."""
    group_speeds: Vector | None = None
    """Each group's mean speed."""

    def __post_init__(self) -> None:
        if isinstance(self.guessing, list | tuple | np.ndarray | pd.Series):
            object.__setattr__(self, "guessings", self.guessing)
            object.__setattr__(self, "guessing", 0.0)
        super().__post_init__()
        self._check_size(self.n_persons, self.n_items)
        self._check_items()
        self._check_dimensions()
        n_abilities, n_propensities = missing_items.dimension_counts(self)
        means = {"group_abilities": n_abilities, "group_propensities": n_propensities, "group_speeds": 1}
        self._check_groups(self.n_persons, n_abilities, **means)
        self._check_names("item_names", self.n_items)
        self._check_administration()

    def simulate(self, seed: Seed = 1) -> Sample:
        """Draw a sample. Its random numbers follow from `seed` alone, so close designs give close samples."""
        return self.process.simulate(seed)

    @property
    def ability_means(self) -> Floats:
        """The mean of each ability in each group: (ability, group)."""
        return self.process.means[: len(self.process.abilities)]

    def expected_score(self, abilities: Floats, seed: Seed = 1) -> Floats:
        """Return the expected score on the whole test at `abilities` (ability, person). `seed` is unused."""
        process, total = self.process, np.zeros(abilities.shape[1])
        for items in item_runs(self.n_items, len(total)):
            chances = process.answer_probabilities(process.slopes[items] @ abilities, items)
            total += np.arange(len(chances)) @ chances.sum(axis=1)
        return total

    @cached_property
    def process(self) -> MissingProcess:
        """The numbers that the settings stand for."""
        return MissingProcess(self)

    @property
    def items(self) -> pd.DataFrame:
        """The true item parameters."""
        return self.process.item_table.copy()

    @property
    def fit_options(self) -> dict[str, Any]:
        """The options under which a fit has this generator's slopes, propensities and `guessings`."""
        return self.process.fit_options()

    def filled(self) -> Self:
        """Return the same design with a number for every setting that is None."""
        process = self.process
        actual = {"missing": float(process.omitted.mean()), **missing_items.moments(self)}
        return self.replace(**{name: value for name, value in actual.items() if getattr(self, name) is None})

    def replace(self, **changes: Any) -> Self:
        """Return a design with these `changes`. Its item vectors follow a change of `n_items`."""
        n_items = self.inputs()["n_items"].checked("n_items", changes.get("n_items", self.n_items))
        if n_items != self.n_items:
            stretched: dict[str, Any] = {
                name: stretch(getattr(self, name), n_items) for name in _PER_ITEM if getattr(self, name)
            }
            if self.booklets:
                stretched["booklets"] = tuple(stretch(booklet, n_items) for booklet in self.booklets)
            stretched |= {"moved_item": min(self.moved_item, n_items - 1), "item_names": None}
            changes = stretched | changes
        return super().replace(**changes)

    def _has_gap(self) -> bool:
        return bool(self.ability_gap or self.propensity_gap or self.speed_gap)

    def _check_items(self) -> None:
        for name in ("difficulties", "thresholds", "discriminations", "guessings"):
            self._check_array(
                name, self.n_items, per="one for each of the n_items", positive=name == "discriminations"
            )
        if self.steps is not None and not (
            isinstance(self.steps, tuple)
            and len(self.steps) == self.n_items
            and all(isinstance(steps, tuple) and 1 <= len(steps) <= 10 for steps in self.steps)
            and all(isinstance(step, int | float) and np.isfinite(step) for row in self.steps for step in row)
        ):
            raise DataError(f"steps needs 1 to 10 finite numbers for each of the {self.n_items} items.")
        if self.guessings and not all(0 <= chance <= 0.9 for chance in self.guessings):
            raise DataError("guessings are chances of a lucky answer, so each must be from 0 to 0.9.")
        if self.item_shift and self.moved_item >= self.n_items:
            raise DataError(f"moved_item is {self.moved_item}, but the last item is at {self.n_items - 1}.")
        if self.discrimination_spread > self.discrimination_mean:
            raise DataError(
                "discrimination_spread is above discrimination_mean, so some slopes would be negative. "
                "Lower the spread or raise the mean."
            )

    def _check_dimensions(self) -> None:
        for name in ("item_loadings", "indicator_loadings"):
            self._check_array(name, self.n_items, None, per="a row for each of the n_items")
        if self.item_loadings:
            loads = np.array(self.item_loadings) != 0
            if not (loads.any(axis=0).all() and loads.any(axis=1).all()):
                raise DataError("In item_loadings every item needs an ability, and every ability an item.")
        size = sum(missing_items.dimension_counts(self))
        self._check_array("correlation_pattern", size, size, per="a row and a column for each dimension")
        if size > 2 and not is_correlation_matrix(missing_items.correlations(self)):
            raise DataError(
                f"A correlation of {self.correlation:g} is impossible with the other correlations of "
                "these abilities and propensities. Move it toward 0, or check correlation_pattern."
            )

    def _check_administration(self) -> None:
        if self.booklets is not None:
            self._check_array("booklets", None, self.n_items, per="rows of one 0 or 1 for each item")
            if not np.array(self.booklets).any(axis=1).all():
                raise DataError("Every row of booklets needs at least one item.")
        elif self.administration != "all":
            needed = self.n_booklets if self.administration == "booklets" else 3
            if self.n_items < needed:
                raise DataError(f"{self.n_items} items are too few for {needed} blocks. Add items.")
