"""The plot of the evidence on why answers are missing."""

import numpy as np

from irt_explorer.plots.axes import named_axis, spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.of_data import Data
from irt_explorer.plots.palette import INK, OMITTED_STYLE
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import bars, segments
from irtcore.data.omission_evidence import OmissionEvidence, omission_evidence
from irtcore.fitting.fitting import responses_of
from irtcore.models.options import check_choice


@public_plot
def omissions(data: Data | OmissionEvidence, by: str | None = None) -> list[Chart]:
    """Plot the share omitted of the items reached, with its 95% interval, by kind of item and of person.

    `by` is one factor, such as "set of items", "scale", "number of categories", "group" or a covariate.
    Without it each factor gets a plot in a `Layout`. A level too small to be tested is pale.

    >>> plots.omissions(sample)
    """
    found = data if isinstance(data, OmissionEvidence) else omission_evidence(responses_of(data))
    factors = tuple(found.tests.index)
    if by is not None:
        check_choice("by", by, factors)
    shares = found.shares
    y = spanning(
        "Share omitted",
        shares["omitted"],
        shares["high"].where(shares["tested"]),
        percent=True,
    )
    charts = []
    for factor in factors if by is None else [by]:
        own, things = shares.loc[factor], str(found.tests.loc[factor, "of"]).capitalize()
        at, x = np.arange(len(own)), named_axis(factor[:1].upper() + factor[1:], own.index, 40)
        hover = {things: own["n"], "Standard error": own["se"]}
        hover |= {"95% interval, from": own["low"], "95% interval, to": own["high"]}
        pale = np.where(own["tested"], 1, 0.4)
        charts.append(
            Chart.of(
                Plot(f"omissions-{factors.index(factor) + 1}", f"Omissions by {factor}", x, y),
                bars(at, own["omitted"], OMITTED_STYLE, 0.6, hover=hover, fill_alpha=pale),
                segments(at, own["low"], at, own["high"], OMITTED_STYLE, line_color=INK, aid=True),
                legend=False,
            )
        )
    return charts
