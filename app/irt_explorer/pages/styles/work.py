"""What every fit's job computes for the first screen, and which fit estimates the persons' styles."""

from collections.abc import Sequence
from dataclasses import dataclass

from irt_explorer.pages.simulation.work import Draw, Fitted, Request
from irt_explorer.pages.styles.state import StylesState
from irtcore.arrays import Floats, Ints
from irtcore.models.styles import STYLES
from irtcore.results.class_sorting import class_counts
from irtcore.results.recovery import PersonEstimates
from irtcore.results.style_effects import style_axes, true_styles
from irtcore.results.style_recovery import estimated_style, estimated_weights
from irtcore.results.top_share import top_share


@dataclass(frozen=True, eq=False)
class Seen:
    """The persons and the styles as one model sees them."""

    persons: PersonEstimates
    style: int
    """The position of the style in view."""
    top: tuple[float, float]
    """`top_share` by the estimates, and by the truth."""
    weights: Floats | None
    styles: Floats | None
    """Each person's estimated style, if this fit is the gauge."""
    classes: Ints | None


def seen_by(fitted: Fitted, style: int, gauge: str) -> Seen:
    sample, fit, persons = fitted.sample, fitted.fit, fitted.comparison.estimates(fitted.model)
    true = true_styles(sample).to_numpy()[:, style]
    return Seen(
        persons,
        style,
        (top_share(persons.estimate[0], true), top_share(persons.truth[0], true)),
        estimated_weights(sample, fit),
        estimated_style(sample, fit, style) if fitted.model == gauge else None,
        class_counts(sample, fit),
    )


def gauge_for(state: StylesState, draw: Draw) -> Request:
    """Return the fit that estimates the persons' styles, for all models' errors alike.

    It is the generating model if that is ticked, and else the one with fixed weights, told the true styles.
    """
    design, options = state.design, state.options
    if design.entry.has_styles:
        if design.entry.name in state.models and not state.other_styles:
            return Request.of(draw, design.entry.name, options)
        named: Sequence[str] = [name for name in style_axes(design) if name in STYLES] or ["ers"]
        options = {name: value for name, value in options.items() if name != "styles"}
        if (styles := design.fit_options.get("styles", named)) != ["ers"]:
            options["styles"] = styles
    wanted = Request.of(draw, "mpcm", options)
    ticked = "mpcm" in state.models and wanted == Request.of(draw, "mpcm", state.options)
    return wanted if ticked else Request.of(draw, "mpcm", options, "Styles")


def style_in(fitted: Fitted, style: int) -> int:
    """Return the position of a style. While the next sample is being fitted, this one may have fewer."""
    return min(style, len(style_axes(fitted.sample.design)) - 1)
