import dataclasses

import numpy as np
import pytest

import irtcore
from irt_explorer.bundled_studies import bundled_studies
from irtcore.results.recovery import recovery
from irtcore.study.design_file import design_text, parse_design

DESIGN = """\
format = 1
design = "missing"
models = ["ignore", "between"]
replications = 2
seed = 1

[factors]
correlation = [0.0, 0.8]
n_persons = [300]
"""


def parse(text):
    return parse_design(text.encode(), "design.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("replications", "replicates", "unknown key 'replicates'"),
        ("correlation", "corelation", "no setting 'corelation'"),
        ('"between"', '"betwen"', "no model 'betwen'"),
        ('"between"', '"mpcm"', "no model 'mpcm' for this design"),
        ('"between"', '"ignore"', "Two models are called 'ignore'"),
        ('"between"', '{model = "between", slope = "free"}', "unknown key 'slope'"),
        ('"between"', '{model = "between", options = {credit = 1}}', "'credit' is not an option of between"),
        ('"between"', '{model = "between", score = "mle"}', "no score 'mle'"),
        ('"between"', '{model = "between", where = {correlation = 0.5}}', "correlation = 0.5"),
        ('"between"', '{model = "between", label = "=1+1"}', "cannot name a model"),
        ('"between"', '"function os.getpid"', "no model 'function os.getpid'"),
        ('"missing"', '"styles"', "no design 'styles'"),
        ("format = 1", "format = 2", "format 2"),
        ("format = 1", "", "lacks the key 'format'"),
        ("seed = 1", 'seed = "one"', "seed must be a whole number"),
        ("seed = 1", "seed = -1", "seed must be a whole number"),
        ("seed = 1", 'preset = "example-z"', "no preset 'example-z'"),
        ("seed = 1", "options = {slope = 1}", "'slope' is not an option"),
        ("replications = 2", "replications = 0", "replications must be"),
        ("[0.0, 0.8]", "[0.0, 8]", "correlation is 8"),
        ("[0.0, 0.8]", "[0, 0.0]", "a level twice"),
        ("[0.0, 0.8]", "[nan]", "finite numbers"),
        ("[0.0, 0.8]", "[]", "needs a list of levels"),
        ("[0.0, 0.8]", "0.8", "needs a list of levels"),
        ("[0.0, 0.8]", "[0.0; 0.8]", r"not valid TOML.*line 8"),
        ("[300]", "[300]\nsize = {big = {n_persons = 900}}", "both set n_persons"),
        ("[300]", f"{list(range(10, 10_012))}", "20,004 conditions"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises((irtcore.DataError, irtcore.ModelError), match=message):
        parse(DESIGN.replace(old, new))


def test_a_file_from_notepad_is_the_same_design():
    assert parse("\ufeff" + DESIGN.replace("\n", "\r\n")) == parse(DESIGN)
    with pytest.raises(irtcore.DataError, match="Save it as UTF-8"):
        parse_design(DESIGN.encode("utf-16"), "design.toml")


def test_a_study_made_in_python_can_be_written_and_read():
    study = irtcore.Study(
        models=[irtcore.Analysis("partial", "quarter", {"credit": 0.25}, "wml", {"n_items": 5})],
        factors={"n_items": np.array([5, 8]), "missing": (None, 0.3)},
        settings={"difficulty_sd": np.float64(2)},
        preset="example-a",
        intervals=True,
    )
    assert parse(design_text(study)) == study


def test_each_fit_is_the_one_that_its_seed_and_levels_give():
    study = dataclasses.replace(
        parse(DESIGN), options={"slopes": "free"}, settings={"n_items": 8}, intervals=True
    )
    results = irtcore.run_study(study, workers=1)
    row = results.fits.iloc[-1]
    assert list(row[["correlation", "replication", "model"]]) == [0.8, 1, "between"]
    sample = irtcore.MissingDesign(correlation=0.8, n_persons=300, n_items=8).simulate(int(row["seed"]))
    fit = irtcore.fit(sample, "between", slopes="free")
    errors = fit.items["difficulty"] - sample.items["difficulty"]
    assert row["difficulty_bias"] == pytest.approx(errors.mean())
    assert row["difficulty_coverage"] == recovery(sample, fit, intervals=True)["difficulty_coverage"]
    assert results.replay(row["condition"], row["replication"], row["model"]).fit.loglik == pytest.approx(
        fit.loglik
    )


def test_the_generating_model_can_be_a_factor():
    study = irtcore.Study(
        design="style",
        models=["pcm"],
        factors={"model": ["pcm", "mpcm"]},
        settings={"n_persons": 150},
        replications=1,
    )
    rows = irtcore.run_study(study, workers=1).summary.query("measure == 'converged'")
    assert rows[["generating_model", "model", "estimate"]].to_numpy().tolist() == [
        ["pcm", "pcm", 1],
        ["mpcm", "pcm", 1],
    ]


def test_own_functions_work_with_the_built_in_parts():
    def generator(seed, n_items):
        return irtcore.MissingDesign(n_persons=200, n_items=n_items).simulate(seed)

    def estimator(sample):
        return irtcore.fit(sample, "ignore")

    def measure(sample, fit):
        return {"size": fit.n_parameters}

    study = irtcore.Study(
        design=generator,
        models=["ignore", estimator],
        factors={"n_items": [7]},
        measure=measure,
        replications=2,
    )
    results = irtcore.run_study(study, workers=1)
    assert (results.differences("ignore")["estimate"] == 0).all()
    assert results.fits["size"].tolist() == [8] * 4


def test_the_bundled_designs_have_the_sources_sizes():
    studies = {name: irtcore.read_design(bundled.path) for name, bundled in bundled_studies().items()}
    sizes = {name: study.n_conditions for name, study in studies.items()}
    assert sizes == {
        "henninger-meiser": 5,
        "rose": 2 * 720,
        "rose-example-a": 1,
        "rose-example-b": 1,
        "rose-example-c": 1,
        "rose-table-4-8": 20,
    }
    persons = {name: study.generator_at(study.condition(0)).n_persons for name, study in studies.items()}
    assert list(persons.values()) == [500, 500, 2000, 1000, 5000, 2000]
