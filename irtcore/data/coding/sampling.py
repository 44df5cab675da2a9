"""Finding the columns that describe how the sample was drawn, to propose them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from irtcore.data.coding.names import REPLICATE_WEIGHT
from irtcore.data.coding.options import Coding
from irtcore.data.coding.persons import read_numbers
from irtcore.data.files.codes import BLANKS
from irtcore.data.files.table import Column
from irtcore.messages import Message, Remedy

_WEIGHTS = r"totwgt|w_fstuwt|(stud?(ent)?|sampl(e|ing)|final|total|person)?[ _.]?(weights?|wgt|wt)"
_ZONE, _HALF = r"jk[ _.]?zone", r"jk[ _.]?(rep|indic)"
_CLUSTERS = ("psu|cluster", "school|schule|sch|cntsch", "class|classroom|klasse")
_BOOKLET = r"(id[ _.]?)?book(let)?([ _.]?id)?"
_TOO_SMALL = "Standard errors that ignore the sample's design are usually too small."


def _named(pattern: str, columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if re.fullmatch(pattern, column.name, re.IGNORECASE)]


def _replicate_kind(columns: Sequence[Column]) -> str:
    """Tell the kind by the zeros: Fay's method has none, and BRR gives them to half the persons."""
    zeros = np.array([read_numbers(column) == 0 for column in columns])
    zeros = zeros[:, ~zeros.all(axis=0)]
    if not zeros.any():
        return "fay"
    if zeros.mean() > 0.35:
        return "brr"
    return "jk1" if zeros.any(axis=0).all() else "jk2"


def sampling_suggestions(spare: Sequence[Column], coding: Coding) -> Iterator[Message]:
    """Yield what the columns without a role could add: weights, and replicates or else clusters."""
    found = [] if coding.weights else _named(_WEIGHTS, spare)
    weights = {"weights": found[0].name} if found and (read_numbers(found[0]) >= 0).all() else {}
    if not (coding.jackknife or coding.replicate_weights or coding.cluster):
        for text, words, options in _designs(spare):
            words += f", weighted by {weights['weights']}" if weights else ""
            yield Message("sampling", f"{text} {_TOO_SMALL}", [Remedy(words, options | weights)])
            return
    for name in weights.values():
        text = f"The column {name} may hold sampling weights, and is not used."
        yield Message("weights", text, [Remedy(f"Weight by {name}", weights)])


def _designs(spare: Sequence[Column]) -> Iterator[tuple[str, str, dict[str, object]]]:
    replicates = _named(REPLICATE_WEIGHT, spare)
    if len(replicates) > 3 and all((read_numbers(column) >= 0).all() for column in replicates):
        names, kind = [column.name for column in replicates], _replicate_kind(replicates)
        stems = {name.rstrip("0123456789") for name in names}
        yield (
            f"The columns {names[0]} to {names[-1]} look like replicate weights.",
            f"Use them as replicates of the kind {kind}",
            {"replicate_weights": [f"{stem}[0-9]*" for stem in sorted(stems)], "replicate_kind": kind},
        )
    for zone, half in zip(_named(_ZONE, spare), _named(_HALF, spare), strict=False):
        text = f"The columns {zone.name} and {half.name} look like jackknife zones."
        yield text, "Use the jackknife", {"jackknife": [zone.name, half.name]}
    for word in _CLUSTERS:
        for column in _named(rf"(id[ _.]?)?({word})([ _.]?(id|no|nr|code|name))?", spare):
            if 5 <= column.n_values <= len(column.index) / 2 and BLANKS.isdisjoint(column.counts):
                text = f"The column {column.name} puts the persons into {column.n_values:,} clusters."
                yield text, f"Use {column.name} as the clusters", {"cluster": column.name}


def likely_role(column: Column, suggestions: Sequence[Message], coding: Coding) -> Remedy | None:
    """Return the role that a doubtful column's name suggests."""
    if not coding.booklet and _named(_BOOKLET, [column]):
        return Remedy(f"Take the booklets from {column.name}", {"booklet": column.name})
    for remedy in (remedy for suggestion in suggestions for remedy in suggestion.remedies):
        if any(column.name in (v if isinstance(v, list) else [v]) for v in remedy.options.values()):
            return remedy
    return None
