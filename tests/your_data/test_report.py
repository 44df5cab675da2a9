import os
import re
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

import irtcore
from irt_explorer.report import drawing, topics
from irt_explorer.report.document import report_html
from irtcore.data.coding.storage import coding_from_toml
from tests.your_data import files

NAME = 'it\'s "mine" <b>.csv'


def report_on(frame, models, options=None, **coding):
    coding = irtcore.Coding(**coding)
    comparison = irtcore.compare(irtcore.read_responses(frame, coding), models, **options or {})
    return report_html(comparison, NAME, coding, options=options)


def body(report):
    return report[report.index("<body") : report.index('<script type="application/json"')]


@pytest.fixture(scope="module")
def odd_report():
    frame = files.odd_test().assign(mail=[f"pupil{number}@example.org" for number in range(500)])
    options = {"credit": {files.ODD_ITEMS[2]: 0.3}}
    coding = {"id": "<u>id</u>", "group": "=land", "weights": "wgt", "omitted": 9, "items": files.ODD_ITEMS}
    return frame, report_on(frame, ["ignore", "incorrect", "partial"], options, **coding)


def test_the_script_gives_the_reports_numbers(odd_report, tmp_path, monkeypatch, capsys):
    frame, report = odd_report
    (tmp_path / NAME).write_bytes(files.as_csv(frame))
    monkeypatch.chdir(tmp_path)
    ran = {}
    exec(files.element(report, "script"), ran)
    assert all(name in capsys.readouterr().out for name in files.ODD_GROUPS[:1])

    for group, _, *cells in files.table_rows(report, "Standardised mean (standard error) and rank"):
        expected = ran["groups"].table.xs(group, level="group")[["standardised", "standardised_se", "rank"]]
        assert files.numbers(" ".join(cells)) == pytest.approx(expected.to_numpy(float).ravel(), abs=6e-4)
    for group, _, *cells in files.table_rows(report, "Change from Ignored (paired standard error)"):
        expected = ran["groups"].differences.xs(group, level="group").loc[["incorrect", "partial"]]
        assert files.numbers(" ".join(cells)) == pytest.approx(
            expected[["difference", "se"]].to_numpy().ravel(), abs=6e-4
        )
    for item, *cells in files.table_rows(report, "Item difficulties"):
        assert files.numbers(" ".join(cells)) == pytest.approx(
            list(ran["comparison"].items.loc[item]), abs=6e-3
        )
    listed = [row[0] for row in files.table_rows(report, "Persons who move most")]
    assert listed == list(ran["moved"].persons.index[:12])
    along = [
        files.numbers(" ".join(row[1:4])) for row in files.table_rows(report, "The fits along the curve")
    ]
    assert along == pytest.approx(ran["curve"].means.to_numpy(), abs=6e-3)
    assert coding_from_toml(files.element(report, "coding")) == ran["data"].reading.coding


def test_names_stay_text_and_columns_set_aside_are_not_quoted(odd_report):
    _, report = odd_report
    assert not re.search("<(b|i|u|img|script)[ >]", body(report))
    assert "<script>window.hit" not in report and "<img src=x" not in report
    assert [row[0] for row in files.table_rows(report, "Item difficulties")] == files.ODD_ITEMS
    assert "example.org" not in report
    assert len(set(re.findall(r"(?:u003ci>|&lt;i&gt;)(\d{4})", report))) == 12


def test_a_change_of_places_is_told_from_the_leaders_side():
    frame = files.scored_test()
    report = report_on(frame, ["ignore", "incorrect"], group="land", omitted=9)
    groups = irtcore.compare_groups(
        irtcore.compare(irtcore.read_responses(frame, group="land", omitted=9), ["ignore", "incorrect"])
    )
    means = groups.table["standardised"]
    rows = files.table_rows(report, "Groups that change places")
    assert len(rows) == groups.gaps["reversed"].sum() > 0
    for pair, _, _, *cells in rows:
        leader, other = pair.split(" − ")
        before, _, after, _, change, error = files.numbers(" ".join(cells))
        assert before > 0 > after and change == pytest.approx(after - before, abs=2e-3)
        assert after == pytest.approx(means["incorrect", leader] - means["incorrect", other], abs=6e-4)
        assert error == pytest.approx(
            groups.gaps.loc[("incorrect", *sorted([leader, other])), "change_se"], abs=6e-4
        )


