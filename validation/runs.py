"""The bundled studies, run into folders that later calls resume."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import irtcore
from irt_explorer.bundled_studies import bundled_studies
from irt_explorer.cli.progress_bar import ProgressBar
from irtcore.study.results import StudyResults
from irtcore.study.storage import Directory, StudyFolder

ROOT = Path(__file__).resolve().parents[1]
RUNS = ROOT / "validation" / "runs"
REFERENCE = ROOT / "tests" / "reference"


@dataclass(frozen=True)
class Runs:
    workers: int | None = None
    folder: Path = RUNS

    def results(
        self, name: str, measure: Callable[[Any, Any], Mapping[str, float]] | None = None
    ) -> StudyResults:
        """Return a bundled study's results, with any further measures that its source reports."""
        study = dataclasses.replace(irtcore.read_design(bundled_studies()[name].path), measure=measure)
        folder = StudyFolder(Directory(self.folder / name))
        folder.check(study)
        if folder.gaps(study):
            with ProgressBar(f"{name}: ") as bar:
                irtcore.run_study(study, folder, workers=self.workers, progress=bar.show)
        return StudyResults(study, folder)
