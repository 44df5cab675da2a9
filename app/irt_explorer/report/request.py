"""What an analysis was asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from irtcore.data.coding.options import Coding


@dataclass(frozen=True)
class Request:
    file_name: str
    coding: Coding
    models: Sequence[str]
    options: Mapping[str, Any]
    reference: str
    """The model against which the others are held."""
    other: str | None
    """The one whose scores are compared with the reference's, person by person."""
    dimension: str | None
    """The ability or trait on which that is done; None for the first."""


def chosen_pair(fitted: Sequence[str], reference: str | None, other: str | None) -> tuple[str, str | None]:
    """Return the two models wished for, or in place of one that has no fit, the first that has."""
    first = reference if reference and reference in fitted else fitted[0]
    rest = [name for name in fitted if name != first]
    return first, other if other in rest else next(iter(rest), None)
