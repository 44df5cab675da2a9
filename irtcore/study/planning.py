"""Planning a test: wrong verdicts as the time limit or the share omitted changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from irtcore.caching import cached_property
from irtcore.comparing.distortions import YARDSTICK
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError, ModelError
from irtcore.models.catalogue import TREATMENTS, find_model
from irtcore.simulation.missing import MissingDesign
from irtcore.study.design import Study
from irtcore.study.effects import along
from irtcore.study.results import StudyResults
from irtcore.study.running import run_study
from irtcore.wording import listing, signed

TIMES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
SHARES_OMITTED = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
PLANNED_TREATMENTS = ("incorrect", "ignore", "between")
OUTCOMES = ("false_fail", "false_pass", "wrong_verdict", "pass_rate")
SCORING_OPTIONS = ("score_not_reached", "credit", "n_options")
"""Those options of a file's fits that say how blanks are scored, and so hold for a test like it."""
_FEWEST_NOT_REACHED = 0.01
"""If everyone finishes, nothing tells how much time they have to spare. This share then stands in."""
_INPUTS = {"time": "not_reached", "omitted": "missing"}


@lists_fields
@dataclass(frozen=True, eq=False)
class PlannedTest:
    """What `plan_test` returns: a question about a test, with the study that answers it."""

    design: MissingDesign
    """The test as it is now."""
    varied: str
    """What the plan varies: "time" or "omitted"."""
    shares: Mapping[float, float]
    """By level, the expected share of the items that is not reached, or omitted."""
    present: float
    """The level of the test as it is now."""
    study: Study
    """The study that answers the question. It can also be run on a cluster."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out for this design."""

    @property
    def most_points(self) -> int:
        """The highest possible score."""
        return int(self.design.process.maximum.sum())

    def run(self, **how: Any) -> "Forecast":
        """Run the study. `how` holds keywords of `run_study`, such as `workers`, `out` and `progress`."""
        return self.forecast(run_study(self.study, **how))

    def forecast(self, results: StudyResults) -> "Forecast":
        """Return the answer that the study's `results` give."""
        notes = [results.status]
        if len(results.failures):
            first = results.failures.iloc[0]
            notes.append(f"The first was under {find_model(first['model']).label}. {first['message']}")
        return Forecast(self, results.summary, " ".join(notes))

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What the numbers rest on, in sentences."""
        design, known = self.design, "fixed_items" in self.study.options
        said = [
            f"A person should pass whose expected score on all {design.n_items} items, with no time limit "
            f"and nothing omitted, is at least {self.study.pass_points:g} of {self.most_points} points. A "
            "person passes whose points, as estimated under the treatment, reach that mark. Abilities are "
            "normal, and "
            + ("the items are held at their true values." if known else "each sample calibrates the items.")
        ]
        if design.not_reached:
            said.append(
                f"At present {design.not_reached:.1%} of the items are not reached. Items are taken in their "
                "order, and each takes equally long. How far a person of average speed gets is proportional "
                "to the time, and persons differ from that with an SD of a quarter of their items. Speed "
                f"correlates {signed(design.speed_correlation)} with ability. Nobody works faster or guesses "
                "more when time is short, as real persons may."
            )
        if design.missing or self.varied == "omitted":
            said.append(
                f"At present {design.missing:.1%} of the items reached are omitted. The propensity to answer "
                f"correlates {signed(design.correlation)} with ability, and "
                + (
                    "wrong and right answers differ in how often they are omitted."
                    if design.dependence
                    else "a person would have done as well on an omitted item as on a like item answered."
                )
            )
        return (*said, *self.notes)


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Displayed):
    """What a plan's study found, or has found so far."""

    plan: PlannedTest
    """The plan that was run."""
    summary: pd.DataFrame
    """The summary of its study."""
    status: str = ""
    """How far the study has come, and how its fits ended."""

    def along(self, outcome: str) -> pd.DataFrame:
        """Return an `outcome` of `table` by `level` and `model`: `estimate`, `mc_error`, `low` and `high`."""
        factor = _INPUTS[self.plan.varied]
        table = along(self.summary, outcome, [factor])
        levels = {share: level for level, share in self.plan.shares.items()}
        return table.assign(level=table[factor].map(levels))

    @cached_property
    def table(self) -> pd.DataFrame:
        """By level and model, as shares of all persons: `false_fail`, `false_pass`, `wrong_verdict` and
        `pass_rate`. Each has its `_mc_error`, its `_change` from the present level, and that one's error."""
        index = pd.MultiIndex.from_product(
            [list(self.plan.shares), self.plan.study.labels], names=[self.plan.varied, "model"]
        )
        moved = index.get_level_values(0) != self.plan.present
        columns: dict[str, pd.Series] = {}
        for name in OUTCOMES:
            own = self.along(name).set_index(["level", "model"]).reindex(index)
            now = own.loc[self.plan.present].loc[index.get_level_values("model")]
            columns |= {
                name: own["estimate"],
                f"{name}_mc_error": own["mc_error"],
                f"{name}_change": own["estimate"] - now["estimate"].to_numpy(),
                # The levels have independent samples.
                f"{name}_change_mc_error": moved * np.hypot(own["mc_error"], now["mc_error"].to_numpy()),
            }
        return pd.DataFrame(columns)

    def sentence(self, level: float) -> str:
        """Say how many persons fail wrongly at one `level` of the plan, under each treatment."""
        plan, n = self.plan, self.plan.design.n_persons
        if level not in plan.shares:
            raise DataError(f"The plan has no level {level!r}. Choose from {listing(plan.shares, 20, 'or')}.")
        rows, now = (self.table.loc[one].drop(YARDSTICK)["false_fail"] for one in (level, plan.present))
        counts = [
            f"{n * share:,.0f} under “{find_model(model).label}”"
            + (f" (now {n * now[model]:,.0f})" if level != plan.present and np.isfinite(now[model]) else "")
            for model, share in rows.dropna().items()
        ]
        if not counts:
            return "No treatment could be fitted to the simulated samples."
        setting = f"With {level:.0%} of the items omitted,"
        if plan.varied == "time":
            lost = plan.shares[level]
            setting = f"With {level:.0%} of the present time, {lost:.0%} of the items are not reached, and"
        return (
            f"{setting} the number of {n:,} persons who fail wrongly at "
            f"{plan.study.pass_points:g} of {plan.most_points} points is about {listing(counts, 20)}."
        )

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        columns = [f"{name}{end}" for name in OUTCOMES[:2] for end in ("", "_mc_error")]
        return [("Wrong verdicts", self.table[columns]), *self.plan.assumptions, self.status]


