"""Item response models for missing answers and response styles.

`help()` on any public name lists its options. The examples there use the names that these lines define: a
simulated test and its file, a simulated questionnaire, and a comparison of models on each.

>>> import irtcore
>>> design = irtcore.MissingDesign(n_persons=400, n_items=10, missing=0.2, n_groups=2)
>>> sample = design.simulate(seed=1)
>>> sample.to_frame(truth=False).to_csv("test.csv", index=False)
>>> data = irtcore.read_responses("test.csv", id="id", group="group", omitted=[99])
>>> comparison = irtcore.compare(data, ["incorrect", "ignore", "between"])
>>> fit = comparison["between"]
>>> ratings = irtcore.StyleDesign(n_persons=200, n_traits=2, items_per_trait=4, n_groups=2).simulate(seed=1)
>>> styles = irtcore.compare(ratings, ["pcm", "mpcm"])

`TREATMENTS`, `RATING_MODELS` and `CATALOGUE`, which holds both, give each model's entry by its name. An entry
has the model's label, source, equation and options.
"""

import lazy_loader

# The public names are listed in `__init__.pyi`, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
