"""Walking the lessons as a student does."""

from irt_explorer.lessons.formulas import Blank
from irt_explorer.lessons.library import bundled_lessons
from irt_explorer.lessons.numbers import computed
from irt_explorer.lessons.stages import staged
from tests.browser.driver import serving
from tests.lessons.samples import edited, saved

LESSONS = bundled_lessons()
LAYOUT = """() => {
    const guide = document.getElementById("guide")
    const marked = [...document.querySelectorAll("[data-highlight]")]
    const box = marked[0]?.getBoundingClientRect()
    const frame = marked[0]?.closest("#main, #sidebar").getBoundingClientRect()
    const overlap = box && Math.min(box.bottom, frame.bottom) - Math.max(box.top, frame.top)
    return {
      names: marked.map((one) => one.dataset.name),
      seen: box && overlap / Math.min(box.height, frame.height),
      hidden: guide.scrollHeight - guide.clientHeight,
      numbers: [...guide.querySelectorAll(".told .live")].map((one) => one.textContent),
      notes: [...guide.querySelectorAll(".told .note")].map((one) => one.textContent),
    }
}"""


def check_scene(d, scene, words, claims):
    """The page shows the numbers that a separate computation gives, and the claims hold of those."""
    names = words.names.union(*(claim.names for claim in claims))
    numbers = computed(scene.page, staged(scene), names, seed=1)
    blanks = [piece for paragraph in words.paragraphs for piece in paragraph if isinstance(piece, Blank)]
    found = d.page.evaluate(LAYOUT)
    assert found["numbers"] == [blank.filled(numbers) for blank in blanks]
    assert [claim.source for claim in claims if not claim.holds(numbers)] == found["notes"] == []
    assert found["names"] == [scene.highlight]
    assert found["seen"] > 0.9, f"{scene.highlight} is out of view"
    assert found["hidden"] <= 0


def click(d, name):
    d.page.locator("#guide").get_by_role("button", name=name, exact=True).click()
    d.wait()


def solve(d, exercise):
    state = staged(exercise.scene)
    for name, value in exercise.solution.items():
        parameter = state.param[name]
        d.type(parameter.label, value * 100 if parameter.metadata.get("percent") else value)
    if exercise.number:
        value = exercise.number.value(computed(exercise.scene.page, state, exercise.names, seed=1))
        d.type("Your answer", f"{value:.2f}")


def test_every_lesson_can_be_walked_and_solved(dashboard):
    d = dashboard("lessons")
    d.page.get_by_role("link", name=next(iter(LESSONS.values())).title).click()
    d.wait()
    for name, lesson in LESSONS.items():
        assert lesson.title in d.text("guide")
        for step in lesson.steps:
            check_scene(d, step.before, step.text, step.premises)
            click(d, step.options[step.answer])
            check_scene(d, step.scene, step.explanation, step.claims)
            assert "As you predicted" in d.page.locator(".options .right").inner_text()
            click(d, "Next")
        check_scene(d, lesson.exercise.scene, lesson.exercise.text, ())
        click(d, "Check")
        assert d.page.locator(".verdict .warning").count() == 1
        solve(d, lesson.exercise)
        click(d, "Check")
        assert d.page.locator(".verdict .good").inner_text().startswith("Right.")
        click(d, "Finish" if name == list(LESSONS)[-1] else "Next lesson")
    assert d.text().count("predictions right, exercise solved") == len(LESSONS) == 9


def test_the_list_a_step_and_the_glossary_are_accessible(dashboard):
    d = dashboard("lessons", lesson="08-threshold-shifts")
    click(d, "All four move to the left")
    d.slide("Extreme responding", -1)
    assert "no longer holds" in d.text("guide")
    assert d.violations() == []
    click(d, "Glossary")
    assert d.page.locator("#main math").first.bounding_box()["height"] > 5
    d.type("Find a term", "acquiescence")
    assert "A liking for agreeing" in d.text() and "Rasch" not in d.text()
    assert d.violations() == []
    d.press("Back to the lesson")
    assert d.value("Extreme responding") == -1
    click(d, "All lessons")
    assert "0 of 1 prediction right" in d.text()
    assert d.violations() == []


def test_serve_offers_an_instructors_lessons_as_text(dashboard, tmp_path):
    markup = "<img src=x> & <b>bold</b>"
    saved(tmp_path, edited("A tenth is skipped", markup))
    saved(tmp_path, edited("answer = 2", "answer = 3"), "broken.toml")
    with serving("--lessons", tmp_path) as server:
        d = dashboard(url=f"{server.url}?page=lessons")
        assert "broken.toml: step 1, answer:" in d.text()
        d.page.get_by_role("link", name="Skipping and the pass mark").click()
        assert d.wait().page.locator(".told h3").inner_text() == markup
        assert not server.new_errors()
        d.close()