def plan_test(
    design: MissingDesign,
    *,
    time: float | Sequence[float] | None = None,
    omitted: float | Sequence[float] | None = None,
    pass_points: float | None = None,
    models: Sequence[str] = PLANNED_TREATMENTS,
    known_items: bool = False,
    replications: int = 20,
    seed: int = 1,
    **options: Any,
) -> PlannedTest:
    """Plan a study of wrong verdicts on a test, such as one from `design_like` or `design_from_bank`.

    - `time`: time limits, as shares of the present one; by default 0.5 to 1.
    - `omitted`: shares of the items omitted, in place of `time`. The present level is always added.
    - `pass_points`: the pass mark; by default half of the points.
    - `models`: the treatments. A fit of the complete answers is added, to show the effect of measurement
      error alone.
    - `known_items`: whether to score with the true item parameters, as from a bank, and not to calibrate each
      sample.
    - `replications`, `seed`: the number of samples at each level, and their seed.
    - `options`: the options of `fit`.

    >>> plan = irtcore.plan_test(design, time=0.8, pass_points=5, models=["incorrect"], replications=2)
    >>> plan.run(workers=1).sentence(0.8)
    """
    if not isinstance(design, MissingDesign):
        raise DataError("Only a test with right and wrong answers can be planned, and these are ratings.")
    if time is not None and omitted is not None:
        raise DataError("A plan varies either the time limit or the share omitted. Give only one of them.")
    notes, design = [], design if design.missing is not None else design.filled()
    if omitted is None:
        if not design.not_reached:
            design = design.replace(not_reached=_FEWEST_NOT_REACHED)
            notes.append(
                "Everyone finishes this test, so the time that they have to spare is unknown, and the "
                "present share not reached is assumed. With more to spare, a shorter limit does less harm."
            )
        varied, present, shares = "time", 1.0, _not_reached_by_time(design, time)
    else:
        varied, present = "omitted", float(design.missing or 0)
        shares = {level: level for level in _levels("share omitted", omitted, present, 0, 0.95)}

    most = int(design.process.maximum.sum())
    mark = most / 2 if pass_points is None else pass_points
    if isinstance(mark, Real) and mark > most:
        raise DataError(f"The pass mark is {mark:g} points, but the test has only {most}.")
    entries = [find_model(name) for name in dict.fromkeys([*models, YARDSTICK])]
    if design.process.guessing.any() and (unfit := [one for one in entries if not one.allows_guessing]):
        notes.append(f"{listing(one.label for one in unfit)} is left out, since it allows no guessing.")
        entries = [one for one in entries if one not in unfit]
    if len(entries) < 2:
        raise ModelError(
            " ".join([*notes[-1:], f"Choose a treatment, such as {TREATMENTS['ignore'].label}."])
        )
    study = Study(
        models=[one.name for one in entries],
        factors={_INPUTS[varied]: list(shares.values())},
        settings=design.changes(),
        options=({"fixed_items": design.items} if known_items else design.fit_options) | options,
        replications=replications,
        seed=seed,
        pass_points=mark,
    )
    return PlannedTest(design, varied, shares, present, study, tuple(notes))


