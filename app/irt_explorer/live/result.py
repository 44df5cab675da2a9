"""What a page knows of one computation, and the ways of showing that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from markupsafe import Markup

from irt_explorer.plots.series import Series
from irt_explorer.ui.markup import Content, dimmed, loading, note

T = TypeVar("T")


@dataclass(frozen=True)
class Result(Generic[T]):
    value: T | None = None
    """The latest value. While `stale`, it belongs to earlier settings."""
    stale: bool = False
    pending: bool = False
    """Whether work is waiting or running. A value that is pending but not stale was published part-way."""
    error: str | None = None
    cancelled: bool = False
    fraction: float | None = None
    """How much is done, if the work reports it."""

    @property
    def current(self) -> T | None:
        """The value, if it is finished and belongs to the present settings."""
        return None if self.stale or self.pending else self.value

    def show(self, view: Callable[[T], Content], waiting: str = "Computing…") -> Markup:
        """Return the view of the value, dimmed while stale, or else the reason that there is none."""
        if self.error:
            return note(self.error, "error")
        if self.value is not None:
            return dimmed(view(self.value), self.stale)
        return note("Cancelled.") if self.cancelled else loading(waiting)

    def series(self, draw: Callable[[T], Series | Iterable[Series]]) -> list[Series]:
        """Return the value's series for a chart, dimmed while stale. There are none without a value."""
        if self.value is None:
            return []
        drawn = draw(self.value)
        return [replace(one, stale=self.stale) for one in ([drawn] if isinstance(drawn, Series) else drawn)]
