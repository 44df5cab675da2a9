"""From a saved fit's plain data to a solution that scores persons. Its parameters are all constants.

Data of another form raise KeyError, TypeError, ValueError or IndexError.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Floats, Ints
from irtcore.data.covariates import Covariate
from irtcore.data.responses import Responses
from irtcore.engine.parameters import Values, constant_map
from irtcore.engine.structure import SKIPPED, Observations, Structure, Unseen
from irtcore.fitting.solution import Solution
from irtcore.models.entries import Model, Treatment
from irtcore.models.layout import ItemLayout
from irtcore.models.options import NOT_REACHED_RULES, check_choice, check_whole
from irtcore.models.persons import Whitening
from irtcore.models.ratings.specify import RatingCoding
from irtcore.models.ratings.tree import TreeLayout
from irtcore.models.specification import Dimension, Specification
from irtcore.models.treatments.background import Background, Predictors
from irtcore.models.treatments.coding import CellCoding, TreatmentCoding
from irtcore.models.treatments.specify import PropensityModel, rotation_of

Record = dict[str, Any]
_NONE = np.empty(0)
_LARGEST = 1e100


def restore_test(document: Record, model: Model) -> Responses:
    """Return responses with the fit's items, scales and groups, and no persons."""
    items, scales = document["items"], dict[str, tuple[str, ...]]()
    for item in items:
        scales |= {scale: (*scales.get(scale, ()), item["name"]) for scale in map(str, item["scales"])}
    return Responses(
        np.empty((0, len(items)), np.int8),
        tuple(str(item["name"]) for item in items),
        tuple(tuple(map(int, item["categories"])) for item in items),
        "rating" if model.of_ratings else "test",
        scales,
        frozenset(item["name"] for item in items if item["reversed"]),
        groups=pd.Categorical([], [group["name"] for group in document["groups"]]),
    )


def restore_solution(document: Record, model: Model, test: Responses) -> Solution:
    described, nodes = document["dimensions"], document["nodes"]
    dimensions = tuple(
        Dimension(
            str(each["name"]), each["role"] == "ability", False, is_propensity=each["role"] == "propensity"
        )
        for each in described
    )
    has_levels, groups = "levels" in described[-1], tuple(group["name"] for group in document["groups"])
    strata = [stratum for group in document["groups"] for stratum in group["strata"]]
    predictors, cuts = (
        _predictors(document["background"]),
        _numbers(document["background"]["strata_end_at"], -1),
    )
    shares = _numbers([stratum["share"] for stratum in strata], len(groups) * (len(cuts) + 1))
    distribution, whitening = _distribution(strata, len(dimensions) - has_levels, len(predictors.names))
    structure = _structure(nodes, *distribution)
    structure = replace(
        structure, exponentiated=tuple(d for d, each in enumerate(described) if each["exponentiated"])
    )

    answers = [node for node in nodes if node["role"] == "answer"]
    first_rows = {node["item"]: row for row, node in reversed(list(enumerate(answers)))}
    items = tuple(item for item in test.items if item in first_rows)
    layout = ItemLayout(np.array([first_rows[item] for item in items]))
    coding: TreatmentCoding | RatingCoding
    if isinstance(model, Treatment):
        background = Background(groups, predictors, cuts, whitening, np.flatnonzero(shares))
        coding = _test_coding(document, model, test, background, structure)
        structure, n_scores = _with_unseen(structure, coding), int(coding.cell_coding.top.max()) + 1
    else:
        outcomes = np.array(
            [[SKIPPED if k is None else k for k in [*n["outcomes"], None]] for n in answers], np.int8
        )
        coding = RatingCoding(
            groups=groups,
            items=tuple(node["item"] for node in answers),
            outcomes=outcomes,
            midpoint=bool(document["omissions_at_midpoint"]),
            indicated=tuple(node["item"] for node in nodes[len(answers) :]),
            covariates=predictors.covariates,
            whitening=whitening,
        )
        n_scores = structure.possible.shape[1]
        if not model.has_thresholds:
            layout = TreeLayout(layout.rows, outcomes[:, :-1], sum(each.is_ability for each in dimensions))
    specification = Specification(
        structure=structure,
        observations=Observations(np.empty((0, len(nodes)), np.int8), _NONE, np.empty(0, np.intp), _NONE),
        coding=coding,
        n_parameters=int(document["n_parameters"]),
        dimensions=dimensions,
        groups=groups,
        n_strata=len(cuts) + 1,
        items=items,
        layout=layout,
        keying=np.array([-1.0 if item in test.reverse and model.of_ratings else 1.0 for item in items]),
        n_scores=n_scores,
        predictors=predictors.names,
        to_predictors=whitening.matrices,
        levels=_numbers(described[-1]["levels"], structure.n_classes) if has_levels else None,
        missing_as=("", ""),  # It has no likelihood to compare.
        rotation=rotation_of(model) if isinstance(model, Treatment) else None,
    )
    return Solution(specification, _NONE, shares)


def _numbers(given: Any, *shape: int) -> Floats:
    """A size of -1 may be any."""
    numbers = np.array(given, float)
    sizes = zip(numbers.shape, shape, strict=True)
    if any(wanted not in (size, -1) for size, wanted in sizes) or not (abs(numbers) < _LARGEST).all():
        raise ValueError("a table of numbers is incomplete")
    return numbers


