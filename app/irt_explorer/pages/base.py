"""What every page is: a state, and views that are functions of that state and of the results so far.

The views are called again after every change, on the event loop, so they only arrange things. Whatever takes
time goes through `compute`. Only what differs from the last rendering is sent to the browser.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from irt_explorer.live.result import Result
from irt_explorer.live.scheduler import Pace
from irt_explorer.ui.frame import Download
from irt_explorer.ui.markup import Content
from irt_explorer.ui.settings import setting_names

if TYPE_CHECKING:
    from irt_explorer.visit import Visit

T = TypeVar("T")


class Page:
    State: ClassVar[type]
    state: Any

    def __init__(self, visit: "Visit", name: str) -> None:
        self.visit = visit
        self.name = name
        self.state = self.State()

    def sidebar(self) -> Content:
        """Return the controls. Without any, the main view takes the whole width."""
        return None

    def main(self) -> Content:
        raise NotImplementedError

    def guest(self) -> "Page | None":
        """Return another page to show in place of this one's views, beside `guide`."""
        return None

    def guide(self) -> Content:
        return None

    def script(self) -> str | None:
        """Return Python code that prints the page's numbers."""
        return None

    def downloads(self) -> Sequence[Download]:
        return ()

    def linked(self) -> dict[str, Any]:
        """Return the settings that the address holds. Leave out whatever comes from a visitor's file."""
        return {name: getattr(self.state, name) for name in setting_names(self.state)}

    def reset(self) -> None:
        self.state = self.State()

    def new_sample(self) -> None:
        self.state.seed = self.state.seed % self.state.param.seed.bounds[1] + 1

    def compute(
        self, name: str, function: Callable[..., T], *args: Any, label: str = "", pace: Pace = "quick"
    ) -> Result[T]:
        """Return `function(*args)` as far as it is known, computing it in a worker if the arguments are new.

        The work stops when a rendering no longer asks for it. If the function has these parameters, it gets
        `progress(step, total=None)`, which raises Cancelled when it should stop; `publish(value)`, to show
        a value part-way; and `previous`, the last value under this name.
        """
        return self.visit.runner.compute(self._task(name), function, args, label or name, pace)

    def start(self, name: str, function: Callable[..., Any], *args: Any, label: str = "") -> None:
        """Begin background work, which goes on while other pages are open. `result` tells how it stands."""
        self.visit.runner.start(self._task(name), function, args, label or name, "background")

    def result(self, name: str) -> Result[Any]:
        return self.visit.runner.result(self._task(name))

    def cancel(self, name: str) -> None:
        self.visit.runner.cancel(self._task(name))

    def forget(self, prefix: str = "") -> None:
        """Stop the computations whose names begin so, and free their results."""
        self.visit.runner.forget(self._task(prefix))

    def close(self) -> None:
        """Free what the garbage collector would not, such as folders. Called when the visitor has left."""

    def _task(self, name: str) -> str:
        return f"{self.name}/{name}"
