"""The pages, in the order of the navigation. Each is imported when it is first opened."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ListedPage:
    title: str
    module: str
    class_name: str


PAGES = {
    "missing": ListedPage("Missing responses", "irt_explorer.pages.missing.page", "MissingResponses"),
    "thresholds": ListedPage("Thresholds", "irt_explorer.pages.thresholds.page", "Thresholds"),
    "styles": ListedPage("Response styles", "irt_explorer.pages.styles.page", "ResponseStyles"),
    "studies": ListedPage("Studies", "irt_explorer.pages.studies.page", "Studies"),
    "data": ListedPage("Your data", "irt_explorer.pages.your_data.page", "YourData"),
    "lessons": ListedPage("Lessons", "irt_explorer.pages.lessons.page", "Lessons"),
}


def first_page(with_file: bool = False) -> str:
    return "data" if with_file else "missing"
