"""The targets of the whole analysis once more, through the command line and the Your data page."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import irtcore
from benchmarks import inputs, reports
from benchmarks.analysis import RELEASED, against
from benchmarks.clock import timed
from benchmarks.commands import run_compare, saved
from benchmarks.fits import Bench
from benchmarks.inputs import Input
from benchmarks.pages.own_file import CURVES, ITEMS, REPORT, timed_on_page
from benchmarks.rows import Row, Timing


def rows(bench: Bench) -> Iterator[Row]:
    def command(input: Input, work: str = "Command: five treatments", *flags: object) -> Row:
        return run_compare(work, input.label, saved(bench.pool.folder, input), *flags)

    def page(tab: str) -> Callable[[Input], Row]:
        return lambda input: _on_page(bench, f"Page: the tab {tab}", input, tab)

    groups = [inputs.in_groups(n, bench.seed) for n in (4, 80)]
    for run in (command, page("Groups")):
        yield (few := run(groups[0]))
        yield against(run(groups[1]), few, "Against 4 groups", "groups")
    banks = [inputs.sparse_bank(n, bench.seed) for n in (200, 2000)]
    for run in (page("Comparison"), command):
        yield (few := run(banks[0]))
        yield against(run(banks[1]), few, "Against 200 items", "items")
    seconds, _ = timed(irtcore.compare, lambda: banks[1].data, bench.pool.cpu)
    yield (fits := Row(work="Library: five treatments", input=banks[1].label, seconds=seconds))
    for errors in (
        command(banks[1], "Command: all results, with the items' errors", "--out", bench.pool.folder / "out"),
        _on_page(bench, "Page: the items' file, with their errors", banks[1], ITEMS),
    ):
        yield against(errors, fits, "Against the five fits", "item-errors")

    for input in [
        inputs.booklet_test(3000, bench.seed),
        *(inputs.real_files(bench.real)[:1] if bench.real else ()),
    ]:
        whole = _beside(bench, "Page: the tab Sensitivity", input, "Sensitivity", False, "sensitivity-page")
        yield whole
        if len(input.data.group_sizes) > 1:
            curves = _on_page(bench, "Page: its curves, before their standard errors", input, CURVES)
            yield replace(curves, peers=whole.peers, targets=whole.targets)
    for work, input, free in reports.cases(bench):
        yield _beside(bench, f"Page: the report. {work}", input, REPORT, free, "reports-page")


def _on_page(bench: Bench, work: str, input: Input, goal: str, free: bool = False) -> Row:
    return replace(timed_on_page(saved(bench.pool.folder, input), goal, free), work=work, input=input.label)


def _beside(bench: Bench, work: str, input: Input, goal: str, free: bool, target: str) -> Row:
    row = replace(_on_page(bench, work, input, goal, free), targets=(target,))
    if not bench.released:
        return row
    released = timed_on_page(saved(bench.pool.folder, input), goal, free, bench.released)
    return replace(row, peers=(Timing(RELEASED, released.seconds),))
