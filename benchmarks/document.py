"""docs/performance.md, written from the saved rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from benchmarks.clock import ENOUGH_SECONDS, MOST_RUNS
from benchmarks.rows import Record, Row, Timing
from benchmarks.sections import SECTIONS
from benchmarks.targets import LEADING, TARGETS, Target
from validation.markdown import document, number, table

BEGIN, END = "<!-- Kept when this page is written anew: begin -->", "<!-- Kept: end -->"

_COMMAND = """
    pip install -e ".[dev,benchmark]"
    python -m benchmarks [--real FOLDER] [--released FOLDER] [--rscript PATH] [--only SECTION ...]

Run it from the checkout's root, on Linux, with Chromium and with R's TAM, mirt, sirt, OpenMx, jsonlite and
sfsmisc, without which TAM fails above two dimensions. It writes this page. `--only` runs some sections and
replaces just those; the others come from `benchmarks/results`. {extra} are slow and run only when named.
"""

_METHOD = f"""
- **A fit** is timed from a cold start on a DataFrame to its estimates and EAP scores, reading and input
  checks included. The log-likelihood shown comes from a finer pass, which is timed on its own.
- **Peers** run on one thread, as we do, and are timed inside their process, on answers already recoded, to
  estimates and EAP scores. They have their default settings, except that TAM takes `snodes = 2000` above
  two dimensions and PyPI mirt leaves out its standard errors. Their defaults often stop short of the
  optimum, and above two dimensions their log-likelihoods are rough.
- **Reports and the errors of a comparison** use both cores.
- **A ratio** is the fastest peer's time over ours. Every peer that has the model ready made is tried. Where
  none has it, the nearest model is named.
- **A peer is stopped** at a time limit, or once it is slower than one that has finished. Its time is then
  shown as "> limit", and a ratio that rests on it as "more than". A row is undecided if that leaves its
  target open, or if every peer failed. `--patience` multiplies the limits.
- **Quick work is repeated** for {ENOUGH_SECONDS} s, up to {MOST_RUNS} times, and the median is shown.
  Slower work runs once. Rows of the same model in other coordinates share one fit of each peer.
"""


def _figure(value: float) -> str:
    return (
        f"{value:,.0f}" if value >= 99.5 else f"{value:#.2g}".rstrip(".") if value < 9.95 else f"{value:.1f}"
    )


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{_figure(1000 * seconds)} ms" if seconds < 0.9995 else f"{_figure(seconds)} s"


def _ratio(value: float, is_bound: bool = False) -> str:
    return f"{'more than ' * is_bound}{_figure(value)}×"


def _megabytes(value: float | None) -> str:
    return "" if value is None else f"{_figure(value)} MB"


def _loglik(value: float | None) -> str:
    return "" if value is None else number(value, 2)


def _timing(timing: Timing) -> str:
    if timing.seconds is None:
        return f"{timing.peer} failed"
    return f"{timing.peer} {'> ' * timing.stopped}{duration(timing.seconds)}"


def _measured(target: Target, row: Row) -> str:
    value = target.value(row)
    if value is None:
        return "no peer's time"
    shown = {"seconds": duration, "megabytes": _megabytes}
    return shown[target.measure](value) if target.measure in shown else _ratio(value, target.is_bound(row))


def _ratio_cell(row: Row) -> str:
    fastest = row.fastest()
    return _ratio(fastest.seconds / row.seconds, fastest.stopped) if fastest and row.seconds else ""


def _peer_loglik(row: Row) -> str:
    finished = [timing for timing in row.peers if timing.loglik is not None]
    first = min(finished, key=lambda timing: timing.seconds, default=None)
    return "" if first is None else _loglik(first.loglik) + f" ({first.peer})" * (first != row.fastest())


def _notes(row: Row) -> str:
    verdicts = {key: TARGETS[key].verdict(row) for key in row.targets}
    notes = [f"**{v.capitalize()}:** {TARGETS[key].wording}" for key, v in verdicts.items() if v != "met"]
    return ". ".join(filter(None, [row.nearest and f"Nearest model: {row.nearest}", row.note, *notes]))


_COLUMNS: Mapping[str, Callable[[Row], str]] = {
    "Work": lambda row: row.work,
    "Input": lambda row: row.input,
    "Ours": lambda row: duration(row.seconds),
    "Memory": lambda row: _megabytes(row.megabytes),
    "Fastest peer": lambda row: _timing(row.fastest()) if row.fastest() else "",
    "Ratio": _ratio_cell,
    "Factor": lambda row: "" if row.figure is None else _ratio(row.figure),
    "Our log-lik.": lambda row: _loglik(row.loglik),
    "Peer's log-lik.": _peer_loglik,
    "Other peers": lambda row: ", ".join(_timing(one) for one in row.peers if one != row.fastest()),
    "Notes": _notes,
}


def line(row: Row) -> str:
    """Return a row as the terminal shows it, with the peers' errors."""
    cells = [*(cell(row) for cell in _COLUMNS.values()), *(timing.error for timing in row.peers)]
    return " | ".join(filter(None, cells))


