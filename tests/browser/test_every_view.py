"""Every page, tab and dialog that the page offers. The fixture fails on errors and outside requests."""

import re
from functools import reduce

from irt_explorer.pages.listing import PAGES

CONTROLS = "a[href], button, input, select, textarea, [data-press], [data-set]"
ROLES = ["button", "checkbox", "combobox", "link", "radio", "slider", "spinbutton", "tab", "textbox"]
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
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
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


def test_every_page_and_tab_renders_and_is_accessible(dashboard):
    visitor = dashboard("thresholds")
    links = visitor.page.get_by_role("navigation", name="Pages").get_by_role("link")
    pages = links.evaluate_all("links => links.map(link => link.dataset.page)")
    assert pages == list(PAGES)
    found = []
    for name in pages:
        opened = dashboard(name, **SMALL.get(name, {}))
        found += faults_of_tabs(opened, name)
        opened.close()
    assert found == []


def test_every_tab_of_every_example_file_renders_and_is_accessible(dashboard):
    visitor = dashboard("data")
    examples = visitor.page.get_by_role("button", name=re.compile("^Open the ")).all_inner_texts()
    assert examples
    found = []
    for example in examples:
        visitor.press(example).page.get_by_role("tablist").wait_for()
        found += faults_of_tabs(visitor, example)
        visitor.press("Close the file")
    assert found == []


def test_every_dialog_is_accessible(dashboard):
    visitor = dashboard("thresholds")
    openers = visitor.page.locator("[data-press=dialog]").all()
    assert openers
    for opener in openers:
        opener.click()
        assert visitor.wait().page.get_by_role("dialog").is_visible()
        assert faults(visitor, opener.inner_text()) == []
        visitor.press("Close")


def test_a_control_with_no_name_or_no_role_is_noticed(dashboard):
    visitor = dashboard("data")
    planted = ['<div data-press="x">Go</div>', '<input type="range">']
    visitor.page.locator("#main").evaluate(
        "(main, html) => main.insertAdjacentHTML('beforeend', html)", "".join(planted)
    )
    assert unnamed_controls(visitor.page) == planted
    assert visitor.violations() == ['label: <input type="range">']
