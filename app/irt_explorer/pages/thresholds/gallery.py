"""Several respondents drawn under one model, all answering the item on the page."""

from dataclasses import dataclass

from irt_explorer.live.result import Result
from irt_explorer.pages.thresholds.curves import PROBABILITY, TRAIT, TRAIT_AXIS, category_curves
from irt_explorer.plots.chart import chart
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import Series
from irt_explorer.ui.markup import Content, columns, equation, stack, tag, text
from irt_explorer.ui.tables import frame_table, number
from irtcore.models.catalogue import RATING_MODELS
from irtcore.results.rating_curves import Gallery, gallery, rating_curves

N_RESPONDENTS = 6
PLOTS = [
    Plot(f"respondent-{n}", f"Respondent {n}", TRAIT_AXIS, PROBABILITY, 21)
    for n in range(1, N_RESPONDENTS + 1)
]


@dataclass(frozen=True, eq=False)
class Respondents:
    drawn: Gallery
    curves: list[list[Series]]
    covariances: Content


def _covariances(drawn: Gallery) -> Content:
    names = {name: name.replace("_", " ") for name in drawn.covariance}
    names |= {name: name.upper() for name in ("ers", "mrs", "ars")}
    names |= {f"shift_{k}": f"shift {k}" for k in range(1, drawn.shifts.shape[1] + 1)}
    tables = {
        "The model's covariance matrix Σ": drawn.covariance,
        "What it implies for the shifts": drawn.shift_covariance,
    }
    return [
        stack(tag("h2", title), frame_table(title, matrix.rename_axis(None), labels=names, name=name))
        for (title, matrix), name in zip(tables.items(), ("covariance", "shift-covariance"), strict=True)
        if matrix is not None
    ]


def respondents(model: str, thresholds: tuple[float, ...], style_sd: float, seed: int) -> Respondents:
    drawn = gallery(model, len(thresholds) + 1, N_RESPONDENTS, seed, thresholds, style_sd=style_sd)
    unshifted = rating_curves(TRAIT, thresholds).category
    return Respondents(
        drawn, [category_curves(one, unshifted) for one in drawn.category(TRAIT)], _covariances(drawn)
    )


def gallery_view(result: Result[Respondents], model: str) -> Content:
    def respondent(n: int) -> Content:
        drawn = result.value.drawn.shifts[n] if result.value else ()
        shifts = ", ".join(number(shift, 1) for shift in drawn)
        title = [PLOTS[n].title, shifts and tag("span", f"\N{EN SPACE}δ = {shifts}", class_="muted")]
        return chart(PLOTS[n], result.series(lambda value: value.curves[n]), legend=False, title=title)

    entry = RATING_MODELS[model]
    return [
        text(
            f"{entry.summary} {entry.source}. Grey is the item without shifts, and its slope is 1.",
            muted=True,
        ),
        columns(map(respondent, range(N_RESPONDENTS)), widths="repeat(3, minmax(0, 1fr))"),
        equation(entry.equation),
        result.show(lambda value: columns(value.covariances)),
    ]
