"""A scene's picture and numbers, taken from the very components that the live lesson shows."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from irt_explorer.components.custom import Figure, Text
from irt_explorer.components.layout import switch
from irt_explorer.lessons.lesson import Scene
from irt_explorer.lessons.stages import staged
from irt_explorer.live.visit import Visit, live
from irt_explorer.pages.lessons.live_numbers import Live, live_numbers
from irt_explorer.pages.lessons.picture import new_guest, picture
from irt_explorer.plots.description import Chart
from irt_explorer.ui.markup import joined
from irtcore.errors import DataError


@dataclass(frozen=True)
class Captioned:
    chart: Chart
    heading: str
    """As HTML, like the key."""
    key: str


@dataclass(frozen=True)
class Still:
    """A scene at one position of its sliders."""

    blocks: tuple[Captioned | str, ...]
    """Plots, and HTML such as tables."""
    live: Live


class Studio:
    """Use it on an event loop, and close it afterwards."""

    def __init__(self) -> None:
        self.stylesheets: dict[str, None] = {}
        """Those of the HTML that has been shown, in order."""
        self._visit = Visit()
        self._guests: dict[str, Any] = {}
        self._scene = Scene("", {}, None)
        self._names: Iterable[str] = ()
        self._live = Live({})

    async def still(self, scene: Scene, moved: Mapping[str, Any], names: Iterable[str]) -> Still:
        try:
            state = staged(scene, **moved)
        except DataError as error:
            return Still((), Live({}, problem=str(error)))
        if scene.page not in self._guests:
            self._guests[scene.page] = new_guest(self._visit, scene.page, "course")
        self._scene, self._names, self._guests[scene.page].state = scene, names, state
        if self._visit.root is None:
            self._visit.show(self._root())
        self._visit.answer(1, False, 14)
        while self._visit.pending:
            await asyncio.sleep(0.002)
        if self._visit.notices:
            raise DataError(" ".join(self._visit.notices))
        return Still(tuple(self._blocks(self._visit.root)), self._live)

    def close(self) -> None:
        self._visit.close()

    def _root(self) -> Any:
        def count() -> None:
            self._live = live_numbers(self._guests[self._scene.page], self._scene.page, self._names)

        def build(page: str) -> Any:
            return [picture(self._guests[page], lambda: self._scene), live(Text(), count, lambda _: None)]

        return switch(lambda: self._scene.page, build, keep=True)

    def _blocks(self, part: Any) -> Iterator[Captioned | str]:
        if isinstance(part, Figure):
            assert part.chart is not None
            yield Captioned(part.chart, part.heading or str(joined(part.label)), part.key)
        elif isinstance(part, Text) and part.html:
            self.stylesheets |= dict.fromkeys(part.stylesheets)
            yield part.html
        elif "control" not in part.css_classes:
            for child in getattr(part, "objects", ()):
                yield from self._blocks(child)
