"""The Data tab: the sample itself, before any model."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from irt_explorer import plots
from irt_explorer.components.charts import chart
from irt_explorer.components.layout import grid, html
from irt_explorer.pages.simulation.views import shown
from irt_explorer.pages.simulation.work import Draw
from irt_explorer.plots.description import Chart
from irt_explorer.plots.plot import Axis
from irt_explorer.ui.markup import Content, text
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.data.tetrachoric import indicator_structure
from irtcore.errors import DataError
from irtcore.results.classical import omitted_correct
from irtcore.wording import counted, listing


@dataclass(frozen=True)
class Facts:
    """Shares of all cells, and of the omitted ones."""

    omitted: float
    not_reached: float
    not_administered: float
    omitted_correct: float


def facts_of(draw: Draw) -> Facts:
    values = draw.sample.responses.values
    shares = [
        np.count_nonzero(values == kind) / values.size for kind in (OMITTED, NOT_REACHED, NOT_ADMINISTERED)
    ]
    return Facts(shares[0], shares[1], shares[2], omitted_correct(draw.sample))


def _told(facts: Facts) -> Content:
    kinds = {
        "omitted": facts.omitted,
        "not reached": facts.not_reached,
        "not administered": facts.not_administered,
    }
    shares = [f"{share:.0%} are {kind}" for kind, share in kinds.items() if share]
    if not shares:
        return text("In this sample every item is answered.")
    lost = (
        f" Of the omitted answers, {facts.omitted_correct:.0%} would have been correct."
        if facts.omitted
        else ""
    )
    return text(f"Of this sample's cells, {listing(shares)}.{lost}")


def facts_view(page: Any) -> Content:
    return page.compute("facts", facts_of, page.draw, label="Sample").show(_told)


def pictures_of(draw: Draw) -> dict[str, Chart]:
    sample = draw.sample
    rates = plots.missingness.chart(sample, room=30)
    ticks = rates.plot.x.ticks or ()
    x = replace(rates.plot.x, ticks=ticks[:: 1 + len(ticks) // 6], slanted=False)
    rates = rates.placed(name="missing-by-item", x=x, y=Axis("Share missing", 0, 1, percent=True), height=30)
    drawn = (plots.sorted_answers, plots.willingness, plots.item_means, plots.who_answers)
    return {one.plot.name: one for one in (rates, *(plot.chart(sample) for plot in drawn))}


def scree_of(draw: Draw) -> dict[str, Chart]:
    found = indicator_structure(draw.sample.responses)
    if len(found.eigenvalues) < 3:
        raise DataError("Too few items are omitted often enough for their skipping to be correlated.")
    title = f"Scree of skipping: {counted(found.n_dimensions, 'dimension')}"
    y = Axis("Eigenvalue", 0, max(0.55 * draw.design.n_items, 4))
    components = {name: Axis(f"Component {at}", -1, 1) for at, name in enumerate("xy", 1)}
    return {
        "scree": plots.scree.chart(found).placed(title=title, y=y, height=27),
        "indicator-loadings": plots.loadings.chart(found).placed(
            title="Loadings of skipping", height=27, **components
        ),
    }


def data_tab(page: Any) -> Any:
    def view(task: str, name: str) -> Chart:
        result = page.compute(
            task, {"data": pictures_of, "scree": scree_of}[task], page.draw, label=task.capitalize()
        )
        return shown(replace(result, value=result.value and result.value[name]), name)

    def charts(task: str, *names: str) -> list[Any]:
        return [chart(page, partial(view, task, name)) for name in names]

    return [
        html(partial(facts_view, page)),
        grid(charts("data", "response-matrix", "ability-propensity", "missing-by-item")),
        grid(charts("data", "item-means", "who-answers"), charts("scree", "scree", "indicator-loadings")),
    ]
