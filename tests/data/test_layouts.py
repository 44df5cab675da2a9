"""Tables with more than a header and persons, recognised by their structure and not by a platform's words."""

import numpy as np
import pandas as pd
import pytest

from irtcore import DataError
from irtcore.data.files.source import Upload, load_table
from tests.data.samples import answers, read_text

SCORES = answers(60, 8).astype(int)
RATINGS = answers(60, 8, n_categories=5).astype(int) + 1
STATEMENTS = [f"Ich mag Sache {letter}" for letter in "ABCDEFGH"]


def text_of(*rows):
    padded = [[*row, *[""] * (max(map(len, rows)) - len(row))] for row in rows]
    return pd.DataFrame(padded, dtype=object).to_csv(index=False, header=False)


def persons(frame):
    return [[f"p{i}", *row] for i, row in enumerate(frame.to_numpy().tolist())]


def table_of(*rows):
    return load_table(Upload("file", text_of(*rows).encode()))


@pytest.mark.parametrize("worded", [False, True])
@pytest.mark.parametrize("n_others", [1, 8, 30])
def test_a_second_header_row_names_the_parts_of_a_question(n_others, worded):
    others = [f"Angabe {i}" for i in range(n_others)]
    words = dict(enumerate(["nie", "selten", "manchmal", "oft", "immer"], 1))
    frame = RATINGS.map(words.get) if worded else RATINGS
    rows = [[f"{name}-{i}" for name in others] + row for i, row in enumerate(frame.to_numpy().tolist())]
    table = table_of(["Export"], [*others, "Wie sehr?"], [""] * n_others + STATEMENTS, *rows)
    assert (table.names, table.n_rows) == ([*others, *STATEMENTS], 60)


def test_parts_that_repeat_are_named_with_their_question():
    upper = ["Person", "Sex", "At home", "", "", "", "At work", "", "", ""]
    lower = ["", "Response", *STATEMENTS[:4] * 2]
    table = table_of(upper, lower, *persons(RATINGS.assign(sex=[1, 2] * 30)[["sex", *RATINGS]]))
    assert table.names[:3] == ["Person", "Sex", "At home: Ich mag Sache A"]
    assert (table.names[-1], table.n_rows) == ("At work: Ich mag Sache D", 60)


@pytest.mark.parametrize(
    "labels", [[["Kennung", *STATEMENTS]], [["", *["Response"] * 8]], [["", *STATEMENTS], ["", *"stuvwxyz"]]]
)
def test_rows_of_labels_below_the_names_are_skipped(labels):
    data = read_text(text_of(["id", *RATINGS], *labels, *persons(RATINGS)), id="id")
    assert data.items == tuple(RATINGS)
    np.testing.assert_array_equal(data.values, RATINGS - 1)


@pytest.mark.parametrize("first", [["absent"] * 8, ["-", "?"] * 4, ["NA"] * 8, [9] * 8, [""] * 8])
def test_a_first_person_with_no_answers_is_no_header(first):
    assert table_of(["id", *SCORES], ["late", *first], *persons(SCORES)).n_rows == 61


def test_a_row_of_maxima_is_no_person():
    assert table_of(["id", *SCORES], ["Points Possible", *[1] * 8], *persons(SCORES)).n_rows == 60


STATISTICS = {
    "means": [["Gesamtdurchschnitt", *SCORES.mean().round(2)]],
    "unnamed": [["", *SCORES.mean()]],
    "sums": [["richtig", *SCORES.sum()]],
    "percentages": [["gelöst", *(f"{share:.1%}" for share in SCORES.mean())]],
    "several": [[], ["M", *SCORES.mean()], ["SD", *SCORES.std()], ["N", *[60] * 8]],
    "by group": [["Group average", *SCORES[:30].mean()], ["Overall average", *SCORES.mean()]],
}


@pytest.mark.parametrize("rows", STATISTICS.values(), ids=STATISTICS)
def test_rows_of_statistics_are_skipped(rows):
    data = read_text(text_of(["id", *SCORES], *persons(SCORES), *rows), id="id")
    np.testing.assert_array_equal(data.values, SCORES)
    assert "totals" in " ".join(data.reading.layout)


@pytest.mark.parametrize("last", [[9] * 8, [96, 99, 98, 97] * 2, [0.5] * 8, [0.37, *[1] * 7]])
def test_a_last_person_with_odd_values_is_kept(last):
    assert table_of(["id", *SCORES], *persons(SCORES), ["last", *last]).n_rows == 61


def test_points_are_named_by_the_question_before_them():
    points = SCORES * [1, 2, 1, 1, 2, 1, 1, 1]
    header = ["id", *(cell for name in points for cell in (f"Frage {name}", points[name].max()))]
    rows = [[row[0], *(c for p in row[1:] for c in ("ja" if p else "nein", p))] for row in persons(points)]
    rows[3][1:3] = "", 0  # A skipped question earns no points, and is still no wrong answer.
    table = table_of(header, *rows)
    assert table.names == ["id", *(f"Frage {name}" for name in points)]
    expected = points.astype(str).to_numpy(copy=True)
    expected[3, 0] = ""
    np.testing.assert_array_equal(table.head(60).iloc[:, 1:], expected)


def test_answers_and_points_without_a_header_are_refused():
    with pytest.raises(DataError, match="names the columns"):
        table_of(*[["a", 1, "b", 1], ["c", 0, "b", 1], ["a", 1, "d", 0]] * 9)


@pytest.mark.parametrize("line", ["P{:03}  {}", "{:03}{}", "{1}", "{} 1 {}", "{},{}"])
@pytest.mark.parametrize("digits", ["01", "AC"])
def test_answers_side_by_side_are_said_to_need_separators(line, digits):
    lines = [
        line.format(i, "".join(digits[score] for score in row)) for i, row in enumerate(SCORES.to_numpy())
    ]
    with pytest.raises(DataError, match=r"side by side.*need separators"):
        read_text("\n".join(["id,answers", *lines] if "," in line else lines))


@pytest.mark.parametrize(
    "cells", [["1,3", "2", "1,2,4", ""], ["1,3", "2,4", "1", "2,3"], ["2, 10", "1,4", "3", "3"]]
)
def test_several_choices_are_no_decimal_number(cells):
    frame = RATINGS.assign(ticked=cells * 15)
    table = load_table(Upload("file", frame.to_csv(index=False).encode()))
    assert cells[0] in table.by_name["ticked"].counts
    assert table.by_name["ticked"].levels.several


def test_decimal_commas_in_quotes_are_still_numbers():
    frame = answers(n_categories=5) / 2
    data = read_text(frame.to_csv(index=False, decimal=","), recode={0.5: 1, 1: 2, 1.5: 3, 2: 4})
    np.testing.assert_array_equal(data.values, 2 * frame)
