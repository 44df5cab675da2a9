"""The figures that Rose reports for Examples A, B and C and in Table 4.8."""

import pandas as pd

from irtcore.study.results import StudyResults, describe_fits
from validation import rose_measures
from validation.figures import Figure, Group
from validation.markdown import document, number, table
from validation.runs import Runs

_SCORE_FIGURES = {
    "mean": "mean_score",
    "variance": "ability_variance",
    "r with ξ": "ability_correlation",
    "reliability": "reliability_claimed",
    "MSE": "squared_error",
}
_SCORES = {
    ("complete", "ML"): (0.005, 1.320, 0.908, 0.834, 0.233),
    ("complete", "WML"): (0.002, 1.241, 0.910, 0.826, 0.214),
    ("complete", "EAP"): (0.0, 0.859, 0.912, 0.833, 0.169),
    ("ignore", "ML"): (-0.035, 1.557, 0.816, 0.666, 0.520),
    ("ignore", "WML"): (-0.088, 1.349, 0.827, 0.641, 0.427),
    ("ignore", "EAP"): (-0.001, 0.632, 0.821, 0.685, 0.327),
    ("between", "EAP"): (None, 0.759, 0.883, 0.771, 0.222),
}
_TREATMENTS = (
    ("Share missing", 0.478, "ignore", "missing_share"),
    ("`ignore`: difficulty bias", -0.076, "ignore", "difficulty_bias"),
    ("`ignore`: slope of estimated on true difficulty", 0.94, "ignore", "difficulty_slope"),
    ("`incorrect`: mean difficulty", 1.145, "incorrect-ml", "mean_difficulty"),
    ("`incorrect`: mean 2PL slope", 1.206, "incorrect-2pl", "mean_slope"),
    ("`incorrect`: ML, r with ξ", 0.873, "incorrect-ml", "ability_correlation"),
    ("`incorrect`: ML, standardised regression on ξ", 0.524, "incorrect-ml", "weight_ability"),
    ("`incorrect`: ML, standardised regression on θ", 0.437, "incorrect-ml", "weight_propensity"),
    ("`partial`: ML, variance", 0.244, "partial-ml", "ability_variance"),
    ("`partial`: ML, r with ξ", 0.823, "partial-ml", "ability_correlation"),
    ("`omission-category`: ML, r with ξ", 0.796, "omission-category-ml", "ability_correlation"),
    ("`omission-category`: difficulty bias", 0.832, "omission-category-ml", "difficulty_bias"),
    ("`omission-category`: mean discrimination", 0.831, "omission-category-ml", "mean_slope"),
    ("`between`: difficulty bias", 0.035, "between", "difficulty_bias"),
    ("`latent-regression`: standardised coefficient", 0.706, "latent-regression", "standardised_slope"),
    ("`latent-regression`: EAP, r with ξ", 0.882, "latent-regression", "ability_correlation"),
    ("`strata`: mean of the first", -0.735, "strata", "stratum_1"),
    ("`strata`: mean of the second", 0.007, "strata", "stratum_2"),
    ("`strata`: mean of the third", 0.816, "strata", "stratum_3"),
    ("`strata`: EAP, r with ξ", 0.867, "strata", "ability_correlation"),
)
_CORRELATIONS = (0.0, 0.2, 0.5, 0.8, 1.0)
_TABLE_4_8 = {
    ("r with ξ", "ability_correlation"): (0.148, 0.356, 0.589, 0.768, 0.906),
    ("r with θ", "propensity_correlation"): (0.862, 0.850, 0.865, 0.888, 0.906),
    ("claimed reliability", "reliability_claimed"): (0.839, 0.835, 0.849, 0.863, 0.871),
}
_TABLE_4_8_TENTH = (0.842, 0.830, 0.874, 0.903, 0.921)
_TABLE_4_8_MIDDLE = (0.428, 0.566, 0.733, 0.853, 0.918)
_EXAMPLE_C = {
    "ignore": -0.230,
    "between": 0.004,
    "within-difference": 0.009,
    "within-residual": 0.003,
    "latent-regression": 0.012,
}


