"""Planning on the page, from a bank or from answers, and the tab on omissions."""

import contextlib
import html
import io
import shutil

from irt_explorer.pages.your_data.opening import BANK
from irt_explorer.pages.your_data.planning import EXAMPLE_BANK
from irt_explorer.resources import asset
from tests.your_data.user import User

QUICK = {"plan_samples": 2, "plan_treatments": ["incorrect"]}


def test_the_planners_walk_through_on_the_page(tmp_path, monkeypatch):
    user = User()
    user.call(user.page.state.param.update, QUICK | {"plan_n_persons": 200})
    user.press("Plan from a simulated bank")
    user.enter("Pass mark", 20)
    user.wait(background=True)
    found = user.page.result("plan").current
    assert found.sentence(0.8) in user.text() and "at 20 of 36 points" in user.text()
    assert "multiplied by 1.7" in user.text()

    user.enter("Time allowed", 0.6)
    assert user.page.result("plan").current is found and found.sentence(0.6) in user.text()
    drawn = user.chart("false-fail").table().query("series == 'Scored wrong (IAS)'")
    assert set(drawn["Share of all persons"]) == set(found.table.xs("incorrect", level="model")["false_fail"])
    report = html.unescape(user.download("The plan as a report")[1].decode())
    assert found.sentence(0.6) in report and "These data are simulated" in report

    monkeypatch.chdir(tmp_path)
    shutil.copy(asset("examples", "item_bank.csv"), EXAMPLE_BANK)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(user.page.script().replace("plan.run()", "plan.run(workers=1)"), {})
    assert found.sentence(0.6) in printed.getvalue()

    user.enter("What changes", "omitted")
    user.wait(background=True)
    assert "With 15% of the items omitted" in user.text()
    user.press("Close")
    user.give(BANK, "mine.csv", b"item,difficulty,c\na,0,0.2\nb,1,0.2\n")
    assert "If it means guessing, rename it" in user.text()


def test_a_file_is_planned_for_and_its_omissions_are_compared():
    user = User(example="booklet_test", tab="omissions")
    assert "The share omitted differs by group" in user.text()
    user.enter("Sets of items", "early = I0*; late = I3*")
    assert "differs by set of items" in user.text() and "(early) to" in user.text()
    user.enter("Sets of items", "early = X*")
    assert "There is no item 'X*'" in " ".join(user.visit.notices) and "(early) to" in user.text()

    user.set(tab="planning", **QUICK)
    user.wait(background=True)
    assert "With 80% of the present time" in user.text() and "estimated from the answers" in user.text()
    compile(user.page.script(), "script", "exec")
