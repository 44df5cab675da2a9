"""The Panel components that pages are made of."""

import importlib

import panel as pn

# Importing panel-material-ui makes its design the default. That would restyle the user's own components,
# and in a notebook it wraps the output in a component that fails on our plots.
_design = pn.config.design
importlib.import_module("panel_material_ui")
pn.config.design = _design
