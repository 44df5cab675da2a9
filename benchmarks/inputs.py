"""The tables that are fitted, each with the options that read it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

import irtcore
from benchmarks.rows import ROOT
from irtcore.data.responses import NOT_ADMINISTERED, Responses
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.style import StyleDesign

REFERENCE = ROOT / "tests" / "reference"
REAL_FILES = ("pirls.csv", "timss_raw.csv", "big_five.csv")
PIRLS = {"id": "idstud", "group": "country", "weights": "studwgt", "omitted": [9]}
BIG_FIVE = {
    "scales": {scale: f"{scale}[0-9]*" for scale in "ACENO"},
    "reverse": ["A[1357]", "C[2468]", "E[2468]", "E10", "N[24]", "O[246]"],
    "exclude": ["gender", "age"],
}
_TIMSS = {
    "items": ["M*"],
    "key": {"M032166": 2, "M032721": 2, "M032626": 4, "M032595": 3, "M032673": 3},
    "recode": {"2x": 2, "1x": 1, "7x": 0},
    "omitted": [9, 99],
    "not_reached": [6, 96],
    "group": "IDCNTRY",
}
SIMULATED = {"omitted": [99], "not_reached": [98], "blank": "not-administered"}
N_BOOKLETS = 10


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    table: pd.DataFrame | Responses
    """Responses only for the complete answers of a simulation, which no table holds."""
    coding: dict[str, Any] = field(default_factory=dict)

    def read(self) -> Responses:
        if isinstance(self.table, Responses):
            return self.table
        return irtcore.read_responses(self.table, **self.coding)

    @cached_property
    def data(self) -> Responses:
        """What the peers are given, already read."""
        return self.read()

    @property
    def label(self) -> str:
        return f"{self.name}, {self.data.n_persons:,} × {self.data.n_items}"


def omissions() -> Input:
    return Input("omissions.csv", pd.read_csv(REFERENCE / "omissions.csv"), {"blank": "omitted"})


def guessing() -> Input:
    return Input("guessing.csv", pd.read_csv(REFERENCE / "guessing.csv"), {"blank": "omitted"})


def graded() -> Input:
    return Input("graded.csv", pd.read_csv(REFERENCE / "graded.csv"), {"reverse": ["*r"]})


def two_groups() -> Input:
    return Input("checks_test.csv", pd.read_csv(REFERENCE / "checks_test.csv"), {"group": "group"})


def ratings_short() -> Input:
    return Input("ratings_short.csv", pd.read_csv(REFERENCE / "ratings_short.csv"), {"reverse": ["*r"]})


def ratings() -> Input:
    coding = {"reverse": ["*r"], "scales": {"a": "a*", "b": "b*"}}
    return Input("ratings.csv", pd.read_csv(REFERENCE / "ratings.csv"), coding)


def real_files(folder: Path) -> list[Input]:
    codings = zip(REAL_FILES, (PIRLS, _TIMSS, BIG_FIVE), strict=True)
    return [Input(name, pd.read_csv(folder / name), coding) for name, coding in codings]


def simulated(name: str, design: MissingDesign | StyleDesign, seed: int) -> Input:
    sample = design.simulate(seed)
    data = sample.responses
    structure = {"scales": dict(data.scales), "reverse": sorted(data.reverse)}
    coding = SIMULATED | {option: value for option, value in structure.items() if value}
    return Input(name, sample.to_frame(truth=False)[list(data.items)], coding)


def booklet_test(n_persons: int, seed: int = 1) -> Input:
    design = MissingDesign(
        n_persons=n_persons, n_items=200, missing=0.1, administration="booklets", n_booklets=N_BOOKLETS
    )
    return simulated("Test in booklets", design, seed)


def international_test(seed: int) -> Input:
    design = MissingDesign(
        n_persons=4000,
        n_items=214,
        missing=0.1,
        not_reached=0.03,
        discrimination_spread=0.3,
        administration="booklets",
        n_booklets=14,
        n_groups=4,
        ability_gap=0.5,
        propensity_gap=-0.5,
    )
    sample = design.simulate(seed)
    table = sample.to_frame(truth=False)[["group", *sample.responses.items]]
    return Input("Test in booklets, four groups", table, SIMULATED | {"group": "group"})


def in_groups(n_groups: int, seed: int) -> Input:
    """The same 6,000 persons, dealt out in turn."""
    whole = simulated("", MissingDesign(n_persons=6000, missing=0.15), seed)
    table = whole.table.assign(group=[f"g{row % n_groups}" for row in range(len(whole.table))])
    return Input(f"Test in {n_groups} groups", table, whole.coding | {"group": "group"})


def international_study(n_persons: int, seed: int) -> Input:
    """80 countries of 160 schools, with 80 Fay weights. A booklet has two of ten blocks of 20 items."""
    rng, n_countries, n_replicates = np.random.default_rng(seed), 80, 80
    country, school = np.divmod(np.sort(rng.integers(n_countries * 160, size=n_persons)), 160)
    means, sds = rng.normal(0, 0.55, (2, n_countries)), rng.uniform(0.8, 1.15, (2, n_countries))
    own = rng.standard_normal((2, n_persons))
    own[0] = 0.85 * own[0] + 0.5 * rng.standard_normal((n_countries, 160))[country, school]
    own[1] = 0.6 * own[0] + 0.8 * own[1]
    ability, propensity = means[:, country] + sds[:, country] * own
    difficulties, booklet = rng.standard_normal(200), rng.integers(N_BOOKLETS, size=n_persons)
    cells = np.full((n_persons, 200), 97, np.int8)
    for number in range(N_BOOKLETS):
        persons, items = np.flatnonzero(booklet == number)[:, None], (20 * number + np.arange(40)) % 200
        noise = rng.logistic(size=(2, len(persons), len(items)))
        right = noise[0] < ability[persons] - difficulties[items]
        omitted = noise[1] > 2.7 + propensity[persons] - 0.4 * difficulties[items]
        cells[persons, items] = np.where(omitted, SIMULATED["omitted"][0], right)
    weights = (rng.lognormal(3, 1, n_countries)[country] * rng.uniform(0.5, 1.5, n_persons)).astype(
        np.float32
    )
    signs = np.float32(hadamard(128)[:n_replicates, 1 : n_replicates + 1])
    replicates = weights[:, None] * (1 + signs.T[school // 2] * np.float32(school % 2 - 0.5)[:, None])
    parts = [
        pd.DataFrame({"country": pd.Categorical(country).rename_categories("c{}".format), "weight": weights}),
        pd.DataFrame(cells).add_prefix("item"),
        pd.DataFrame(replicates).add_prefix("fay"),
    ]
    coding = {"group": "country", "weights": "weight", "replicate_weights": "fay*", "replicate_kind": "fay"}
    coding |= SIMULATED | {"not_administered": [97]}
    return Input("Booklets, 80 groups, 80 Fay weights", pd.concat(parts, axis=1), coding)


def sparse_bank(n_items: int, seed: int) -> Input:
    """Each of 10,000 persons is given 40 items at random, and the less able omit more."""
    rng, shape = np.random.default_rng(seed), (10_000, 40)
    given = np.array([rng.choice(n_items, shape[1], replace=False) for _ in range(shape[0])])
    ability, own = rng.standard_normal((2, shape[0], 1))
    slopes, difficulties = rng.lognormal(0, 0.25, n_items), rng.standard_normal(n_items)
    right = rng.logistic(size=shape) < slopes[given] * (ability - difficulties[given])
    omitted = rng.logistic(size=shape) > 2.3 + 0.5 * ability + 0.8 * own
    cells = np.full((shape[0], n_items), np.nan, np.float32)
    np.put_along_axis(cells, given, np.where(omitted, SIMULATED["omitted"][0], right), axis=1)
    return Input("Sparse bank", pd.DataFrame(cells).add_prefix("item"), SIMULATED)


def booklet_questionnaire(n_persons: int) -> Input:
    """Ratings of one trait, with the cells of the booklet test's design left blank."""
    whole = simulated("", StyleDesign(n_persons=n_persons, items_per_trait=200), seed=1)
    absent = booklet_test(n_persons).data.values == NOT_ADMINISTERED
    return Input("Ratings in booklets", whole.table.mask(absent), whole.coding)
