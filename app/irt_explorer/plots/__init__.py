"""Plots of the results of `irtcore`, as HoloViews objects that can be overlaid, laid out, restyled and saved.

>>> import irtcore
>>> from irt_explorer import plots
>>> fit = irtcore.fit(irtcore.MissingDesign().simulate(seed=1), "ignore")
>>> both = plots.item_curves(fit) + plots.information(fit)

Each function has a twin, `.chart`, which takes the same arguments and returns the plot's description. Its
`table()` holds the data.

The examples use the names in `help(irtcore)`, except that `comparison` is of `sample`, so that it knows the
truth, and the test has 30 items. `results` is from `irtcore.run_study`, `curve` from `irtcore.sensitivity`,
`dif` from `irtcore.compare_dif`, `forecast` from running a plan of `irtcore.plan_test`, and `person` from
`irtcore.results.respondent.respondent`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
