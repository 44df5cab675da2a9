"""What the Studies page does off the event loop: reading and checking a design, timing it, and running it."""

import dataclasses
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import BoundedSemaphore
from typing import Any

import pandas as pd

from irt_explorer.live.workers import STUDY_WORKERS, TIME_LIMIT
from irt_explorer.pages.studies.state import BUNDLED
from irt_explorer.resources import asset
from irtcore.errors import DataError
from irtcore.parallel import n_cores
from irtcore.study import archive
from irtcore.study.design import Study
from irtcore.study.design_file import from_table, parse_design, read_design, to_table
from irtcore.study.results import StudyResults
from irtcore.study.running import Progress, seconds_per_sample
from irtcore.study.storage import StudyFolder

OPENING = asset("studies", "opening.zip")
"""The results of the design that the page opens with. `remake.py` beside it runs that study again."""
MAX_FITS = 120_000
MAX_COUNT = 20
"""For a fit's options that count something, such as classes or starts."""
MAX_RUNNING = 6
_PLACES = BoundedSemaphore(MAX_RUNNING)
_ELSEWHERE = "Download the design and run it with irt-explorer study."


@dataclass(frozen=True)
class PlannedStudy:
    """A study that has been checked. Plans that differ only in their replications are equal."""

    key: str
    study: Study = field(compare=False)
    fits_each: int = field(compare=False)
    """The fits in one replication of every condition."""
    refusal: str | None = field(compare=False)
    """Why this page cannot run it."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A study's results at one moment."""

    key: str
    study: Study
    folder: StudyFolder
    summary: pd.DataFrame
    done: int
    counts: tuple[int, int, int]
    """The fits in all, unconverged, and failed."""
    seconds_left: float | None = None


@dataclass(frozen=True, eq=False)
class StudyUpload:
    name: str
    study: Study
    snapshot: Snapshot | None


def read_upload(name: str, content: bytes) -> StudyUpload:
    if name.lower().endswith(".toml"):
        return StudyUpload(name, parse_design(content, name, most_cells=archive.MAX_CELLS), None)
    results = archive.from_zip(content)
    return StudyUpload(name, results.study, _snapshot(results))


def stored_results(plan: PlannedStudy) -> Snapshot | None:
    """Return the finished study that comes with the program, if it is of this design."""
    results = archive.from_zip(OPENING.read_bytes())
    return _snapshot(results) if _key(results.study) == plan.key else None


def make_plan(source: dict[str, Any] | str | StudyUpload, replications: int) -> PlannedStudy:
    """Return the plan for one's own design, the name of a bundled one, or an upload."""
    if isinstance(source, dict):
        study = from_table(source, most_cells=archive.MAX_CELLS)
    else:
        study = source.study if isinstance(source, StudyUpload) else read_design(BUNDLED[source].path)
    if replications != study.replications:
        study = dataclasses.replace(study, replications=replications)
    fits_each = sum(one.applies(condition) for condition in study.each_condition() for one in study.analyses)
    return PlannedStudy(_key(study), study, fits_each, _refusal(study, fits_each))


def time_one_sample(plan: PlannedStudy, progress: Callable[[], None]) -> float:
    """Return the seconds that each sample adds to the wait, with every worker busy."""
    with STUDY_WORKERS as pool:
        return seconds_per_sample(plan.study, pool, TIME_LIMIT, progress) / n_cores()


def run(
    plan: PlannedStudy,
    folder: StudyFolder,
    progress: Callable[[int, int], None],
    publish: Callable[[Snapshot], None],
) -> Snapshot:
    def show(state: Progress) -> None:
        counts = state.n_fits, state.n_unconverged, state.n_failed
        publish(
            Snapshot(plan.key, plan.study, folder, state.summary(), state.done, counts, state.seconds_left)
        )
        # With room to spare, so that its zip can always be uploaded again.
        sizes = [len(folder.files[name]) for name in folder.files]
        if len(sizes) > 0.9 * archive.MAX_FILES or sum(sizes) > 0.8 * archive.MAX_BYTES:
            raise DataError(
                "The study has outgrown this page. Download it, and go on with irt-explorer study."
            )

    if not _PLACES.acquire(blocking=False):
        raise DataError(
            f"The server is running {MAX_RUNNING} studies already. Try again soon. Or: {_ELSEWHERE}"
        )
    try:
        return _snapshot(STUDY_WORKERS.run(plan.study, folder, progress, show))
    finally:
        _PLACES.release()


def failures_of(snapshot: Snapshot) -> pd.DataFrame:
    return StudyResults(snapshot.study, snapshot.folder).failures


def _snapshot(results: StudyResults) -> Snapshot:
    study = results.study
    return Snapshot(_key(study), study, results.folder, results.summary, results.n_done, results.counts)


def _key(study: Study) -> str:
    return json.dumps({**to_table(study), "replications": None})


def _refusal(study: Study, fits_each: int) -> str | None:
    if study.functions:
        return "This study uses its author's Python functions, so only their script can add to it."
    if fits_each * study.replications > MAX_FITS:
        return f"A page runs at most {MAX_FITS:,} fits. Lower the replications. Or: {_ELSEWHERE}"
    for condition in study.each_condition():
        design = study.generator_at(condition)
        for name, described in design.inputs().items():
            if described.integer and getattr(design, name) > described.slider[1]:
                return f"On a page, “{described.label}” goes up to {described.slider[1]:,}. {_ELSEWHERE}"
    for analysis in study.analyses:
        for name, value in study.options_of(analysis).items():
            if name != "seed" and isinstance(value, int | float) and value > MAX_COUNT:
                return f"On a page, the option {name} goes up to {MAX_COUNT}. {_ELSEWHERE}"
    return None
