"""How a mixture sorts the persons of a simulated sample into classes."""

from typing import TYPE_CHECKING

import numpy as np

from irtcore.arrays import Ints
from irtcore.models.entries import RatingModel
from irtcore.simulation.sample import Sample

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit


def class_counts(sample: Sample, fit: "Fit") -> Ints | None:
    """Return the number of persons by true class and by likeliest class: (true, fitted).

    Both run from the narrowest thresholds to the widest. It is None unless generator and fit are mixtures.

        sample = irtcore.StyleDesign(model="constrained-mixture").simulate(seed=1)
        class_counts(sample, irtcore.fit(sample, "constrained-mixture"))
    """
    if not all(isinstance(one, RatingModel) and one.is_mixture for one in (sample.design.entry, fit.model)):
        return None
    chances = fit.class_probabilities().to_numpy()
    counts = np.zeros((sample.design.n_classes, chances.shape[1]), int)
    np.add.at(counts, (sample.persons["class"].to_numpy() - 1, chances.argmax(axis=1)), 1)
    return counts