def groups(runs: Runs) -> list[Group]:
    return [
        *_example_a(runs.results("rose-example-a", rose_measures.of_example_a)),
        _table_4_8(runs.results("rose-table-4-8")),
        _example_b(runs.results("rose-example-b")),
        _example_c(runs.results("rose-example-c", rose_measures.of_example_c)),
    ]


def _by_model(fits: pd.DataFrame) -> pd.DataFrame:
    """Return the fits by replication, with columns by model and measure."""
    return fits.set_index(["replication", "model"]).unstack().swaplevel(axis=1).sort_index(axis=1)


def _size(results: StudyResults) -> str:
    return f"{results.study.replications} replications. {describe_fits(*results.counts)}"


def _example_a(results: StudyResults) -> list[Group]:
    fits = results.fits
    fits = _by_model(
        fits.assign(
            mean_score=fits["ability_bias"] + fits["mean_ability"], squared_error=fits["ability_rmse"] ** 2
        )
    )
    intercept = Figure("", 0.832, fits["omission-category-ml", "intercept_bias"])
    causes = {
        "`ignore`: EAP, mean": (
            "At the maximum of the likelihood the EAPs average exactly 0. The last digit is "
            "probably where the source's program stopped iterating."
        ),
        "`omission-category`: difficulty bias": (
            "The source's figure is that of another parameter, the intercept of "
            f"correct against omitted. For that ours is {intercept.row()[2]} ({intercept.row()[3]})."
        ),
    }
    scores = [
        Figure(
            label := f"`{model}`: {score}, {name}",
            value,
            fits[_label(model, score), measure],
            causes.get(label),
        )
        for (model, score), values in _SCORES.items()
        for (name, measure), value in zip(_SCORE_FIGURES.items(), values, strict=True)
        if value is not None
    ]
    treatments = [
        Figure(
            label, value, fits[model, measure], causes.get(label), 2 if measure == "difficulty_slope" else 3
        )
        for label, value, model, measure in _TREATMENTS
    ]
    gains = {
        score: number(
            (
                fits[_label("between", score), "ability_correlation"]
                - fits[_label("ignore", score), "ability_correlation"]
            ).mean()
        )
        for score in ("ML", "WML", "EAP")
    }
    remarks = (
        f"The source finds that only EAPs gain from `between`. Over `ignore`, r with ξ gains {gains['ML']} "
        f"for ML, {gains['WML']} for WML and {gains['EAP']} for EAP. It finds that under `partial` the 2PL "
        "slopes of the most omitted items fall to 0. For the last three items ours average "
        f"{number(fits['partial-2pl', 'last_slopes'].mean())}."
    )
    design = (
        "2,000 persons, 30 Rasch items, Cor(ξ, θ) = .8, and r(β, γ) = "
        f"{number(fits['ignore', 'item_correlation'].mean(), 2)} against the published 0.95; {_size(results)}"
    )
    return [
        Group("Example A: scores", design, scores),
        Group("Example A: treatments", "", treatments, remarks),
    ]


def _label(model: str, score: str) -> str:
    return model if score == "EAP" else f"{model}-{score.lower()}"


