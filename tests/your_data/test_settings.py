"""The page keeps, offers and gives back what the user chose."""

import asyncio
import io
import threading
from zipfile import ZipFile

import pandas as pd
import panel as pn
import pytest

import irtcore
from irt_explorer import YourData
from irt_explorer.components.custom import Figure
from irt_explorer.pages.your_data.options import OPTIONS, SCALE
from irt_explorer.pages.your_data.state import YourDataState
from irt_explorer.report import groups
from irtcore.cancelling import checkpoint
from irtcore.comparing import sensitivity_scale
from irtcore.data.files.source import Upload
from tests.app.visitor import Visitor
from tests.your_data import files
from tests.your_data.user import CODING, TWO, User


@pytest.fixture
def user():
    with User() as opened:
        yield opened


def data():
    return irtcore.read_responses(files.scored_test(), **CODING)


def test_undo_takes_a_double_click_and_redo_brings_the_change_back(user):
    user.drop("mine.csv", files.as_csv(files.scored_test()))
    user.click("Accept the proposal")
    undo = user.one(pn.widgets.Button, label="Undo")
    for _ in range(2):
        user.call(setattr, undo, "clicks", undo.clicks + 1)
    user.refresh()
    assert not user.visit.notices and user.rows("Codes")["9"]["Meaning"].endswith("Choose…")
    user.press("Redo")
    assert user.rows("Codes")["9"]["Meaning"] == "Omitted"


def test_the_key_is_clicked_or_typed_and_a_refused_cell_goes_back(user):
    user.drop("raw.csv", files.as_csv(files.raw_test()))
    user.click("Accept the proposal")
    user.edit("Answer key", "M1", "Option 4")
    user.edit("Answer key", "M2", "Key", "2 4")
    user.edit("Answer key", "M2", "Key", "7")
    assert "Nobody chose 7 on M2" in user.text("notices")
    rows = user.rows("Answer key")
    assert (rows["M1"]["Key"], rows["M2"]["Key"]) == ("4", "2 4") and rows["M1"]["Option 4"].startswith("✓ 4")
    assert list(rows["M1"])[-1] == "Option 4"
    assert list(user.page.data().values[:, 1] == 1) == list(files.raw_test()["M2"].isin([2, 4]))


def test_hundreds_of_columns_take_no_more_components_and_get_a_role_together(user):
    user.drop("few.csv", files.as_csv(files.questionnaire()))
    few = len(user.all())
    frame = pd.concat([files.questionnaire().iloc[:, :8].add_prefix(f"s{k}") for k in range(60)], axis=1)
    user.drop("many.csv", files.as_csv(frame))
    assert len(user.rows("Columns")) == 480 and len(user.all()) <= few
    user.enter("Find columns", "s1*")
    user.enter("Role of all found", "set aside")
    assert f"{480 - 88} rating items" in user.text()


def test_work_is_discarded_only_on_request_and_settings_do_not_carry_over(user):
    assert not user.page.unsaved
    user.code_test()
    user.set(slopes="free", score="wml", reference="incorrect")
    user.drop("next.csv", files.as_csv(files.scored_test()), agree=False)
    assert "discards mine.csv" in user.text("dialog") and user.page.unsaved
    user.press("Keep my work")
    user.follow("?page=data&example=questionnaire")
    user.press("Keep my work")
    user.press("Close")
    user.press("Keep my work")
    assert "grouped by land" in user.text() and user.state.slopes == "free"
    user.drop("next.csv", files.as_csv(files.scored_test()))
    assert not user.state.changed and (user.state.score, user.state.reference) == ("eap", "ignore")
    user.click("Use the coding and settings of mine.csv")
    assert user.state.settings("test") == {"models": TWO, "slopes": "free"}


def test_downloads_have_the_chosen_score_and_the_models_not_yet_fitted(user):
    user.code_test()
    user.set(score="wml", slopes="free")
    assert user.page.result("fits").value is None
    name, content = user.download("Scores as CSV")
    scores = pd.read_csv(io.BytesIO(content))
    for model in TWO:
        expected = irtcore.fit(data(), model, slopes="free").scores("wml")["ability"]
        assert scores[f"{model}_ability"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-6)
    assert name == "mine-scores-wml.csv"


