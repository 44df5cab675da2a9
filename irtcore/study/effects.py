"""A summary read one measure at a time: along a factor, and as a sentence."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from irtcore.results.measures import MEASURES, Measure
from irtcore.wording import counted, listing, signed

_STUDY_MEASURES = {
    "gap_rmse": Measure(
        "RMSE of the difference",
        "The typical error of the estimated difference between groups.",
        0.0,
        unit="logits",
    ),
    "converged": Measure("Share converged", "The share of fits that converged. A failed fit has not.", 1.0),
    "at_boundary": Measure("Share at a boundary", "The share of fits with a parameter at its limit.", 0.0),
}


def describe_measure(name: str) -> Measure:
    return MEASURES.get(name) or _STUDY_MEASURES.get(name) or Measure(name, "", None)


def along(summary: pd.DataFrame, measure: str, factors: Sequence[str] = ()) -> pd.DataFrame:
    """Return a measure by model and by the levels of `factors`, averaged over the other factors.

    Conditions have independent samples, so the mean of k of them has the error √(Σ se²) / k.
    `low` and `high` bound its 95% Monte Carlo interval, by Student's t.
    """
    rows = summary[summary["measure"] == measure]
    rows = rows.assign(variance=rows["mc_error"] ** 2)
    groups = rows.groupby([*factors, "model"], sort=False, dropna=False)
    table = groups[["n_values", "n_fits", "n_unconverged", "n_failed"]].sum()
    n_conditions, estimate = groups.size(), groups["estimate"].mean()
    error = np.sqrt(groups["variance"].sum(skipna=False)) / n_conditions
    margin = stdtrit(table["n_values"] - n_conditions, 0.975) * error
    interval = {"low": estimate - margin, "high": estimate + margin}
    return table.assign(
        estimate=estimate, mc_error=error, **interval, n_conditions=n_conditions
    ).reset_index()


def over_conditions(
    summary: pd.DataFrame, measure: str, factors: Sequence[str] = ()
) -> tuple[Measure, pd.DataFrame]:
    """Return a description of the figures, and a table like that of `along`.

    Biases of opposite sign would cancel, so over several conditions they are averaged without their sign.
    """
    described, rows = describe_measure(measure), summary[summary["measure"] == measure]
    if described.ideal == 0 and (rows["estimate"] < 0).any() and rows.duplicated([*factors, "model"]).any():
        rows = rows.assign(estimate=rows["estimate"].abs())
        help = f"{described.help} Each condition counts without its sign."
        described = Measure(f"{described.label}, without sign", help, unit=described.unit)
    return described, along(rows, measure, factors)


def verdict(summary: pd.DataFrame, measure: str, names: Mapping[str, str]) -> str:
    """Say which of the named models is closest to a measure's ideal, if Monte Carlo noise allows."""
    described = describe_measure(measure)
    rows = summary[(summary["measure"] == measure) & summary["model"].isin(names)]
    if rows.empty:
        return f"{described.label}: no fit has given a value."
    factors = list(summary.columns[: summary.columns.get_loc("model")])
    by_model = rows.groupby("model", sort=False)
    same_conditions = by_model.size().nunique() == 1 and (
        not factors or len(rows[factors].drop_duplicates()) == by_model.size().iloc[0]
    )
    if described.ideal is None or by_model.ngroups == 1 or not same_conditions:
        ranges = (f"{_span(own['estimate'])} under {names[str(model)]}" for model, own in by_model)
        return f"{described.label} is {listing(ranges, most=4)}."

    distances = rows.assign(estimate=(rows["estimate"] - described.ideal).abs())
    table = along(distances, measure).set_index("model").sort_values("estimate")
    if table["mc_error"].isna().any():
        return f"{described.label}: more replications are needed to tell the models from noise."
    margin = table["high"] - table["estimate"]
    close = table["estimate"] - table["estimate"].iloc[0] <= np.hypot(margin, margin.iloc[0])
    n_conditions = int(by_model.size().iloc[0])
    unsigned = " without its sign" if described.ideal == 0 and (rows["estimate"] < 0).any() else ""
    where = f", averaged{unsigned} over {counted(n_conditions, 'condition')}," if n_conditions > 1 else ""
    if close.all():
        return f"{described.label}{where} does not tell the models apart beyond Monte Carlo noise."
    best, *tied = (names[model] for model in table.index[close])
    worst = table.index[~close][-1]
    ideal, least, most = described.ideal, table["estimate"].iloc[0], table.at[worst, "estimate"]
    distance = f"{most:.3f} from {ideal:g}" if ideal else f"{most:.3f}"
    furthest = f"{described.label}{where} is {distance} under {names[worst]}"
    if tied:
        others = listing(tied, 3, "or")
        return f"{furthest}. It is {least:.3f} under {best}, which noise does not tell from {others}."
    return f"{furthest}. {best} comes closest, at {least:.3f}."


def _span(values: pd.Series) -> str:
    low, high = (signed(value, 3) for value in (values.min(), values.max()))
    return low if low == high else f"between {low} and {high}"