def test_each_scale_has_its_groups():
    coding = {"scales": {"<A>": "A*", "B": "B*"}, "reverse": "*r", "group": "site"}
    report = report_on(files.questionnaire(), ["pcm", "rsm"], **coding)
    titles = re.findall("<h2>(.*?)</h2>", body(report))
    assert {"Category use", "Groups: &lt;A&gt;", "Groups: B"} <= set(titles) and "Sensitivity" not in titles
    assert "for dimension in" in files.element(report, "script")


def test_nothing_missing_no_groups_and_one_model():
    report = report_on(files.scored_test().iloc[:, 3:].replace(9, 0), ["ignore"])
    assert "treatments coincide" in report and "Nothing was omitted" in report
    assert "sensitivity" not in files.element(report, "script")


def test_a_large_file_says_that_its_sensitivity_curve_is_left_out(monkeypatch):
    lowered = [replace(topic, most_cells=topic.most_cells and 100) for topic in topics.TOPICS]
    monkeypatch.setattr(topics, "TOPICS", lowered)
    report = report_on(files.scored_test(), ["ignore", "complete"], omitted=9)
    assert (
        re.search("Sensitivity</h2>[^/]*This section is left out", report)
        and "Complete data was not fitted" in report
    )


def test_with_fixed_items_everyones_mean_is_compared(tmp_path):
    frame = files.scored_test().iloc[:, 3:]
    data = irtcore.read_responses(frame, omitted=9)
    irtcore.fit(data, "ignore").items.to_csv(bank := tmp_path / "bank.csv")
    report = report_on(frame, ["ignore", "incorrect"], {"fixed_items": bank}, omitted=9)
    [(_, cell)] = files.table_rows(report, "The mean of all persons, against Ignored")
    change, error = files.numbers(cell)
    assert change < -3 * error < 0
    assert "own total SD" not in body(report) and "compare_groups" in files.element(report, "script")


def test_a_model_of_ones_own_is_reported_and_its_script_fits_it_again(tmp_path, monkeypatch):
    own = replace(irtcore.models.catalogue.CATALOGUE["between"], name="mine", label="My model")
    frame, models = files.scored_test(), {"plain": ("ignore", {"slopes": "free"}), "Own": own}
    report = report_on(frame, models, group="land", omitted=9)
    assert [row[0].strip() for row in files.table_rows(report, "Models")] == ["plain", "Own"]
    assert "models" not in files.element(report, "coding")
    (tmp_path / NAME).write_bytes(files.as_csv(frame))
    monkeypatch.chdir(tmp_path)
    exec(files.element(report, "script").split("curve =")[0], ran := {})
    assert ran["comparison"]["Own"].model == own and ran["comparison"]["plain"].options == {"slopes": "free"}
    for item, *cells in files.table_rows(report, "Item difficulties"):
        assert files.numbers(" ".join(cells)) == pytest.approx(
            list(ran["comparison"].items.loc[item]), abs=6e-3
        )


def test_one_report_at_a_time_has_a_drawing_process_which_ends_with_it(monkeypatch):
    monkeypatch.setattr(drawing, "n_cores", lambda: 2)
    for _ in range(2):
        with suppress(irtcore.Cancelled), drawing.drawing_process() as first:
            worker = psutil.Process(first.submit(os.getpid).result())
            with drawing.drawing_process() as second:
                assert second is None
            raise irtcore.Cancelled
        assert not worker.is_running()
