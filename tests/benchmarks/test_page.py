"""The page says what the rows hold. Nothing is timed here."""

import pytest

from benchmarks import document, rows
from benchmarks.rows import Record, Row, Timing
from benchmarks.targets import TARGETS


def row(*peers, target="other"):
    return Row(work="`between`", input="a.csv", seconds=0.1, peers=peers, targets=(target,))


@pytest.mark.parametrize(
    ("peers", "verdict", "shown"),
    [
        ([Timing("TAM", 0.3), Timing("sirt", 0.4, stopped=True)], "met", "| 3.0× |"),
        ([Timing("TAM", 0.3), Timing("sirt", 0.15)], "missed", "| 1.5× |"),
        ([Timing("TAM", 0.3, stopped=True)], "met", "| more than 3.0× |"),
        ([Timing("TAM", 0.3), Timing("sirt", 0.15, stopped=True)], "undecided", "| more than 1.5× |"),
        ([Timing("TAM", 0.18), Timing("sirt", 0.15, stopped=True)], "missed", "| more than 1.5× |"),
        ([Timing("TAM", error="No memory")], "undecided", "TAM failed"),
    ],
)
def test_a_stopped_or_failed_peer_never_flatters_a_ratio(peers, verdict, shown):
    page = document.page({"usual": Record({}, [row(*peers)], 1)}, "")
    assert TARGETS["other"].verdict(row(*peers)) == verdict
    assert shown in page
    assert ("Rows that fall short" in page) == (verdict != "met")


def test_a_target_for_tam_looks_past_a_faster_peer():
    both = row(Timing("TAM", 0.6), Timing("PyPI mirt", 0.05))
    assert (TARGETS["one-tam"].verdict(both), TARGETS["one"].verdict(both)) == ("met", "missed")


def test_an_interrupted_section_keeps_its_rows_and_the_page_its_prose(tmp_path):
    measured = [row(Timing("TAM", 0.3, loglik=-1.5)), row()]
    saving = rows.save(tmp_path / "usual.jsonl", {"Hardware": "Two cores"}, measured)
    next(saving)
    record = rows.load(tmp_path / "usual.jsonl")
    assert record.rows == measured[:1]

    prose = f"{document.BEGIN}\nMost of it goes into \\exp.\n{document.END}"
    page = document.page({"usual": record}, f"Old table\n{prose}\nOld rows")
    assert prose in page and "Old" not in page and "did not finish" in page
    list(saving)
    assert "did not finish" not in document.page({"usual": rows.load(tmp_path / "usual.jsonl")}, page)
