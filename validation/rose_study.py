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
    )


def _by_factors(both: pd.DataFrame, down: str, across: str) -> str:
    means = both.groupby([down, across])[["published", "estimate"]].mean()
    cells = (means["published"].map(number) + " / " + means["estimate"].map(number)).unstack()
    headings = [f"`{down}` \\ `{across}`", *(f"{level:g}" for level in cells.columns)]
    return table(headings, ([f"{level:g}", *row] for level, row in cells.iterrows()))
