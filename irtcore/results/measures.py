"""What each recovery measure means."""

from collections.abc import Mapping
from dataclasses import dataclass

from irtcore.docstrings import lists_fields

__all__ = ["MEASURES", "Measure"]


@lists_fields
@dataclass(frozen=True)
class Measure:
    """The description of one recovery measure. `MEASURES` holds them by name."""

    label: str
    """Its name in tables and plots."""
    help: str
    """What it means."""
    ideal: float | None = 0.0
    """The value of a perfect estimator, if it has one."""
    unit: str = ""
    """Its unit, unless it has none or its label says it."""


MEASURES: Mapping[str, Measure] = {
    "points": Measure("Mean points", "The persons' mean expected score on the whole test.", None),
    "points_true": Measure("True mean points", "The same, from the true abilities and items.", None),
    "points_bias": Measure("Bias of points", "Estimated minus true points, averaged over persons."),
    "points_rmse": Measure("RMSE of points", "The typical error of a person's points."),
    "pass_rate": Measure("Share who pass", "The share of persons whose points reach the pass mark.", None),
    "pass_rate_true": Measure("Share who should pass", "The share whose true points reach the mark.", None),
    "false_pass": Measure("Wrongly passed", "The share of all persons who pass and should fail."),
    "false_fail": Measure("Wrongly failed", "The share of all persons who fail and should pass."),
    "wrong_verdict": Measure(
        "Share misjudged", "The share wrongly passed or failed. The mark is half the points unless it is set."
    ),
    "wrong_selection": Measure(
        "Wrong verdicts, by rank",
        "The share wrongly passed or failed if only the best pass. They are a quarter unless that is set.",
    ),
    "difficulty_bias": Measure(
        "Bias of difficulty", "Estimated minus true difficulty, averaged over items.", unit="logits"
    ),
    "difficulty_rmse": Measure(
        "RMSE of difficulty", "The typical error of an item's difficulty, in logits.", unit="logits"
    ),
    "difficulty_correlation": Measure(
        "r of difficulty", "Correlation of estimated and true difficulties.", 1
    ),
    "difficulty_slope": Measure(
        "Slope of difficulty", "Of estimated on true difficulty. Below 1, the items are drawn together.", 1
    ),
    **{
        f"difficulty_bias_{block}": Measure(
            f"Bias, {block} block", f"Bias of difficulty in the {block} block.", unit="logits"
        )
        for block in ("easy", "common", "hard")
    },
    "difficulty_coverage": Measure(
        "Coverage of difficulty", "The share of 95% intervals that hold the true difficulty.", 0.95
    ),
    "discrimination_bias": Measure(
        "Bias of discrimination", "Estimated minus true slope, averaged over items."
    ),
    "discrimination_rmse": Measure("RMSE of discrimination", "The typical error of an item's slope."),
    "ability_bias": Measure(
        "Bias of scores",
        "Estimate minus truth, averaged over persons. In one group, EAPs have none by design.",
        unit="logits",
    ),
    "ability_rmse": Measure(
        "RMSE of scores", "The typical error of a person's estimate, in logits.", unit="logits"
    ),
    "ability_correlation": Measure("r of scores", "Correlation of persons' estimates with the truth.", 1),
    "ability_slope": Measure("Slope of scores", "Of the estimate on the truth. Below 1, it is shrunken.", 1),
    "ability_variance": Measure("Variance of scores", "The variance of persons' estimates.", None),
    "ability_coverage": Measure(
        "Coverage of scores", "The share of 95% intervals that hold the truth.", 0.95
    ),
    "bias_low": Measure(
        "Bias, lowest third", "Bias of the estimates of the truly lowest third of persons.", unit="logits"
    ),
    "bias_high": Measure(
        "Bias, highest third", "Bias of the estimates of the truly highest third of persons.", unit="logits"
    ),
    "reliability_claimed": Measure(
        "Claimed reliability", "What the model's own standard errors imply.", None
    ),
    "reliability_true": Measure("True reliability", "The squared correlation of estimate and truth.", 1),
    "n_unscored": Measure("Persons left out", "Persons with no finite estimate, who are in no measure."),
    "weight_ability": Measure(
        "Weight of ability", "Standardised regression of the estimate on ability, given the propensity.", 1
    ),
    "weight_propensity": Measure(
        "Weight of propensity", "Standardised regression of the estimate on the propensity, given ability."
    ),
    "propensity_correlation": Measure(
        "r with propensity", "Correlation of the ability estimates with the true propensity to answer.", None
    ),
    "correlation_estimate": Measure(
        "Estimated Cor(ξ, θ)",
        "The model's correlation between ability and the propensity to answer, in the first group.",
        None,
    ),
    "gap": Measure("Estimated difference", "The last group's mean minus the first's.", None, unit="logits"),
    "gap_true": Measure(
        "True difference", "The last group's true mean minus the first's.", None, unit="logits"
    ),
    "gap_bias": Measure(
        "Bias of the difference",
        "The estimated difference between the groups minus the true one.",
        unit="logits",
    ),
    "gap_se": Measure(
        "SE of the difference", "The standard error that the model claims for it.", None, unit="logits"
    ),
    "gap_coverage": Measure(
        "Coverage of the difference", "Whether the 95% interval holds the true difference.", 0.95
    ),
    "style_error": Measure(
        "Error due to style", "The SD of the part of the trait's error that style explains.", unit="logits"
    ),
    "trait_correlation": Measure(
        "Correlation of traits", "As estimated in the first group, averaged over pairs of traits.", None
    ),
    "trait_correlation_bias": Measure(
        "Bias of that correlation", "Estimated minus true correlation of traits."
    ),
    "shift_correlation": Measure(
        "r of shifts", "Correlation of estimated and true shifts, averaged over the thresholds that move.", 1
    ),
    "shift_rmse": Measure(
        "RMSE of shifts", "The typical error of a person's threshold shift, in logits.", unit="logits"
    ),
    **{
        f"shift_{k}_correlation": Measure(
            f"r of shift {k}", f"Correlation of threshold {k}'s shifts with the truth.", 1
        )
        for k in range(1, 11)
    },
    **{
        f"shift_{k}_bias": Measure(
            f"Bias of shift {k}", f"Estimated minus true shift of threshold {k}.", unit="logits"
        )
        for k in range(1, 11)
    },
}
