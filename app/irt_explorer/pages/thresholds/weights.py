"""The tables that take a person's shifts to scoring weights."""

from dataclasses import dataclass

from irt_explorer.pages.thresholds.state import subscript
from irt_explorer.ui.markup import Content, tag, text
from irt_explorer.ui.tables import number, table, table_row
from irtcore.arrays import Floats
from irtcore.results.rating_curves import style_values
from irtcore.results.respondent import Respondent
from irtcore.results.shift_forms import ShiftForm, shift_form


@dataclass(frozen=True, eq=False)
class Weights:
    name: str
    form: ShiftForm
    remainder: Floats
    """The part of the shifts that the styles do not account for."""


def weights_for(shifts: tuple[float, ...], form: str, styles: tuple[str, ...]) -> Weights:
    return Weights(form, shift_form(shifts, form), style_values(shifts, styles)[1])


def shift_table(person: Respondent) -> Content:
    thresholds, shifts, locations = person.plain.locations, person.shifts, person.shifted.locations
    rows = [
        table_row(["Item's ", tag("var", "b = β + τ")], thresholds),
        table_row(["Shift ", tag("var", "δ")], shifts),
        table_row(["Person's ", tag("var", "b − δ")], locations),
    ]
    return table(
        "Thresholds and shifts", ["Threshold", *map(str, range(1, len(shifts) + 1))], rows, name="shift-table"
    )


def remainder_note(weights: Weights) -> Content:
    if abs(weights.remainder).max() < 0.005:
        return None
    left = ", ".join(number(shift) for shift in weights.remainder)
    return text(f"No mix of the styles gives these shifts. The closest one leaves {left}.", muted=True)


def matrix_table(weights: Weights) -> Content:
    form = weights.form
    symbol = "δ" if weights.name == "shifts" else "η"
    rows = [
        table_row([tag("var", f"{symbol}{subscript(k + 1)}"), f" = {number(value)}"], entries, digits=0)
        for k, (value, entries) in enumerate(zip(form.values, form.matrix, strict=True))
    ]
    rows.append(table_row(["Scoring weights ", tag("var", f"{symbol}T")], form.weights))
    headings = [["Matrix ", tag("var", "T"), ", by answer"], *map(str, range(1, len(form.weights) + 1))]
    return table("The matrix T and the scoring weights", headings, rows, name="weights-table")
