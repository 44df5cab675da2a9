"""What a study found."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from typing import Any

import pandas as pd

from irtcore.caching import cached_property
from irtcore.display import Displayed
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.study.columns import FIT_COLUMNS
from irtcore.study.design import Study
from irtcore.study.effects import along, over_conditions
from irtcore.study.replication import analyse
from irtcore.study.storage import FAILURES, SUMMARY, Directory, StudyFolder
from irtcore.study.summary import RunningSummary, paired_with, with_convergence

_PLACE = [name for name in FIT_COLUMNS if name != "cpu_seconds"]
MAIN_MEASURES = (
    "points_bias",
    "wrong_verdict",
    "difficulty_bias",
    "difficulty_rmse",
    "ability_rmse",
    "ability_correlation",
    "ability_coverage",
    "shift_correlation",
    "gap_bias",
)


@dataclass(frozen=True)
class Replay:
    sample: Any
    fit: Any


@lists_fields
@dataclass(frozen=True, eq=False, repr=False)
class StudyResults(Displayed):
    """The results stored for a study, finished or not. Each table is read when first asked for."""

    study: Study
    """The design that was run."""
    folder: StudyFolder
    """Where the results are stored, on disk or in memory."""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By condition, model and measure: the estimate, its Monte Carlo error, and how the fits ended.

        Unconverged fits are in the estimates, since leaving them out would select samples.
        """
        tally = RunningSummary(self.study)
        for part in self.folder.parts(self.study):
            tally.add(with_convergence(part))
        return tally.table()

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row for each fit, with its levels, seed, status and measures."""
        return self._joined(part.drop(columns="cpu_seconds") for part in self.folder.parts(self.study))

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The fits that failed or did not converge, with their seeds and the reasons."""
        troubled = (part.loc[part["status"] != "converged", _PLACE] for part in self.folder.parts(self.study))
        return self._joined(part for part in troubled if len(part))

    @property
    def cpu_seconds(self) -> float:
        """The processor time that went into simulating, fitting and scoring."""
        return float(sum(part["cpu_seconds"].sum() for part in self.folder.parts(self.study)))

    @property
    def n_done(self) -> int:
        """How many of the study's samples have been analysed."""
        return self.study.n_samples - sum(map(len, self.folder.gaps(self.study)))

    def write_tables(self) -> None:
        """Put the summary and the failures into the folder, as CSV files."""
        self.folder.files[SUMMARY] = self.summary.to_csv(index=False).encode()
        self.folder.files[FAILURES] = self.failures.to_csv(index=False).encode()

    def along(self, measure: str, *factors: str, signed: bool = True) -> pd.DataFrame:
        """Return a `measure` by model and by the levels of these `factors`, averaged over the other factors.

        `low` and `high` bound its 95% Monte Carlo interval. Biases of opposite sign cancel in that average.
        If not `signed`, each condition's bias is taken without its sign wherever conditions are averaged, as
        in the plots.
        """
        for name, known in (
            (measure, self.summary["measure"].unique()),
            *((one, self.study.conditions.columns) for one in factors),
        ):
            if name not in known:
                raise DataError(f"The results have no {name!r}. Choose from {', '.join(known)}.")
        if signed:
            return along(self.summary, measure, factors)
        return over_conditions(self.summary, measure, factors)[1]

    def differences(self, reference: str) -> pd.DataFrame:
        """Summarise each model's measures minus those of the model labelled `reference`, paired by sample."""
        self._position(reference)
        tally = RunningSummary(self.study, pool_rmse=False)
        for part in self.folder.parts(self.study):
            tally.add(paired_with(part, reference))
        return tally.table()

    def replay(self, condition: int, replication: int, model: str) -> Replay:
        """Draw one sample again and fit one model to it, in this process. Return the `sample` and the `fit`.

        `condition`, `replication` and `model` are as in the columns of `fits`. A failed fit raises its error.
        """
        if not 0 <= condition < self.study.n_conditions:
            raise DataError(
                f"There is no condition {condition}. They run from 0 to {self.study.n_conditions - 1}."
            )
        analysis = self.study.analyses[self._position(model)]
        levels = self.study.condition(condition)
        sample = self.study.simulate(levels, self.study.seed_of(levels, int(replication)))
        return Replay(sample, analyse(self.study, analysis, sample))

    @property
    def counts(self) -> tuple[int, int, int]:
        """The numbers of fits: in all, unconverged, and failed."""
        cells = self.summary[self.summary["measure"] == "converged"]
        n_fits, n_unconverged, n_failed = cells[["n_fits", "n_unconverged", "n_failed"]].sum().tolist()
        return n_fits, n_unconverged, n_failed

    @property
    def status(self) -> str:
        """How far the study has come, and how its fits ended."""
        return f"{self.n_done:,} of {self.study.n_samples:,} samples analysed. {describe_fits(*self.counts)}"

    @property
    def overview(self) -> pd.DataFrame:
        """The main measures by model, averaged over the conditions. Biases count without their sign."""
        present = self.summary["measure"].unique().tolist()
        main = [name for name in MAIN_MEASURES if name in present]
        main = main or [name for name in present if name != "converged"][:6]
        means = {
            name: over_conditions(self.summary, name)[1].set_index("model")["estimate"]
            for name in [*main, "converged"]
        }
        models = pd.Index(self.summary["model"].unique(), name="model")
        return pd.DataFrame(means, models).rename_axis(columns="measure")

    def _shown(self) -> list[str | tuple[str, pd.DataFrame]]:
        unsigned = ", with biases taken without their sign" * (self.study.n_conditions > 1)
        return [self.status, (f"Means over the conditions{unsigned}:", self.overview)]

    def _position(self, label: str) -> int:
        if label not in self.study.labels:
            raise DataError(f"The study has no model {label!r}. Choose from {', '.join(self.study.labels)}.")
        return self.study.labels.index(label)

    def _joined(self, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
        fits = pd.concat(list(parts) or [pd.DataFrame(columns=_PLACE)], ignore_index=True)
        levels = self.study.conditions.iloc[fits["condition"].astype(int)].reset_index(drop=True)
        return pd.concat([levels, fits], axis=1)


def describe_fits(n_fits: int, n_unconverged: int, n_failed: int) -> str:
    if n_unconverged or n_failed:
        return f"Of {n_fits:,} fits, {n_failed:,} failed and {n_unconverged:,} did not converge."
    return f"All {n_fits:,} fits converged." if n_fits else "No fit has ended."


def read_study(path: str | PathLike[str]) -> StudyResults:
    """Return the results in the study's folder at `path`, without running anything.

    >>> study = irtcore.Study(models=["ignore"], settings={"n_persons": 100, "n_items": 6}, replications=2)
    >>> irtcore.run_study(study, "stored", workers=1)
    >>> irtcore.read_study("stored").summary
    """
    folder = StudyFolder(Directory(path))
    study = folder.study()
    folder.check_parts(study)
    return StudyResults(study, folder)
