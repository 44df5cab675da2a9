"""The sensitivity curve: the results as omitting depends more and more on the answer itself."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from markupsafe import Markup

from irt_explorer.plots.palette import MODEL_STYLES, Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import line, points, rule
from irt_explorer.report.group_lines import bundle, group_lines
from irt_explorer.report.section import MOST_ROWS, Figure, Section, more_rows, short, spanning, titled
from irt_explorer.ui.markup import text
from irt_explorer.ui.tables import number, table, table_row
from irtcore.comparing.comparison import options_for
from irtcore.comparing.sensitivity import DEPENDENCES, Sensitivity, sensitivity
from irtcore.data.responses import Responses

_CURVE, _FAR_END = Style(MODEL_STYLES["mislevy-wu"].label), MODEL_STYLES["incorrect"]
_MOST_CURVES = 200
_MOST_COLUMNS = 10
_EXPLANATION = (
    "At λ = 0, whether a person answers says nothing about the answer itself, given ability and the "
    "propensity to answer: the two-dimensional model. As λ grows, it is more and more the wrong answers that "
    "are left out, until omissions are as good as scored wrong. A finding that holds all along the curve "
    "does not depend on why persons omit. Items not reached are ignored, unless a rule is set for them."
)


def sensitivity_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return options_for("between", options)


def sensitivity_section(
    data: Responses, options: Mapping[str, Any], progress: Callable[..., None]
) -> Section:
    begun: set[str] = set()

    def step(label: str, _: int) -> None:
        begun.add(label)
        progress(len(begun) - 1, len(DEPENDENCES) + 1)

    curve = sensitivity(data, progress=step, **sensitivity_options(options))
    several = len(curve.means.columns) > 1
    return Section(
        curve.sentence,
        [
            [_means(curve) if several else None, _difficulties(curve)],
            [_crossings(curve), text(_EXPLANATION, muted=True)],
            [_overview(curve)],
        ],
    )


def _along(curve: Sensitivity, room: float) -> tuple[np.ndarray, Axis]:
    """Return the values of λ with a place beyond them for scoring wrong, and their axis."""
    at = curve.means.index.to_numpy()
    far = 1.2 * at[-1]
    ticks = (*((float(tick), f"{tick:g}") for tick in np.linspace(0, at[-1], 6)), (far, "wrong"))
    return np.append(at, far), Axis("Dependence on the answer λ", -0.03 * far, (1 + room) * far, ticks)


def _means(curve: Sensitivity) -> Figure:
    x, along = _along(curve, 0.2)
    names, ability = list(curve.means.columns), short(curve.incorrect.abilities[0])
    means = np.vstack([curve.means, curve.incorrect.groups["mean"]])
    axis = spanning(f"Mean {ability} (logits above {short(names[0])})", means)
    crossings = curve.crossings["dependence"].to_numpy(float)
    fitted = np.repeat(x[:-1], len(names)), means[:-1].ravel()
    return Figure(
        Plot("sensitivity-means", "Group means; upright lines mark changes of place", along, axis, 36),
        [
            rule(x=crossings[np.isfinite(crossings)][:20]),
            group_lines(x, means, names, axis),
            points(*fitted, _CURVE, 6, hover={"Group": np.tile(names, len(x) - 1).astype(str)}),
            points(np.full(len(names), x[-1]), means[-1], _FAR_END, 8, hover={"Group": [*map(str, names)]}),
        ],
    )


def _difficulties(curve: Sensitivity) -> Figure:
    x, along = _along(curve, 0.06)
    by_item = curve.difficulties.dropna(axis=1)
    far = curve.incorrect.items["difficulty"].reindex(by_item.columns)
    change = np.vstack([by_item, far]) - by_item.to_numpy()[0]
    shown = np.argsort(-np.nan_to_num(abs(change[-1])))[:_MOST_CURVES]
    axis = spanning("Change from λ = 0 (logits)", change)
    each = Style("Each item", "#a9b0b8", width=1)
    return Figure(
        Plot("sensitivity-difficulties", "Item difficulties", along, axis, 36),
        [
            bundle(x, change[:, shown], each, "Item", list(by_item.columns[shown])),
            line(x[:-1], change[:-1].mean(axis=1), _CURVE.named("Mean of the items"), line_width=3),
            points(
                np.full(len(shown), x[-1]), change[-1, shown], _FAR_END, 5, hover={"Item": far.index[shown]}
            ),
        ],
    )


def _crossings(curve: Sensitivity) -> Markup | None:
    if curve.crossings.empty:
        return None
    rows = [
        table_row(f"{rises} passes {falls}", [at if np.isfinite(at) else "only when scored wrong"], 1)
        for at, rises, falls in curve.crossings.head(MOST_ROWS).itertuples(index=False)
    ]
    shown = table("Changes of place along the curve", ["Groups", "At λ"], rows)
    return titled("Changes of place", shown, more_rows(len(curve.crossings), MOST_ROWS))


def _overview(curve: Sensitivity) -> Markup:
    names = list(curve.means.columns) if 1 < len(curve.means.columns) <= _MOST_COLUMNS else []
    difficulty = curve.difficulties.dropna(axis=1).mean(axis=1)
    rows = [
        table_row(
            number(at, 1),
            [*curve.means.loc[at, names], difficulty[at], fit.loglik, "yes" if fit.converged else "no"],
        )
        for at, fit in curve.fits.items()
    ]
    headings = ["λ", *(f"Mean of {name}" for name in names), "Mean difficulty", "Log-likelihood", "Converged"]
    return titled("The fits along the curve", table("The fits along the curve", headings, rows))
