"""The numbers that a lesson can name, as `source.number`. Each is looked up in what irtcore computes."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from irt_explorer.lessons.example_file import COUNTRIES, blanks, means
from irt_explorer.lessons.formulas import Numbers
from irt_explorer.lessons.lesson import Scene
from irt_explorer.lessons.stages import fitted_models, staged
from irt_explorer.pages.missing.pupil import Seat
from irt_explorer.pages.simulation.work import Draw, Fitted, Request, fitted_for
from irt_explorer.ui.settings import setting_names
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED
from irtcore.data.tetrachoric import indicator_structure
from irtcore.models.styles import scoring_weights
from irtcore.results.answer_sheet import sheet_points
from irtcore.results.classical import classical_items, omitted_correct
from irtcore.results.classical_recovery import classical_recovery
from irtcore.results.curves import item_curves, score_curves
from irtcore.results.marked_person import expected_estimate
from irtcore.results.measures import MEASURES
from irtcore.results.rating_curves import gallery, rating_curves

SETTING = "setting"
_NEED_ERRORS = ("difficulty_coverage", "gap_se", "gap_coverage")
_MEASURES = [name for name in MEASURES if name not in _NEED_ERRORS]
_OF_FIT = ("loglik", "n_parameters")
_OF_PUPIL = ("pupil_points", "sampled_points")
_OF_MODEL = {
    "missing": (*_OF_FIT, "dependence", "person_estimate", *_OF_PUPIL),
    "styles": (*_OF_FIT, "aic", "bic"),
}


@dataclass(frozen=True)
class NumberSource:
    """Numbers that need no fit. `arguments` takes a state and its sample to those of `compute`."""

    names: str
    compute: Callable[..., Numbers]
    arguments: Callable[[Any, Any], tuple[Any, ...]]


def _sample(draw: Draw) -> Numbers:
    kinds = {"omitted": OMITTED, "not_reached": NOT_REACHED, "not_administered": NOT_ADMINISTERED}
    shares = {name: (draw.sample.responses.values == kind).mean() for name, kind in kinds.items()}
    return {**shares, "omitted_correct": omitted_correct(draw.sample)}


def _pupil(seat: Seat) -> Numbers:
    values = seat.sheet.values
    return {
        "n_answered": (values >= 0).sum(),
        "n_blank": (values < 0).sum(),
        "sum_score": values.clip(0).sum(),
        "sum_complete": seat.sheet.hidden.sum(),
        "true_points": seat.sheet.true_points,
    }


def _scores(draw: Draw) -> Numbers:
    return classical_recovery(draw.sample)


def _skipping(draw: Draw) -> Numbers:
    return {"dimensions": indicator_structure(draw.sample.responses).n_dimensions}


def _item(draw: Draw, position: int) -> Numbers:
    difficulty = draw.sample.items["difficulty"].iloc[position]
    return {"difficulty": difficulty, **classical_items(draw.sample).iloc[position]}


def _item_in_view(state: Any) -> tuple[Any, ...]:
    return state.design, state.item - 1, state.credit, state.options.get("score_not_reached")


def _curve(ability: float, design: Any, position: int, credit: float, rule: str | None) -> Numbers:
    return dict(item_curves(design, position, [ability], credit, rule).iloc[0])


def _test(design: Any, ability: float) -> Numbers:
    return dict(score_curves(design, [ability]).iloc[0])


def _numbered(name: str, values: Iterable[float], first: int) -> dict[str, float]:
    return {f"{name}_{k}": value for k, value in enumerate(values, first)}


def _person(trait: float, thresholds: tuple[float, ...], shifts: Any, slope: float) -> Numbers:
    curves = rating_curves(trait, thresholds, shifts, slope)
    return {
        "expected": curves.expected[0],
        "inferred": curves.inferred[0],
        **_numbered("threshold", curves.locations, 1),
        **_numbered("category", curves.category[:, 0], 0),
        **_numbered("weight", scoring_weights(shifts), 0),
    }


def _gallery(model: str, thresholds: tuple[float, ...], style_sd: float, seed: int) -> Numbers:
    drawn = gallery(model, len(thresholds) + 1, 1, seed, thresholds, style_sd=style_sd)
    if drawn.shift_covariance is None:
        return {}
    covariance = drawn.shift_covariance.to_numpy()
    return {"outer_covariance": covariance[0, -1], **_numbered("variance", covariance.diagonal(), 1)}


def _of_sample(names: str, compute: Callable[[Draw], Numbers]) -> NumberSource:
    return NumberSource(names, compute, lambda _, draw: (draw,))


_CURVES = "true answered ignore incorrect partial omitted not_reached wrong correct"
_RATING = "expected inferred threshold_## category_# weight_#"
SOURCES: dict[str, dict[str, NumberSource]] = {
    "missing": {
        "sample": _of_sample("omitted not_reached not_administered omitted_correct", _sample),
        "scores": _of_sample(
            "complete_correlation sum_correlation proportion_correlation sum_propensity difficulty_low "
            "difficulty_high",
            _scores,
        ),
        "pupil": NumberSource(
            "n_answered n_blank sum_score sum_complete true_points", _pupil, lambda s, draw: (s.seat(draw),)
        ),
        "skipping": _of_sample("dimensions", _skipping),
        "item": NumberSource(
            "difficulty missing mean_complete mean_answered mean_scored_wrong "
            "ability_answered ability_omitted",
            _item,
            lambda state, draw: (draw, state.item - 1),
        ),
        "curve": NumberSource(
            _CURVES, _curve, lambda state, _: (state.person_ability, *_item_in_view(state))
        ),
        "average": NumberSource(_CURVES, _curve, lambda state, _: (0.0, *_item_in_view(state))),
        "test": NumberSource(
            "sum_complete sum_score proportion_complete proportion_correct n_answered "
            "se_complete se_answered",
            _test,
            lambda state, _: (state.design, state.person_ability),
        ),
    },
    "thresholds": {
        "person": NumberSource(_RATING, _person, lambda s, _: (s.trait, s.thresholds, s.shifts, s.slope)),
        "unshifted": NumberSource(
            _RATING, _person, lambda s, _: (s.trait, s.thresholds, (0.0,) * len(s.shifts), s.slope)
        ),
        "gallery": NumberSource(
            "outer_covariance variance_##", _gallery, lambda s, _: (s.model, s.thresholds, s.style_sd, s.seed)
        ),
    },
    "styles": {
        "sample": _of_sample(
            "omitted", lambda draw: {"omitted": (draw.sample.responses.values == OMITTED).mean()}
        )
    },
    "example": {
        "file": NumberSource(
            f"n_persons omitted not_reached score_correlation {COUNTRIES}", blanks, lambda *_: ()
        ),
        "ignored": NumberSource(COUNTRIES, means, lambda s, _: ("ignore", s.dependence)),
        "wrong": NumberSource(COUNTRIES, means, lambda s, _: ("incorrect", s.dependence)),
        "modelled": NumberSource(COUNTRIES, means, lambda s, _: (None, s.dependence)),
    },
}


def setting_numbers(state: Any) -> Numbers:
    values = {name: getattr(state, name) for name in setting_names(state)}
    return {name: float(value) for name, value in values.items() if isinstance(value, Real)}


@dataclass(frozen=True)
class Viewpoint:
    """The settings on which a model's numbers depend, besides its fit."""

    mark: Mapping[str, float]
    person: tuple[float, float] = (0.0, 0.0)
    """The pupil's ability, and how much more willing they are than others of that ability."""
    seat: Seat | None = None

    @staticmethod
    def of(state: Any, draw: Draw) -> "Viewpoint":
        if "person_shift" not in state.param:
            return Viewpoint(state.mark)
        return Viewpoint(state.mark, (state.person_ability, state.person_shift), state.seat(draw))


