"""A section as HTML. Plain text is escaped as it is put into `Markup`."""

from collections.abc import Callable

from markupsafe import Markup

from irt_explorer.plots.description import Chart
from irt_explorer.report.section import Block, Bullets, Remark, Section
from irt_explorer.tables import TableView


def block_html(block: TableView | Remark | Bullets) -> Markup:
    if isinstance(block, Remark):
        return Markup('<p class="{}">{}</p>').format("note" if block.boxed else "muted", block.text)
    if isinstance(block, Bullets):
        body = Markup("<ul>{}</ul>").format(Markup().join(map(Markup("<li>{}</li>").format, block.sentences)))
    else:
        body = block.html() + (block_html(Remark(block.footnote)) if block.footnote else "")
        if block.folded:
            return Markup('<details class="fold"><summary>{}</summary>{}</details>').format(block.title, body)
    return Markup('<div class="titled"><h3>{}</h3>{}</div>').format(block.title, body)


def section_html(section: Section, draw: Callable[[Chart], Markup]) -> Markup:
    """Return the sentence and the rows. `draw` gives the element in which a chart is to appear."""

    def shown(block: Block) -> Markup:
        return draw(block) if isinstance(block, Chart) else block_html(block)

    rows = (
        Markup('<div class="columns">{}</div>').format(Markup().join(map(shown, row))) for row in section.rows
    )
    return Markup('<p class="headline" data-name="headline">{}</p>').format(section.sentence) + Markup().join(
        rows
    )
