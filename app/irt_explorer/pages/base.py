"""What every page is: a Panel `Viewer` over a state, whose components follow that state and the results.

`sidebar` and `main` build the components once. The functions that they are given run after every change, on
the event loop, so they only arrange things. Whatever takes time goes through `compute`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import panel as pn

from irt_explorer.components.controls import Download, button
from irt_explorer.components.frame import framed, panes, tools
from irt_explorer.components.layout import row
from irt_explorer.live.result import Result
from irt_explorer.live.scheduler import Pace
from irt_explorer.live.visit import Visit
from irt_explorer.ui.markup import text
from irt_explorer.ui.settings import apply_settings, descriptions, setting_names
from irtcore.docstrings import with_list
from irtcore.errors import DataError

T = TypeVar("T")


class Page(pn.viewable.Viewer):
    """A page, for a notebook or an app of your own. Its keywords are settings of its `state`.

        page = irt_explorer.MissingResponses(correlation=0.5)
        page.state.missing = 0.2
        pn.Column("# My class", page).servable()

    Pages that are given the same `visit` and different names share their workers, notices and Pin.
    """

    State: ClassVar[Any]
    state: Any
    OPENING: ClassVar[Mapping[str, Any]] = {}
    """Where a visit without settings differs from the defaults, from which links and lessons start."""

    def __init__(self, visit: Visit | None = None, name: str | None = None, **settings: Any) -> None:
        super().__init__(name=name or type(self).__name__.lower())
        self._inherited = {*vars(self), "_inherited", "visit"}
        self.visit = visit or Visit()
        self.visit.pages.append(self)
        self.resets = 0
        self.state = self.State()
        if refused := apply_settings(self.state, settings or self.OPENING):
            raise DataError(" ".join(refused))

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if hasattr(cls, "State"):
            cls.__doc__ = with_list(cls.__doc__, "Settings", descriptions(cls.State))

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "state":
            value.param.watch(self.visit.changed, list(value.param))
            self.visit.changed()

    def __panel__(self) -> Any:
        return self._root

    @cached_property
    def _root(self) -> Any:
        return framed(self, tools(self, self.shown), self.layout())

    # What a page may define

    def sidebar(self) -> Any:
        """Build the controls. Without any, the results take the whole width."""
        return None

    def main(self) -> Any:
        """Build the results."""
        raise NotImplementedError

    def layout(self) -> Any:
        """Arrange the controls and the results."""
        return panes(self.sidebar(), self.main())

    def shown(self) -> "Page":
        """Return the page that Code and Download speak of: this one, unless it embeds another."""
        return self

    @property
    def idle(self) -> Collection[str]:
        """The settings that have no effect, given the others. Their controls are disabled."""
        return ()

    @property
    def unsaved(self) -> bool:
        """Whether the page holds work that its address does not, so that the browser asks before leaving."""
        return False

    @property
    def step(self) -> str:
        """Where the visitor is in the page. Each change is an entry in the browser's history."""
        return ""

    def script(self) -> str | None:
        """Return Python code that prints the page's numbers."""
        return None

    def downloads(self) -> Sequence[Download]:
        """Return the files that the Download menu offers."""
        return ()

    def linked(self) -> dict[str, Any]:
        """Return the settings that the address holds. Leave out whatever comes from a visitor's file."""
        return {name: getattr(self.state, name) for name in setting_names(self.state)}

    def reset(self) -> None:
        """Return to the opening view. The state stays the same object, so that watchers of it go on."""
        self.resets += 1
        opening = self.State()
        for name in opening.param:
            if name != "name":
                setattr(self.state, name, getattr(opening, name))
        apply_settings(self.state, self.OPENING)

    def start_from(self, settings: Mapping[str, Any]) -> list[str]:
        """Return to the defaults and take these `settings`. Return a sentence for each one refused."""
        self.reset()
        apply_settings(self.state, {name: self.State.param[name].default for name in self.OPENING})
        return apply_settings(self.state, settings)

    def close(self) -> None:
        """Free what the garbage collector would not, such as folders. Called when the visitor has left."""

    # What a page may use

    def new_sample(self) -> None:
        """Go on to the next seed."""
        self.state.seed = self.state.seed % self.state.param.seed.bounds[1] + 1

    def compute(
        self, name: str, function: Callable[..., T | None], *args: Any, label: str = "", pace: Pace = "quick"
    ) -> Result[T]:
        """Return `function(*args)` as far as it is known, computing it in a worker if the arguments are new.

        The work stops when no component in view asks for it. If the function has these parameters, it gets
        `progress(step, total=None)`, which raises Cancelled when it should stop; `publish(value)`, to show a
        value part-way; and `previous`, the last value under this name.

        `name` identifies the computation within the page, and `args` are compared with those of the last
        call. `label` is shown beside its progress. `pace` tells the scheduler whether the work is quick or
        slow.
        """
        return self.visit.runner.compute(self._task(name), function, args, label or name, pace)

    def once(self, name: str, function: Callable[[], T]) -> T:
        """Return `function()`. It is called once in a refresh, however many components ask for `name`."""
        key, seen = (self.name, "once", name), self.visit.seen
        if key not in seen:
            seen[key] = function()
        return seen[key]

    def start(self, name: str, function: Callable[..., Any], *args: Any, label: str = "") -> None:
        """Begin `function(*args)` as background work, which goes on while other pages are open.

        `name`, `args` and `label` are as in `compute`, and `result` tells how the work stands.
        """
        self.visit.runner.start(self._task(name), function, args, label or name, "background")
        self.visit.changed()

    def result(self, name: str) -> Result[Any]:
        """Return how the computation with this `name` stands."""
        return self.visit.runner.result(self._task(name))

    def cancel(self, name: str) -> None:
        """Stop the computation with this `name`."""
        self.visit.runner.cancel(self._task(name))

    def forget(self, prefix: str = "") -> None:
        """Stop the computations whose names begin with `prefix`, and free their results."""
        self.visit.runner.forget(self._task(prefix))

    def pinned(self, name: str, value: T) -> T | None:
        """Return the `value` that was passed under this `name` when Pin was pressed, while it is on."""
        self.visit.seen[self.name, name] = value
        return (self.visit.pins or {}).get((self.name, name))

    def confirm(self, title: str, question: str, label: str, action: Callable[[], object]) -> None:
        """Ask a `question` in a dialog with a `title`. Its button has the `label`, and calls `action`."""

        def answer(agreed: bool) -> None:
            self.visit.dialog = None
            if agreed:
                action()

        def build() -> Any:
            agree = button(self, label, lambda: answer(True), primary=True)
            return [text(question), row(agree, button(self, "Keep my work", lambda: answer(False)))]

        self.visit.dialog = title, build

    def end(self) -> None:
        """Close the page and drop its data. Its components refer back to it, and would keep the data."""
        self.close()
        for name in vars(self).keys() - self._inherited:
            del vars(self)[name]

    def _task(self, name: str) -> str:
        return f"{self.name}/{name}"
