"""Entries answer questions, so that no code outside the models' package reads their named values."""

import ast
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

import irtcore
from irtcore import RATING_MODELS, TREATMENTS, MissingDesign, RatingModel, StyleDesign, Treatment
from irtcore.models.diagrams import rating_diagram, treatment_diagram

ROOT = Path(irtcore.__file__).parent
NODES = [(path, node) for path in ROOT.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_models_package_tests_an_entrys_strings():
    values = {
        field.name: set(get_args(field.type))
        for kind in (Treatment, RatingModel)
        for field in fields(kind)
        if get_origin(field.type) is Literal
    }
    found = [
        f"{path.name}:{node.lineno}"
        for path, node in NODES
        if isinstance(node, ast.Compare) and ROOT / "models" not in path.parents
        if values.get(getattr(node.left, "attr", ""), set())
        & {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
    ]
    assert found == []


@pytest.mark.parametrize("name", TREATMENTS)
def test_a_treatments_diagram_shows_its_fits_loadings(name):
    fit = irtcore.fit(MissingDesign(n_persons=300, n_items=6, missing=0.2).simulate(1), name)
    diagram, of_indicators = treatment_diagram(fit.model), fit.loadings.iloc[len(fit.items) :]
    assert diagram.has_indicators == (len(of_indicators) > 0)
    assert diagram.ability_on_indicators == (abs(of_indicators["ability"]) > 1e-9).any()
    assert bool(diagram.propensity) == bool(fit.propensities)
    assert diagram.correlated == (abs(fit.covariance.iloc[0, 1:]) > 1e-9).any()
    assert fit.units == {"ability": "sd" if name == "omission-category" else "slopes"}


@pytest.mark.parametrize("name", RATING_MODELS)
def test_a_rating_models_answers_agree_with_its_fit(name):
    entry = RATING_MODELS[name]
    sample = StyleDesign(model=name, n_persons=300, items_per_trait=6, n_categories=3).simulate(1)
    fit = irtcore.fit(sample, name, **({"n_starts": 1} if entry.has_classes else {}))
    diagram = rating_diagram(entry)
    assert fit.styles == sample.styles and entry.has_classes == (len(fit.classes) > 1)
    assert entry.has_shifts == ("threshold_1" in fit.items) == (not diagram.decisions)
    assert entry.styles_correlate == (abs(fit.covariance.iloc[0, 1:]) > 1e-9).any()
    assert (fit.units["trait"] == "slopes") == (abs(fit.items["discrimination"] - 1) < 1e-9).all()
