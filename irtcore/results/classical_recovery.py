"""How well the sum score and the proportion correct follow a simulated sample's truth."""

from irtcore.results.classical import classical_scores
from irtcore.simulation.sample import Sample


def classical_recovery(sample: Sample) -> dict[str, float]:
    """Return figures about the simple scores, over the persons for whom each is defined.

    complete_correlation, sum_correlation, proportion_correlation: with the first ability, of the sum score
    before and after answers went missing, and of the proportion correct.
    sum_propensity: the correlation of the sum score with the first propensity.
    difficulty_low, difficulty_high: the mean true difficulty of the items that a person answered, averaged
    over the lowest and the highest third in ability.
    """
    scores = classical_scores(sample).reset_index(drop=True)
    persons = sample.persons.reset_index(drop=True)
    ability, chosen = persons[sample.abilities[0]], scores["answered_difficulty"]
    low, high = ability.quantile([1 / 3, 2 / 3])
    figures = {
        "complete_correlation": scores["sum_complete"].corr(ability),
        "sum_correlation": scores["sum_score"].corr(ability),
        "proportion_correlation": scores["proportion_correct"].corr(ability),
        "sum_propensity": scores["sum_score"].corr(persons[sample.propensities[0]]),
        "difficulty_low": chosen[ability < low].mean(),
        "difficulty_high": chosen[ability >= high].mean(),
    }
    return {name: float(value) for name, value in figures.items()}
