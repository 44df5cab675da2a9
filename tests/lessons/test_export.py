"""The exported course, without a browser."""

import base64
import gzip
import html
import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from irt_explorer.cli import app
from irt_explorer.components.custom import Figure
from irt_explorer.course.positions import tracks_of
from irt_explorer.course.site import page_names
from irt_explorer.lessons.library import bundled_lessons, load_library
from irt_explorer.live.visit import ServerOptions
from irtcore.errors import DataError
from tests.app.visitor import Visitor
from tests.lessons.samples import QUICK, SMALL, edited, saved


def export(folder, lessons):
    return CliRunner().invoke(app, ["export", str(folder), "--lessons", str(lessons), "--no-bundled"])


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    lessons, folder = tmp_path_factory.mktemp("lessons"), tmp_path_factory.mktemp("course")
    saved(lessons, SMALL.replace("A tenth is skipped", "</script><b>A tenth"))
    result = export(folder, lessons)
    assert result.exit_code == 0, result.exception
    return lessons, folder, result.output


def test_recorded_positions_have_the_live_lesson_s_numbers_and_points(course):
    lessons, folder, _ = course
    data = json.loads(
        re.search('id="recorded">(.*?)</script>', (folder / "own-mine.html").read_text("utf-8"))[1]
    )
    pool, step = data["pool"], data["parts"][0]
    with Visitor("lessons", ServerOptions(lessons=lessons), lesson="own-mine", revealed=True) as v:
        assert len(step["shown"][0]) >= 10
        for position, shown in list(enumerate(step["shown"][0]))[::3]:
            v.enter("Share missing", int(shown.removesuffix("%")) / 100)
            frame = step["frames"][str(position)]
            told = words(pool[frame["slots"]["explained"]])
            assert told.partition("logits.")[0] in v.text("guide")
            assert ("no longer holds" in told) == ("no longer holds" in v.text("guide"))
            [block], [figure] = frame["picture"], v.all(Figure)
            recorded = [pool[one["y"]] for one in pool[block["layers"]].values() if "y" in one]
            arrays = [base64.b64decode(one["array"]["data"]) for one in recorded if isinstance(one, dict)]
            live = next(one for one in figure.chart.series if len(one.columns.get("y", ())) == 10)
            assert np.frombuffer(gzip.decompress(arrays[0]), "f4") == pytest.approx(
                live.columns["y"], abs=1e-5, nan_ok=True
            )


def test_the_files_name_each_other_and_nothing_else(course):
    _, folder, output = course
    assert "22 of 22 pictures" in output
    for page in folder.glob("*.html"):
        for target in re.findall('(?:href|src)="([^"#]+)"', page.read_text("utf-8")):
            assert target == "data:," or (folder / target).is_file()
    assert '<a href="own-mine.html">Skipping and the pass mark</a>' in (folder / "index.html").read_text(
        "utf-8"
    )
    assert "<b>A tenth" not in (folder / "own-mine.html").read_text("utf-8")


def test_the_key_has_the_answers(course):
    key = words((course[1] / "answer-key.html").read_text("utf-8"))
    assert "B. Harder They look harder" in key and "Set “Share missing” to 35%" in key


def test_only_its_own_files_are_replaced_or_removed(tmp_path):
    lessons, folder = tmp_path / "lessons", tmp_path / "site"
    lessons.mkdir()
    folder.mkdir()
    first = saved(lessons, QUICK, "first.toml")
    (folder / "index.html").write_text("mine")
    assert "which this program did not write" in str(export(folder, lessons).exception)
    assert [path.name for path in folder.iterdir()] == ["index.html"]
    (folder / "index.html").rename(folder / "notes.html")
    assert export(folder, lessons).exit_code == 0
    first.rename(lessons / "second.toml")
    assert export(folder, lessons).exit_code == 0
    assert [path.name for path in folder.glob("own-*")] == ["own-second.html"]
    assert (folder / "notes.html").read_text() == "mine"


def test_a_lesson_with_a_mistake_stops_the_export(tmp_path):
    saved(tmp_path, edited("answer = 2", "answer = 3"))
    error = export(tmp_path / "site", tmp_path).exception
    assert isinstance(error, DataError) and "mine.toml: step 1, answer" in str(error)
    assert not (tmp_path / "site").exists()


def test_no_two_lessons_share_a_page(tmp_path):
    for name in ("a b.toml", "a-b.toml", "урок.toml", "课.toml"):
        saved(tmp_path, QUICK, name)
    names = list(page_names(load_library(tmp_path)).values())
    assert len(set(names)) == len(names) == 16 and all(
        re.fullmatch(r"[a-z0-9-]+\.html", one) for one in names
    )


def test_every_bundled_exercise_can_be_solved_on_its_recorded_sliders():
    for lesson in bundled_lessons().values():
        tracks = {track.name: track.values for track in tracks_of(lesson.exercise)}
        assert len(tracks) <= 2
        assert all(value in tracks[name] for name, value in lesson.exercise.solution.items())
