from pathlib import Path

import numpy as np
import pytest

from irt_explorer.pages.your_data.page import DROP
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
    visitor.context.unroute_all()
    visitor.page.goto("about:blank")
    visitor.page.on("request", lambda request: requests.append(request.url))
    visitor.page.goto(path.as_uri())
    visitor.wait()
    assert requests == [path.as_uri()]
    return path.read_text(encoding="utf-8")


def give_roles(visitor, columns):
    for column, role in zip(columns, ["Person's ID", "Group", "Weights"], strict=False):
        visitor.choose(f"Role of {column}", role)


def test_raw_codes_are_keyed_and_recoded_in_the_page_and_end_in_a_report(dashboard, tmp_path):
    visitor = dashboard("data").upload(DROP, saved(tmp_path, "raw.csv", files.as_csv(files.raw_test())))
    visitor.press("Accept the proposal").type("Paste the key", "M1 2, M2 4, M3 1")
    assert "M4: the values 1 to 4 look like options" in visitor.text()
    visitor.find("radiogroup", "Key of M4").get_by_role("radio", name="3 ·").check()
    give_roles(visitor.wait(), ["pupil", "land", "wgt"])
    assert not visitor.violations()
    visitor.press("Confirm and continue")
    missing = (files.scored_test().iloc[:, 3:] == 9).mean()
    assert visitor.series("missing-by-item")["VBar Omitted"]["top"] == pytest.approx(list(missing), abs=1e-6)
    caption = "Standardised mean (standard error) and rank"
    on_page = files.table_rows(visitor.tab("Groups").page.content(), caption)
    assert visitor.page.url.endswith("?page=data")

    assert files.table_rows(open_report(visitor), caption) == on_page
    assert visitor.page.locator(".canvas canvas").count() >= visitor.page.locator(".canvas").count() >= 10
    title = "The groups' standardised means"
    assert "NaN" not in (image := visitor.download(f"Save {title} as SVG").read_text(encoding="utf-8"))
    assert title in image and "(n = " in image
    assert not visitor.violations()


def test_names_that_look_like_html_stay_text(dashboard, tmp_path):
    frame = files.odd_test()
    visitor = dashboard("data").upload(DROP, saved(tmp_path, "<b>.csv", files.as_csv(frame)))
    give_roles(visitor.press("Accept the proposal"), frame.columns)
    marked_up = "window.hit || document.querySelector('body :is(b, i, u, img)')"
    for tab in ("Coding", "Missingness", "Groups", "Who moves"):
        assert not visitor.tab(tab).page.evaluate(marked_up)
    assert all(name in visitor.text() for name in files.ODD_ITEMS)
    open_report(visitor)
    assert not visitor.page.evaluate(marked_up)
    assert all(
        name in visitor.page.locator("main").inner_text() for name in files.ODD_ITEMS + files.ODD_GROUPS
    )


def test_a_file_too_large_for_one_message_arrives_whole_after_one_past_the_limit(dashboard, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(501_000_000)
    visitor = dashboard("data").upload(DROP, tmp_path / "huge.csv")
    assert "the limit is 500 MB" in visitor.text()
    cells = np.full((60_000, 200, 2), ord(","), np.uint8)
    cells[..., 0] = np.random.default_rng(0).integers(ord("0"), ord("1") + 1, cells.shape[:2], np.uint8)
    cells[:, -1, 1] = ord("\n")
    header = ",".join(f"q{item}" for item in range(200)).encode() + b"\n"
    visitor.upload(DROP, saved(tmp_path, "large.csv", header + cells.tobytes()))
    assert "60,000 persons and 200 test items" in visitor.text()
    assert f"{np.sum(cells[..., 0] == ord('1')):,}" in visitor.text()


@real
def test_germany_and_the_netherlands_change_places_in_pirls(dashboard):
    visitor = dashboard("data").upload(DROP, REAL / "pirls.csv").press("Accept the proposal")
    give_roles(visitor, ["idstud", "country", "studwgt"])
    rows = files.table_rows(visitor.tab("Groups").page.content(), "Groups that change places")
    [cells] = [
        cells for pair, model, _, *cells in rows if (pair, model) == ("DEU − NLD", "Scored wrong (IAS)")
    ]
    before, unpaired, after, _, change, paired = files.numbers(" ".join(cells))
    assert before > 0 > after and 0 < paired < unpaired / 2 and change < -3 * paired
