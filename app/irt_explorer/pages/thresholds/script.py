"""The script and the tables that hold the Thresholds page's numbers."""

from typing import Any

import pandas as pd

from irt_explorer.pages.thresholds.gallery import N_RESPONDENTS
from irt_explorer.pages.thresholds.state import ThresholdsState
from irt_explorer.scripts import code, script
from irtcore.results.rating_curves import in_order
from irtcore.results.respondent import TRAITS, respondent

_PEOPLE = """
    import numpy as np
    from irtcore.results.respondent import respondent

    np.set_printoptions(precision=2, floatmode="fixed", suppress=True)

    thresholds, slope, trait = $thresholds, $slope, $trait
    shifts = $shifts
    for name in shifts:
        person = respondent(trait, thresholds, shifts[name], slope)
        print(f"{name} answers {person.expected:.2f} on average, and on ten items", person.answers)
        print(f"  A model blind to style infers {person.inferred:z.2f}")
        print("  Thresholds:", person.shifted.locations)
"""
_WEIGHTS = """
    from irtcore.results.shift_forms import shift_form

    form = shift_form(shifts["A"], $form)
    print("Style values:", form.values, "Matrix T:", form.matrix, "Scoring weights:", form.weights, sep="\\n")
"""
_CUMULATIVE = """
    for cumulative in (False, True):
        person = respondent(trait, thresholds, shifts["A"], slope, cumulative)
        print("Cumulative" if cumulative else "Adjacent", "form:", person.shifted.category[:, -1])
"""
_GALLERY = """
    from irtcore.results.rating_curves import gallery

    drawn = gallery($model, len(thresholds) + 1, $count, $seed, thresholds, style_sd=$style_sd)
    print("The respondents' shifts:", drawn.shifts, "Covariance:", drawn.covariance.round(2), sep="\\n")
    if drawn.shift_covariance is not None:
        print("Of the shifts:", drawn.shift_covariance.round(2), sep="\\n")
"""


def page_script(state: ThresholdsState) -> str:
    shifts = {"A": state.shifts, "B": state.other_shifts}
    of_tab = {
        "weights": code(_WEIGHTS, form=state.form),
        "cumulative": code(_CUMULATIVE) if in_order(state.thresholds, state.shifts) else None,
        "gallery": code(
            _GALLERY, model=state.model, count=N_RESPONDENTS, seed=state.seed, style_sd=state.style_sd
        ),
    }
    return script(
        code(_PEOPLE, thresholds=state.thresholds, slope=state.slope, trait=state.trait, shifts=shifts),
        of_tab.get(state.tab),
    )


def curve_table(
    thresholds: tuple[float, ...], shifts: tuple[float, ...], others: Any, slope: float
) -> pd.DataFrame:
    """Return person A's curves, B's, those without shifts, and A's in the cumulative form if that exists."""
    first = respondent(0, thresholds, shifts, slope)
    curves = {
        "": first.shifted,
        "other_": respondent(0, thresholds, others, slope).shifted,
        "unshifted_": first.plain,
    }
    if in_order(thresholds, shifts):
        curves["cumulative_"] = respondent(0, thresholds, shifts, slope, cumulative=True).shifted
    table: dict[str, Any] = {}
    for prefix, one in curves.items():
        table |= {f"{prefix}threshold_{k}": curve for k, curve in enumerate(one.threshold, 1)}
        table |= {f"{prefix}category_{k}": curve for k, curve in enumerate(one.category, 1)}
        table |= {f"{prefix}expected": 1 + one.expected, f"{prefix}information": one.information}
        table[f"{prefix}inferred_trait"] = one.inferred
    return pd.DataFrame(table)[:-1].set_axis(pd.Index(TRAITS.round(9), name="trait"))
