"""A model and its data as the peers take them: recoded answers, scoring weights and a latent distribution.

The translation follows a catalogue entry's structure. It is never timed, which favours the peers.
"""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.fitting.fit import Fit
from irtcore.models.catalogue import TREATMENTS
from irtcore.models.entries import RatingModel, Treatment
from irtcore.models.styles import style_weights, t_matrices

TAM, R_MIRT, SIRT, PYPI_MIRT = "TAM", "R mirt", "sirt", "PyPI mirt"
OPENMX, THETA = "OpenMx", "theta-irt"
Family = Literal["ordered", "graded", "nominal", "rating-scale", "mixture", "fractional", "answer-dependent"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    answers: Floats
    """(person, item), NaN where a cell does not count."""
    loadings: Floats
    """(item, dimension), 0 or 1."""
    free: Floats
    """(item, dimension): 1 where the slope is estimated."""
    family: Family = "ordered"
    scoring: Floats | None = None
    """(item, category, dimension), unless the weights are 0, 1, 2… on every dimension."""
    n_correlated: int
    """The dimensions after so many are independent of all others."""
    group: Ints | None = None
    weights: Floats | None = None
    regressors: Floats | None = None
    guessing: Floats | None = None
    """(item,): 1 where guessing is estimated, under the prior Beta(5, 17)."""
    nearest: str = ""

    @property
    def n_dimensions(self) -> int:
        return self.loadings.shape[1]

    @cached_property
    def peers(self) -> list[str]:
        """Those that have this model ready made, with TAM first, or else R mirt."""
        family, ordered = self.family, self.family == "ordered"
        if family in ("fractional", "answer-dependent"):
            return [SIRT]
        # TAM's free slopes replace the scoring weights.
        if family == "mixture" or (self.scoring is not None and self.free.any()):
            return [R_MIRT]
        plain = self.scoring is None and self.regressors is None and self.loadings.sum(axis=1).max() == 1
        one_sample = self.group is None and self.weights is None
        if family == "graded" or self.guessing is not None:
            single = plain and one_sample and self.n_dimensions == 1
            binary = single and self.guessing is not None and self.guessing.all()
            others = {
                OPENMX: single,
                PYPI_MIRT: binary or (single and family == "graded"),
                THETA: binary,
                TAM: binary,
            }
            return [R_MIRT, *(peer for peer, can in others.items() if can)]
        able = {
            TAM: True,
            # Its grid has 21 points on every dimension.
            PYPI_MIRT: plain and one_sample and family != "rating-scale" and self.n_dimensions <= 3,
            SIRT: plain
            and ordered
            and np.nanmax(self.answers) == 1
            and (one_sample or self.n_dimensions == 1),
            R_MIRT: self.group is None or self.regressors is None,
        }
        return [peer for peer, can in able.items() if can]

    @cached_property
    def _description(self) -> str:
        """Empty rows are left out, since they add nothing to a likelihood and some peers refuse them."""
        by_person = {"group": self.group, "weights": self.weights, "regressors": self.regressors}
        arrays = {name: values[self._kept] for name, values in by_person.items() if values is not None}
        arrays |= {"loadings": self.loadings, "free": self.free}
        arrays |= {} if self.scoring is None else {"scoring": self.scoring}
        arrays |= {} if self.guessing is None else {"guessing": self.guessing}
        plain = {name: getattr(self, name) for name in ("family", "n_correlated")}
        return json.dumps(plain | {name: values.tolist() for name, values in arrays.items()})

    @cached_property
    def _kept(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.answers).all(axis=1))

    def write(self, folder: Path) -> Path:
        """Write NAME.json and NAME.bin. Equal problems get the same name, and so share the peers' fits."""
        cells = self.answers[self._kept].astype("<f4").tobytes(order="F")
        digest = hashlib.sha256(cells)
        digest.update(self._description.encode())
        stem = folder / digest.hexdigest()
        stem.with_suffix(".json").write_text(self._description)
        stem.with_suffix(".bin").write_bytes(cells)
        return stem


