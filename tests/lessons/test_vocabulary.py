"""Whatever a lesson may name exists, and is in the manual; the glossary cites what the product does."""

import re

import numpy as np
import pytest

from irt_explorer.lessons.glossary import glossary
from irt_explorer.lessons.lesson import Scene
from irt_explorer.lessons.numbers import SOURCES, computed, known_names
from irt_explorer.lessons.stages import STAGES, picture_of, staged
from irt_explorer.live.visit import Visit
from irt_explorer.pages.lessons.picture import new_guest
from irtcore.models.catalogue import CATALOGUE
from irtcore.results.classical_recovery import classical_recovery
from irtcore.simulation.missing import MissingDesign
from tests.app.visitor import Visitor
from tests.lessons.samples import MANUAL

SMALL = {
    "missing": {"n_persons": 300, "n_items": 8, "n_groups": 2, "models": ["ignore"]},
    "thresholds": {},
    "example": {},
    "styles": {"n_persons": 200, "n_traits": 2, "items_per_trait": 5, "n_groups": 2, "models": ["pcm"]},
}
NEEDS = {
    "invented-weights": {"preset": "dont-know", "models": ["mnrm"]},
    "class-sorting": {"preset": "two-classes", "models": ["constrained-mixture"], "n_traits": 1},
}


@pytest.mark.parametrize("page", STAGES)
def test_every_highlight_is_on_its_page(page):
    stage = STAGES[page]
    with Visitor(new_guest(Visit(), page, "test")) as v:
        for name in [*stage.tabs_of_views(SMALL[page].get("models", [])), *stage.successors]:
            scene = Scene(page, SMALL[page] | NEEDS.get(name, {}), name)
            v.call(setattr, v.page, "state", staged(scene))
            v.refresh()
            assert picture_of(scene) in [part.known_as() for part in v.all() if "known_as" in vars(part)]
    assert all(
        f"`{name.strip('*')}`" in MANUAL
        for names in STAGES[page].views.values()
        for name in names.split()
        if "respondent" not in name
    )


@pytest.mark.parametrize("page", STAGES)
def test_every_number_that_needs_no_fit_is_computed_and_documented(page):
    state = staged(Scene(page, SMALL[page], None))
    names = {name for name in known_names(page, state) if name.partition(".")[0] in SOURCES[page]}
    numbers = computed(page, state, names, seed=1)
    assert np.isfinite([numbers[name] for name in names]).all()
    words = {word.rstrip("#") for source in SOURCES[page].values() for word in source.names.split()}
    assert [word for word in words if f"`{word}" not in MANUAL] == []


def test_the_simple_scores_figures_agree_with_a_direct_computation():
    sample = MissingDesign(n_persons=300, missing=0.2).simulate(3)
    values, ability = sample.responses.values, sample.persons["ability"].to_numpy()
    total, answered = (values == 1).sum(axis=1), values >= 0
    chosen = np.array([sample.items["difficulty"].to_numpy()[row].mean() for row in answered])
    order = np.argsort(ability)
    assert classical_recovery(sample) == pytest.approx(
        {
            "complete_correlation": np.corrcoef(sample.responses.complete.sum(axis=1), ability)[0, 1],
            "sum_correlation": np.corrcoef(total, ability)[0, 1],
            "proportion_correlation": np.corrcoef(total / answered.sum(axis=1), ability)[0, 1],
            "sum_propensity": np.corrcoef(total, sample.persons["propensity"])[0, 1],
            "difficulty_low": chosen[order[:100]].mean(),
            "difficulty_high": chosen[order[200:]].mean(),
        }
    )


def test_every_cited_work_has_its_full_reference():
    terms = [term for terms in glossary().topics.values() for term in terms]
    assert len({term.name for term in terms}) == len(terms) > len(CATALOGUE)
    cited = {found for term in terms for found in re.findall(r"(\w+)[^;(]*\((\d{4})\)", term.source)}
    listed = {re.match(r"(\w+).*?\((\d{4})\)", reference).groups() for reference in glossary().references}
    assert cited == listed


def test_the_glossary_draws_every_equation():
    with Visitor("lessons", glossary=True) as v:
        assert v.html().count("<math") > len(glossary().equations)
        assert "\\" not in v.text()
        v.set(_search="<b>nothing")
        assert "No entry holds “<b>nothing”" in v.text()
