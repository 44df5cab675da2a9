"""Every page, tab and dialog that the page offers. The fixture fails on errors and outside requests."""

import re
from functools import reduce

import pytest

from irt_explorer.pages.listing import PAGES

CONTROLS = "a[href], button, input:not([type=file]), select, textarea, [data-value]:not(summary)"
"""A summary is a control of its own with no ARIA role. axe checks its name."""
ROLES = [
    "button",
    "checkbox",
    "combobox",
    "link",
    "radio",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
]
SMALL = {
    "missing": {"n_persons": 200, "n_items": 6, "ability_gap": 0.5, "sweep_samples": 5},
    "styles": {"n_persons": 200, "items_per_trait": 4, "sweep_samples": 5},
}


def unnamed_controls(page):
    """The controls in sight that cannot be found by a role and a name."""
    named = reduce(
        lambda some, more: some.or_(more), (page.get_by_role(role, name=re.compile(r"\S")) for role in ROLES)
    )
    shown = page.locator(CONTROLS).filter(visible=True)
    markup = "found => found.map(control => control.outerHTML)"
    return sorted(set(shown.evaluate_all(markup)) - set(named.evaluate_all(markup)))


def faults(visitor, view):
    page = visitor.page
    closed = page.locator("details:not([open]) > summary").filter(visible=True)
    while closed.count():
        closed.evaluate_all("all => all.forEach((one) => one.click())")
        visitor.wait()
    found = visitor.violations() + [f"no role or name: {control}" for control in unnamed_controls(page)]
    found += page.locator(".note.error").filter(visible=True).all_inner_texts()
    if not visitor.text().strip():
        found.append("nothing is shown")
    return [f"{view}: {fault}" for fault in found]


def faults_of_tabs(visitor, view):
    tabs = visitor.page.get_by_role("tab").all_inner_texts()
    if not tabs:
        return faults(visitor, view)
    return [fault for tab in tabs for fault in faults(visitor.tab(tab), f"{view}, {tab}")]


@pytest.mark.parametrize("name", PAGES)
def test_every_page_and_tab_renders_and_is_accessible(dashboard, name):
    visitor = dashboard(name, **SMALL.get(name, {}))
    links = visitor.page.get_by_role("navigation", name="Pages").get_by_role("link")
    assert links.all_inner_texts() == [entry.title for entry in PAGES.values()]
    assert faults_of_tabs(visitor, name) == []


@pytest.mark.long
@pytest.mark.parametrize("example", ["Booklet test", "Questionnaire"])
def test_every_tab_of_every_example_file_renders_and_is_accessible(dashboard, example):
    visitor = dashboard("data").press(f"Open the {example.lower()}")
    visitor.page.get_by_role("tablist").wait_for()
    assert faults_of_tabs(visitor.wait(), example) == []


def test_every_dialog_is_accessible(dashboard):
    visitor = dashboard("thresholds")
    for title in ("Link", "Code", "Download"):
        visitor.press(title).section("dialog").wait_for()
        assert visitor.violations() + unnamed_controls(visitor.section("dialog")) == []
        visitor.close_dialog()


def test_a_control_with_no_name_or_no_role_is_noticed(dashboard):
    visitor = dashboard("lessons")
    planted = ['<div data-value="x">Go</div>', '<input type="range">']
    visitor.section("main").evaluate(
        "(main, html) => main.shadowRoot.appendChild(document.createElement('p')).innerHTML = html",
        "".join(planted),
    )
    assert unnamed_controls(visitor.page) == planted
    assert visitor.violations() == ['label: <input type="range">']
