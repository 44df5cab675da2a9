"""The report's sections on the page, and the coding's tables, whose cells the page fills with controls."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from markupsafe import Markup

from irt_explorer.plots.chart import chart
from irt_explorer.report import section
from irt_explorer.report.account import CodeRow, ColumnRow
from irt_explorer.report.markup import block_html, section_html
from irt_explorer.ui.markup import Content, joined, tag, text
from irt_explorer.ui.tables import table, table_row


def rendered(shown: section.Section) -> Markup:
    return section_html(
        shown, lambda one: chart(one.plot, one.series, legend=one.legend, message=one.message)
    )


def bullets(title: str, sentences: Iterable[str]) -> Markup | None:
    listed = section.bullets(title, sentences)
    return block_html(listed) if listed else None


def titled(title: str, *children: Content, help: Content = None) -> Markup:
    return tag("div", tag("h3", title), children, help and text(help, muted=True), class_="titled")


def more_rows(total: int, shown: int) -> Markup | None:
    return text(f"The first {shown:,} of {total:,} rows are shown.", muted=True) if total > shown else None


def column_table(
    columns: Sequence[ColumnRow],
    cells: Mapping[str, Callable[[ColumnRow], Content]],
    name: Callable[[ColumnRow], Content],
) -> Markup:
    def values(column: ColumnRow) -> Content:
        return [tag("span", column.values, class_="values"), column.reason and tag("small", column.reason)]

    rows = [
        table_row(name(one), [joined(cell(one)) for cell in (values, *cells.values())]) for one in columns
    ]
    return table("Columns", ["Column", "Values", *cells], rows, name="columns")


def code_table(codes: Sequence[CodeRow], meaning: Callable[[CodeRow], Content]) -> Markup:
    rows = [table_row(code.shown, [code.count, len(code.items), joined(meaning(code))]) for code in codes]
    return table("Codes", ["Code", "Cells", "Items", "Meaning"], rows, name="codes")