def problem_of(fit: Fit) -> Problem:
    model, data = fit.model, fit.data
    free = fit.options.get("slopes") == "free"
    if isinstance(model, RatingModel):
        problem = _rating_problem(model, data, free)
    else:
        assert isinstance(model, Treatment)
        problem = _treatment_problem(model, fit, free)
    if prior := fit.specification.structure.guessing_prior:
        estimated = np.isin(data.items, np.array(fit.specification.items)[prior.items])
        problem = replace(
            problem, guessing=np.pad(1.0 * estimated, (0, len(problem.loadings) - data.n_items))
        )
    if data.weights is not None:
        problem = replace(problem, weights=data.weights / data.weights.mean())
    return problem if problem.group is None else _with_groups(problem)


def _with_groups(problem: Problem) -> Problem:
    """Give each group its own regression. TAM takes a variance for each in one dimension only."""
    if problem.n_dimensions == 1 and problem.regressors is None:
        return problem
    members = np.eye(int(problem.group.max()) + 1)[problem.group]
    slopes = [] if problem.regressors is None else [members * problem.regressors]
    problem = replace(problem, regressors=np.hstack([members[:, 1:], *slopes]))
    if problem.n_dimensions == 1:
        return problem
    nearest = ", ".join(filter(None, [problem.nearest, "one Σ for all groups"]))
    return replace(problem, group=None, nearest=nearest)


def _scales(data: Responses) -> Floats:
    return (
        np.column_stack([np.isin(data.items, items) for items in data.scales.values() or [data.items]]) * 1.0
    )


def _beside(first: Floats, second: Floats) -> Floats:
    """Give the second block of items dimensions of its own."""
    return np.block(
        [[first, np.zeros((len(first), second.shape[1]))], [np.zeros((len(second), first.shape[1])), second]]
    )


def _treated(model: Treatment, data: Responses) -> Floats:
    values = data.complete if model.omitted == "restored" else data.values
    answers = np.where(values < 0, np.float32(np.nan), values)
    skipped = (values == OMITTED) | (values == NOT_REACHED)
    top = data.n_categories - 1
    match model.omitted:
        case "wrong":
            answers[skipped] = 0
        case "credit":
            answers = np.where(skipped, top / 2, answers)
        case "item-mean":
            answers = np.where(skipped, np.nanmean(answers, axis=0), answers)
        case "person-mean":
            means = np.ma.masked_invalid(answers / top).mean(axis=1).filled(np.nan)
            answers = np.where(skipped, means[:, None] * top, answers)
        case "category":
            answers = np.where(skipped, 0, answers + skipped.any(axis=0))
        case "dropped":
            answers[skipped.any(axis=1)] = np.nan
    return answers


def _treatment_problem(model: Treatment, fit: Fit, free: bool) -> Problem:
    data = fit.data
    answers, loadings, values = _treated(model, data), _scales(data), data.values
    family: Family = "ordered"
    if model.omitted in ("credit", "item-mean", "person-mean"):
        family = "fractional"
    elif model.omitted == "category":
        family, free = "nominal", True
    if data.n_categories.max() > 2 and (family == "fractional" or model.answer_dependent):
        nearest = TREATMENTS["between" if model.answer_dependent else "incorrect"]  # sirt's items are binary.
        return replace(_treatment_problem(nearest, fit, free), nearest=f"`{nearest.name}`")
    if model.answer_dependent:
        family = "answer-dependent"
        answers = np.where(values == OMITTED, 2, answers)
    elif model.indicators != "none":
        indicators = np.select([values >= 0, values == OMITTED], np.float32([1, 0]), np.float32(np.nan))
        indicators = indicators[:, (values == OMITTED).any(axis=0)]
        ones = np.ones((indicators.shape[1], 1))
        answers = np.hstack([answers, indicators])
        loadings = np.vstack([loadings, ones]) if model.indicators == "ability" else _beside(loadings, ones)
    slopes, n_correlated = loadings * free, loadings.shape[1]
    if model.indicators == "ability-and-propensity":
        loadings[data.n_items :, 0] = slopes[data.n_items :, 0] = n_correlated = 1

    group = None if data.groups is None else data.groups.codes
    regressors = None
    if model.background == "strata":
        group = np.unique(fit.specification.observations.population, return_inverse=True)[1]
    elif model.background != "none":
        counted = values >= 0 if model.background == "regression" else (values >= 0) | (values == OMITTED)
        share = counted.sum(axis=1, keepdims=True) / (values != NOT_ADMINISTERED).sum(axis=1, keepdims=True)
        regressors = share - share.mean() if np.ptp(share) else None
    return Problem(
        answers=answers,
        loadings=loadings,
        free=slopes,
        family=family,
        n_correlated=n_correlated,
        group=group,
        regressors=regressors,
    )


