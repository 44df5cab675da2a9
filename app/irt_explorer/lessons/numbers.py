"""The numbers that a lesson can name, as `source.number`. Each is looked up in what irtcore computes."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from irt_explorer.lessons.formulas import Numbers
from irt_explorer.lessons.lesson import Scene
from irt_explorer.lessons.stages import fitted_models, staged
from irt_explorer.pages.missing.data_tab import facts_of
from irt_explorer.pages.simulation.work import Draw, Fitted, Request, fitted_for
from irt_explorer.pages.thresholds.gallery import N_RESPONDENTS
from irt_explorer.ui.settings import setting_names
from irtcore.data.tetrachoric import indicator_structure
from irtcore.models.styles import scoring_weights
from irtcore.results.classical import classical_items
from irtcore.results.classical_recovery import classical_recovery
from irtcore.results.curves import item_curves, score_curves
from irtcore.results.marked_person import expected_estimate
from irtcore.results.measures import MEASURES
from irtcore.results.rating_curves import gallery, rating_curves

SETTING = "setting"
_NEED_ERRORS = ("difficulty_coverage", "gap_se", "gap_coverage")
_MEASURES = [name for name in MEASURES if name not in _NEED_ERRORS]
_OF_FIT = ("loglik", "n_parameters")
_OF_MODEL = {"missing": (*_OF_FIT, "dependence", "person_estimate"), "styles": (*_OF_FIT, "aic", "bic")}


@dataclass(frozen=True)
class Source:
    """Numbers that need no fit. `arguments` takes a state and its sample to those of `compute`."""

    names: str
    compute: Callable[..., Numbers]
    arguments: Callable[[Any, Any], tuple[Any, ...]]


def _sample(draw: Draw) -> Numbers:
    return vars(facts_of(draw))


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
    drawn = gallery(model, len(thresholds) + 1, N_RESPONDENTS, seed, thresholds, style_sd=style_sd)
    if drawn.shift_covariance is None:
        return {}
    covariance = drawn.shift_covariance.to_numpy()
    return {"outer_covariance": covariance[0, -1], **_numbered("variance", covariance.diagonal(), 1)}


def _of_sample(names: str, compute: Callable[[Draw], Numbers]) -> Source:
    return Source(names, compute, lambda _, draw: (draw,))


_CURVES = "true answered ignore incorrect partial omitted not_reached wrong correct"
_RATING = "expected inferred threshold_## category_# weight_#"
SOURCES: dict[str, dict[str, Source]] = {
    "missing": {
        "sample": _of_sample("omitted not_reached not_administered omitted_correct", _sample),
        "scores": _of_sample(
            "complete_correlation sum_correlation proportion_correlation sum_propensity difficulty_low "
            "difficulty_high",
            _scores,
        ),
        "skipping": _of_sample("dimensions", _skipping),
        "item": Source(
            "difficulty missing mean_complete mean_answered mean_scored_wrong "
            "ability_answered ability_omitted",
            _item,
            lambda state, draw: (draw, state.item - 1),
        ),
        "curve": Source(_CURVES, _curve, lambda state, _: (state.person_ability, *_item_in_view(state))),
        "average": Source(_CURVES, _curve, lambda state, _: (0.0, *_item_in_view(state))),
        "test": Source(
            "sum_complete sum_score proportion_complete proportion_correct n_answered "
            "se_complete se_answered",
            _test,
            lambda state, _: (state.design, state.person_ability),
        ),
    },
    "thresholds": {
        "person": Source(_RATING, _person, lambda s, _: (s.trait, s.thresholds, s.shifts, s.slope)),
        "unshifted": Source(
            _RATING, _person, lambda s, _: (s.trait, s.thresholds, (0.0,) * len(s.shifts), s.slope)
        ),
        "gallery": Source(
            "outer_covariance variance_##", _gallery, lambda s, _: (s.model, s.thresholds, s.style_sd, s.seed)
        ),
    },
    "styles": {},
}


def setting_numbers(state: Any) -> Numbers:
    values = {name: getattr(state, name) for name in setting_names(state)}
    return {name: float(value) for name, value in values.items() if isinstance(value, Real)}


def marked_person(state: Any) -> tuple[float, ...]:
    return (state.person_ability, state.person_shift) if "person_shift" in state.param else ()


def model_numbers(fitted: Fitted, wanted: Collection[str], person: tuple[float, ...]) -> Numbers:
    """Return the recovery measures, and of the numbers that take longer only those that are wanted."""
    found = dict(fitted.measures)
    for name in set(wanted) - set(MEASURES):
        if name == "person_estimate":
            found[name] = expected_estimate(fitted.sample.design, fitted.fit, person[0], person[1]).mean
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
    draw: Any = Draw(state.design, seed, private=False) if fitted_models(page, state) else None
    numbers = prefixed(SETTING, setting_numbers(state))
    for prefix, wanted in grouped(names).items():
        if source := SOURCES[page].get(prefix):
            numbers |= prefixed(prefix, source.compute(*source.arguments(state, draw)))
        elif prefix != SETTING:
            fitted = fitted_for(Request.of(draw, prefix, state.options), lambda *_: None)
            numbers |= prefixed(prefix, model_numbers(fitted, wanted, marked_person(state)))
    return numbers


def numbers_of(scene: Scene, names: Iterable[str], seed: int | None = None) -> dict[str, float]:
    """Return a scene's numbers, for its own sample unless a seed is given."""
    state = staged(scene)
    return computed(scene.page, state, names, state.seed if seed is None else seed)
