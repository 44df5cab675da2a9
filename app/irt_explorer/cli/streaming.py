"""Printing a long command's results as they are ready, and saying meanwhile what is under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text


class Terminal:
    """Results go to standard output, if it `prints`. Progress shows only where errors go to a terminal."""

    def __init__(self, prints: bool) -> None:
        self._prints, self._gap = prints, ""
        self._console = Console(stderr=True)
        self._closed: OSError | None = None

    @contextmanager
    def working(self, doing: str) -> Iterator[Callable[[str], None]]:
        """Show a spinner, and yield a function that changes its words."""
        with self._console.status(Text(doing)) as status:
            yield lambda words: status.update(Text(words))

    def show(self, text: str) -> None:
        """A reader that stops early, as `head` does, must not cost the files that are still to be written."""
        try:
            if self._prints:
                print(self._gap + text, flush=True)
        except BrokenPipeError as error:
            self._prints, self._closed = False, error
        self._gap = "\n"

    def show_each(self, parts: Iterator[str], doing: str) -> None:
        while self._prints:
            with self.working(doing):
                part = next(parts, None)
            if part is None:
                return
            self.show(part)

    def close(self) -> None:
        if self._closed:
            raise self._closed
