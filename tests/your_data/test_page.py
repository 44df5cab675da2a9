import gc
import io
import threading
import weakref

import openpyxl
import pandas as pd
import pytest

import irtcore
from irt_explorer.live.visit import ServerOptions
from irt_explorer.pages.your_data import work
from tests.your_data import files
from tests.your_data.user import CODING, TWO, User


@pytest.fixture
def visitor():
    with User() as opened:
        yield opened


def test_nothing_is_fitted_until_the_codes_are_settled(visitor):
    visitor.drop("mine.csv", files.as_csv(files.scored_test()))
    assert "Read 9 as omitted" in visitor.text()
    visitor.set(tab="comparison")
    assert "not settled" in visitor.text() and visitor.page.script() is None
    visitor.click("Go to the coding")
    visitor.edit("Codes", "9", "Meaning", "Not reached")
    visitor.click("Confirm and continue")
    frame = files.scored_test().iloc[:, 3:]
    drawn = visitor.series("missing-by-item")["VBar Not reached"]
    assert drawn.columns["top"] == pytest.approx((frame == 9).mean().to_numpy())
    assert visitor.page.result("fits").value is None


def test_the_groups_are_those_of_the_library_and_follow_the_settings(visitor):
    visitor.code_test()
    visitor.set(tab="groups", slopes="free", reference="incorrect")
    fits = irtcore.compare(irtcore.read_responses(files.scored_test(), **CODING), TWO, slopes="free")
    expected = irtcore.compare_groups(fits, "incorrect").differences.loc["ignore"]
    drawn = visitor.series("group-changes")["Scatter Ignored"]
    assert drawn.columns["y"] == pytest.approx(expected["difference"].to_numpy(), abs=1e-6)
    assert drawn.hover["Paired SE"] == pytest.approx(expected["se"].to_numpy(), abs=1e-6)
    assert "ignore any clustering" in visitor.text()


def test_one_more_model_refits_no_other_and_another_coding_refits_all(visitor):
    visitor.code_test()
    visitor.set(tab="comparison")
    before = visitor.fits["ignore"]
    visitor.set(treatments=[*TWO, "partial"], credit=0.25, credit_items="M*")
    after = visitor.fits
    assert after["ignore"] is before and after["partial"].options == {"credit": {"M*": 0.25}}
    visitor.set(tab="coding")
    visitor.edit("Columns", "wgt", "Role", "Set aside")
    scores = pd.read_csv(io.BytesIO(visitor.download("Scores as CSV")[1]))
    unweighted = irtcore.fit(irtcore.read_responses(files.scored_test(), group="land", omitted=9), "ignore")
    assert scores["ignore_ability"].to_numpy() == pytest.approx(unweighted.scores()["ability"].to_numpy())
    assert list(scores["id"]) == list(files.scored_test()["pupil"])


def test_fitting_can_be_cancelled_and_keeps_the_models_that_were_done(visitor, monkeypatch):
    stopped = threading.Event()

    def endless(data, model, progress, **options):
        try:
            while model.name == "incorrect" and not stopped.wait(0.01):
                progress(1)
        finally:
            if model.name == "incorrect":
                stopped.set()
        return irtcore.fit(data, model, **options)

    monkeypatch.setattr(work, "fit", endless)
    visitor.code_test()
    visitor.set(tab="comparison", wait=False)
    visitor.until(lambda: "Cancel Fitting" in visitor.text("status") and "2 of 2" in visitor.text())
    visitor.press("Cancel Fitting")
    visitor.until(stopped.is_set)
    assert [row[0] for row in files.table_rows(visitor.html(), "Models")] == ["Ignored"]
    visitor.press("Run Fitting again")
    assert len(files.table_rows(visitor.html(), "Models")) == 2


def test_a_saved_coding_serves_another_visitor_and_a_wrong_one_is_undone(visitor):
    visitor.code_test()
    _, saved = visitor.download("Save the coding file")
    with User() as other:
        other.drop("next.csv", files.as_csv(files.scored_test()))
        other.load(saved)
        assert "500 persons and 8 test items, grouped by land and weighted by wgt." in other.text()
        other.load(b'format = 1\ngroup = "nation"')
        assert "There is no column 'nation'" in other.text()
        other.click("Undo that")
        other.load(b"[[[")
        assert "not valid TOML" in other.text("notices") and "grouped by land" in other.text()


def truncated_workbook():
    whole = io.BytesIO()
    files.scored_test().to_excel(whole, index=False)
    return whole.getvalue()[:4000]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(500), "a picture"),
        (bytes, "empty"),
        (truncated_workbook, "cut short"),
        (
            lambda: files.as_csv(pd.DataFrame([[0] * 5001, [1] * 5001]).add_prefix("q")),
            "limit is 5,000 items",
        ),
    ],
)
def test_a_bad_file_gets_a_message_and_the_coding_outlives_it(visitor, content, message):
    visitor.code_test()
    visitor.drop("bad.csv", content())
    assert message in visitor.text()
    visitor.drop("again.csv", files.as_csv(files.scored_test()))
    visitor.click("Use the coding and settings of mine.csv")
    assert "grouped by land" in visitor.text()


