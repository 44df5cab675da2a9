"""The Panel components that pages are made of."""

import importlib
from typing import Any

import panel as pn
from bokeh.core.property.bases import Property

# Importing panel-material-ui makes its design the default. That would restyle the user's own components,
# and in a notebook it wraps the output in a component that fails on our plots.
_design = pn.config.design
importlib.import_module("panel_material_ui")
pn.config.design = _design


def _is_valid(self: Property[Any], value: Any) -> bool:
    try:
        self.validate(value, False)
    except ValueError:
        return False
    return True


# Bokeh 3.9.2 calls every value valid while validation is off, and then sends a column of colours as if it
# were one colour, which breaks the plot. A worker that draws through HoloViews turns it off for all threads.
Property.is_valid = _is_valid  # type: ignore[method-assign]
