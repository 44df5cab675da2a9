import subprocess
import sys

import holoviews as hv
import numpy as np
import pytest
from bokeh.document import Document
from bokeh.io.doc import patch_curdoc
from bokeh.models import HoverTool

from irt_explorer.plots import palette
from irt_explorer.plots.description import Chart
from irt_explorer.plots.elements import rendered
from irt_explorer.plots.palette import MODEL_STYLES, contrast, nth_style, on_dark
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import bars, cells, diagonal, labels, line, points, rule, segments

A, B = MODEL_STYLES["ignore"], MODEL_STYLES["incorrect"]
PLOT = Plot("means", "Means", Axis.of("Group", "XYZ"), Axis("Mean", -1, 1))
AT = np.arange(3)


def dodged():
    return Chart.of(
        PLOT,
        rule(y=0),
        diagonal(0, 1),
        labels(AT, 0.5, list("abc")),
        line(AT, [0.1, 0.2, 5], A, dodge=0.7),
        points(AT, [0.1, 0.2, 5], A, dodge=0.7, hover={"Persons": [7, 8, 9]}),
        segments(AT, [0, 0.1, 4], AT, [0.2, 0.3, 6], A, dodge=0.7),
    )


def test_the_table_holds_each_point_once_with_its_true_values():
    assert dodged().table().to_dict("list") == {
        "series": [A.label] * 3,
        "Group": ["X", "Y", "Z"],
        "Mean": [0.1, 0.2, 5],
        "Persons": [7, 8, 9],
        "Mean, from": [0, 0.1, 4],
        "Mean, to": [0.2, 0.3, 6],
    }


def test_stacked_bars_are_tabled_by_their_own_parts_and_marked_where_they_are_cut():
    chart = Chart.of(PLOT, bars(AT, [0.25, 0.5, 0.5], A), bars(AT, [0.5, 1, 3], B, bottom=[0.25, 0.5, 0.5]))
    assert chart.table()["Mean"].tolist() == [0.25, 0.5, 0.5, 0.25, 0.5, 2.5]
    [mark] = [one for one in chart.layers.values() if one.glyph == "Scatter"]
    assert mark.columns["x"].tolist() == [2] and 0.9 < mark.columns["y"][0] < 1
    assert mark.properties["fill_color"] != B.color
    [element] = [one for one in chart.holoviews() if isinstance(one, hv.Scatter)]
    assert element["Mean"].tolist() == [2.5]


def test_a_matrix_is_tabled_by_cell_and_drawn_with_its_first_row_at_the_bottom():
    plot = Plot("cells", "Cells", Axis("Item", 0.5, 2.5), Axis("Person", 0.5, 2.5))
    chart = Chart.of(plot, cells([[0, 1], [0, 0]], {0: A, 1: B}, x=["a", "b"]))
    assert chart.table().query("series == @B.label")[["Item", "Person"]].to_numpy().tolist() == [["b", 1]]
    cell = chart.holoviews().get(0).dframe().query("Item == 2 and Person == 1")
    assert bytes(cell[["R", "G", "B"]].iloc[0].tolist()).hex() == B.color[1:]


def test_the_figure_has_its_title_key_limits_and_the_true_values_to_hover_over():
    figure = hv.render(dodged().holoviews())
    assert (figure.title.text, figure.xaxis.axis_label, figure.yaxis.axis_label) == ("Means", "Group", "Mean")
    assert (figure.y_range.start, figure.y_range.end) == (-1, 1)
    assert [item.label.value for item in figure.legend.items] == [A.label]
    [hover] = [tool for tool in figure.select(HoverTool) if "Persons" in dict(tool.tooltips)][:1]
    source = hover.renderers[0].data_source.data
    told = {name: field.split("}")[0][2:] for name, field in hover.tooltips if name != "Series"}
    assert [source[field][-1] for field in told.values()] == ["Z", 5, 9]


def test_it_can_be_restyled_and_keeps_its_frame_when_overlaid():
    restyled = dodged().holoviews().opts(hv.opts.Curve(color="red")).opts(title="Mine", ylim=(-3, 3))
    figure = hv.render(restyled)
    assert figure.title.text == "Mine" and figure.y_range.end == 3
    assert {one.glyph.line_color for one in figure.renderers if type(one.glyph).__name__ == "Line"} == {"red"}
    overlaid = hv.render(dodged().holoviews() * hv.HLine(0.5))
    assert (overlaid.title.text, overlaid.xaxis.axis_label, overlaid.y_range.end) == ("Means", "Group", 1)


def test_names_are_neither_formats_nor_tex():
    name = r"{x} $$a$$ \(b\)"
    plot = Plot("odd", name, Axis.of(name, [name]), Axis(name, 0, 1))
    figure = hv.render(Chart.of(plot, points(0, 0.5, A.named(name))).holoviews())
    for text in (figure.title.text, figure.xaxis.axis_label, *figure.xaxis.major_label_overrides.values()):
        assert text.replace("\u2060", "") == name and "$$" not in text and r"\(" not in text


def test_rendering_leaves_the_current_document_alone():
    with patch_curdoc(document := Document()):
        theme = document.theme
        assert rendered(dodged().holoviews()).renderers
    assert document.theme is theme


def test_every_colour_reads_on_the_dark_theme():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)
    styles = [*MODEL_STYLES.values(), *(nth_style(at, "") for at in range(16)), palette.TRUTH]
    colors = {palette.INK, palette.MUTED, *(style.color for style in styles), *palette.shades(range(9), 0, 8)}
    assert min(contrast(on_dark(color), palette.DARK_PAPER) for color in colors) >= 4
    assert len(set(map(on_dark, colors))) == len(colors)
    assert dodged().on_dark().series[2].properties["text_color"] == on_dark(palette.INK) != palette.INK


def test_a_description_needs_neither_holoviews_nor_a_page():
    program = (
        "import sys; from irt_explorer import plots; [getattr(plots, name) for name in plots.__all__]; "
        "print([*{'holoviews', 'bokeh', 'panel', 'irt_explorer.pages'} & {*sys.modules}])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_plots_in_a_layout_keep_their_own_axes():
    wide = dodged().placed(y=Axis("Mean", -9, 9))
    grid = hv.render(dodged().holoviews() + wide.holoviews())
    assert [figure.y_range.end for figure, *_ in grid.children] == [1, 9]