def test_the_chosen_score_moves_the_persons_in_the_tab(user):
    user.code_test()
    user.set(score="wml", tab="movers")
    expected = irtcore.movers(*user.fits.fits.values(), method="wml").persons["change"].iloc[0]
    assert expected != pytest.approx(irtcore.movers(*user.fits.fits.values()).persons["change"].iloc[0], 0.02)
    [found] = files.numbers(files.table_rows(user.html(), "Persons who move most")[0][-1])
    assert found == pytest.approx(expected, abs=0.006) and "WML scores" in user.text()


def test_another_reporting_scale_keeps_the_sensitivity_curve(user):
    user.code_test()
    user.set(tab="sensitivity")
    before = user.page.result("topic/sensitivity").current
    user.set(scale="250, 50")
    after = user.page.result("topic/sensitivity").current
    assert after.groundwork[0] is before.groundwork[0] and "mean 250 and SD 50" in user.text()


def test_the_sensitivity_curve_is_drawn_before_its_errors_and_a_report_waits_for_them(user, monkeypatch):
    may_go_on, on_scale = threading.Event(), sensitivity_scale.on_scale

    def held(*given, **options):
        while not may_go_on.wait(0.01):
            checkpoint()
        return on_scale(*given, **options)

    monkeypatch.setattr(sensitivity_scale, "on_scale", held)
    user.code_test()
    user.set(tab="sensitivity", wait=False)
    user.until(lambda: "still being found" in user.text() and all(one.chart for one in user.all(Figure)))
    drawn = user.all(Figure)
    assert len(drawn) == 2 and "Means along the curve" not in user.text()
    may_go_on.set()
    user.wait()
    assert user.all(Figure) == drawn
    assert "Means along the curve" in user.text() and "still being found" not in user.text()

    may_go_on.clear()
    user.set(scale="250, 50", wait=False)
    user.until(lambda: "still being found" in user.text() and "Cancel" in user.text("status"))
    user.press("Cancel Fitting the sensitivity curve")
    may_go_on.set()
    report = user.download("Download the report")[1].decode()
    assert "Means along the curve" in report and "still being found" not in report


def test_a_design_is_proposed_and_remedies_are_buttons(user):
    frame = files.scored_test().assign(school=lambda frame: "S" + (frame.index // 20).astype(str))
    user.code_test(frame)
    user.click("Use school as the clusters")
    assert user.rows("Columns")["school"]["Role"] == "Cluster (school)"
    user.set(tab="advice")
    assert "All items have the same slope" in user.text()
    user.click("Fit “Two-dimensional (MIRT)” too")
    assert list(user.fits.fits) == [*TWO, "between"]
    user.set(tab="comparison")
    user.click("Free the slopes to see whether that matters")
    assert user.fits["between"].options == {"slopes": "free"}


def test_a_bank_is_dropped_and_a_coding_file_never_opens_one(user, tmp_path):
    bank = irtcore.fit(data(), "ignore", slopes="free").items[["discrimination", "difficulty"]].iloc[:5]
    bank.to_csv(path := tmp_path / "bank.csv")
    user.code_test()
    user.set(tab="comparison")
    user.open(SCALE)
    user.give("Item bank", "bank.csv", path.read_bytes())
    user.enter("The bank's scaling constant", 1.7)
    expected = irtcore.fit(data(), "incorrect", fixed_items=path, scaling_constant=1.7)
    assert user.fits["incorrect"].loglik == pytest.approx(expected.loglik)
    assert "fixed_items='bank.csv'" in user.page.script()
    saved = user.download("Save the coding file")[1]
    with User() as other:
        other.drop("mine.csv", files.as_csv(files.scored_test()))
        other.load(saved.replace(b"bank.csv", path.as_posix().encode()))
        other.set(tab="comparison")
        assert "not in use until you drop that file" in other.text()
        assert list(other.fits.fits) == TWO and not len(other.fits["ignore"].fixed_items)


def test_an_anchor_gives_the_library_s_fits_and_one_group_a_mean(user):
    user.code_test()
    user.enter("Group", "")
    user.set(tab="groups")
    assert "no groups to compare" in user.text()
    user.open(SCALE)
    user.enter("Keep the items of", "incorrect")
    alone = irtcore.read_responses(files.scored_test(), weights="wgt", omitted=9)
    expected = irtcore.compare(alone, TWO, anchor="incorrect")
    assert list(user.fits.summary["loglik"]) == pytest.approx(list(expected.summary["loglik"]))
    assert "The mean of all persons" in user.text()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (
            "rating",
            {"models": ["pcm", "mpcm"], "styles": ["ers", "mrs"], "omissions": "between", "anchor": "pcm"},
        ),
        ("test", {"models": ["partial"], "credit": 0.25, "score_not_reached": "ignore"}),
        ("test", {"models": ["partial"], "n_options": {"M*": 4}, "guessing": {"M1": 0.2, "M2": 0.2}}),
        ("test", {"models": ["ignore"], "guessing": "estimated"}),
    ],
)
def test_options_come_back_as_they_were_given(kind, settings):
    state = YourDataState()
    assert not state.restore(settings) and state.settings(kind) == settings


