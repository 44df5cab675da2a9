"""The Your data page, from a coded file to a tab's results or to the report. It also drives release 0.1."""

import time
from pathlib import Path

from benchmarks.pages.beside import serve_command
from benchmarks.rows import ROOT, Row
from irt_explorer.pages.your_data.coding_controls import LOAD
from tests.browser.driver import Dashboard, chromium, serving

REPORT = "Download the report"
ITEMS = "Item parameters as CSV"
"""With their standard errors. It is timed once the models are fitted."""
CURVES = "the curves of the tab Sensitivity"
"""They are drawn before their standard errors, which release 0.1 does not have."""
_BOTH_DRAWN = "[...Bokeh.index.all_views()].filter((one) => one.frame && one.has_finished()).length == 2"
_PATIENCE = 900_000


def _coded(page: Dashboard, file: Path, coding: Path, is_released: bool) -> None:
    page.page.locator("input[type=file]").first.set_input_files(file)
    page.page.get_by_role("tab", name="Coding").wait_for()
    before = page.wait().text()
    if is_released:
        page.page.get_by_label(LOAD, exact=True).set_input_files(coding)
    else:
        page.upload(LOAD, coding)
    deadline = time.monotonic() + _PATIENCE / 1000
    while page.wait().text() == before:
        if time.monotonic() > deadline:
            raise RuntimeError("The page did not take the coding file.")


def _peak_megabytes(pid: int) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


def timed_on_page(files: tuple[Path, Path], goal: str, free: bool = False, checkout: Path = ROOT) -> Row:
    """Return the time until the tab `goal` or the `CURVES` are drawn, or the `REPORT` or `ITEMS` saved."""
    with chromium() as browser, serving(command=serve_command(checkout.resolve())) as server:
        page = Dashboard(browser, f"{server.url}?page=data").wait()
        page.context.set_default_timeout(_PATIENCE)
        _coded(page, *files, is_released=checkout != ROOT)
        if goal == ITEMS:
            page.tab("Comparison")
        began = time.perf_counter()
        if free or goal == REPORT:  # The settings and the report's button stand beside the results.
            page.press("Confirm and continue")
        if free:
            page.choose("Slopes", "Free")
        if goal == REPORT:
            page.tab("Comparison").download(REPORT)
        elif goal == ITEMS:
            page.download(ITEMS)
        elif goal == CURVES:
            page.page.get_by_role("tab", name="Sensitivity").click()
            page.page.wait_for_function(_BOTH_DRAWN, polling=30)
        else:
            page.tab(goal)
        seconds = time.perf_counter() - began
        if faults := [*server.new_errors(), *page.problems]:
            raise RuntimeError(faults[0])
        return Row(work=goal, seconds=seconds, megabytes=_peak_megabytes(server.process.pid))