def _rows_table(rows: Sequence[Row]) -> str:
    columns = {name: [cell(row).replace("|", r"\|") for row in rows] for name, cell in _COLUMNS.items()}
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    return table(list(filled), zip(*filled.values(), strict=True))


def _wide_table(rows: Sequence[Row]) -> str:
    works, inputs = dict.fromkeys(row.work for row in rows), dict.fromkeys(row.input for row in rows)
    cells = {(row.input, row.work): duration(row.seconds) for row in rows}
    return table(
        ["Fit", *works], ([name, *(cells.get((name, work), "") for work in works)] for name in inputs)
    )


def _target_line(target: Target, rows: Sequence[Row]) -> list[str]:
    if not rows:
        return [target.work, target.wording, "", "not run"]
    ordered = sorted((row for row in rows if target.value(row) is not None), key=target.value)
    ends = [_measured(target, row) for row in ordered[:1] + ordered[1:][-1:]]
    counts = Counter(target.verdict(row) for row in rows)
    words = {"met": "met", "missed": "**missed**", "undecided": "undecided"}
    several = len(rows) > 1
    verdict = ", ".join(f"{f'{counts[v]} ' * several}{word}" for v, word in words.items() if counts[v])
    return [target.work, target.wording, (" and " if len(ordered) == 2 else " to ").join(ends), verdict]


def _targets(rows: Sequence[Row], keys: Iterable[str]) -> str:
    lines = [_target_line(TARGETS[key], [row for row in rows if key in row.targets]) for key in keys]
    return table(["Work", "Target", "Measured", "Verdict"], lines)


def _misses(rows: Sequence[Row]) -> str:
    short = [
        [row.work, row.input, target.wording, _measured(target, row), target.verdict(row)]
        for key, target in TARGETS.items()
        for row in rows
        if key in row.targets and target.verdict(row) != "met"
    ]
    columns = ["Work", "Input", "Target", "Measured", "Verdict"]
    return document("## Rows that fall short", table(columns, short)) if short else ""


def _section(name: str, record: Record, common: Mapping[str, str]) -> str:
    section = SECTIONS[name]
    own = [f"{fact}: {value}." for fact, value in record.setting.items() if common.get(fact) != value]
    unfinished = "**This section did not finish.**" if record.seconds is None else ""
    about = " ".join(filter(None, [f"Section `{name}`.", section.about, *own, unfinished]))
    rows = record.rows and (_wide_table if section.wide else _rows_table)(record.rows)
    return document(f"### {section.title}", about, rows)


def page(records: Mapping[str, Record], earlier: str) -> str:
    """Return the page, with the marked prose of the earlier one."""
    kept = re.search(f"{re.escape(BEGIN)}.*?{re.escape(END)}", earlier, re.DOTALL)
    settings = Counter(tuple(record.setting.items()) for record in records.values())
    common = dict(settings.most_common(1)[0][0])
    extra = ", ".join(f"`{name}`" for name, section in SECTIONS.items() if not section.by_default)
    rows = [row for record in records.values() for row in record.rows]
    return document(
        "# Performance",
        "Each feature is timed side by side with its peers, in one run. Sections were run on machines of "
        "different speed, so compare times only within a section. These are the main results.",
        _targets(rows, LEADING),
        "## The other targets",
        _targets(rows, (key for key in TARGETS if key not in LEADING)),
        _misses(rows),
        kept[0] if kept else f"{BEGIN}\n{END}",
        "## Method",
        _COMMAND.format(extra=f"The sections {extra}"),
        "\n".join(f"- **{fact}:** {value}" for fact, value in common.items()),
        _METHOD,
        "## Measurements",
        *(_section(name, record, common) for name, record in records.items()),
    )