def test_every_option_is_the_library_s():
    irtcore.comparing.comparison.options_for("ignore", dict.fromkeys(option.name for option in OPTIONS))
    assert YourDataState().options("test") == YourDataState().options("rating") == {}


@pytest.mark.parametrize("leave", [False, True])
def test_cancel_and_leaving_stop_the_standard_errors_of_a_report(user, monkeypatch, leave):
    begun, stopped = threading.Event(), threading.Event()

    def endless(*_, **__):
        begun.set()
        try:
            while not stopped.wait(0.01):
                checkpoint()
        finally:
            stopped.set()

    monkeypatch.setattr(groups, "compare_groups", endless)
    user.code_test()
    user.set(tab="missingness")
    saving = user.one(pn.widgets.FileDownload, label="Download the report").callback
    task = user.call(lambda: asyncio.ensure_future(saving()))
    user.until(lambda: begun.is_set() and (leave or "Cancel" in user.text("status")))
    user.call(user.visit.close) if leave else user.press("Cancel mine-report.html")
    user.until(lambda: stopped.is_set() and task.cancelled(), seconds=20)


def test_the_page_works_alone_and_its_script_prints_the_open_tab(tmp_path, monkeypatch):
    (path := tmp_path / "mine.csv").write_bytes(files.as_csv(files.scored_test()))
    page = YourData()
    page.open(path, irtcore.Coding(**CODING))
    monkeypatch.chdir(tmp_path)
    with Visitor(page) as visitor:
        visitor.set(treatments=TWO, tab="movers")
        exec(page.script(), ran := {})
        listed = [row[0] for row in files.table_rows(visitor.html(), "Persons who move most")]
        assert listed == [str(name) for name in ran["moved"].persons.index[:12]]
        assert "Simulate" not in visitor.text("sidebar")


def test_guessing_and_the_graded_model_are_those_of_the_library(user):
    user.code_test()
    user.set(tab="comparison")
    user.open("More options")
    user.enter("Guessing", "fixed")
    user.enter("Items that can be guessed", "M*")
    expected = irtcore.fit(data(), "incorrect", guessing={"M*": 0.25})
    assert user.fits["incorrect"].loglik == pytest.approx(expected.loglik)
    user.open("Item guessing")
    assert [row[-1] for row in files.table_rows(user.html(), "Item guessing")][3:5] == ["0.25", "0.00"]
    frame = files.questionnaire().iloc[:, :4]
    user.drop("ratings.csv", files.as_csv(frame))
    user.set(rating_models=["pcm", "grm"], tab="comparison")
    assert user.fits["grm"].loglik == pytest.approx(irtcore.fit(irtcore.read_responses(frame), "grm").loglik)


def test_conditioning_plausible_values_and_saved_fits(user):
    frame = files.scored_test().assign(books=lambda frame: (frame["C1"] == 1) + frame.index % 7 / 3)
    user.code_test(frame)
    user.set(tab="comparison", conditioned=True, n_plausible=3)
    user.click("Fit without conditioning")
    assert not user.page.state.conditioned
    user.call(lambda: user.page.editor.change(user.page.editor.coding.replace(covariates="books")))
    user.set(tab="comparison")
    user.click("Condition on them")
    assert user.page.state.conditioned
    fit = irtcore.fit(irtcore.read_responses(frame, **CODING, covariates="books"), TWO[0], conditioned=True)
    draws = pd.read_csv(io.BytesIO(user.download("Plausible values as CSV")[1])).filter(like=TWO[0])
    assert draws.to_numpy() == pytest.approx(fit.plausible_values(3).to_numpy(), abs=1e-6)

    archive = ZipFile(io.BytesIO(user.download("Saved fits, to score new persons")[1]))
    saved = irtcore.load_fit(Upload("fit.json", archive.read(f"fit-{TWO[0]}.json")))
    pd.testing.assert_frame_equal(saved.scores(data=frame[:9]), fit.scores()[:9], atol=0.003)