def _nearest(model: RatingModel) -> dict[str, object]:
    """Return the changes that make this a model which a peer has ready made."""
    if model.shifts in ("dispersion", "estimated") or model.style_distribution.startswith("levels"):
        plain = {"style_slopes": "one", "style_distribution": "free", "default_styles": ("ers",)}
        plain |= {"link": "adjacent", "slopes": "choice"} if model.is_cumulative else {}
        return {"name": "mpcm", "shifts": "fixed", **plain}
    if model.style_slopes == "trait":
        return {"name": "random-threshold", "slopes": "equal", "style_slopes": "one"}
    if model.thresholds == "class-scaled":
        return {"name": "mixture", "thresholds": "class"}
    return {}


def _styles(model: RatingModel, n_categories: int) -> Floats:
    """Return (category, style)."""
    matrices = t_matrices(n_categories)
    match model.shifts:
        case "threshold":
            return matrices["shifts"].T
        case "preference":
            return matrices["sum-to-zero"].T
        case "fixed":
            return np.column_stack([style_weights(name, n_categories) for name in model.default_styles])
    return np.empty((n_categories, 0))


def _rating_problem(model: RatingModel, data: Responses, free: bool) -> Problem:
    if changes := _nearest(model):
        nearest = replace(model, **changes)
        return replace(_rating_problem(nearest, data, free), nearest=f"`{nearest.name}`")
    top, reverse, traits = (
        int(data.n_categories.max()) - 1,
        np.isin(data.items, list(data.reverse)),
        _scales(data),
    )
    answers = np.where(data.values < 0, np.float32(np.nan), data.values)
    answers[:, reverse] = top - answers[:, reverse]
    free = model.slopes in ("free", "category") or (free and model.slopes == "choice")
    if model.shifts == "tree":
        return _tree_problem(answers - top / 2, traits, free)

    # A recoded item has its categories in reverse order, and so have its style weights.
    styles = _styles(model, top + 1)
    by_item = np.where(reverse[:, None, None], styles[::-1], styles)
    scoring = np.concatenate(
        [np.arange(top + 1)[:, None] * traits[:, None], by_item - by_item[:, :1]], axis=2
    )
    on_styles = np.ones((data.n_items, styles.shape[1]))
    families: dict[str, Family] = {"shared": "rating-scale", "class": "mixture"}
    usual: Family = "graded" if model.is_cumulative else "ordered"
    return Problem(
        answers=answers,
        loadings=np.hstack([traits, on_styles]),
        free=np.hstack([traits * free, on_styles * (model.style_slopes == "item")]),
        family="nominal" if model.slopes == "category" else families.get(model.thresholds, usual),
        scoring=scoring if styles.size else None,
        n_correlated=traits.shape[1] + styles.shape[1] * (model.style_distribution == "free"),
    )


def _tree_problem(centred: Floats, traits: Floats, free: bool) -> Problem:
    """Make three pseudo-items of each rating on an odd scale: midpoint, direction and extremity."""
    decided = np.where(centred == 0, np.nan, centred)
    midpoint = np.where(np.isnan(centred), np.nan, centred == 0)
    ones = np.ones((len(traits), 1))
    loadings = _beside(_beside(traits, ones), ones)
    return Problem(
        answers=np.hstack([(np.sign(decided) + 1) / 2, midpoint, abs(decided) - 1]),
        loadings=loadings,
        free=loadings * free,
        n_correlated=loadings.shape[1],
    )
