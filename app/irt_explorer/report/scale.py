"""The results on the reporting scale: for everyone, by group, and by how much a person left unanswered."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from irt_explorer import plots
from irt_explorer.plots.palette import label_of, model_styles
from irt_explorer.report.section import Remark, Section, labelled
from irt_explorer.tables import Entry, Shown, TableView, number, percent, with_error
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.on_scale import ScaleResults, on_scale
from irtcore.comparing.pairing import EVERYONE
from irtcore.comparing.person_changes import omission_bands
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.errors import DataError

_DEFAULTS = {"test": (500, 100), "rating": (0, 1)}


def typed_scale(scale: str, cuts: str, kind: str) -> ReportingScale:
    """Return the scale typed as "500,100" with cuts as "400,550". Empty, it is the usual one."""

    def numbers(text: str, wanted: str) -> list[float]:
        try:
            return [float(part) for part in text.replace(",", " ").replace("−", "-").split()]
        except ValueError:
            raise DataError(f"{wanted}, not {text}.") from None

    wanted = "The reporting scale takes a mean and an SD, as in 500,100"
    given = numbers(scale, wanted) or _DEFAULTS[kind]
    if len(given) != 2:
        raise DataError(f"{wanted}, not {scale}.")
    return ReportingScale(given[0], given[1], (*numbers(cuts, "The cuts are numbers, as in 400,550"),))


def scaled(
    comparison: Comparison, reference: str, dimension: str | None, scale: ReportingScale, **options: Any
) -> ScaleResults:
    """Return the results under the models' labels."""
    chosen = {"reference": label_of(reference), "dimension": dimension, **options}
    return on_scale(labelled(comparison), scale.mean, scale.sd, scale.cuts, **chosen)


def scale_section(
    comparison: Comparison,
    reference: str,
    dimension: str | None,
    scale: ReportingScale,
    progress: Callable[..., None],
) -> Section:
    results = scaled(comparison, reference, dimension, scale, progress=progress)
    several, moves = len(results.fits) > 1, results.shared_scale or len(comparison.groups) > 1
    return Section.of(
        results.case,
        [
            plots.scale_changes.chart(results) if several and moves else None,
            plots.omission_changes.chart(results) if omission_table(results) else None,
        ],
        *reporting_tables(results),
        Remark(" ".join([results.method, *results.notes]), boxed=True),
    )


def reporting_tables(results: ScaleResults) -> list[TableView]:
    """Return the means, the shares above cuts, who moves, and the SDs and percentiles."""
    unit, digits = results.scale.unit, results.scale.digits
    cuts = {name: f"Above {cut:g}" for name, cut in results.scale.above.items()}
    spread = {"sd": "SD"} | {f"p{one:g}": f"Percentile {one:g}" for one in results.percentiles}
    note = "From the persons' posteriors. Changes are in percentage points."
    tables = [
        _by_group(results, f"Means in {unit}", {"mean": "Mean"}, digits),
        _by_group(results, "Percent above each cut", cuts, 1, 100, note) if cuts else None,
        omission_table(results),
        _level_table(results),
        *(
            replace(_by_group(results, f"{heading} in {unit}", {name: heading}, digits), folded=True)
            for name, heading in spread.items()
        ),
    ]
    return list(filter(None, tables))


def group_name(group: object) -> str:
    return "All persons" if group == EVERYONE else str(group)


def _by_group(
    results: ScaleResults, title: str, names: Mapping[str, str], digits: int, times: int = 1, note: str = ""
) -> TableView:
    styles, values, several = (
        model_styles(results.fits),
        results.table.to_dict("index"),
        len(results.fits) > 1,
    )

    def cells(model: str, row: Mapping[Any, float], name: str) -> list[Shown]:
        change = "change" if name == "mean" else f"{name}_change"
        moved = with_error(times * row[change], times * row[f"{change}_se"], digits, sign=True)
        own = with_error(times * row[name], times * row[f"{name}_se"], digits)
        return [own, *["" if model == results.reference else moved] * several]

    rows: list[list[Shown]] = [
        [
            group_name(group),
            Entry.of(style),
            *(cell for name in names for cell in cells(model, values[model, group], name)),
        ]
        for group in results.table.index.unique("group")
        for model, style in styles.items()
    ]
    headings = [one for name in names.values() for one in (f"{name} (SE)", *["Change (paired SE)"] * several)]
    return TableView(f"{title} on the reporting scale", ["Group", "Model", *headings], rows, note, n_words=2)


def _moves(results: ScaleResults, title: str, heading: str, table: Any) -> TableView:
    styles, ways = model_styles(results.fits), ("up", "down") if results.scale.cuts else ()
    rows: list[list[Shown]] = [
        [
            group_name(name),
            Entry.of(styles[model]),
            number(row["n"], 0),
            percent(row["share"]),
            with_error(row["change"], row["change_se"], results.scale.digits, sign=True),
            *(number(100 * row[way], 1) for way in ways),
        ]
        for (model, name), row in table.to_dict("index").items()
    ]
    levels = [f"A level {way}, %" for way in ways]
    headings = [heading, "Model", "Persons", "Share", f"Mean change in {results.scale.unit} (SE)", *levels]
    note = f"Of the persons' own EAP scores, from those under {results.reference}. The errors are paired."
    return TableView(title, headings, rows, note, n_words=2)


def omission_table(results: ScaleResults) -> TableView | None:
    if len(results.fits) < 2 or omission_bands(results.fits[results.reference].data).nunique() < 2:
        return None
    return _moves(results, "Change by the share of items unanswered", "Unanswered", results.by_omission)


def _level_table(results: ScaleResults) -> TableView | None:
    if len(results.fits) < 2 or not results.scale.cuts:
        return None
    return _moves(results, "Who changes level", "Group", results.by_group)
