"""The Traits tab: the correlation between traits, true and as each model finds it."""

from functools import partial
from typing import TYPE_CHECKING

from irt_explorer.pages.simulation.views import measure_table, small_multiples
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.axes import error_axis
from irt_explorer.pages.styles.estimates import correlation_chart, model_axis
from irt_explorer.pages.styles.scores_tab import shade_key, shaded_persons
from irt_explorer.plots.series import Series, rule
from irt_explorer.ui.controls import button
from irt_explorer.ui.markup import Content, columns, empty, row, tag, text
from irtcore.results.style_effects import true_styles

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

HEADINGS = {"trait_correlation": "Estimated correlation", "trait_correlation_bias": "Bias"}


def _shared_errors(fitted: Fitted, at: int) -> list[Series]:
    persons, styles = fitted.comparison.estimates(fitted.model), true_styles(fitted.sample).to_numpy()
    errors = persons.estimate - persons.truth
    if len(errors) < 2:
        return []
    return [shaded_persons(errors[0], errors[1], styles[:, min(at, styles.shape[1] - 1)])]


def traits_tab(page: "ResponseStyles") -> Content:
    state = page.state
    if state.design.n_traits == 1:
        add = button("Add a second trait", partial(state.param.update, n_traits=2))
        return empty(
            "There is one trait",
            text("Add a second, and see what a shared style does to their correlation."),
            row(add),
        )
    results = page.details("errors", _shared_errors, state.shown - 1)
    first, second = (error_axis(state, f"Error in trait {name}") for name in "AB")
    title = "The correlation between traits. Grey is the truth"
    return [
        columns(
            correlation_chart(page, "trait-correlation", model_axis(page), max(24, 4 * len(results)), title),
            measure_table(
                "The correlation under each model",
                "correlation-table",
                HEADINGS,
                page.outcomes,
                lambda one: one.fitted.measures,
            ),
            widths="minmax(0, 5fr) minmax(0, 4fr)",
        ),
        tag(
            "div",
            tag("h2", "Errors that two traits share make them correlate"),
            shade_key(),
            class_="row-title",
        ),
        small_multiples("traits", first, second, results, lambda drawn, _: drawn, [rule(x=0), rule(y=0)], 27),
    ]
