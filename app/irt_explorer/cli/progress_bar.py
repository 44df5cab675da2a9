"""How far a command has come, on standard error."""

from datetime import timedelta
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.console import Console

if TYPE_CHECKING:
    from irtcore.study.running import Progress


class ProgressBar:
    """A progress bar on a terminal, and a line for each tenth of the work in a log."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._console = Console(stderr=True, highlight=False)
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._tenths = -1

    def __enter__(self) -> "ProgressBar":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def show(self, progress: "Progress") -> None:
        text = f"{self._prefix}{progress.done:,} of {progress.total:,} samples"
        if progress.seconds_left:
            text += f", {timedelta(seconds=round(progress.seconds_left))} left"
        if progress.n_failed or progress.n_unconverged:
            text += f"; {progress.n_failed:,} fits failed, {progress.n_unconverged:,} unconverged"
        self.count(progress.done, progress.total, text)

    def count(self, done: int, total: int, text: str) -> None:
        self._bar.update(self._task, completed=done, total=total, description=text)
        tenths = 10 * done // total
        if self._bar.disable and tenths > self._tenths:
            self._tenths = tenths
            self._console.print(text, markup=False)