def _table_4_8(results: StudyResults) -> Group:
    fits = results.fits.set_index(["model", "missing", "correlation"]).sort_index()
    # A dimension unrelated to ability may point either way.
    fits["propensity_correlation"] = fits["propensity_correlation"].abs()

    def along(name: str, measure: str, missing: float, published: tuple[float, ...]) -> list[Figure]:
        return [
            Figure(
                f"{missing:.0%} missing, Cor(ξ, θ) = {rho:g}: {name}",
                value,
                fits.loc[("omission-category-ml", missing, rho), measure],
                "See below.",
            )
            for rho, value in zip(_CORRELATIONS, published, strict=True)
        ]

    def at_one(model: str) -> pd.Series:
        return fits.loc[(model, 0.5, 1.0), "ability_correlation"]

    figures = [
        figure
        for (name, measure), values in _TABLE_4_8.items()
        for figure in along(name, measure, 0.5, values)
    ]
    figures += along("r with ξ", "ability_correlation", 0.1, _TABLE_4_8_TENTH)
    unreachable = (
        "No score can reach it. EAPs under the true model are the best there are, and reach "
        f"{number(at_one('unidimensional-eap').median())}. The figure is the square root of the .935 that "
        "the source gives beside it, so a root may have been taken twice."
    )
    figures += [
        Figure(
            "`unidimensional` at Cor(ξ, θ) = 1: r with ξ", 0.967, at_one("unidimensional-ml"), unreachable
        ),
        Figure("`complete` at Cor(ξ, θ) = 1: r with ξ", 0.910, at_one("complete-ml")),
    ]
    middle = {missing: along("", "ability_correlation", missing, _TABLE_4_8_MIDDLE) for missing in (0.2, 0.3)}
    rows = [
        [f"Ours at {missing:.0%}", *(one.row()[2] + ("" if one.reproduced else " (no)") for one in own)]
        for missing, own in middle.items()
    ]
    tail = at_one("omission-category-ml")
    remarks = document(
        "The probable cause of the misses under `omission-category` is how extreme patterns are scored. "
        "Where omitting and answering wrongly have nearly the same slope, a few persons get enormous ML "
        "estimates, which lower every correlation: at Cor(ξ, θ) = 1 our r has a median of "
        f"{number(tail.median())} but falls as low as {number(tail.min())}. The source does not say how "
        "MULTILOG scored them, and its own text differs from its table by as much: .796 against .768 at "
        "Cor(ξ, θ) = .8, and .935 against .906 at 1. The source's point holds: the claimed reliability "
        "stays high while r with ξ falls to nothing.",
        "The source gives its middle rate both as 20% and as 30%. Here is its r with ξ, and ours at each "
        "rate, with (no) where the figure is not reproduced:",
        table(
            ["Cor(ξ, θ)", *(f"{rho:g}" for rho in _CORRELATIONS)],
            [["Published", *map(number, _TABLE_4_8_MIDDLE)], *rows],
        ),
    )
    return Group(
        "Table 4.8",
        f"ML scores under `omission-category`, on Example A's items; {_size(results)}",
        figures,
        remarks,
    )


def _example_b(results: StudyResults) -> Group:
    fits = _by_model(results.fits)
    figures = [
        Figure("One propensity fitted: EAP, r with ξ", 0.816, fits["one-propensity", "ability_correlation"]),
        Figure(
            "Two propensities fitted: EAP, r with ξ", 0.857, fits["two-propensities", "ability_correlation"]
        ),
    ]
    return Group("Example B", f"1,000 persons and two propensities, with 2PL fits; {_size(results)}", figures)


def _example_c(results: StudyResults) -> Group:
    fits = _by_model(results.fits)
    forms = ["between", "within-difference", "within-residual"]
    figures = [
        Figure(f"`{model}`: difficulty bias", value, fits[model, "intercept_bias"])
        for model, value in _EXAMPLE_C.items()
    ]
    figures += [
        Figure(f"`{model}`: parameters", 34, fits[model, "n_parameters"], digits=0) for model in forms
    ]
    logliks = fits.xs("loglik", axis=1, level=1)[forms]
    remarks = (
        "The three forms are one model. The source's log-likelihoods for them differ by up to 1.3, and "
        f"ours, in any replication, by at most {number((logliks.max(axis=1) - logliks.min(axis=1)).max())}."
    )
    description = (
        "5,000 persons, six items, two abilities and two propensities. As in the source, a difficulty is "
        f"the β of a·ξ − β; {_size(results)}"
    )
    return Group("Example C", description, figures, remarks)