def test_a_column_that_stops_the_reader_can_be_set_aside(visitor):
    frame = files.questionnaire().assign(**{f"T{k}": lambda f, k=k: (f.index + k) % 14 + 1 for k in range(9)})
    visitor.drop("mine.csv", files.as_csv(frame))
    assert "the limit is 11 categories" in visitor.text()
    visitor.enter("Columns to set aside", "T*")
    assert "250 persons and 8 rating items" in visitor.text()


def test_a_long_file_and_the_second_worksheet(visitor):
    long = files.scored_test().melt(["pupil", "land"], list(files.KEY), "task", "points")
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        files.questionnaire().to_excel(writer, sheet_name="ratings", index=False)
        long.to_excel(writer, sheet_name="long", index=False)
    visitor.drop("mine.xlsx", book.getvalue())
    visitor.enter("Worksheet", "long")
    visitor.open_folds()
    visitor.enter("Columns of a long file", "pupil, task, points")
    visitor.edit("Codes", "9", "Meaning", "Omitted")
    visitor.edit("Columns", "land", "Role", "Group")
    assert "500 persons and 4 test items, grouped by land" in visitor.text()
    visitor.edit("Columns", "land", "Role", "Set aside")
    assert "4 test items, with no groups" in visitor.text()


def test_nothing_of_an_upload_enters_the_address_or_outlives_the_visit():
    with User() as visitor:
        visitor.code_test()
        visitor.set(tab="groups", credit_items="M1")
        assert visitor.address == "?page=data"
        visitor.press("Simulate a test like mine")
        visitor.until(lambda: visitor.shown.current == "missing")
        fit = irtcore.fit(irtcore.read_responses(files.scored_test(), **CODING), "between")
        items = visitor.state.design.items
        assert items["difficulty"].to_numpy() == pytest.approx(fit.items["difficulty"].to_numpy(), abs=0.02)
        assert visitor.address.count("&") <= 1
        data = weakref.ref(visitor.shown.page("data").result("read").value.data)
    gc.collect()
    assert data() is None


def test_only_the_command_line_names_a_path(tmp_path):
    path = tmp_path / "given.csv"
    path.write_bytes(files.as_csv(files.questionnaire()))
    with User(ServerOptions(file=path)) as visitor:
        assert "250 persons and 8 rating items" in visitor.text()
    with User(example=str(path.with_suffix(""))) as visitor:
        assert "cannot be" in visitor.text("notices") and "Open the questionnaire" in visitor.text()
        visitor.drop(str(path), b"")
        assert "empty" in visitor.text()


def test_an_example_is_labelled_and_its_link_holds_until_its_coding_changes():
    with User(example="booklet_test", tab="missingness") as visitor:
        assert "(simulated)" in visitor.text("sidebar") and "Of the answers asked for" in visitor.text()
        assert visitor.address == "?page=data&example=booklet_test&tab=missingness"
        visitor.set(tab="coding")
        visitor.edit("Columns", "country", "Role", "Set aside")
        assert visitor.address == "?page=data"


def test_ratings_from_scales_to_each_scales_groups(visitor):
    frame = files.questionnaire()
    visitor.drop("mine.csv", files.as_csv(frame))
    visitor.click("Make these scales")
    visitor.enter("Reverse-keyed items", "*r")
    visitor.edit("Columns", "site", "Role", "Group")
    visitor.click("Confirm and continue")
    ones = visitor.series("use-by-item")["VBar Answer 1"].columns["top"]
    assert ones == pytest.approx((frame.iloc[:, :-1] == 1).mean().to_numpy())
    visitor.set(tab="groups")
    visitor.enter("Scale", "B")
    data = irtcore.read_responses(frame, scales={"A": "A*", "B": "B*"}, reverse="*r", group="site")
    expected = irtcore.compare_groups(irtcore.compare(data, ["pcm"]), dimension="B").table["standardised"]
    drawn = visitor.series("group-means-2")["Scatter Partial credit"]
    assert drawn.columns["y"] == pytest.approx(expected.to_numpy(), abs=1e-6)
    saved = pd.read_csv(io.BytesIO(visitor.download("Groups as CSV")[1]))
    assert list(saved.query("scale == 'B' and model == 'pcm'")["standardised"]) == pytest.approx(
        list(expected)
    )
    visitor.press("Simulate a test like mine")
    visitor.until(lambda: visitor.shown.current == "styles")
    assert visitor.state.design.n_traits == 2


def test_names_stay_text_in_the_sheets(visitor):
    visitor.code_test(files.odd_test())
    book = openpyxl.load_workbook(io.BytesIO(visitor.download("All results as Excel")[1]))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert {*files.ODD_ITEMS, *files.ODD_GROUPS, "=<i>1001</i>"} <= {cell.value for cell in cells}
    for label in ("Scores as CSV", "Item parameters as CSV", "Groups as CSV"):
        table = pd.read_csv(io.BytesIO(visitor.download(label)[1]), dtype=str, keep_default_na=False)
        assert table.stack().str.startswith("'=").any() and not table.stack().str.startswith("=").any()
