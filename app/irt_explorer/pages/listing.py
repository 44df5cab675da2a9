"""The pages, in the order of the navigation. Each is imported when it is first opened."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    title: str
    module: str
    class_name: str


PAGES = {
    "missing": Entry("Missing responses", "irt_explorer.pages.missing.page", "MissingPage"),
    "thresholds": Entry("Thresholds", "irt_explorer.pages.thresholds.page", "ThresholdsPage"),
    "styles": Entry("Response styles", "irt_explorer.pages.styles.page", "StylesPage"),
    "studies": Entry("Studies", "irt_explorer.pages.studies.page", "StudiesPage"),
    "data": Entry("Your data", "irt_explorer.pages.your_data.page", "YourDataPage"),
    "lessons": Entry("Lessons", "irt_explorer.pages.lessons.page", "LessonsPage"),
}


def first_page(with_file: bool = False) -> str:
    return "data" if with_file else "missing"