def source_note(of_bank: Mapping[str, Any] | None) -> str:
    """Say where a design comes from: a bank with these keywords of `design_from_bank`, or else answers."""
    if of_bank is None:
        return (
            "The items, groups, booklets, omissions and speed are estimated from the answers, with the items "
            "in the order of the columns. The Monte Carlo errors leave out the error of those estimates."
        )
    return (
        f"The bank's slopes are multiplied by {of_bank.get('scaling_constant', 1):g}, and on its scale "
        f"abilities have the mean {signed(of_bank.get('mean', 0))} and the SD {of_bank.get('sd', 1):.2f}. "
        "A bank tells nothing of the persons, so their abilities, speed and omissions are assumed."
    )


def _levels(what: str, given: Any, present: float, low: float, high: float) -> list[float]:
    levels = list(given) if np.ndim(given) else [given]
    for level in levels:
        if not (isinstance(level, Real) and low <= float(level) <= high):
            shown = f"{level:.0%}" if isinstance(level, Real) else repr(level)
            raise DataError(f"The {what} must be from {low:.0%} to {high:.0%}, not {shown}.")
    return sorted({present, *map(float, levels)})


def _not_reached_by_time(design: MissingDesign, time: Any) -> dict[float, float]:
    process, most = design.process, (design.inputs()["not_reached"].bounds or (0, 1))[1]
    shares = {
        level: process.administration.share_not_reached(level, process.mean_speeds, design.shares)
        for level in _levels(
            "time, as a share of the present time,", TIMES if time is None else time, 1.0, 0.1, 1.5
        )
    } | {1.0: design.not_reached}
    beyond = [level for level, share in shares.items() if share > most]
    if beyond and time is not None:
        raise DataError(
            f"With {beyond[-1]:.0%} of the time, {shares[beyond[-1]]:.0%} of the items would not be reached, "
            f"and at most {most:.0%} can be simulated. Allow more time."
        )
    return {level: share for level, share in shares.items() if level not in beyond}
