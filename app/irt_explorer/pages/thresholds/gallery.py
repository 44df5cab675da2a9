"""Several respondents drawn under one model, all answering the item on the page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, html, named
from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_respondents import PROBABILITY, TRAIT, numbered_curves
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import Series
from irt_explorer.ui.markup import Content, equation, stack, tag, text
from irt_explorer.ui.tables import frame_table, number
from irtcore.models.catalogue import RATING_MODELS
from irtcore.results.rating_curves import Gallery, gallery
from irtcore.results.respondent import TRAITS
from irtcore.results.style_effects import unshifted_curves

N_RESPONDENTS = 6
PLOTS = [
    Plot(f"respondent-{n}", f"Respondent {n}", TRAIT, PROBABILITY, 21) for n in range(1, N_RESPONDENTS + 1)
]


@dataclass(frozen=True, eq=False)
class Respondents:
    drawn: Gallery
    curves: list[list[Series]]
    covariances: dict[str, Content]


def _covariances(drawn: Gallery) -> dict[str, Content]:
    names = {name: name.replace("_", " ") for name in drawn.covariance}
    names |= {name: name.upper() for name in ("ers", "mrs", "ars")}
    names |= {f"shift_{k}": f"shift {k}" for k in range(1, drawn.shifts.shape[1] + 1)}
    tables = {
        "The model's covariance matrix Σ": drawn.covariance,
        "The covariances of the shifts": drawn.shift_covariance,
    }
    return {
        name: stack(tag("h2", title), frame_table(title, matrix.rename_axis(None), labels=names, name=name))
        for (title, matrix), name in zip(tables.items(), ("covariance", "shift-covariance"), strict=True)
        if matrix is not None
    }


def respondents(model: str, thresholds: tuple[float, ...], style_sd: float, seed: int) -> Respondents:
    drawn = gallery(model, len(thresholds) + 1, N_RESPONDENTS, seed, thresholds, style_sd=style_sd)
    unshifted = unshifted_curves(drawn.design, 0, TRAITS)
    return Respondents(
        drawn, [numbered_curves(one, unshifted) for one in drawn.category(TRAITS)], _covariances(drawn)
    )


def gallery_view(page: Page, result: Callable[[], Result[Respondents]]) -> Any:
    def respondent(n: int) -> Any:
        def title() -> Content:
            drawn = value.drawn.shifts[n] if (value := result().value) else ()
            shifts = ", ".join(number(shift, 1) for shift in drawn)
            return [PLOTS[n].title, shifts and tag("span", f"δ = {shifts}", class_="muted")]

        def view() -> Chart:
            curves = result().series(lambda all: all.curves[n])
            return Chart.of(PLOTS[n], curves, legend=False, message=result().error)

        return chart(page, view, title)

    def about() -> Content:
        entry = RATING_MODELS[page.state.model]
        return text(
            f"{entry.summary} {entry.source}. Grey is a person with no style, and the slope is 1.",
            muted=True,
        )

    def matrix(name: str) -> Any:
        return named(page, name, html(lambda: result().show(lambda value: value.covariances.get(name))))

    return [
        html(about),
        grid(map(respondent, range(N_RESPONDENTS)), widths="repeat(3, minmax(0, 1fr))"),
        html(lambda: equation(RATING_MODELS[page.state.model].equation)),
        grid(matrix("covariance"), matrix("shift-covariance")),
    ]
