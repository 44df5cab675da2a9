import doctest

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import irtcore
from irt_explorer import plots
from irtcore.errors import DataError, ModelError
from irtcore.results.respondent import respondent


@pytest.fixture(scope="module")
def made():
    sample = irtcore.MissingDesign(n_persons=300, n_items=30, n_groups=2).simulate(seed=1)
    comparison = irtcore.compare(sample, ["ignore", "incorrect"])
    study = irtcore.Study(
        design="missing",
        settings={"n_persons": 100, "n_items": 6},
        factors={"correlation": [0.0, 0.8]},
        models=["ignore", "incorrect"],
        replications=2,
    )
    return {
        "plots": plots,
        "person": respondent(1.5, [-2, -1, 1, 2], [-1, 0, 0, 1]),
        "styles": irtcore.compare(
            irtcore.StyleDesign(n_persons=150, n_traits=2, items_per_trait=4, n_groups=2).simulate(seed=1),
            ["pcm", "mpcm"],
        ),
        "classes": irtcore.compare(
            irtcore.StyleDesign(model="constrained-mixture", n_persons=150, items_per_trait=6).simulate(1),
            ["constrained-mixture"],
        ),
        "sample": sample,
        "ratings": irtcore.StyleDesign(n_persons=150, n_traits=1, items_per_trait=6, n_groups=2).simulate(
            seed=1
        ),
        "comparison": comparison,
        "fit": comparison["ignore"],
        "dif": irtcore.compare_dif(comparison),
        "curve": irtcore.sensitivity(sample, [0, 1]),
        "forecast": irtcore.plan_test(study.generator_at({"correlation": 0.0}), time=0.8, replications=2).run(
            workers=1
        ),
        "results": irtcore.run_study(study, workers=1),
    }


@pytest.mark.parametrize("name", [name for name in plots.__all__ if name != "Chart"])
def test_each_docstrings_example_gives_a_figure(made, name):
    [example] = doctest.DocTestParser().get_examples(getattr(plots, name).__doc__)
    assert example.source.startswith(f"plots.{name}(")
    figure = hv.render(eval(example.source, made))
    assert figure.title.text and figure.xaxis.axis_label and figure.yaxis.axis_label
    table = eval(example.source.replace("(", ".chart(", 1), made)
    assert len((table[0] if isinstance(table, list) else table).table()) > 1


def test_curves_and_information_are_the_rasch_models(made):
    fit = made["fit"]
    curves = plots.item_curves.chart(fit).table()
    chances = expit(curves["Ability (logits)"] - fit.items["difficulty"][curves["Item"]].to_numpy())
    assert curves["Probability of a right answer"].to_numpy() == pytest.approx(chances)

    table = plots.information.chart(fit).table()
    whole, held = table[table["Persons"].isna()], table.dropna()
    chances = expit(whole["Ability (logits)"].to_numpy()[:, None] - fit.items["difficulty"].to_numpy())
    assert whole["Information"].to_numpy() == pytest.approx((chances * (1 - chances)).sum(axis=1))
    chances = expit(fit.scores()["ability"].to_numpy()[:, None] - fit.items["difficulty"].to_numpy())
    own = (chances * (1 - chances) * (fit.data.values >= 0)).sum(axis=1)
    assert np.average(held["Information"], weights=held["Persons"]) == pytest.approx(own.mean(), rel=1e-5)


@pytest.mark.parametrize("model", ["pcm", "irtree"])
def test_a_reversed_items_low_answer_goes_with_a_high_trait(made, model):
    frame = pd.DataFrame(made["ratings"].responses.values + 1, columns=list("abcdef"))
    fit = irtcore.fit(irtcore.read_responses(frame.assign(a=6 - frame["a"]), reverse="a"), model)
    for item, top in (("a", ["Answer 1", "Answer 2"]), ("b", ["Answer 4", "Answer 5"])):
        table = plots.category_curves.chart(fit, item).table().query("`Trait (logits)` == 4")
        assert table.set_index("series")["Probability"][top].sum() > 0.5
        assert table["Probability"].sum() == pytest.approx(1)
    assert (np.diff(plots.item_curves.chart(fit, "a").table().iloc[:, -1]) > 0).all()


