"""Plots of the results of `irtcore`, as HoloViews objects that can be overlaid, laid out, restyled and saved.

>>> import irtcore
>>> from irt_explorer import plots
>>> fit = irtcore.fit(irtcore.MissingDesign().simulate(seed=1), "ignore")
>>> both = plots.item_curves(fit) + plots.information(fit)

Each function has a twin, `.chart`, which takes the same arguments and returns the plot's description. Its
`table()` holds the data.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
