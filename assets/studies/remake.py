"""Run the study that the Studies page opens with, and store it. A test says when that is needed."""

from irt_explorer.pages.studies.state import StudiesState
from irt_explorer.pages.studies.work import OPENING, make_plan
from irtcore import run_study
from irtcore.study.archive import to_zip

state = StudiesState()
results = run_study(make_plan(state.table(), state.replications).study, batch_seconds=60)
OPENING.write_bytes(to_zip(results.folder))
