"""The example file that a lesson can open: its settings, its fits and its numbers. Its truth is not shown."""

from functools import cache

import param

import irtcore
from irt_explorer.lessons.formulas import Numbers
from irt_explorer.live.cache import shared
from irt_explorer.resources import asset
from irt_explorer.ui.settings import choice, slider
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.group_comparison import GroupComparison, compare_groups
from irtcore.data.coding.storage import load_coding
from irtcore.data.missingness import describe_missingness
from irtcore.data.responses import Responses
from irtcore.fitting.fitting import fit

COUNTRIES = "avalia borland corvia dunmark"
TABS = {"blanks": "The blanks", "means": "The countries' means", "guide": "Which method, when"}


class ExampleState(param.Parameterized):
    dependence = slider(
        0.0,
        0,
        6,
        0.5,
        "Dependence assumed",
        "How much more often a pupil is taken to answer an item that they can solve, in log-odds.",
        "λ",
    )
    tab = choice("blanks", TABS, "View", "What is shown below.")

    seed = 1
    """The file is the same at every seed."""


@cache
def example() -> Responses:
    return irtcore.read_responses(
        asset("examples", "booklet_test.csv"), load_coding(asset("examples", "booklet_test.toml"))
    )


def _modelled(dependence: float) -> str:
    return "mislevy-wu" if dependence else "between"


@shared
def compared(dependence: float) -> GroupComparison:
    """Return the countries with blanks ignored, modelled at this dependence, and scored wrong."""
    model = _modelled(dependence)
    fits = {
        "ignore": fit(example(), "ignore"),
        model: fit(example(), model, dependence=dependence) if dependence else fit(example(), model),
        "incorrect": fit(example(), "incorrect"),
    }
    return compare_groups(Comparison(example(), fits))


def means(model: str | None, dependence: float) -> Numbers:
    """Return each country's standardised mean, by default under the model of the blanks."""
    return dict(
        compared(dependence).table.loc[model or _modelled(dependence), "standardised"].rename(str.lower)
    )


def blanks() -> Numbers:
    """Return the shares of the cells administered that are blank: of each kind, and in each country."""
    found = describe_missingness(example())
    given = 1 - found.overall["not administered"]
    return {
        "n_persons": example().n_persons,
        "omitted": found.overall["omitted"] / given,
        "not_reached": found.overall["not reached"] / given,
        "score_correlation": found.score_correlation,
        **found.group_rates.rename(str.lower),
    }