def model_numbers(fitted: Fitted, wanted: Collection[str], view: Viewpoint) -> Numbers:
    """Return the recovery measures, and of the numbers that take longer only those that are wanted."""
    found = dict(fitted.measures_at(view.mark))
    for name in set(wanted) - set(MEASURES):
        if name == "person_estimate":
            found[name] = expected_estimate(fitted.sample.design, fitted.fit, *view.person).mean
        elif name in _OF_PUPIL:
            # The fit may still be of the last sample, whose items need not be the sheet's.
            seat = view.seat if view.seat and view.seat.draw == fitted.request.draw else None
            found[name] = sheet_points(fitted.fit, seat.sheet)[_OF_PUPIL.index(name)] if seat else math.nan
        else:
            value = getattr(fitted.fit, name)
            found[name] = math.nan if value is None else value
    return found


def _each_place(name: str, n_categories: int) -> list[str]:
    """# stands for each category, counted from 0, and ## for each threshold, counted from 1."""
    places = range(name.count("#") - 1, n_categories)
    return [f"{name.rstrip('#')}{k}" for k in places] if "#" in name else [name]


def known_names(page: str, state: Any) -> list[str]:
    """Return every name that a lesson may use at these settings."""
    by_source = {
        SETTING: list(setting_numbers(state)),
        **{model: [*_MEASURES, *_OF_MODEL[page]] for model in fitted_models(page, state)},
        **{prefix: source.names.split() for prefix, source in SOURCES[page].items()},
    }
    names = [f"{prefix}.{name}" for prefix, names in by_source.items() for name in names]
    return [numbered for name in names for numbered in _each_place(name, getattr(state, "n_categories", 0))]


def grouped(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Return the names without their sources, by source."""
    groups: dict[str, tuple[str, ...]] = {}
    for prefix, name in sorted(name.split(".") for name in names):
        groups[prefix] = (*groups.get(prefix, ()), name)
    return groups


def prefixed(prefix: str, numbers: Numbers) -> dict[str, float]:
    return {f"{prefix}.{name}": float(value) for name, value in numbers.items()}


def computed(page: str, state: Any, names: Iterable[str], seed: int) -> dict[str, float]:
    """Return the numbers as the page would show them at a seed, computing only what the names need."""
    state.seed = seed
    draw: Any = Draw(state.design, seed, private=False) if hasattr(state, "design") else None
    numbers = prefixed(SETTING, setting_numbers(state))
    for prefix, wanted in grouped(names).items():
        if source := SOURCES[page].get(prefix):
            numbers |= prefixed(prefix, source.compute(*source.arguments(state, draw)))
        elif prefix != SETTING:
            fitted = fitted_for(Request.of(draw, prefix, state.options), lambda *_: None)
            numbers |= prefixed(prefix, model_numbers(fitted, wanted, Viewpoint.of(state, draw)))
    return numbers


def numbers_of(scene: Scene, names: Iterable[str], seed: int | None = None) -> dict[str, float]:
    """Return a scene's numbers, for its own sample unless a seed is given."""
    state = staged(scene)
    return computed(scene.page, state, names, state.seed if seed is None else seed)
