"""Walking the lessons as a student does, live and in the exported course."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from irt_explorer.cli import app
from irt_explorer.lessons.library import bundled_lessons
from irt_explorer.lessons.numbers import numbers_of
from irt_explorer.lessons.stages import picture_of, staged
from tests.browser.driver import Dashboard, serving
from tests.lessons.samples import QUICK, SMALL, edited, saved

LESSONS = bundled_lessons()
PHONE = {"size": (390, 844), "context": {"has_touch": True, "is_mobile": True}}
SEEN = """guide => {
  const under = (root) => [...root.querySelectorAll("*")].flatMap((one) =>
    [one, ...(one.shadowRoot ? under(one.shadowRoot) : [])])
  const [step, results] = [guide.getRootNode().host, guide.getRootNode().host.getRootNode().host]
  const all = (selector) => under(step.shadowRoot).filter((one) => one.matches(selector))
  const top = results.shadowRoot.querySelector(".way").getBoundingClientRect().bottom
  const inView = (one) => {
    const box = one.getBoundingClientRect()
    return box.height > 0 && box.top >= top - 1 && box.bottom <= innerHeight && box.right <= innerWidth
  }
  return {
    question: all(".asked, div.question").map(inView),
    explained: all(".explained, .past").map(inView),
    numbers: all(":is(.set-up:not(.past), .explained, div.question) .live").map((one) => one.textContent),
    notes: all(".lesson .note, .overlay:not(:empty)").map((one) => one.textContent),
    charts: all("[data-chart]").map((one) => [one.dataset.chart, inView(one)]),
    wide: results.scrollWidth > results.clientWidth,
  }
}"""


def check_scene(d, scene, words, phone):
    """The page shows the numbers that a separate computation gives, and has no caveat about its claims."""
    found, numbers = d.section("guide").evaluate(SEEN), numbers_of(scene, words.names)
    assert found["numbers"] == [blank.filled(numbers) for blank in words.blanks]
    assert (found["question"], found["notes"], found["wide"]) == ([True], [], False)
    assert all(name.startswith(picture_of(scene)) and (phone or seen) for name, seen in found["charts"])
    assert phone or all(found["explained"])


def solve(d, exercise):
    state = staged(exercise.scene)
    for name, value in exercise.solution.items():
        parameter = state.param[name]
        d.type(parameter.label, value * 100 if parameter.metadata.get("percent") else value)
    if exercise.number:
        d.type("Your answer", f"{exercise.number.value(numbers_of(exercise.scene, exercise.names)):.2f}")


@pytest.mark.parametrize("phone", [False, True], ids=["laptop", "phone"])
@pytest.mark.parametrize("count", [2, pytest.param(len(LESSONS), marks=pytest.mark.long)])
def test_the_lessons_can_be_walked_and_solved(dashboard, phone, count):
    d = dashboard("lessons", **PHONE if phone else {})

    def press(target):
        target.tap() if phone else target.click()
        d.wait()

    def button(name):
        return d.page.locator("button").get_by_text(name, exact=True)

    press(d.page.get_by_role("link", name=next(iter(LESSONS.values())).title))
    for name, lesson in list(LESSONS.items())[:count]:
        for step in lesson.steps:
            check_scene(d, step.before, step.text, phone)
            press(d.page.locator(".options button").nth(step.answer))
            check_scene(d, step.scene, step.explanation, phone)
            if phone:  # Down to the picture, as a reader does.
                d.page.locator(".results").evaluate("one => one.scrollTo(0, 9999)")
            press(button("Next"))
        check_scene(d, lesson.exercise.scene, lesson.exercise.text, phone)
        press(button("Check"))
        assert d.page.locator(".verdict .warning").count() == 1
        solve(d, lesson.exercise)
        if not lesson.exercise.number:  # Enter has checked a typed answer.
            press(button("Check"))
        assert d.page.locator(".verdict .good").inner_text().startswith("Right.")
        press(button("Finish" if name == list(LESSONS)[-1] else "Next lesson"))
    if count < len(LESSONS):
        assert list(LESSONS)[count] in d.page.url
        return
    done = [
        f"{len(one.steps)} of {len(one.steps)} predictions right, exercise solved" for one in LESSONS.values()
    ]
    assert d.page.locator(".done").all_inner_texts() == done


def test_back_returns_and_a_reload_keeps_the_predictions(dashboard):
    d = dashboard("lessons")
    d.page.get_by_role("link", name="A response style is a threshold shift").click()
    d.wait().press("All four move to the left").press("Next")
    for shown in ("It now takes less of an opinion", "We turn to questionnaires", "Predict, then look"):
        d.page.go_back()
        assert shown in d.wait().text()
    d.page.go_forward()
    assert "We turn to questionnaires" in d.wait().text()
    d.wait().press("Step 3").page.reload()
    d.page.get_by_role("heading", name="Acquiescence").wait_for()
    d.page.goto(d.page.url.partition("&")[0])
    d.page.get_by_text("0 of 1 prediction right, now at step 3").wait_for()
    assert d.wait().violations() == []
    d.page.get_by_role("link", name="A response style is a threshold shift").click()
    assert "Some people tend to agree" in d.wait().text("guide")


def test_a_step_and_the_glossary_are_accessible(dashboard):
    d = dashboard("lessons", lesson="09-threshold-shifts", context={"color_scheme": "dark"})
    d.press("All four move to the left").slide("Extreme responding", -1)
    assert "no longer holds" in d.text("guide")
    assert d.violations() == []
    assert d.press("Glossary").page.locator("math").first.bounding_box()["height"] > 5
    d.type("Find a term", "acquiescence")
    assert "A liking for agreeing" in d.text() and "Rasch" not in d.text()
    assert d.violations() == []
    assert d.press("Back to the lesson").value("Extreme responding") == -1


def test_serve_offers_an_instructors_lessons_as_text(dashboard, tmp_path):
    markup = "<img src=x> & <b>bold</b>"
    saved(tmp_path, edited("A tenth is skipped", markup))
    saved(tmp_path, edited("answer = 2", "answer = 3"), "broken.toml")
    with serving("--lessons", tmp_path) as server:
        d = dashboard(url=f"{server.url}?page=lessons")
        assert "broken.toml: step 1, answer:" in d.text()
        d.page.get_by_role("link", name="Skipping and the pass mark").click()
        assert d.wait().page.locator(".lesson h3").inner_text() == markup
        assert not server.new_errors()
        d.close()


def test_the_exported_course_works_from_files_with_no_network(browser, tmp_path):
    saved(tmp_path, SMALL.replace("answer = 2", 'answer = 2\nlook = "difficulty-ignore"'), "a.toml")
    saved(tmp_path, QUICK, "b.toml")
    arguments = ["export", str(tmp_path / "site"), "--lessons", str(tmp_path), "--no-bundled"]
    with ThreadPoolExecutor() as other:  # Playwright's event loop is running in this thread.
        assert other.submit(CliRunner().invoke, app, arguments).result().exit_code == 0
    d = Dashboard(browser, (tmp_path / "site" / "index.html").as_uri(), offline=True).wait()
    page, heights = (
        d.page,
        "Bokeh.documents.at(-1).roots()[0].renderers.flatMap((one) => [...one.data_source.data.y ?? []])",
    )
    page.get_by_role("link", name="Skipping and the pass mark").click()
    step, exercise = page.get_by_role("region", name="Step 1"), page.get_by_role("region", name="Exercise")
    assert "They look" not in d.wait().text()
    d.press("Easier")
    told, drawn = step.locator(".explained").inner_text(), page.evaluate(heights)
    step.get_by_role("slider").fill("5")
    d.wait()
    assert step.locator("output").inner_text() == "50%"
    assert step.locator(".explained").inner_text() != told and sum(page.evaluate(heights)) > sum(drawn)
    assert "Not yet." in d.press("Check").text()
    exercise.get_by_role("slider").fill("8")
    assert "Right. That took" in d.wait().press("Check").text()
    assert d.problems == []
    assert d.violations() == []
    d.problems.clear()  # axe asks for the style sheet by script, which file:// forbids.

    page.reload()
    assert "Your prediction" in d.wait().text()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert "the items look" in d.text() and not {"happens", "prediction", "logits."} & {*d.text().split()}
    assert step.locator(".printed").is_visible()
    page.emulate_media(media="screen")

    page.get_by_role("link", name="Next lesson").click()
    page.wait_for_url("**/own-b.html")
    assert "Not yet." in d.wait().type("Your answer", "2,0").text()
    assert "The solution. It is 2,000" in d.press("Show the solution").text()
    assert "Right." in d.type("Your answer", "2,000").text()
    page.get_by_role("link", name="Finish").click()
    page.get_by_text("Solution shown").wait_for()
    assert page.locator(".done").all_inner_texts() == [
        "0 of 1 prediction right, exercise solved",
        "Solution shown",
    ]
    assert d.problems == []
    d.close()