def _predictors(background: Record) -> Predictors:
    check_whole("degree", background["degree"], 1, 5)
    covariates = tuple(
        Covariate(
            str(each["name"]),
            tuple(map(str, each["levels"])),
            tuple(_numbers(each["means"], len(each["levels"]) - 1 if each["levels"] else 1).tolist()),
            bool(each["marks_blanks"]),
        )
        for each in background["covariates"]
    )
    names, usual = tuple(map(str, background["stand_in_names"])), float(background["usual_response_rate"])
    return Predictors(background["stand_in"], names, background["degree"], covariates, usual)


def _root(covariances: Floats) -> Floats:
    """The ridge allows for a variance of 0."""
    ridge = 1e-13 * (1 + np.linalg.trace(covariances))[..., None, None] * np.eye(covariances.shape[-1])
    return np.linalg.cholesky(covariances + ridge)


def _distribution(
    strata: Sequence[Record], d: int, n_predictors: int
) -> tuple[tuple[Floats, Floats, Floats, Floats], Whitening]:
    """Return the last four of `Values`. The engine's covariates are the predicted means, whitened."""

    def by_class(key: str, *shape: int) -> Floats:
        return _numbers([[part[key] for part in each["classes"]] for each in strata], -1, -1, *shape)

    def by_stratum(key: str, *shape: int) -> Floats:
        return _numbers([each[key] for each in strata], -1, *shape)

    variances, axes = np.linalg.eigh(by_stratum("explained_covariance", d, d))
    sds = np.sqrt(np.where(variances > 1e-12, variances, 0.0))[:, None]
    regression = (axes * sds)[..., : d if n_predictors else 0]
    matrices = np.linalg.pinv(regression) @ by_stratum("coefficients", d, n_predictors)
    class_logits = np.log(by_class("share").clip(1e-300))
    return (
        (by_class("mean", d), _root(by_class("covariance", d, d)), regression, class_logits),
        Whitening(by_stratum("predictor_means", n_predictors), matrices),
    )


def _structure(
    nodes: Sequence[Record], means: Floats, roots: Floats, regression: Floats, class_logits: Floats
) -> Structure:
    _, n_classes, d = means.shape
    slopes = _numbers([node["slopes"] for node in nodes], -1, -1, d)
    given = np.array([node["intercepts"] for node in nodes], float)
    intercepts = _numbers(np.nan_to_num(given), len(nodes), n_classes, slopes.shape[1]).swapaxes(0, 1)
    guessed = tuple(row for row, node in enumerate(nodes) if "guessing" in node)
    chances = _numbers([nodes[row]["guessing"] for row in guessed], -1).clip(1e-300, 1 - 1e-16)
    intercepts[:, list(guessed), 0] = np.log(chances / (1 - chances))
    return Structure(
        constant_map(Values(slopes, intercepts, means, roots, regression, class_logits)),
        ~np.isnan(given[:, 0]),
        guessed=guessed,
        graded=tuple(row for row, node in enumerate(nodes) if node["link"] == "cumulative"),
    )


def _test_coding(
    document: Record, model: Treatment, test: Responses, background: Background, structure: Structure
) -> TreatmentCoding:
    items, places = document["items"], {item: place for place, item in enumerate(test.items)}
    check_choice("score_not_reached", rule := document["score_not_reached"], NOT_REACHED_RULES)
    credit = _numbers([item["credit"] for item in items], -1) if "credit" in items[0] else None
    cells = CellCoding(model, rule, test.items, np.maximum(test.n_categories - 1, 1), credit)

    def coding(nodes: Sequence[Record], background: Background, structure: Structure) -> TreatmentCoding:
        def having(role: str) -> Ints:
            return np.array([places[node["item"]] for node in nodes if node["role"] == role], np.intp)

        fitted = having("answer")
        given = np.array([node.get("given_answer", -1) for node in nodes[len(fitted) :]], np.intp)
        return TreatmentCoding(cells, background, fitted, having("indicator"), given, structure.possible)

    if first_stage := document["background"].get("propensity_model"):
        d = len(background.predictors.stand_in_names)
        root = _root(_numbers([[first_stage["covariance"]]], 1, 1, d, d))
        own = _structure(
            first_stage["nodes"], np.zeros((1, 1, d)), root, np.empty((1, d, 0)), np.zeros((1, 1))
        )
        nothing = Whitening(np.empty((1, 0)), np.empty((1, 0, 0)))
        pooled = Background(("all",), Predictors(), _NONE, nothing, np.zeros(1, np.intp))
        propensities = PropensityModel(coding(first_stage["nodes"], pooled, own), own, _NONE)
        background = replace(background, predictors=replace(background.predictors, propensities=propensities))
    return coding(document["nodes"], background, structure)


def _with_unseen(structure: Structure, coding: TreatmentCoding) -> Structure:
    """An indicator that depends on the answer has a node for each answer, from 0 upwards."""
    if not len(first := np.flatnonzero(coding.given == 0)):
        return structure
    items = coding.indicated[first]
    answers = np.minimum(np.arange(structure.possible.shape[1]), coding.cell_coding.top[items, None])
    gates = len(coding.fitted) + first[:, None] + answers
    return replace(structure, unseen=Unseen(np.searchsorted(coding.fitted, items), gates))
