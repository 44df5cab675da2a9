"""Receiving a file. It comes in pieces, since a websocket message over 20 MB closes the connection."""

import base64
from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from irt_explorer.ui.frame import current_frame
from irt_explorer.ui.markup import note, progress_bar, stack, tag


class FileDrop:
    """Keep one in the page. `on_file(name, content)` is called on the event loop, so it must be quick."""

    def __init__(self, on_file: Callable[[str, bytes], object], limit: int) -> None:
        self._on_file = on_file
        self._limit = limit
        self._content = bytearray()
        self._size = 0
        self._error: str | None = None

    def render(self, label: str, hint: str = "", accept: str | None = None) -> Markup:
        key = current_frame().register(label, self._receive)
        chooser = tag(
            "input", type="file", accept=accept, aria_label=label, data_upload=key, data_limit=self._limit
        )
        under_way = progress_bar(len(self._content) / self._size, "Upload") if self._content else None
        words = tag("strong", label), tag("span", hint, class_="muted")
        zone = tag("label", chooser, words, under_way, class_="drop", data_key=key)
        return stack(zone, self._error and note(self._error, "error"))

    def _receive(self, piece: dict[str, Any]) -> None:
        name, self._size = str(piece["name"]), int(piece["size"])
        if piece["offset"] == 0:
            self._content, self._error = bytearray(), None
        if piece["offset"] != len(self._content):
            self._refuse(f"The upload of {name} was interrupted. Choose the file again.")
            return
        self._content += base64.b64decode(piece["data"])
        if max(self._size, len(self._content)) > self._limit:
            self._refuse(
                f"{name} has {self._size / 1e6:,.0f} MB, and the limit is {self._limit / 1e6:,.0f} MB."
            )
        elif len(self._content) >= self._size:
            content, self._content = bytes(self._content), bytearray()
            self._on_file(name, content)

    def _refuse(self, reason: str) -> None:
        self._content, self._error = bytearray(), reason
