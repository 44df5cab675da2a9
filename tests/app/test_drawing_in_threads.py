from bokeh.core.properties import field, validate
from bokeh.core.serialization import Serializer
from bokeh.models import Scatter

import irt_explorer.components  # noqa: F401


def test_a_column_of_colours_is_sent_as_one_while_another_thread_has_validation_off():
    glyph = Scatter(fill_color=field("colour"), line_color="red")
    with validate(False):
        sent = Serializer().encode(glyph)["attributes"]
    assert sent["fill_color"] == {"type": "field", "field": "colour"}
    assert sent["line_color"] == {"type": "value", "value": "red"}