def test_an_omission_category_is_named_and_scores_nothing(made):
    fit = irtcore.fit(irtcore.MissingDesign(n_persons=300, n_items=8).simulate(seed=1), "omission-category")
    item = fit.items.index[3]
    table = plots.category_curves.chart(fit, item).table()
    assert list(table["series"].unique()) == ["Answer 0", "Answer 1", "Omitted"]
    right = table.query("series == 'Answer 1'")["Probability"].to_numpy()
    assert plots.item_curves.chart(fit, item).table().iloc[:, -1].to_numpy() == pytest.approx(right)


def test_difficulties_are_drawn_against_the_truth_or_a_model(made):
    comparison = made["comparison"]
    wrong = plots.difficulties.chart(comparison).table().query("series == 'Scored wrong (IAS)'")
    bias = comparison.recovery.at["incorrect", "difficulty_bias"]
    assert wrong["Estimate − truth (logits)"].mean() == pytest.approx(bias)
    against = plots.difficulties.chart(comparison, "incorrect").table()["Difference (logits)"].to_numpy()
    assert against == pytest.approx(comparison.items["ignore"] - comparison.items["incorrect"])


def test_groups_have_their_names_sizes_and_intervals(made):
    comparison, groups = made["comparison"], made["sample"].responses.groups
    table = plots.group_changes.chart(comparison).table()
    change, error = irtcore.compare_groups(comparison).differences.loc["incorrect"].to_numpy().T[:2]
    assert dict(zip(table["Group"], table["Persons"], strict=True)) == {
        str(name): (groups == name).sum() for name in groups.categories
    }
    assert table["Change (total SDs), to"].to_numpy() == pytest.approx(change + 1.96 * error, abs=1e-4)
    assert len(plots.groups.chart(comparison).table()) == 4


def test_labels_of_ones_own_get_different_colours(made):
    comparison = irtcore.compare(made["sample"], {"<b>": "ignore", "2PL": ("ignore", {"slopes": "free"})})
    drawn = plots.difficulties.chart(comparison).series[1:]
    assert [one.style.label for one in drawn] == ["<b>", "2PL"] and drawn[0].style.color != drawn[
        1
    ].style.color


def test_scoring_wrong_is_tabled_at_infinity_and_not_where_it_is_drawn(made):
    curve = made["curve"]
    for show in ("groups", "difficulties"):
        table = plots.sensitivity.chart(curve, show).table().query("series != 'Groups change places'")
        assert set(table["Assumed dependence λ"]) == {0, 1, np.inf}
    far = plots.sensitivity.chart(curve).table().query("series == 'Scored wrong (IAS)'")
    assert far["Mean ability (logits)"].to_numpy() == pytest.approx(curve.incorrect.groups["mean"])
    assert plots.sensitivity.chart(curve, "likelihood").table().iloc[:, -1].max() == 0


def test_a_studys_plot_holds_its_summary(made):
    results = made["results"]
    [chart] = plots.study.chart(results, "difficulty_bias", "correlation")
    expected = results.along("difficulty_bias", "correlation").sort_values(["model", "correlation"])
    assert chart.table()[chart.plot.y.label].to_numpy() == pytest.approx(expected["estimate"])
    assert len(plots.study(results, "difficulty_bias", panels="correlation")) == 2


def test_the_shares_of_a_style_add_up(made):
    table = plots.response_styles.chart(made["ratings"]).table()
    extreme = np.isin(made["ratings"].responses.values, (0, 4)).mean()
    assert table["Share of the persons"].sum() == pytest.approx(1)
    assert table["Share of the persons"] @ table["Share of a person's answers"] == pytest.approx(extreme)


def test_an_empty_plot_says_why(made):
    for function, words in ((plots.scree, "Too few"), (plots.missingness, "No answer is missing")):
        assert words in function.chart(made["ratings"]).message
        assert words in hv.render(function(made["ratings"])).renderers[-1].data_source.data["Text"][0]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("plots.item_curves(fit, 'Q1')", "no item 'Q1'"),
        ("plots.movers(comparison, 'ignore', 'partial')", "second must be 'incorrect'"),
        ("plots.missingness(sample, by='school')", "by must be 'item'"),
        ("plots.study(results, 'difficulty_bias', 'missing')", "Choose from correlation"),
    ],
)
def test_a_wrong_name_is_answered_with_the_right_ones(made, source, words):
    with pytest.raises((DataError, ModelError), match=words):
        eval(source, made)
