"""What one rendering collects besides its HTML. Controls and charts enter themselves here."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Download:
    """A file on offer. `make` returns bytes, text or a DataFrame in a worker, and may take `progress`."""

    label: str
    filename: str
    make: Callable[..., Any]


@dataclass
class Frame:
    handlers: dict[str, Callable[[Any], Download | None]] = field(default_factory=dict)
    """By key, what to do with a value from the browser."""
    values: dict[str, Any] = field(default_factory=dict)
    """By key, what a control shows. These travel apart from the HTML, which a drag then leaves unchanged."""
    charts: dict[str, Any] = field(default_factory=dict)
    highlights: list[str] = field(default_factory=list)
    made: dict[Hashable, Any] = field(default_factory=dict)
    made_before: dict[Hashable, Any] = field(default_factory=dict)

    def remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what the last rendering made under this key, or else make it."""
        self.made[key] = self.made_before[key] if key in self.made_before else make()
        return self.made[key]

    def register(self, key: str, handler: Callable[[Any], Download | None]) -> str:
        """Return the key, made unique, under which the browser reaches the handler."""
        while key in self.handlers:
            key += "'"
        self.handlers[key] = handler
        return key


_FRAME: ContextVar[Frame] = ContextVar("frame")


def current_frame() -> Frame:
    return _FRAME.get()


@contextmanager
def rendering(last: Frame) -> Iterator[Frame]:
    token = _FRAME.set(Frame(made_before=last.made))
    try:
        yield _FRAME.get()
    finally:
        _FRAME.reset(token)


def highlight(*names: str) -> None:
    """Draw the eye to the charts, controls, cards or tables with these names."""
    current_frame().highlights.extend(names)
