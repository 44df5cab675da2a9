"""Rose's 720 conditions against Table 5.2."""

import numpy as np
import pandas as pd

from irtcore.study.results import StudyResults, describe_fits
from validation.markdown import document, number, table
from validation.runs import REFERENCE

FACTORS = ["n_persons", "n_items", "correlation", "missing", "parameter_correlation"]
COLUMNS = {
    "bias_difficulty": ("Difficulty (Rasch)", "ignore-ml", "difficulty_bias"),
    "bias_discrimination": ("Discrimination (2PL)", "ignore-2pl", "discrimination_bias"),
    "bias_ml": ("ML (Rasch)", "ignore-ml", "ability_bias"),
    "bias_wml": ("WML (Rasch)", "ignore-wml", "ability_bias"),
    "bias_eap": ("EAP (2PL)", "ignore-2pl", "ability_bias"),
}
LEAST_CORRELATION, MOST_DIFFERENCE = 0.9, 0.02


def published() -> pd.DataFrame:
    """Return Table 5.2 by condition. Its shifts of γ, −2 to 0, stand for 10% to 50% missing."""
    printed = pd.read_csv(REFERENCE / "rose_table_5_2.csv")
    return printed.assign(missing=(0.5 + printed["threshold_shift"] / 5).round(2)).set_index(FACTORS)


def side_by_side(summary: pd.DataFrame, column: str) -> pd.DataFrame:
    _, model, measure = COLUMNS[column]
    ours = summary[(summary["model"] == model) & (summary["measure"] == measure)].set_index(FACTORS)
    return ours[["estimate", "mc_error"]].join(published()[column].rename("published"), how="inner")


def agreement(both: pd.DataFrame) -> dict[str, float]:
    """Return how two tables agree. `noise` is the RMS difference between two runs of our own study."""
    difference = both["estimate"] - both["published"]
    return {
        "published": both["published"].mean(),
        "ours": both["estimate"].mean(),
        "correlation": both["estimate"].corr(both["published"]),
        "difference": np.sqrt((difference**2).mean()),
        "noise": np.sqrt(2 * (both["mc_error"] ** 2).mean()),
    }


def section(results: StudyResults) -> str:
    pairs = {column: side_by_side(results.summary, column) for column in COLUMNS}
    found = {column: agreement(both) for column, both in pairs.items()}
    rows = [[COLUMNS[column][0], *map(number, figures.values())] for column, figures in found.items()]
    headings = ("Mean bias of", "Published", "Ours", "Correlation", "RMS difference", "Expected from noise")
    main = found["bias_difficulty"]
    met = main["correlation"] >= LEAST_CORRELATION and main["difference"] <= MOST_DIFFERENCE
    return document(
        "## Rose's simulation study",
        f"Missing answers are ignored in {len(pairs['bias_difficulty'])} conditions, with "
        f"{results.study.replications} replications each of Rasch and of 2PL data. "
        f"{describe_fits(*results.counts)}",
        "The table compares the conditions' mean biases with the source's Table 5.2. The last column is "
        "the RMS difference that two runs of our own study would show.",
        table(headings, rows),
        f"The difficulty bias is **{'reproduced' if met else 'not reproduced'}**, by the standard of a "
        f"correlation of at least {LEAST_CORRELATION} and an RMS difference of at most {MOST_DIFFERENCE}. "
        "By its two main factors, published / ours:",
        _by_factors(pairs["bias_difficulty"], "correlation", "missing"),
        "The source does not print these tests' item parameters. Ours are difficulties about evenly on "
        "±2.2, an SD of 1.35 for γ, and slopes spread evenly over 0.5 to 2.5, where the source draws them "
        "anew in each replication. It lowers γ by 2 for what it calls 10% missing. With our γ that would "
        f"leave {_missing_at(results, -2):.0%} missing, which may be why our biases are smaller at the low "
        "rates.",
        "EAPs have no mean bias in either table, so their correlation is one of noise with noise. "
        "Discriminations agree least, and ours lie higher, most of all with 500 persons (published / ours):",
        _by_factors(pairs["bias_discrimination"], "n_persons", "n_items"),
        _runaway_slopes(results),
    )


def _missing_at(results: StudyResults, shift: float) -> float:
    """Return the share missing if the thresholds γ of the study's longest test had this mean."""
    study = results.study
    design = study.generator_at(study.condition(study.n_conditions - 1))
    thresholds = design.items["threshold"]
    return design.replace(thresholds=thresholds - thresholds.mean() + shift, missing=None).filled().missing


def _runaway_slopes(results: StudyResults) -> str:
    fits = results.fits.query("model == 'ignore-2pl'")
    inside = fits.loc[fits["at_boundary"] == 0, "discrimination_bias"]
    return (
        f"In {fits['at_boundary'].mean():.1%} of our 2PL fits a slope runs to its limit. They are kept; "
        f"without them the mean bias would be {number(inside.mean())}. The rest of the difference is not "
        "explained. The source does not say what it did with such fits, and a slope's small-sample bias "
        "depends on the unprinted parameters."
    )


def _by_factors(both: pd.DataFrame, down: str, across: str) -> str:
    means = both.groupby([down, across])[["published", "estimate"]].mean()
    cells = (means["published"].map(number) + " / " + means["estimate"].map(number)).unstack()
    headings = [f"`{down}` \\ `{across}`", *(f"{level:g}" for level in cells.columns)]
    return table(headings, ([f"{level:g}", *row] for level, row in cells.iterrows()))
