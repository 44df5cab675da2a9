"""Whether new results may join those in a folder that other code may have written."""

from collections.abc import Callable
from importlib.metadata import version

import numpy as np
import pandas as pd

from irtcore.errors import DataError
from irtcore.study.columns import FIT_COLUMNS
from irtcore.study.design import Study
from irtcore.study.parts import sample_numbers
from irtcore.study.storage import StudyFolder

_WITHIN_VERSION = 1e-6
_BETWEEN_VERSIONS = 0.005
"""Another version's optimiser stops at a slightly different point. Fits are validated to 0.01."""


def check_replay(study: Study, folder: StudyFolder, replay: Callable[[int], pd.DataFrame]) -> None:
    """Analyse the first stored sample of each model again, and refuse to resume if a result has changed.

    That is needed after a change of version, and for the user's functions, of which only names are stored.
    """
    ours, theirs = version("irt-explorer"), folder.package_version
    if theirs is None or (theirs == ours and not study.functions):
        return
    tolerance = _WITHIN_VERSION if theirs == ours else _BETWEEN_VERSIONS
    unseen = set(study.labels)
    for part in folder.parts(study):
        numbers = sample_numbers(part, study)
        for number in np.unique(numbers[part["model"].isin(unseen) & ~part["model"].duplicated()]).tolist():
            change = _change(part[numbers == number], replay(number), tolerance, new_measures=theirs != ours)
            if change and theirs == ours:
                raise DataError(
                    f"The study's functions no longer give the results that the folder holds: {change}. "
                    "Either they have changed, or they draw random numbers that do not come from the seed. "
                    "Choose another folder."
                )
            if change:
                raise DataError(
                    f"The stored results are from irt-explorer {theirs[:40]}, and {ours} gives others for "
                    f"the same sample: {change}. They can be read but not added to. Run the design as a "
                    "new study."
                )
        unseen -= set(part["model"])
        if not unseen:
            return


def _change(stored: pd.DataFrame, again: pd.DataFrame, tolerance: float, new_measures: bool) -> str | None:
    """Describe the first result that differs. With `new_measures`, those that were not stored are allowed."""
    old = stored.set_index("model")
    new = again.set_index("model").reindex(old.index)
    for model in old.index[old["status"] != new["status"]]:
        return f"the status of {model} was {old.at[model, 'status']} and is now {new.at[model, 'status']}"
    measures = (old.columns if new_measures else old.columns.union(new.columns)).difference(list(FIT_COLUMNS))
    before, now = (fits.reindex(columns=measures).to_numpy(dtype=float) for fits in (old, new))
    changed = ~np.isclose(before, now, 1e-4, tolerance, equal_nan=True)
    for row, column in np.argwhere(changed & ~(new_measures & np.isnan(before))):
        name = f"{measures[column]} of {old.index[row]}"
        return f"{name} was {before[row, column]:.4g} and is now {now[row, column]:.4g}"
    return None
