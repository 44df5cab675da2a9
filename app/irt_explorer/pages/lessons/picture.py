"""The pages that lessons drive, and the one picture that a step takes from each."""

from collections.abc import Callable
from typing import Any

import irt_explorer
from irt_explorer.components.layout import only
from irt_explorer.lessons.lesson import Scene
from irt_explorer.lessons.stages import picture_of
from irt_explorer.live.visit import Visit
from irt_explorer.pages.base import Page
from irt_explorer.pages.lessons.example_page import ExampleFile
from irt_explorer.pages.listing import PAGES


def new_guest(visit: Visit, page: str, owner: str) -> Page:
    """Return a page of the lessons' own, so that the visitor's work on the ordinary one is kept."""
    kind = getattr(irt_explorer, PAGES[page].class_name) if page in PAGES else ExampleFile
    return kind(visit, f"{owner}-{page}")


def picture(guest: Page, scene: Callable[[], Scene]) -> Any:
    return only(guest.visit, guest.main(), lambda: picture_of(scene()), "var(--picture-height)")
