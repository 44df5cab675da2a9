"""The plot of how a mixture sorts the persons of a simulated questionnaire into classes."""

from dataclasses import replace
from typing import Any

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import labels, points
from irt_explorer.plots.simulated import sample_of, styled
from irt_explorer.tables import percent
from irtcore.arrays import Ints
from irtcore.comparing.comparison import Comparison
from irtcore.models.options import check_choice
from irtcore.results.class_sorting import class_counts

NO_CLASSES = "Persons are sorted into classes only if the generating model and a fitted one are mixtures."
_WIDEST = 80
"""The diameter in pixels that all persons together would take."""


def _classes(label: str, count: int, downward: bool = False) -> Axis:
    names = ["Extreme", *(f"Class {at}" for at in range(2, count)), "Moderate"] if count > 1 else ["All"]
    return Axis.of(label, names, downward=downward)


def sorting(counts: Ints | None, look: Style) -> Chart:
    """Return a disc for each pair of a true and a fitted class, with the number of persons as its area."""
    n_true, n_fitted = (2, 2) if counts is None else counts.shape
    x = _classes(f"By {look.label.lower()}", n_fitted)
    plot = Plot("class-sorting", "Who is sorted into which class", x, _classes("True class", n_true, True))
    if counts is None:
        return Chart.of(plot, message=NO_CLASSES)
    true, fitted = np.indices(counts.shape).reshape(2, -1)
    persons = counts.ravel()
    sizes = _WIDEST * np.sqrt(persons / persons.sum()) * 2 / max(n_true, n_fitted)
    if n_true == n_fitted:
        right = percent(counts.trace() / counts.sum(), 0)
        plot = replace(plot, x=replace(x, label=f"{x.label}: {right} right"))
    middle: dict[str, Any] = {"text_baseline": "middle", "y_offset": 0}
    return Chart.of(
        plot,
        points(fitted, true, look, sizes, marker="circle", fill_alpha=0.4, hover={"Persons": persons}),
        labels(fitted, true, [f"{count:,}" for count in persons], **middle),
        legend=False,
    )


@public_plot
def class_sorting(comparison: Comparison, model: str = "constrained-mixture") -> Chart:
    """Plot how many persons of each true class a mixture, the `model`, finds likeliest in each of its own.

    >>> plots.class_sorting(classes)
    """
    check_choice("model", model, tuple(comparison.fits))
    return sorting(class_counts(sample_of(comparison), comparison[model]), styled(comparison)[model])
