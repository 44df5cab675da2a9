from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from irt_explorer.pages.your_data.opening import DROP
from irt_explorer.pages.your_data.page import ANOTHER
from tests.browser.driver import PATIENCE, Dashboard
from tests.browser.test_shell import _KEEP_SOCKETS as KEEP_SOCKETS
from tests.your_data import files

REAL = Path(__file__).parents[3] / "shared" / "real"
real = pytest.mark.skipif(not REAL.is_dir(), reason="The real response files are not here.")


def saved(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


def open_report(visitor):
    """Download the report and open it where the dashboard was, so that errors and requests are recorded."""
    path = visitor.download("Download the report")
    requests = []
    visitor.page.goto("about:blank")
    visitor.page.on("request", lambda request: requests.append(request.url))
    visitor.page.goto(path.as_uri())
    visitor.wait()
    assert requests == [path.as_uri()]
    return path.read_text(encoding="utf-8")


def give_roles(visitor, columns):
    for column, role in zip(columns, ["Person's ID", "Group", "Weights"], strict=False):
        visitor.choose(role, column)


def shows(visitor, words):
    visitor.page.get_by_text(words).first.wait_for()
    return visitor.wait()


def upload(visitor, path, words="Accept the proposal"):
    return shows(visitor.upload(DROP, path), words)


def cell(visitor, table, row, at):
    first = visitor.page.get_by_role("gridcell", name=row, exact=True)
    return visitor.find("group", table).get_by_role("row").filter(has=first).get_by_role("gridcell").nth(at)


def shown_rows(visitor, caption):
    return files.table_rows(visitor.find("table", caption).evaluate("table => table.outerHTML"), caption)


def test_raw_codes_are_keyed_and_recoded_in_the_page_and_end_in_a_report(dashboard, tmp_path):
    visitor = upload(dashboard("data"), saved(tmp_path, "raw.csv", files.as_csv(files.raw_test())))
    visitor.type("Paste the key", "M1 2, M3 1, M4 3")
    assert "M2 has the values 1, 2, 3 and 4, which look like options" in visitor.text()
    fourth = cell(visitor, "Answer key", "M2", 5)
    expect(fourth).to_be_in_viewport(ratio=1, timeout=PATIENCE)  # Tabulator may still replace its rows.
    fourth.click()
    shows(visitor, "✓ 4").press("Accept the proposal")
    cell(visitor, "Columns", "land", 2).click()
    visitor.find("group", "Columns").get_by_text("Group", exact=True).click()
    shows(visitor, "grouped by land").choose("Weights", "wgt")
    assert not visitor.violations()
    visitor.press("Confirm and continue")
    missing = (files.scored_test().iloc[:, 3:] == 9).mean()
    drawn = pd.read_csv(visitor.download("Save Missing answers by item as CSV")).query("series == 'Omitted'")
    assert list(drawn["Share missing"]) == pytest.approx(list(missing), abs=1e-6)
    caption = "Standardised mean (standard error) and rank"
    on_page = shown_rows(visitor.tab("Groups"), caption)
    assert visitor.page.url.endswith("?page=data")

    assert files.table_rows(open_report(visitor), caption) == on_page
    assert visitor.page.locator(".canvas canvas").count() >= visitor.page.locator(".canvas").count() >= 10
    title = "The groups' standardised means"
    assert "NaN" not in (image := visitor.download(f"Save {title} as SVG").read_text(encoding="utf-8"))
    assert title in image and "(n = " in image
    assert not visitor.violations()


def test_names_that_look_like_html_stay_text(dashboard, tmp_path):
    frame = files.odd_test()
    visitor = upload(dashboard("data"), saved(tmp_path, "<b>.csv", files.as_csv(frame)))
    give_roles(visitor.press("Accept the proposal"), frame.columns)

    def marked_up():
        return visitor.page.evaluate("window.hit") or visitor.page.locator("b, i, u, img").count()

    for tab in ("Coding", "Missingness", "Groups", "Who moves"):
        visitor.tab(tab)
        assert not marked_up()
    assert all(name in visitor.text() for name in files.ODD_ITEMS)
    open_report(visitor)
    assert not marked_up()
    assert all(
        name in visitor.page.locator("main").inner_text() for name in files.ODD_ITEMS + files.ODD_GROUPS
    )


def test_a_file_too_large_for_one_message_arrives_whole_after_one_past_the_limit(dashboard, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(501_000_000)
    visitor = upload(dashboard("data"), tmp_path / "huge.csv", "Maximum file size is 500 MB")
    cells = np.full((60_000, 200, 2), ord(","), np.uint8)
    cells[..., 0] = np.random.default_rng(0).integers(ord("0"), ord("1") + 1, cells.shape[:2], np.uint8)
    cells[:, -1, 1] = ord("\n")
    header = ",".join(f"q{item}" for item in range(200)).encode() + b"\n"
    upload(
        visitor, saved(tmp_path, "large.csv", header + cells.tobytes()), "60,000 persons and 200 test items"
    )
    assert f"{np.sum(cells[..., 0] == ord('1')):,}" in visitor.text()


def test_the_work_survives_a_dropped_connection_and_is_discarded_only_on_request(browser, server, tmp_path):
    visitor = Dashboard(browser, "about:blank", origin=server.url)
    visitor.page.add_init_script(KEEP_SOCKETS)
    visitor.page.goto(f"{server.url}?page=data")
    upload(visitor.wait(), saved(tmp_path, "mine.csv", files.as_csv(files.scored_test())))
    visitor.press("Accept the proposal").choose("Group", "land")
    with visitor.page.expect_event("load"):
        visitor.page.evaluate("sockets[0].close()")
    shows(visitor, "grouped by land")
    assert cell(visitor, "Codes", "9", 3).inner_text() == "Omitted"

    visitor.page.once("dialog", lambda dialog: dialog.dismiss())
    visitor.find("button", "Undo").dblclick()
    with visitor.page.expect_event("dialog") as asked:
        shows(visitor, "Accept the proposal").page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"

    visitor.page.get_by_text(ANOTHER).click()
    visitor.wait().upload(ANOTHER, saved(tmp_path, "next.csv", files.as_csv(files.questionnaire())))
    shows(shows(visitor, "This discards mine.csv").press("Open next.csv"), "8 rating items")
    assert not visitor.problems + server.new_errors()
    visitor.close()


@real
def test_germany_and_the_netherlands_change_places_in_pirls(dashboard):
    visitor = upload(dashboard("data"), REAL / "pirls.csv").press("Accept the proposal")
    give_roles(visitor, ["idstud", "country", "studwgt"])
    rows = shown_rows(visitor.tab("Groups"), "Groups that change places")
    [cells] = [
        cells for pair, model, _, *cells in rows if (pair, model) == ("DEU − NLD", "Scored wrong (IAS)")
    ]
    before, unpaired, after, _, change, paired = files.numbers(" ".join(cells))
    assert before > 0 > after and 0 < paired < unpaired / 2 and change < -3 * paired
